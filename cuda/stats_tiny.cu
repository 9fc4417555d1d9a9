// Measures sets of a few hundred voxels at most: a warp sorts each one's keys in shared memory.
#include "stats_values.cuh"

// Stands for a key that is not finite, or not there. It sorts last.
constexpr u64 kNoKey = ~u64(0);

// Puts the set's keys in `keys`, and gives how many are NaN and infinite.
__device__ inline void gather_keys(const Values& values, const Task& task, u64* keys, u32 (&others)[3]) {
  u32 placed = 0;
  for (u32 first = 0; first < task.entry_count; first += kWarpSize) {
    const Entry entry = first + lane_index() < task.entry_count ? task.entries[first + lane_index()] : Entry{};
    const u32 through = placed + warp_inclusive_scan(u32(__popc(entry.mask)), Sum());
    u32 place = through - __popc(entry.mask);
    for (u32 left = entry.mask; left; left &= left - 1) {
      const u64 number = u64(entry.strip) * STRIP + __ffs(int(left)) - 1;
      const u64 key = key_of(values, with_width(values.array.element_bytes, [&](auto zero) {
                               return u64(__ldg(reinterpret_cast<const decltype(zero)*>(values.array.data) + number));
                             }));
      if (!is_finite(values, key)) count_other(values, key, others);
      keys[place++] = is_finite(values, key) ? key : kNoKey;
    }
    placed = __shfl_sync(kAllLanes, through, kWarpSize - 1);
  }
  if (!is_float(values.array.dtype)) return;
#pragma unroll
  for (u32& count : others) count = warp_reduce(count, Sum());
}

// A bitonic sort. `keys` has room for the next power of two.
__device__ inline void sort(u64* keys, u32 count) {
  const u32 size = 1u << (32 - __clz(int(count - 1)));
  for (u32 i = count + lane_index(); i < size; i += kWarpSize) keys[i] = kNoKey;
  __syncwarp();
  for (u32 run = 2; run <= size; run *= 2) {
    for (u32 gap = run / 2; gap > 0; gap /= 2) {
      for (u32 pair = lane_index(); pair < size / 2; pair += kWarpSize) {
        const u32 i = 2 * pair - (pair & (gap - 1));
        const u64 left = keys[i], right = keys[i + gap];
        const bool ascends = (i & run) == 0;
        if ((left > right) == ascends) keys[i] = right, keys[i + gap] = left;
      }
      __syncwarp();
    }
  }
}

__device__ inline void measure_sorted(const MeasureParams& p, const Task& task, const u64* keys, const Extent& extent) {
  const Values& values = p.values;
  for (int i = lane_index(); i < p.rank_count; i += kWarpSize) {
    task.ranked[i] = value_of(values, keys[extent.rank(p.percentiles, i)]);
  }
  const double low = value_of(values, extent.low), high = value_of(values, extent.high);
  const Frame frame = Frame::around(low, high, value_of(values, keys[extent.rank(p.percentiles, 0)]));
  const bool is_narrow = !is_float(values.array.dtype) && values.array.element_bytes <= 2;
  i64 limbs[4] = {};
  for (u32 i = lane_index(); i < extent.count; i += kWarpSize) {
    if (is_narrow) {
      limbs[0] += keys[i];
      limbs[1] += keys[i] * keys[i];
    } else {
      frame.add(value_of(values, keys[i]), 1, limbs);
    }
  }
  Measured& out = *task.measured;
#pragma unroll
  for (int limb = 0; limb < 4; ++limb) {
    if (is_narrow && limb == 2) break;
    // So few terms cannot overflow, so the sum is not split.
    const i64 sum = warp_reduce(limbs[limb], Sum());
    if (lane_index() == 0) out.sums[2 * limb] = sum;
  }
  if (lane_index() == 0) out.low = low, out.high = high, out.centre = frame.centre, out.scale = frame.scale;
}

MEDVOX_KERNEL(measure_tiny, TINY_THREADS, MeasureParams p) {
  __shared__ u64 keys_of_warps[TINY_THREADS / kWarpSize][TINY];
  u64* keys = keys_of_warps[warp_index()];
  for (u64 t = grid_warp(); t < p.task_count; t += grid_warps()) {
    const Task task = p.tasks[t];
    u32 others[3] = {};
    gather_keys(p.values, task, keys, others);
    sort(keys, u32(task.voxels));
    const u32 finite = u32(task.voxels) - others[0] - others[1] - others[2];
#pragma unroll
    for (int kind = 0; kind < 3; ++kind) {
      if (lane_index() == kind) task.measured->others[kind] = others[kind];
    }
    if (finite > 0) measure_sorted(p, task, keys, {finite, others[1], others[2], keys[0], keys[finite - 1]});
    __syncwarp();
  }
}
