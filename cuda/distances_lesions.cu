// The masks whose components are lesions, and their dilation into zones.
#include "distances_lesions_params.cuh"
#include "volume.cuh"

// Calls `visit(z, y, x)` for each voxel. A warp takes a line, so its lanes are on neighbouring elements.
template <class Visit>
__device__ inline void for_each_voxel(const Volume& volume, Visit visit) {
  for (i64 line = grid_warp(); line < volume.shape[0] * volume.shape[1]; line += grid_warps()) {
    const i64 z = line / volume.shape[1], y = line - z * volume.shape[1];
    for (i64 x = lane_index(); x < volume.shape[2]; x += kWarpSize) visit(z, y, x);
  }
}

__device__ inline bool is_chosen(const Chosen& chosen, i64 z, i64 y, i64 x) {
  if (chosen.source_count == 0) return false;
  const i64 offset = offset_of(chosen.map, z, y, x);
  if (chosen.has_channels) {
    bool is_set = false;
    for (u64 n = 0; n < chosen.source_count; ++n) {
      is_set |= load_label(chosen.map, offset + __ldg(chosen.sources + n) * chosen.channel_stride, chosen.bad) != 0;
    }
    return is_set;
  }
  const i64 label = load_label(chosen.map, offset, chosen.bad);
  const i64* last_not_above = chosen.sources;
  for (u64 count = chosen.source_count; count > 1; count -= count / 2) {
    if (__ldg(last_not_above + count / 2) <= label) last_not_above += count / 2;
  }
  return __ldg(last_not_above) == label;
}

MEDVOX_KERNEL(choose_voxels, LESION_THREADS, ChooseParams p) {
  for_each_voxel(p.out, [&](i64 z, i64 y, i64 x) {
    const Volume& map = p.chosen.map;
    const i64 offset = offset_of(map, z, y, x);
    // An ignored voxel must hold a label too.
    if (p.keeps_labels) load_label(map, offset, p.chosen.bad);
    const u64 bits = p.keeps_labels ? load_bits(map, offset) : u64(is_chosen(p.chosen, z, y, x));
    store_bits(p.out, offset_of(p.out, z, y, x), is_chosen(p.ignored, z, y, x) ? 0 : bits);
  });
}

// Adds each voxel's 18 neighbours. At the image's border a step is 0, which lands on a neighbour again.
MEDVOX_KERNEL(dilate, LESION_THREADS, DilateParams p) {
  const Volume& mask = p.mask;
  for_each_voxel(p.out, [&](i64 z, i64 y, i64 x) {
    const auto step = [&](int axis, i64 at, int by) {
      return u64(at + by) < u64(mask.shape[axis]) ? by * mask.stride[axis] : 0;
    };
    const i64 offset = offset_of(mask, z, y, x);
    const u8* own = reinterpret_cast<const u8*>(mask.data) + offset;
    u32 any = 0;
#pragma unroll
    for (int n = 0; n < 27; ++n) {
      const int dz = n / 9 - 1, dy = n / 3 % 3 - 1, dx = n % 3 - 1;
      if (dz * dy * dx == 0) any |= __ldg(own + step(0, z, dz) + step(1, y, dy) + step(2, x, dx));
    }
    reinterpret_cast<u8*>(p.out.data)[offset] = u8(any);
  });
}
