//! The choice of instruction set, made at run time, and the few operations that need intrinsics.
//!
//! `vectorised!(isa => body)` compiles `body` once per instruction set. Only code that is inlined into it gains, so
//! mark the functions and closures that it calls `#[inline(always)]`. `MEDVOX_SIMD=baseline` turns AVX2 off, for tests.
//! AVX2 gains about 1.5 times on the surface distances of the body, and on its statistics as float32.

use bytemuck::Pod;

/// An unsigned integer that stands for any element of its width.
pub trait Bits: Pod + Eq + std::hash::Hash + Into<u64> + Send + Sync {}
impl Bits for u8 {}
impl Bits for u16 {}
impl Bits for u32 {}
impl Bits for u64 {}

pub type Lanes = [f32; 8];
pub type Shorts = [u16; 16];

/// Proof that an instruction set is present.
pub trait Isa: Copy + Send + Sync {
    /// Bit `i` is set where `a[i] != b[i]`.
    fn differ<T: Bits>(self, a: &[T; 64], b: &[T; 64]) -> u64;

    /// Bit `i` is set where `a[i] <= b[i]`.
    #[inline(always)]
    fn at_most(self, a: Lanes, b: Lanes) -> u8 {
        (0..8).fold(0, |mask, i| mask | u8::from(a[i] <= b[i]) << i)
    }

    /// The smaller in each lane. Neither may be NaN.
    #[inline(always)]
    fn least(self, a: Lanes, b: Lanes) -> Lanes {
        std::array::from_fn(|i| if a[i] < b[i] { a[i] } else { b[i] })
    }

    /// Lowers each lane of `low` and raises each of `high` to take in `values ^ flip`.
    #[inline(always)]
    fn widen(self, [low, high]: [Shorts; 2], values: Shorts, flip: u16) -> [Shorts; 2] {
        [std::array::from_fn(|i| low[i].min(values[i] ^ flip)), std::array::from_fn(|i| high[i].max(values[i] ^ flip))]
    }

    /// The first `count` lanes of `values`, and `other` in the rest.
    #[inline(always)]
    fn first_or(self, values: Lanes, count: usize, other: f32) -> Lanes {
        std::array::from_fn(|i| if i < count { values[i] } else { other })
    }

    /// The lanes whose bit is set in `keep`, moved to the front. The rest are arbitrary.
    #[inline(always)]
    fn compress(self, values: Lanes, keep: u8) -> Lanes {
        KEPT_LANES[usize::from(keep)].map(|lane| values[lane as usize % 8])
    }
}

/// For each byte, the positions of its set bits.
static KEPT_LANES: [[u32; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0);
    while byte < 256 {
        let (mut rest, mut kept) = (byte, 0);
        while rest != 0 {
            table[byte][kept] = rest.trailing_zeros();
            (rest, kept) = (rest & (rest - 1), kept + 1);
        }
        byte += 1;
    }
    table
};

/// Plain Rust, for whatever the target always has.
#[derive(Clone, Copy)]
pub struct Baseline;

impl Isa for Baseline {
    #[inline(always)]
    fn differ<T: Bits>(self, a: &[T; 64], b: &[T; 64]) -> u64 {
        let flags: [u8; 64] = std::array::from_fn(|i| u8::from(a[i] != b[i]));
        // The product moves the low bit of each of eight bytes into the top byte.
        let pack = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        flags.as_chunks().0.iter().enumerate().fold(0, |mask, (i, bytes)| mask | pack(bytes) << (8 * i))
    }
}

#[cfg(target_arch = "x86_64")]
pub use x86::Avx2;

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;
    use once_cell::race::OnceBool;

    use super::{Bits, Isa, KEPT_LANES, Lanes, Shorts};

    /// AVX2 with the bit instructions of the same generation. FMA stays off, so that results equal the baseline's.
    #[derive(Clone, Copy)]
    pub struct Avx2(());

    impl Avx2 {
        #[inline]
        pub fn detect() -> Option<Self> {
            // Threads that race here all find the same answer. A lock could be caught held by a fork.
            static PRESENT: OnceBool = OnceBool::new();
            let present = PRESENT.get_or_init(|| {
                is_x86_feature_detected!("avx2")
                    && is_x86_feature_detected!("bmi1")
                    && is_x86_feature_detected!("bmi2")
                    && is_x86_feature_detected!("lzcnt")
                    && is_x86_feature_detected!("popcnt")
                    && std::env::var_os("MEDVOX_SIMD").is_none_or(|choice| choice != "baseline")
            });
            present.then_some(Self(()))
        }

        /// Runs `body` with the instructions on, as far as it is inlined.
        #[inline(always)]
        pub fn enable<R>(self, body: impl FnOnce() -> R) -> R {
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            fn enabled<R>(body: impl FnOnce() -> R) -> R {
                body()
            }
            // SAFETY: `self` exists only where these features were detected.
            unsafe { enabled(body) }
        }
    }

    impl Isa for Avx2 {
        #[inline(always)]
        fn at_most(self, a: Lanes, b: Lanes) -> u8 {
            // SAFETY: `self` proves AVX2.
            unsafe { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(cast(a), cast(b))) as u8 }
        }

        #[inline(always)]
        fn least(self, a: Lanes, b: Lanes) -> Lanes {
            // SAFETY: `self` proves AVX2.
            unsafe { cast(_mm256_min_ps(cast(a), cast(b))) }
        }

        #[inline(always)]
        fn widen(self, [low, high]: [Shorts; 2], values: Shorts, flip: u16) -> [Shorts; 2] {
            // SAFETY: `self` proves AVX2.
            unsafe {
                let values = _mm256_xor_si256(cast(values), _mm256_set1_epi16(flip as i16));
                [cast(_mm256_min_epu16(cast(low), values)), cast(_mm256_max_epu16(cast(high), values))]
            }
        }

        #[inline(always)]
        fn first_or(self, values: Lanes, count: usize, other: f32) -> Lanes {
            // SAFETY: `self` proves AVX2.
            unsafe {
                // The last entry of the table is the lanes' own numbers.
                let first = _mm256_cmpgt_epi32(_mm256_set1_epi32(count.min(8) as i32), cast(KEPT_LANES[255]));
                cast(_mm256_blendv_ps(_mm256_set1_ps(other), cast(values), cast(first)))
            }
        }

        #[inline(always)]
        fn compress(self, values: Lanes, keep: u8) -> Lanes {
            // SAFETY: `self` proves AVX2.
            unsafe { cast(_mm256_permutevar8x32_ps(cast(values), cast(KEPT_LANES[usize::from(keep)]))) }
        }

        #[inline(always)]
        fn differ<T: Bits>(self, a: &[T; 64], b: &[T; 64]) -> u64 {
            let (a, b) = (a.as_ptr().cast::<__m256i>(), b.as_ptr().cast::<__m256i>());
            let mut equal = 0;
            // SAFETY: `self` proves AVX2. Each array holds `2 * size_of::<T>()` vectors, and the loads are unaligned.
            unsafe {
                macro_rules! compare {
                    ($operation:ident, $i:expr) => {
                        $operation(a.add($i).read_unaligned(), b.add($i).read_unaligned())
                    };
                }
                match size_of::<T>() {
                    1 => {
                        for i in 0..2 {
                            equal |= u64::from(_mm256_movemask_epi8(compare!(_mm256_cmpeq_epi8, i)) as u32) << (32 * i);
                        }
                    }
                    2 => {
                        for i in 0..2 {
                            let (low, high) =
                                (compare!(_mm256_cmpeq_epi16, 2 * i), compare!(_mm256_cmpeq_epi16, 2 * i + 1));
                            // Packing works within each half, so the middle quarters change places afterwards.
                            let bytes = _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi16(low, high));
                            equal |= u64::from(_mm256_movemask_epi8(bytes) as u32) << (32 * i);
                        }
                    }
                    4 => {
                        for i in 0..8 {
                            let lanes = _mm256_castsi256_ps(compare!(_mm256_cmpeq_epi32, i));
                            equal |= (_mm256_movemask_ps(lanes) as u64) << (8 * i);
                        }
                    }
                    _ => {
                        for i in 0..16 {
                            let lanes = _mm256_castsi256_pd(compare!(_mm256_cmpeq_epi64, i));
                            equal |= (_mm256_movemask_pd(lanes) as u64) << (4 * i);
                        }
                    }
                }
            }
            !equal
        }
    }
}

/// Evaluates `$body` with `$isa` as the best [`Isa`] present. `return` and `?` leave only the body.
#[doc(hidden)]
#[macro_export]
macro_rules! vectorised {
    ($isa:pat => $body:expr) => {
        'chosen: {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = $crate::cpu::simd::Avx2::detect() {
                break 'chosen avx2.enable(
                    #[inline(always)]
                    || {
                        let $isa = avx2;
                        $body
                    },
                );
            }
            break 'chosen $crate::cpu::simd::Baseline.enable(|| {
                let $isa = $crate::cpu::simd::Baseline;
                $body
            });
        }
    };
}

impl Baseline {
    #[inline(always)]
    pub fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    fn finds_each_difference<T: Bits>(top_bit: T) {
        for position in 0..64 {
            let (a, mut b) = ([T::zeroed(); 64], [T::zeroed(); 64]);
            b[position] = top_bit;
            assert_eq!(Baseline.differ(&a, &b), 1 << position);
            assert_eq!(vectorised!(isa => isa.differ(&a, &b)), 1 << position);
        }
    }

    #[test]
    fn differ_works_at_every_width() {
        finds_each_difference(1u8 << 7);
        finds_each_difference(1u16 << 15);
        finds_each_difference(1u32 << 31);
        finds_each_difference(1u64 << 63);
    }

    fn check_lanes(isa: impl Isa) {
        let mut noise = Noise::default();
        for keep in 0..=u8::MAX {
            let [a, b]: [Lanes; 2] = [0; 2].map(|_| [0; 8].map(|_| noise.below(5) as f32 - 2.0));
            let kept: Vec<_> = ones(keep.into()).map(|lane| a[lane]).collect();
            assert_eq!(isa.compress(a, keep)[..kept.len()], kept);
            let count = usize::from(keep % 12);
            for lane in 0..8 {
                assert_eq!(isa.at_most(a, b) >> lane & 1 == 1, a[lane] <= b[lane]);
                assert_eq!(isa.least(a, b)[lane], a[lane].min(b[lane]));
                assert_eq!(isa.first_or(a, count, 9.0)[lane], if lane < count { a[lane] } else { 9.0 });
            }
            let [low, high, values]: [Shorts; 3] = [0; 3].map(|_| [0; 16].map(|_| noise.bits() as u16));
            let [lowered, raised] = isa.widen([low, high], values, 0x8000);
            for (lane, level) in values.map(|value| value ^ 0x8000).into_iter().enumerate() {
                assert_eq!((lowered[lane], raised[lane]), (low[lane].min(level), high[lane].max(level)));
            }
        }
    }

    #[test]
    fn lane_operations_match_their_definitions() {
        check_lanes(Baseline);
        vectorised!(isa => check_lanes(isa));
    }
}
