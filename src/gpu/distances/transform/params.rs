//! What the transform's kernels take. `make cuda-params` writes `cuda/distances_transform_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::labels::MaskedMap;
use crate::gpu::{Metric, Ptr, Volume};

pub const COLUMN_THREADS: u32 = 128;
pub const LOWER_THREADS: u32 = 64;
/// The voxels of a `Column`.
pub const COLUMN_BITS: u32 = 32;

/// The sites in a stretch of a line along axis 0, and the nearest on either side of it.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Column {
    pub sites: u32,
    /// Positions along the axis. Without a site, one that is at least `FAR` away in wrapping arithmetic.
    pub before: u32,
    pub after: u32,
    pub unused: u32,
}

/// What the first kernel writes for the other two.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Tables {
    /// In the volume's C order, with `COLUMN_BITS` planes taken as one.
    pub columns: Ptr<Column>,
    /// For each axis, the key of each number of steps, as the CPU rounds it.
    pub ways: [Ptr<f64>; 3],
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ColumnParams {
    pub sites: MaskedMap,
    pub tables: Tables,
    pub steps: [f64; 3],
    pub metric: Metric,
    pub unused: u32,
}

/// For `cuda/distances_transform_whole.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct WholeKeys {
    /// Every key is a whole number of these.
    pub unit: f64,
    /// The key of one step along each axis, in units.
    pub weights: [u32; 3],
    /// 1 over the line's weight.
    pub per_unit: f32,
    pub position_bits: u32,
    pub position_mask: u32,
}

/// For `cuda/distances_transform_rounded.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct RoundedKeys {
    /// 1 over the key of one step along the line.
    pub per_unit: f64,
    /// The keys of one step along axes 0 and 1, over that of one along the line.
    pub weights: [f32; 2],
    /// In voxels: the part of an estimate's error that does not depend on the candidates.
    pub slack: f32,
    /// Where the three numbers of a candidate lie in its word. `count` is lowest.
    pub count_mask: u32,
    pub across_shift: u32,
    pub across_mask: u32,
    pub position_shift: u32,
    pub unused: u32,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct LowerParams {
    pub out: Volume,
    pub tables: Tables,
    /// A word for each position of each line in progress.
    pub stacks: Ptr<u8>,
    /// The warps that have stacks, and the lines that each takes at a time.
    pub warps: u32,
    pub lanes: u32,
    /// A kernel reads one of these two.
    pub whole: WholeKeys,
    pub rounded: RoundedKeys,
    pub metric: Metric,
    pub unused: u32,
}
