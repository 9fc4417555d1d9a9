//! Label maps as kernels read them. `make cuda-params` writes `cuda/labels_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::{Ptr, Volume};
#[expect(unused_imports, reason = "only the kernels use it")]
pub use crate::model::distances::transform::FAR;
pub use crate::model::distances::transform::LabelBits;

/// The voxels of a row that a thread loads at once.
pub const LABEL_STRIP: u32 = 16;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct LabelMap {
    pub volume: Volume,
    /// Each row is cut into strips, of which the last may be short. Strips are numbered in C order.
    pub strips_per_row: u64,
    pub strips: u64,
    /// All the bits of an element but a float's sign. Label 0 has none of them set.
    pub magnitude: u64,
    /// 1 if the type has values that are no label.
    pub validates: u64,
    /// As for `load_label`.
    pub bad: Ptr<u64>,
}

/// The voxels of a label map that hold one label, or all the rest.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct MaskedMap {
    pub labels: LabelMap,
    pub label: LabelBits,
    /// 1 for the rest.
    pub others: u64,
}

/// Ascending and distinct.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct LabelList {
    pub labels: Ptr<i64>,
    pub count: u64,
}
