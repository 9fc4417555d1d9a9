//! AVX-512, for the far search alone, where it gains 1.1 to 1.3 times. A brick is one such register, but the scan and the
//! near search took 1.1 to 1.3 times longer with it on a Xeon of the Skylake family.

use std::arch::x86_64::*;

use bytemuck::cast;
use once_cell::race::OnceBool;

use super::{Avx2, Bits, Isa, Lanes, first_lanes};

#[derive(Clone, Copy)]
pub struct Avx512(());

impl Avx512 {
    #[inline]
    pub fn detect() -> Option<Self> {
        static PRESENT: OnceBool = OnceBool::new();
        let present = PRESENT.get_or_init(|| {
            Avx2::detect().is_some()
                && is_x86_feature_detected!("avx512f")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vl")
                && std::env::var_os("MEDVOX_SIMD").is_none_or(|choice| choice != "avx2")
        });
        present.then_some(Self(()))
    }

    /// Runs `body` with the instructions on, as far as it is inlined. They include FMA, which Rust never uses unasked.
    #[inline(always)]
    pub fn enable<R>(self, body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: `self` exists only where these features were detected.
        unsafe { enabled(body) }
    }
}

impl Isa for Avx512 {
    #[inline(always)]
    fn at_most(self, a: Lanes, b: Lanes) -> u16 {
        // SAFETY: `self` proves AVX-512.
        unsafe { _mm512_cmp_ps_mask::<_CMP_LE_OQ>(cast(a), cast(b)) }
    }

    #[inline(always)]
    fn least(self, a: Lanes, b: Lanes) -> Lanes {
        // SAFETY: `self` proves AVX-512.
        unsafe { cast(_mm512_min_ps(cast(a), cast(b))) }
    }

    #[inline(always)]
    fn first_or(self, values: Lanes, count: usize, other: f32) -> Lanes {
        // SAFETY: `self` proves AVX-512.
        unsafe { cast(_mm512_mask_blend_ps(first_lanes(count), _mm512_set1_ps(other), cast(values))) }
    }

    #[inline(always)]
    fn compress(self, values: Lanes, keep: u16, out: &mut Lanes) {
        // SAFETY: `self` proves AVX-512.
        *out = unsafe { cast(_mm512_maskz_compress_ps(keep, cast(values))) };
    }

    #[inline(always)]
    fn differ<T: Bits>(self, a: &[T; 64], b: &[T; 64]) -> u64 {
        let (a, b) = (a.as_ptr().cast::<__m512i>(), b.as_ptr().cast::<__m512i>());
        let mut different = 0;
        for i in 0..size_of::<T>() {
            // SAFETY: `self` proves AVX-512. Each array holds `size_of::<T>()` vectors, and the loads are unaligned.
            let lanes = unsafe {
                let (a, b) = (a.add(i).read_unaligned(), b.add(i).read_unaligned());
                match size_of::<T>() {
                    1 => _mm512_cmpneq_epi8_mask(a, b),
                    2 => _mm512_cmpneq_epi16_mask(a, b).into(),
                    4 => _mm512_cmpneq_epi32_mask(a, b).into(),
                    _ => _mm512_cmpneq_epi64_mask(a, b).into(),
                }
            };
            different |= lanes << (64 / size_of::<T>() * i);
        }
        different
    }
}
