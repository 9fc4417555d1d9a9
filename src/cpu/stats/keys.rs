//! Intensities as signed integers that sort as the intensities do.
//!
//! An integer is its own key. A float's key is its bit pattern, with the order of the negative ones reversed. So one
//! body of integer code bins and selects every type, and the keys of NaN and infinity lie outside all others, where the
//! least and greatest key of a batch reveal them with no test of each value.

use std::marker::PhantomData;

use bytemuck::Pod;
use half::{bf16, f16};

use crate::model::DType;
use crate::model::dtype::Truth;
use crate::model::stats::Extent;
use crate::model::stats::moments::{Frame, Limbs, MOST_TERMS, Sums};
use crate::vectorised;

pub trait Key: Pod + Ord + Into<i64> + Send + Sync {
    const BITS: u32 = 8 * size_of::<Self>() as u32;
    const LEAST: Self;
    const GREATEST: Self;
    /// The key of infinity, and so above that of any finite float.
    const INFINITY: Self;

    /// Keeps the low bits.
    fn wrap(key: i64) -> Self;
    /// Fills `keys` from the bytes of as many values, and returns the least and the greatest.
    fn convert(dtype: DType, bytes: &[u8], keys: &mut [Self]) -> (Self, Self);
    /// The float whose key this is.
    fn float(self) -> f64;

    /// How far this key lies above `base`, which is not greater.
    #[inline(always)]
    fn above(self, base: Self) -> u64 {
        self.into().wrapping_sub(base.into()) as u64
    }

    #[inline(always)]
    fn raised(self, by: u64) -> Self {
        Self::wrap(self.into().wrapping_add(by as i64))
    }
}

#[inline(always)]
fn each<T: Pod, K: Key>(bytes: &[u8], keys: &mut [K], key: impl Fn(T) -> K) -> (K, K) {
    range(keys.iter_mut().zip(bytemuck::cast_slice(bytes)).map(|(slot, &value)| {
        *slot = key(value);
        *slot
    }))
}

/// Reverses the order of negative floats' bit patterns. It is its own inverse.
macro_rules! mirror {
    ($bits:expr, $type:ty) => {{
        let bits = $bits as $type;
        bits ^ (bits >> (<$type>::BITS - 1) & <$type>::MAX)
    }};
}

/// The key of a float32, given its bits.
#[inline(always)]
pub fn float32_key(bits: u32) -> i32 {
    mirror!(bits, i32)
}

impl Key for i32 {
    const LEAST: Self = Self::MIN;
    const GREATEST: Self = Self::MAX;
    const INFINITY: Self = f32::INFINITY.to_bits() as Self;

    #[inline(always)]
    fn wrap(key: i64) -> Self {
        key as Self
    }

    #[inline(always)]
    fn convert(dtype: DType, bytes: &[u8], keys: &mut [Self]) -> (Self, Self) {
        match dtype {
            DType::Bool => each(bytes, keys, |value: Truth| u8::from(value).into()),
            DType::U8 => each::<u8, _>(bytes, keys, Self::from),
            DType::I8 => each::<i8, _>(bytes, keys, Self::from),
            DType::U16 => each::<u16, _>(bytes, keys, Self::from),
            DType::I16 => each::<i16, _>(bytes, keys, Self::from),
            DType::F16 => each(bytes, keys, |value: f16| float32_key(value.to_f32().to_bits())),
            DType::BF16 => each(bytes, keys, |value: bf16| float32_key(value.to_f32().to_bits())),
            DType::F32 => each(bytes, keys, float32_key),
            _ => each(bytes, keys, |value: Self| value),
        }
    }

    #[inline(always)]
    fn float(self) -> f64 {
        f32::from_bits(mirror!(self, i32) as u32).into()
    }
}

impl Key for i64 {
    const LEAST: Self = Self::MIN;
    const GREATEST: Self = Self::MAX;
    const INFINITY: Self = f64::INFINITY.to_bits() as Self;

    #[inline(always)]
    fn wrap(key: i64) -> Self {
        key
    }

    #[inline(always)]
    fn convert(dtype: DType, bytes: &[u8], keys: &mut [Self]) -> (Self, Self) {
        match dtype {
            DType::U32 => each::<u32, _>(bytes, keys, Self::from),
            DType::U64 => each(bytes, keys, |value: u64| mirror!((value as f64).to_bits(), i64)),
            DType::F64 => each(bytes, keys, |bits: u64| mirror!(bits, i64)),
            _ => each(bytes, keys, |value: Self| value),
        }
    }

    #[inline(always)]
    fn float(self) -> f64 {
        f64::from_bits(mirror!(self, i64) as u64)
    }
}

pub fn needs_64_bit_keys(dtype: DType) -> bool {
    dtype.size() == 8 || dtype == DType::U32
}

/// An [`Extent`] in keys.
#[derive(Clone, Copy)]
pub struct Seen<K> {
    counts: Extent,
    pub low: K,
    pub high: K,
}

impl<K: Key> Seen<K> {
    pub const NOTHING: Self = Self { counts: Extent::NOTHING, low: K::GREATEST, high: K::LEAST };

    pub fn add_finite(&mut self, count: usize, [low, high]: [K; 2]) {
        self.counts.finite += count as u64;
        (self.low, self.high) = (self.low.min(low), self.high.max(high));
    }

    pub fn join(self, other: Self) -> Self {
        Self { counts: self.counts.join(&other.counts), low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// The keys of one element type.
#[derive(Clone, Copy)]
pub struct Coding<K> {
    dtype: DType,
    key: PhantomData<K>,
}

impl<K: Key> Coding<K> {
    pub fn new(dtype: DType) -> Self {
        Self { dtype, key: PhantomData }
    }

    /// Whether the keys are those of floats. So they are for `u64`, which does not fit an `i64` and is read as `f64`.
    pub fn has_float_keys(self) -> bool {
        self.dtype.is_float() || self.dtype == DType::U64
    }

    #[inline(always)]
    pub fn value(self, key: K) -> f64 {
        if self.has_float_keys() { key.float() } else { key.into() as f64 }
    }

    pub fn extent(self, seen: &Seen<K>) -> Extent {
        match seen.counts.finite {
            0 => seen.counts,
            // Adding 0 turns -0 into 0.
            _ => Extent { low: self.value(seen.low) + 0.0, high: self.value(seen.high) + 0.0, ..seen.counts },
        }
    }

    /// Puts the keys of a batch's finite values at the front of `room`, and notes all of its values in `seen`.
    pub fn finite_keys<'a>(self, batch: &[u8], room: &'a mut [K], seen: &mut Seen<K>) -> &'a mut [K] {
        let mut keys = &mut room[..batch.len() / self.dtype.size()];
        let (mut low, mut high) = vectorised!(_ => K::convert(self.dtype, batch, keys));
        let (minus_infinity, infinity) = (K::wrap(!K::INFINITY.into()), K::INFINITY);
        if self.has_float_keys() && (low <= minus_infinity || high >= infinity) {
            let mut kept = 0;
            for i in 0..keys.len() {
                match keys[i] {
                    key if key > minus_infinity && key < infinity => (keys[kept], kept) = (key, kept + 1),
                    key if key == minus_infinity => seen.counts.infinite[0] += 1,
                    key if key == infinity => seen.counts.infinite[1] += 1,
                    _ => seen.counts.nan += 1,
                }
            }
            keys = &mut keys[..kept];
            (low, high) = range(keys.iter().copied());
        }
        seen.add_finite(keys.len(), [low, high]);
        keys
    }

    /// Gives each of `keys`, which lie in `low..=high`, a bin in `0..=1 << bits`. The bins ascend with the keys and
    /// have equal widths in value: equal widths in keys would spend most of them on floats near 0.
    pub fn bin_evenly(self, keys: &[K], (low, high): (K, K), bits: u32, bins: &mut [u16]) {
        let frame = Frame::new(self.value(low), self.value(high), self.value(low));
        // From here on, consecutive bit patterns are one bin apart.
        let origin = (1 << (f32::MANTISSA_DIGITS - 1 - bits)) as f32;
        let bin = move |value: f64| (frame.deviation(value) as f32 + origin).to_bits() as u16;
        vectorised!(_ => match self.has_float_keys() {
            true => bins.iter_mut().zip(keys).for_each(move |(slot, key)| *slot = bin(key.float())),
            false => bins.iter_mut().zip(keys).for_each(move |(slot, &key)| *slot = bin(key.into() as f64)),
        })
    }

    /// Without `FINE` the low limbs are left out, which takes less than half the time.
    pub fn add_terms<const FINE: bool>(self, keys: &[K], frame: Frame, sums: &mut Sums) {
        for keys in keys.chunks(MOST_TERMS) {
            sums.add(vectorised!(_ => match self.has_float_keys() {
                true => sum_terms::<FINE>([0; 4], keys.iter().map(|key| key.float()), frame),
                false => sum_terms::<FINE>([0; 4], keys.iter().map(|&key| key.into() as f64), frame),
            }));
        }
    }
}

/// `start` plus the terms of `values`, as in [`Coding::add_terms`].
#[inline(always)]
pub fn sum_terms<const FINE: bool>(start: Limbs, values: impl Iterator<Item = f64>, frame: Frame) -> Limbs {
    values.fold(start, |sums, value| {
        let terms = frame.terms(value);
        std::array::from_fn(|limb| if FINE || limb % 2 == 0 { sums[limb].wrapping_add(terms[limb]) } else { 0 })
    })
}

/// The least and the greatest key.
#[inline(always)]
pub fn range<K: Key>(keys: impl Iterator<Item = K>) -> (K, K) {
    keys.fold((K::GREATEST, K::LEAST), |(low, high), key| (low.min(key), high.max(key)))
}

#[cfg(test)]
mod tests {
    use super::*;
    /// The keys of the finite `values`, turned back into values, and the extent of all.
    fn decoded<T: Pod, K: Key>(dtype: DType, values: &[T]) -> (Vec<f64>, Extent) {
        let (coding, mut room, mut seen) = (Coding::<K>::new(dtype), vec![K::LEAST; values.len()], Seen::NOTHING);
        let keys = coding.finite_keys(bytemuck::cast_slice(values), &mut room, &mut seen);
        assert!(keys.is_sorted());
        (keys.iter().map(|&key| coding.value(key)).collect(), coding.extent(&seen))
    }

    #[test]
    fn keys_sort_as_values_do_and_lead_back_to_them() {
        let floats = [f32::MIN, -1.5, -1e-40, -0.0, 0.0, 1e-40, 2.0, f32::MAX];
        assert_eq!(decoded::<_, i32>(DType::F32, &floats).0, floats.map(f64::from));
        assert_eq!(decoded::<_, i32>(DType::I16, &[i16::MIN, -1, 7]).0, [-32768.0, -1.0, 7.0]);
        assert_eq!(decoded::<_, i64>(DType::U32, &[0, u32::MAX]).0, [0.0, u32::MAX.into()]);
        assert_eq!(decoded::<_, i64>(DType::U64, &[3, 1 << 63, u64::MAX]).0, [3.0, 2f64.powi(63), 2f64.powi(64)]);
    }

    #[test]
    fn values_that_are_not_finite_are_counted_and_left_out() {
        let values = [f64::NAN, -2.0, f64::INFINITY, -f64::NAN, f64::NEG_INFINITY, 5.0, f64::INFINITY];
        let extent = Extent { finite: 2, nan: 2, infinite: [1, 2], low: -2.0, high: 5.0 };
        assert_eq!(decoded::<_, i64>(DType::F64, &values), (vec![-2.0, 5.0], extent));
    }
}
