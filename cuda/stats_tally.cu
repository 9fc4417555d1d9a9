// Counting values between edges.
#include "stats_values.cuh"

// With more bins than this, a block counts straight into global memory.
constexpr u32 kSharedBins = 8192;

struct TallyParams {
  Values values;
  Range range;
  const double* edges;
  double density;
  u64 bins;
  u64* counts;  // one for each bin, and then whether any value is off its bin's left edge
};

// As Bins::find in src/model/stats/bins.rs, for a value within the edges.
__device__ inline u32 find_bin(const TallyParams& p, double value, double lowest) {
  const u32 guess = u32(min((value - lowest) * p.density, double(p.bins - 1)));
  if (__ldg(p.edges + guess) <= value && value < __ldg(p.edges + guess + 1)) return guess;
  u32 bin = 0;
  for (u32 span = u32(p.bins); span > 1; span -= span / 2) {
    if (__ldg(p.edges + bin + span / 2) <= value) bin += span / 2;
  }
  return bin;
}

MEDVOX_KERNEL(tally, kThreads, TallyParams p) {
  __shared__ u32 counts[kSharedBins];
  const u32 shared_bins = p.bins <= kSharedBins ? u32(p.bins) : 0;
  for (u32 bin = threadIdx.x; bin < shared_bins; bin += kThreads) counts[bin] = 0;
  __syncthreads();
  const auto add = [&](u32 bin, u32 times) {
    if (shared_bins) {
      atomicAdd(&counts[bin], times);
    } else {
      atomicAdd(&p.counts[bin], u64(times));
    }
  };
  Counter<decltype(add)> counter{add};
  const double lowest = p.edges[0], highest = p.edges[p.bins];
  bool off_edge = false;
  p.values.each(p.range, grid_thread(), grid_threads(), [&](auto key) {
    const double value = p.values.value(key);
    if (!p.values.is_finite(key) || value < lowest || value > highest) return;
    const u32 bin = find_bin(p, value, lowest);
    off_edge |= value != __ldg(p.edges + bin);
    counter.count(bin);
  });
  counter.flush();
  if (__syncthreads_or(off_edge) && threadIdx.x == 0) store_relaxed(&p.counts[p.bins], u64(1));
  for (u32 bin = threadIdx.x; bin < shared_bins; bin += kThreads) {
    if (counts[bin]) atomicAdd(&p.counts[bin], u64(counts[bin]));
  }
}
