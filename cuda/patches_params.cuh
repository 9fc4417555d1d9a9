// Generated from src/gpu/patches/params.rs (checksum e0a52005).
// Do not edit: run `make cuda-params`.
#pragma once

#include "params.cuh"

constexpr const u32 PATCH_THREADS = 128;

// The widest load or store.
constexpr const u64 PACK_BYTES = 16;

// The rows that a thread reads at once, a pack from each.
constexpr const u64 PACK_ROWS = 8;

// The same for single elements, of which more must be in flight.
constexpr const u64 ELEMENT_ROWS = 16;

// The side of the square that a warp transposes.
constexpr const u64 SQUARE_SIDE = 32;

// The most voxels that a thread stitches at once.
constexpr const u64 RUN_VOXELS = 8;

// The most starts that travel among the parameters, which saves an upload.
constexpr const u64 FEW_STARTS = 32;

// Each coordinate of a filler's start. No real start is that far out.
constexpr const i64 NOWHERE = 1152921504606846976;

// The modes that take each voxel outside the image from the fill, or from a voxel inside.
enum class Pad : i32 {
  Constant = 0,
  Edge = 1,
  Wrap = 2,
  Reflect = 3,
  Symmetric = 4,
};

enum class Listing : i32 {
  Regular = 0,
  Few = 1,
  Many = 2,
};

// The steps of one channel. Each that was not asked for changes nothing.
struct Scaling {
  double low;
  double high;
  double subtract;
  double divide;
};

// A patch that touches a cell.
struct Member {
  // From the corner of the cover's region.
  i64 start[4];
  // The patch's place in the batch; negative if it came earlier.
  i64 slot;
};

struct Point {
  i64 at[4];
};

// An image with four axes, or the first of a stack of them.
struct Tensor {
  Ptr<u8> data;
  DType dtype;
  i32 element_bytes;
  i64 shape[4];
  // In bytes, of any sign.
  i64 stride[4];
  // The bytes from one patch of a stack to the next.
  i64 next;
};

// A divisor of any size, with the `Divisor` fields that serve for dividends below 2^31.
struct Radix {
  i64 value;
  u32 multiplier;
  u32 shift;
};

// Four nested loops, in any order. Iteration `i` is at `i / inner % count * step` on each axis.
struct Loops {
  Radix inner[4];
  Radix count[4];
  i32 step[4];
  i64 iterations;
};

// One axis of a regular grid, on which patch `i` starts at `min(offset + i * stride, last)`.
struct Steps {
  Radix stride;
  i32 offset;
  // The start of the last patch.
  i32 last;
  i32 count;
  // Of a patch.
  i32 size;
};

// Where the windows start. `listing` says which fields hold that.
struct Starts {
  Listing listing;
  // The place of window 0 in a regular grid.
  u32 first;
  // From a place in that grid to an index on each axis.
  Loops indices;
  Steps steps[4];
  Point few[FEW_STARTS];
  Ptr<Point> many;
};

// An image and the windows to read from it. A row runs along the last axis.
struct Source {
  Tensor image;
  // As in `Volume`.
  u64 span[2];
  Starts starts;
  // Of a window.
  i64 size[4];
  // An element, repeated to fill 8 bytes.
  u64 fill;
  // The elements of a row that make one voxel, and are padded as one: more than 1 where channels are interleaved.
  Radix interleaved;
  Pad pad;
  i32 pack_elements;
};

// A task is what a thread reads at once, or a square for a warp. The windows take turns with their tasks.
struct Schedule {
  // The tasks of one window.
  Loops tasks;
  // The tasks of one turn.
  Radix turn;
  Radix windows;
};

struct ExtractParams {
  Source source;
  Tensor out;
  Schedule schedule;
};

// Axis 0 has the channels.
struct ConvertParams {
  ExtractParams extract;
  // One for each channel.
  Ptr<Scaling> scalings;
  // An element of the output's type, in the low bits.
  u64 fill;
};

// Axis 0 has the channels. In `labels` its length is 1.
struct ArgmaxParams {
  Tensor logits;
  Tensor labels;
  Loops voxels;
};

// The sum of one turn. Integers add up to `high * 2^32 + low`, and floats to `real`.
struct Subtotal {
  i64 low;
  i64 high;
  double real;
};

struct ScoreParams {
  Source source;
  Schedule schedule;
  // For each window, one for each of its `turns`.
  Ptr<Subtotal> subtotals;
  i64 turns;
  // Whether a block shares a turn. Otherwise a warp does.
  i32 by_block;
  i32 counts_non_zero;
};

// A `Cover` in device memory.
struct Cells {
  Radix size[4];
  // From a cell to its neighbour on each axis, in `offsets`.
  i64 stride[4];
  Ptr<u64> offsets;
  Ptr<Member> members;
};

// The weights or squared distances along one axis of a patch, in the kernel's float type.
struct Profile {
  // `RUN_VOXELS` of them can be read from any position.
  Ptr<u8> values;
  i32 axis;
  i32 unused;
};

// The axes are in the grid's order, and coordinates count from the corner of `out`. No patch moves along axis 0.
struct StitchParams {
  Tensor patches;
  Tensor out;
  // From a thread to the first voxel of its band.
  Loops bands;
  // For the kernels of regular grids.
  Steps steps[4];
  // The batch's first place in a regular grid, and the one past its last.
  i32 batch[2];
  // For the kernels of listed grids.
  Cells cells;
  // In the order in which they join. The first is for the axis `along`.
  Profile profiles[3];
  // For the table kernels: the float32 weight of each voxel of a patch, with a stride of 0 for the channels.
  Tensor weights;
  u64 fill;
  // The axis of bands and runs, from 1 to 3.
  i32 along;
  // The one before the grid's own. Without channels its length is 1.
  i32 channel_axis;
  // Whether this is the first batch. Otherwise `out` holds the earlier ones.
  i32 is_fresh;
  i32 unused;
};
