//! What the morphological kernels take. `make cuda-params` writes `cuda/distances_morphological_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::labels::MaskedMap;
use crate::gpu::{Ptr, Volume};
pub use crate::model::distances::morphological::Survey;

pub const MORPHOLOGICAL_THREADS: u32 = 256;
/// Stands for `FAR` in a count of 16 bits.
pub const NARROW_FAR: u32 = 0xFFFF;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct MaskPair {
    pub a: MaskedMap,
    pub b: MaskedMap,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct SurveyParams {
    pub masks: MaskPair,
    pub survey: Ptr<Survey>,
}

/// For each voxel of the box that holds both masks, in C order, a count of steps to each mask.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Field {
    pub steps: Ptr<u8>,
    /// 2 or 4.
    pub count_bytes: u64,
    pub start: [u64; 3],
    pub shape: [u64; 3],
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct RowParams {
    /// Cropped to the box.
    pub masks: MaskPair,
    pub field: Field,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct SpreadParams {
    pub field: Field,
    /// 0 or 1.
    pub axis: u64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ReachParams {
    pub field: Field,
    /// The model's `Histogram`.
    pub histogram: Ptr<u64>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct MapParams {
    pub field: Field,
    /// The whole volume.
    pub map: Volume,
}
