//! One pass over both maps that gives every row's two masks as bricks, with their voxel counts.

use std::ops::Range;

use super::block::{self, BLOCKS, Plane, Reader, Strip};
use super::brick::{self, Bits, Brick, FULL, Key};
use crate::cpu::Workers;
use crate::model::distances::compare::{Measured, Request};
use crate::model::{Result, View, alloc};
use crate::vectorised;

/// The strips in one item of work: about 512 Ki voxels.
const STRIPS: usize = 16;

/// A brick of a mask. `row` is the row's position among the chosen rows, or else its label.
#[derive(Clone, Copy)]
struct Entry {
    row: i64,
    key: Key,
    side: u32,
    /// Its position in the piece's `bits`; past the end for a full brick.
    slot: u32,
}

/// One row's share of a piece.
struct Run {
    row: i64,
    entries: Range<usize>,
    voxels: [u64; 2],
    overlap: u64,
}

/// The bricks of consecutive strips, by row, then key, then side.
#[derive(Default)]
pub struct Piece {
    entries: Vec<Entry>,
    bits: Vec<Bits>,
    runs: Vec<Run>,
}

pub struct Masks<'a> {
    pub counts: Measured,
    /// Empty unless both masks have voxels.
    pub bricks: [Vec<Brick<'a>>; 2],
}

struct Scan<'a> {
    request: &'a Request<'a>,
    /// With the spatial axes in memory order.
    maps: [View<'a>; 2],
    /// Each source with the position of a chosen row that holds it, ascending.
    chosen: Option<Vec<(i64, i64)>>,
}

#[derive(Default)]
struct Scratch {
    reader: Reader,
    strips: [Strip; 2],
    piece: Piece,
}

pub fn scan(workers: Workers, request: &Request, order: [usize; 3]) -> Result<Vec<Piece>> {
    let maps = request.maps.map(|map| map.permuted(&[0, order[0] + 1, order[1] + 1, order[2] + 1]));
    let mut chosen = None;
    if let Some(rows) = request.rows {
        let pairs = rows.iter().zip(0..).flat_map(|(row, i)| row.sources.iter().map(move |&source| (source, i)));
        chosen.insert(alloc::collect(pairs)?).sort_unstable();
    }
    let scan = Scan { request, maps, chosen };
    let size = [8, 8, 64 * BLOCKS];
    let counts: [usize; 3] = std::array::from_fn(|axis| maps[0].shape()[axis + 1].div_ceil(size[axis]));
    let corner =
        |i: usize| [i / counts[2] / counts[1] * size[0], i / counts[2] % counts[1] * size[1], i % counts[2] * size[2]];
    workers.at_most(maps[0].len() >> 16).map_with(
        crate::cpu::threads::ranges(counts.iter().product(), STRIPS),
        || Ok(Scratch::default()),
        |scratch, strips| {
            scratch.piece.entries.clear();
            scratch.piece.bits.clear();
            for strip in strips {
                scan.read(scratch, corner(strip))?;
                vectorised!(_ => scan.cut(scratch, corner(strip)))?;
            }
            vectorised!(_ => scratch.piece.sorted())
        },
    )
}

impl Scan<'_> {
    /// The positions of the chosen rows that hold `source`, or else `source` itself.
    #[inline(always)]
    fn rows(&self, source: i64) -> impl Iterator<Item = i64> {
        let chosen = self.chosen.as_deref().unwrap_or_default();
        let holding = chosen[chosen.partition_point(|pair| pair.0 < source)..].iter();
        let own = (self.chosen.is_none() && source != 0).then_some(source);
        holding.take_while(move |pair| pair.0 == source).map(|pair| pair.1).chain(own)
    }

    /// Fills `scratch.strips` with a plane for each source that matters.
    fn read(&self, Scratch { reader, strips, .. }: &mut Scratch, corner: [usize; 3]) -> Result<()> {
        let matters = |source| self.rows(source).next().is_some() || self.request.ignore == Some(source);
        for (map, strip) in self.maps.iter().zip(strips) {
            strip.iter_mut().for_each(Vec::clear);
            if !self.request.channels {
                reader.read(&map.index(0, 0), corner, matters(0), strip)?;
                continue;
            }
            for channel in 0..map.shape()[0] {
                let before = strip.each_ref().map(Vec::len);
                reader.read(&map.index(0, channel), corner, false, strip)?;
                for (found, before) in strip.iter_mut().zip(before) {
                    found[before..].iter_mut().for_each(|found| found.label = channel as i64);
                }
            }
        }
        Ok(())
    }

    /// Moves `scratch.strips` into `scratch.piece` as bricks, less what is ignored.
    #[inline(always)]
    fn cut(&self, Scratch { strips, piece, .. }: &mut Scratch, corner: [usize; 3]) -> Result<()> {
        for block in 0..BLOCKS {
            let first = brick::key([corner[0] / 8, corner[1] / 8, corner[2] / 8 + 8 * block]);
            let mut kept: Option<Plane> = None;
            for found in strips[1][block].iter().filter(|found| Some(found.label) == self.request.ignore) {
                kept.get_or_insert([!0; 64]).iter_mut().zip(&found.plane).for_each(|(kept, word)| *kept &= !word);
            }
            for (strip, side) in strips.iter_mut().zip(0..) {
                for found in &mut strip[block] {
                    found.plane.iter_mut().zip(kept.iter().flatten()).for_each(|(word, kept)| *word &= kept);
                    for row in self.rows(found.label) {
                        piece.add(Entry { row, key: first, side, slot: u32::MAX }, &found.plane)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Piece {
    #[inline(always)]
    fn bits(&self, entry: &Entry) -> &Bits {
        self.bits.get(entry.slot as usize).unwrap_or(&FULL)
    }

    #[inline(always)]
    fn store(&mut self, bits: &Bits) -> Result<u32> {
        if bits.iter().fold(!0, |all, word| all & word) == !0 {
            return Ok(u32::MAX);
        }
        alloc::push(&mut self.bits, *bits)?;
        Ok(self.bits.len() as u32 - 1)
    }

    #[inline(always)]
    fn add(&mut self, first: Entry, plane: &Plane) -> Result<()> {
        for (bits, key) in block::bricks(plane).iter().zip(first.key..) {
            if brick::any(bits) {
                let slot = self.store(bits)?;
                alloc::push(&mut self.entries, Entry { key, slot, ..first })?;
            }
        }
        Ok(())
    }

    /// A copy in order, with the bricks that share a place merged, and the runs counted.
    #[inline(always)]
    fn sorted(&mut self) -> Result<Self> {
        self.entries.sort_unstable_by_key(|entry| {
            i128::from(entry.row) << 64 | i128::from(entry.key << 1 | u64::from(entry.side))
        });
        let (entries, bits) = (alloc::with_capacity(self.entries.len())?, alloc::with_capacity(self.bits.len())?);
        let mut sorted = Self { entries, bits, runs: Vec::new() };
        for entries in self.entries.chunk_by(|a, b| a.row == b.row) {
            let start = sorted.entries.len();
            let (mut voxels, mut overlap) = ([0; 2], 0);
            for place in entries.chunk_by(|a, b| a.key == b.key) {
                let mut both = [[0; 8]; 2];
                for side in place.chunk_by(|a, b| a.side == b.side) {
                    let bits = &mut both[side[0].side as usize];
                    for entry in side {
                        *bits = brick::combine(bits, self.bits(entry), |a, b| a | b);
                    }
                    voxels[side[0].side as usize] += brick::count(bits);
                    let slot = sorted.store(bits)?;
                    sorted.entries.push(Entry { slot, ..side[0] });
                }
                overlap += brick::count(&brick::combine(&both[0], &both[1], |a, b| a & b));
            }
            let run = Run { row: entries[0].row, entries: start..sorted.entries.len(), voxels, overlap };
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
pub fn gather<'a>(workers: Workers, request: &Request, pieces: &'a [Piece]) -> Result<Vec<Masks<'a>>> {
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
            masks.counts.overlap += run.overlap;
        }
        if !masks.counts.voxels.contains(&0) {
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
        }
        Ok(masks)
    })
}
