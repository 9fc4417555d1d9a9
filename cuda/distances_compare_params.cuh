// Generated from src/gpu/distances/compare/params.rs (checksum cc44807b).
// Do not edit: run `make cuda-params`.
#pragma once

#include "params.cuh"

constexpr const u32 COMPARE_THREADS = 128;

constexpr const u32 SUMMARY_THREADS = 512;

// A warp reads this many bytes of each line of a map at a time, or 8 elements if that is more.
constexpr const u32 TILE_BYTES = 32;

// How far a window reaches beyond its brick, in voxels.
constexpr const u32 WINDOW_REACH = 4;

// Words from one slice of a window to the next: 16 lines, and padding that gives each lane a bank of its own.
constexpr const u32 WINDOW_SLICE = 20;

// The most distinct distances that the near search tries: one for each lane.
constexpr const u32 MOST_RUNGS = 32;

// The bits that a voxel's packed index may take.
constexpr const u32 INDEX_BITS = 58;

// The bits that a tree node's key adds to a brick's.
constexpr const u32 LEVEL_BITS = 4;

// A choice among the options.
enum class PercentileRule : i32 {
  // Interpolate between the two nearest ranks.
  Linear = 1,
  // Take the first distance whose share of the points reaches the percentile.
  Step = 2,
};

// A choice among the options.
enum class Surface : i32 {
  // Voxels with a face neighbour outside the mask or the image.
  Edges = 1,
  // Voxel corners on the mask's boundary, weighted by area.
  Elements = 2,
  // Every voxel of the mask.
  Solid = 3,
};

// A hash table of keys other than 0. Data that belongs to a key is kept by slot, in arrays beside it.
struct KeySet {
  // They start at 0.
  Ptr<u64> keys;
  u32 slots;
  // The most slots that are tried for one key.
  u32 patience;
};

// How positions are packed into numbers.
struct Packing {
  // The caller's number for z, y and x.
  u32 axes[3];
  // A 2D image has no neighbours along z.
  u32 is_flat;
  // A brick's key has bit fields for its row's slot, and for its position plus one along z, y and x. Adding or
  // taking a step then gives a neighbour's key, and never another row's.
  u32 row_shift;
  u32 z_shift;
  u32 y_shift;
  // Of a tree whose leaves are bricks, and whose nodes have 4 x 4 x 4 children.
  u32 levels;
  // A voxel's index has bit fields for z, y and x, placed so that indices sort in the caller's C order.
  u32 index_shifts[3];
  u32 index_masks[3];
};

struct RowName {
  // The label, or one more than the position of a chosen row.
  i64 name;
  u64 item;
};

// What the host must know before it can make room for the search. All start at 0.
struct Census {
  // For each side, as `bits_to_label` reports it.
  u64 bad[2];
  // How often a side's voxels were offered to a brick, whether or not there was room.
  u64 pieces;
  // The points of all masks, and those of them that are not at distance 0.
  u64 points;
  u64 apart;
  u32 bricks;
  u32 rows;
  // Not 0 if a key found no slot. Only `bad` and `pieces` are then complete.
  u64 is_full;
};

// Every row's masks, as the bricks that `cuda/distances_compare_bricks.cuh` describes.
struct Bricks {
  Packing packing;
  KeySet keys;
  // The slots that are in use.
  Ptr<u32> used;
  // By slot: 32 words of voxels, and 32 of edge voxels or surface elements. An empty brick follows the last.
  Ptr<u32> masks;
  Ptr<u32> surfaces;
  // By slot and side: the x, y and z that occur in the surface, as a byte of flags each.
  Ptr<u32> extents;
  // From a row's slot to the row.
  Ptr<u32> row_numbers;
  Ptr<RowName> row_names;
  Ptr<Census> census;
  Surface surface;
  u32 unused;
};

// One map of a batch, cut into tiles: a few bricks' places side by side.
struct Tiles {
  // The first channel of the first item, with the span of them all.
  Volume map;
  i64 item_stride;
  i64 channel_stride;
  Divisor along_x;
  Divisor along_y;
  Divisor along_z;
  Divisor channels;
  u32 count;
  // Whether each line starts at a multiple of 8 bytes.
  u32 is_aligned;
  u64 side;
  Ptr<Census> census;
};

struct IgnoreParams {
  // Of the reference, or of an ignored channel.
  Tiles tiles;
  u64 has_channels;
  i64 label;
  // For each place in C order, and each lane, the ignored voxels of its two lines. They start at 0.
  Ptr<u16> ignored;
};

// Says that a label or channel belongs to a chosen row.
struct Choice {
  i64 key;
  i64 name;
};

struct ReadParams {
  Tiles tiles;
  Bricks bricks;
  // A name's slot in `names` and an item make a key in `rows`.
  KeySet names;
  KeySet rows;
  // Null if nothing is ignored.
  Ptr<u16> ignored;
  // Ascending.
  Ptr<Choice> choices;
  u32 choice_count;
  // If not, each label other than 0 has a row.
  u32 has_choices;
  u32 has_channels;
  // Whether the label 0 belongs to a row.
  u32 wants_zero;
};

// The offsets (±z, ±y, ±x), which are all of one length. The first two are in words of a window.
struct alignas(16) Move {
  i32 z_plus_y;
  i32 z_minus_y;
  u32 x;
  u32 unused;
};

// What follows from one spacing.
struct Scale {
  // In the caller's axis order.
  double steps[3];
  // Along z, y and x, as shares of the longest.
  float rough_steps[3];
  // The shortest distances that there are, from 0.
  u32 rungs;
  double rung_distances[MOST_RUNGS];
  // A rung's moves end here, and start where those of the rung before end. Rung 0 has none.
  u32 move_ends[MOST_RUNGS];
};

// What the near search counts for a direction. All start at 0.
struct NearCounts {
  u64 rung_weights[MOST_RUNGS];
  u64 voxels;
  // Of the voxels' z, y and x.
  u64 index_sums[3];
  // Only on side 0.
  u64 overlap;
};

// What the searches find out about a direction. All start at 0.
struct Findings {
  // The highest rung that has a point, above the `precedence` of the first point on it.
  u64 near_worst;
  // The bits of the greatest distance in the far search, and the `precedence` of the first point at it.
  u64 far_max;
  u64 far_worst;
  u32 far_points;
  // Where its part of [`Values`] starts, and how many values it has there.
  u32 first_value;
  u32 values;
  u32 unused;
};

// A point that is left for the far search.
struct alignas(4) FarPoint {
  // Its word and bit in the brick.
  u8 word;
  u8 bit;
  // Of a surface element.
  u8 code;
  // Whether the other side has it too, which puts it at distance 0.
  u8 is_shared;
};

// Up to 32 far points of one side of one brick.
struct Packet {
  u32 slot;
  u32 first;
  u16 count;
  u16 side;
};

// How much of each list of the far search is in use. All start at 0.
struct Lengths {
  u32 points;
  u32 packets;
  u32 values;
};

// What all kernels share once the bricks are counted.
struct Search {
  Bricks bricks;
  u32 brick_count;
  u32 directions;
  Metric metric;
  // One for all items, or one for each.
  u32 scale_count;
  Ptr<Scale> scales;
  // For each scale, the weight of a surface element by its code. Null if each point weighs 1.
  Ptr<u64> weights;
  // By copy, then direction. Warps add to different copies, so that a large label is no hot address.
  Ptr<NearCounts> near_counts;
  u64 copies;
  Ptr<Findings> findings;
  Ptr<FarPoint> points;
  // Of each far point. Infinite where the other mask is empty.
  Ptr<double> distances;
  Ptr<Packet> packets;
  Ptr<Lengths> lengths;
};

struct NearParams {
  Search search;
  Ptr<Move> moves;
  // Leaves every point to the far search, which gives each one's distance.
  u64 lists_all;
};

struct FarParams {
  Search search;
  KeySet nodes;
  // By node's slot and side: a flag for each child that holds a part of the surface. They start at 0.
  Ptr<u64> children;
};

// A distance, and the weight of the points at it.
struct alignas(16) Value {
  // One more than the distance's bits, or 0 in a free slot.
  u64 key;
  u64 weight;
};

// The distinct distances of the far points. Each direction has a part of both arrays.
struct Values {
  // A hash table.
  Ptr<Value> table;
  // Its slots that are in use.
  Ptr<u32> used;
};

// A point, for a caller who wants them all.
struct Kept {
  u64 index;
  double distance;
  u32 direction;
  u32 code;
};

struct TallyParams {
  Search search;
  Values values;
  // For each far point, or null.
  Ptr<Kept> kept;
};

// The largest distance that is within the tolerance of the rows that have a name.
struct Limit {
  i64 key;
  double distance;
};

// A direction's results, as in [`Directed`](crate::model::distances::compare::Directed).
struct Summary {
  u64 voxels;
  // Along z, y and x.
  u64 index_sums[3];
  u64 overlap;
  u64 weight;
  u64 within;
  double sum;
  double max;
  // The `precedence` of each. There is no partner where `max` is 0.
  u64 worst;
  u64 partner;
};

struct SummaryParams {
  Search search;
  Values values;
  // Ascending.
  Ptr<Limit> limits;
  u64 limit_count;
  // For rows that `limits` does not name.
  double usual_limit;
  Ptr<Summary> summaries;
  Ptr<double> percentiles;
  u32 percentile_count;
  PercentileRule rule;
  // In each row: its two directions, and perhaps both together.
  u64 samples;
  // By row, sample and percentile: the distances at the two ranks that it lies between.
  Ptr<double> ranked;
};
