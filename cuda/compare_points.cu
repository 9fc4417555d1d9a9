// From masks to their surfaces, and to the list of points whose distances must be searched for.
#include "compare.cuh"

// One direction's totals.
struct Counts {
  u64 voxels, overlap;
  u64 bricks;  // that hold a part of its surface
  u64 points;
  u64 listed;  // the other points weigh 1, and are at distance 0
};

struct PointParams {
  Bricks bricks;
  i64 lists_all;
  Counts* counts;
  u64* offsets;  // for each half, its first point among its direction's listed ones
  const Plan* plans;
  Point* points;
};

// Word `z` of one side's mask, counted from the brick `key`: -1 to 8.
__device__ inline u64 mask_word(const Bricks& bricks, u64 key, int side, int z) {
  const u32 brick = bricks.directory.find(key + (z >> 3) * bricks.frame.z_step());
  return brick == kAbsent ? 0 : bricks.masks[16ull * brick + 8 * side + (z & 7)];
}

// Each voxel replaced by its neighbour before or after, given the word of the next brick that way.
__device__ inline u64 before_x(u64 word, u64 next) { return (word << 1 & ~kEachByte) | (next >> 7 & kEachByte); }
__device__ inline u64 after_x(u64 word, u64 next) { return (word & ~kEachByte) >> 1 | (next & kEachByte) << 7; }
__device__ inline u64 before_y(u64 word, u64 next) { return word << 8 | next >> 56; }
__device__ inline u64 after_y(u64 word, u64 next) { return word >> 8 | next << 56; }

__device__ inline u64 edges(const Bricks& bricks, u32 half, int z) {
  const u64* own = bricks.masks + 8ull * half;
  const u64 word = own[z], key = bricks.key(half), y_step = bricks.frame.y_step();
  if (!word) return 0;
  const auto beside = [&](u64 other) { return mask_word(bricks, other, half % 2, z); };
  const auto slice = [&](int at) { return at == (at & 7) ? own[at] : mask_word(bricks, key, half % 2, at); };
  u64 inner = before_x(word, beside(key - 1)) & after_x(word, beside(key + 1));
  inner &= before_y(word, beside(key - y_step)) & after_y(word, beside(key + y_step));
  if (!bricks.frame.flat) inner &= slice(z - 1) & slice(z + 1);
  return word & ~inner;
}

// The voxels round each corner of a word. Plane `v` lies a step back along z, y and x where `v` has 4, 2 and 1.
struct Corners {
  u64 planes[8];

  __device__ Corners(const Bricks& bricks, u32 half, int z) {
    const u64 key = bricks.key(half), front = key - bricks.frame.y_step();
#pragma unroll
    for (int back = 0; back < 2; ++back) {
      const auto word = [&](u64 at) { return mask_word(bricks, at, half % 2, bricks.frame.flat ? z : z - back); };
      const u64 own = word(key), in_front = word(front);
      u64* four = planes + 4 * back;
      four[0] = own;
      four[1] = before_x(own, word(key - 1));
      four[2] = before_y(own, in_front);
      four[3] = before_y(four[1], before_x(in_front, word(front - 1)));
    }
  }

  __device__ u64 surface() const {
    u64 some = 0, all = ~0ull;
#pragma unroll
    for (int v = 0; v < 8; ++v) {
      some |= planes[v];
      all &= planes[v];
    }
    return some & ~all;
  }

  // As in src/model/compare/elements.rs.
  __device__ u32 code(const Frame& frame, int bit) const {
    u32 code = 0;
#pragma unroll
    for (int v = 0; v < 8; ++v) {
      const int shift = (v & 4) >> frame.axes[0] | (v & 2) * 2 >> frame.axes[1] | (v & 1) * 4 >> frame.axes[2];
      code |= u32(planes[v] >> bit & 1) << shift;
    }
    return frame.flat ? code & 15 : code;
  }
};

MEDVOX_KERNEL(find_surfaces, kThreads, PointParams p) {
  for (i64 i = grid_thread(); i < 8 * p.bricks.halves; i += grid_threads()) {
    const u32 half = u32(i / 8);
    const int z = int(i % 8);
    u64 surface = 0;
    if (z == 0 || !p.bricks.frame.flat) {
      surface = p.bricks.model == kElements ? Corners(p.bricks, half, z).surface() : edges(p.bricks, half, z);
    }
    p.bricks.surfaces[i] = surface;
  }
}

__device__ inline u64 listed(const PointParams& p, u32 half, int z) {
  return p.bricks.points(half)[z] & (p.lists_all ? ~0ull : ~p.bricks.points(half ^ 1)[z]);
}

__device__ inline u64 add_unless_zero(u64* total, u32 more) { return more ? atomicAdd(total, more) : 0; }

MEDVOX_KERNEL(count_points, kThreads, PointParams p) {
  for (i64 half = grid_thread(); half < p.bricks.halves; half += grid_threads()) {
    u32 voxels = 0, overlap = 0, points = 0, to_list = 0, slices = 0;
    u64 shadow = 0;
    for (int z = 0; z < 8; ++z) {
      const u64 mask = p.bricks.masks[8 * half + z], surface = p.bricks.surface(half)[z];
      voxels += __popcll(mask);
      overlap += half % 2 ? 0 : __popcll(mask & p.bricks.masks[8 * (half + 1) + z]);
      points += __popcll(p.bricks.points(half)[z]);
      to_list += __popcll(listed(p, half, z));
      slices |= u32(surface != 0) << z;
      shadow |= surface;
    }
    p.bricks.extents[half] = slices << 16 | rows_in(shadow) << 8 | columns_in(shadow);
    Counts& counts = p.counts[p.bricks.direction(half)];
    add_unless_zero(&counts.voxels, voxels);
    add_unless_zero(&counts.overlap, overlap);
    add_unless_zero(&counts.bricks, slices != 0);
    add_unless_zero(&counts.points, points);
    p.offsets[half] = add_unless_zero(&counts.listed, to_list);
  }
}

MEDVOX_KERNEL(list_points, kThreads, PointParams p) {
  for (i64 i = grid_thread(); i < 8 * p.bricks.halves; i += grid_threads()) {
    const u32 half = u32(i / 8);
    const int z = int(i % 8);
    const u64 word = listed(p, half, z);
    if (!word) continue;
    const Plan& plan = p.plans[p.bricks.direction(half)];
    if (!plan.points) continue;
    Point* out = p.points + plan.first_point + p.offsets[half];
    for (int below = 0; below < z; ++below) out += __popcll(listed(p, half, below));
    const auto write = [&](auto code) {
      for (u64 rest = word; rest; rest &= rest - 1) {
        *out++ = {half, u16(64 * z + lowest_bit(rest)), u16(code(lowest_bit(rest)))};
      }
    };
    if (p.bricks.model == kElements) {
      const Corners corners(p.bricks, half, z);
      write([&](int bit) { return corners.code(p.bricks.frame, bit); });
    } else {
      write([](int) { return 0; });
    }
  }
}
