// Finds the runs of a label map, and joins those that touch.
#include "components.cuh"

constexpr int kGroup = 16;  // voxels that a thread marks at once
constexpr int kLoadBytes = 16;
constexpr int kRows = 9;  // a row and those around it

struct MarkParams {
  Runs runs;
  i64 skips;  // whether `skipped` is set
  i64 skipped[2];
};

template <class T>
__device__ inline u32 changes_in_aligned(const void* group) {
  constexpr int kPerLoad = kLoadBytes / sizeof(T), kPerHalf = kPerLoad / 2;
  u32 changes = 0;
  T previous = 0;
#pragma unroll
  for (int load = 0; load < kGroup / kPerLoad; ++load) {
    const ulonglong2 halves = __ldg(static_cast<const ulonglong2*>(group) + load);
#pragma unroll
    for (int i = 0; i < kPerLoad; ++i) {
      const T bits = T((i < kPerHalf ? halves.x : halves.y) >> 8 * sizeof(T) * (i % kPerHalf));
      changes |= u32(bits != previous) << (load * kPerLoad + i);
      previous = bits;
    }
  }
  return changes;
}

// Above bit 0, bit i is set where voxel `first + i` has other bits than the one before it.
__device__ inline u32 changes_in_group(const Walked& labels, i64 first, int count) {
  const Volume& volume = labels.volume;
  if (labels.dense && count == kGroup && reinterpret_cast<uintptr_t>(volume.data) % kLoadBytes == 0) {
    const void* group = reinterpret_cast<const u8*>(volume.data) + first * volume.element_bytes;
    if (volume.element_bytes == 1) return changes_in_aligned<u8>(group);
    if (volume.element_bytes == 2) return changes_in_aligned<u16>(group);
    if (volume.element_bytes == 4) return changes_in_aligned<u32>(group);
    return changes_in_aligned<u64>(group);
  }
  Position at = labels.position(first);
  u32 changes = 0;
  u64 previous = 0;
  for (int i = 0; i < count; ++i) {
    const u64 bits = load_bits(volume, offset_of(volume, at.z, at.y, at.x));
    changes |= u32(bits != previous) << i;
    previous = bits;
    if (++at.x == volume.shape[2])
      at = at.y + 1 < volume.shape[1] ? Position{at.z, at.y + 1, 0} : Position{at.z + 1, 0, 0};
  }
  return changes;
}

// Fills `starts` and `inside`, a quarter of a word at a time. Only where the bits change is a label decoded.
MEDVOX_KERNEL(mark_runs, kThreads, MarkParams p) {
  const Runs& runs = p.runs;
  const i64 width = runs.labels.volume.shape[2];
  for (i64 group = grid_thread(); group < runs.words() * (kWordBits / kGroup); group += grid_threads()) {
    const i64 first = group * kGroup;
    const int count = int(max(0ll, min(i64(kGroup), runs.voxels - first)));
    u32 starts = 0, inside = 0;
    if (count > 0) {
      u32 row_starts = 0;
      const i64 x = first % width;
      for (i64 i = x == 0 ? 0 : width - x; i < count; i += width) row_starts |= 1u << i;
      i64 previous = x == 0 ? 0 : runs.label(runs.labels.offset(first - 1));
      for (u32 todo = changes_in_group(runs.labels, first, count) | row_starts | 1; todo != 0; todo &= todo - 1) {
        const int i = lowest_bit(todo);
        const i64 label = runs.label(runs.labels.offset(first + i));
        const bool kept = !p.skips || (label != p.skipped[0] && label != p.skipped[1]);
        const u32 rest = (1u << count) - (1u << i);
        inside = kept ? inside | rest : inside & ~rest;
        if (kept && (label != previous || (row_starts >> i & 1))) starts |= 1u << i;
        previous = label;
      }
    }
    reinterpret_cast<u16*>(runs.starts)[group] = u16(starts);
    reinterpret_cast<u16*>(runs.inside)[group] = u16(inside);
  }
}

// Readies `before` for its prefix sum.
MEDVOX_KERNEL(count_runs, kThreads, MarkParams p) {
  for (i64 word = grid_thread(); word < p.runs.words(); word += grid_threads()) {
    p.runs.before[word] = __popcll(p.runs.starts[word]);
  }
}

struct JoinParams {
  Runs runs;
  Forest forest;
  i64 run_count;
  i64 steps;   // the most axes on which two neighbours differ
  u64* slots;  // counts the components, from 0
};

// Equal for two voxels just if their labels are. Among valid labels, only the zero of a float has two forms.
__device__ inline u64 label_key(const Volume& volume, i64 offset) {
  const u64 bits = load_bits(volume, offset);
  return is_float(volume.dtype) && bits == 1ull << (8 * volume.element_bytes - 1) ? 0 : bits;
}

// Two runs touch just if the one that starts later has the other beside its first voxel, or diagonally before it.
// So each run looks from its first voxel alone, into all eight rows around it.
__device__ inline void join_neighbours(const JoinParams& p, i64 voxel) {
  const Runs& runs = p.runs;
  const Volume& volume = runs.labels.volume;
  const Position at = runs.labels.position(voxel);
  const i64 offset = offset_of(volume, at.z, at.y, at.x);
  const u64 label = label_key(volume, offset);
  // Bit `row` stands for the voxel beside this one in that row, and bit `kRows + row` for the voxel before that.
  u32 touching = 0;
#pragma unroll 1  // unrolled, it spills registers
  for (int row = 0; row < kRows; ++row) {
    const int dz = row / 3 - 1, dy = row % 3 - 1, steps = (dz != 0) + (dy != 0);
    const bool exists = u64(at.z + dz) < u64(volume.shape[0]) && u64(at.y + dy) < u64(volume.shape[1]);
    if (steps == 0 || steps > p.steps || !exists) continue;
    if (label_key(volume, offset + offset_of(volume, dz, dy, 0)) == label) {
      touching |= 1u << row;
    } else if (steps < p.steps && at.x > 0 && label_key(volume, offset + offset_of(volume, dz, dy, -1)) == label) {
      touching |= 1u << (kRows + row);
    }
  }
  for (; touching != 0; touching &= touching - 1) {
    const int bit = lowest_bit(touching), row = bit % kRows;
    const i64 other = voxel + ((row / 3 - 1) * volume.shape[1] + row % 3 - 1) * volume.shape[2] - bit / kRows;
    // Of two runs that start level, the later one joins them.
    if (other < voxel || bit >= kRows || !runs.is_start(other)) p.forest.join(runs.run_of(voxel), runs.run_of(other));
  }
}

MEDVOX_KERNEL(join_runs, kThreads, JoinParams p) {
  for (i64 word = grid_thread(); word < p.runs.words(); word += grid_threads()) {
    for (u64 todo = p.runs.starts[word]; todo != 0; todo &= todo - 1) {
      join_neighbours(p, word * kWordBits + lowest_bit(todo));
    }
  }
}

// Slots come in any order. The host sorts the records.
MEDVOX_KERNEL(assign_slots, kThreads, JoinParams p) {
  for (i64 run = grid_thread(); run < p.run_count; run += grid_threads()) {
    if (p.forest.links[run] == 0) p.forest.links[run] = Forest::kSlot + atomicAdd(p.slots, 1ull);
  }
}
