// Marks the voxels that hold one of some labels.
#include "labels.cuh"
#include "labels_region_params.cuh"

MEDVOX_KERNEL(paint_region, REGION_THREADS, RegionParams p) {
  for (u64 strip = grid_thread(); strip < p.map.strips; strip += grid_threads()) {
    const Position at = start_of_strip(p.map, strip);
    u8* row = p.mask.data + offset_of(p.mask, at);
    for_each_run(p.map, at, [&](i64 label, int first, int length) {
      const bool is_member = place_in(p.labels, label) < p.labels.count;
      for (int i = first; i < first + length; ++i) row[i * p.mask.stride[2]] = is_member;
    });
  }
}
