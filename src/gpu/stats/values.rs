//! A channel as the kernels see it: the host's side of `cuda/stats_values.cuh`.

use super::params::{Dense, Values};
use crate::model::DType;

impl Values {
    pub fn new(array: Dense) -> Self {
        let bits = 8 * array.dtype.size();
        let (sign, all) = (1 << (bits - 1), u64::MAX >> (64 - bits));
        let float = |infinity: u64| (sign, all, [sign - infinity, sign + infinity - 1]);
        let (flip, negative_flip, finite) = match array.dtype {
            DType::F16 => float(half::f16::INFINITY.to_bits().into()),
            DType::BF16 => float(half::bf16::INFINITY.to_bits().into()),
            DType::F32 => float(f32::INFINITY.to_bits().into()),
            DType::F64 => float(f64::INFINITY.to_bits()),
            DType::I8 | DType::I16 | DType::I32 | DType::I64 => (sign, sign, [0, all]),
            _ => (0, 0, [0, all]),
        };
        Self { array, flip, negative_flip, finite }
    }

    /// The one for this type, of those for integers of 8 to 64 bits and for floats of 16 to 64.
    pub fn choose<K: Copy>(&self, integers: [K; 4], floats: [K; 3]) -> K {
        let index = self.array.width_index();
        if self.array.dtype.is_float() { floats[index - 1] } else { integers[index] }
    }
}
