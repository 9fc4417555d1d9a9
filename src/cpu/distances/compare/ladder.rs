//! The offsets of the near search in order of length, and the target as each of them moves it.
//!
//! An offset's mirror images are as long as it is, so only one octant is listed, and each move goes both ways at once.
//! Moves are separable: one along x serves every offset with that x, and one along y every offset with that x and y.
//! What is left for most offsets is the move along z, which only picks other words.

use super::axes::Axes;
use super::brick::{self, Bits};
use super::neighbours::{AFTER, BEFORE, LEVEL};
use crate::model::distances::compare::{Request, offsets};

/// The longest move along z, y and x that stays within the neighbouring bricks and [`Column`].
const REACH: [usize; 3] = [4, 7, 7];
/// Past about this many offsets, the far search is cheaper for the few points that are left.
const MOST_OFFSETS: usize = 128;

/// A brick's words with four more below and above.
type Column = [u64; 16];

/// A brick and its 26 neighbours, by z, y and x.
pub type Around<'a> = [[[&'a Bits; 3]; 3]; 3];

#[derive(Clone, Copy)]
pub struct Offset {
    /// Along z, y and x.
    by: [u8; 3],
    /// Whether no earlier offset has moved the target this far along x; along x and y.
    first_with_x: bool,
    first_with_xy: bool,
    pub last_of_its_length: bool,
}

/// Every offset shorter than some bound, in order of length.
pub struct Ladder {
    pub offsets: Vec<Offset>,
    /// The distinct lengths, from 0. A position in this list is a rung.
    pub lengths: Vec<f64>,
}

impl Ladder {
    pub fn new(request: &Request, axes: Axes) -> Self {
        let all = offsets::shortest(request, |by| axes.to_caller(by), REACH, MOST_OFFSETS);
        let mut ladder = Self { offsets: Vec::with_capacity(all.len()), lengths: vec![0.0] };
        let (mut seen_x, mut seen_xy) = ([false; 8], [[false; 8]; 8]);
        for group in all[1..].chunk_by(|a, b| a.length == b.length) {
            ladder.lengths.push(group[0].length);
            ladder.offsets.extend(group.iter().enumerate().map(|(i, &offsets::Offset { by: [z, y, x], .. })| Offset {
                by: [z as u8, y as u8, x as u8],
                first_with_x: !std::mem::replace(&mut seen_x[x], true),
                first_with_xy: !std::mem::replace(&mut seen_xy[x][y], true),
                last_of_its_length: i + 1 == group.len(),
            }));
        }
        ladder
    }
}

/// The target round one brick, moved both ways along x, and then along y.
#[repr(align(64))]
pub struct Moved {
    /// By move, for the bricks in front, level and behind.
    along_x: [[Column; 3]; 8],
    /// By move along x, then along y.
    along_xy: [[Column; 8]; 8],
}

impl Moved {
    pub fn new() -> Box<Self> {
        Box::new(Self { along_x: [[[0; 16]; 3]; 8], along_xy: [[[0; 16]; 8]; 8] })
    }

    /// Adds to `reached` the voxels of the middle brick that lie `offset`, or a mirror image of it, from a voxel of
    /// `around`. For each `around`, the offsets must come in the ladder's order, from the first.
    #[inline(always)]
    pub fn reach(&mut self, around: &Around, offset: &Offset, reached: &mut Bits) {
        // The bounds change nothing, but spare the checks of the indices.
        let [z, y, x] =
            [usize::from(offset.by[0]).min(4), usize::from(offset.by[1] & 7), usize::from(offset.by[2] & 7)];
        if offset.first_with_xy {
            if offset.first_with_x {
                self.move_x(around, x);
            }
            self.move_y(x, y);
        }
        let column = &self.along_xy[x][y];
        let words = |first: usize| &column[first..first + 8].as_chunks().0[0];
        *reached = brick::combine(reached, &brick::combine(words(4 - z), words(4 + z), |a, b| a | b), |a, b| a | b);
    }

    #[inline(always)]
    fn move_x(&mut self, around: &Around, by: usize) {
        // Each quarter of a column is the lower or the upper four words of a brick.
        let quarters = [(BEFORE, 1), (LEVEL, 0), (LEVEL, 1), (AFTER, 0)];
        for (y, column) in self.along_x[by].iter_mut().enumerate() {
            for (out, (z, half)) in column.as_chunks_mut::<4>().0.iter_mut().zip(quarters) {
                let quad = |x: usize| around[z][y][x].as_chunks::<4>().0[half];
                let (left, mut own, right) = (quad(BEFORE), quad(LEVEL), quad(AFTER));
                if by > 0 {
                    for i in 0..4 {
                        own[i] = brick::from_lower_x(own[i], left[i], by) | brick::from_upper_x(own[i], right[i], by);
                    }
                }
                *out = own;
            }
        }
    }

    #[inline(always)]
    fn move_y(&mut self, x: usize, by: usize) {
        let ([front, own, back], out) = (&self.along_x[x], &mut self.along_xy[x][by]);
        if by == 0 {
            *out = *own;
            return;
        }
        for z in 0..16 {
            out[z] = brick::from_lower_y(own[z], front[z], by) | brick::from_upper_y(own[z], back[z], by);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn an_offset_reaches_what_its_mirror_images_do() {
        let mut noise = Noise::default();
        let bricks: [Bits; 27] = std::array::from_fn(|_| [0; 8].map(|_| noise.bits() & noise.bits() & noise.bits()));
        let around: Around = [0, 9, 18].map(|z| [0, 3, 6].map(|y| [0, 1, 2].map(|x| &bricks[z + y + x])));
        let holds = |z: usize, y: usize, x: usize| around[z / 8][y / 8][x / 8][z % 8] >> (y % 8 * 8 + x % 8) & 1;
        for by in [[0, 0, 1], [0, 1, 0], [1, 0, 0], [2, 3, 5], REACH] {
            let offset =
                Offset { by: by.map(|n| n as u8), first_with_x: true, first_with_xy: true, last_of_its_length: true };
            let mut reached = [0; 8];
            Moved::new().reach(&around, &offset, &mut reached);
            for place in 0..512 {
                let voxel = [8 + place / 64, 8 + place / 8 % 8, 8 + place % 8];
                let [zs, ys, xs] = [0, 1, 2].map(|axis| [voxel[axis] - by[axis], voxel[axis] + by[axis]]);
                let any = (0..8).fold(0, |any, i| any | holds(zs[i / 4], ys[i / 2 % 2], xs[i % 2]));
                assert_eq!(reached[place / 64] >> (place % 64) & 1, any, "{by:?} at {place}");
            }
        }
    }
}
