// The voxels of a dense array by their numbers: loading them, and finding where they lie.
#pragma once

#include "collective.cuh"
#include "stats_params.cuh"
#include "strip.cuh"

// An element as a register holds it: u32, or u64.
template <class T>
using Widened = decltype(T() + 0u);

// `count` is at most 32.
__device__ inline u32 low_bits(u32 count) { return __funnelshift_lc(~0u, 0, count); }

// The mask of a strip's voxels that come before the array's end.
__device__ inline u32 voxels_of(const Dense& array, u32 strip) {
  const u32 full = u32(array.count / STRIP);
  return strip < full ? ~0u : strip == full ? low_bits(array.count % STRIP) : 0;
}

// `first` is a multiple of N, and lies in the array. Past its end, the last element repeats.
template <class T, int N>
__device__ inline Strip<T, N> load_dense(const Dense& array, u64 first) {
  const T* from = reinterpret_cast<const T*>(array.data) + first;
  if (first + N <= array.count) return Strip<T, N>::aligned(from);
  return Strip<T, N>::gathered(from, 1, int(array.count - first));
}

struct Voxel {
  u32 z, y, x;
};

// The quotients are exact, since the number of voxels times the longest axis is under 2^63.
__device__ inline Voxel voxel_at(const Shape& shape, u64 number) {
  const u64 row = __umul64hi(2 * number, shape.per_width);
  const u32 z = u32(__umul64hi(2 * row, shape.per_height));
  return {z, u32(row) - z * shape.height, u32(number) - u32(row) * shape.width};
}

// Cuts a mask of the voxels from number `first` on into rows. Calls `visit(voxel, part, skipped)` for each row that has
// any: bit 0 of `part` stands for `voxel`, and is bit `skipped` of the mask.
template <class Visit>
__device__ inline void each_row(const Shape& shape, u64 first, u32 mask, Visit visit) {
  Voxel voxel = voxel_at(shape, first);
  for (u32 skipped = 0;;) {
    const u32 length = min(shape.width - voxel.x, STRIP), part = mask & low_bits(length);
    if (part) visit(voxel, part, skipped);
    if (part == mask) return;
    mask >>= length;
    skipped += length;
    voxel = voxel.y + 1 < shape.height ? Voxel{voxel.z, voxel.y + 1, 0} : Voxel{voxel.z + 1, 0, 0};
  }
}

// Widens a box to hold the voxels of a row that `mask` marks, from `voxel` on.
__device__ inline void widen(Reach& reach, Voxel voxel, u32 mask) {
  const u32 start[3] = {voxel.z, voxel.y, voxel.x + __ffs(int(mask)) - 1};
  const u32 stop[3] = {voxel.z + 1, voxel.y + 1, voxel.x + 32 - __clz(int(mask))};
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    reach.inverted_start[axis] = max(reach.inverted_start[axis], ~start[axis]);
    reach.stop[axis] = max(reach.stop[axis], stop[axis]);
  }
}

// Widens a box in global memory by those of a warp's lanes. Few warps change it, so they look before they write.
__device__ inline void widen_by_warp(Reach& total, const Reach& mine) {
  u32 start = 0, stop = 0;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const u32 least = warp_reduce(mine.inverted_start[axis], Max()), most = warp_reduce(mine.stop[axis], Max());
    if (lane_index() == axis) start = least, stop = most;
  }
  const int axis = lane_index();
  if (axis >= 3) return;
  if (start > load_relaxed(&total.inverted_start[axis])) atomicMax(&total.inverted_start[axis], start);
  if (stop > load_relaxed(&total.stop[axis])) atomicMax(&total.stop[axis], stop);
}
