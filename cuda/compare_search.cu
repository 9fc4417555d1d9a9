// The exact distance from each listed point to the other mask's surface: a thread walks that surface's octree, nearest
// part first, and leaves out whatever cannot beat its best.
#include "compare_search.cuh"

constexpr int kSearchThreads = 128;
constexpr int kMostLevels = 20;

struct TreeParams {
  Search search;
  // Eight for each node: 0, a node, or at the lowest level one more than a half. Node `d` is direction d's root.
  u32* children;
  u64* added;  // nodes, beyond the roots
  i64 roots;
};

MEDVOX_KERNEL(grow_trees, kThreads, TreeParams p) {
  const Bricks& bricks = p.search.bricks;
  for (i64 half = grid_thread(); half < bricks.halves; half += grid_threads()) {
    u64 node = bricks.direction(half);
    if (!bricks.extents[half] || !p.search.plans[node ^ 1].points) continue;
    const Voxel at = bricks.origin(half);
    u32 spare = 0;  // a node that lost a race, and serves at the next level
    for (int bit = bricks.frame.levels + 2;; --bit) {
      u32* slot = p.children + 8 * node + 4 * (at.z >> bit & 1) + 2 * (at.y >> bit & 1) + (at.x >> bit & 1);
      if (bit == 3) {
        *slot = u32(half + 1);
        break;
      }
      node = load_relaxed(slot);
      if (node) continue;
      if (!spare) spare = u32(p.roots + atomicAdd(p.added, 1));
      node = atomicCAS(slot, 0, spare);
      if (node) continue;
      node = spare;
      spare = 0;
    }
  }
}

// The smaller of `best` and the least key from `at`, counted from the brick's origin, to the surface of `half`.
__device__ inline double search_brick(const Search& search, u32 half, Voxel at, double best) {
  const Ruler& ruler = search.ruler;
  const u32 extent = search.bricks.extents[half];
  if (!extent) return best;
  const double least_y = term_to_flags(ruler, 1, u8(extent >> 8), at.y);
  const double least_x = term_to_flags(ruler, 2, u8(extent), at.x);
  for (u32 slices = extent >> 16; slices;) {
    const int z = nearest_flag(slices, at.z);
    slices ^= 1u << z;
    const double to_slice = ruler.term(0, abs(z - at.z));
    if (ruler.key(to_slice, least_y, least_x) >= best) break;
    const u64 word = search.bricks.surface(half)[z];
    const double to_column = term_to_flags(ruler, 2, columns_in(word), at.x);
    for (u32 rows = rows_in(word); rows;) {
      const int y = nearest_flag(rows, at.y);
      rows ^= 1u << y;
      const double to_row = ruler.term(1, abs(y - at.y));
      if (ruler.key(to_slice, to_row, to_column) >= best) break;
      best = fmin(best, ruler.key(to_slice, to_row, term_to_flags(ruler, 2, u8(word >> 8 * y), at.x)));
    }
  }
  return best;
}

// A node with children left to try.
struct __align__(8) Visit {
  u32 node;
  u16 open;  // a flag for each of them
  u16 bit;   // each is 2^bit voxels wide
};

// A walk through one octree.
struct Walk {
  const TreeParams& p;
  Visit* stack;
  int depth;
  Visit visit;
  Voxel at, origin;  // the point, and the first voxel of the node in hand

  __device__ void enter(u32 node, int bit) {
    const uint4* halves = reinterpret_cast<const uint4*>(p.children) + 2ull * node;
    const auto flags = [](uint4 v) { return (v.x != 0) + 2 * (v.y != 0) + 4 * (v.z != 0) + 8 * (v.w != 0); };
    visit = {node, u16(flags(__ldg(halves)) | flags(__ldg(halves + 1)) << 4), u16(bit)};
  }

  // Takes the nearest child that can beat `best` out of the open ones, and closes those that cannot. -1 if none can.
  __device__ int choose(double best) {
    const Ruler& ruler = p.search.ruler;
    const int width = 1 << visit.bit;
    const auto term = [&](int axis, int offset) { return ruler.term(axis, max(max(-offset, offset - width + 1), 0)); };
    const double z[2] = {term(0, at.z - origin.z), term(0, at.z - origin.z - width)};
    const double y[2] = {term(1, at.y - origin.y), term(1, at.y - origin.y - width)};
    const double x[2] = {term(2, at.x - origin.x), term(2, at.x - origin.x - width)};
    int chosen = -1;
    u32 open = 0;
    double least = best;
#pragma unroll
    for (int child = 0; child < 8; ++child) {
      const double key = ruler.key(z[child >> 2], y[child >> 1 & 1], x[child & 1]);
      const bool promising = (visit.open >> child & 1) && key < best;
      open |= u32(promising) << child;
      if (promising && key < least) {
        least = key;
        chosen = child;
      }
    }
    visit.open = chosen < 0 ? 0 : open ^ 1u << chosen;
    return chosen;
  }

  // The next half that may beat `best`, with its first voxel in `corner`; or kAbsent.
  __device__ u32 next(double best, Voxel& corner) {
    for (;;) {
      if (!visit.open) {
        if (depth == 0) return kAbsent;
        visit = stack[--depth];
        const int high = -(2 << visit.bit);
        origin = {origin.z & high, origin.y & high, origin.x & high};
      }
      const int child = choose(best), bit = visit.bit;
      if (child < 0) continue;
      const u32 below = __ldg(p.children + 8ull * visit.node + child);
      corner = {origin.z | (child >> 2) << bit, origin.y | (child >> 1 & 1) << bit, origin.x | (child & 1) << bit};
      if (bit == 3) return below - 1;
      if (visit.open) stack[depth++] = visit;
      origin = corner;
      enter(below, bit - 1);
    }
  }
};

__device__ inline double nearest_key(const TreeParams& p, Point point, u64 target) {
  const Bricks& bricks = p.search.bricks;
  const u32 opposite = point.half ^ 1;
  if (bricks.points(opposite)[point.place / 64] >> point.place % 64 & 1) return 0;
  Voxel corner = bricks.origin(opposite);
  const Voxel at = corner.plus(point.place);
  Visit stack[kMostLevels];
  Walk walk{p, stack, 0, {}, at, {0, 0, 0}};
  walk.enter(u32(target), bricks.frame.levels + 2);
  double best = INFINITY;
  // The point's own brick comes first, since it mostly settles the matter.
  for (u32 half = opposite; half != kAbsent;) {
    best = search_brick(p.search, half, {at.z - corner.z, at.y - corner.y, at.x - corner.x}, best);
    do {
      half = walk.next(best, corner);
    } while (half == opposite);
  }
  return best;
}

MEDVOX_KERNEL(find_distances, kSearchThreads, TreeParams p) {
  for (i64 i = grid_thread(); i < p.search.point_count; i += grid_threads()) {
    const Point point = p.search.points[i];
    const u64 direction = p.search.bricks.direction(point.half);
    const double distance = p.search.ruler.finish(nearest_key(p, point, direction ^ 1));
    p.search.distances[i] = distance;
    raise_to(&p.search.found[direction].max, bits_of(distance));
  }
}
