// A volume in tiles of one slice each. A block takes a tile, and a thread a strip of 8 voxels in each of 8 rows, so
// that a warp's loads are wide and adjacent, and a thread seldom sees its label change.
#pragma once

#include "volume.cuh"

constexpr int kTileThreads = 256;
constexpr int kStrip = 8;
constexpr int kRows = 8;

// Calls `body` with a zero of the unsigned type that has `bytes` bytes.
template <class Body>
__device__ inline void with_width(int bytes, Body body) {
  if (bytes == 1) return body(u8());
  if (bytes == 2) return body(u16());
  if (bytes == 4) return body(u32());
  body(u64());
}

template <class T>
struct alignas(sizeof(T) == 1 ? 8 : 16) Strip {
  T values[kStrip];
};

template <class T>
__device__ inline bool holds_strip(const T* address) {
  return reinterpret_cast<uintptr_t>(address) % alignof(Strip<T>) == 0;
}

// `length` voxels of a row. The rest of the strip repeats the last.
template <class T>
__device__ inline Strip<T> load_strip(const Volume& volume, i64 z, i64 y, i64 x, int length) {
  const T* first = reinterpret_cast<const T*>(volume.data) + offset_of(volume, z, y, x);
  if (length == kStrip && volume.stride[2] == 1 && holds_strip(first)) return *reinterpret_cast<const Strip<T>*>(first);
  Strip<T> strip;
#pragma unroll
  for (int i = 0; i < kStrip; ++i) strip.values[i] = __ldg(first + min(i, length - 1) * volume.stride[2]);
  return strip;
}

// The tile's lowest corner.
struct Tile {
  i64 z, y, x;
};

// As Tiling in src/gpu/stats/mod.rs.
struct Tiling {
  i64 count;
  i64 across, down;    // tiles in a slice
  i32 threads_across;  // a power of two
  i32 threads_down;

  __device__ Tile at(i64 tile) const {
    const i64 band = tile / across;
    return {band / down, band % down * threads_down * kRows, tile % across * threads_across * kStrip};
  }

  // Calls `visit(y, x, length)` for this thread's strips.
  template <class Visit>
  __device__ void strips(const Volume& volume, Tile tile, Visit visit) const {
    const i64 top = tile.y + threadIdx.x / threads_across * kRows, x = tile.x + threadIdx.x % threads_across * kStrip;
    if (x >= volume.shape[2]) return;
    const int length = int(min(i64(kStrip), volume.shape[2] - x));
#pragma unroll 1
    for (i64 y = top; y < min(top + kRows, volume.shape[1]); ++y) visit(y, x, length);
  }

  // Calls `visit(bits, y, x, length)` for the runs of equal elements within this thread's strips.
  template <class Visit>
  __device__ void runs(const Volume& volume, Tile tile, Visit visit) const {
    strips(volume, tile, [&](i64 y, i64 x, int length) {
      u32 ends = 1u << (length - 1);
      u64 bits = 0;
      with_width(volume.element_bytes, [&](auto zero) {
        const auto strip = load_strip<decltype(zero)>(volume, tile.z, y, x, length);
        bits = strip.values[0];
#pragma unroll
        for (int i = 1; i < kStrip; ++i) ends |= u32(strip.values[i] != strip.values[i - 1]) << (i - 1);
      });
      for (int start = 0; ends != 0; ends &= ends - 1) {
        if (start > 0) bits = load_bits(volume, offset_of(volume, tile.z, y, x + start));
        const int end = __ffs(int(ends));
        visit(bits, y, x + start, end - start);
        start = end;
      }
    });
  }
};
