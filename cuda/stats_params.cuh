// Generated from src/gpu/stats/params.rs (checksum 98cc880a).
// Do not edit: run `make cuda-params`.
#pragma once

#include "params.cuh"

// Voxels are numbered in C order. Strip `s` is this many from number `s * STRIP`, whatever rows they lie in.
constexpr const u32 STRIP = 32;

constexpr const u32 PLACES_THREADS = 256;

// The voxels that a thread of `pack` copies at a time.
constexpr const u32 PACKED = 8;

// The entries that a warp of `locate` takes at a time.
constexpr const u32 LOCATED = 512;

constexpr const u32 LABELS_THREADS = 256;

// An id from 0 up to here is its own slot. Others are hashed to the slots that follow.
constexpr const u32 DIRECT_SLOTS = 256;

// How many labels a block counts in shared memory.
constexpr const u32 CELLS = 256;

// In place of the start of a label that gets no list.
constexpr const u64 UNLISTED = 18446744073709551615ull;

constexpr const u32 TINY_THREADS = 128;

// The most voxels of a set that one warp sorts. A power of two.
constexpr const u32 TINY = 512;

constexpr const u32 MEASURE_THREADS = 512;

// The ranks that are sought at a time: one for each warp.
constexpr const u64 RANKS = 16;

// The bits that a pass resolves while all ranks share one window.
constexpr const u32 WHOLE_BITS = 13;

// Enough for the nine ranks of the default percentiles to settle a 32-bit key in three passes.
constexpr const u32 BINS = 9216;

constexpr const u32 TALLY_THREADS = 512;

enum class Moments : i32 {
  // The median is not yet known well enough to be the centre.
  Waiting = 0,
  Due = 1,
  Done = 2,
};

// Some voxels of one strip. A list of entries is a set of voxels.
struct alignas(8) Entry {
  u32 strip;
  u32 mask;
};

// An array in C order without gaps, at a multiple of 16 bytes. Its bools are 0 or 1.
struct Dense {
  Ptr<u8> data;
  u64 count;
  DType dtype;
  i32 element_bytes;
};

// What turns a voxel's number into its indices.
struct Shape {
  u32 height;
  u32 width;
  // 2^63 over each, rounded up.
  u64 per_height;
  u64 per_width;
};

// A box that is empty when all zero, and grows by `max` alone.
struct Reach {
  u32 inverted_start[3];
  u32 stop[3];
};

struct PackParams {
  Volume from;
  Shape shape;
  Dense to;
};

// Where one label lies.
struct Location {
  // Of its voxels' indices.
  u64 sums[3];
  Reach reach;
};

struct LocateParams {
  Shape shape;
  Ptr<Entry> entries;
  // Of each label among the entries, and the end of the last.
  Ptr<u64> starts;
  u64 labels;
  // Zero at first.
  Ptr<Location> locations;
};

struct BoxParams {
  Shape shape;
  u32 start[3];
  u32 stop[3];
  u32 first_strip;
  u32 strips;
  // One for each of those strips.
  Ptr<Entry> entries;
};

// One label's totals.
struct Slot {
  u64 voxels;
  // The entries that blocks counted in a cell. They come first in the label's list.
  u32 reserved;
  // Its other entries.
  u32 loose;
};

// A block's share of one label's list.
struct Cell {
  u32 slot;
  u32 first;
};

struct Discovered {
  // Of the hashed ids. Above `room`, the survey is incomplete.
  u64 count;
  // For `ensure_labels`.
  u64 bad;
};

struct SurveyParams {
  Dense labels;
  // The strips of each block: a multiple of its threads, and at most 2^26.
  u32 share;
  // Elements whose bits are below this need no conversion: the bits are the id, and so the slot.
  u32 plain;
  // A hash set of `places` ids, in which 0 is empty. It takes `room` of them.
  Ptr<u64> ids;
  u32 places;
  u32 room;
  Ptr<Discovered> discovered;
  // `DIRECT_SLOTS + places` of them. If null, the survey only counts the ids.
  Ptr<Slot> slots;
  // `CELLS` for each block.
  Ptr<Cell> cells;
  // For each strip, the cell of the label that fills it, or `CELLS`.
  Ptr<u16> fillers;
};

struct ListParams {
  SurveyParams survey;
  // Of each slot's list.
  Ptr<u64> starts;
  Ptr<Entry> entries;
};

// One channel. A key is an unsigned integer of the element's width that sorts as its value.
struct Values {
  Dense array;
  // Turns the bits of a value that is not a negative float into its key.
  u64 flip;
  // The same for bits with the highest set.
  u64 negative_flip;
  // The least and greatest finite key. For floats, the next ones are the infinities.
  u64 finite[2];
};

// What is known of a set. It starts as zeros.
struct Measured {
  // How many values are NaN, minus infinity and plus infinity.
  u64 others[3];
  // The least finite key, inverted, and the greatest.
  u64 extremes[2];
  // Their values.
  double low;
  double high;
  // Of the `Frame` of the sums.
  double centre;
  double scale;
  // For each limb, the sum of its low 32 bits and that of the rest. The limbs of a narrow type are its keys and
  // their squares.
  u64 sums[8];
  // Whether it needs another pass.
  u64 is_pending;
};

// What the next pass over a set does. Each rank that it seeks lies in a window of `1 << width` keys.
struct Stage {
  // The key at which window 0 starts.
  u64 base;
  i32 first_rank;
  i32 width;
  // How many bits of the width it resolves. 0 when all ranks are settled.
  i32 bits;
  // Whether all keys lie in window 0.
  i32 is_whole;
};

struct Window {
  u64 number;
  // Among the window's keys.
  u64 rank;
};

// The state of a set between passes. It starts as zeros.
struct RankSearch {
  Stage stage;
  Window windows[RANKS];
  Moments moments;
  // The tasks that have finished this pass.
  u32 arrived;
};

// A block's part of a set, or all of a tiny one.
struct Task {
  Ptr<Entry> entries;
  u32 entry_count;
  // Of the set. So is all that follows.
  u32 task_count;
  u64 voxels;
  Ptr<Measured> measured;
  // The values at its ranks.
  Ptr<double> ranked;
  Ptr<RankSearch> search;
  // `BINS` counts that its tasks add to. A lone task needs none.
  Ptr<u64> pool;
};

struct MeasureParams {
  Values values;
  Ptr<Task> tasks;
  u64 task_count;
  Ptr<double> percentiles;
  // The median's, and two for each percentile.
  i32 rank_count;
  // The bits that a pass resolves when each rank has its own window.
  i32 window_bits;
};

struct TallyParams {
  Values values;
  Shape shape;
  // If null, every strip whole.
  Ptr<Entry> entries;
  u64 entry_count;
  // The entries of each block: at most 2^26.
  u32 share;
  // May be 0.
  u32 bins;
  // The least and the greatest value that is counted, both finite; the bins per unit of value; and the edges. They
  // are floats if those hold every value of the type, and otherwise doubles.
  Ptr<u8> limits;
  // One for each bin, and then whether any value is off its bin's left edge.
  Ptr<u64> counts;
  // Unless null, it is widened to hold the voxels above 0.
  Ptr<Reach> positive;
};
