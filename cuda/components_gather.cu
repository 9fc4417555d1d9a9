// Turns joined runs into one record for each component, and into the component map.
#include "components.cuh"

// As Component in src/model/components.rs.
struct Component {
  i64 label;
  u64 count, first, start[3], stop[3];
};

constexpr u64 kNone = ~0ull;
constexpr int kCached = 128;  // records that a block gathers in shared memory

struct GatherParams {
  Runs runs;
  Forest forest;
  Component* components;
  i64 component_count;
  u64 weights[3];  // as in Walk
};

__device__ inline Component empty_component() { return {0, 0, kNone, {kNone, kNone, kNone}, {0, 0, 0}}; }

__device__ inline void absorb(Component& into, const Component& part) {
  into.count += part.count;
  into.first = min(into.first, part.first);
  for (int axis = 0; axis < 3; ++axis) {
    into.start[axis] = min(into.start[axis], part.start[axis]);
    into.stop[axis] = max(into.stop[axis], part.stop[axis]);
  }
}

// Most parts move no bound, and a read shows that more cheaply than an atomic.
__device__ inline void absorb_atomically(Component& into, const Component& part) {
  atomicAdd(&into.count, part.count);
  if (part.first < load_relaxed(&into.first)) atomicMin(&into.first, part.first);
  for (int axis = 0; axis < 3; ++axis) {
    if (part.start[axis] < load_relaxed(&into.start[axis])) atomicMin(&into.start[axis], part.start[axis]);
    if (part.stop[axis] > load_relaxed(&into.stop[axis])) atomicMax(&into.stop[axis], part.stop[axis]);
  }
}

// The first slot to reach an entry keeps it. The others go straight to global memory.
struct Cache {
  u64 slots[kCached];
  Component parts[kCached];

  __device__ void add(const GatherParams& p, u64 slot, const Component& part) {
    if (part.count == 0) return;
    const int entry = slot % kCached;
    u64 owner = load_relaxed(slots + entry);
    if (owner == kNone) owner = atomicCAS(slots + entry, kNone, slot);
    if (owner == kNone || owner == slot) {
      absorb_atomically(parts[entry], part);
    } else {
      absorb_atomically(p.components[slot], part);
    }
  }
};

MEDVOX_KERNEL(clear_components, kThreads, GatherParams p) {
  for (i64 slot = grid_thread(); slot < p.component_count; slot += grid_threads()) {
    p.components[slot] = empty_component();
  }
}

// The part of a run that starts at `voxel` and holds `count` voxels.
__device__ inline Component piece_at(const GatherParams& p, i64 voxel, u64 count) {
  const Position at = p.runs.labels.position(voxel);
  const u64 z = at.z, y = at.y, x = at.x;
  return {0, count, z * p.weights[0] + y * p.weights[1] + x * p.weights[2], {z, y, x}, {z + 1, y + 1, x + count}};
}

// Runs are cut at the ends of words, so a long one is shared among threads. A block takes consecutive words, which
// hold few components.
MEDVOX_KERNEL(gather_components, kThreads, GatherParams p) {
  __shared__ Cache cache;
  if (threadIdx.x < kCached) {
    cache.slots[threadIdx.x] = kNone;
    cache.parts[threadIdx.x] = empty_component();
  }
  __syncthreads();

  const Runs& runs = p.runs;
  const i64 chunk = div_ceil<i64>(runs.words(), gridDim.x), end = min(runs.words(), (blockIdx.x + 1) * chunk);
  Component pending = empty_component();
  u64 pending_slot = kNone;
  for (i64 word = blockIdx.x * chunk + threadIdx.x; word < end; word += kThreads) {
    const u64 starts = runs.starts[word], inside = runs.inside[word];
    for (u64 todo = starts | (inside & 1); todo != 0; todo &= todo - 1) {
      const int bit = lowest_bit(todo);
      const u64 later_ends = (starts | ~inside) >> bit >> 1;
      const i64 voxel = word * kWordBits + bit;
      const u64 run = runs.run_of(voxel), root = p.forest.root(run), slot = p.forest.slot(root);
      if (run == root && (starts >> bit & 1)) p.components[slot].label = runs.label(runs.labels.offset(voxel));
      if (slot != pending_slot) {
        cache.add(p, pending_slot, pending);
        pending = empty_component();
        pending_slot = slot;
      }
      absorb(pending, piece_at(p, voxel, later_ends != 0 ? lowest_bit(later_ends) + 1 : kWordBits - bit));
    }
  }
  cache.add(p, pending_slot, pending);

  __syncthreads();
  if (threadIdx.x < kCached && cache.slots[threadIdx.x] != kNone) {
    absorb_atomically(p.components[cache.slots[threadIdx.x]], cache.parts[threadIdx.x]);
  }
}

struct PaintParams {
  Runs runs;
  Forest forest;
  Walked map;
  const u64* numbers;  // by slot
};

MEDVOX_KERNEL(paint_components, kThreads, PaintParams p) {
  for (i64 voxel = grid_thread(); voxel < p.runs.voxels; voxel += grid_threads()) {
    const u64 number = p.runs.is_inside(voxel) ? p.numbers[p.forest.slot(p.forest.root(p.runs.run_of(voxel)))] : 0;
    store_bits(p.map.volume, p.map.offset(voxel), number);
  }
}
