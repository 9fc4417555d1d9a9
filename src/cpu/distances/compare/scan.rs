//! The one pass over both maps, which turns them into bricks for all rows at once.
//!
//! A strip is 8x8x512 voxels. `block` splits it into a bit plane for each source, which is a label or a channel.
//! Regions and the ignored labels are then bit operations on those planes, so no voxel is read twice however many rows it
//! is in.

use super::block::{self, BLOCKS, Plane, Strip};
use super::brick::{self, Bits, Key};
use super::interleaved::{self, is_interleaved};
use super::masks::{Choices, NO_CHOICES, Piece};
use super::turn::Turn;
use crate::cpu::Workers;
use crate::cpu::threads::ranges;
use crate::model::distances::compare::Request;
use crate::model::{Result, View, alloc};
use crate::vectorised;

/// The strips in one item of work: about 512 Ki voxels.
const STRIPS: usize = 16;

struct Scan<'a> {
    request: &'a Request<'a>,
    /// Those of the prediction and the reference that this pass reads, with the spatial axes in memory order.
    maps: [Option<View<'a>>; 2],
    chosen: Option<&'a Choices>,
    turned: Option<Turned<'a>>,
}

/// For a pass over the prediction alone, along other axes than the reference's.
struct Turned<'a> {
    turn: Turn,
    /// The reference's ignored voxels, in order of key.
    ignored: &'a [&'a (Key, Bits)],
}

#[derive(Default)]
struct Scratch {
    reader: block::Reader,
    interleaved: interleaved::Reader,
    strips: [Strip; 2],
    piece: Piece,
}

pub struct Scanned {
    pub pieces: Vec<Piece>,
    /// Whether each piece holds both maps, and follows the one before in order of key. If not, only the reference's do.
    pub is_in_step: bool,
}

/// The spatial axes of one of [`Request::maps`], from the slowest in memory to the fastest.
pub fn memory_order(map: &View) -> [usize; 3] {
    map.index(0, 0).memory_order()
}

/// The bricks follow the reference's memory.
pub fn scan(workers: Workers, request: &Request) -> Result<Scanned> {
    let chosen = request.rows.map(Choices::new).transpose()?;
    let pass = |maps, turned| Scan { request, maps, chosen: chosen.as_ref(), turned };
    let along = |side: usize, [z, y, x]: [usize; 3]| Some(request.maps[side].permuted(&[0, z + 1, y + 1, x + 1]));
    let [own, order] = request.maps.each_ref().map(memory_order);
    if own[2] == order[2] {
        return Ok(Scanned { pieces: pass([along(0, order), along(1, order)], None).run(workers)?, is_in_step: true });
    }
    let mut pieces = pass([None, along(1, order)], None).run(workers.stage(0.0, 0.5))?;
    let ignored = alloc::collect(pieces.iter().flat_map(|piece| &piece.ignored))?;
    let turned = Some(Turned { turn: Turn::new(own, order), ignored: &ignored });
    let predicted = Scan { request, maps: [along(0, own), None], chosen: chosen.as_ref(), turned };
    let predicted = predicted.run(workers.stage(0.5, 1.0))?;
    alloc::reserve(&mut pieces, predicted.len())?;
    pieces.extend(predicted);
    Ok(Scanned { pieces, is_in_step: false })
}

impl Scan<'_> {
    fn run(&self, workers: Workers) -> Result<Vec<Piece>> {
        let ([Some(map), _] | [_, Some(map)]) = &self.maps else { return Ok(Vec::new()) };
        let size = [8, 8, 64 * BLOCKS];
        let counts: [usize; 3] = std::array::from_fn(|axis| map.shape()[axis + 1].div_ceil(size[axis]));
        let corner = |i: usize| {
            [i / counts[2] / counts[1] * size[0], i / counts[2] % counts[1] * size[1], i % counts[2] * size[2]]
        };
        workers.at_most(map.len() >> 16).map_with(
            ranges(counts.iter().product(), STRIPS),
            || Ok(Scratch::default()),
            |scratch, strips| {
                scratch.piece.clear();
                for strip in strips {
                    self.read(scratch, corner(strip))?;
                    vectorised!(_ => self.cut(scratch, corner(strip)))?;
                }
                vectorised!(_ => scratch.piece.sorted())
            },
        )
    }

    /// The positions of the chosen rows that hold `source`, or else `source` itself.
    #[inline(always)]
    fn rows(&self, source: i64) -> impl Iterator<Item = i64> {
        let own = (self.chosen.is_none() && source != 0).then_some(source);
        self.chosen.unwrap_or(&NO_CHOICES).holding(source).chain(own)
    }

    /// Fills `scratch.strips` with a plane for each source that matters.
    fn read(&self, Scratch { reader, interleaved, strips, .. }: &mut Scratch, corner: [usize; 3]) -> Result<()> {
        let matters = |source| self.rows(source).next().is_some() || self.request.ignore.contains(&source);
        for (map, strip) in self.maps.iter().zip(strips) {
            strip.iter_mut().for_each(Vec::clear);
            let Some(map) = map else { continue };
            if !self.request.channels {
                reader.read(&map.index(0, 0), corner, matters(0), strip)?;
                continue;
            }
            if is_interleaved(map) {
                interleaved.read(map, corner, strip)?;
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
            for found in reference[block].iter().filter(|found| self.request.ignore.contains(&found.label)) {
                kept.get_or_insert([!0; 64]).iter_mut().zip(&found.plane).for_each(|(kept, word)| *kept &= !word);
            }
            if let (Some(kept), None) = (&kept, &self.maps[0]) {
                for (kept, key) in block::bricks(kept).iter().zip(first..).filter(|(kept, _)| **kept != brick::FULL) {
                    alloc::push(&mut piece.ignored, (key, kept.map(|word| !word)))?;
                }
            }
            for (strip, side) in strips.iter_mut().zip(0..) {
                for found in &mut strip[block] {
                    found.plane.iter_mut().zip(kept.iter().flatten()).for_each(|(word, kept)| *word &= kept);
                    for row in self.rows(found.label) {
                        self.add(piece, row, side, first, &found.plane)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds the bricks of `plane` that have voxels. The first of the eight has the key `first`.
    #[inline(always)]
    fn add(&self, piece: &mut Piece, row: i64, side: u32, first: Key, plane: &Plane) -> Result<()> {
        for (bits, key) in block::bricks(plane).iter().zip(first..) {
            match &self.turned {
                _ if !brick::any(bits) => {}
                None => piece.add(row, side, key, bits)?,
                Some(Turned { turn, ignored }) => {
                    let (key, mut bits) = turn.brick(key, *bits);
                    if let Ok(i) = ignored.binary_search_by_key(&key, |brick| brick.0) {
                        bits = brick::combine(&bits, &ignored[i].1, |a, b| a & !b);
                    }
                    if brick::any(&bits) {
                        piece.add(row, side, key, &bits)?;
                    }
                }
            }
        }
        Ok(())
    }
}
