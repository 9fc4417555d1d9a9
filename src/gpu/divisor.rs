//! The host's side of `cuda/divide.cuh`.

use super::Divisor;

impl Divisor {
    /// For `value` from 1 to 2^31. The quotient is exact for every dividend below 2^31.
    ///
    /// With `shift = ceil(log2(value))`, the multiplier is `2^(31 + shift) / value`, rounded up. It errs by less than
    /// 1, so the scaled product errs by less than `2^-shift <= 1 / value`, which cannot reach the next whole number.
    pub fn new(value: usize) -> Self {
        assert!((1..=1 << 31).contains(&value), "{value} is no divisor for a kernel");
        let shift = value.next_power_of_two().ilog2();
        let multiplier = (1u64 << (31 + shift)).div_ceil(value as u64);
        Self { value: value as u32, multiplier: multiplier as u32, shift, unused: 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotients_are_exact_on_both_sides_of_each_step() {
        let last = (1u64 << 31) - 1;
        for value in (1..3000).chain((12..31).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1])) {
            let divisor = Divisor::new(value as usize);
            let highest_step = last / value * value;
            for dividend in [0, value - 1, value, highest_step - 1, highest_step, last] {
                let quotient = (2 * dividend * u64::from(divisor.multiplier)) >> 32 >> divisor.shift;
                assert_eq!(quotient, dividend / value, "{dividend} / {value}");
            }
        }
    }
}
