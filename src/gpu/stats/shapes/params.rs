//! What the shape kernels take. `make cuda-params` writes `cuda/stats_shapes_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::Ptr;
use crate::gpu::distances::compare::KeySet;
use crate::gpu::labels::LabelMap;
pub use crate::model::stats::shapes::cells::Cell;
pub use crate::model::stats::shapes::{Sums, Tip};

pub const SHAPE_THREADS: u32 = 128;
/// The rows of a plane in which a thread takes the same strip. It adds to global sums only when the label changes.
pub const SHAPE_ROWS: u32 = 16;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct SumParams {
    pub map: LabelMap,
    /// The planes of cells, and the bands of `SHAPE_ROWS` rows of them in each.
    pub planes: u64,
    pub bands: u64,
    /// As in `Cells`.
    pub is_flat: u64,
    pub cells: Ptr<Cell>,
    pub labels: KeySet,
    /// By slot of `labels`. They start at 0.
    pub sums: Ptr<Sums>,
    /// Becomes 1 if a label found no slot.
    pub is_full: Ptr<u64>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct TipParams {
    pub map: LabelMap,
    /// 1 for each of the request's `tip_axes`.
    pub axes: [u64; 3],
    /// Those beyond its room are only counted.
    pub tips: Ptr<Tip>,
    pub room: u64,
    pub count: Ptr<u64>,
}
