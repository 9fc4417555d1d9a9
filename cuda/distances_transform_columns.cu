// The first pass of the distance transform, along axis 0. It only packs the sites into bits, and notes the nearest on
// either side of each word. A voxel's count of steps follows from those at once: see `count_in` in
// distances_transform_lower.cu.
#include "distances_transform_keys.cuh"

// A bit for each site among `count` voxels along axis 0. `checked` is the last element that was validated.
template <class T>
__device__ inline u32 load_sites(const MaskedMap& sites, i64 offset, u32 count, T& checked) {
  const LabelMap& labels = sites.labels;
  constexpr u32 kAhead = 8;  // loads in flight
  const T* element = reinterpret_cast<const T*>(labels.volume.data) + offset;
  u32 found = 0;
  for (u32 base = 0; base < count; base += kAhead) {
    const auto ahead = Strip<T, kAhead>::gathered(element + base * labels.volume.stride[0], labels.volume.stride[0],
                                                  int(count - base));
    u32 matches = 0, unchecked = 0;
#pragma unroll
    for (u32 n = 0; n < kAhead; ++n) {
      matches |= u32(has_label(ahead[n], sites.label)) << n;
      if (sizeof(T) > 1) unchecked |= u32(ahead[n] != checked) << n;
      checked = ahead[n];
    }
    found |= matches << base;
    for (u32 todo = labels.validates ? unchecked : 0; todo != 0; todo &= todo - 1) {
      load_label(labels.volume, offset + (base + __ffs(todo) - 1) * labels.volume.stride[0], labels.bad);
    }
  }
  return (sites.others ? ~found : found) & ~0u >> (COLUMN_BITS - count);
}

// Out of reach, in wrapping arithmetic.
constexpr u32 kNoneBefore = -FAR, kNoneAfter = ~0u;

template <class T>
__device__ inline void find_columns_of(const ColumnParams& p, u64 line) {
  const Volume& volume = p.sites.labels.volume;
  const u32 length = volume.shape[0], parts = div_ceil(length, COLUMN_BITS);
  const u64 plane = volume.shape[1] * volume.shape[2], y = line / u64(volume.shape[2]), x = line - y * volume.shape[2];
  Column* columns = p.tables.columns + line;
  T checked = 0;
  u32 nearest = kNoneBefore;
  for (u32 part = 0; part < parts; ++part) {
    const u32 base = part * COLUMN_BITS;
    const u32 sites = load_sites(p.sites, offset_of(volume, base, y, x), min(COLUMN_BITS, length - base), checked);
    columns[part * plane] = {sites, nearest, kNoneAfter, 0};
    if (sites != 0) nearest = base + COLUMN_BITS - 1 - __clz(sites);
  }
  nearest = kNoneAfter;
  for (u32 part = parts - 1; part > 0; --part) {
    const u32 sites = columns[part * plane].sites;
    if (sites != 0) nearest = part * COLUMN_BITS + __ffs(sites) - 1;
    columns[(part - 1) * plane].after = nearest;
  }
}

MEDVOX_KERNEL(find_columns, COLUMN_THREADS, ColumnParams p) {
  const Volume& volume = p.sites.labels.volume;
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    for (i64 steps = grid_thread(); steps < volume.shape[axis]; steps += grid_threads()) {
      p.tables.ways[axis][steps] = key_of(p.metric, i32(steps) * p.steps[axis]);
    }
  }
  for (i64 line = grid_thread(); line < volume.shape[1] * volume.shape[2]; line += grid_threads()) {
    with_width(volume.element_bytes, [&](auto zero) { find_columns_of<decltype(zero)>(p, line); });
  }
}
