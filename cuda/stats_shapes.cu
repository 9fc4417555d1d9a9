// The sums of each structure's shape, and its tips. src/cpu/stats/shapes/mod.rs explains the stretches of cells.
//
// A thread takes the same strip of several rows. It keeps the sums of one label in registers, and adds them to the
// global ones when it meets another.
#include "distances_compare_keys.cuh"
#include "labels.cuh"
#include "stats_shapes_params.cuh"

// Calls `visit` with the start of each of a thread's strips. They include a plane and a row past the map's last.
template <class Visit>
__device__ inline void for_each_strip(const SumParams& p, Visit visit) {
  for (u64 task = grid_thread(); task < p.planes * p.bands * p.map.strips_per_row; task += grid_threads()) {
    const u64 band = task / p.map.strips_per_row;
    const i64 first = band % p.bands * SHAPE_ROWS, end = min(first + SHAPE_ROWS, p.map.volume.shape[1] + 1);
    for (i64 y = first; y < end; ++y)
      visit(Position{i64(band / p.bands), y, i64(task % p.map.strips_per_row * LABEL_STRIP)});
  }
}

__device__ inline bool has_row(const Volume& volume, Position at) {
  return u64(at.z) < u64(volume.shape[0]) && u64(at.y) < u64(volume.shape[1]);
}

// 0 outside the map.
__device__ inline i64 label_at(const LabelMap& map, Position at) {
  const bool is_inside = has_row(map.volume, at) && u64(at.x) < u64(map.volume.shape[2]);
  return is_inside ? load_label(map.volume, offset_of(map.volume, at), map.bad) : 0;
}

// Null for label 0, or if there is no room.
__device__ inline Sums* sums_of(const SumParams& p, i64 label) {
  if (label == 0 || load_relaxed(p.is_full)) return nullptr;
  const u32 slot = add_key(p.labels, label).slot;
  if (slot == kAbsent) store_relaxed(p.is_full, 1ull);
  return slot == kAbsent ? nullptr : p.sums + slot;
}

__device__ inline void raise_to(u32* end, u32 value) {
  if (value > load_relaxed(end)) atomicMax(end, value);
}

MEDVOX_HEAVY_KERNEL(sum_voxels, SHAPE_THREADS, SumParams p) {
  i64 current = 0;
  Sums own = {};
  const auto flush = [&] {
    if (Sums* sums = sums_of(p, current)) {
      atomicAdd(&sums->count, own.count);
#pragma unroll
      for (int i = 0; i < 6; ++i) atomicAdd(&sums->products[i], own.products[i]);
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        atomicAdd(&sums->indices[axis], own.indices[axis]);
        raise_to(&sums->inverted_start[axis], own.inverted_start[axis]);
        raise_to(&sums->stop[axis], own.stop[axis]);
      }
    }
    own = {};
  };
  for_each_strip(p, [&](Position at) {
    if (!has_row(p.map.volume, at)) return;
    for_each_run(p.map, at, [&](i64 label, int first, int length) {
      if (label == 0) return;
      if (label != current) flush();
      current = label;
      const u64 z = at.z, y = at.y, start = at.x + first, count = length, last = start + count - 1;
      const u64 sum = (start + last) * count / 2;
      const u64 squares = start * last * count + u32((length - 1) * length * (2 * length - 1) / 6);
      const u64 indices[] = {z * count, y * count, sum}, low[] = {z, y, start}, high[] = {z, y, last};
      const u64 products[] = {z * z * count, y * y * count, squares, y * sum, z * sum, z * y * count};
      own.count += count;
#pragma unroll
      for (int i = 0; i < 6; ++i) own.products[i] += products[i];
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) {
        own.indices[axis] += indices[axis];
        own.inverted_start[axis] = max(own.inverted_start[axis], ~u32(low[axis]));
        own.stop[axis] = max(own.stop[axis], u32(high[axis]) + 1);
      }
    });
  });
  flush();
}

// A thread's part of one label's area and surplus.
class CellSums {
 public:
  __device__ explicit CellSums(const SumParams& p) : p(p) {}

  // Adds the cell between the two columns of `labels`, and `more` cells that have the right one on both sides.
  __device__ void add_stretch(const i64 (&labels)[8], u64 more) {
    const auto code_of = [&](i64 label) {
      u32 code = 0;
#pragma unroll
      for (int bit = 0; bit < 8; ++bit) code |= u32(labels[bit] == label) << bit;
      return code;
    };
    for (u32 todo = code_of(0) ^ 0xFF; todo != 0;) {
      i64 label = 0;
#pragma unroll
      for (int bit = 0; bit < 8; ++bit) label = todo >> bit & 1 ? labels[bit] : label;
      const u32 code = code_of(label);
      if (code == 0xFF) return;
      if (label != current) flush();
      current = label;
      const Cell first = p.cells[code], others = p.cells[(code & 0xF0) | code >> 4];
      own = {own.area + first.area + more * others.area, own.surplus + first.surplus + more * others.surplus};
      todo &= ~code;
    }
  }

  __device__ void flush() {
    if (Sums* sums = sums_of(p, current)) {
      atomicAdd(&sums->area, own.area);
      atomicAdd(&sums->surplus, own.surplus);
    }
    own = {};
  }

 private:
  const SumParams& p;
  i64 current = 0;
  Cell own = {};
};

// A strip has the cell before each of its voxels, and the last of a row has the one after them too.
MEDVOX_HEAVY_KERNEL(sum_cells, SHAPE_THREADS, SumParams p) {
  CellSums sums(p);
  for_each_strip(p, [&](Position at) {
    const auto in_row = [&](int row, int x) {
      return Position{at.z - (row < 2 && !p.is_flat), at.y + row % 2 - 1, at.x + x};
    };
    const int length = strip_length(p.map, at);
    u32 starts = 1 | u32(at.x + length == p.map.volume.shape[2]) << length;
#pragma unroll 1
    for (int row = 0; row < 4; ++row) {
      if (has_row(p.map.volume, in_row(row, 0))) starts |= run_starts(p.map, in_row(row, 0));
    }
    i64 labels[8];
#pragma unroll
    for (int row = 0; row < 4; ++row) labels[4 + row] = label_at(p.map, in_row(row, -1));
    while (starts != 0) {
      const int first = __ffs(starts) - 1;
      starts &= starts - 1;
#pragma unroll
      for (int row = 0; row < 4; ++row) {
        labels[row] = labels[4 + row];
        labels[4 + row] = label_at(p.map, in_row(row, first));
      }
      sums.add_stretch(labels, max(__ffs(starts | 1u << length) - 2 - first, 0));
    }
  });
  sums.flush();
}

MEDVOX_KERNEL(list_tips, SHAPE_THREADS, TipParams p) {
  for (u64 strip = grid_thread(); strip < p.map.strips; strip += grid_threads()) {
    const Position at = start_of_strip(p.map, strip);
    for_each_run(p.map, at, [&](i64 label, int first, int length) {
      if (label == 0) return;
      // Along x, only a run's two ends can be tips.
      for (i64 x = at.x + first; x < at.x + first + length; x += p.axes[2] ? max(length - 1, 1) : 1) {
        bool is_enclosed = false;
#pragma unroll 1
        for (int axis = 2; axis >= 0 && !is_enclosed; --axis) {
          const int dz = axis == 0, dy = axis == 1, dx = axis == 2;
          is_enclosed = p.axes[axis] && label_at(p.map, {at.z - dz, at.y - dy, x - dx}) == label &&
                        label_at(p.map, {at.z + dz, at.y + dy, x + dx}) == label;
        }
        if (is_enclosed) continue;
        const u64 place = atomicAdd(p.count, 1ull);
        if (place < p.room) p.tips[place] = {label, {u32(at.z), u32(at.y), u32(x)}, 0};
      }
    });
  }
}
