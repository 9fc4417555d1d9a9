//! The one pass over both maps, which turns them into bricks for all rows at once.
//!
//! A strip is 8x8x512 voxels. `block` splits it into a bit plane for each source, which is a label or a channel.
//! Regions and the ignore label are then bit operations on those planes, so no voxel is read twice however many rows it
//! is in.

use super::block::{BLOCKS, Plane, Reader, Strip};
use super::brick;
use super::masks::Piece;
use crate::cpu::Workers;
use crate::cpu::threads::ranges;
use crate::model::distances::compare::Request;
use crate::model::{Result, View, alloc};
use crate::vectorised;

/// The strips in one item of work: about 512 Ki voxels.
const STRIPS: usize = 16;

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

/// `order` lists the spatial axes in memory order. The pieces come in order of key.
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
        ranges(counts.iter().product(), STRIPS),
        || Ok(Scratch::default()),
        |scratch, strips| {
            scratch.piece.clear();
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
            let [_, reference] = &*strips;
            let mut kept: Option<Plane> = None;
            for found in reference[block].iter().filter(|found| Some(found.label) == self.request.ignore) {
                kept.get_or_insert([!0; 64]).iter_mut().zip(&found.plane).for_each(|(kept, word)| *kept &= !word);
            }
            for (strip, side) in strips.iter_mut().zip(0..) {
                for found in &mut strip[block] {
                    found.plane.iter_mut().zip(kept.iter().flatten()).for_each(|(word, kept)| *word &= kept);
                    for row in self.rows(found.label) {
                        piece.add(row, side, first, &found.plane)?;
                    }
                }
            }
        }
        Ok(())
    }
}
