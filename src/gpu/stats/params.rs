//! What the kernels of the statistics take. `make cuda-params` writes `cuda/stats_params.cuh` from this file.

use bytemuck::{NoUninit, Pod, Zeroable};

use crate::gpu::{Ptr, Volume};
use crate::model::DType;

/// Voxels are numbered in C order. Strip `s` is this many from number `s * STRIP`, whatever rows they lie in.
pub const STRIP: u32 = 32;

/// Some voxels of one strip. A list of entries is a set of voxels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Entry {
    pub strip: u32,
    pub mask: u32,
}

/// An array in C order without gaps, at a multiple of 16 bytes. Its bools are 0 or 1.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Dense {
    pub data: Ptr<u8>,
    pub count: u64,
    pub dtype: DType,
    pub element_bytes: i32,
}

/// What turns a voxel's number into its indices.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Shape {
    pub height: u32,
    pub width: u32,
    /// 2^63 over each, rounded up.
    pub per_height: u64,
    pub per_width: u64,
}

/// A box that is empty when all zero, and grows by `max` alone.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Reach {
    pub inverted_start: [u32; 3],
    pub stop: [u32; 3],
}

pub const PLACES_THREADS: u32 = 256;
/// The voxels that a thread of `pack` copies at a time.
pub const PACKED: u32 = 8;
/// The entries that a warp of `locate` takes at a time.
pub const LOCATED: u32 = 512;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct PackParams {
    pub from: Volume,
    pub shape: Shape,
    pub to: Dense,
}

/// Where one label lies.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Location {
    /// Of its voxels' indices.
    pub sums: [u64; 3],
    pub reach: Reach,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct LocateParams {
    pub shape: Shape,
    pub entries: Ptr<Entry>,
    /// Of each label among the entries, and the end of the last.
    pub starts: Ptr<u64>,
    pub labels: u64,
    /// Zero at first.
    pub locations: Ptr<Location>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct BoxParams {
    pub shape: Shape,
    pub start: [u32; 3],
    pub stop: [u32; 3],
    pub first_strip: u32,
    pub strips: u32,
    /// One for each of those strips.
    pub entries: Ptr<Entry>,
}

pub const LABELS_THREADS: u32 = 256;
/// An id from 0 up to here is its own slot. Others are hashed to the slots that follow.
pub const DIRECT_SLOTS: u32 = 256;
/// How many labels a block counts in shared memory.
pub const CELLS: u32 = 256;
/// In place of the start of a label that gets no list.
pub const UNLISTED: u64 = 0xFFFF_FFFF_FFFF_FFFF;

/// One label's totals.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slot {
    pub voxels: u64,
    /// The entries that blocks counted in a cell. They come first in the label's list.
    pub reserved: u32,
    /// Its other entries.
    pub loose: u32,
}

/// A block's share of one label's list.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    pub slot: u32,
    pub first: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Discovered {
    /// Of the hashed ids. Above `room`, the survey is incomplete.
    pub count: u64,
    /// For `ensure_labels`.
    pub bad: u64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct SurveyParams {
    pub labels: Dense,
    /// The strips of each block: a multiple of its threads, and at most 2^26.
    pub share: u32,
    /// Elements whose bits are below this need no conversion: the bits are the id, and so the slot.
    pub plain: u32,
    /// A hash set of `places` ids, in which 0 is empty. It takes `room` of them.
    pub ids: Ptr<u64>,
    pub places: u32,
    pub room: u32,
    pub discovered: Ptr<Discovered>,
    /// `DIRECT_SLOTS + places` of them. If null, the survey only counts the ids.
    pub slots: Ptr<Slot>,
    /// `CELLS` for each block.
    pub cells: Ptr<Cell>,
    /// For each strip, the cell of the label that fills it, or `CELLS`.
    pub fillers: Ptr<u16>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ListParams {
    pub survey: SurveyParams,
    /// Of each slot's list.
    pub starts: Ptr<u64>,
    pub entries: Ptr<Entry>,
}

/// One channel. A key is an unsigned integer of the element's width that sorts as its value.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Values {
    pub array: Dense,
    /// Turns the bits of a value that is not a negative float into its key.
    pub flip: u64,
    /// The same for bits with the highest set.
    pub negative_flip: u64,
    /// The least and greatest finite key. For floats, the next ones are the infinities.
    pub finite: [u64; 2],
}

pub const TINY_THREADS: u32 = 128;
/// The most voxels of a set that one warp sorts. A power of two.
pub const TINY: u32 = 512;

pub const MEASURE_THREADS: u32 = 512;
/// The ranks that are sought at a time: one for each warp.
pub const RANKS: usize = 16;
/// The bits that a pass resolves while all ranks share one window.
pub const WHOLE_BITS: u32 = 13;
/// Enough for the nine ranks of the default percentiles to settle a 32-bit key in three passes.
pub const BINS: u32 = 9216;

/// A block's part of a set, or all of a tiny one.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Task {
    pub entries: Ptr<Entry>,
    pub entry_count: u32,
    /// Of the set. So is all that follows.
    pub task_count: u32,
    pub voxels: u64,
    pub measured: Ptr<Measured>,
    /// The values at its ranks.
    pub ranked: Ptr<f64>,
    pub search: Ptr<RankSearch>,
    /// `BINS` counts that its tasks add to. A lone task needs none.
    pub pool: Ptr<u64>,
}

/// What is known of a set. It starts as zeros.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Measured {
    /// How many values are NaN, minus infinity and plus infinity.
    pub others: [u64; 3],
    /// The least finite key, inverted, and the greatest.
    pub extremes: [u64; 2],
    /// Their values.
    pub low: f64,
    pub high: f64,
    /// Of the `Frame` of the sums.
    pub centre: f64,
    pub scale: f64,
    /// For each limb, the sum of its low 32 bits and that of the rest. The limbs of a narrow type are its keys and
    /// their squares.
    pub sums: [u64; 8],
    /// Whether it needs another pass.
    pub is_pending: u64,
}

#[derive(Clone, Copy)]
#[repr(i32)]
#[expect(dead_code, reason = "only kernels set it")]
pub enum Moments {
    /// The median is not yet known well enough to be the centre.
    Waiting = 0,
    Due = 1,
    Done = 2,
}

/// What the next pass over a set does. Each rank that it seeks lies in a window of `1 << width` keys.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Stage {
    /// The key at which window 0 starts.
    pub base: u64,
    pub first_rank: i32,
    pub width: i32,
    /// How many bits of the width it resolves. 0 when all ranks are settled.
    pub bits: i32,
    /// Whether all keys lie in window 0.
    pub is_whole: i32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Window {
    pub number: u64,
    /// Among the window's keys.
    pub rank: u64,
}

/// The state of a set between passes. It starts as zeros.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RankSearch {
    pub stage: Stage,
    pub windows: [Window; RANKS],
    pub moments: Moments,
    /// The tasks that have finished this pass.
    pub arrived: u32,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct MeasureParams {
    pub values: Values,
    pub tasks: Ptr<Task>,
    pub task_count: u64,
    pub percentiles: Ptr<f64>,
    /// The median's, and two for each percentile.
    pub rank_count: i32,
    /// The bits that a pass resolves when each rank has its own window.
    pub window_bits: i32,
}

pub const TALLY_THREADS: u32 = 512;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct TallyParams {
    pub values: Values,
    pub shape: Shape,
    /// If null, every strip whole.
    pub entries: Ptr<Entry>,
    pub entry_count: u64,
    /// The entries of each block: at most 2^26.
    pub share: u32,
    /// May be 0.
    pub bins: u32,
    /// The least and the greatest value that is counted, both finite; the bins per unit of value; and the edges. They
    /// are floats if those hold every value of the type, and otherwise doubles.
    pub limits: Ptr<u8>,
    /// One for each bin, and then whether any value is off its bin's left edge.
    pub counts: Ptr<u64>,
    /// Unless null, it is widened to hold the voxels above 0.
    pub positive: Ptr<Reach>,
}
