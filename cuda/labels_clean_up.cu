// Finds the labels round each hole, and rewrites components. Both walk the runs of the map of components, and go to
// the label map only for the few that matter.
#include "labels.cuh"
#include "labels_clean_up_params.cuh"

// Notes the labels of a stretch of a row, as far as that lies in the map.
__device__ inline void touch_row(const TouchParams& p, Position first, int length, Touched& touched) {
  if (u64(first.z) >= u64(p.labels.shape[0]) || u64(first.y) >= u64(p.labels.shape[1])) return;
  for (i64 x = max(first.x, i64(0)); x < min(first.x + length, p.labels.shape[2]); ++x) {
    const i64 label = load_label(p.labels, offset_of(p.labels, first.z, first.y, x), nullptr);
    if (label != 0) touched = {min(touched.least, label), max(touched.most, label)};
  }
}

MEDVOX_KERNEL(touch_walls, CLEAN_UP_THREADS, TouchParams p) {
  for (u64 strip = grid_thread(); strip < p.numbers.strips; strip += grid_threads()) {
    const Position at = start_of_strip(p.numbers, strip);
    for_each_run(p.numbers, at, [&](i64 number, int first, int length) {
      if (!p.is_hole[number - 1]) return;
      Touched found{INT64_MAX, INT64_MIN};
#pragma unroll 1
      for (int line = 0; line < 9; ++line) {
        const int dz = line / 3 - 1, dy = line % 3 - 1, steps = (dz != 0) + (dy != 0), reach = steps < p.steps;
        if (steps <= p.steps) touch_row(p, {at.z + dz, at.y + dy, at.x + first - reach}, length + 2 * reach, found);
      }
      Touched& touched = p.touched[number - 1];
      if (found.least < load_relaxed(&touched.least)) atomicMin(&touched.least, found.least);
      if (found.most > load_relaxed(&touched.most)) atomicMax(&touched.most, found.most);
    });
  }
}

MEDVOX_KERNEL(rewrite_components, CLEAN_UP_THREADS, RewriteParams p) {
  for (u64 strip = grid_thread(); strip < p.numbers.strips; strip += grid_threads()) {
    const Position at = start_of_strip(p.numbers, strip);
    for_each_run(p.numbers, at, [&](i64 number, int first, int length) {
      if (number == 0 || !p.fates[number - 1].changes) return;
      for (int i = first; i < first + length; ++i) {
        store_bits(p.labels, offset_of(p.labels, at.z, at.y, at.x + i), p.fates[number - 1].bits);
      }
    });
  }
}
