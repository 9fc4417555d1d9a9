// Extremes, ranks and moments of groups of values.
//
// Ranks come from radix selection: count keys in bins, keep each rank's bin, and count again inside it. A tiny group
// goes to a warp, and a small one to a block, which makes all the passes. A large one is cut into tasks, with a launch
// for each pass.
#include "stats_values.cuh"

// As in src/gpu/stats/values.rs.
constexpr int kFirstBits = 13;
constexpr int kLaterBits = 9;
constexpr int kBins = 1 << kFirstBits;
constexpr int kRanks = kBins >> kLaterBits;  // sought at a time

// The state of a selection. Each rank lies in a window of 1 << width keys.
struct Search {
  u64 base;            // the least key
  u64 prefix[kRanks];  // the window's distance from `base`, shifted right by `width`
  u64 count[kRanks];   // of the keys in the window
  u64 rank[kRanks];    // among them
  i32 ranks, width;
  i32 bits;     // that the next pass resolves; 0 when done
  i32 windows;  // that the next pass counts in. Of equal ones, only the first is used
};

// A group, or a part of a large one.
struct Task {
  Range range;
  u32 group;
  u32 search;  // for a large group
};

struct MeasureParams {
  Values values;
  const Task* tasks;
  i64 task_count;
  const double* percentiles;
  i32 rank_count;
  i32 first_rank;  // of those that this launch seeks in large groups
  Measured* measured;
  double* ranked;    // `rank_count` for each group
  Search* searches;  // for each large group
  u64* counts;       // kBins for each large group, zero between passes
};

__device__ inline double* ranked_of(const MeasureParams& p, Task task) {
  return p.ranked + u64(task.group) * p.rank_count;
}

// Each lane finds the ranks of its values by comparing them with all the others.
MEDVOX_KERNEL(measure_tiny, kThreads, MeasureParams p) {
  for (i64 t = grid_warp(); t < p.task_count; t += grid_warps()) {
    const Task task = p.tasks[t];
    const u32 count = u32(task.range.stop - task.range.start);
    if (u32(lane_index()) >= count) continue;
    with_width(p.values.element_bytes, [&](auto zero) {
      const auto key_at = [&](u32 i) {
        return p.values.key(reinterpret_cast<const decltype(zero)*>(p.values.data)[task.range.start + i]);
      };
      Measured& out = p.measured[task.group];
      Seen seen;
#pragma unroll 1
      for (u32 i = 0; i < count; ++i) seen.add(p.values, key_at(i));
      const double low = p.values.value(seen.low), high = p.values.value(seen.high);
      if (lane_index() == 0) {
        out.finite = seen.finite, out.nan = seen.nan, out.below = seen.below, out.above = seen.above;
        out.low = low, out.high = high;
      }
      for (u32 i = lane_index(); i < count; i += kWarpSize) {
        const auto key = key_at(i);
        if (!p.values.is_finite(key)) continue;
        u32 rank = 0;
        for (u32 j = 0; j < count; ++j) {
          const auto other = key_at(j);
          rank += other >= p.values.finite[0] && (other < key || (other == key && j < i));
        }
        const auto is_sought = [&](int r) {
          return Measured::rank(seen.finite, seen.below, seen.above, p.percentiles, r) == rank;
        };
#pragma unroll 1
        for (int r = 0; r < p.rank_count; ++r) {
          if (is_sought(r)) ranked_of(p, task)[r] = p.values.value(key);
        }
        if (!is_sought(0)) continue;
        const Frame frame = out.frame = Frame::around(low, high, p.values.value(key));
#pragma unroll 1
        for (u32 j = 0; j < count && !p.values.is_narrow(); ++j) {
          if (p.values.is_finite(key_at(j))) frame.add(p.values.value(key_at(j)), seen.limbs);
        }
#pragma unroll
        for (int limb = 0; limb < 4; ++limb) out.sums[limb][0] = seen.limbs[limb];
      }
    });
  }
}

// The whole block calls each of the steps below.

__device__ inline void add_to(void* total, u64 amount) {
  amount = block_reduce(amount, Sum());
  if (threadIdx.x == 0 && amount != 0) atomicAdd(static_cast<u64*>(total), amount);
}

__device__ inline void find_extent(const MeasureParams& p, Task task) {
  Seen seen;
  p.values.each(task.range, threadIdx.x, kThreads, [&](auto key) { seen.add(p.values, key); });
  Measured& out = p.measured[task.group];
  const u64 low = block_reduce(seen.low, Min()), high = block_reduce(seen.high, Max());
  add_to(&out.finite, seen.finite);
  if (threadIdx.x == 0 && low <= high) atomicMax(&out.inverted_low_key, ~low), atomicMax(&out.high_key, high);
  if (p.values.is_narrow()) {
    // A task's sums are under 2^49, so they are split only here.
#pragma unroll
    for (int limb = 0; limb < 2; ++limb) {
      const u64 sum = block_reduce(u64(seen.limbs[limb]), Sum());
      if (threadIdx.x < 2)
        atomicAdd(reinterpret_cast<u64*>(&out.sums[limb][threadIdx.x]), threadIdx.x ? sum >> 32 : u32(sum));
    }
  } else if (__syncthreads_or(seen.nan | seen.below | seen.above)) {
    add_to(&out.nan, seen.nan), add_to(&out.below, seen.below), add_to(&out.above, seen.above);
  }
}

// Sets up the search for the ranks from `first`, once the extent is whole.
__device__ inline void start_search(const MeasureParams& p, Task task, int first, Search& search) {
  Measured& group = p.measured[task.group];
  const int r = threadIdx.x, ranks = min(kRanks, p.rank_count - first);
  if (r >= ranks) return;
  const u64 finite = load_relaxed(&group.finite), low = ~load_relaxed(&group.inverted_low_key);
  const u64 high = load_relaxed(&group.high_key);
  const int width = finite ? 64 - __clzll(i64(high - low)) : 0;
  if (r == 0)
    search.base = low, search.ranks = ranks, search.width = width, search.bits = min(width, kFirstBits),
    search.windows = 1;
  if (finite == 0) return;
  if (r == 0) group.low = p.values.value(low), group.high = p.values.value(high);
  search.prefix[r] = 0, search.count[r] = finite;
  search.rank[r] =
      Measured::rank(finite, load_relaxed(&group.below), load_relaxed(&group.above), p.percentiles, first + r);
  ranked_of(p, task)[first + r] = p.values.value(low);
}

// `search` and `counts` are in shared memory.
__device__ inline void count_keys(const MeasureParams& p, Task task, const Search& search, u32* counts) {
  const int bits = search.bits, shift = search.width - bits, windows = search.windows;
  const u64 base = search.base, first_prefix = search.prefix[0];
  for (int bin = threadIdx.x; bin < windows << bits; bin += kThreads) counts[bin] = 0;
  __syncthreads();
  const auto add = [&](u32 bin, u32 times) { atomicAdd(&counts[bin], times); };
  Counter<decltype(add)> counter{add};
  p.values.each(task.range, threadIdx.x, kThreads, [&](auto key) {
    using T = decltype(key);
    if (!p.values.is_finite(key)) return;
    const T cell = T(key - T(base)) >> shift;
    int window = cell >> bits != T(first_prefix);
    while (window > 0 && window < windows && T(search.prefix[window]) != cell >> bits) ++window;
    if (window < windows) counter.count(window << bits | (u32(cell) & ((1 << bits) - 1)));
  });
  counter.flush();
  __syncthreads();
}

// Moves each rank to its bin. `search` is in shared memory.
template <class Count>
__device__ inline void narrow(const MeasureParams& p, Task task, int first, Search& search, const Count* counts) {
  __shared__ u64 places[kRanks];  // of each rank among all the keys that were counted
  const int ranks = search.ranks, bits = search.bits, bins = search.windows << bits, width = search.width - bits;
  if (int(threadIdx.x) < ranks) {
    u64 place = search.rank[threadIdx.x];
    for (int window = 0; search.prefix[window] != search.prefix[threadIdx.x]; ++window) {
      int earliest = 0;
      while (search.prefix[earliest] != search.prefix[window]) ++earliest;
      if (earliest == window) place += search.count[window];
    }
    places[threadIdx.x] = place;
  }
  const int share = div_ceil(bins, kThreads), from = min(bins, int(threadIdx.x) * share);
  u64 mine = 0;
  for (int bin = from; bin < min(bins, from + share); ++bin) mine += counts[bin];
  const u64 before = block_prefix_sum(mine).before;
  for (int r = 0; r < ranks; ++r) {
    if (places[r] < before || places[r] - before >= mine) continue;
    u64 rank = places[r] - before;
    int bin = from;
    while (rank >= counts[bin]) rank -= counts[bin++];
    search.prefix[r] = search.prefix[r] << bits | (bin & ((1 << bits) - 1));
    search.count[r] = counts[bin], search.rank[r] = rank;
    if (width == 0) ranked_of(p, task)[first + r] = p.values.value(search.base + search.prefix[r]);
  }
  if (threadIdx.x == 0) search.width = width, search.bits = min(width, kLaterBits), search.windows = ranks;
  __syncthreads();
}

// Once the median is known.
__device__ inline void add_moments(const MeasureParams& p, Task task) {
  Measured& out = p.measured[task.group];
  if (p.values.is_narrow() || load_relaxed(&out.finite) == 0) return;
  const Frame frame = Frame::around(out.low, out.high, ranked_of(p, task)[0]);
  if (threadIdx.x == 0) store_relaxed(&out.frame.centre, frame.centre), store_relaxed(&out.frame.scale, frame.scale);
  i64 limbs[4] = {};
  p.values.each(task.range, threadIdx.x, kThreads, [&](auto key) {
    if (p.values.is_finite(key)) frame.add(p.values.value(key), limbs);
  });
#pragma unroll
  for (int limb = 0; limb < 4; ++limb) {
    add_to(&out.sums[limb][0], u32(limbs[limb])), add_to(&out.sums[limb][1], u64(limbs[limb] >> 32));
  }
}

__device__ inline void copy_search(Search& to, const Search& from) {
  __syncthreads();
  for (u32 i = threadIdx.x; i < sizeof(Search); i += kThreads) {
    reinterpret_cast<unsigned char*>(&to)[i] = reinterpret_cast<const unsigned char*>(&from)[i];
  }
  __syncthreads();
}

MEDVOX_KERNEL(measure_small, kThreads, MeasureParams p) {
  __shared__ u32 counts[kBins];
  __shared__ Search search;
  for (i64 t = blockIdx.x; t < p.task_count; t += gridDim.x) {
    const Task task = p.tasks[t];
    find_extent(p, task);
    for (int first = 0; first < p.rank_count; first += kRanks) {
      __syncthreads();
      start_search(p, task, first, search);
      __syncthreads();
      while (search.bits > 0) count_keys(p, task, search, counts), narrow(p, task, first, search, counts);
    }
    add_moments(p, task);
  }
}

// The tasks of these three are the parts of the large groups.

MEDVOX_KERNEL(large_extent, kThreads, MeasureParams p) {
  for (i64 t = blockIdx.x; t < p.task_count; t += gridDim.x) find_extent(p, p.tasks[t]);
}

MEDVOX_KERNEL(large_count, kThreads, MeasureParams p) {
  __shared__ u32 counts[kBins];
  __shared__ Search search;
  for (i64 t = blockIdx.x; t < p.task_count; t += gridDim.x) {
    const Task task = p.tasks[t];
    copy_search(search, p.searches[task.search]);
    if (search.bits == 0) continue;
    count_keys(p, task, search, counts);
    for (int bin = threadIdx.x; bin < search.windows << search.bits; bin += kThreads) {
      if (counts[bin]) atomicAdd(&p.counts[u64(task.search) * kBins + bin], u64(counts[bin]));
    }
  }
}

MEDVOX_KERNEL(large_moments, kThreads, MeasureParams p) {
  for (i64 t = blockIdx.x; t < p.task_count; t += gridDim.x) add_moments(p, p.tasks[t]);
}

// The tasks of these two are whole large groups.

MEDVOX_KERNEL(large_start, kThreads, MeasureParams p) {
  for (i64 t = blockIdx.x; t < p.task_count; t += gridDim.x) start_search(p, p.tasks[t], p.first_rank, p.searches[t]);
}

MEDVOX_KERNEL(large_narrow, kThreads, MeasureParams p) {
  __shared__ Search search;
  for (i64 t = blockIdx.x; t < p.task_count; t += gridDim.x) {
    copy_search(search, p.searches[t]);
    if (search.bits == 0) continue;
    narrow(p, p.tasks[t], p.first_rank, search, p.counts + t * kBins);
    for (int bin = threadIdx.x; bin < kBins; bin += kThreads) p.counts[t * kBins + bin] = 0;
    copy_search(p.searches[t], search);
  }
}
