//! Element types, and what each means as an intensity and as a label.

use std::cmp::Ordering;
use std::fmt;

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};

use super::Error;
use crate::error;

/// The discriminants are also the type codes that the CUDA kernels switch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::NoUninit)]
#[repr(i32)]
pub enum DType {
    Bool = 0,
    U8 = 1,
    I8 = 2,
    U16 = 3,
    I16 = 4,
    U32 = 5,
    I32 = 6,
    U64 = 7,
    I64 = 8,
    F16 = 9,
    BF16 = 10,
    F32 = 11,
    F64 = 12,
}

impl DType {
    pub fn size(self) -> usize {
        crate::with_element!(self, T => size_of::<T>())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::BF16 | Self::F32 | Self::F64)
    }

    /// The least and the greatest value of an integer type or of bool.
    pub fn whole_range(self) -> [i128; 2] {
        let bits = 8 * self.size();
        match self {
            Self::Bool => [0, 1],
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => [-(1 << (bits - 1)), (1 << (bits - 1)) - 1],
            _ => [0, (1 << bits) - 1],
        }
    }

    pub fn name(self) -> &'static str {
        const NAMES: [&str; 13] = [
            "bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float16", "bfloat16",
            "float32", "float64",
        ];
        NAMES[self as usize]
    }
}

/// Runs `$body` with `$T` as the Rust type of a [`DType`].
#[doc(hidden)]
#[macro_export]
macro_rules! with_element {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::with_element!(@ $dtype, $T, $body; Bool = $crate::model::dtype::Truth, U8 = u8, I8 = i8, U16 = u16,
            I16 = i16, U32 = u32, I32 = i32, U64 = u64, I64 = i64, F16 = half::f16, BF16 = half::bf16, F32 = f32,
            F64 = f64)
    };
    (@ $dtype:expr, $T:ident, $body:expr; $($($variant:ident)|+ = $type:ty),+) => {
        match $dtype {
            $($($crate::model::DType::$variant)|+ => {
                type $T = $type;
                $body
            })+
        }
    };
}

/// Runs `$body` with `$T` as the unsigned integer as wide as a [`DType`], for work that only moves or compares bits.
#[doc(hidden)]
#[macro_export]
macro_rules! with_bits {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::with_element!(@ $dtype, $T, $body; Bool | U8 | I8 = u8, U16 | I16 | F16 | BF16 = u16,
            U32 | I32 | F32 = u32, U64 | I64 | F64 = u64)
    };
}

pub trait Element: Pod + PartialOrd + Send + Sync + fmt::Display {
    const DTYPE: DType;
    fn to_f64(self) -> f64;
    /// Rounds to the nearest float, or truncates and saturates to an integer.
    fn from_f64(value: f64) -> Self;
    /// The label id, if this is a whole number that fits 64 signed bits.
    fn to_label(self) -> Option<i64>;
}

/// A bool as arrays hold it. Any byte but 0 is true and counts as 1: Pillow, for one, stores true as 255.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Truth(u8);

impl From<Truth> for u8 {
    #[inline(always)]
    fn from(truth: Truth) -> Self {
        truth.0.min(1)
    }
}

impl PartialEq for Truth {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        u8::from(*self) == u8::from(*other)
    }
}

impl PartialOrd for Truth {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        u8::from(*self).partial_cmp(&u8::from(*other))
    }
}

impl fmt::Display for Truth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        u8::from(*self).fmt(f)
    }
}

#[inline(always)]
fn whole(value: f64) -> Option<i64> {
    let label = value as i64;
    // 2^63 saturates to i64::MAX, which rounds back to 2^63.
    (label as f64 == value && label != i64::MAX).then_some(label)
}

macro_rules! elements {
    ($($type:ty = $dtype:ident),+; $to:expr, $from:expr, $label:expr) => {$(
        #[allow(clippy::redundant_closure_call, clippy::useless_conversion, clippy::unnecessary_fallible_conversions)]
        impl Element for $type {
            const DTYPE: DType = DType::$dtype;
            #[inline(always)]
            fn to_f64(self) -> f64 {
                $to(self)
            }
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                $from(value)
            }
            #[inline(always)]
            fn to_label(self) -> Option<i64> {
                $label(self)
            }
        }
    )+};
}

elements!(u8 = U8, i8 = I8, u16 = U16, i16 = I16, u32 = U32, i32 = I32, u64 = U64, i64 = I64;
    |v: Self| v as f64, |v: f64| v as Self, |v: Self| i64::try_from(v).ok());
elements!(Truth = Bool; |v: Self| u8::from(v).into(), |v: f64| Self((v != 0.0).into()),
    |v: Self| Some(u8::from(v).into()));
elements!(f32 = F32, f64 = F64; f64::from, |v: f64| v as Self, |v: Self| whole(v.into()));
elements!(f16 = F16, bf16 = BF16; f64::from, Self::from_f64, |v: Self| whole(v.into()));

/// The error for a voxel of the label map `name` that is no label.
#[cold]
pub fn not_a_label(name: &str, value: impl fmt::Display) -> Error {
    error!(Label, "{name} holds {value}, but labels must be whole numbers that fit a signed 64-bit integer")
}

/// The element in the low bits.
pub fn to_bits<T: Element>(element: T) -> u64 {
    let mut bits = 0u64;
    bytemuck::bytes_of_mut(&mut bits)[low_bytes::<T>()].copy_from_slice(bytemuck::bytes_of(&element));
    bits
}

/// The element in the low bits of `bits`.
pub fn from_bits<T: Element>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_ne_bytes()[low_bytes::<T>()])
}

fn low_bytes<T>() -> std::ops::Range<usize> {
    if cfg!(target_endian = "little") { 0..size_of::<T>() } else { 8 - size_of::<T>()..8 }
}
