//! Reads a strip of a label map, and splits each of its 8x8x64 blocks into one bit plane per label.

use bytemuck::Zeroable;

use super::brick::Bits;
use crate::cpu::simd::{self, Isa};
use crate::model::dtype::not_a_label;
use crate::model::{Element, Result, View, alloc};
use crate::{vectorised, with_bits, with_element};

/// The blocks in a strip. Its 64 lines are read once in order, and are still in cache when each block is split.
pub const BLOCKS: usize = 8;

/// Word `y * 8 + z` holds a line's 64 voxels.
pub type Plane = [u64; 64];

pub struct Found {
    pub label: i64,
    pub plane: Plane,
}

/// What each block of a strip holds. A label may be listed twice.
pub type Strip = [Vec<Found>; BLOCKS];

/// The eight bricks of a plane, along x.
#[inline(always)]
pub fn bricks(plane: &Plane) -> [Bits; 8] {
    // For all z at once, an 8x8 transposition of bytes: between y and the brick's number.
    let mut words: [Bits; 8] = bytemuck::cast(*plane);
    for (apart, low) in [(4, 0x0000_0000_ffff_ffff), (2, 0x0000_ffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff_u64)] {
        for pair in 0..4 {
            let first = pair / apart * 2 * apart + pair % apart;
            let (mut a, mut b) = (words[first], words[first + apart]);
            for z in 0..8 {
                let swapped = (a[z] >> (8 * apart) ^ b[z]) & low;
                a[z] ^= swapped << (8 * apart);
                b[z] ^= swapped;
            }
            (words[first], words[first + apart]) = (a, b);
        }
    }
    words
}

pub struct Reader {
    /// Room for a strip whose lines cannot be read in place.
    gathered: Vec<u64>,
    /// For each block, the voxels that no label has claimed yet. All zero after each strip that was read.
    rest: [Plane; BLOCKS],
}

impl Default for Reader {
    fn default() -> Self {
        Self { gathered: Vec::new(), rest: [[0; 64]; BLOCKS] }
    }
}

impl Reader {
    /// Appends the labels of the strip of `map` that starts at `corner` to `strip`. Label 0 is left out unless `zero`.
    pub fn read(&mut self, map: &View, corner: [usize; 3], zero: bool, strip: &mut Strip) -> Result<()> {
        with_bits!(map.dtype(), T => self.read_as::<T>(map, corner, zero, strip))
    }

    fn read_as<T: simd::Bits>(&mut self, map: &View, corner: [usize; 3], zero: bool, strip: &mut Strip) -> Result<()> {
        let extent = |axis: usize, most: usize| most.min(map.shape()[axis] - corner[axis]);
        let (depth, height, width) = (extent(0, 8), extent(1, 8), extent(2, 64 * BLOCKS));
        let line = |slot: usize| map.line::<T, 2>([corner[0] + slot % 8, corner[1] + slot / 8]);
        let slots = || (0..depth).flat_map(|z| (0..height).map(move |y| y * 8 + z));
        let mut lines: [&[T]; 64] = [&[]; 64];
        // Each line is `lead` voxels from before the strip, then the strip's, then any others: at least 64 in all.
        let (mut lead, length) = (0, width.max(64));
        let (packed, [rows, columns]) = (map.packed::<T>().unwrap_or_default(), [map.shape()[1], map.shape()[2]]);
        let place = |z: usize, y: usize| ((corner[0] + z) * rows + corner[1] + y) * columns + corner[2];
        if place(depth - 1, height - 1) + length <= packed.len() {
            for z in 0..depth {
                (0..height).for_each(|y| lines[y * 8 + z] = &packed[place(z, y)..][..length]);
            }
        } else if map.strides()[2] == 1 && corner[2] + width >= 64 {
            lead = length - width;
            slots().for_each(|slot| {
                lines[slot] = &line(slot).as_slice().unwrap_or_default()[corner[2] - lead..corner[2] + width];
            });
        } else {
            let words = 8 * length * size_of::<T>();
            if self.gathered.len() < words {
                self.gathered = alloc::zeroed(words)?;
            }
            let buffer: &mut [T] = bytemuck::cast_slice_mut(&mut self.gathered);
            slots().for_each(|slot| {
                line(slot).slice(corner[2]..corner[2] + width).copy_to(&mut buffer[slot * length..][..width]);
            });
            slots().for_each(|slot| lines[slot] = &buffer[slot * length..][..length]);
        }
        let strip_lines = Lines { lines, depth, height, width, lead };
        vectorised!(isa => strip_lines.split(isa, map, zero, &mut self.rest, strip))
    }
}

struct Lines<'a, T> {
    lines: [&'a [T]; 64],
    depth: usize,
    height: usize,
    width: usize,
    lead: usize,
}

impl<T: simd::Bits> Lines<'_, T> {
    /// Where to load 64 voxels for a block without passing the line's end, the shift that then aligns the block's first
    /// voxel with bit 0, and the bits that are in the image.
    #[inline(always)]
    fn window(&self, block: usize) -> (usize, usize, u64) {
        let first = self.lead + 64 * block;
        let start = first.min((self.lead + self.width).max(64) - 64);
        (start, first - start, !0 >> (64 - (self.width - 64 * block).min(64)))
    }

    #[inline(always)]
    fn differ(&self, isa: impl Isa, slot: usize, start: usize, value: &[T; 64]) -> u64 {
        self.lines[slot][start..].first_chunk().map_or(
            0,
            #[inline(always)]
            |voxels| isa.differ(voxels, value),
        )
    }

    #[inline(always)]
    fn split(
        &self,
        isa: impl Isa,
        map: &View,
        zero: bool,
        rest: &mut [Plane; BLOCKS],
        strip: &mut Strip,
    ) -> Result<()> {
        let blocks = self.width.div_ceil(64);
        let windows: [_; BLOCKS] = std::array::from_fn(|block| self.window(block.min(blocks - 1)));
        for z in 0..self.depth {
            for slot in (0..self.height).map(|y| y * 8 + z) {
                for (rest, &(start, shift, inside)) in rest.iter_mut().zip(&windows[..blocks]) {
                    rest[slot] = self.differ(isa, slot, start, &[Zeroable::zeroed(); 64]) >> shift & inside;
                }
            }
        }
        for ((rest, found), &(start, shift, inside)) in rest.iter_mut().zip(strip).zip(&windows[..blocks]) {
            if zero {
                let present = |slot: usize| slot % 8 < self.depth && slot / 8 < self.height;
                let plane = std::array::from_fn(|slot| if present(slot) { !rest[slot] & inside } else { 0 });
                alloc::push(found, Found { label: 0, plane })?;
            }
            let mut open = isa.differ(rest, &[0; 64]);
            while open != 0 {
                let first = open.trailing_zeros() as usize;
                let value = self.lines[first][start + shift + rest[first].trailing_zeros() as usize];
                let (splat, mut plane) = ([value; 64], [0; 64]);
                for slot in simd::ones(open) {
                    plane[slot] = !self.differ(isa, slot, start, &splat) >> shift & rest[slot];
                    rest[slot] ^= plane[slot];
                    open ^= u64::from(rest[slot] == 0) << slot;
                }
                let label = label(map, bytemuck::bytes_of(&value))?;
                if label != 0 || zero {
                    alloc::push(found, Found { label, plane })?;
                }
            }
        }
        Ok(())
    }
}

fn label(map: &View, bytes: &[u8]) -> Result<i64> {
    with_element!(map.dtype(), T => {
        let value: T = bytemuck::pod_read_unaligned(bytes);
        value.to_label().ok_or_else(|| not_a_label(map.name(), value))
    })
}
