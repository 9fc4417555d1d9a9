// What the component kernels share. Voxels are indexed in the C order of the walk's axes, with no padding between rows.
// A run is a longest stretch of one label within a row. Runs of skipped labels do not count.
#pragma once

#include "volume.cuh"

constexpr int kThreads = 256;
constexpr int kWordBits = 64;

struct Position {
  i64 z, y, x;
};

// A volume in the walk's axes.
struct Walked {
  Volume volume;
  i64 dense;  // whether each voxel's offset is its index

  __device__ Position position(i64 voxel) const {
    const i64 row = voxel / volume.shape[2], z = row / volume.shape[1];
    return {z, row - z * volume.shape[1], voxel - row * volume.shape[2]};
  }

  __device__ i64 offset(i64 voxel) const {
    if (dense) return voxel;
    const Position at = position(voxel);
    return offset_of(volume, at.z, at.y, at.x);
  }
};

// Runs are numbered in the order of their voxels. Each array has one element per kWordBits voxels.
struct Runs {
  Walked labels;
  i64 voxels;
  u64* starts;  // a bit for each voxel that starts a run
  u64* inside;  // a bit for each voxel in a run
  u64* before;  // how many runs start in earlier words
  u64* bad;     // as for load_label

  __device__ i64 words() const { return div_ceil<i64>(voxels, kWordBits); }
  __device__ i64 label(i64 offset) const { return load_label(labels.volume, offset, bad); }
  __device__ bool is_inside(u64 voxel) const { return inside[voxel / kWordBits] >> voxel % kWordBits & 1; }
  __device__ bool is_start(u64 voxel) const { return starts[voxel / kWordBits] >> voxel % kWordBits & 1; }

  // For a voxel in a run.
  __device__ u64 run_of(u64 voxel) const {
    return before[voxel / kWordBits] + __popcll(starts[voxel / kWordBits] << (kWordBits - 1 - voxel % kWordBits)) - 1;
  }
};

__device__ inline int lowest_bit(u64 mask) { return __ffsll(i64(mask)) - 1; }

// Union-find over runs. A run's link is 1 + an earlier run of its component. A root's link is 0 while runs are being
// joined, and then kSlot + the position of its component's record.
//
// Joining changes a root's link only by compare-and-swap, and any other link only to an ancestor. So a stale read or
// a lost shortcut makes a path longer, never wrong.
struct Forest {
  u64* links;

  static constexpr u64 kSlot = 1ull << 63;

  __device__ static bool ends_path(u64 link) { return i64(link) <= 0; }

  // Shortens the path as it goes.
  __device__ u64 root(u64 run) const {
    for (u64 link = load_relaxed(links + run); !ends_path(link);) {
      const u64 next = load_relaxed(links + link - 1);
      if (!ends_path(next)) store_relaxed(links + run, next);
      run = link - 1;
      link = next;
    }
    return run;
  }

  // Each failed swap moves the later run to an earlier one, so the loop ends whatever other threads do.
  __device__ void join(u64 a, u64 b) const {
    for (a = root(a), b = root(b); a != b;) {
      const u64 earlier = min(a, b), later = max(a, b);
      const u64 link = atomicCAS(links + later, 0ull, earlier + 1);
      if (link == 0) return;
      a = earlier;
      b = root(link - 1);
    }
  }

  __device__ u64 slot(u64 root) const { return load_relaxed(links + root) - kSlot; }
};
