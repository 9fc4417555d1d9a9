//! Every row's two masks as bricks, with their voxel counts. A row of the result is a label, or a region of labels.
//!
//! Each item of the scan sorts its own bricks into a [`Piece`]. The pieces already follow one another in key order, so
//! a row's masks are its runs in the pieces, end to end: no brick is copied again, and nothing is sorted as a whole
//! unless the prediction lies in another order than the reference.

use std::ops::Range;

use super::axes::Axes;
use super::brick::{self, Bits, Brick, FULL, Key};
use super::scan::Scanned;
use crate::cpu::Workers;
use crate::model::distances::compare::{Measured, Request, Row};
use crate::model::{Result, alloc};
use crate::vectorised;

/// The slot of a full brick, whose bits are not stored. That saves 64 of the 88 bytes of each brick inside an organ,
/// and about 3% of the time on large balls.
const FULL_SLOT: u32 = u32::MAX;

/// A brick of a mask. `row` is the row's position among the chosen rows, or else its label.
#[derive(Clone, Copy)]
struct Entry {
    row: i64,
    key: Key,
    /// 0 for the prediction and 1 for the reference.
    side: u32,
    /// Its position in the piece's `bits`, or [`FULL_SLOT`].
    slot: u32,
}

/// One row's share of a piece.
struct Run {
    row: i64,
    entries: Range<usize>,
    voxels: [u64; 2],
    /// Along z, y and x.
    index_sums: [[u64; 3]; 2],
    overlap: u64,
}

/// Each source with the position of a chosen row that holds it, ascending.
pub struct Choices(Vec<(i64, i64)>);

pub static NO_CHOICES: Choices = Choices(Vec::new());

impl Choices {
    pub fn new(rows: &[Row]) -> Result<Self> {
        let pairs = rows.iter().zip(0..).flat_map(|(row, i)| row.sources.iter().map(move |&source| (source, i)));
        let mut pairs = alloc::collect(pairs)?;
        pairs.sort_unstable();
        Ok(Self(pairs))
    }

    /// The positions of the rows that hold `source`.
    #[inline(always)]
    pub fn holding(&self, source: i64) -> impl Iterator<Item = i64> {
        let from_source = self.0[self.0.partition_point(|pair| pair.0 < source)..].iter();
        from_source.take_while(move |pair| pair.0 == source).map(|pair| pair.1)
    }
}

/// The bricks of consecutive strips, by row, then key, then side.
#[derive(Default)]
pub struct Piece {
    entries: Vec<Entry>,
    bits: Vec<Bits>,
    runs: Vec<Run>,
    /// The voxels that hold an ignored label, if the prediction is read in a later pass.
    pub ignored: Vec<(Key, Bits)>,
}

/// One row of the result: its voxel counts, and the bricks of the prediction and of the reference.
pub struct Masks<'a> {
    pub counts: Measured,
    /// Empty unless both masks have voxels.
    pub bricks: [Vec<Brick<'a>>; 2],
}

impl Masks<'_> {
    /// Whether neither mask is empty, so that there are distances.
    pub fn has_both(&self) -> bool {
        !self.counts.voxels.contains(&0)
    }
}

impl Piece {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.bits.clear();
    }

    #[inline(always)]
    fn bits(&self, entry: &Entry) -> &Bits {
        self.bits.get(entry.slot as usize).unwrap_or(&FULL)
    }

    /// Keeps `bits`, and gives their slot.
    #[inline(always)]
    fn store(&mut self, bits: &Bits) -> Result<u32> {
        if bits.iter().fold(!0, |all, word| all & word) == !0 {
            return Ok(FULL_SLOT);
        }
        alloc::push(&mut self.bits, *bits)?;
        Ok(self.bits.len() as u32 - 1)
    }

    /// `bits` has voxels.
    #[inline(always)]
    pub fn add(&mut self, row: i64, side: u32, key: Key, bits: &Bits) -> Result<()> {
        let slot = self.store(bits)?;
        alloc::push(&mut self.entries, Entry { row, key, side, slot })
    }

    /// A copy in order, with the bricks that share a place merged, and the runs counted.
    #[inline(always)]
    pub fn sorted(&mut self) -> Result<Self> {
        self.entries.sort_unstable_by_key(|entry| {
            i128::from(entry.row) << 64 | i128::from(entry.key << 1 | u64::from(entry.side))
        });
        let (entries, bits) = (alloc::with_capacity(self.entries.len())?, alloc::with_capacity(self.bits.len())?);
        let mut sorted = Self { entries, bits, runs: Vec::new(), ignored: std::mem::take(&mut self.ignored) };
        for entries in self.entries.chunk_by(|a, b| a.row == b.row) {
            let start = sorted.entries.len();
            let (mut voxels, mut index_sums, mut overlap) = ([0; 2], [[0; 3]; 2], 0);
            for place in entries.chunk_by(|a, b| a.key == b.key) {
                let mut both = [[0; 8]; 2];
                for side in place.chunk_by(|a, b| a.side == b.side) {
                    let bits = &mut both[side[0].side as usize];
                    for entry in side {
                        *bits = brick::combine(bits, self.bits(entry), |a, b| a | b);
                    }
                    let slot = sorted.store(bits)?;
                    let (count, within) = match slot {
                        FULL_SLOT => (512, [64 * 28; 3]),
                        _ => (brick::count(bits), brick::place_sums(bits)),
                    };
                    voxels[side[0].side as usize] += count;
                    let (sums, position) = (&mut index_sums[side[0].side as usize], brick::position(side[0].key));
                    for axis in 0..3 {
                        sums[axis] += 8 * u64::from(position[axis]) * count + within[axis];
                    }
                    sorted.entries.push(Entry { slot, ..side[0] });
                }
                overlap += brick::overlap(&both[0], &both[1]);
            }
            let run = Run { row: entries[0].row, entries: start..sorted.entries.len(), voxels, index_sums, overlap };
            alloc::push(&mut sorted.runs, run)?;
        }
        Ok(sorted)
    }
}

/// The number of bricks: a measure of the work that is left.
pub fn brick_count(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.entries.len()).sum()
}

/// The masks of each row of the result.
pub fn gather<'a>(workers: Workers, request: &Request, axes: Axes, scanned: &'a Scanned) -> Result<Vec<Masks<'a>>> {
    let pieces = &scanned.pieces;
    let runs = pieces.iter().enumerate().flat_map(|(i, piece)| piece.runs.iter().map(move |run| (run.row, i, run)));
    let mut runs = alloc::collect(runs)?;
    runs.sort_unstable_by_key(|&(row, piece, _)| (row, piece));
    let before = |row: i64| runs.partition_point(|run| run.0 < row);
    let groups = match request.rows {
        Some(rows) => alloc::collect(rows.iter().zip(0..).map(|(row, i)| (row.id, &runs[before(i)..before(i + 1)]))),
        None => alloc::collect(runs.chunk_by(|a, b| a.0 == b.0).map(|group| (group[0].0, group))),
    }?;
    workers.map(groups.into_iter(), |(id, group)| {
        let mut masks = Masks { counts: Measured { id, ..Measured::default() }, bricks: Default::default() };
        for (_, _, run) in group {
            masks.counts.voxels = [0, 1].map(|side| masks.counts.voxels[side] + run.voxels[side]);
            for (sums, more) in masks.counts.index_sums.iter_mut().zip(run.index_sums) {
                sums.iter_mut().zip(axes.to_caller(more)).for_each(|(sum, more)| *sum += more);
            }
            masks.counts.overlap += run.overlap;
        }
        if masks.has_both() {
            let entries = group.iter().flat_map(|&(_, piece, run)| {
                let piece = &pieces[piece];
                piece.entries[run.entries.clone()].iter().map(move |entry| (piece, entry))
            });
            let mut sizes = [0; 2];
            entries.clone().for_each(|(_, entry)| sizes[entry.side as usize] += 1);
            masks.bricks = [alloc::with_capacity(sizes[0])?, alloc::with_capacity(sizes[1])?];
            entries.for_each(|(piece, entry)| {
                masks.bricks[entry.side as usize].push(Brick { key: entry.key, bits: piece.bits(entry) });
            });
            if !scanned.is_in_step {
                masks.bricks[0].sort_unstable_by_key(|brick| brick.key);
                masks.counts.overlap = vectorised!(_ => overlap(&masks.bricks));
            }
        }
        Ok(masks)
    })
}

#[inline(always)]
fn overlap([predicted, reference]: &[Vec<Brick>; 2]) -> u64 {
    let (mut others, mut total) = (reference.iter().peekable(), 0);
    for brick in predicted {
        while let Some(other) = others.next_if(|other| other.key <= brick.key) {
            total += if other.key == brick.key { brick::overlap(brick.bits, other.bits) } else { 0 };
        }
    }
    total
}
