//! The choice of instruction set, made at run time, and the few operations that need intrinsics.
//!
//! `vectorised!(isa => body)` compiles `body` once per instruction set. Only code that is inlined into it gains, so
//! mark the functions and closures that it calls `#[inline(always)]`. For tests, `MEDVOX_SIMD=avx2` turns AVX-512 off, and
//! `baseline` turns AVX2 off too. AVX2 gains about 1.5 times on the surface distances of the body, and on its statistics as float32.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;

use bytemuck::Pod;

#[cfg(target_arch = "x86_64")]
pub use self::{avx2::Avx2, avx512::Avx512};

/// An unsigned integer that stands for any element of its width.
pub trait Bits: Pod + Eq + std::hash::Hash + Into<u64> + Send + Sync {}
impl Bits for u8 {}
impl Bits for u16 {}
impl Bits for u32 {}
impl Bits for u64 {}

/// One register of AVX-512, two of AVX2, or four of NEON.
pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];
pub type Shorts = [u16; 16];

/// Proof that an instruction set is present.
pub trait Isa: Copy + Send + Sync {
    /// Bit `i` is set where `a[i] != b[i]`.
    fn differ<T: Bits>(self, a: &[T; 64], b: &[T; 64]) -> u64;

    /// Bit `i` is set where `a[i] <= b[i]`.
    #[inline(always)]
    fn at_most(self, a: Lanes, b: Lanes) -> u16 {
        (0..LANES).fold(0, |mask, i| mask | u16::from(a[i] <= b[i]) << i)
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

    /// Writes the lanes whose bit is set in `keep` to the front of `out`, and anything to the rest.
    #[inline(always)]
    fn compress(self, values: Lanes, keep: u16, out: &mut Lanes) {
        compress_halves(values, keep, out, |half, lanes| lanes.map(|lane| half[lane as usize % 8]));
    }
}

/// As [`Isa::compress`], given a way to `pick` among eight lanes.
#[inline(always)]
fn compress_halves(values: Lanes, keep: u16, out: &mut Lanes, pick: impl Fn([f32; 8], [u32; 8]) -> [f32; 8]) {
    let ([low, high], [keep_low, keep_high]): ([[f32; 8]; 2], _) = (bytemuck::cast(values), keep.to_le_bytes());
    out[..8].copy_from_slice(&pick(low, KEPT_LANES[usize::from(keep_low)]));
    out[keep_low.count_ones() as usize..][..8].copy_from_slice(&pick(high, KEPT_LANES[usize::from(keep_high)]));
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

/// Evaluates `$body` with `$isa` as the best [`Isa`] present, of which AVX-512 counts only after `wide`. `return` and `?`
/// leave only the body.
#[doc(hidden)]
#[macro_export]
macro_rules! vectorised {
    (wide $isa:pat => $body:expr) => {
        'widest: {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx512) = $crate::cpu::simd::Avx512::detect() {
                break 'widest avx512.enable(
                    #[inline(always)]
                    || {
                        let $isa = avx512;
                        $body
                    },
                );
            }
            break 'widest $crate::vectorised!($isa => $body);
        }
    };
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

/// A bit for each of the first `count` lanes.
#[inline(always)]
pub fn first_lanes(count: usize) -> u16 {
    ((1_u32 << count.min(LANES)) - 1) as u16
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
            assert_eq!(vectorised!(wide isa => isa.differ(&a, &b)), 1 << position);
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
        for keep in (0..=u16::MAX).step_by(85) {
            let [a, b, mut out]: [Lanes; 3] = [0; 3].map(|_| [0; LANES].map(|_| noise.below(5) as f32 - 2.0));
            let kept: Vec<_> = ones(keep.into()).map(|lane| a[lane]).collect();
            isa.compress(a, keep, &mut out);
            assert_eq!(out[..kept.len()], kept);
            let count = usize::from(keep % 21);
            for lane in 0..LANES {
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
        vectorised!(wide isa => check_lanes(isa));
    }
}
