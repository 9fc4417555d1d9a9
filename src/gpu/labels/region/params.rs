//! What the region kernel takes. `make cuda-params` writes `cuda/labels_region_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::Volume;
use crate::gpu::labels::{LabelList, LabelMap};

pub const REGION_THREADS: u32 = 256;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct RegionParams {
    pub map: LabelMap,
    pub labels: LabelList,
    /// Of bytes.
    pub mask: Volume,
}
