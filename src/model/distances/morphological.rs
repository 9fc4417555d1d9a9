//! The morphological Hausdorff distance: what the back ends return, and the figures that follow from it.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::transform::FAR;
use crate::model::{DType, View};

/// The sizes of two masks, and the box that holds both.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Survey {
    pub counts: [u64; 2],
    pub shared: u64,
    pub start: [u64; 3],
    /// Exclusive.
    pub stop: [u64; 3],
}

impl Survey {
    pub const EMPTY: Self = Self { counts: [0; 2], shared: 0, start: [u64::MAX; 3], stop: [0; 3] };

    pub fn merged(self, other: Self) -> Self {
        Self {
            counts: [0, 1].map(|side| self.counts[side] + other.counts[side]),
            shared: self.shared + other.shared,
            start: [0, 1, 2].map(|axis| self.start[axis].min(other.start[axis])),
            stop: [0, 1, 2].map(|axis| self.stop[axis].max(other.stop[axis])),
        }
    }

    /// Each mask's voxels outside the other.
    pub fn uncovered(&self) -> [u64; 2] {
        self.counts.map(|count| count - self.shared)
    }

    /// Whether a result depends on the distances, which are then measured in the box.
    pub fn needs_distances(&self, has_map: bool) -> bool {
        self.uncovered() != [0, 0] && (has_map || !self.counts.contains(&0))
    }

    pub fn range(&self, axis: usize) -> Range<usize> {
        self.start[axis].min(self.stop[axis]) as usize..self.stop[axis] as usize
    }

    /// A shortest city-block path between two voxels of a box stays within it, so cropping changes no distance.
    pub fn crop<'a>(&self, view: View<'a>) -> View<'a> {
        (0..3).fold(view, |view, axis| view.slice(axis, self.range(axis)))
    }

    /// More than any distance within the box.
    pub fn bins(&self) -> usize {
        (0..3).map(|axis| self.range(axis).len()).sum()
    }
}

/// At index `n`, how many voxels of each mask the other reaches with its `n`-th dilation. Index 0 holds zeros.
pub type Histogram = Vec<[u64; 2]>;

/// The dilations that cover `percent` of the uncovered voxels of the mask `side`.
pub fn dilations(histogram: &[[u64; 2]], side: usize, percent: f64) -> f64 {
    let total: u64 = histogram.iter().map(|bin| bin[side]).sum();
    // The allowance keeps a product such as 0.07 * 100, which rounds to just above 7, from asking for an eighth voxel.
    let wanted = ((percent * total as f64 - 1e-9).ceil() as u64).max(1).min(total);
    let covered = histogram.iter().scan(0, |covered, bin| {
        *covered += bin[side];
        Some(*covered)
    });
    covered.take_while(|&covered| covered < wanted).count() as f64
}

/// The mean over the uncovered voxels of the masks `sides`, or 0 if there are none.
pub fn mean(histogram: &[[u64; 2]], sides: Range<usize>) -> f64 {
    let (mut sum, mut total) = (0u128, 0u64);
    for (steps, bin) in histogram.iter().enumerate() {
        let count: u64 = bin[sides.clone()].iter().sum();
        sum += steps as u128 * u128::from(count);
        total += count;
    }
    sum as f64 / total.max(1) as f64
}

/// The element of an int32 or float32 map for a count of dilations.
#[inline(always)]
pub fn map_bits(dtype: DType, steps: u32) -> u32 {
    match (dtype, steps) {
        (DType::F32, FAR) => f32::INFINITY.to_bits(),
        (DType::F32, _) => (steps as f32).to_bits(),
        (_, FAR) => (-1i32).cast_unsigned(),
        _ => steps,
    }
}
