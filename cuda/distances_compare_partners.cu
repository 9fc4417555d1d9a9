// For each direction's worst point, the first point in C order among those of the other surface that are nearest to it.
#include "distances_compare_search.cuh"

// One side of a brick, as a target of the direction that starts from the other side.
struct Target {
  Brick brick;
  int side;
  Summary& summary;
  Voxel worst;
  Ruler ruler;

  __device__ Target(const SummaryParams& p, u32 half)
      : brick(p.search.bricks, p.search.bricks.used[half / 2]),
        side(half % 2),
        summary(p.summaries[brick.direction(1 - side)]),
        worst(voxel_with_precedence(p.search.bricks.packing, summary.worst)),
        ruler{p.search.metric, p.search.bricks.packing, scale_of(p.search, brick.row)} {}

  __device__ bool is_near_enough(const Box& box) const {
    return ruler.finish(ruler.key(gaps_between({worst, worst}, box))) <= summary.max;
  }
};

// A lane tries the box of each side of each brick, and the whole warp looks into the few that pass.
MEDVOX_KERNEL(find_partners, COMPARE_THREADS, SummaryParams p) {
  const Bricks& bricks = p.search.bricks;
  const u32 halves = 2 * p.search.brick_count;
  for (u32 first = grid_warp() * kWarpSize; first < halves; first += grid_threads()) {
    bool passes = false;
    if (first + lane_index() < halves) {
      const Target target(p, first + lane_index());
      const u32 extent = bricks.extents[2 * target.brick.slot + target.side];
      passes = extent && target.summary.max > 0 && target.is_near_enough(box_of(target.brick.origin, extent));
    }
    for (u32 passed = __ballot_sync(kAllLanes, passes); passed; passed &= passed - 1) {
      const Target target(p, first + lowest_bit(passed));
      u64 best = 0;
      for (u32 rest = bricks.surfaces[word_offset(target.brick.slot)] & side_bits(target.side); rest;
           rest &= rest - 1) {
        const Voxel at = target.brick.origin + voxel_in_brick(lane_index(), lowest_bit(rest));
        if (target.is_near_enough({at, at})) best = max(best, precedence(bricks.packing, at));
      }
      raise_to_greatest(&target.summary.partner, best);
    }
  }
}
