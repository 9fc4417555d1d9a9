//! The largest channel of each voxel. A tile's best values stay in the cache while the channels stream past.
//!
//! Four channels pass at a time, so the best values are loaded and stored once for four, and more reads are in flight.
//! That gains about 3 times on 62 channels.

use super::tiles::{spread, tiles};
use crate::cpu::Workers;
use crate::model::patches::patch::{self, size_of_view};
use crate::model::{Element, Result, View, ViewMut, alloc};
use crate::{vectorised, with_bits, with_element};

const GROUP: usize = 4;
const TILE_VOXELS: usize = 4096;
/// Where channels lie side by side, all of a tile's must fit the cache.
const INTERLEAVED_TILE_VOXELS: usize = 256;
/// Fewer logits are not worth waking a thread for.
pub(super) const LOGITS_FOR_A_THREAD: usize = 1 << 17;

/// `logits` has four axes, with the channels first, and `labels` the other three. Neither is empty.
pub fn argmax(workers: Workers, logits: &View, labels: ViewMut) -> Result<()> {
    let order: [usize; 3] = logits.index(0, 0).memory_order();
    let (logits, labels) = (logits.permuted(&[0, order[0] + 1, order[1] + 1, order[2] + 1]), labels.permuted(&order));
    let voxels = if logits.memory_order::<4>()[3] == 0 { INTERLEAVED_TILE_VOXELS } else { TILE_VOXELS };
    let [_, planes, rows, columns] = size_of_view(&logits);
    let [_, tile @ ..] = patch::tile([1, planes, rows, columns], [0, 1, 2, 3], voxels);
    let workers = workers.at_most(logits.len() / LOGITS_FOR_A_THREAD);
    let tasks = &mut spread(tiles(labels, tile), workers.threads())?;
    with_element!(logits.dtype(), T => run::<T>(workers, &logits, voxels, tasks))
}

type Task<'a> = ([usize; 3], ViewMut<'a>);

fn run<T: Element>(
    workers: Workers,
    logits: &View,
    voxels: usize,
    tasks: &mut (dyn Iterator<Item = Task> + Send),
) -> Result<()> {
    let work = |contest: &mut Contest<T>, (corner, mut labels): Task| {
        let size: [usize; 3] = std::array::from_fn(|axis| labels.view().shape()[axis]);
        let tile = (0..3).fold(*logits, |view, axis| view.slice(axis + 1, corner[axis]..corner[axis] + size[axis]));
        store(contest.winners(&tile), &mut labels);
        Ok(())
    };
    workers.fold(tasks, || Contest::new(voxels), work).map(drop)
}

/// A thread's room for one tile.
pub(super) struct Contest<T> {
    best: Vec<T>,
    winners: Vec<u32>,
    buffer: Vec<T>,
}

impl<T: Element> Contest<T> {
    pub fn new(voxels: usize) -> Result<Self> {
        Ok(Self {
            best: alloc::zeroed(voxels)?,
            winners: alloc::zeroed(voxels)?,
            buffer: alloc::zeroed(GROUP * voxels)?,
        })
    }

    /// The largest channel of each voxel of a tile, in C order.
    pub fn winners(&mut self, tile: &View) -> &[u32] {
        self.winners.fill(0);
        vectorised!(_ => compete(tile, &mut self.best, &mut self.winners, &mut self.buffer));
        &self.winners
    }
}

#[inline(always)]
fn compete<T: Element>(tile: &View, best: &mut [T], winners: &mut [u32], buffer: &mut [T]) {
    let [channels, planes, rows, columns] = size_of_view(tile);
    for first in (0..channels).step_by(GROUP) {
        // The last channel fills its group up. It cannot win against itself.
        let group: [usize; GROUP] = std::array::from_fn(|place| (first + place).min(channels - 1));
        for (z, y) in (0..planes).flat_map(|z| (0..rows).map(move |y| (z, y))) {
            let mut values: [&[T]; GROUP] = [&[]; GROUP];
            for ((values, room), channel) in values.iter_mut().zip(buffer.chunks_mut(columns)).zip(group) {
                *values = tile.line::<T, 3>([channel, z, y]).read(room);
            }
            let at = (z * rows + y) * columns..(z * rows + y + 1) * columns;
            if first == 0 {
                best[at.clone()].copy_from_slice(values[0]);
            }
            challenge(&mut best[at.clone()], &mut winners[at], values, first as u32);
        }
    }
}

/// A value wins if it is larger or NaN, unless a NaN has won already. `first` is the channel of the first row.
#[inline(always)]
#[allow(clippy::neg_cmp_op_on_partial_ord, clippy::eq_op, reason = "that is how NaN is told")]
fn challenge<T: Element>(best: &mut [T], winners: &mut [u32], [a, b, c, d]: [&[T]; GROUP], first: u32) {
    for ((best, winner), (((&a, &b), &c), &d)) in best.iter_mut().zip(winners).zip(a.iter().zip(b).zip(c).zip(d)) {
        let (mut largest, mut channel) = (*best, *winner);
        for (value, place) in [(a, 0), (b, 1), (c, 2), (d, 3)] {
            let wins = !(value <= largest) & (largest == largest);
            (largest, channel) = if wins { (value, first.wrapping_add(place)) } else { (largest, channel) };
        }
        (*best, *winner) = (largest, channel);
    }
}

// The cast does nothing for one of the types.
#[allow(clippy::unnecessary_cast)]
pub(super) fn store(winners: &[u32], labels: &mut ViewMut) {
    let [planes, rows, columns] = [0, 1, 2].map(|axis| labels.view().shape()[axis]);
    with_bits!(labels.view().dtype(), T => {
        for (row, winners) in winners.chunks(columns).take(planes * rows).enumerate() {
            let mut line = labels.line::<T, 2>([row / rows, row % rows]);
            match line.as_mut_slice() {
                Some(out) => out.iter_mut().zip(winners).for_each(|(label, &winner)| *label = winner as T),
                None => winners.iter().enumerate().for_each(|(x, &winner)| line.set(x, winner as T)),
            }
        }
    });
}
