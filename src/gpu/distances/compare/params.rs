//! What the distance kernels take. `make cuda-params` writes `cuda/distances_compare_params.cuh` from this file.
//!
//! z, y and x are the spatial axes in the prediction's memory order. A row is a label or a region of one item of the
//! batch. Side 0 is the prediction and side 1 the reference, and direction `2 * row + side` starts from that side.

use bytemuck::{NoUninit, Pod, Zeroable};

use crate::gpu::{Divisor, Metric, Ptr, Volume};
pub use crate::model::options::{PercentileRule, Surface};

pub const COMPARE_THREADS: u32 = 128;
pub const SUMMARY_THREADS: u32 = 512;
/// A warp reads this many bytes of each line of a map at a time, or 8 elements if that is more.
pub const TILE_BYTES: u32 = 32;
/// How far a window reaches beyond its brick, in voxels.
pub const WINDOW_REACH: u32 = 4;
/// Words from one slice of a window to the next: 16 lines, and padding that gives each lane a bank of its own.
pub const WINDOW_SLICE: u32 = 20;
/// The most distinct distances that the near search tries: one for each lane.
pub const MOST_RUNGS: u32 = 32;
/// The bits that a voxel's packed index may take.
pub const INDEX_BITS: u32 = 58;
/// The bits that a tree node's key adds to a brick's.
pub const LEVEL_BITS: u32 = 4;

/// A hash table of keys other than 0. Data that belongs to a key is kept by slot, in arrays beside it.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct KeySet {
    /// They start at 0.
    pub keys: Ptr<u64>,
    pub slots: u32,
    /// The most slots that are tried for one key.
    pub patience: u32,
}

/// How positions are packed into numbers.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Packing {
    /// The caller's number for z, y and x.
    pub axes: [u32; 3],
    /// A 2D image has no neighbours along z.
    pub is_flat: u32,
    /// A brick's key has bit fields for its row's slot, and for its position plus one along z, y and x. Adding or
    /// taking a step then gives a neighbour's key, and never another row's.
    pub row_shift: u32,
    pub z_shift: u32,
    pub y_shift: u32,
    /// Of a tree whose leaves are bricks, and whose nodes have 4 x 4 x 4 children.
    pub levels: u32,
    /// A voxel's index has bit fields for z, y and x, placed so that indices sort in the caller's C order.
    pub index_shifts: [u32; 3],
    pub index_masks: [u32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RowName {
    /// The label, or one more than the position of a chosen row.
    pub name: i64,
    pub item: u64,
}

/// What the host must know before it can make room for the search. All start at 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Census {
    /// For each side, as `bits_to_label` reports it.
    pub bad: [u64; 2],
    /// How often a side's voxels were offered to a brick, whether or not there was room.
    pub pieces: u64,
    /// The points of all masks, and those of them that are not at distance 0.
    pub points: u64,
    pub apart: u64,
    pub bricks: u32,
    pub rows: u32,
    /// Not 0 if a key found no slot. Only `bad` and `pieces` are then complete.
    pub is_full: u64,
}

/// Every row's masks, as the bricks that `cuda/distances_compare_bricks.cuh` describes.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Bricks {
    pub packing: Packing,
    pub keys: KeySet,
    /// The slots that are in use.
    pub used: Ptr<u32>,
    /// By slot: 32 words of voxels, and 32 of edge voxels or surface elements. An empty brick follows the last.
    pub masks: Ptr<u32>,
    pub surfaces: Ptr<u32>,
    /// By slot and side: the x, y and z that occur in the surface, as a byte of flags each.
    pub extents: Ptr<u32>,
    /// From a row's slot to the row.
    pub row_numbers: Ptr<u32>,
    pub row_names: Ptr<RowName>,
    pub census: Ptr<Census>,
    pub surface: Surface,
    pub unused: u32,
}

/// One map of a batch, cut into tiles: a few bricks' places side by side.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Tiles {
    /// The first channel of the first item, with the span of them all.
    pub map: Volume,
    pub item_stride: i64,
    pub channel_stride: i64,
    pub along_x: Divisor,
    pub along_y: Divisor,
    pub along_z: Divisor,
    pub channels: Divisor,
    pub count: u32,
    /// Whether each line starts at a multiple of 8 bytes.
    pub is_aligned: u32,
    pub side: u64,
    pub census: Ptr<Census>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct IgnoreParams {
    /// Of the reference, or of an ignored channel.
    pub tiles: Tiles,
    pub has_channels: u64,
    pub label: i64,
    /// For each place in C order, and each lane, the ignored voxels of its two lines. They start at 0.
    pub ignored: Ptr<u16>,
}

/// Says that a label or channel belongs to a chosen row.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Choice {
    pub key: i64,
    pub name: i64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ReadParams {
    pub tiles: Tiles,
    pub bricks: Bricks,
    /// A name's slot in `names` and an item make a key in `rows`.
    pub names: KeySet,
    pub rows: KeySet,
    /// Null if nothing is ignored.
    pub ignored: Ptr<u16>,
    /// Ascending.
    pub choices: Ptr<Choice>,
    pub choice_count: u32,
    /// If not, each label other than 0 has a row.
    pub has_choices: u32,
    pub has_channels: u32,
    /// Whether the label 0 belongs to a row.
    pub wants_zero: u32,
}

/// The offsets (±z, ±y, ±x), which are all of one length. The first two are in words of a window.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Move {
    pub z_plus_y: i32,
    pub z_minus_y: i32,
    pub x: u32,
    pub unused: u32,
}

/// What follows from one spacing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Scale {
    /// In the caller's axis order.
    pub steps: [f64; 3],
    /// Along z, y and x, as shares of the longest.
    pub rough_steps: [f32; 3],
    /// The shortest distances that there are, from 0.
    pub rungs: u32,
    pub rung_distances: [f64; MOST_RUNGS as usize],
    /// A rung's moves end here, and start where those of the rung before end. Rung 0 has none.
    pub move_ends: [u32; MOST_RUNGS as usize],
}

/// What the near search counts for a direction. All start at 0.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct NearCounts {
    pub rung_weights: [u64; MOST_RUNGS as usize],
    pub voxels: u64,
    /// Of the voxels' z, y and x.
    pub index_sums: [u64; 3],
    /// Only on side 0.
    pub overlap: u64,
}

/// What the searches find out about a direction. All start at 0.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Findings {
    /// The highest rung that has a point, above the `precedence` of the first point on it.
    pub near_worst: u64,
    /// The bits of the greatest distance in the far search, and the `precedence` of the first point at it.
    pub far_max: u64,
    pub far_worst: u64,
    pub far_points: u32,
    /// Where its part of [`Values`] starts, and how many values it has there.
    pub first_value: u32,
    pub values: u32,
    pub unused: u32,
}

/// A point that is left for the far search.
#[derive(Clone, Copy, NoUninit)]
#[repr(C, align(4))]
pub struct FarPoint {
    /// Its word and bit in the brick.
    pub word: u8,
    pub bit: u8,
    /// Of a surface element.
    pub code: u8,
    /// Whether the other side has it too, which puts it at distance 0.
    pub is_shared: u8,
}

/// Up to 32 far points of one side of one brick.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Packet {
    pub slot: u32,
    pub first: u32,
    pub count: u16,
    pub side: u16,
}

/// How much of each list of the far search is in use. All start at 0.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Lengths {
    pub points: u32,
    pub packets: u32,
    pub values: u32,
}

/// What all kernels share once the bricks are counted.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Search {
    pub bricks: Bricks,
    pub brick_count: u32,
    pub directions: u32,
    pub metric: Metric,
    /// One for all items, or one for each.
    pub scale_count: u32,
    pub scales: Ptr<Scale>,
    /// For each scale, the weight of a surface element by its code. Null if each point weighs 1.
    pub weights: Ptr<u64>,
    /// By copy, then direction. Warps add to different copies, so that a large label is no hot address.
    pub near_counts: Ptr<NearCounts>,
    pub copies: u64,
    pub findings: Ptr<Findings>,
    pub points: Ptr<FarPoint>,
    /// Of each far point. Infinite where the other mask is empty.
    pub distances: Ptr<f64>,
    pub packets: Ptr<Packet>,
    pub lengths: Ptr<Lengths>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct NearParams {
    pub search: Search,
    pub moves: Ptr<Move>,
    /// Leaves every point to the far search, which gives each one's distance.
    pub lists_all: u64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct FarParams {
    pub search: Search,
    pub nodes: KeySet,
    /// By node's slot and side: a flag for each child that holds a part of the surface. They start at 0.
    pub children: Ptr<u64>,
}

/// A distance, and the weight of the points at it.
#[derive(Clone, Copy, NoUninit)]
#[repr(C, align(16))]
pub struct Value {
    /// One more than the distance's bits, or 0 in a free slot.
    pub key: u64,
    pub weight: u64,
}

/// The distinct distances of the far points. Each direction has a part of both arrays.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Values {
    /// A hash table.
    pub table: Ptr<Value>,
    /// Its slots that are in use.
    pub used: Ptr<u32>,
}

/// A point, for a caller who wants them all.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Kept {
    pub index: u64,
    pub distance: f64,
    pub direction: u32,
    pub code: u32,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct TallyParams {
    pub search: Search,
    pub values: Values,
    /// For each far point, or null.
    pub kept: Ptr<Kept>,
}

/// The largest distance that is within the tolerance of the rows that have a name.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Limit {
    pub key: i64,
    pub distance: f64,
}

/// A direction's results, as in [`Directed`](crate::model::distances::compare::Directed).
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Summary {
    pub voxels: u64,
    /// Along z, y and x.
    pub index_sums: [u64; 3],
    pub overlap: u64,
    pub weight: u64,
    pub within: u64,
    pub sum: f64,
    pub max: f64,
    /// The `precedence` of each. There is no partner where `max` is 0.
    pub worst: u64,
    pub partner: u64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct SummaryParams {
    pub search: Search,
    pub values: Values,
    /// Ascending.
    pub limits: Ptr<Limit>,
    pub limit_count: u64,
    /// For rows that `limits` does not name.
    pub usual_limit: f64,
    pub summaries: Ptr<Summary>,
    pub percentiles: Ptr<f64>,
    pub percentile_count: u32,
    pub rule: PercentileRule,
    /// In each row: its two directions, and perhaps both together.
    pub samples: u64,
    /// By row, sample and percentile: the distances at the two ranks that it lies between.
    pub ranked: Ptr<f64>,
}
