// The kernels that know an array's shape: making it dense, locating each label, and listing a box.
#include "stats_voxels.cuh"

template <class T>
__device__ inline void pack_from(const PackParams& p, u64 first) {
  using Pack = Strip<T, PACKED>;
  struct alignas(Pack::kAlignment) Aligned {
    Pack pack;
  };
  T* to = reinterpret_cast<T*>(p.to.data) + first;
  const Voxel start = voxel_at(p.shape, first);
  if (start.x + PACKED <= p.shape.width) {
    const i64 offset = offset_of(p.from, start.z, start.y, start.x);
    *reinterpret_cast<Aligned*>(to) = {load_strip<T, PACKED>(p.from, offset, PACKED).plain(p.from.dtype)};
    return;
  }
#pragma unroll 1
  for (u32 i = 0; i < PACKED && first + i < p.to.count; ++i) {
    const Voxel voxel = voxel_at(p.shape, first + i);
    const i64 offset = offset_of(p.from, voxel.z, voxel.y, voxel.x);
    to[i] = plain_bits(p.from.dtype, __ldg(reinterpret_cast<const T*>(p.from.data) + offset));
  }
}

MEDVOX_KERNEL(pack, PLACES_THREADS, PackParams p) {
  with_width(p.to.element_bytes, [&](auto zero) {
    for (u64 first = grid_thread() * PACKED; first < p.to.count; first += grid_threads() * PACKED) {
      pack_from<decltype(zero)>(p, first);
    }
  });
}

// The sum of the positions of the bits that are set, taken one binary digit of the positions at a time.
__device__ inline u32 sum_of_positions(u32 mask) {
  return __popc(mask & 0xAAAAAAAA) + 2 * __popc(mask & 0xCCCCCCCC) + 4 * __popc(mask & 0xF0F0F0F0) +
         8 * __popc(mask & 0xFF00FF00) + 16 * __popc(mask & 0xFFFF0000);
}

// A warp adds some entries of one label to its location.
__device__ inline void locate_entries(const Shape& shape, const Entry* entries, u32 count, Location& total) {
  Location mine{};
  Entry next = entries[min(u32(lane_index()), count - 1)];
  for (u32 i = lane_index(); i < count; i += kWarpSize) {
    const Entry entry = next;
    next = entries[min(i + kWarpSize, count - 1)];
    each_row(shape, u64(entry.strip) * STRIP, entry.mask, [&](Voxel voxel, u32 part, u32) {
      const u32 voxels = __popc(part);
      mine.sums[0] += u64(voxel.z) * voxels;
      mine.sums[1] += u64(voxel.y) * voxels;
      mine.sums[2] += u64(voxel.x) * voxels + sum_of_positions(part);
      widen(mine.reach, voxel, part);
    });
  }
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const u64 sum = warp_reduce(mine.sums[axis], Sum());
    if (lane_index() == 0) atomicAdd(&total.sums[axis], sum);
  }
  widen_by_warp(total.reach, mine.reach);
}

MEDVOX_KERNEL(locate, PLACES_THREADS, LocateParams p) {
  const u64 count = p.starts[p.labels];
  for (u64 first = grid_warp() * LOCATED; first < count; first += grid_warps() * LOCATED) {
    u64 label = 0;
    for (u64 span = p.labels; span > 1; span -= span / 2) {
      if (p.starts[label + span / 2] <= first) label += span / 2;
    }
    const u64 last = min(first + LOCATED, count);
    for (u64 start = first; start < last; ++label) {
      const u64 stop = min(p.starts[label + 1], last);
      locate_entries(p.shape, p.entries + start, u32(stop - start), p.locations[label]);
      start = stop;
    }
  }
}

// A strip that misses the box gets an empty entry.
MEDVOX_KERNEL(list_box, PLACES_THREADS, BoxParams p) {
  for (i64 i = grid_thread(); i < p.strips; i += grid_threads()) {
    Entry entry{p.first_strip + u32(i), 0};
    each_row(p.shape, u64(entry.strip) * STRIP, ~0u, [&](Voxel voxel, u32 part, u32 skipped) {
      if (voxel.z < p.start[0] || voxel.z >= p.stop[0] || voxel.y < p.start[1] || voxel.y >= p.stop[1]) return;
      const auto before = [&](u32 x) { return low_bits(min(x - min(x, voxel.x), STRIP)); };
      entry.mask |= (part & before(p.stop[2]) & ~before(p.start[2])) << skipped;
    });
    p.entries[i] = entry;
  }
}
