//! Counts the voxels of each pair of labels.
//!
//! Maps of bytes are counted in a table of all 65,536 pairs, which keeps even noise at a few cycles a voxel. Other maps
//! are cut into runs, whose crossings are counted in a hash table.

use rustc_hash::FxHashMap;

use crate::cpu::Workers;
use crate::cpu::labels::runs::{Plane, changes};
use crate::cpu::labels::segments::{Tile, tiles};
use crate::cpu::simd::{Isa, ones};
use crate::model::distances::overlaps::Overlap;
use crate::model::{Element, Result, View, alloc};
use crate::{vectorised, with_element};

/// Where 64 voxels have more changes than this, counting each voxel is quicker than counting each run.
const MOST_CHANGES: u32 = 12;

/// Counts by pair of labels, in no order.
#[derive(Default)]
pub struct Counts(FxHashMap<[i64; 2], u64>);

impl Counts {
    #[inline]
    pub fn add(&mut self, labels: [i64; 2], count: u64) -> Result<()> {
        alloc::reserve_key(&mut self.0)?;
        *self.0.entry(labels).or_default() += count;
        Ok(())
    }

    pub fn into_overlaps(self) -> impl Iterator<Item = Overlap> {
        self.0.into_iter().map(|(labels, count)| Overlap { labels, count })
    }
}

/// For two 3D host maps that are not empty. A pair may be listed several times, and in any order.
pub fn count(workers: Workers, maps: [View; 2]) -> Result<Vec<Overlap>> {
    let order: [usize; 3] = maps[1].memory_order();
    let maps = maps.map(|map| map.permuted(&order));
    let workers = workers.at_most(maps[0].len() >> 18);
    if maps.iter().all(|map| map.dtype().size() == 1) {
        count_bytes(workers, &maps)
    } else {
        count_runs(workers, &maps)
    }
}

fn count_runs(workers: Workers, maps: &[View; 2]) -> Result<Vec<Overlap>> {
    let start = || Ok((Counts::default(), Plane::default(), Plane::default()));
    let states = workers.fold(tiles(&maps[0]), start, |(counts, pred, reference), Tile { planes, lines }| {
        for z in planes {
            pred.read(&maps[0].slice(1, lines.clone()), z, None)?;
            reference.read(&maps[1].slice(1, lines.clone()), z, None)?;
            for (mut a, mut b) in pred.rows().zip(reference.rows()) {
                // Each map's runs cover the whole row.
                while let ([one, ..], [other, ..]) = (a, b) {
                    let stop = one.stop.min(other.stop);
                    counts.add([one.label, other.label], (stop - one.start.max(other.start)) as u64)?;
                    (a, b) = (&a[usize::from(one.stop == stop)..], &b[usize::from(other.stop == stop)..]);
                }
            }
        }
        Ok(())
    })?;
    alloc::collect(states.into_iter().flat_map(|state| state.0.into_overlaps()))
}

/// By the reference's byte, and then the prediction's.
type ByteTable = [[u64; 256]];

fn count_bytes(workers: Workers, maps: &[View; 2]) -> Result<Vec<Overlap>> {
    let width = maps[0].shape()[2];
    let start = || Ok((alloc::zeroed::<[u64; 256]>(256)?, alloc::zeroed::<u8>(width)?, alloc::zeroed::<u8>(width)?));
    let states = workers.fold(tiles(&maps[0]), start, |(table, pred, reference), Tile { planes, lines }| {
        vectorised!(isa => {
            for z in planes.clone() {
                for y in lines.clone() {
                    count_line(isa, maps[0].line([z, y]).read(pred), maps[1].line([z, y]).read(reference), table);
                }
            }
        });
        Ok(())
    })?;
    let label = |side: usize, byte: usize| with_element!(maps[side].dtype(), T => bytemuck::pod_read_unaligned::<T>(&[byte as u8]).to_label().unwrap_or(0));
    let counts = states.iter().flat_map(|state| state.0.as_flattened().iter().enumerate());
    let found = counts.filter(|entry| *entry.1 > 0);
    alloc::collect(found.map(|(pair, &count)| Overlap { labels: [label(0, pair % 256), label(1, pair / 256)], count }))
}

#[inline(always)]
fn count_line(isa: impl Isa, pred: &[u8], reference: &[u8], table: &mut ByteTable) {
    let table = &mut table[..256];
    // The voxels before `counted` are in the table, and those from it to the block are all alike.
    let mut counted = 0;
    for block in (0..pred.len() - 1).step_by(64) {
        let last_of_runs = changes(isa, pred, block) | changes(isa, reference, block);
        if last_of_runs.count_ones() <= MOST_CHANGES {
            for last in ones(last_of_runs).map(|offset| block + offset) {
                table[usize::from(reference[last])][usize::from(pred[last])] += (last + 1 - counted) as u64;
                counted = last + 1;
            }
        } else {
            table[usize::from(reference[block])][usize::from(pred[block])] += (block - counted) as u64;
            counted = (block + 64).min(pred.len() - 1);
            for (&a, &b) in pred[block..counted].iter().zip(&reference[block..counted]) {
                table[usize::from(b)][usize::from(a)] += 1;
            }
        }
    }
    table[usize::from(reference[counted])][usize::from(pred[counted])] += (pred.len() - counted) as u64;
}
