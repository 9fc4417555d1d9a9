//! Reads a strip of a label map, and splits each of its 8x8x64 blocks into one bit plane per label.
//!
//! ```text
//! rest = the voxels of the block that are not 0
//! while rest has a voxel:
//!     plane = the voxels equal to that one, looking only at lines that have some rest
//!     rest -= plane
//! ```
//!
//! One comparison covers a line of 64 voxels, and a block seldom holds more than a few labels. So the cost follows the
//! labels that are present in a block, and background costs one comparison a line.

use bytemuck::Zeroable;

use super::brick::{self, Bits};
use crate::cpu::memory::prefetch_row;
use crate::cpu::simd::{self, Isa};
use crate::model::dtype::not_a_label;
use crate::model::{Element, Result, View, alloc};
use crate::{vectorised, with_bits, with_element};

/// The blocks in a strip. Its 64 lines are read once in order, and are still in cache when each block is split.
pub const BLOCKS: usize = 8;

/// Word `y * 8 + z` holds a line's 64 voxels.
pub type Plane = [u64; 64];

/// The voxels of one label in one block.
pub struct LabelPlane {
    pub label: i64,
    pub plane: Plane,
}

/// What each block of a strip holds. A label may be listed twice.
pub type Strip = [Vec<LabelPlane>; BLOCKS];

/// The eight bricks of a plane, along x.
#[inline(always)]
pub fn bricks(plane: &Plane) -> [Bits; 8] {
    brick::transpose_bytes(bytemuck::cast(*plane))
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
        // Reading in place gains about 1.3 times on a map that is mostly background, and 5% on the body. The first
        // branch is for packed maps: it spares finding each line, and gains 1.2 times on lines of 48 voxels. The second
        // is for any whose lines are contiguous.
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
        let ahead =
            if corner[2] + width < columns { width as isize } else { 8 * map.strides()[1] - corner[2] as isize };
        let strip_lines = Lines { lines, depth, height, width, lead, ahead };
        vectorised!(isa => strip_lines.split(isa, map, zero, &mut self.rest, strip))
    }
}

/// The lines of one strip. Line `y * 8 + z` is in the slot of that number, as in a [`Plane`].
struct Lines<'a, T> {
    lines: [&'a [T]; 64],
    depth: usize,
    height: usize,
    width: usize,
    lead: usize,
    /// The elements from a line to the same line of the next strip.
    ahead: isize,
}

/// How to read one block's 64 voxels from a line.
#[derive(Clone, Copy)]
struct Window {
    /// Where to load, so as not to pass the line's end.
    start: usize,
    /// The shift that then aligns the block's first voxel with bit 0.
    shift: usize,
    /// The bits that are in the image.
    inside: u64,
}

impl<T: simd::Bits> Lines<'_, T> {
    #[inline(always)]
    fn window(&self, block: usize) -> Window {
        let first = self.lead + 64 * block;
        let start = first.min((self.lead + self.width).max(64) - 64);
        Window { start, shift: first - start, inside: !0 >> (64 - (self.width - 64 * block).min(64)) }
    }

    /// The 64 voxels of a line from `start`, with a bit set where one differs from `value`.
    #[inline(always)]
    fn differ(&self, isa: impl Isa, slot: usize, start: usize, value: &[T; 64]) -> u64 {
        // Not `map_or`, which may be left out of line, and so without the instruction set.
        match self.lines[slot][start..].first_chunk() {
            Some(voxels) => isa.differ(voxels, value),
            None => 0,
        }
    }

    /// Appends each block's planes to `strip`. `rest` is as in [`Reader`].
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
                prefetch_row(self.lines[slot].as_ptr().wrapping_offset(self.ahead), self.width);
                for (rest, &Window { start, shift, inside }) in rest.iter_mut().zip(&windows[..blocks]) {
                    rest[slot] = self.differ(isa, slot, start, &[Zeroable::zeroed(); 64]) >> shift & inside;
                }
            }
        }
        for ((rest, found), &Window { start, shift, inside }) in rest.iter_mut().zip(strip).zip(&windows[..blocks]) {
            if zero {
                let present = |slot: usize| slot % 8 < self.depth && slot / 8 < self.height;
                let plane = std::array::from_fn(|slot| if present(slot) { !rest[slot] & inside } else { 0 });
                alloc::push(found, LabelPlane { label: 0, plane })?;
            }
            // A bit for each line that has some rest.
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
                    alloc::push(found, LabelPlane { label, plane })?;
                }
            }
        }
        Ok(())
    }
}

pub fn label(map: &View, bytes: &[u8]) -> Result<i64> {
    with_element!(map.dtype(), T => {
        let value: T = bytemuck::pod_read_unaligned(bytes);
        value.to_label().ok_or_else(|| not_a_label(map.name(), value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn bricks_hold_the_voxels_of_their_plane() {
        let mut noise = Noise::default();
        let plane: Plane = std::array::from_fn(|_| noise.bits());
        let bricks = bricks(&plane);
        for (slot, x) in (0..64).flat_map(|slot| (0..64).map(move |x| (slot, x))) {
            let (y, z) = (slot / 8, slot % 8);
            assert_eq!(bricks[x / 8][z] >> (8 * y + x % 8) & 1, plane[slot] >> x & 1);
        }
    }

    #[test]
    fn each_voxel_is_in_the_plane_of_its_label() {
        let mut noise = Noise::default();
        for width in [5, 64, 100] {
            let values: Vec<u16> = (0..3 * 7 * width).map(|_| 300 * noise.below(4) as u16).collect();
            let packed = View::from_slice("map", &values, &[3, 7, width]).unwrap();
            for map in [packed, packed.slice(2, 1..width), packed.permuted(&[1, 2, 0]).slice(1, 0..5)] {
                let mut strip = Strip::default();
                Reader::default().read(&map, [0; 3], true, &mut strip).unwrap();
                for (z, y) in (0..map.shape()[0]).flat_map(|z| (0..map.shape()[1]).map(move |y| (z, y))) {
                    for (x, value) in map.line::<u16, 2>([z, y]).iter().enumerate() {
                        let holding = strip[x / 64].iter().filter(|found| found.plane[8 * y + z] >> (x % 64) & 1 == 1);
                        assert_eq!(holding.map(|found| found.label).collect::<Vec<_>>(), [i64::from(value)]);
                    }
                }
            }
        }
    }
}
