//! The value that stands where there is no voxel.

use crate::model::dtype::to_bits;
use crate::model::{DType, Element, Result};
use crate::{error, with_element};

/// A value for voxels, made with `from` or `into`. It is exact for every 64-bit integer as well as every float.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fill {
    /// The value is the sum of the two.
    pub(crate) real: f64,
    pub(crate) integer: i64,
}

impl From<f64> for Fill {
    fn from(real: f64) -> Self {
        Self { real, integer: 0 }
    }
}

impl From<i32> for Fill {
    fn from(integer: i32) -> Self {
        i64::from(integer).into()
    }
}

impl From<i64> for Fill {
    fn from(integer: i64) -> Self {
        Self { real: 0.0, integer }
    }
}

impl From<u64> for Fill {
    fn from(integer: u64) -> Self {
        const HIGH_BIT: u64 = 1 << 63;
        Self { real: (integer & HIGH_BIT) as f64, integer: (integer & !HIGH_BIT) as i64 }
    }
}

impl Fill {
    /// The fill as an element of `dtype`, in the low bits. A float type rounds it; an integer type must hold it exactly.
    pub(crate) fn bits(self, dtype: DType) -> Result<u64> {
        let whole =
            (self.real.fract() == 0.0 && self.real.abs() < 1e30).then(|| self.real as i128 + self.integer as i128);
        let width = 8 * dtype.size() as u32;
        let bits = if dtype.is_float() {
            with_element!(dtype, T => {
                let element = T::from_f64(self.value());
                (element.to_f64().is_finite() == self.real.is_finite()).then(|| to_bits(element))
            })
        } else {
            let [least, most] = dtype.whole_range();
            whole.filter(|whole| (least..=most).contains(whole)).map(|whole| whole as u64 & (u64::MAX >> (64 - width)))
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
