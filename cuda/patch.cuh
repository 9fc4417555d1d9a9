// What the patch kernels share: tensors of four axes, their tiles, and reading a window with its padding.
#pragma once

#include "volume.cuh"

constexpr int kThreads = 256;

// As Tensor in src/gpu/patch.rs. In a stack of patches, this is the first.
struct Tensor {
  void* data;
  DType dtype;
  i32 element_bytes;
  i64 shape[4];
  i64 stride[4];
  i64 next;  // elements from one patch of a stack to the next

  // For load_bits and store_bits.
  __device__ Volume elements() const { return {static_cast<u8*>(data), dtype, element_bytes, {}, {}, {}}; }
};

struct Point {
  i64 at[4];

  __device__ i64 offset_in(const Tensor& tensor) const {
    return at[0] * tensor.stride[0] + at[1] * tensor.stride[1] + at[2] * tensor.stride[2] + at[3] * tensor.stride[3];
  }
};

// The part of a box that a block takes at a time.
struct Tile {
  i64 box;
  Point corner;
  u32 size[4];

  __device__ u32 rows() const { return size[0] * size[1] * size[2]; }

  __device__ Point point(u32 row, u32 column) const {
    const u32 plane = row / size[2], outer = plane / size[1];
    return {{corner.at[0] + outer, corner.at[1] + (plane - outer * size[1]), corner.at[2] + (row - plane * size[2]),
             corner.at[3] + column}};
  }
};

// Boxes of one size, each cut into tiles. As Tiling in src/gpu/patch.rs.
struct Tiling {
  i64 size[4];
  i64 tile[4];
  i64 counts[4];  // tiles on each axis
  i64 tasks;      // tiles in all the boxes

  __device__ Tile operator[](i64 task) const {
    Tile found;
#pragma unroll
    for (int axis = 3; axis >= 0; --axis) {
      const i64 rest = counts[axis] == 1 ? task : task / counts[axis];
      found.corner.at[axis] = (task - rest * counts[axis]) * tile[axis];
      found.size[axis] = u32(min(tile[axis], size[axis] - found.corner.at[axis]));
      task = rest;
    }
    found.box = task;
    return found;
  }
};

// As Pad in src/model/pad.rs.
enum Pad : i32 { kConstant, kEdge, kWrap, kReflect, kSymmetric };

struct Window {
  Point start;
  i64 is_filler;
};

// N neighbours in a row, which move in one access.
template <class T, int N>
struct alignas(N * sizeof(T)) Pack {
  T values[N];
};

// The voxel that stands in for an index outside an axis, in any mode but kConstant.
__device__ __noinline__ inline i64 map_outside(Pad pad, i64 index, i64 length) {
  if (pad == kEdge || length == 1) return index < 0 ? 0 : length - 1;
  const i64 period = pad == kWrap ? length : pad == kReflect ? 2 * length - 2 : 2 * length;
  i64 phase = index % period;
  if (phase < 0) phase += period;
  return phase < length ? phase : period - phase - (pad == kSymmetric);
}

// As Source in src/gpu/patch.rs.
struct Source {
  Tensor image;
  const Window* windows;
  u64 fill;
  Pad pad;

  // Moves an index into the image. False if it takes the fill instead.
  __device__ bool map(int axis, i64& index) const {
    if (u64(index) < u64(image.shape[axis])) return true;
    if (pad != kConstant) index = map_outside(pad, index, image.shape[axis]);
    return pad != kConstant;
  }

  // The N elements of a window from `point` along the last axis.
  template <class T, int N>
  __device__ Pack<T, N> read(const Window& window, const Point& point) const {
    const T* row = reinterpret_cast<const T*>(image.data);
    bool real = !window.is_filler;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      i64 index = window.start.at[axis] + point.at[axis];
      real = real && map(axis, index);
      if (real) row += index * image.stride[axis];
    }
    const i64 first = window.start.at[3] + point.at[3];
    Pack<T, N> pack;
    if (real && first >= 0 && first + N <= image.shape[3]) {
      if constexpr (N > 1) {
        if (image.stride[3] == 1 && read_wide(row, first, pack)) return pack;
      }
#pragma unroll
      for (int i = 0; i < N; ++i) pack.values[i] = __ldg(row + (first + i) * image.stride[3]);
      return pack;
    }
#pragma unroll
    for (int i = 0; i < N; ++i) {
      i64 index = first + i;
      pack.values[i] = real && map(3, index) ? __ldg(row + index * image.stride[3]) : T(fill);
    }
    return pack;
  }

  // Reads 16 adjacent bytes in one load if they are aligned. Narrow elements that are not come from the five aligned
  // words around them, where those lie within the row.
  template <class T, int N>
  __device__ bool read_wide(const T* row, i64 first, Pack<T, N>& pack) const {
    const u64 address = reinterpret_cast<u64>(row + first);
    uint4 words;
    if (address % 16 == 0) {
      words = __ldg(reinterpret_cast<const uint4*>(address));
    } else if (sizeof(T) < 4 && first >= 4 && first + N + 4 <= image.shape[3]) {
      const u32* around = reinterpret_cast<const u32*>(address / 4 * 4);
      const u32 a = __ldg(around), b = __ldg(around + 1), c = __ldg(around + 2), d = __ldg(around + 3);
      const u32 shift = 8 * u32(address % 4);
      words = make_uint4(__funnelshift_r(a, b, shift), __funnelshift_r(b, c, shift), __funnelshift_r(c, d, shift),
                         __funnelshift_r(d, __ldg(around + 4), shift));
    } else {
      return false;
    }
    memcpy(&pack, &words, sizeof(words));
    return true;
  }
};
