// Masks as sparse bricks of bits.
//
// A brick holds both sides of one row at one place of 8 x 8 x 8 voxels, and exists only where that row has voxels. It
// is 32 words, so a warp takes a brick and each lane a word. Word 4 z + y holds the lines (z, y) and (z, y + 4), as a
// byte for each side with a bit for each x:
//
//   bits    31..24         23..16          15..8      7..0
//           ref, y + 4     pred, y + 4     ref, y     pred, y
#pragma once

#include "collective.cuh"
#include "distances_compare_keys.cuh"

constexpr int kWarps = COMPARE_THREADS / kWarpSize;

__device__ inline u32 side_bits(int side) { return 0x00FF00FFu << 8 * side; }
__device__ inline u32 swap_sides(u32 word) { return __byte_perm(word, 0, 0x2301); }
__device__ inline int lowest_bit(u32 word) { return __ffs(word) - 1; }
__device__ inline int highest_bit(u32 word) { return 31 - __clz(word); }

// A position or an offset.
struct Voxel {
  int z, y, x;

  __device__ Voxel operator+(Voxel by) const { return {z + by.z, y + by.y, x + by.x}; }
};

__device__ inline Voxel voxel_in_brick(int word, int bit) { return {word / 4, word % 4 + bit / 16 * 4, bit % 8}; }

// Both corners belong to it.
struct Box {
  Voxel low, high;
};

// How far apart two boxes are along each axis.
__device__ inline Voxel gaps_between(const Box& a, const Box& b) {
  return {max(max(a.low.z - b.high.z, b.low.z - a.high.z), 0), max(max(a.low.y - b.high.y, b.low.y - a.high.y), 0),
          max(max(a.low.x - b.high.x, b.low.x - a.high.x), 0)};
}

// The extent of one side of a brick, from each lane's word. See Bricks::extents.
__device__ inline u32 extent_of(u32 word, int side) {
  const u32 first = word >> 8 * side & 0xFF, second = word >> (8 * side + 16) & 0xFF;
  const Voxel at = voxel_in_brick(lane_index(), 0);
  const u32 ys = (u32(first != 0) | u32(second != 0) << 4) << at.y;
  return warp_reduce(first | second | ys << 8 | u32(ys != 0) << (16 + at.z), Or());
}

// For an extent other than 0.
__device__ inline Box box_of(Voxel origin, u32 extent) {
  const u32 zs = extent >> 16, ys = extent >> 8 & 0xFF, xs = extent & 0xFF;
  return {origin + Voxel{lowest_bit(zs), lowest_bit(ys), lowest_bit(xs)},
          origin + Voxel{highest_bit(zs), highest_bit(ys), highest_bit(xs)}};
}

// What to add to a brick's key to go `by` bricks further.
__device__ inline u64 key_step(const Packing& packing, Voxel by) {
  return (u64(by.z) << packing.z_shift) + (u64(by.y) << packing.y_shift) + u64(by.x);
}

// `place` counts bricks.
__device__ inline u64 brick_key(const Packing& packing, u32 row_slot, Voxel place) {
  return (u64(row_slot) << packing.row_shift) + key_step(packing, place + Voxel{1, 1, 1});
}

// A brick, and what its key says.
struct Brick {
  u32 slot;
  u64 key;
  u32 row_slot, row;
  Voxel origin;  // its first voxel

  __device__ Brick(const Bricks& bricks, u32 slot) : slot(slot), key(__ldg(bricks.keys.keys + slot)) {
    const Packing& packing = bricks.packing;
    const auto field = [this](u32 from, u32 to) { return 8 * (int(u32(key >> from) & ((1u << (to - from)) - 1)) - 1); };
    origin = {field(packing.z_shift, packing.row_shift), field(packing.y_shift, packing.z_shift),
              field(0, packing.y_shift)};
    row_slot = u32(key >> packing.row_shift);
    row = __ldg(bricks.row_numbers + row_slot);
  }

  __device__ u32 direction(int side) const { return 2 * row + side; }
};

// Where this lane's word of a brick is, in Bricks::masks or Bricks::surfaces.
__device__ inline u64 word_offset(u32 slot) { return u64(slot) * kWarpSize + lane_index(); }

// Those two end in one more brick, which is empty.
__device__ inline u32 empty_slot(const Bricks& bricks) { return bricks.keys.slots; }

// One side of one slice of a brick, as any lane can read it.
struct Slice {
  u32 low, high;  // a byte for each line

  __device__ Slice(const u32* words, u32 slot, int z, int side) {
    const uint4 four = __ldg(reinterpret_cast<const uint4*>(words + u64(slot) * kWarpSize) + z);
    const u32 of_side = 0x6240 + 0x1111 * side;
    const u32 lines_0145 = __byte_perm(four.x, four.y, of_side), lines_2367 = __byte_perm(four.z, four.w, of_side);
    low = __byte_perm(lines_0145, lines_2367, 0x5410);
    high = __byte_perm(lines_0145, lines_2367, 0x7632);
  }

  __device__ u32 line(int y) const { return __byte_perm(low, high, y) & 0xFF; }
};

// The points that are measured. One that the other side has too is at distance 0.
__device__ inline u32 points_among(const Bricks& bricks, u32 mask, u32 surface) {
  return bricks.surface == Surface::Solid ? mask : surface;
}

constexpr u64 kLastIndex = (1ull << INDEX_BITS) - 1;

__device__ inline u64 index_of(const Packing& packing, Voxel at) {
  return u64(at.z) << packing.index_shifts[0] | u64(at.y) << packing.index_shifts[1] |
         u64(at.x) << packing.index_shifts[2];
}

// Greatest for the voxel that is first in the caller's C order, so that a maximum which starts at 0 finds that one.
__device__ inline u64 precedence(const Packing& packing, Voxel at) { return kLastIndex - index_of(packing, at); }

__device__ inline Voxel voxel_with_precedence(const Packing& packing, u64 precedence) {
  const u64 index = kLastIndex - precedence;
  const auto field = [&](int axis) { return int(index >> packing.index_shifts[axis] & packing.index_masks[axis]); };
  return {field(0), field(1), field(2)};
}

// Raises a word that many warps raise to the greatest `value` in this one. Few get as far as the atomic.
__device__ inline void raise_to_greatest(u64* word, u64 value) {
  value = warp_reduce(value, Max());
  if (lane_index() == 0 && value > load_relaxed(word)) atomicMax(word, value);
}
