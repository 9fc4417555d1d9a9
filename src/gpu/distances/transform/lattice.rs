//! Chooses the cheapest arithmetic that gives the CPU's bits, and proves the bounds on which the kernels rely.

use super::params::{RoundedKeys, WholeKeys};
use crate::gpu::Metric;

/// How the kernels decide between two candidates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// In small whole numbers. No key rounds.
    Whole,
    /// In `f32`, and again in `f64` where the margin is within the error.
    Estimated,
    /// In `f64` alone, with words of 64 bits. For huge volumes, and for steps that swamp each other.
    Wide,
}

/// A volume's shape and steps under a metric.
#[derive(Clone, Copy)]
pub struct Lattice {
    pub shape: [usize; 3],
    pub steps: [f64; 3],
    pub metric: Metric,
}

/// With more slack than this, in voxels, too many estimates would be in doubt.
const MOST_SLACK: f64 = 1.0 / 16.0;
/// Up to this length, an `f32` holds the sum of two indices.
const LONGEST_ESTIMATED: usize = 1 << 23;

impl Lattice {
    pub fn arithmetic(&self) -> Arithmetic {
        // The position's bit keeps a note below all ones, which means no site.
        let bits = self.index_bits(0) + self.index_bits(1) + self.index_bits(2).max(1);
        let is_short = self.shape.iter().all(|&length| length <= LONGEST_ESTIMATED);
        if self.is_whole() {
            Arithmetic::Whole
        } else if bits <= u32::BITS && is_short && self.lowered_axes().all(|axis| self.slack(axis) <= MOST_SLACK) {
            Arithmetic::Estimated
        } else {
            Arithmetic::Wide
        }
    }

    /// The axes after the first that need a pass.
    pub fn lowered_axes(&self) -> impl Iterator<Item = usize> {
        (if self.shape[1] > 1 { 1 } else { 2 })..3
    }

    /// For the pass along `axis`. It means something only if the arithmetic is whole.
    pub fn whole_keys(&self, axis: usize) -> WholeKeys {
        let unit = self.common_step();
        let weights = [0, 1, 2].map(|axis| self.weight(axis, unit) as u32);
        WholeKeys {
            unit: self.key(unit),
            weights,
            per_unit: 1.0 / weights[axis] as f32,
            position_bits: self.index_bits(axis),
            position_mask: self.index_mask(axis),
        }
    }

    /// For the pass along `axis`.
    pub fn rounded_keys(&self, axis: usize) -> RoundedKeys {
        RoundedKeys {
            per_unit: 1.0 / self.key(self.steps[axis]),
            weights: [0, 1].map(|earlier| self.weight(earlier, self.steps[axis]) as f32),
            slack: self.slack(axis) as f32,
            count_mask: self.index_mask(0),
            across_shift: self.index_bits(0),
            across_mask: self.index_mask(1),
            position_shift: (0..axis).map(|earlier| self.index_bits(earlier)).sum(),
            unused: 0,
        }
    }

    fn index_bits(&self, axis: usize) -> u32 {
        self.shape[axis].next_power_of_two().ilog2()
    }

    fn index_mask(&self, axis: usize) -> u32 {
        (1 << self.index_bits(axis)) - 1
    }

    /// The key of a way along one axis.
    fn key(&self, way: f64) -> f64 {
        self.metric.key([way, 0.0, 0.0])
    }

    /// The key of one step, with lengths measured in `unit`. No step is taken along an axis of one voxel.
    fn weight(&self, axis: usize, unit: f64) -> f64 {
        if self.shape[axis] > 1 { self.key(self.steps[axis] / unit) } else { 1.0 }
    }

    /// The largest key within the first `axes`, with lengths measured in `unit`.
    fn largest_key(&self, axes: usize, unit: f64) -> f64 {
        let steps = |axis: usize| if axis < axes { self.shape[axis] - 1 } else { 0 };
        self.metric.key([0, 1, 2].map(|axis| steps(axis) as f64 * (self.steps[axis] / unit)))
    }

    /// Over what an estimate loses by rounding a position to `f32`, and the CPU by rounding two keys to `f64`.
    fn slack(&self, axis: usize) -> f64 {
        two_to(-22) * self.shape[axis] as f64 + two_to(-49) * self.largest_key(axis, self.steps[axis])
    }

    /// The longest step of which all that are taken are whole multiples. The remainder of two floats is exact.
    fn common_step(&self) -> f64 {
        let divisor = |mut a: f64, mut b: f64| {
            while b > 0.0 {
                (a, b) = (b, a % b);
            }
            a
        };
        (0..3).filter(|&axis| self.shape[axis] > 1).map(|axis| self.steps[axis]).reduce(divisor).unwrap_or(1.0)
    }

    /// Measured in the common step, every key is a whole number. The kernels can use those numbers if:
    ///
    /// - the CPU's keys are exact multiples of them;
    /// - they fit an `f32`, and 31 bits together with a position;
    /// - a takeover in `f32` falls between the right two voxels. It errs by less than `2^-21 * length`. One that is
    ///   not at a voxel is at least `1 / (2 * weight)` away from one, or under the Euclidean metric
    ///   `1 / (2 * weight * length)`. So it is enough that the key of the whole line is at most 2^20.
    fn is_whole(&self) -> bool {
        let unit = self.common_step();
        let significand = unit.to_bits() & ((1 << 52) - 1) | 1 << 52;
        let odd_factor = (significand >> significand.trailing_zeros()) as f64;
        let largest = self.largest_key(3, unit);
        let suits = |axis: usize| {
            let line_key = self.weight(axis, unit) * self.key(self.shape[axis] as f64);
            largest < two_to(24.min(31 - self.index_bits(axis) as i32)) && line_key <= two_to(20)
        };
        largest * self.key(odd_factor) < two_to(53) && self.lowered_axes().all(suits)
    }
}

fn two_to(exponent: i32) -> f64 {
    2f64.powi(exponent)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_arithmetic_serves_the_lattices_that_it_can() {
        for (shape, steps, expected) in [
            ([512, 300, 512], [0.75, 1.5, 0.75], Arithmetic::Whole),
            ([1024, 1, 1024], [0.5, 0.7, 0.5], Arithmetic::Whole),
            ([1024, 1, 1025], [1.0, 1.0, 1.0], Arithmetic::Estimated),
            ([1024, 1024, 1024], [1.0, 1.0, 1.0], Arithmetic::Estimated),
            ([9, 9, 9], [0.7, 0.7, 0.7], Arithmetic::Estimated),
            ([9, 9, 9], [f64::from(0.7f32); 3], Arithmetic::Estimated),
            ([512, 300, 512], [0.8123, 5.0, 0.8123], Arithmetic::Estimated),
            ([9, 9, 9], [1e8, 1e8, 1.0], Arithmetic::Wide),
            ([2, 1, 300_000], [1.0, 1.0, 1.0], Arithmetic::Wide),
            ([2048, 2048, 1025], [1.0, 1.0, 1.0], Arithmetic::Wide),
        ] {
            let lattice = Lattice { shape, steps, metric: Metric::Euclidean };
            assert_eq!(lattice.arithmetic(), expected, "{shape:?} {steps:?}");
        }
    }
}
