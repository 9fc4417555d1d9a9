// Finding things by key: in a hash table that many threads fill at once, and in a sorted list.
#pragma once

#include "distances_compare_params.cuh"

constexpr u32 kAbsent = 0xFFFFFFFF;

// The first slot to try for `key`.
__device__ inline u32 home_slot(u64 key, u32 slots) {
  key *= 0x9E3779B97F4A7C15;
  return __umulhi(u32(key ^ key >> 32) * 0x6659FD93, slots);
}

__device__ inline u32 next_slot(u32 slot, u32 slots) { return slot + 1 == slots ? 0 : slot + 1; }

// Puts `key` in `*slot` if that is 0, and gives what was there.
__device__ inline u64 claim(u64* slot, u64 key) {
  const u64 held = load_relaxed(slot);
  return held ? held : atomicCAS(slot, 0, key);
}

struct Added {
  u32 slot;     // kAbsent if there was no room
  bool is_new;  // for exactly one of the threads that add a key
};

__device__ inline Added add_key(const KeySet& set, u64 key) {
  u32 slot = home_slot(key, set.slots);
#pragma unroll 1
  for (u32 tries = 0; tries < set.patience; ++tries, slot = next_slot(slot, set.slots)) {
    const u64 held = claim(set.keys + slot, key);
    if (held == 0 || held == key) return {slot, held == 0};
  }
  return {kAbsent, false};
}

// The slot of a key that an earlier launch added, or kAbsent.
__device__ inline u32 find_key(const KeySet& set, u64 key) {
  u32 slot = home_slot(key, set.slots);
#pragma unroll 1
  for (u32 tries = 0; tries < set.patience; ++tries, slot = next_slot(slot, set.slots)) {
    const u64 held = __ldg(set.keys + slot);
    if (held == 0) break;
    if (held == key) return slot;
  }
  return kAbsent;
}

// The position of the first entry whose key is not below `key`.
template <class Entry>
__device__ inline u32 first_from(const Entry* entries, u32 count, i64 key) {
  u32 low = 0;
  for (u32 high = count; low < high;) {
    const u32 middle = low + (high - low) / 2;
    if (entries[middle].key < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}
