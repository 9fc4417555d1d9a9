// What follows each pass of a radix selection: the block that finishes a set last moves each rank into its bin, and
// plans the next pass.
//
// Other blocks of the same launch read the RankSearch before they arrive, and add to the pool and to Measured, so those
// are touched only by atomics and relaxed accesses.
#pragma once

#include "stats_values.cuh"

static_assert(RANKS * kWarpSize == MEASURE_THREADS);
constexpr u32 kWholeBins = 1 << WHOLE_BITS;

struct Counters {
  // And a spare one for each lane, which takes what is not to be counted.
  alignas(16) u32 bins[BINS + kWarpSize];
  u64 windows[RANKS];            // the number of each rank's window. Of equal ones, only the first has counts
  u64 chunks[BINS / kWarpSize];  // the sum of each 32 bins
};

// The block's, in shared memory.
__device__ inline Counters& counters() {
  __shared__ Counters counters;
  return counters;
}

__device__ inline Stage load_stage(const Stage& from) {
  return {load_relaxed(&from.base), load_relaxed(&from.first_rank), load_relaxed(&from.width), load_relaxed(&from.bits),
          load_relaxed(&from.is_whole)};
}

// The first pass of the search for the ranks from `first_rank` on.
__device__ inline Stage whole_stage(const MeasureParams& p, const Extent& extent, int first_rank) {
  const int width = first_rank < p.rank_count ? 64 - __clzll(i64(extent.high - extent.low)) : 0;
  return {extent.low, first_rank, width, min(width, int(WHOLE_BITS)), true};
}

__device__ inline int ranks_sought(const MeasureParams& p, const Stage& stage) {
  return min(int(RANKS), p.rank_count - stage.first_rank);
}

__device__ inline u32 bins_used(const MeasureParams& p, const Stage& stage) {
  return stage.bits == 0 ? 0 : stage.is_whole ? kWholeBins : ranks_sought(p, stage) << p.window_bits;
}

// The whole block calls the functions below.

// Pools the block's counts, and tells whether it is the last of its set to do so.
__device__ inline bool arrive(const Task& task, u32 bins) {
  __syncthreads();
  if (u64* pool = task.pool) {
    // Most bins are empty, so a warp looks at 128 at once. Its atomics then go to adjacent words.
    const u32* counts = counters().bins;
    for (u32 first = warp_index() * 4 * kWarpSize; first < bins; first += 4 * MEASURE_THREADS) {
      const uint4 four = reinterpret_cast<const uint4*>(counts + first)[lane_index()];
      if (!__any_sync(kAllLanes, four.x | four.y | four.z | four.w)) continue;
#pragma unroll
      for (u32 i = 0; i < 4; ++i) {
        const u32 bin = first + i * kWarpSize + lane_index();
        if (counts[bin]) atomicAdd(&pool[bin], u64(counts[bin]));
      }
    }
  }
  __threadfence();
  __syncthreads();
  bool is_last = false;
  if (threadIdx.x == 0) {
    is_last = atomicInc(&task.search->arrived, task.task_count - 1) == task.task_count - 1;
    __threadfence();
  }
  return __syncthreads_or(is_last);
}

// Once all have arrived from the first pass.
__device__ inline Extent load_extent(const Task& task) {
  const Measured& from = *task.measured;
  const u64 below = load_relaxed(&from.others[1]), above = load_relaxed(&from.others[2]);
  const u64 count = task.voxels - load_relaxed(&from.others[0]) - below - above;
  return {count, below, above, ~load_relaxed(&from.extremes[0]), load_relaxed(&from.extremes[1])};
}

// Which of `count(0)` to `count(items - 1)` holds `rank`, and the rank within it. Each warp searches by itself.
template <class Count>
__device__ inline Window find_rank(u64 rank, u32 items, Count count) {
  for (u32 first = 0; first < items; first += kWarpSize) {
    const u64 mine = first + lane_index() < items ? count(first + lane_index()) : 0;
    const u64 through = warp_inclusive_scan(mine, Sum());
    if (const u32 past = __ballot_sync(kAllLanes, through > rank)) {
      const int lane = __ffs(int(past)) - 1;
      return {first + lane, rank - __shfl_sync(kAllLanes, through - mine, lane)};
    }
    rank -= __shfl_sync(kAllLanes, through, kWarpSize - 1);
  }
  return {};
}

// Takes the start of the median's window as the centre, if the window is no wider than the standard deviation: that is
// at least the range over sqrt(2 n). The sums then lose no digits, and can share a pass with the search.
__device__ inline bool choose_frame(const Values& values, const Extent& extent, u64 start, int width, Measured& out) {
  const u64 stop = start + min((u64(1) << width) - 1, extent.high - start);
  const Frame frame = Frame::around(out.low, out.high, value_of(values, max(start, extent.low)));
  const double gap = frame.deviation(value_of(values, stop));
  const double range = frame.deviation(out.high) - frame.deviation(out.low);
  out.centre = frame.centre;
  out.scale = frame.scale;
  return gap * gap * double(2 * extent.count) <= range * range;
}

// `moments` counts only in thread 0.
__device__ inline void plan_pass(const Task& task, const Stage& next, Moments moments) {
  if (threadIdx.x != 0) return;
  Stage& to = task.search->stage;
  store_relaxed(&to.base, next.base);
  store_relaxed(&to.first_rank, next.first_rank);
  store_relaxed(&to.width, next.width);
  store_relaxed(&to.bits, next.bits);
  store_relaxed(&to.is_whole, next.is_whole);
  store_relaxed(&task.search->moments, moments);
  task.measured->is_pending = next.bits > 0 || moments != Moments::Done;
}

__device__ inline void clear_pool(const Task& task, u32 bins) {
  __syncthreads();
  for (u32 bin = threadIdx.x; task.pool && bin < bins; bin += MEASURE_THREADS) store_relaxed(&task.pool[bin], u64(0));
}

// Ends the pass `stage`, whose bin 0 was counted at `turn`. A set whose ranks are all settled keeps its pool.
__device__ inline void conclude(const MeasureParams& p, const Task& task, const Extent& extent, const Stage& stage,
                                Moments moments, u32 turn) {
  Counters& shared = counters();
  const auto count = [&](u32 bin) -> u64 {
    if (stage.is_whole) bin = (bin + turn) % kWholeBins;
    return task.pool ? load_relaxed(&task.pool[bin]) : shared.bins[bin];
  };
  const u32 bins = bins_used(p, stage), chunk = threadIdx.x;
  if (chunk < bins / kWarpSize) {
    u64 sum = 0;
    // Each lane starts in another bank.
#pragma unroll 8
    for (u32 i = 0; i < kWarpSize; ++i) sum += count(chunk * kWarpSize + (chunk + i) % kWarpSize);
    shared.chunks[chunk] = sum;
  }
  __syncthreads();

  // Counts of single keys over the whole range answer any number of ranks.
  const int width = stage.width - stage.bits, sought = ranks_sought(p, stage);
  const int last_rank = stage.is_whole && width == 0 ? p.rank_count : stage.first_rank + sought;
  for (int i = stage.first_rank + warp_index(); i < last_rank; i += RANKS) {
    Window& kept = task.search->windows[warp_index()];
    Window window{0, stage.is_whole ? extent.rank(p.percentiles, i) : load_relaxed(&kept.rank)};
    u32 first_bin = 0;
    if (!stage.is_whole) {
      window.number = shared.windows[warp_index()];
      const bool is_same = lane_index() < sought && shared.windows[lane_index()] == window.number;
      first_bin = (__ffs(int(__ballot_sync(kAllLanes, is_same))) - 1) << p.window_bits;
    }
    if (stage.bits > 0) {
      const u64* chunks = shared.chunks + first_bin / kWarpSize;
      const u32 chunk_count = div_ceil(1 << stage.bits, kWarpSize);
      const Window coarse = find_rank(window.rank, chunk_count, [&](u32 chunk) { return chunks[chunk]; });
      const u32 skipped = u32(coarse.number) * kWarpSize;
      const Window fine = find_rank(coarse.rank, kWarpSize, [&](u32 bin) { return count(first_bin + skipped + bin); });
      window = {(window.number << stage.bits) + skipped + fine.number, fine.rank};
    }
    if (lane_index() != 0) continue;
    store_relaxed(&kept.number, window.number);
    store_relaxed(&kept.rank, window.rank);
    const u64 start = stage.base + (window.number << width);
    if (width == 0) task.ranked[i] = value_of(p.values, start);
    if (i == 0 && moments == Moments::Waiting && choose_frame(p.values, extent, start, width, *task.measured)) {
      moments = Moments::Due;
    }
  }
  const Stage next = width > 0 ? Stage{stage.base, stage.first_rank, width, min(width, p.window_bits), false}
                               : whole_stage(p, extent, last_rank);
  plan_pass(task, next, moments);
  if (next.bits > 0) clear_pool(task, bins);
}
