// Counts values between edges, and finds the box of those above 0 in the same pass.
#include "stats_values.cuh"

// Of more bins than this, a block keeps those around its first value in shared memory.
constexpr u32 kNearBins = 8192;

__device__ inline u32* near_counts() {
  // And a spare one for each lane, which takes what is not to be counted there.
  __shared__ u32 counts[kNearBins + kWarpSize];
  return counts;
}

// As Bins in src/model/stats/bins.rs.
template <class Real>
struct Bins {
  const Real* edges;
  u32 count;
  Real lowest, highest, density;

  __device__ bool hold(Real value) const { return value >= lowest && value <= highest; }

  struct Guess {
    u32 bin;
    Real left;
    bool is_right;
  };

  // Nearly always right for a value that they hold.
  __device__ Guess guess(Real value) const {
    const u32 bin = u32(min(max((value - lowest) * density, Real(0)), Real(count - 1)));
    const Real left = __ldg(edges + bin), right = __ldg(edges + bin + 1);
    return {bin, left, value >= left && value < right};
  }

  // For a value that they hold.
  __device__ u32 search(Real value) const {
    u32 bin = 0;
#pragma unroll 1
    for (u32 span = count; span > 1; span -= span / 2) {
      if (__ldg(edges + bin + span / 2) <= value) bin += span / 2;
    }
    return bin;
  }
};

// Adds to counts in global memory, a stretch of one bin at a stroke, so that padding does not queue for one word.
struct DistantCounter {
  u64* counts;
  u32 bin = 0, times = 0;

  __device__ void add(u32 next, u32 more) {
    if (next != bin) flush();
    bin = next;
    times += more;
  }

  __device__ void flush() {
    if (times) atomicAdd(&counts[bin], u64(times));
    times = 0;
  }
};

template <class F>
__device__ inline void tally(const TallyParams& p) {
  using T = typename F::T;
  using Real = typename F::Real;
  const Real* limits = reinterpret_cast<const Real*>(p.limits);
  const auto bins = p.bins ? Bins<Real>{limits + 3, p.bins, limits[0], limits[1], limits[2]} : Bins<Real>{};
  const u64 first = u64(blockIdx.x) * p.share;
  const auto entry_at = [&](u32 i) {
    return p.entries ? p.entries[first + i] : Entry{u32(first + i), voxels_of(p.values.array, u32(first + i))};
  };

  u32* shared = near_counts();
  const u32 near_bins = min(p.bins, kNearBins);
  u32 first_near = 0;
  if (p.bins > kNearBins) {
    const Entry entry = entry_at(0);
    const T* strip = reinterpret_cast<const T*>(p.values.array.data) + u64(entry.strip) * STRIP;
    const Real value = F::value(p.values, strip[__ffs(int(entry.mask)) - 1]);
    const u32 middle = bins.hold(value) ? bins.guess(value).bin : p.bins / 2;
    first_near = min(middle - min(middle, kNearBins / 2), p.bins - kNearBins);
  }
  for (u32 bin = threadIdx.x; bin < near_bins; bin += TALLY_THREADS) shared[bin] = 0;
  __syncthreads();

  DistantCounter distant{p.counts};
  Real off_edge = 0;  // the furthest that a value lies from its bin's left edge
  const auto is_easy = [&](const auto& guess) { return guess.is_right && guess.bin - first_near < kNearBins; };
  const auto count_one = [&](T bits, u32 times, bool skips_easy) {
    const Real value = F::value(p.values, bits);
    const auto guess = bins.guess(value);
    if (!bins.hold(value) || (skips_easy && is_easy(guess))) return;
    const u32 bin = guess.is_right ? guess.bin : bins.search(value);
    off_edge = max(off_edge, value - __ldg(bins.edges + bin));
    if (bin - first_near >= kNearBins) return distant.add(bin, times);
    atomicAdd(&shared[bin - first_near], times);
  };
  // A full piece has its easy values counted without a branch.
  const auto count = [&](const Piece<T>& piece) {
    if (piece.is_constant()) return count_one(piece.elements[0], __popc(piece.mask), false);
    const bool is_full = piece.mask == low_bits(piece.kVoxels);
    u32 hard = !is_full;
    if (is_full) {
#pragma unroll
      for (int i = 0; i < piece.kVoxels; ++i) {
        const Real value = F::value(p.values, piece.elements[i]);
        const auto guess = bins.guess(value);
        const bool is_held = bins.hold(value), counts = is_held && is_easy(guess);
        atomicAdd(&shared[counts ? guess.bin - first_near : kNearBins + lane_index()], 1);
        off_edge = max(off_edge, counts ? value - guess.left : 0);
        hard += is_held && !counts;
      }
    }
    if (hard) piece.each_in_turn(p.values.array, [&](T bits) { count_one(bits, 1, is_full); });
  };
  Reach reach{};
  const auto find_positive = [&](const Piece<T>& piece) {
    u32 mask = 0;
#pragma unroll
    for (int i = 0; i < piece.kVoxels; ++i) {
      if (F::value(p.values, piece.elements[i]) > 0) mask |= 1u << i;
    }
    if (mask == 0) return;
    each_row(p.shape, piece.first, mask & piece.mask, [&](Voxel voxel, u32 part, u32) { widen(reach, voxel, part); });
  };
  const u32 entries = u32(min(u64(p.share), p.entry_count - first));
  each_piece<T, TALLY_THREADS>(p.values.array, entries, entry_at, [&](const Piece<T>& piece) {
    if (p.positive) find_positive(piece);
    if (p.bins) count(piece);
  });
  distant.flush();
  if (p.positive) widen_by_warp(*p.positive, reach);
  if (__syncthreads_or(off_edge > 0) && threadIdx.x == 0) store_relaxed(&p.counts[p.bins], u64(1));
  for (u32 bin = threadIdx.x; bin < near_bins; bin += TALLY_THREADS) {
    if (shared[bin]) atomicAdd(&p.counts[first_near + bin], u64(shared[bin]));
  }
}

MEDVOX_HEAVY_KERNEL(tally_int8, TALLY_THREADS, TallyParams p) { tally<Format<u8, false>>(p); }
MEDVOX_HEAVY_KERNEL(tally_int16, TALLY_THREADS, TallyParams p) { tally<Format<u16, false>>(p); }
MEDVOX_HEAVY_KERNEL(tally_int32, TALLY_THREADS, TallyParams p) { tally<Format<u32, false>>(p); }
MEDVOX_HEAVY_KERNEL(tally_int64, TALLY_THREADS, TallyParams p) { tally<Format<u64, false>>(p); }
MEDVOX_HEAVY_KERNEL(tally_float16, TALLY_THREADS, TallyParams p) { tally<Format<u16, true>>(p); }
MEDVOX_HEAVY_KERNEL(tally_float32, TALLY_THREADS, TallyParams p) { tally<Format<u32, true>>(p); }
MEDVOX_HEAVY_KERNEL(tally_float64, TALLY_THREADS, TallyParams p) { tally<Format<u64, true>>(p); }
