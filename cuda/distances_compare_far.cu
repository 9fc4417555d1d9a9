// The distances that the near search left open.
//
// Each surface gets a tree over its bricks, with 4 x 4 x 4 children in a node, so empty space costs nothing however
// wide it is. A warp takes a packet of neighbouring points, and walks the other side's tree once for them all:
//
//   at a node, the lanes stand for its children, and bound how near each comes to the packet
//   take the nearest child that is left; with the lanes standing for the points, skip it if none of them can gain
//   at a brick, each point tries the nearest voxel of each line
//
// So the lanes never part ways, and they all read the same words.
#include "distances_compare_nearest.cuh"

constexpr int kMostLevels = 10;  // for 2^22 voxels along an axis

// A node of a row's tree. At level 0 it is a brick.
struct Node {
  int level;
  Voxel place;  // in widths of such a node

  __device__ Node parent() const { return {level + 1, {place.z / 4, place.y / 4, place.x / 4}}; }
  __device__ int number_in_parent() const { return place.z % 4 * 16 + place.y % 4 * 4 + place.x % 4; }

  __device__ Node child(u32 number) const {
    return {level - 1,
            {4 * place.z + int(number / 16), 4 * place.y + int(number / 4 % 4), 4 * place.x + int(number % 4)}};
  }

  __device__ Box box() const {
    const int width = 8 << 2 * level;
    const Voxel low{place.z * width, place.y * width, place.x * width};
    return {low, low + Voxel{width - 1, width - 1, width - 1}};
  }

  // In FarParams::nodes.
  __device__ u64 key(const Packing& packing, u32 row_slot) const {
    return brick_key(packing, row_slot, place) << LEVEL_BITS | level;
  }
};

// A thread for each side of each brick. The first to reach a node goes on to its parent.
MEDVOX_KERNEL(grow_trees, COMPARE_THREADS, FarParams p) {
  const Bricks& bricks = p.search.bricks;
  for (u32 half = grid_thread(); half < 2 * p.search.brick_count; half += grid_threads()) {
    const Brick brick(bricks, bricks.used[half / 2]);
    const int side = half % 2;
    if (!bricks.extents[2 * brick.slot + side] || !p.search.findings[brick.direction(1 - side)].far_points) continue;
    Node node{0, {brick.origin.z / 8, brick.origin.y / 8, brick.origin.x / 8}};
    for (; node.level < bricks.packing.levels; node = node.parent()) {
      const u32 slot = add_key(p.nodes, node.parent().key(bricks.packing, brick.row_slot)).slot;
      if (atomicOr(p.children + 2ull * slot + side, 1ull << node.number_in_parent())) break;
    }
  }
}

// The children of a node that are still to be tried. A lane has two, each as the bits of a rough key that nothing in it
// can beat. That is rounded down to make room for the child's number.
struct Waiting {
  static constexpr u32 kNone = 0xFFFFFFFF, kNumberBits = 63;

  u32 children[2];

  __device__ u32 take_nearest() {
    const u32 nearest = warp_reduce(min(children[0], children[1]), Min());
    for (u32& child : children) child = child == nearest ? kNone : child;
    return nearest;
  }
};

template <Metric kMetric>
struct Walk {
  const FarParams& p;
  u32 row_slot;
  int target_side;
  Voxel at;    // this lane's point
  Box packet;  // about all the points
  Nearest<kMetric>& nearest;

  __device__ void run() {
    const int top = p.search.bricks.packing.levels;
    Waiting above[kMostLevels];
    Node node{top, {0, 0, 0}};
    Waiting waiting = children_of(node);
    for (u32 reach = warp_reach();;) {
      const u32 next = waiting.take_nearest();
      if ((next & ~Waiting::kNumberBits) > reach) {
        if (node.level == top) return;
        waiting = above[node.level];
        node = node.parent();
        continue;
      }
      const Node child = node.child(next & Waiting::kNumberBits);
      if (!anyone_may_gain(child.box())) continue;
      if (child.level == 0) {
        search_brick(child);
        reach = warp_reach();
      } else {
        above[child.level] = waiting;
        node = child;
        waiting = children_of(node);
      }
    }
  }

  // The bits of the highest rough key that any point still cares for.
  __device__ u32 warp_reach() const { return warp_reduce(__float_as_uint(fmaxf(nearest.ceiling(), 0)), Max()); }

  __device__ bool anyone_may_gain(const Box& box) {
    return __any_sync(kAllLanes, nearest.may_improve(gaps_between({at, at}, box)));
  }

  // Only a root can be absent, if its mask is empty.
  __device__ Waiting children_of(const Node& node) const {
    const u32 slot = find_key(p.nodes, node.key(p.search.bricks.packing, row_slot));
    const u64 flags = slot == kAbsent ? 0 : __ldg(p.children + 2ull * slot + target_side);
    const auto entry = [&](u32 number) {
      const u32 bound = __float_as_uint(nearest.rough_key(gaps_between(packet, node.child(number).box())));
      return flags >> number & 1 ? (bound & ~Waiting::kNumberBits) | number : Waiting::kNone;
    };
    return {{entry(lane_index()), entry(kWarpSize + lane_index())}};
  }

  __device__ void search_brick(const Node& leaf) {
    const Bricks& bricks = p.search.bricks;
    const u32 slot = find_key(bricks.keys, brick_key(bricks.packing, row_slot, leaf.place));
    const u32 extent = __ldg(bricks.extents + 2 * slot + target_side);
    const Voxel origin = leaf.box().low;
    const Voxel least = gaps_between({at, at}, box_of(origin, extent));
    if (!__any_sync(kAllLanes, nearest.may_improve(least))) return;

    const Voxel from{at.z - origin.z, at.y - origin.y, at.x - origin.x};
    const u32 before_point = (1u << min(max(from.x, 0), 8)) - 1;
    for (u32 slices = extent >> 16; slices; slices &= slices - 1) {
      const int z = lowest_bit(slices), gap_z = abs(z - from.z);
      if (!__any_sync(kAllLanes, nearest.may_improve({gap_z, least.y, least.x}))) continue;
      const Slice slice(bricks.surfaces, slot, z, target_side);
      for (u32 ys = extent >> 8 & 0xFF; ys; ys &= ys - 1) {
        const int y = lowest_bit(ys);
        const u32 line = slice.line(y);
        if (!line) continue;
        nearest.offer({gap_z, abs(y - from.y), gap_to_line(line & before_point, line & ~before_point, from.x)});
      }
    }
  }

  // From `x` to the nearest of the flags that lie before it and from it on. Not both are 0.
  __device__ static int gap_to_line(u32 before, u32 from_here, int x) {
    constexpr int kFar = 1 << 30;
    return min(before ? x - highest_bit(before) : kFar, from_here ? lowest_bit(from_here) - x : kFar);
  }
};

__device__ inline Box box_about_lanes(Voxel at) {
  const auto over_warp = [&](auto combine) {
    return Voxel{int(warp_reduce(u32(at.z), combine)), int(warp_reduce(u32(at.y), combine)),
                 int(warp_reduce(u32(at.x), combine))};
  };
  return {over_warp(Min()), over_warp(Max())};
}

template <Metric kMetric>
__device__ inline void search_far(const FarParams& p) {
  __shared__ Voxel ties[COMPARE_THREADS][Nearest<kMetric>::kMostTies];
  const Search& search = p.search;
  for (u32 number = grid_warp(), count = search.lengths->packets; number < count; number += grid_warps()) {
    const PacketLane lane(search, number);
    const bool is_zero = !lane.has_point || lane.point.is_shared;
    Nearest<kMetric> nearest(search.bricks.packing, scale_of(search, lane.brick.row), ties[threadIdx.x], is_zero);
    if (!__all_sync(kAllLanes, is_zero)) {
      Walk<kMetric>{p, lane.brick.row_slot, 1 - lane.packet.side, lane.at, box_about_lanes(lane.at), nearest}.run();
    }
    const double distance = nearest.distance();
    if (lane.has_point) search.distances[lane.number] = distance;
    raise_to_greatest(&search.findings[lane.direction()].far_max, bits_of(distance));
  }
}

MEDVOX_HEAVY_KERNEL(search_far_euclidean, COMPARE_THREADS, FarParams p) { search_far<Metric::Euclidean>(p); }
MEDVOX_HEAVY_KERNEL(search_far_taxicab, COMPARE_THREADS, FarParams p) { search_far<Metric::Taxicab>(p); }
MEDVOX_HEAVY_KERNEL(search_far_chessboard, COMPARE_THREADS, FarParams p) { search_far<Metric::Chessboard>(p); }
