//! Reads a strip of masks whose channels lie together for each voxel, as one-hot maps with channels last do.
//!
//! A line is compared with itself one voxel back, 64 elements at a time. That finds the few places where a channel
//! changes, and only those are visited.

use super::block::{BLOCKS, LabelPlane, Plane, Strip, label};
use crate::cpu::simd::{self, Isa};
use crate::model::{Result, View, alloc};
use crate::{vectorised, with_bits};

/// Whether `map`, with its channels first in shape, has them last in memory and no gaps.
pub fn is_interleaved(map: &View) -> bool {
    map.shape()[0] > 1 && channels_last(map).is_packed()
}

fn channels_last<'a>(map: &View<'a>) -> View<'a> {
    map.permuted(&[1, 2, 3, 0])
}

#[derive(Default)]
pub struct Reader {
    /// For each channel, its blocks, and whether any may have a voxel. All are clear between strips.
    planes: Vec<[Plane; BLOCKS]>,
    is_used: Vec<bool>,
}

impl Reader {
    /// Appends the masks of the strip that starts at `corner` to `strip`, each with its channel as its label.
    pub fn read(&mut self, map: &View, corner: [usize; 3], strip: &mut Strip) -> Result<()> {
        let &[channels, planes, rows, columns] = map.shape() else { unreachable!("the maps have four axes") };
        if self.is_used.len() != channels {
            (self.planes, self.is_used) = (alloc::zeroed(channels)?, alloc::zeroed(channels)?);
        }
        let width = (columns - corner[2]).min(64 * BLOCKS);
        with_bits!(map.dtype(), T => {
            let values = channels_last(map).packed::<T>().unwrap_or_default();
            for z in corner[0]..planes.min(corner[0] + 8) {
                for y in corner[1]..rows.min(corner[1] + 8) {
                    let line = &values[((z * rows + y) * columns + corner[2]) * channels..][..width * channels];
                    vectorised!(isa => self.read_line(isa, map, line, y % 8 * 8 + z % 8))?;
                }
            }
        });
        for (channel, (blocks, is_used)) in self.planes.iter_mut().zip(&mut self.is_used).enumerate() {
            if std::mem::take(is_used) {
                for (block, found) in strip.iter_mut().enumerate().take(width.div_ceil(64)) {
                    let inside = !0 >> (64 - (width - 64 * block).min(64));
                    if blocks[block].iter().fold(0, |any, word| any | word) != 0 {
                        let plane = blocks[block].map(|word| word & inside);
                        alloc::push(found, LabelPlane { label: channel as i64, plane })?;
                    }
                }
                *blocks = [[0; 64]; BLOCKS];
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn read_line<T: simd::Bits>(&mut self, isa: impl Isa, map: &View, line: &[T], slot: usize) -> Result<()> {
        let channels = self.is_used.len();
        let mut visit = |i: usize| self.set_from(map, line[i], i % channels, slot, i / channels);
        (0..channels).filter(|&i| line[i] != T::zeroed()).try_for_each(&mut visit)?;
        let (later, earlier) = (&line[channels..], &line[..line.len() - channels]);
        let (Some(later_end), Some(earlier_end)) = (later.last_chunk(), earlier.last_chunk()) else {
            return (channels..line.len()).try_for_each(visit);
        };
        let (chunks, rest) = later.as_chunks();
        for (chunk, (later, earlier)) in chunks.iter().zip(earlier.as_chunks().0).enumerate() {
            for i in simd::ones(isa.differ(later, earlier)) {
                visit(channels + 64 * chunk + i)?;
            }
        }
        let in_rest = isa.differ(later_end, earlier_end) & !(!0 >> rest.len());
        simd::ones(in_rest).try_for_each(|i| visit(line.len() - 64 + i))
    }

    /// Puts a channel's voxels from `x` to the end of the line in or out of its mask, as `value` says.
    fn set_from<T: simd::Bits>(&mut self, map: &View, value: T, channel: usize, slot: usize, x: usize) -> Result<()> {
        let bits = if label(map, bytemuck::bytes_of(&value))? != 0 { !0 } else { 0 };
        let mut changed = !0 << (x % 64);
        for plane in &mut self.planes[channel][x / 64..] {
            plane[slot] = plane[slot] & !changed | bits & changed;
            changed = !0;
        }
        self.is_used[channel] = true;
        Ok(())
    }
}
