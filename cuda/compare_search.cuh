// What the search for distances and their tally share.
#pragma once

#include "compare.cuh"

// Metric::key in two steps, with the same bits. Rounding is monotonic, so the key of the gaps to a box is never above
// the key of a voxel in it, and pruning needs no margin.
struct Ruler {
  double steps[3];  // along z, y and x
  Metric metric;
  i32 last;  // which of the three is the caller's last axis

  __device__ double term(int axis, int gap) const {
    const double length = gap * steps[axis];
    return metric == Metric::Euclidean ? length * length : length;
  }

  __device__ double key(double z, double y, double x) const {
    if (metric == Metric::Chessboard) return fmax(fmax(z, y), x);
    return last == 2 ? z + y + x : last == 1 ? z + x + y : y + x + z;
  }

  __device__ double finish(double key) const { return metric == Metric::Euclidean ? sqrt(key) : key; }

  __device__ double distance(Voxel a, Voxel b) const {
    return finish(key(term(0, abs(a.z - b.z)), term(1, abs(a.y - b.y)), term(2, abs(a.x - b.x))));
  }
};

// One direction's results. All start at 0.
struct Found {
  u64 max;             // the bits of a distance
  u64 worst, partner;  // the complement of a C-order index, so that the first is the greatest
  u64 weight;          // of the listed points
  u64 values;          // their distinct distances
  u64 within;
  u64 sum[2];  // fixed point: see Gather
};

struct Search {
  Bricks bricks;
  Ruler ruler;
  const Plan* plans;
  const Point* points;
  i64 point_count;
  double* distances;
  Found* found;
};

__device__ inline u64 bits_of(double distance) { return __double_as_longlong(distance); }
__device__ inline double distance_of(u64 bits) { return __longlong_as_double(bits); }

__device__ inline void raise_to(u64* word, u64 value) {
  if (value > load_relaxed(word)) atomicMax(word, value);
}

// The set bit of `flags`, 1 to 255, that is nearest to the position `at`, which may lie outside 0 to 7.
__device__ inline int nearest_flag(u32 flags, int at) {
  const int pivot = min(max(at, 0), 7);
  const u32 above = flags >> pivot << pivot, below = flags ^ above;
  const int up = __ffs(above) - 1, down = 31 - __clz(below);
  return above && (!below || up - at <= at - down) ? up : down;
}

__device__ inline double term_to_flags(const Ruler& ruler, int axis, u32 flags, int at) {
  return ruler.term(axis, abs(nearest_flag(flags, at) - at));
}
