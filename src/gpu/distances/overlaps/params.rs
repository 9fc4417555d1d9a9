//! What the overlap kernel takes. `make cuda-params` writes `cuda/distances_overlaps_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::Ptr;
use crate::gpu::distances::compare::KeySet;
use crate::gpu::labels::LabelMap;
pub use crate::model::distances::overlaps::Overlap;

pub const OVERLAP_THREADS: u32 = 256;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct OverlapParams {
    /// Of one shape.
    pub pred: LabelMap,
    pub reference: LabelMap,
    /// The slots of two labels in `names` make a key in `pairs`.
    pub names: KeySet,
    pub pairs: KeySet,
    /// By slot of `pairs`. They start at 0.
    pub overlaps: Ptr<Overlap>,
    /// Becomes 1 if a key found no slot.
    pub is_full: Ptr<u64>,
}
