//! What the patch kernels take. `make cuda-params` writes `cuda/patches_params.cuh` from this file.

use bytemuck::{NoUninit, Pod, Zeroable};

use crate::gpu::Ptr;
use crate::model::DType;
pub use crate::model::patches::convert::Scaling;
pub use crate::model::patches::pad::Pad;
pub use crate::model::patches::stitch::Member;

pub const PATCH_THREADS: u32 = 128;
/// The widest load or store.
pub const PACK_BYTES: usize = 16;
/// The rows that a thread reads at once, a pack from each.
pub const PACK_ROWS: usize = 8;
/// The same for single elements, of which more must be in flight.
pub const ELEMENT_ROWS: usize = 16;
/// The side of the square that a warp transposes.
pub const SQUARE_SIDE: usize = 32;
/// The most voxels that a thread stitches at once.
pub const RUN_VOXELS: usize = 8;
/// The most starts that travel among the parameters, which saves an upload.
pub const FEW_STARTS: usize = 32;
/// Each coordinate of a filler's start. No real start is that far out.
pub const NOWHERE: i64 = 0x1000_0000_0000_0000;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    pub at: [i64; 4],
}

/// An image with four axes, or the first of a stack of them.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Tensor {
    pub data: Ptr<u8>,
    pub dtype: DType,
    pub element_bytes: i32,
    pub shape: [i64; 4],
    /// In bytes, of any sign.
    pub stride: [i64; 4],
    /// The bytes from one patch of a stack to the next.
    pub next: i64,
}

/// A divisor of any size, with the `Divisor` fields that serve for dividends below 2^31.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Radix {
    pub value: i64,
    pub multiplier: u32,
    pub shift: u32,
}

/// Four nested loops, in any order. Iteration `i` is at `i / inner % count * step` on each axis.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Loops {
    pub inner: [Radix; 4],
    pub count: [Radix; 4],
    pub step: [i32; 4],
    pub iterations: i64,
}

/// One axis of a regular grid, on which patch `i` starts at `min(offset + i * stride, last)`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Steps {
    pub stride: Radix,
    pub offset: i32,
    /// The start of the last patch.
    pub last: i32,
    pub count: i32,
    /// Of a patch.
    pub size: i32,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(i32)]
pub enum Listing {
    Regular = 0,
    Few = 1,
    Many = 2,
}

/// Where the windows start. `listing` says which fields hold that.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Starts {
    pub listing: Listing,
    /// The place of window 0 in a regular grid.
    pub first: u32,
    /// From a place in that grid to an index on each axis.
    pub indices: Loops,
    pub steps: [Steps; 4],
    pub few: [Point; FEW_STARTS],
    pub many: Ptr<Point>,
}

/// An image and the windows to read from it. A row runs along the last axis.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Source {
    pub image: Tensor,
    /// As in `Volume`.
    pub span: [u64; 2],
    pub starts: Starts,
    /// Of a window.
    pub size: [i64; 4],
    /// An element, repeated to fill 8 bytes.
    pub fill: u64,
    /// The elements of a row that make one voxel, and are padded as one: more than 1 where channels are interleaved.
    pub interleaved: Radix,
    pub pad: Pad,
    pub pack_elements: i32,
}

/// A task is what a thread reads at once, or a square for a warp. The windows take turns with their tasks.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Schedule {
    /// The tasks of one window.
    pub tasks: Loops,
    /// The tasks of one turn.
    pub turn: Radix,
    pub windows: Radix,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ExtractParams {
    pub source: Source,
    pub out: Tensor,
    pub schedule: Schedule,
}

/// Axis 0 has the channels.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ConvertParams {
    pub extract: ExtractParams,
    /// One for each channel.
    pub scalings: Ptr<Scaling>,
    /// An element of the output's type, in the low bits.
    pub fill: u64,
}

/// Axis 0 has the channels. In `labels` its length is 1.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ArgmaxParams {
    pub logits: Tensor,
    pub labels: Tensor,
    pub voxels: Loops,
}

/// The sum of one turn. Integers add up to `high * 2^32 + low`, and floats to `real`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Subtotal {
    pub low: i64,
    pub high: i64,
    pub real: f64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ScoreParams {
    pub source: Source,
    pub schedule: Schedule,
    /// For each window, one for each of its `turns`.
    pub subtotals: Ptr<Subtotal>,
    pub turns: i64,
    /// Whether a block shares a turn. Otherwise a warp does.
    pub by_block: i32,
    pub counts_non_zero: i32,
}

/// A `Cover` in device memory.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cells {
    pub size: [Radix; 4],
    /// From a cell to its neighbour on each axis, in `offsets`.
    pub stride: [i64; 4],
    pub offsets: Ptr<u64>,
    pub members: Ptr<Member>,
}

/// The weights or squared distances along one axis of a patch, in the kernel's float type.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Profile {
    /// `RUN_VOXELS` of them can be read from any position.
    pub values: Ptr<u8>,
    pub axis: i32,
    pub unused: i32,
}

/// The axes are in the grid's order, and coordinates count from the corner of `out`. No patch moves along axis 0.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct StitchParams {
    pub patches: Tensor,
    pub out: Tensor,
    /// From a thread to the first voxel of its band.
    pub bands: Loops,
    /// For the kernels of regular grids.
    pub steps: [Steps; 4],
    /// The batch's first place in a regular grid, and the one past its last.
    pub batch: [i32; 2],
    /// For the kernels of listed grids.
    pub cells: Cells,
    /// In the order in which they join. The first is for the axis `along`.
    pub profiles: [Profile; 3],
    /// For the table kernels: the float32 weight of each voxel of a patch, with a stride of 0 for the channels.
    pub weights: Tensor,
    pub fill: u64,
    /// The axis of bands and runs, from 1 to 3.
    pub along: i32,
    /// The one before the grid's own. Without channels its length is 1.
    pub channel_axis: i32,
    /// Whether this is the first batch. Otherwise `out` holds the earlier ones.
    pub is_fresh: i32,
    pub unused: i32,
}
