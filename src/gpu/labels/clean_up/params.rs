//! What the clean-up kernels take. `make cuda-params` writes `cuda/labels_clean_up_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::labels::LabelMap;
use crate::gpu::{Ptr, Volume};
pub use crate::model::labels::clean_up::{Fate, Touched};

pub const CLEAN_UP_THREADS: u32 = 256;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct TouchParams {
    /// Each voxel's component, from 1.
    pub numbers: LabelMap,
    pub labels: Volume,
    /// For each component.
    pub is_hole: Ptr<u8>,
    pub touched: Ptr<Touched>,
    /// The most axes on which two neighbours differ.
    pub steps: i64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct RewriteParams {
    /// Each voxel's component, from 1, or 0.
    pub numbers: LabelMap,
    pub labels: Volume,
    /// For each component.
    pub fates: Ptr<Fate>,
}
