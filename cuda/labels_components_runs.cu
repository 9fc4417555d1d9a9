// Finds the runs of a label map, and joins those that touch.
#include "collective.cuh"
#include "labels_components.cuh"

struct Marks {
  u32 starts, inside;
};

template <class T>
__device__ inline Marks mark_strip(const MarkParams& p, u64 number) {
  const LabelMap& labels = p.runs.labels;
  const Position at = start_of_strip(labels, number);
  const T previous = load_element<T>(labels, offset_of(labels.volume, at.z, at.y, max(at.x - 1, 0ll)));
  const LabelStrip<T> strip(labels, at);
  const u32 inside = strip.other_than(p.skipped[0]) & strip.other_than(p.skipped[1]);
  return {(strip.changes(labels, previous) | (at.x == 0)) & inside, inside};
}

// Fills `starts` and `inside`, and leaves each word's number of runs in `before`.
MEDVOX_KERNEL(mark_runs, COMPONENT_THREADS, MarkParams p) {
  const Runs& runs = p.runs;
  with_width(runs.labels.volume.element_bytes, [&](auto zero) {
    for (u64 strip = grid_thread(); strip < runs.words * STRIPS_PER_WORD; strip += grid_threads()) {
      const Marks marks = strip < runs.labels.strips ? mark_strip<decltype(zero)>(p, strip) : Marks{};
      reinterpret_cast<u16*>(runs.starts)[strip] = u16(marks.starts);
      reinterpret_cast<u16*>(runs.inside)[strip] = u16(marks.inside);
      u32 count = __popc(marks.starts);
      for (u32 flip = 1; flip < STRIPS_PER_WORD; flip *= 2) count += __shfl_xor_sync(kAllLanes, count, flip);
      if (strip % STRIPS_PER_WORD == 0) runs.before[strip / STRIPS_PER_WORD] = count;
    }
  });
}

// Tells which voxels near the first of a run have its label.
template <class T>
struct Probe {
  const LabelMap& labels;
  i64 offset;
  T label;

  __device__ Probe(const LabelMap& labels, Position at)
      : labels(labels), offset(offset_of(labels.volume, at)), label(load_element<T>(labels, offset)) {}

  __device__ bool matches(NearRow row, i64 dx) const {
    return same_label(labels, label, load_element<T>(labels, offset + offset_of(labels.volume, row.dz, row.dy, dx)));
  }
};

// Looks into the earlier rows from the run's ends and middle alone. A contact that it misses costs an unused record.
template <class T>
__device__ inline bool is_seed(const Runs& runs, const Run& run) {
  const Probe<T> probe(runs.labels, run.at);
  const i64 length = run.length(runs);
  const bool has_left = run.at.x > 0, has_right = run.at.x + length < runs.labels.volume.shape[2];
  bool touches = false;
#pragma unroll
  for (int number = 0; number < NearRow::kOwn; ++number) {
    const NearRow row(number);
    if (!row.touches(runs, run.at)) continue;
    touches |= probe.matches(row, row.has_diagonals(runs) && has_left ? -1 : 0);
    touches |= probe.matches(row, length / 2);
    touches |= probe.matches(row, row.has_diagonals(runs) && has_right ? length : length - 1);
  }
  return !touches;
}

MEDVOX_KERNEL(count_seeds, COMPONENT_THREADS, SeedParams p) {
  u32 seeds = 0;
  for (u64 number = grid_thread(); number < *p.run_count; number += grid_threads()) {
    const Run run(p.runs, number);
    seeds +=
        with_width(p.runs.labels.volume.element_bytes, [&](auto zero) { return is_seed<decltype(zero)>(p.runs, run); });
  }
  seeds = warp_reduce(seeds, Sum());
  if (lane_index() == 0 && seeds > 0) atomicAdd(&p.counts->seeds, u64(seeds));
}

// A bit for each NearRow in which a run's label lies beside its first voxel, or else diagonally before it.
struct Contacts {
  u32 beside, diagonal;
};

// Two runs touch just if the one that starts later has the other beside its first voxel, or diagonally before it.
// So each run looks from its first voxel alone, into all eight rows around it.
template <class T>
__device__ inline Contacts find_contacts(const Runs& runs, Position at) {
  const Probe<T> probe(runs.labels, at);
  Contacts found{};
#pragma unroll
  for (int number = 0; number < NearRow::kCount; ++number) {
    const NearRow row(number);
    if (number == NearRow::kOwn || !row.touches(runs, at)) continue;
    found.beside |= u32(probe.matches(row, 0)) << number;
    found.diagonal |= u32(probe.matches(row, row.has_diagonals(runs) && at.x > 0 ? -1 : 0)) << number;
  }
  found.diagonal &= ~found.beside;
  return found;
}

// The corner rows that share a side with one of these rows. A run's contact there needs no join: if the run also has a
// contact in that side's row, the other two touch each other across fewer axes.
__device__ inline u32 corners_next_to(u32 rows) {
  const u32 in_other_planes = rows & 0b010'000'010, in_own_plane = rows & 0b000'101'000;
  return in_other_planes << 1 | in_other_planes >> 1 | in_own_plane << 3 | in_own_plane >> 3;
}

MEDVOX_KERNEL(join_runs, COMPONENT_THREADS, ForestParams p) {
  const Runs& runs = p.runs;
  const Forest forest{p.links};
  const i64 row_pitch = runs.labels.strips_per_row * LABEL_STRIP;
  for (u64 number = grid_thread(); number < p.run_count; number += grid_threads()) {
    const Run run(runs, number);
    const Contacts found = with_width(runs.labels.volume.element_bytes,
                                      [&](auto zero) { return find_contacts<decltype(zero)>(runs, run.at); });
    for (u32 todo = (found.beside | found.diagonal) & ~corners_next_to(found.beside); todo != 0; todo &= todo - 1) {
      const int bit = __ffs(todo) - 1;
      const NearRow row(bit);
      const bool is_diagonal = found.diagonal >> bit & 1;
      const u64 other = run.first + (row.dz * runs.labels.volume.shape[1] + row.dy) * row_pitch - is_diagonal;
      // Of two runs that start level, the later one joins them.
      if (other < run.first || is_diagonal || !bit_at(runs.starts, other)) forest.join(number, run_of(runs, other));
    }
  }
}
