// Counts the voxels of each class in each plane, and finds the k-th voxel of a class in a plane.
#include "collective.cuh"
#include "labels.cuh"
#include "patches_sample_params.cuh"

// A block counts a part of a plane at a time, the first classes in shared memory.
MEDVOX_KERNEL(count_classes, SAMPLE_THREADS, ClassCountParams p) {
  __shared__ u32 near[SAMPLE_THREADS];
  const ClassMap& classes = p.classes;
  const u64 planes = classes.map.volume.shape[0], parts = div_ceil(classes.strips_per_plane, u64(COUNTED_STRIPS));
  for (u64 part = blockIdx.x; part < planes * parts; part += gridDim.x) {
    const u64 plane = part / parts, first = part % parts * COUNTED_STRIPS;
    const u64 end = min(first + COUNTED_STRIPS, classes.strips_per_plane);
    near[threadIdx.x] = 0;
    __syncthreads();
    // A thread adds up what it meets of one class in a row, so that the background is no hot address.
    u64 current = 0;
    u32 count = 0;
    const auto flush = [&] {
      if (count == 0) return;
      if (current < SAMPLE_THREADS) atomicAdd(&near[current], count);
      if (current >= SAMPLE_THREADS) atomicAdd(&p.counts[current * planes + plane], u64(count));
      count = 0;
    };
    for (u64 strip = first + threadIdx.x; strip < end; strip += SAMPLE_THREADS) {
      const Position start = start_of_strip(classes.map, plane * classes.strips_per_plane + strip);
      for_each_run(classes.map, start, [&](i64 label, int, int length) {
        const u64 found = place_in(classes.labels, label);
        if (found != current) flush();
        current = found;
        count += length;
      });
    }
    flush();
    __syncthreads();
    if (near[threadIdx.x] > 0) atomicAdd(&p.counts[threadIdx.x * planes + plane], u64(near[threadIdx.x]));
  }
}

// A block takes a pick, and walks its plane until it has passed enough voxels of the class.
MEDVOX_KERNEL(locate_picks, SAMPLE_THREADS, LocateParams p) {
  const ClassMap& classes = p.classes;
  const Pick pick = p.picks[blockIdx.x];
  u64 passed = 0;
  for (u64 first = 0; first < classes.strips_per_plane && passed <= pick.rank; first += SAMPLE_THREADS) {
    const u64 strip = first + threadIdx.x;
    const Position start = start_of_strip(classes.map, pick.plane * classes.strips_per_plane + strip);
    u32 members = 0;
    if (strip < classes.strips_per_plane) {
      for_each_run(classes.map, start, [&](i64 label, int at, int length) {
        if (place_in(classes.labels, label) == pick.class_number) members |= ((1u << length) - 1) << at;
      });
    }
    const Prefix<u32> prefix = block_prefix_sum(u32(__popc(members)));
    const u64 within = pick.rank - passed - prefix.before;
    if (within < u64(__popc(members))) {
      for (u64 skipped = 0; skipped < within; ++skipped) members &= members - 1;
      p.indices[blockIdx.x] = start.y * classes.map.volume.shape[2] + start.x + __ffs(members) - 1;
    }
    passed += prefix.total;
  }
}
