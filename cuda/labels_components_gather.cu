// Turns joined runs into one record for each component, and into the component map.
#include "labels_components.cuh"

// Slots come in any order. The host sorts the records.
MEDVOX_KERNEL(assign_slots, COMPONENT_THREADS, ForestParams p) {
  constexpr u64 kNone = ~0ull;
  for (u64 run = grid_thread(); run < p.run_count; run += grid_threads()) {
    if (p.links[run] != 0) continue;
    const u64 slot = atomicAdd(&p.counts->components, 1ull);
    p.links[run] = Forest::kSlot + slot;
    p.components[slot] = {0, 0, kNone, {kNone, kNone, kNone}, {0, 0, 0}};
  }
}

// Each lane absorbs the parts of the higher lanes among its `peers`, and doubles its reach in each round.
__device__ inline void absorb_higher_peers(Component& part, u32 peers) {
  int next = __ffs(peers & ~lanes_below() << 1) - 1;
  while (__any_sync(kAllLanes, next >= 0)) {
    // A lane that has no next one reads itself, which moves no bound.
    const int source = next >= 0 ? next : lane_index();
    const auto theirs = [&](auto value) { return __shfl_sync(kAllLanes, value, source); };
    const u64 count = theirs(part.count);
    if (next >= 0) part.count += count;
    part.first = min(part.first, theirs(part.first));
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      part.start[axis] = min(part.start[axis], theirs(part.start[axis]));
      part.stop[axis] = max(part.stop[axis], theirs(part.stop[axis]));
    }
    next = theirs(next);
  }
}

// Most parts move no bound, and a read shows that more cheaply than an atomic. `into` is in global memory.
__device__ inline void absorb_atomically(Component& into, const Component& part) {
  atomicAdd(&into.count, part.count);
  if (part.first < load_relaxed(&into.first)) atomicMin(&into.first, part.first);
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    if (part.start[axis] < load_relaxed(&into.start[axis])) atomicMin(&into.start[axis], part.start[axis]);
    if (part.stop[axis] > load_relaxed(&into.stop[axis])) atomicMax(&into.stop[axis], part.stop[axis]);
  }
}

// A warp's runs follow each other, so they belong to few components. Each of those gets one update from the warp.
MEDVOX_KERNEL(gather_components, COMPONENT_THREADS, ForestParams p) {
  const Forest forest{p.links};
  const LabelMap& labels = p.runs.labels;
  for (u64 number = grid_thread(); number - lane_index() < p.run_count; number += grid_threads()) {
    // Lanes past the end repeat the last run, but count no voxel.
    const bool exists = number < p.run_count;
    const Run run(p.runs, exists ? number : p.run_count - 1);
    const u64 z = run.at.z, y = run.at.y, x = run.at.x, length = run.length(p.runs);
    const u64 first = z * p.weights[0] + y * p.weights[1] + x * p.weights[2];
    Component part{0, exists ? length : 0, first, {z, y, x}, {z + 1, y + 1, x + length}};

    const u64 root = forest.root(run.number), slot = forest.slot(root);
    if (number == root)
      p.components[slot].label = load_label(labels.volume, offset_of(labels.volume, run.at), labels.bad);
    const u32 peers = __match_any_sync(kAllLanes, slot);
    absorb_higher_peers(part, peers);
    if ((peers & lanes_below()) == 0) absorb_atomically(p.components[slot], part);
  }
}

// Each lane locates a strip. The warp then writes those strips with a lane for each voxel, so that stores coalesce.
MEDVOX_KERNEL(paint_components, COMPONENT_THREADS, PaintParams p) {
  const Runs& runs = p.runs;
  const Forest forest{p.links};
  const int x = lane_index() % LABEL_STRIP;
  for (u64 strip = grid_thread(); strip < runs.words * STRIPS_PER_WORD; strip += grid_threads()) {
    const Position at = start_of_strip(runs.labels, strip);
    const i64 own_offset = offset_of(p.map, at);
    const int own_length = strip < runs.labels.strips ? strip_length(runs.labels, at) : 0;
    for (int source = lane_index() / LABEL_STRIP; source < kWarpSize; source += kWarpSize / LABEL_STRIP) {
      const i64 offset = __shfl_sync(kAllLanes, own_offset, source) + x * p.map.stride[2];
      if (x >= __shfl_sync(kAllLanes, own_length, source)) continue;
      const u64 voxel = (strip - lane_index() + source) * LABEL_STRIP + x;
      const bool is_inside = bit_at(runs.inside, voxel);
      store_bits(p.map, offset, is_inside ? p.numbers[forest.slot(forest.root(run_of(runs, voxel)))] : 0);
    }
  }
}
