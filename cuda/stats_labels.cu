// The passes over a volume: which labels it holds, where each lies, and its intensities sorted by label.
#include "collective.cuh"
#include "stats_strips.cuh"

// As Bounds and Region in src/model/stats/mod.rs.
struct Bounds {
  u32 start[3], stop[3];
};

struct Region {
  i64 label;
  u64 count;
  u64 sums[3];
  Bounds bounds;
};

__device__ inline void widen(Bounds& bounds, int axis, u32 start, u32 stop) {
  if (start < load_relaxed(&bounds.start[axis])) atomicMin(&bounds.start[axis], start);
  if (stop > load_relaxed(&bounds.stop[axis])) atomicMax(&bounds.stop[axis], stop);
}

struct Discovered {
  u64 count;  // of labels other than 0. Above `room`, the list is incomplete
  u64 has_zero;
  u64 bad;
};

struct DiscoverParams {
  Volume labels;
  Tiling tiling;
  u64* table;  // a hash set of 2 * room places, in which 0 is empty
  i64* list;
  u64 room;  // a power of two
  Discovered* found;
};

__device__ inline void insert(const DiscoverParams& p, u64 label) {
  const u64 mixed = (label ^ label >> 32) * 0x9E3779B97F4A7C15;
  for (u64 probe = 0, place = mixed ^ mixed >> 32; probe < 2 * p.room; ++probe, ++place) {
    u64* cell = &p.table[place & (2 * p.room - 1)];
    u64 held = load_relaxed(cell);
    if (held == label || load_relaxed(&p.found->count) > p.room) return;
    if (held == 0 && (held = atomicCAS(cell, 0, label)) == 0) {
      const u64 index = atomicAdd(&p.found->count, 1);
      if (index < p.room) p.list[index] = i64(label);
      return;
    }
    if (held == label) return;
  }
}

MEDVOX_KERNEL(discover, kTileThreads, DiscoverParams p) {
  u64 latest = 0;
  bool has_zero = false;
  for (i64 tile = blockIdx.x; tile < p.tiling.count; tile += gridDim.x) {
    p.tiling.runs(p.labels, p.tiling.at(tile), [&](u64 bits, i64, i64, int) {
      has_zero |= bits == 0;
      if (bits == 0 || bits == latest) return;
      latest = bits;
      const i64 label = bits_to_label(p.labels.dtype, bits, &p.found->bad);
      has_zero |= label == 0;
      if (label != 0) insert(p, u64(label));
    });
  }
  if (__syncthreads_or(has_zero) && threadIdx.x == 0) store_relaxed(&p.found->has_zero, u64(1));
}

// A part is a label's place among the ascending ids.
constexpr u32 kNoPart = ~0u;

struct Parts {
  Volume labels;
  Tiling tiling;
  const i64* ids;
  i64 count;  // at least 1

  __device__ u32 find(u64 bits) const {
    const i64 label =
        is_float(labels.dtype) ? i64(bits_to_value(labels.dtype, bits)) : bits_to_integer(labels.dtype, bits);
    u32 low = 0;
#pragma unroll 1
    for (u32 span = u32(count); span > 1; span -= span / 2) {
      if (__ldg(ids + low + span / 2) <= label) low += span / 2;
    }
    return __ldg(ids + low) == label ? low : kNoPart;
  }

  // Calls `visit(part, y, x, length)` for this thread's runs that belong to a part.
  template <class Visit>
  __device__ void runs(Tile tile, Visit visit) const {
    u64 latest = 0;
    u32 part = find(latest);
    tiling.runs(labels, tile, [&](u64 bits, i64 y, i64 x, int length) {
      if (bits != latest) part = find(latest = bits);
      if (part != kNoPart) visit(part, y, x, length);
    });
  }
};

// A block gathers a tile's totals in this many shared entries. A part whose entry is taken goes to global memory.
constexpr int kEntries = 512;

__device__ inline bool claim(u32* owners, u32 part) {
  u32 owner = load_relaxed(&owners[part % kEntries]);
  if (owner == kNoPart) owner = atomicCAS(&owners[part % kEntries], kNoPart, part);
  return owner == kNoPart || owner == part;
}

struct LocateParams {
  Parts parts;
  Region* regions;
};

// Some voxels of a tile, by their rows and columns within it.
struct Patch {
  u32 count, sums[2], start[2], stop[2];
};

__device__ inline Patch no_patch() { return {0, {0, 0}, {~0u, ~0u}, {0, 0}}; }

__device__ inline void add_patch(Region& region, Tile tile, const Patch& patch) {
  atomicAdd(&region.count, u64(patch.count));
  atomicAdd(&region.sums[0], u64(tile.z * patch.count));
  widen(region.bounds, 0, u32(tile.z), u32(tile.z + 1));
#pragma unroll
  for (int axis = 0; axis < 2; ++axis) {
    const u32 corner = u32(axis == 0 ? tile.y : tile.x);
    atomicAdd(&region.sums[axis + 1], u64(corner) * patch.count + patch.sums[axis]);
    widen(region.bounds, axis + 1, corner + patch.start[axis], corner + patch.stop[axis]);
  }
}

MEDVOX_KERNEL(locate, kTileThreads, LocateParams p) {
  __shared__ u32 owners[kEntries];
  __shared__ Patch patches[kEntries];
  for (i64 index = blockIdx.x; index < p.parts.tiling.count; index += gridDim.x) {
    for (int e = threadIdx.x; e < kEntries; e += kTileThreads) owners[e] = kNoPart, patches[e] = no_patch();
    __syncthreads();
    const Tile tile = p.parts.tiling.at(index);
    u32 open = kNoPart;
    Patch patch = no_patch();
    const auto flush = [&] {
      if (open == kNoPart) return;
      if (!claim(owners, open)) return add_patch(p.regions[open], tile, patch);
      Patch& total = patches[open % kEntries];
      atomicAdd(&total.count, patch.count);
#pragma unroll
      for (int axis = 0; axis < 2; ++axis) {
        atomicAdd(&total.sums[axis], patch.sums[axis]);
        atomicMin(&total.start[axis], patch.start[axis]);
        atomicMax(&total.stop[axis], patch.stop[axis]);
      }
    };
    p.parts.runs(tile, [&](u32 part, i64 y, i64 x, u32 length) {
      if (part != open) flush(), open = part, patch = no_patch();
      const u32 row = u32(y - tile.y), column = u32(x - tile.x);
      patch = {patch.count + length,
               {patch.sums[0] + row * length, patch.sums[1] + column * length + length * (length - 1) / 2},
               {min(patch.start[0], row), min(patch.start[1], column)},
               {row + 1, max(patch.stop[1], column + length)}};
    });
    flush();
    __syncthreads();
#pragma unroll 1
    for (int e = threadIdx.x; e < kEntries; e += kTileThreads) {
      if (owners[e] != kNoPart) add_patch(p.regions[owners[e]], tile, patches[e]);
    }
  }
}

struct GatherParams {
  Parts parts;
  Volume image;
  const u64* starts;  // of each part in `values`, and the end of the last
  u64* taken;         // for each part: the voxels placed so far in shorter runs, and in whole strips
  void* values;
};

// A part's segment is a ring. Whole strips fill it forwards from its first aligned place, so that each is one wide
// store, and shorter runs fill it backwards. `before` voxels of the same kind have been placed.
template <class T>
__device__ inline void place_run(const GatherParams& p, u32 part, u64 before, i64 z, i64 y, i64 x, int length) {
  const u64 start = __ldg(p.starts + part), count = __ldg(p.starts + part + 1) - start, skew = -start % kStrip;
  const u64 first = (skew < count ? skew : 0) + (length == kStrip ? before : count - before - length);
  T* segment = static_cast<T*>(p.values) + start;
  if (length == kStrip && first + kStrip <= count) {
    *reinterpret_cast<Strip<T>*>(segment + first) = load_strip<T>(p.image, z, y, x, kStrip);
    return;
  }
#pragma unroll 1
  for (int i = 0; i < length; ++i) {
    segment[first + i < count ? first + i : first + i - count] = T(load_bits(p.image, offset_of(p.image, z, y, x + i)));
  }
}

// The order within a part varies from run to run. Nothing that is computed from it depends on that.
MEDVOX_HEAVY_KERNEL(gather, kTileThreads, GatherParams p) {
  __shared__ u32 owners[kEntries], counts[kEntries][2];
  __shared__ u64 reserved[kEntries][2];
  for (i64 index = blockIdx.x; index < p.parts.tiling.count; index += gridDim.x) {
    __syncthreads();
    for (int e = threadIdx.x; e < kEntries; e += kTileThreads) owners[e] = kNoPart, counts[e][0] = counts[e][1] = 0;
    __syncthreads();
    const Tile tile = p.parts.tiling.at(index);
    u32 open = kNoPart, in_runs = 0, in_strips = 0;
    const auto flush = [&] {
      if (open == kNoPart || !claim(owners, open)) return;
      if (in_runs) atomicAdd(&counts[open % kEntries][0], in_runs);
      if (in_strips) atomicAdd(&counts[open % kEntries][1], in_strips);
    };
    p.parts.runs(tile, [&](u32 part, i64, i64, int length) {
      if (part != open) flush(), open = part, in_runs = in_strips = 0;
      in_strips += length == kStrip ? length : 0;
      in_runs += length == kStrip ? 0 : length;
    });
    flush();
    __syncthreads();
    for (int i = threadIdx.x; i < 2 * kEntries; i += kTileThreads) {
      u32& count = counts[i / 2][i % 2];
      if (count) reserved[i / 2][i % 2] = atomicAdd(&p.taken[2 * u64(owners[i / 2]) + i % 2], u64(count));
      count = 0;
    }
    __syncthreads();
    p.parts.runs(tile, [&](u32 part, i64 y, i64 x, int length) {
      const u32 e = part % kEntries, kind = length == kStrip;
      const u64 before = owners[e] == part ? reserved[e][kind] + atomicAdd(&counts[e][kind], u32(length))
                                           : atomicAdd(&p.taken[2 * u64(part) + kind], u64(length));
      with_width(p.image.element_bytes,
                 [&](auto zero) { place_run<decltype(zero)>(p, part, before, tile.z, y, x, length); });
    });
  }
}

struct ImageParams {
  Volume image;
  Tiling tiling;
  void* out;
};

// Copies the image to `out` in C order.
MEDVOX_KERNEL(pack, kTileThreads, ImageParams p) {
  const i64 across = p.tiling.threads_across * kStrip, down = p.tiling.threads_down * kRows;
  for (i64 index = blockIdx.x; index < p.tiling.count; index += gridDim.x) {
    const Tile tile = p.tiling.at(index);
    // Rows of a crop are seldom aligned, so adjacent threads take adjacent voxels.
    with_width(p.image.element_bytes, [&](auto zero) {
      using T = decltype(zero);
      for (u32 i = threadIdx.x; i < across * down; i += kTileThreads) {
        const i64 y = tile.y + i / u32(across), x = tile.x + i % u32(across);
        if (y >= p.image.shape[1]) break;
        if (x >= p.image.shape[2]) continue;
        const T value = __ldg(reinterpret_cast<const T*>(p.image.data) + offset_of(p.image, tile.z, y, x));
        static_cast<T*>(p.out)[(tile.z * p.image.shape[1] + y) * p.image.shape[2] + x] = value;
      }
    });
  }
}

// Widens the Bounds at `out` to hold the voxels above 0.
MEDVOX_KERNEL(positive_box, kTileThreads, ImageParams p) {
  Bounds box = {{~0u, ~0u, ~0u}, {0, 0, 0}};
  for (i64 index = blockIdx.x; index < p.tiling.count; index += gridDim.x) {
    const Tile tile = p.tiling.at(index);
    p.tiling.strips(p.image, tile, [&](i64 y, i64 x, int length) {
      u32 positive = 0;
      with_width(p.image.element_bytes, [&](auto zero) {
        const auto strip = load_strip<decltype(zero)>(p.image, tile.z, y, x, length);
#pragma unroll
        for (int i = 0; i < kStrip; ++i)
          positive |= u32(i < length && bits_to_value(p.image.dtype, strip.values[i]) > 0) << i;
      });
      if (positive == 0) return;
      const u32 start[3] = {u32(tile.z), u32(y), u32(x + __ffs(int(positive)) - 1)};
      const u32 stop[3] = {u32(tile.z + 1), u32(y + 1), u32(x + 32 - __clz(int(positive)))};
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        box.start[axis] = min(box.start[axis], start[axis]), box.stop[axis] = max(box.stop[axis], stop[axis]);
      }
    });
  }
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const u32 start = warp_reduce(box.start[axis], Min()), stop = warp_reduce(box.stop[axis], Max());
    if (lane_index() == 0) widen(*static_cast<Bounds*>(p.out), axis, start, stop);
  }
}
