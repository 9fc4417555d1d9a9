// The morphological distance. One pass finds the box that holds both masks. Within it, the city-block distances to both
// are counted along the rows, spread along the other two axes, and tallied.
#include "collective.cuh"
#include "distances_morphological_params.cuh"
#include "labels.cuh"

constexpr int kAhead = 8;          // loads that a thread has in flight
constexpr u32 kSharedBins = 1024;  // for each mask

// A bit for each voxel of a strip that is in the mask.
__device__ inline u32 strip_bits(const MaskedMap& mask, Position start) {
  return with_width(mask.labels.volume.element_bytes, [&](auto zero) {
    const LabelStrip<decltype(zero)> strip(mask.labels, start);
    return strip.other_than(mask.label) ^ (mask.others ? 0 : strip.present);
  });
}

MEDVOX_KERNEL(survey_masks, MORPHOLOGICAL_THREADS, SurveyParams p) {
  u64 counts[3] = {};  // of each mask, and of both
  u32 start[3] = {FAR, FAR, FAR}, stop[3] = {};
  for (u64 strip = grid_thread(); strip < p.masks.a.labels.strips; strip += grid_threads()) {
    const Position at = start_of_strip(p.masks.a.labels, strip);
    const u32 a = strip_bits(p.masks.a, at), b = strip_bits(p.masks.b, at);
    if ((a | b) == 0) continue;
    const u32 inside[3] = {a, b, a & b};
    const u32 first[3] = {u32(at.z), u32(at.y), u32(at.x) + __ffs(a | b) - 1};
    const u32 last[3] = {u32(at.z), u32(at.y), u32(at.x) + 31 - __clz(a | b)};
#pragma unroll
    for (int n = 0; n < 3; ++n) {
      counts[n] += __popc(inside[n]);
      start[n] = min(start[n], first[n]);
      stop[n] = max(stop[n], last[n] + 1);
    }
  }
  if (!__syncthreads_or(stop[0] > 0)) return;
#pragma unroll
  for (int n = 0; n < 3; ++n) {
    const u64 count = block_reduce(counts[n], Sum());
    const u64 low = block_reduce(start[n], Min()), high = block_reduce(stop[n], Max());
    if (threadIdx.x != 0) continue;
    atomicAdd(n < 2 ? &p.survey->counts[n] : &p.survey->shared, count);
    atomicMin(&p.survey->start[n], low);
    atomicMax(&p.survey->stop[n], high);
  }
}

// A voxel of the Field. Both counts travel in one load.
template <class Count>
struct alignas(2 * sizeof(Count)) Steps {
  static constexpr u32 kFar = sizeof(Count) == 2 ? NARROW_FAR : FAR;

  Count to[2];
};

// Calls `body` with the field's first voxel.
template <class Body>
__device__ inline auto with_steps(const Field& field, Body body) {
  if (field.count_bytes == 2) return body(reinterpret_cast<Steps<u16>*>(field.steps));
  return body(reinterpret_cast<Steps<u32>*>(field.steps));
}

__device__ inline bool holds(const MaskedMap& mask, i64 offset) {
  return has_label(load_bits(mask.labels.volume, offset), mask.label) != bool(mask.others);
}

// A warp counts the steps to each mask within a row: first from the left, then from the right. A lane reads back only
// what it wrote itself.
template <class Count>
__device__ inline void count_row(const RowParams& p, u64 z, u64 y, Steps<Count>* row) {
  constexpr u32 kFar = Steps<Count>::kFar;
  const MaskedMap* masks[2] = {&p.masks.a, &p.masks.b};
  const u32 width = p.field.shape[2], lane = lane_index();
  u32 nearest[2] = {-FAR, -FAR};  // out of reach, in wrapping arithmetic
  for (u32 base = 0; base < width; base += kWarpSize) {
    const u32 x = base + lane;
    Steps<Count> steps;
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const i64 offset = offset_of(masks[side]->labels.volume, z, y, min(x, width - 1));
      const u32 sites = __ballot_sync(kAllLanes, holds(*masks[side], offset) && x < width);
      const u32 behind = sites << (kWarpSize - 1 - lane);
      steps.to[side] = behind != 0 ? __clz(behind) : min(x - nearest[side], kFar);
      if (sites != 0) nearest[side] = base + kWarpSize - 1 - __clz(sites);
    }
    if (x < width) row[x] = steps;
  }
  if (nearest[0] == -FAR && nearest[1] == -FAR) return;

  nearest[0] = nearest[1] = ~0u;
  for (i32 base = (width - 1) / kWarpSize * kWarpSize; base >= 0; base -= kWarpSize) {
    const u32 x = base + lane;
    Steps<Count> steps{{Count(kFar), Count(kFar)}};
    if (x < width) steps = row[x];
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const u32 sites = __ballot_sync(kAllLanes, steps.to[side] == 0), ahead = sites >> lane;
      steps.to[side] = min(u32(steps.to[side]), ahead != 0 ? __ffs(ahead) - 1 : nearest[side] - x);
      if (sites != 0) nearest[side] = base + __ffs(sites) - 1;
    }
    if (x < width) row[x] = steps;
  }
}

MEDVOX_KERNEL(count_rows, MORPHOLOGICAL_THREADS, RowParams p) {
  const u64* shape = p.field.shape;
  with_steps(p.field, [&](auto* steps) {
    for (u64 row = grid_warp(); row < shape[0] * shape[1]; row += grid_warps()) {
      count_row(p, row / shape[1], row % shape[1], steps + row * shape[2]);
    }
  });
}

// Lowers each count of a line to one more than the count before it.
template <class Count>
__device__ inline void sweep(Steps<Count>* voxel, i64 stride, u32 length) {
  u32 carry[2] = {FAR, FAR};
  for (u32 base = 0; base < length; base += kAhead, voxel += kAhead * stride) {
    Steps<Count> ahead[kAhead] = {};
#pragma unroll
    for (int n = 0; n < kAhead; ++n) {
      if (base + n < length) ahead[n] = voxel[n * stride];
    }
#pragma unroll
    for (int n = 0; n < kAhead; ++n) {
      for (int side = 0; side < 2; ++side) carry[side] = min(carry[side] + 1, u32(ahead[n].to[side]));
      if (base + n < length) voxel[n * stride] = {{Count(carry[0]), Count(carry[1])}};
    }
  }
}

// A thread takes a line, and neighbouring threads take neighbouring x.
MEDVOX_KERNEL(spread_steps, MORPHOLOGICAL_THREADS, SpreadParams p) {
  const u64* shape = p.field.shape;
  const u64 length = p.axis == 0 ? shape[0] : shape[1], stride = p.axis == 0 ? shape[1] * shape[2] : shape[2];
  const u64 lines = p.axis == 0 ? stride : shape[0] * stride;
  with_steps(p.field, [&](auto* steps) {
    for (u64 line = grid_thread(); line < lines; line += grid_threads()) {
      auto* first = steps + line / stride * length * stride + line % stride;
      sweep(first, i64(stride), length);
      sweep(first + (length - 1) * stride, -i64(stride), length);
    }
  });
}

// The dilation that reaches a voxel of the box, or 0 or FAR, and the mask that holds the voxel.
struct Reach {
  u32 steps, side;
};

template <class Count>
__device__ inline Reach reach_of(Steps<Count> voxel) {
  const u32 to_a = voxel.to[0], to_b = voxel.to[1], steps = min(to_a, to_b) == 0 ? max(to_a, to_b) : 0;
  return {steps == voxel.kFar ? FAR : steps, to_b == 0};
}

MEDVOX_KERNEL(tally_steps, MORPHOLOGICAL_THREADS, ReachParams p) {
  __shared__ u32 bins[2 * kSharedBins];
  for (u32 bin = threadIdx.x; bin < 2 * kSharedBins; bin += MORPHOLOGICAL_THREADS) bins[bin] = 0;
  __syncthreads();
  const u64 voxels = p.field.shape[0] * p.field.shape[1] * p.field.shape[2];
  with_steps(p.field, [&](auto* steps) {
    for (u64 voxel = grid_thread(); voxel < voxels; voxel += grid_threads()) {
      const Reach reach = reach_of(steps[voxel]);
      if (reach.steps == 0 || reach.steps == FAR) continue;
      const u32 bin = 2 * reach.steps + reach.side;
      if (reach.steps < kSharedBins) {
        atomicAdd(&bins[bin], 1);
      } else {
        atomicAdd(&p.histogram[bin], 1);
      }
    }
  });
  __syncthreads();
  for (u32 bin = threadIdx.x; bin < 2 * kSharedBins; bin += MORPHOLOGICAL_THREADS) {
    if (bins[bin] > 0) atomicAdd(&p.histogram[bin], bins[bin]);
  }
}

// As `map_bits` in src/model/distances/morphological.rs.
__device__ inline u32 map_bits(DType dtype, u32 steps) {
  if (dtype == DType::F32) return __float_as_uint(steps == FAR ? INFINITY : float(steps));
  return steps == FAR ? u32(-1) : steps;
}

MEDVOX_KERNEL(paint_map, MORPHOLOGICAL_THREADS, MapParams p) {
  const Field& field = p.field;
  const u64 rows_per_plane = p.map.shape[1];
  with_steps(field, [&](auto* steps) {
    for (u64 row = grid_warp(); row < p.map.shape[0] * rows_per_plane; row += grid_warps()) {
      const u64 z = row / rows_per_plane, y = row % rows_per_plane;
      u32* elements = reinterpret_cast<u32*>(p.map.data) + offset_of(p.map, z, y, 0);
      // Before the box, these wrap to beyond it.
      const u64 box_z = z - field.start[0], box_y = y - field.start[1];
      const u32 box_width = box_z < field.shape[0] && box_y < field.shape[1] ? field.shape[2] : 0;
      const u64 box_row = (box_z * field.shape[1] + box_y) * field.shape[2];
      for (u32 x = lane_index(); x < u32(p.map.shape[2]); x += kWarpSize) {
        const u32 box_x = x - u32(field.start[2]);
        const u32 reach = box_x < box_width ? reach_of(steps[box_row + box_x]).steps : 0;
        elements[x * p.map.stride[2]] = map_bits(p.map.dtype, reach);
      }
    }
  });
}
