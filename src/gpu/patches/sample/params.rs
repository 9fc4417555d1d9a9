//! What the sampling kernels take. `make cuda-params` writes `cuda/patches_sample_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::Ptr;
use crate::gpu::labels::{LabelList, LabelMap};
pub use crate::model::patches::sample::Pick;

pub const SAMPLE_THREADS: u32 = 256;
/// The strips of a plane that a block counts at once.
pub const COUNTED_STRIPS: u32 = 2048;

/// A label map whose voxels fall into classes: one for each of `labels`, and a last for all the others.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ClassMap {
    pub map: LabelMap,
    pub strips_per_plane: u64,
    pub labels: LabelList,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ClassCountParams {
    pub classes: ClassMap,
    /// A row for each class, with an entry for each plane. They start at 0.
    pub counts: Ptr<u64>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct LocateParams {
    pub classes: ClassMap,
    pub picks: Ptr<Pick>,
    /// For each pick, its C-order index within its plane.
    pub indices: Ptr<u64>,
}
