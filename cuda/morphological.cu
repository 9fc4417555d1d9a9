// The morphological distance: find the masks' box, spread the row counts of transform.cu across it, and tally them.
#include "collective.cuh"
#include "transform.cuh"

constexpr int kThreads = 256;
constexpr int kAhead = 8;          // loads that a thread has in flight
constexpr u32 kSharedBins = 1024;  // for each mask

// As Survey in src/model/morphological.rs.
struct Survey {
  u64 counts[3];  // of each mask, and of both
  u64 start[3], stop[3];
};

struct SurveyParams {
  Mask masks[2];
  Survey* survey;
};

MEDVOX_KERNEL(survey_masks, kThreads, SurveyParams p) {
  const i64* shape = p.masks[0].labels.shape;
  u64 counts[3] = {};
  u32 start[3] = {kFar, kFar, kFar}, stop[3] = {};
  for (i64 row = grid_warp(); row < shape[0] * shape[1]; row += grid_warps()) {
    const i64 i = row / shape[1], j = row % shape[1];
    for (i64 k = lane_index(); k < shape[2]; k += kWarpSize) {
      const bool a = p.masks[0].holds(i, j, k), b = p.masks[1].holds(i, j, k);
      if (!a && !b) continue;
      const u32 index[3] = {u32(i), u32(j), u32(k)};
      const bool inside[3] = {a, b, a && b};
#pragma unroll
      for (int n = 0; n < 3; ++n) {
        counts[n] += inside[n];
        start[n] = min(start[n], index[n]);
        stop[n] = max(stop[n], index[n] + 1);
      }
    }
  }
  if (!__syncthreads_or(stop[0] > 0)) return;
#pragma unroll
  for (int n = 0; n < 3; ++n) {
    const u64 count = block_reduce(counts[n], Sum());
    const u64 low = block_reduce(start[n], Min()), high = block_reduce(stop[n], Max());
    if (threadIdx.x != 0) continue;
    atomicAdd(&p.survey->counts[n], count);
    atomicMin(&p.survey->start[n], low);
    atomicMax(&p.survey->stop[n], high);
  }
}

struct SpreadParams {
  Volume steps[2];  // to each mask, in the box
  i64 axis;
};

__device__ inline void sweep(u32* first, i64 stride, i64 length) {
  u32 carry = kFar;
  for (i64 base = 0; base < length; base += kAhead) {
    u32 steps[kAhead];
#pragma unroll
    for (int n = 0; n < kAhead; ++n) steps[n] = base + n < length ? first[(base + n) * stride] : 0;
#pragma unroll
    for (int n = 0; n < kAhead; ++n) {
      carry = min(carry + 1, steps[n]);
      if (carry < steps[n]) first[(base + n) * stride] = carry;
    }
  }
}

// The grid's y picks the mask.
MEDVOX_KERNEL(spread_steps, kThreads, SpreadParams p) {
  const Volume& steps = p.steps[blockIdx.y];
  const Lines lines(steps, p.axis);
  const i64 stride = lines.stride(steps);
  for (i64 line = grid_thread(); line < lines.count; line += grid_threads()) {
    u32* first = &count_at(steps, lines.first(steps, line));
    sweep(first, stride, lines.length);
    sweep(first + (lines.length - 1) * stride, -stride, lines.length);
  }
}

struct TallyParams {
  Volume steps[2];
  Volume map;      // the whole volume, or empty
  i64 start[3];    // of the box
  u64* histogram;  // as Histogram in src/model/morphological.rs
};

// The dilation that reaches a voxel of the box, or 0, and the mask that holds the voxel.
struct Reach {
  u32 steps, side;
};

__device__ inline Reach reach_at(const TallyParams& p, i64 offset) {
  const u32 to_a = count_at(p.steps[0], offset), to_b = count_at(p.steps[1], offset);
  return {min(to_a, to_b) == 0 ? max(to_a, to_b) : 0, to_b == 0};
}

MEDVOX_KERNEL(tally_steps, kThreads, TallyParams p) {
  __shared__ u32 bins[2 * kSharedBins];
  for (u32 bin = threadIdx.x; bin < 2 * kSharedBins; bin += kThreads) bins[bin] = 0;
  __syncthreads();
  const i64* shape = p.steps[0].shape;
  for (i64 voxel = grid_thread(); voxel < shape[0] * shape[1] * shape[2]; voxel += grid_threads()) {
    const Reach reach = reach_at(p, voxel);
    if (reach.steps == 0 || reach.steps == kFar) continue;
    const u32 bin = 2 * reach.steps + reach.side;
    if (reach.steps < kSharedBins) {
      atomicAdd(&bins[bin], 1);
    } else {
      atomicAdd(&p.histogram[bin], 1);
    }
  }
  __syncthreads();
  for (u32 bin = threadIdx.x; bin < 2 * kSharedBins; bin += kThreads) {
    if (bins[bin] > 0) atomicAdd(&p.histogram[bin], bins[bin]);
  }
}

MEDVOX_KERNEL(paint_map, kThreads, TallyParams p) {
  const Volume& box = p.steps[0];
  const auto within = [&](int axis, i64 index) { return u64(index - p.start[axis]) < u64(box.shape[axis]); };
  for (i64 row = grid_warp(); row < p.map.shape[0] * p.map.shape[1]; row += grid_warps()) {
    const i64 i = row / p.map.shape[1], j = row % p.map.shape[1];
    for (i64 k = lane_index(); k < p.map.shape[2]; k += kWarpSize) {
      const bool boxed = within(0, i) && within(1, j) && within(2, k);
      const u32 steps = boxed ? reach_at(p, offset_of(box, i - p.start[0], j - p.start[1], k - p.start[2])).steps : 0;
      const u32 as_float = __float_as_uint(steps == kFar ? INFINITY : float(steps));
      count_at(p.map, offset_of(p.map, i, j, k)) = p.map.dtype == DType::F32 ? as_float
                                                   : steps == kFar           ? u32(-1)
                                                                             : steps;
    }
  }
}
