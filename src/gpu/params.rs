//! What the kernels of every job take. `make cuda-params` writes `cuda/params.cuh` from this file.

use bytemuck::NoUninit;

use super::Ptr;
pub use crate::model::dtype::DType;
pub use crate::model::options::Metric;

/// A strided 3D array whose element type is known at run time.
#[derive(Clone, Copy, Debug, NoUninit)]
#[repr(C)]
pub struct Volume {
    /// The element at index 0.
    pub data: Ptr<u8>,
    pub dtype: DType,
    pub element_bytes: i32,
    pub shape: [i64; 3],
    /// In elements, of any sign.
    pub stride: [i64; 3],
    /// The addresses of the tensor's lowest byte and of the one past its highest. A wide load may read any between.
    pub span: [u64; 2],
}

/// Divides by multiplying: see `divide` in `cuda/divide.cuh`.
#[derive(Clone, Copy, Debug, NoUninit)]
#[repr(C)]
pub struct Divisor {
    pub value: u32,
    pub multiplier: u32,
    pub shift: u32,
    pub unused: u32,
}
