// Counts the voxels of each pair of labels but 0 and 0.
//
// A thread cuts a strip wherever either map changes, and counts each run at once. A block gathers pairs of small labels
// in shared memory, so that the few pairs of ordinary anatomy are no hot addresses.
#include "distances_compare_keys.cuh"
#include "distances_overlaps_params.cuh"
#include "labels.cuh"

// A number for a label that fits 31 bits, or kAbsent if there is no room.
__device__ inline u32 name_of(const OverlapParams& p, i64 label) {
  return label == 0 ? p.names.slots : add_key(p.names, label).slot;
}

__device__ inline void count_globally(const OverlapParams& p, i64 pred, i64 ref, u64 count) {
  if (load_relaxed(p.is_full)) return;
  const u32 first = name_of(p, pred), second = name_of(p, ref);
  Added added{kAbsent, false};
  if (first != kAbsent && second != kAbsent) added = add_key(p.pairs, u64(first + 1) << 32 | second);
  if (added.slot == kAbsent) return store_relaxed(p.is_full, 1ull);
  Overlap& overlap = p.overlaps[added.slot];
  if (added.is_new) {
    overlap.labels[0] = pred;
    overlap.labels[1] = ref;
  }
  atomicAdd(&overlap.count, count);
}

// Each pair of 16-bit labels has one slot, which the first to come keeps.
struct Cache {
  static constexpr u32 kSlots = 2048;

  u32 keys[kSlots], counts[kSlots];

  __device__ void clear() {
    for (u32 slot = threadIdx.x; slot < kSlots; slot += blockDim.x) keys[slot] = counts[slot] = 0;
    __syncthreads();
  }

  // Says whether there was room.
  __device__ bool add(i64 pred, i64 ref, u32 count) {
    if (u64(pred | ref) > 0xFFFF) return false;
    const u32 key = u32(pred) << 16 | u32(ref), slot = __umulhi(key * 0x9E3779B1u, kSlots);
    const u32 held = atomicCAS(&keys[slot], 0u, key);
    if (held != 0 && held != key) return false;
    atomicAdd(&counts[slot], count);
    return true;
  }

  __device__ void flush(const OverlapParams& p) const {
    __syncthreads();
    for (u32 slot = threadIdx.x; slot < kSlots; slot += blockDim.x) {
      if (keys[slot] != 0) count_globally(p, keys[slot] >> 16, keys[slot] & 0xFFFF, counts[slot]);
    }
  }
};

MEDVOX_HEAVY_KERNEL(count_overlaps, OVERLAP_THREADS, OverlapParams p) {
  __shared__ Cache cache;
  cache.clear();
  for (u64 strip = grid_thread(); strip < p.pred.strips; strip += grid_threads()) {
    const Position at = start_of_strip(p.pred, strip);
    const u32 end = 1u << strip_length(p.pred, at);
    u32 starts = run_starts(p.pred, at) | run_starts(p.reference, at);
    while (starts != 0) {
      const int first = __ffs(starts) - 1;
      starts &= starts - 1;
      const u32 length = __ffs(starts | end) - 1 - first;
      const auto label_in = [&](const LabelMap& map) {
        return load_label(map.volume, offset_of(map.volume, at.z, at.y, at.x + first), map.bad);
      };
      const i64 pred = label_in(p.pred), ref = label_in(p.reference);
      if ((pred | ref) != 0 && !cache.add(pred, ref, length)) count_globally(p, pred, ref, length);
    }
  }
  cache.flush(p);
}
