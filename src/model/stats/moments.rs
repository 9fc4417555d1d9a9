//! Mean and standard deviation from sums that do not depend on the order of their terms.
//!
//! Each value becomes a deviation in -1..=1 from a centre near the median. The deviation and its square are rounded to
//! multiples of 2^-102, and those are added as integers. `cuda/stats_values.cuh` makes such terms too.

use crate::model::DType;

/// The most terms that a [`Limbs`] holds without overflow.
pub const MOST_TERMS: usize = 2048;

const UNIT: f64 = 1.0 / (1u64 << 51) as f64;

/// 2 to the power of `exponent`, which lies in -1074..=1023.
pub fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(if exponent >= -1022 { ((exponent + 1023) as u64) << 52 } else { 1 << (exponent + 1074) })
}

/// Turns values into deviations.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub centre: f64,
    /// A power of two.
    pub scale: f64,
}

impl Frame {
    /// For finite values in `low..=high`.
    pub fn new(low: f64, high: f64, near_median: f64) -> Self {
        // Halves, because the range itself may overflow. A constant gets a scale that cannot overflow it.
        let half = if low == high { low.abs() } else { high / 2.0 - low / 2.0 };
        let exponent = (half.to_bits() >> 52) as i32 - 1023;
        Self { centre: near_median.max(low).min(high), scale: power_of_two(-2 - exponent) }
    }

    #[inline(always)]
    pub fn deviation(&self, value: f64) -> f64 {
        value * self.scale - self.centre * self.scale
    }

    /// The limbs of the deviation and of its square.
    #[inline(always)]
    pub fn terms(&self, value: f64) -> Limbs {
        let deviation = self.deviation(value);
        let ([a, b], [c, d]) = (split(deviation), split(deviation * deviation));
        [a, b, c, d]
    }

    /// The mean and standard deviation of `count` values, if they are spread widely enough for sums without the low
    /// limbs to give the deviation within 1e-12 of itself.
    pub fn finish_rough(&self, sums: &Sums, count: u64) -> Option<(f64, f64)> {
        Some(self.finish(sums, count)).filter(|(_, stdev)| stdev * self.scale >= 1.0 / 64.0)
    }

    /// The mean and standard deviation of `count` values.
    pub fn finish(&self, sums: &Sums, count: u64) -> (f64, f64) {
        let mean_of = |high: i128, low: i128| (high as f64 + low as f64 * UNIT) * UNIT / count as f64;
        let (first, second) = (mean_of(sums.0[0], sums.0[1]), mean_of(sums.0[2], sums.0[3]));
        ((self.centre * self.scale + first) / self.scale, (second - first * first).max(0.0).sqrt() / self.scale)
    }
}

/// A number in -1..=1 in units of 2^-51, and what is left in units of 2^-102.
#[inline(always)]
fn split(value: f64) -> [i64; 2] {
    // From 2 to 4, consecutive bit patterns are 2^-51 apart.
    let high = value + 3.0;
    let low = (value - (high - 3.0)) + 3.0 * UNIT;
    [high.to_bits().wrapping_sub(3f64.to_bits()) as i64, low.to_bits().wrapping_sub((3.0 * UNIT).to_bits()) as i64]
}

pub type Limbs = [i64; 4];

#[derive(Clone, Copy, Debug, Default)]
pub struct Sums(pub [i128; 4]);

impl Sums {
    pub fn add(&mut self, limbs: [impl Into<i128>; 4]) {
        self.0.iter_mut().zip(limbs).for_each(|(sum, limb)| *sum += limb.into());
    }
}

/// Whether a type's values suit [`of_integers`].
pub fn is_narrow(dtype: DType) -> bool {
    !dtype.is_float() && dtype.size() <= 2
}

/// The mean and standard deviation of `count` whole numbers, from the sums of their heights above `low` and of the
/// squares of those. Heights are under 2^16 and `count` is under 2^47, so nothing overflows.
pub fn of_integers(low: i64, count: u64, sum: u64, squares: u128) -> (f64, f64) {
    let spread = u128::from(count) * squares - u128::from(sum) * u128::from(sum);
    let total = i128::from(low) * i128::from(count) + i128::from(sum);
    (total as f64 / count as f64, (spread as f64).sqrt() / count as f64)
}

/// The mean and standard deviation of values with whole weights, the same in any order. Both are NaN for no values.
pub fn of_weighted(values: impl Iterator<Item = (f64, u64)> + Clone) -> (f64, f64) {
    let count: u64 = values.clone().map(|(_, weight)| weight).sum();
    let only = values.clone().map(|(value, _)| value);
    if count == 0 || !only.clone().all(f64::is_finite) {
        return (only.filter(|value| !value.is_finite()).reduce(|a, b| a + b).unwrap_or(f64::NAN), f64::NAN);
    }
    let (low, high) = only.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let around = |centre: f64| {
        let (frame, mut sums) = (Frame::new(low, high, centre), Sums::default());
        for (value, weight) in values.clone() {
            sums.add(frame.terms(value).map(|limb| i128::from(limb) * i128::from(weight)));
        }
        frame.finish(&sums, count)
    };
    let mean = around(0.0).0;
    (mean, around(mean).1)
}
