// Masks as sparse 8x8x8 bit bricks, for every row of a comparison at once. The twins are in src/gpu/compare.
//
// z, y and x are the axes in memory order. A brick holds one row's voxels at one place, and has two halves: half
// 2 * brick is the prediction's, and the next the reference's. A half is 8 words: word z, byte y, bit x. Direction
// 2 * row starts from the prediction, and the next from the reference.
#pragma once

#include "params.cuh"

constexpr int kThreads = 256;
constexpr u32 kAbsent = 0xFFFFFFFF;
constexpr u64 kEachByte = 0x0101010101010101;

// The first slot to try for `key`.
__device__ inline u64 home_slot(u64 key, u64 slots) {
  key *= 0x9E3779B97F4A7C15;
  return __umul64hi((key ^ key >> 32) * 0xD6E8FEB86659FD93, slots);
}

// Puts `key` in `*slot` if that is 0, and gives what was there.
__device__ inline u64 claim(u64* slot, u64 key) {
  const u64 held = load_relaxed(slot);
  return held ? held : atomicCAS(slot, 0, key);
}

// Numbers distinct keys other than 0, in no fixed order. One launch adds them, and later ones look them up.
struct Directory {
  u64* slot_keys;  // at least one stays 0
  u32* slot_numbers;
  u64 slots;
  u64* keys;  // by number
  u64* count;

  __device__ u64 after(u64 slot) const { return slot + 1 == slots ? 0 : slot + 1; }

  __device__ void add(u64 key) const {
    for (u64 slot = home_slot(key, slots);; slot = after(slot)) {
      const u64 held = claim(slot_keys + slot, key);
      if (held == 0) {
        const u64 number = atomicAdd(count, 1);
        slot_numbers[slot] = u32(number);
        keys[number] = key;
      }
      if (held == 0 || held == key) return;
    }
  }

  __device__ u32 find(u64 key) const {
    for (u64 slot = home_slot(key, slots);; slot = after(slot)) {
      const u64 held = slot_keys[slot];
      if (held == 0) return kAbsent;  // also for the key 0
      if (held == key) return slot_numbers[slot];
    }
  }
};

struct Voxel {
  int z, y, x;

  // `place` is z * 64 + y * 8 + x.
  __device__ Voxel plus(int place) const { return {z + (place >> 6), y + (place >> 3 & 7), x + (place & 7)}; }
};

// A brick's key has bit fields for its row, and for its position plus one along each axis. Adding or taking a step
// then gives a neighbour's key, and never another row's.
struct Frame {
  u64 c_strides[3];  // of a grid one longer than the image on each axis, in the caller's C order
  i32 axes[3];       // the caller's number for z, y and x
  i32 flat;          // a 2D image has no neighbours along z
  i32 row_shift, z_shift, y_shift;
  i32 levels;  // of an octree whose leaves are bricks

  __device__ u64 z_step() const { return 1ull << z_shift; }
  __device__ u64 y_step() const { return 1ull << y_shift; }
  __device__ u64 key(u64 z, u64 y, u64 x) const { return (z + 1) << z_shift | (y + 1) << y_shift | (x + 1); }

  __device__ Voxel origin(u64 key) const {
    const auto field = [key](int from, int to) { return 8 * (int((key & ((1ull << to) - 1)) >> from) - 1); };
    return {field(z_shift, row_shift), field(y_shift, z_shift), field(0, y_shift)};
  }

  __device__ u64 c_index(Voxel at) const { return at.z * c_strides[0] + at.y * c_strides[1] + at.x * c_strides[2]; }
};

// As Surface in src/model/compare/convention.rs.
enum Model : i64 { kEdges, kElements, kSolid };

struct Bricks {
  Frame frame;
  Directory directory;
  i64 halves;
  Model model;
  u64* masks;     // 8 words for each half
  u64* surfaces;  // likewise: the edge voxels or surface elements
  u32* extents;   // for each half's surface, the z, y and x that occur: a byte of flags each, x lowest

  __device__ u64 key(u32 half) const { return directory.keys[half / 2]; }
  __device__ Voxel origin(u32 half) const { return frame.origin(key(half)); }
  __device__ u64 direction(u32 half) const { return 2 * (key(half) >> frame.row_shift) + half % 2; }
  __device__ const u64* surface(u32 half) const { return surfaces + 8ull * half; }
  // The points that are measured. One that the other half has too is at distance 0.
  __device__ const u64* points(u32 half) const { return (model == kSolid ? masks : surfaces) + 8ull * half; }
};

// A point whose distance is searched for.
struct __align__(8) Point {
  u32 half;
  u16 place;
  u16 code;  // of a surface element, else 0
};

// Where the host put one direction's data. Both lists are in order of direction, without gaps.
struct Plan {
  u64 first_point, points;
  u64 first_slot, slots;
};

// A bit for each byte that is not 0.
__device__ inline u32 rows_in(u64 word) {
  const u64 high = (((word & kEachByte * 0x7F) + kEachByte * 0x7F) | word) & kEachByte * 0x80;
  return u32(high * 0x0002040810204081 >> 56);
}

// The union of the bytes.
__device__ inline u32 columns_in(u64 word) {
  u32 folded = u32(word) | u32(word >> 32);
  folded |= folded >> 16;
  return (folded | folded >> 8) & 0xFF;
}

__device__ inline int lowest_bit(u64 word) { return __ffsll(i64(word)) - 1; }
