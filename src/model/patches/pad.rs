//! What lies outside an image: a fill value, or an image voxel found by index mapping.

use bytemuck::NoUninit;

use crate::model::{DType, Element, Result};
use crate::{error, with_element};

/// The modes that take each voxel outside the image from the fill, or from a voxel inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
#[repr(i32)]
pub enum Pad {
    Constant = 0,
    Edge = 1,
    Wrap = 2,
    Reflect = 3,
    Symmetric = 4,
}

/// The modes that compute new values from each line of the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Computed {
    Minimum,
    Maximum,
    Mean,
    Median,
    LinearRamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Mapped(Pad),
    Computed(Computed),
}

/// A stretch of one axis: position `to + i` of the output takes position `from + i * step` of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub to: usize,
    pub from: usize,
    pub step: isize,
    pub length: usize,
}

impl Run {
    pub fn forward(to: usize, from: usize, length: usize) -> Self {
        Self { to, from, step: 1, length }
    }

    /// Repeats position 0.
    pub fn repeat(to: usize, length: usize) -> Self {
        Self { to, from: 0, step: 0, length }
    }
}

impl Pad {
    /// The longest run that fills an output from `to` until `size`, where the output's position 0 lies at `start` on an
    /// axis of `length` voxels. Also whether it comes from the image, and not from the fill.
    #[inline]
    pub fn run(self, start: i64, to: usize, size: usize, length: usize) -> (Run, bool) {
        let (index, n) = (start + to as i64, length as i64);
        let inside = (0..n).contains(&index);
        // A mirrored axis has the period `2n - 2` if its ends are not repeated, else `2n`.
        let mirrored = |period: i64, turn: i64| match index.rem_euclid(period) {
            phase if phase < n => (phase, 1, n - phase),
            phase => (turn - phase, -1, period - phase),
        };
        let (from, step, most) = match self {
            _ if inside => (index, 1, n - index),
            Self::Wrap => (index.rem_euclid(n), 1, n - index.rem_euclid(n)),
            Self::Reflect if n > 1 => mirrored(2 * n - 2, 2 * n - 2),
            Self::Symmetric => mirrored(2 * n, 2 * n - 1),
            _ if index < 0 => (0, 0, -index),
            _ => (n - 1, 0, i64::MAX),
        };
        let run = Run { to, from: from.max(0) as usize, step, length: (most as usize).min(size - to) };
        (run, inside || self != Self::Constant)
    }
}

/// The value `real + integer`. Two parts let it be exact for every 64-bit integer as well as every float.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fill {
    pub real: f64,
    pub integer: i64,
}

impl Fill {
    /// The fill as an element of `dtype`, in the low bits. A float type rounds it; an integer type must hold it exactly.
    pub fn bits(self, dtype: DType) -> Result<u64> {
        let whole =
            (self.real.fract() == 0.0 && self.real.abs() < 1e30).then(|| self.real as i128 + self.integer as i128);
        let width = 8 * dtype.size() as u32;
        let bits = if dtype.is_float() {
            with_element!(dtype, T => {
                let element = T::from_f64(self.value());
                (element.to_f64().is_finite() == self.real.is_finite()).then(|| to_bits(element))
            })
        } else {
            let held = match dtype {
                DType::Bool => 0..2,
                DType::I8 | DType::I16 | DType::I32 | DType::I64 => -(1i128 << (width - 1))..1 << (width - 1),
                _ => 0..1 << width,
            };
            whole.filter(|whole| held.contains(whole)).map(|whole| whole as u64 & (u64::MAX >> (64 - width)))
        };
        bits.ok_or_else(|| {
            let shown = whole.map_or_else(|| format!("{:?}", self.value()), |whole| whole.to_string());
            error!(Argument, "fill is {shown}, which {} cannot hold", dtype.name())
        })
    }

    fn value(self) -> f64 {
        // Adding 0 would turn -0 into 0.
        if self.integer == 0 { self.real } else { self.real + self.integer as f64 }
    }
}

fn to_bits<T: Element>(element: T) -> u64 {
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
