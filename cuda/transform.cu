// The exact distance transform. A warp counts along each row; then a thread takes each line across the rows, so that
// all three axes are read coalesced. src/cpu/transform/envelope.rs explains the stack of winners.
#include "transform.cuh"

constexpr int kThreads = 128;
constexpr int kAhead = 4;  // loads that a thread has in flight

struct CountParams {
  Mask sites;
  Volume counts;
};

// The voxels to the nearest site of the same row, or kFar. A lane reads back only what it wrote itself.
MEDVOX_KERNEL(count_rows, kThreads, CountParams p) {
  const i64 rows = p.counts.shape[1], width = p.counts.shape[2];
  const int lane = lane_index();
  for (i64 row = grid_warp(); row < p.counts.shape[0] * rows; row += grid_warps()) {
    const i64 i = row / rows, j = row % rows;
    i64 nearest = -i64(kFar);
    for (i64 base = 0; base < width; base += kWarpSize) {
      const i64 k = base + lane;
      const u32 sites = __ballot_sync(kAllLanes, k < width && p.sites.holds(i, j, k));
      const u32 behind = sites << (kWarpSize - 1 - lane);
      if (k < width)
        count_at(p.counts, offset_of(p.counts, i, j, k)) = behind ? __clz(behind) : min(k - nearest, i64(kFar));
      if (sites) nearest = base + kWarpSize - 1 - __clz(sites);
    }
    if (nearest < 0) continue;
    for (i64 base = nearest / kWarpSize * kWarpSize; base >= 0; base -= kWarpSize) {
      const i64 k = base + lane;
      const u32 count = k < width ? count_at(p.counts, offset_of(p.counts, i, j, k)) : kFar;
      const u32 sites = __ballot_sync(kAllLanes, count == 0);
      const i64 ahead = sites >> lane ? __ffs(sites >> lane) - 1 : nearest - k;
      if (ahead >= 0 && ahead < count) count_at(p.counts, offset_of(p.counts, i, j, k)) = ahead;
      if (sites) nearest = base + __ffs(sites) - 1;
    }
  }
}

// A position that wins from `start` until the next one on the stack does.
struct __align__(16) Winner {
  double key;
  i32 position, start;
};

struct LowerParams {
  Volume out;      // holds the counts until the last pass
  Volume keys;     // float64
  Winner* stacks;  // entry d of thread t is at d * threads + t
  i64 threads;
  double steps[3];
  Metric metric;
  i32 unused;
};

__device__ inline double key_of(Metric metric, double way) {
  return metric == Metric::Euclidean ? way * way : fabs(way);
}

// The point from which the later position is no worse than the earlier. `per_unit` is 1 over the key of one step.
__device__ inline double takeover(Metric metric, double per_unit, const Winner& earlier, double position, double key) {
  const double gap = position - earlier.position, middle = 0.5 * (earlier.position + position);
  const double rise = (key - earlier.key) * per_unit;
  if (metric == Metric::Euclidean) return middle + 0.5 * rise / gap;
  if (metric == Metric::Taxicab) return rise >= gap ? INFINITY : rise <= -gap ? -INFINITY : middle + 0.5 * rise;
  return rise >= 0 ? max(middle, earlier.position + key * per_unit) : min(middle, position - earlier.key * per_unit);
}

// The top of the stack stays in registers.
template <class Load, class Store>
__device__ inline void lower_line(const LowerParams& p, double step, i64 length, Load load, Store store) {
  Winner* stack = p.stacks + grid_thread();
  const double per_unit = 1 / key_of(p.metric, step);
  Winner top{INFINITY, 0, 0};
  i32 depth = 0;
  for (i64 base = 0; base < length; base += kAhead) {
    double keys[kAhead];
#pragma unroll
    for (int n = 0; n < kAhead; ++n) keys[n] = base + n < length ? load(base + n) : INFINITY;
#pragma unroll
    for (int n = 0; n < kAhead; ++n) {
      if (keys[n] == INFINITY) continue;
      double start = 0;
      while (depth > 0) {
        const double from = ceil(takeover(p.metric, per_unit, top, base + n, keys[n]));
        if (from > top.start) {
          start = from;
          break;
        }
        if (--depth > 0) top = stack[(depth - 1) * p.threads];
      }
      if (start >= length) continue;
      if (depth > 0) stack[(depth - 1) * p.threads] = top;
      top = {keys[n], i32(base + n), i32(start)};
      ++depth;
    }
  }
  for (i64 position = length - 1; position >= 0; --position) {
    if (top.start > position) top = stack[(--depth - 1) * p.threads];
    const double way = key_of(p.metric, (position - top.position) * step);
    store(position, p.metric == Metric::Chessboard ? max(top.key, way) : top.key + way);
  }
}

// Calls `load` with offsets into `from` and `store` with offsets into `to`.
template <int axis, class Load, class Store>
__device__ inline void lower_lines(const LowerParams& p, const Volume& from, const Volume& to, Load load, Store store) {
  if (grid_thread() >= p.threads) return;
  const Lines lines(p.out, axis);
  for (i64 line = grid_thread(); line < lines.count; line += p.threads) {
    const i64 source = lines.first(from, line), target = lines.first(to, line);
    lower_line(
        p, p.steps[axis], lines.length, [&](i64 at) { return load(source + at * lines.stride(from)); },
        [&](i64 at, double key) { store(target + at * lines.stride(to), key); });
  }
}

MEDVOX_KERNEL(counts_to_keys, kThreads, LowerParams p) {
  const auto load = [&](i64 offset) {
    const u32 count = count_at(p.out, offset);
    return count == kFar ? double(INFINITY) : key_of(p.metric, count * p.steps[2]);
  };
  lower_lines<1>(p, p.out, p.keys, load,
                 [&](i64 offset, double key) { reinterpret_cast<double*>(p.keys.data)[offset] = key; });
}

MEDVOX_KERNEL(keys_to_distances, kThreads, LowerParams p) {
  const auto store = [&](i64 offset, double key) {
    const double distance = p.metric == Metric::Euclidean ? sqrt(key) : key;
    store_bits(p.out, offset,
               p.out.dtype == DType::F32 ? __float_as_uint(float(distance)) : __double_as_longlong(distance));
  };
  lower_lines<0>(
      p, p.keys, p.out, [&](i64 offset) { return __ldg(reinterpret_cast<double*>(p.keys.data) + offset); }, store);
}
