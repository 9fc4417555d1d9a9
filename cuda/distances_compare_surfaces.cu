// From each brick's masks to their surfaces, as Surface in src/model/distances/compare/convention.rs defines them.
#include "distances_compare_window.cuh"

constexpr int kSlice = Window::kSlice;

__device__ inline u32 edge_voxels(const Window& masks, bool is_flat) {
  return masks.map([=](const u32* line) {
    u32 inner = line[0] << 1 & line[0] >> 1 & line[-1] & line[1];
    if (!is_flat) inner &= line[-kSlice] & line[kSlice];
    return line[0] & ~inner;
  });
}

// A corner lies between its own voxel and the one before, along each axis.
__device__ inline u32 surface_elements(const Window& masks, bool is_flat) {
  return masks.map([=](const u32* line) {
    u32 some = line[0] | line[-1], all = line[0] & line[-1];
    if (!is_flat) {
      some |= line[-kSlice] | line[-kSlice - 1];
      all &= line[-kSlice] & line[-kSlice - 1];
    }
    return (some | some << 1) & ~(all & all << 1);
  });
}

MEDVOX_KERNEL(find_surfaces, COMPARE_THREADS, Bricks bricks) {
  __shared__ Neighbours all_neighbours[kWarps];
  __shared__ Window windows[kWarps];
  Neighbours& neighbours = all_neighbours[warp_index()];
  Window& masks = windows[warp_index()];
  Census& census = *bricks.census;
  if (census.is_full || blockIdx.x * kWarps >= census.bricks) return;
  if (grid_warp() == 0) bricks.surfaces[word_offset(empty_slot(bricks))] = 0;

  u64 point_count = 0, apart_count = 0;
  for (u32 number = grid_warp(), count = census.bricks; number < count; number += grid_warps()) {
    const u32 slot = __ldg(bricks.used + number);
    neighbours.find(bricks, __ldg(bricks.keys.keys + slot));
    masks.fill(neighbours, bricks.masks);
    const u32 surface = bricks.surface == Surface::Elements ? surface_elements(masks, bricks.packing.is_flat)
                                                            : edge_voxels(masks, bricks.packing.is_flat);
    bricks.surfaces[word_offset(slot)] = surface;
    const u32 extents[2] = {extent_of(surface, 0), extent_of(surface, 1)};
    if (lane_index() < 2) bricks.extents[2 * slot + lane_index()] = lane_index() == 0 ? extents[0] : extents[1];

    const u32 points = points_among(bricks, __ldg(bricks.masks + word_offset(slot)), surface);
    point_count += __popc(points);
    apart_count += __popc(points & ~swap_sides(points));
  }
  point_count = block_reduce(point_count, Sum());
  apart_count = block_reduce(apart_count, Sum());
  if (threadIdx.x == 0 && point_count) {
    atomicAdd(&census.points, point_count);
    atomicAdd(&census.apart, apart_count);
  }
}
