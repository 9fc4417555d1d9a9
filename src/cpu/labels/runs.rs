//! Cutting the rows of a label map into runs of one label.

use bytemuck::{Pod, Zeroable};

use crate::cpu::simd::{Bits, Isa, ones};
use crate::model::dtype::not_a_label;
use crate::model::{DType, Element, Result, View, alloc};
use crate::{vectorised, with_element};

/// Rows are read in pieces of this many voxels, which bounds the buffer that strided ones are gathered into.
const PIECE: usize = 2048;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    pub start: usize,
    pub stop: usize,
    pub label: i64,
    /// The part that the sweep gave it to.
    pub part: usize,
}

/// Ends each row. It lies past every run, so searches along a row need no other bound.
pub const END: Run = Run { start: usize::MAX / 2, stop: usize::MAX / 2, label: 0, part: 0 };

/// The runs of one plane, row after row, without those of skipped labels.
#[derive(Default)]
pub struct Plane {
    /// Kept longer than its content.
    pub runs: Vec<Run>,
    /// Row `y` is `runs[rows[y]..rows[y + 1]]`, its [`END`] included.
    pub rows: Vec<usize>,
    buffer: Vec<u64>,
}

impl Plane {
    /// Replaces the content with plane `z` of `labels`, whose rows must be as long in every call.
    pub fn read(&mut self, labels: &View, z: usize, skipped: Option<[i64; 2]>) -> Result<()> {
        if self.rows.len() != labels.shape()[1] + 1 {
            self.rows = alloc::zeroed(labels.shape()[1] + 1)?;
            self.buffer = alloc::zeroed(labels.shape()[2].min(PIECE) + 65)?;
        }
        with_element!(labels.dtype(), T => match size_of::<T>() {
            1 => self.read_as::<T, u8>(labels, z, skipped),
            2 => self.read_as::<T, u16>(labels, z, skipped),
            4 => self.read_as::<T, u32>(labels, z, skipped),
            _ => self.read_as::<T, u64>(labels, z, skipped),
        })
    }

    /// `B` is as wide as `T`. Voxels are compared as bits, and only the first of each run is read as a label.
    fn read_as<T: Element, B: Bits>(&mut self, labels: &View, z: usize, skipped: Option<[i64; 2]>) -> Result<()> {
        if const { size_of::<T>() != size_of::<B>() } {
            unreachable!();
        }
        let width = labels.shape()[2];
        let (skips, [first, second]) = (skipped.is_some(), skipped.unwrap_or_default());
        let buffer: &mut [B] = bytemuck::cast_slice_mut(&mut self.buffer);
        let (runs, rows) = (&mut self.runs, &mut self.rows);
        vectorised!(isa => {
            let kept = |label: i64| usize::from(!skips | ((label != first) & (label != second)));
            let decode = |bits: B| {
                let value: T = bytemuck::cast(bits);
                value.to_label().ok_or_else(|| not_a_label(labels.name(), value))
            };
            let mut count = 0;
            for (y, row_end) in rows[1..].iter_mut().enumerate() {
                let line = labels.line::<B, 2>([z, y]);
                let (mut start, mut label) = (0, decode(line.get(0))?);
                // Pieces share one voxel, so that each pair of neighbours lies in one of them.
                let mut from = 0;
                while from < width {
                    let piece = line.slice(from..width.min(from + PIECE + 1)).read(buffer);
                    if runs.len() <= count + piece.len() {
                        grow(runs, count + piece.len() + 1)?;
                    }
                    let runs = &mut runs[..];
                    let mut block = 0;
                    while block + 1 < piece.len() {
                        for offset in ones(changes(isa, piece, block)) {
                            let (x, next) = (from + block + offset + 1, decode(piece[block + offset + 1])?);
                            // 0 and -0 differ in their bits alone, and so may two true bools.
                            if (T::DTYPE.is_float() || T::DTYPE == DType::Bool) && next == label {
                                continue;
                            }
                            runs[count] = Run { start, stop: x, label, part: 0 };
                            count += kept(label);
                            (start, label) = (x, next);
                        }
                        block += 64;
                    }
                    from += PIECE;
                }
                runs[count] = Run { start, stop: width, label, part: 0 };
                count += kept(label);
                runs[count] = END;
                count += 1;
                *row_end = count;
            }
            Ok(())
        })
    }

    /// Replaces the content with `height` rows. `runs` are in order, each with its row.
    pub fn fill(&mut self, height: usize, runs: impl ExactSizeIterator<Item = (usize, Run)>) -> Result<()> {
        self.runs.clear();
        self.rows.clear();
        alloc::reserve(&mut self.runs, runs.len() + height)?;
        alloc::reserve(&mut self.rows, height + 1)?;
        self.rows.push(0);
        for (y, run) in runs.map(|(y, run)| (y, Some(run))).chain([(height, None)]) {
            while self.rows.len() <= y {
                self.runs.push(END);
                self.rows.push(self.runs.len());
            }
            self.runs.extend(run);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn row(&self, y: usize) -> &[Run] {
        &self.runs[self.rows[y]..self.rows[y + 1] - 1]
    }

    /// The runs of each row.
    pub fn rows(&self) -> impl Iterator<Item = &[Run]> {
        (1..self.rows.len()).map(|next| self.row(next - 1))
    }

    /// The parts of all the runs, in order.
    pub fn parts(&self) -> Result<Vec<usize>> {
        alloc::collect(self.rows().flatten().map(|run| run.part))
    }
}

#[cold]
fn grow(runs: &mut Vec<Run>, length: usize) -> Result<()> {
    let length = length + runs.len() / 8;
    alloc::reserve(runs, length - runs.len())?;
    runs.resize(length, END);
    Ok(())
}

/// Bit `i` is set where the voxel after `from + i` exists and differs from it. There is a voxel after `from`.
#[inline(always)]
pub fn changes<B: Bits>(isa: impl Isa, voxels: &[B], from: usize) -> u64 {
    let Some(last) = voxels.len().checked_sub(65) else {
        return voxels.windows(2).rev().fold(0, |mask, pair| mask << 1 | u64::from(pair[0] != pair[1]));
    };
    // The last block is moved back to end with the voxels.
    let at = from.min(last);
    let block = &voxels[at..at + 65];
    let (Some(before), Some(after)) = (block.first_chunk(), block.last_chunk()) else { unreachable!() };
    isa.differ(before, after) >> (from - at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn runs_are_the_longest_stretches_of_one_label() {
        let mut noise = Noise::default();
        for width in [1, 2, 64, 65, 66, 130, PIECE, PIECE + 1, PIECE + 70] {
            let values: Vec<f32> = (0..width).map(|_| [0.0, -0.0, 1.0, 2.0][noise.below(4)]).collect();
            let mut plane = Plane::default();
            plane.read(&View::from_slice("labels", &values, &[1, 1, width]).unwrap(), 0, Some([2, 2])).unwrap();
            let (mut expected, mut start) = (Vec::new(), 0);
            for run in values.chunk_by(|a, b| a == b) {
                expected.extend((run[0] != 2.0).then_some((start, start + run.len(), run[0] as i64)));
                start += run.len();
            }
            assert!(plane.runs[..plane.rows[1] - 1].iter().map(|run| (run.start, run.stop, run.label)).eq(expected));
        }
    }
}
