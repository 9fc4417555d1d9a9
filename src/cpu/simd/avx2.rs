//! AVX2, which nearly every x86-64 processor since 2013 has.

use std::arch::x86_64::*;

use bytemuck::cast;
use once_cell::race::OnceBool;

use super::{Bits, Isa, KEPT_LANES, LANES, Lanes, Shorts, compress_halves};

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

#[inline(always)]
fn halves(lanes: Lanes) -> [__m256; 2] {
    cast(lanes)
}

impl Isa for Avx2 {
    #[inline(always)]
    fn at_most(self, a: Lanes, b: Lanes) -> u16 {
        let ([a, c], [b, d]) = (halves(a), halves(b));
        // SAFETY: `self` proves AVX2.
        unsafe {
            let (low, high) = (_mm256_cmp_ps::<_CMP_LE_OQ>(a, b), _mm256_cmp_ps::<_CMP_LE_OQ>(c, d));
            (_mm256_movemask_ps(low) | _mm256_movemask_ps(high) << 8) as u16
        }
    }

    #[inline(always)]
    fn least(self, a: Lanes, b: Lanes) -> Lanes {
        let ([a, c], [b, d]) = (halves(a), halves(b));
        // SAFETY: `self` proves AVX2.
        unsafe { cast([_mm256_min_ps(a, b), _mm256_min_ps(c, d)]) }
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
        let ([low, high], count) = (halves(values), count.min(LANES) as i32);
        // SAFETY: `self` proves AVX2.
        unsafe {
            // The last entry of the table is the lanes' own numbers.
            let (numbers, other) = (cast(KEPT_LANES[255]), _mm256_set1_ps(other));
            let first_low = cast(_mm256_cmpgt_epi32(_mm256_set1_epi32(count), numbers));
            let first_high = cast(_mm256_cmpgt_epi32(_mm256_set1_epi32(count - 8), numbers));
            cast([_mm256_blendv_ps(other, low, first_low), _mm256_blendv_ps(other, high, first_high)])
        }
    }

    #[inline(always)]
    fn compress(self, values: Lanes, keep: u16, out: &mut Lanes) {
        // SAFETY: `self` proves AVX2.
        compress_halves(
            values,
            keep,
            out,
            #[inline(always)]
            |half, lanes| unsafe { cast(_mm256_permutevar8x32_ps(cast(half), cast(lanes))) },
        );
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
