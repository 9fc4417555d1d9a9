// Extremes, ranks and moments of sets of voxels. A block takes a task, a part of one set, and counts its keys in shared
// memory, so no value is too common.
//
// Ranks come from radix selection: count keys in bins, keep each rank's bin, and count again inside it, with a launch
// for each pass. The first pass cannot know the range. It counts floats by their highest bits, and integers by their
// lowest: if those turn out to span fewer values than there are bins, as a CT scan's do, each bin holds one value and
// the search is over.
#include "stats_search.cuh"

// Combines N numbers over the block. Thread n calls `keep(n, total)`.
template <int N, class T, class Combine, class Keep>
__device__ inline void reduce_each(const T (&values)[N], Combine combine, Keep keep) {
  __shared__ T of_warps[RANKS][N];
#pragma unroll
  for (int n = 0; n < N; ++n) {
    const T total = warp_reduce(values[n], combine);
    if (lane_index() == 0) of_warps[warp_index()][n] = total;
  }
  __syncthreads();
  if (threadIdx.x >= N) return;
  T total = of_warps[0][threadIdx.x];
  for (u32 warp = 1; warp < RANKS; ++warp) total = combine(total, of_warps[warp][threadIdx.x]);
  keep(threadIdx.x, total);
}

template <int N>
__device__ inline void add_limbs(const i64 (&limbs)[N], Measured& out) {
  i64 halves[2 * N];
#pragma unroll
  for (int limb = 0; limb < N; ++limb) halves[2 * limb] = u32(limbs[limb]), halves[2 * limb + 1] = limbs[limb] >> 32;
  reduce_each(halves, Sum(), [&](u32 n, i64 total) { atomicAdd(&out.sums[n], u64(total)); });
}

__device__ inline void clear_bins(u32 bins) {
  uint4* fours = reinterpret_cast<uint4*>(counters().bins);
  for (u32 i = threadIdx.x; i < bins / 4; i += MEASURE_THREADS) fours[i] = {};
}

template <class T, class Visit>
__device__ inline void each_piece_of(const MeasureParams& p, const Task& task, Visit visit) {
  const auto entry_at = [entries = task.entries](u32 i) {
    const uint2 entry = __ldg(reinterpret_cast<const uint2*>(entries + i));
    return Entry{entry.x, entry.y};
  };
  each_piece<T, MEASURE_THREADS>(p.values.array, task.entry_count, entry_at, visit);
}

// Counts the keys without their lowest `kShift` bits and modulo the bins. Finds their extent too, and the sums of a
// narrow type. Keys that are not finite are counted as well, in every pass: they come after the greatest finite key, or
// wrap round to there, and so move no rank.
template <class F, int kShift>
__device__ inline void count_blind(const MeasureParams& p, const Task& task) {
  using Key = typename F::Key;
  u32 *bins = counters().bins, *spare = bins + BINS + lane_index();
  u32 others[3] = {}, sum = 0;
  u64 squares = 0;
  Key low = ~Key(0), high = 0;
  each_piece_of<typename F::T>(p, task, [&](const auto& piece) {
    Key least = low, most = high;
    piece.each([&](auto bits, u32 times, bool is_in) {
      const Key key = F::key(p.values, bits), kept = is_in ? key : 0;
      atomicAdd(is_in ? &bins[(key >> kShift) % kWholeBins] : spare, times);
      least = min(least, is_in ? key : ~Key(0));
      most = max(most, kept);
      if constexpr (F::kIsNarrow) sum += kept * times, squares += u64(kept * times) * kept;
    });
    if (!F::kIsFloat || (is_finite(p.values, least) && is_finite(p.values, most))) {
      low = least;
      high = most;
      return;
    }
    piece.each_in_turn(p.values.array, [&](auto bits) {
      const Key key = F::key(p.values, bits);
      if (!is_finite(p.values, key)) return count_other(p.values, key, others);
      low = min(low, key);
      high = max(high, key);
    });
  });
  Measured& out = *task.measured;
  const auto widen = [&](u32 end, Key most) { atomicMax(&out.extremes[end], end == 0 ? ~u64(Key(~most)) : most); };
  reduce_each({Key(~low), high}, Max(), widen);
  if constexpr (F::kIsNarrow) add_limbs({i64(sum), i64(squares)}, out);
  if (F::kIsFloat && __syncthreads_or(others[0] | others[1] | others[2])) {
    reduce_each(others, Sum(), [&](u32 n, u32 total) { atomicAdd(&out.others[n], u64(total)); });
  }
}

template <class F>
__device__ inline void first_pass(const MeasureParams& p) {
  constexpr int kShift = F::kIsFloat ? 8 * sizeof(typename F::T) - WHOLE_BITS : 0;
  if (blockIdx.x >= p.task_count) return;
  const Task& task = p.tasks[blockIdx.x];
  clear_bins(kWholeBins);
  __syncthreads();
  count_blind<F, kShift>(p, task);
  if (!arrive(task, kWholeBins)) return;

  const Extent extent = load_extent(task);
  if (extent.count == 0) return plan_pass(task, {}, Moments::Done);
  if (threadIdx.x == 0) {
    task.measured->low = value_of(p.values, extent.low);
    task.measured->high = value_of(p.values, extent.high);
  }
  const Moments moments = F::kIsNarrow ? Moments::Done : Moments::Waiting;
  const u64 first_bin = extent.low >> kShift;
  Stage stage = whole_stage(p, extent, 0);
  if ((extent.high >> kShift) - first_bin >= kWholeBins) {
    // Different keys have shared a bin, so the search starts afresh.
    plan_pass(task, stage, moments);
    return clear_pool(task, kWholeBins);
  }
  if (extent.low < extent.high) stage = {first_bin << kShift, 0, kShift + WHOLE_BITS, WHOLE_BITS, true};
  conclude(p, task, extent, stage, moments, first_bin % kWholeBins);
}

// A perfect hash table from the numbers of the windows to the first rank in each, so that a key takes one comparison.
template <class Key>
struct WindowTable {
  static constexpr int kPlaceBits = 9;

  const u8* ranks;  // 0 where there is no window
  Key multiplier;

  __device__ u32 place(Key window) const { return u32(window * multiplier >> (8 * sizeof(Key) - kPlaceBits)); }

  // The whole block calls this. It also fills in the counters' windows.
  __device__ static WindowTable of(const RankSearch& search, const Stage& stage, int sought) {
    __shared__ u8 ranks[1 << kPlaceBits];
    static_assert(sizeof ranks == MEASURE_THREADS);
    ranks[threadIdx.x] = 0;
    // Each warp finds the same multiplier. Lanes without a rank repeat the last.
    const int rank = min(lane_index(), sought - 1);
    const Key window = stage.is_whole ? 0 : Key(load_relaxed(&search.windows[rank].number));
    const u32 same = __match_any_sync(kAllLanes, window);
    WindowTable table{ranks, Key(0x9E3779B97F4A7C15)};
    // The steps reach every odd multiplier, and more than half of those keep any 16 windows apart.
    while (__any_sync(kAllLanes, __match_any_sync(kAllLanes, table.place(window)) != same)) {
      table.multiplier += 2 * Key(0xD1342543DE82EF95);
    }
    __syncthreads();
    if (threadIdx.x < RANKS) counters().windows[threadIdx.x] = window;
    if (threadIdx.x < RANKS && !(same & lanes_below())) ranks[table.place(window)] = u8(rank);
    __syncthreads();
    return table;
  }
};

template <class F>
__device__ inline void later_pass(const MeasureParams& p) {
  using Key = typename F::Key;
  if (blockIdx.x >= p.task_count) return;
  const Task& task = p.tasks[blockIdx.x];
  const Stage stage = load_stage(task.search->stage);
  const Moments moments = load_relaxed(&task.search->moments);
  const bool sums = !F::kIsNarrow && moments == Moments::Due;
  if (stage.bits == 0 && !sums) return;

  Counters& shared = counters();
  clear_bins(bins_used(p, stage));
  const auto table = WindowTable<Key>::of(*task.search, stage, ranks_sought(p, stage));
  const Frame frame = sums ? Frame{task.measured->centre, task.measured->scale} : Frame{};
  const u32 shift = stage.width - stage.bits, bin_mask = (1 << stage.bits) - 1;
  i64 limbs[4] = {};
  u32* spare = shared.bins + BINS + lane_index();
  const auto count = [&](auto bits, u32 times, bool is_in) {
    const Key bin = Key(F::key(p.values, bits) - Key(stage.base)) >> shift, window = bin >> stage.bits;
    const u32 rank = table.ranks[table.place(window)];
    const bool is_sought = Key(shared.windows[rank]) == window;
    atomicAdd(is_in && is_sought ? &shared.bins[rank << p.window_bits | (bin & bin_mask)] : spare, times);
  };
  // The centre is one of the type's values, and adds nothing.
  const auto centre = typename F::Real(frame.centre);
  const auto add = [&](auto bits, u32 times, bool is_in) {
    const auto value = F::value(p.values, bits);
    frame.add(is_in && (!F::kIsFloat || isfinite(value)) ? value : centre, times, limbs);
  };
  each_piece_of<typename F::T>(p, task, [&](const auto& piece) {
    if (stage.bits > 0) piece.each(count);
    if (sums) piece.each(add);
  });
  if (sums) add_limbs(limbs, *task.measured);
  if (arrive(task, bins_used(p, stage))) conclude(p, task, load_extent(task), stage, sums ? Moments::Done : moments, 0);
}

MEDVOX_HEAVY_KERNEL(first_int8, MEASURE_THREADS, MeasureParams p) { first_pass<Format<u8, false>>(p); }
MEDVOX_HEAVY_KERNEL(first_int16, MEASURE_THREADS, MeasureParams p) { first_pass<Format<u16, false>>(p); }
MEDVOX_HEAVY_KERNEL(first_int32, MEASURE_THREADS, MeasureParams p) { first_pass<Format<u32, false>>(p); }
MEDVOX_HEAVY_KERNEL(first_int64, MEASURE_THREADS, MeasureParams p) { first_pass<Format<u64, false>>(p); }
MEDVOX_HEAVY_KERNEL(first_float16, MEASURE_THREADS, MeasureParams p) { first_pass<Format<u16, true>>(p); }
MEDVOX_HEAVY_KERNEL(first_float32, MEASURE_THREADS, MeasureParams p) { first_pass<Format<u32, true>>(p); }
MEDVOX_HEAVY_KERNEL(first_float64, MEASURE_THREADS, MeasureParams p) { first_pass<Format<u64, true>>(p); }

// The first pass always settles 8-bit integers.
MEDVOX_HEAVY_KERNEL(later_int16, MEASURE_THREADS, MeasureParams p) { later_pass<Format<u16, false>>(p); }
MEDVOX_HEAVY_KERNEL(later_int32, MEASURE_THREADS, MeasureParams p) { later_pass<Format<u32, false>>(p); }
MEDVOX_HEAVY_KERNEL(later_int64, MEASURE_THREADS, MeasureParams p) { later_pass<Format<u64, false>>(p); }
MEDVOX_HEAVY_KERNEL(later_float16, MEASURE_THREADS, MeasureParams p) { later_pass<Format<u16, true>>(p); }
MEDVOX_HEAVY_KERNEL(later_float32, MEASURE_THREADS, MeasureParams p) { later_pass<Format<u32, true>>(p); }
MEDVOX_HEAVY_KERNEL(later_float64, MEASURE_THREADS, MeasureParams p) { later_pass<Format<u64, true>>(p); }
