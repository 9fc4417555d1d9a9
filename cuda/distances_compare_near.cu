// Distances of a few voxels, for both sides of a whole brick at once, with no arithmetic on coordinates.
//
// The host lists the shortest distances that the spacing allows, as the rungs of a ladder. A warp climbs it:
//
//   for each rung, while points are open:
//     move the other side's surface by each offset of that length
//     the open points that it lands on are at that distance: count them, and close them
//
// For a fair prediction that is nearly all points. The rest are listed for distances_compare_far.cu.
#include "distances_compare_search.cuh"
#include "distances_compare_window.cuh"

// The points of kind Voxels weigh 1 each.
struct Voxels {
  using Weight = u32;
  static constexpr bool kNeedsNeighbours = false;

  __device__ void prepare(const Search&, const Neighbours&) {}
  __device__ u32 code(int) const { return 0; }
  __device__ Weight weigh(const Search&, const Brick&, u32 points) const { return __popc(points); }
};

// Those of kind Elements weigh their area, which follows from the voxels round them.
struct Elements {
  using Weight = u64;
  static constexpr bool kNeedsNeighbours = true;

  Window masks;

  __device__ void prepare(const Search& search, const Neighbours& neighbours) {
    masks.fill(neighbours, search.bricks.masks);
  }

  __device__ u32 code(int bit) const { return masks.corner_code(bit); }

  __device__ Weight weigh(const Search& search, const Brick& brick, u32 points) const {
    const u64* by_code = weights_of(search, brick.row);
    u64 weight = 0;
    for (; points; points &= points - 1) weight += __ldg(by_code + code(lowest_bit(points)));
    return weight;
  }
};

// Adds up the z, y and x of one side's voxels, given as the bits of side 0.
__device__ inline void sum_indices(const Brick& brick, u32 voxels, u32 count, NearCounts& counts) {
  const Voxel at = voxel_in_brick(lane_index(), 0);
  const u32 z = at.z * __popc(voxels), y = at.y * __popc(voxels) + 4 * __popc(voxels >> 16);
  const u32 x = __popc(voxels & 0x00AA00AA) + 2 * __popc(voxels & 0x00CC00CC) + 4 * __popc(voxels & 0x00F000F0);
  const u32 z_and_y = warp_reduce(z | y << 16, Sum()), xs = warp_reduce(x, Sum()), axis = lane_index();
  if (axis >= 3 || count == 0) return;
  const u32 origin = axis == 0 ? brick.origin.z : axis == 1 ? brick.origin.y : brick.origin.x;
  atomicAdd(&counts.index_sums[axis], u64(origin) * count + (axis == 2 ? xs : z_and_y >> 16 * axis & 0xFFFF));
}

// `counts` has the brick's two directions.
__device__ inline void count_voxels(const Brick& brick, u32 mask, NearCounts* counts) {
  const u32 pred = mask & side_bits(0), ref = swap_sides(mask) & side_bits(0);
  // Each sum is at most 512, so the three share a word.
  const u32 sums = warp_reduce(u32(__popc(pred) | __popc(ref) << 10 | __popc(pred & ref) << 20), Sum());
  if (lane_index() < 3) {
    u64* total = lane_index() < 2 ? &counts[lane_index()].voxels : &counts[0].overlap;
    atomicAdd(total, u64(sums >> 10 * lane_index() & 1023));
  }
  sum_indices(brick, pred, sums & 1023, counts[0]);
  sum_indices(brick, ref, sums >> 10 & 1023, counts[1]);
}

// The voxels that lie one of a move's offsets away from the window's surfaces.
__device__ inline u32 reached_by(const Window& surfaces, const Move& move) {
  return surfaces.map([&](const u32* line) {
    const u32 moved = line[move.z_plus_y] | line[-move.z_plus_y] | line[move.z_minus_y] | line[-move.z_minus_y];
    return moved << move.x | moved >> move.x;
  });
}

// Offers the first of some points, all of one side and on one rung, as their direction's worst.
__device__ inline void offer_worst(const Search& search, const Brick& brick, int side, u32 points, u32 rung) {
  const Packing& packing = search.bricks.packing;
  u64* worst = &search.findings[brick.direction(side)].near_worst;
  const auto mark = [&](Voxel at) { return u64(rung) << INDEX_BITS | precedence(packing, at); };
  if (!__any_sync(kAllLanes, mark(brick.origin) > load_relaxed(worst))) return;
  // In any order of the axes, the first point of a line is that with the lowest x.
  const auto first_in = [&](u32 line) {
    return line ? mark(brick.origin + voxel_in_brick(lane_index(), lowest_bit(line))) : 0;
  };
  raise_to_greatest(worst, max(first_in(points & 0x0000FFFF), first_in(points & 0xFFFF0000)));
}

// Counts the points on each rung, and gives those that are on none. Only those among `hopeful` can be above rung 0.
template <class Kind>
__device__ inline u32 climb(const NearParams& p, const Brick& brick, const Kind& kind, const Window& surfaces,
                            u32 points, u32 hopeful, NearCounts* counts) {
  const Scale& scale = scale_of(p.search, brick.row);
  const u32 rungs = __ldg(&scale.rungs);
  typename Kind::Weight weights[2] = {};  // lane n has rung n's, for each side
  u32 highest[2] = {};                    // each side's points on the highest rung that has any
  u32 open = points, landed = points & swap_sides(points);
  for (u32 rung = 0, move = __ldg(scale.move_ends);;) {
    open ^= landed;
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const auto weight = warp_reduce(kind.weigh(p.search, brick, landed & side_bits(side)), Sum());
      if (lane_index() == rung) weights[side] = weight;
      if (weight) highest[side] = landed & side_bits(side);
    }
    if (++rung == rungs || !__any_sync(kAllLanes, open & hopeful)) break;
    u32 reached = 0;
#pragma unroll 1
    for (const u32 end = __ldg(scale.move_ends + rung); move < end; ++move) {
      reached |= reached_by(surfaces, Move(p.moves[move]));
    }
    landed = open & swap_sides(reached);
  }
#pragma unroll
  for (int side = 0; side < 2; ++side) {
    if (weights[side]) atomicAdd(&counts[side].rung_weights[lane_index()], u64(weights[side]));
    const u32 used_rungs = __ballot_sync(kAllLanes, weights[side] != 0);
    if (used_rungs) offer_worst(p.search, brick, side, highest[side], highest_bit(used_rungs));
  }
  return open;
}

// Lists some points of one side, in packets. Those among `shared` are at distance 0.
template <class Kind>
__device__ inline void list_far(const Search& search, const Brick& brick, const Kind& kind, int side, u32 points,
                                u32 shared) {
  if (!__any_sync(kAllLanes, points)) return;
  const u32 lane = lane_index(), up_to_here = warp_inclusive_scan(u32(__popc(points)), Sum());
  const u32 count = __shfl_sync(kAllLanes, up_to_here, kWarpSize - 1), packets = div_ceil(count, u32(kWarpSize));
  u32 first = 0, first_packet = 0;
  if (lane == 0) {
    first = atomicAdd(&search.lengths->points, count);
    first_packet = atomicAdd(&search.lengths->packets, packets);
    atomicAdd(&search.findings[brick.direction(side)].far_points, count);
  }
  first = __shfl_sync(kAllLanes, first, 0);
  first_packet = __shfl_sync(kAllLanes, first_packet, 0);
  if (lane < packets) {
    const u32 before = lane * kWarpSize;
    search.packets[first_packet + lane] = {brick.slot, first + before, u16(min(count - before, u32(kWarpSize))),
                                           u16(side)};
  }
  for (FarPoint* out = search.points + (first + up_to_here - __popc(points)); points; points &= points - 1) {
    const int bit = lowest_bit(points);
    *out++ = {u8(lane), u8(bit), u8(kind.code(bit)), u8(shared >> bit & 1)};
  }
}

template <class Kind>
__device__ inline void search_near(const NearParams& p) {
  __shared__ Neighbours all_neighbours[kWarps];
  __shared__ Window windows[kWarps];
  __shared__ Kind kinds[kWarps];
  Neighbours& neighbours = all_neighbours[warp_index()];
  Window& surfaces = windows[warp_index()];
  Kind& kind = kinds[warp_index()];
  const Search& search = p.search;
  const Bricks& bricks = search.bricks;
  NearCounts* own_copy = search.near_counts + u64(blockIdx.x % u32(search.copies)) * search.directions;

  for (u32 number = grid_warp(); number < search.brick_count; number += grid_warps()) {
    const Brick brick(bricks, __ldg(bricks.used + number));
    NearCounts* counts = own_copy + brick.direction(0);
    const u32 mask = __ldg(bricks.masks + word_offset(brick.slot));
    const u32 points = points_among(bricks, mask, __ldg(bricks.surfaces + word_offset(brick.slot)));
    const u32 shared = points & swap_sides(points);
    count_voxels(brick, mask, counts);
    if (!__any_sync(kAllLanes, points)) continue;

    const bool must_search = !p.lists_all && __any_sync(kAllLanes, points != shared);
    if (must_search || Kind::kNeedsNeighbours) neighbours.find(bricks, brick.key);
    kind.prepare(search, neighbours);
    const u32 hopeful = must_search ? swap_sides(surfaces.fill(neighbours, bricks.surfaces)) : 0;
    const u32 far = p.lists_all ? points : climb(p, brick, kind, surfaces, points, hopeful, counts);
#pragma unroll 1
    for (int side = 0; side < 2; ++side) list_far(search, brick, kind, side, far & side_bits(side), shared);
  }
}

MEDVOX_KERNEL(search_near_voxels, COMPARE_THREADS, NearParams p) { search_near<Voxels>(p); }
MEDVOX_HEAVY_KERNEL(search_near_elements, COMPARE_THREADS, NearParams p) { search_near<Elements>(p); }
