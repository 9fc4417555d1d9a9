//! What the kernels of the prefix sum take. `make cuda-params` writes `cuda/scan_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::Ptr;

pub const SCAN_THREADS: u32 = 256;
/// The values that a thread takes at a time.
pub const SCAN_PER_THREAD: u32 = 4;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ScanParams {
    pub values: Ptr<u8>,
    /// One for each block.
    pub chunk_sums: Ptr<u64>,
    pub total: Ptr<u64>,
    pub count: i64,
    /// The values of each block.
    pub chunk: i64,
}
