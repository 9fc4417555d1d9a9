//! The bins in which a large group's keys are first counted.

use super::keys::Key;
use super::select::shift_for;

pub const BITS: u32 = 16;
pub const BINS: usize = 1 << BITS;

/// [`BINS`] bins from the key `low`, each `1 << shift` keys wide.
#[derive(Clone, Copy)]
pub struct Coarse<K> {
    pub low: K,
    pub shift: u32,
}

impl<K: Key> Coarse<K> {
    /// By a key's leading bits.
    pub const FLOATS: Self = Self { low: K::LEAST, shift: K::BITS - BITS };

    /// The narrowest bins that hold `low..=high`.
    pub fn spanning(low: K, high: K) -> Self {
        Self { low, shift: shift_for(high.above(low), BITS) }
    }

    /// The least and the greatest key of a bin.
    pub fn keys_of(self, bin: usize) -> [K; 2] {
        let first = (bin as u64) << self.shift;
        [self.low.raised(first), self.low.raised(first + ((1 << self.shift) - 1))]
    }

    /// [`Self::index`], for loops that are vectorised.
    #[inline(always)]
    pub fn bin(self, key: K) -> u16 {
        match K::BITS {
            // The clamp changes nothing, but processors narrow vectors quickest with saturation.
            32 => ((key.above(self.low) as u32 >> self.shift) as i32).clamp(0, u16::MAX.into()) as u16,
            _ => self.index(key) as u16,
        }
    }

    #[inline(always)]
    pub fn index(self, key: K) -> usize {
        usize::from((key.above(self.low) >> self.shift) as u16)
    }
}

/// A table that [`Coarse::index`] indexes without a check.
#[inline(always)]
pub fn by_bin<T>(table: &mut [T]) -> &mut [T; BINS] {
    table.first_chunk_mut().expect("there is a place for each bin")
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn a_key_lies_in_its_bin() {
        let keys = [i32::MIN, -70_000, -1, 0, 1, 65_536, i32::MAX];
        let spanned = |keys: &'static [i32]| (Coarse::spanning(keys[0], keys[keys.len() - 1]), keys);
        for (coarse, keys) in [(Coarse::FLOATS, &keys[..]), spanned(&[-5, 0, 65_530]), spanned(&[-5, 0, 65_531])] {
            for &key in keys {
                let [least, greatest] = coarse.keys_of(coarse.index(key));
                assert!((least..=greatest).contains(&key) && usize::from(coarse.bin(key)) == coarse.index(key));
            }
        }
    }
}
