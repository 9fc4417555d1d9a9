// What the distance transform and the morphological distance share.
#pragma once

#include "volume.cuh"

// As FAR in src/model/transform.rs: nothing to reach. One more still fits.
constexpr u32 kFar = 0x7FFFFFFF;

// As MaskParams in src/gpu/transform.rs.
struct Mask {
  Volume labels;
  i64 label;
  i64 others;  // 1: the voxels that do not hold the label
  u64* bad;

  __device__ bool holds(i64 i, i64 j, i64 k) const {
    return (load_label(labels, offset_of(labels, i, j, k), bad) == label) != bool(others);
  }
};

// A count of voxels, kept in the first four bytes of an element of any wider type.
__device__ inline u32& count_at(const Volume& counts, i64 offset) {
  return reinterpret_cast<u32*>(counts.data)[offset * (counts.element_bytes / 4)];
}

// The lines of a volume along axis 0 or 1, numbered so that neighbouring threads touch neighbouring elements.
struct Lines {
  int axis;
  i64 count, length, width;

  __device__ Lines(const Volume& volume, int axis)
      : axis(axis),
        count((axis == 0 ? volume.shape[1] : volume.shape[0]) * volume.shape[2]),
        length(axis == 0 ? volume.shape[0] : volume.shape[1]),
        width(volume.shape[2]) {}

  __device__ i64 first(const Volume& volume, i64 line) const {
    return line / width * (axis == 0 ? volume.stride[1] : volume.stride[0]) + line % width * volume.stride[2];
  }

  __device__ i64 stride(const Volume& volume) const { return axis == 0 ? volume.stride[0] : volume.stride[1]; }
};
