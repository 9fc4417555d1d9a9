// From each direction's distinct distances to its results. Those distances are in no fixed order, and no result depends
// on it.
#include "distances_compare_search.cuh"

// The threads that share a task.
struct WarpTeam {
  static constexpr u32 kSize = kWarpSize;

  __device__ u32 member() const { return lane_index(); }

  template <class Combine>
  __device__ u64 reduce(u64 value, Combine combine) const {
    return warp_reduce(value, combine);
  }
};

struct BlockTeam {
  static constexpr u32 kSize = SUMMARY_THREADS;

  __device__ u32 member() const { return threadIdx.x; }

  template <class Combine>
  __device__ u64 reduce(u64 value, Combine combine) const {
    return block_reduce(value, combine);
  }
};

// Calls `work(task, team)` for each task: with a block if its row has many distances, and else with a warp.
template <class Work>
__device__ inline void share_out(const Search& search, u32 tasks_in_row, Work work) {
  constexpr u32 kMany = 512;
  const auto has_many = [&](u32 row) {
    return search.findings[2 * row].values + search.findings[2 * row + 1].values > kMany;
  };
  const u32 tasks = search.directions / 2 * tasks_in_row;
  for (u32 task = blockIdx.x; task < tasks; task += gridDim.x) {
    if (has_many(task / tasks_in_row)) work(task, BlockTeam());
  }
  // Dealt out block by block, so that a few tasks spread over all multiprocessors.
  for (u32 task = warp_index() * gridDim.x + blockIdx.x; task < tasks; task += grid_warps()) {
    if (!has_many(task / tasks_in_row)) work(task, WarpTeam());
  }
}

// Calls `visit(bits, weight)` for this thread's share of a direction's distances. The rungs' weights are in copy 0.
template <class Team, class Visit>
__device__ inline void visit_distances(const SummaryParams& p, u32 direction, Team team, Visit visit) {
  const Search& search = p.search;
  if (team.member() < MOST_RUNGS) {
    const u64 weight = search.near_counts[direction].rung_weights[team.member()];
    if (weight) visit(bits_of(scale_of(search, direction / 2).rung_distances[team.member()]), weight);
  }
  const Findings& findings = search.findings[direction];
#pragma unroll 4
  for (u32 n = team.member(); n < findings.values; n += Team::kSize) {
    const Value value = p.values.table[p.values.used[findings.first_value + n]];
    visit(value.key - 1, value.weight);
  }
}

// Adds up the copies of a direction's near counts: the rungs' weights in copy 0, and the voxels in `summary`.
template <class Team>
__device__ inline void merge_copies(const Search& search, u32 direction, Team team, Summary& summary) {
  const auto copy = [&](u64 number) -> NearCounts& {
    return search.near_counts[number * search.directions + direction];
  };
  u64 weight = 0, voxels = 0, overlap = 0;
  if (team.member() < MOST_RUNGS) {
    for (u64 number = 0; number < search.copies; ++number) weight += copy(number).rung_weights[team.member()];
    copy(0).rung_weights[team.member()] = weight;
  }
  for (u64 number = team.member(); number < search.copies; number += Team::kSize) {
    voxels += copy(number).voxels;
    overlap += copy(number).overlap;
  }
  summary.voxels = team.reduce(voxels, Sum());
  summary.overlap = team.reduce(overlap, Sum());
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    u64 sum = 0;
    for (u64 number = team.member(); number < search.copies; number += Team::kSize) {
      sum += copy(number).index_sums[axis];
    }
    summary.index_sums[axis] = team.reduce(sum, Sum());
  }
}

__device__ inline double limit_of(const SummaryParams& p, u32 row) {
  const i64 name = p.search.bricks.row_names[row].name;
  const u32 found = first_from(p.limits, p.limit_count, name);
  return found < p.limit_count && p.limits[found].key == name ? p.limits[found].distance : p.usual_limit;
}

// The sum of distance times weight, which is at most `bound`. It is taken in whole numbers, scaled by a power of two to
// below 2^63 and with 32 more bits after the point, so the order of its terms does not matter.
template <class Team>
__device__ inline double sum_distances(const SummaryParams& p, u32 direction, Team team, double bound) {
  const auto power_of_two = [](i64 exponent) { return distance_of(u64(exponent + 1023) << 52); };
  const i64 exponent = i64(bits_of(bound) >> 52) - 1023;
  u64 whole = 0, fraction = 0;
  visit_distances(p, direction, team, [&](u64 bits, u64 weight) {
    const double term = distance_of(bits) * double(weight) * power_of_two(61 - exponent);
    whole += u64(term);
    fraction += u64((term - floor(term)) * 0x1p32);
  });
  const double scaled = double(team.reduce(whole, Sum())) + double(team.reduce(fraction, Sum())) * 0x1p-32;
  return scaled * power_of_two(exponent - 61);
}

MEDVOX_HEAVY_KERNEL(sum_up, SUMMARY_THREADS, SummaryParams p) {
  const Search& search = p.search;
  share_out(search, 2, [&](u32 direction, auto team) {
    Summary summary{};
    merge_copies(search, direction, team, summary);

    // A far point lies beyond every rung.
    const Findings& findings = search.findings[direction];
    const double near_max = scale_of(search, direction / 2).rung_distances[findings.near_worst >> INDEX_BITS];
    summary.max = findings.far_points ? distance_of(findings.far_max) : near_max;
    summary.worst = findings.far_points ? findings.far_worst : findings.near_worst & kLastIndex;

    const double limit = limit_of(p, direction / 2);
    u64 all = 0, within = 0;
    visit_distances(p, direction, team, [&](u64 bits, u64 weight) {
      all += weight;
      if (distance_of(bits) <= limit) within += weight;
    });
    summary.weight = team.reduce(all, Sum());
    summary.within = team.reduce(within, Sum());
    if (summary.max > 0 && summary.max < INFINITY) {
      summary.sum = sum_distances(p, direction, team, summary.max * double(summary.weight));
    }
    if (team.member() == 0) p.summaries[direction] = summary;
  });
}

// PercentileRule::position in src/model/distances/compare/convention.rs, with the same bits: its lower rank, or its
// higher one.
__device__ inline u64 rank_for(PercentileRule rule, double percentile, u64 total, bool is_higher) {
  if (rule == PercentileRule::Step) {
    return min(max(u64(ceil(percentile / 100 * double(total) * (1 - 1e-14))), 1ull), total) - 1;
  }
  const double rank = percentile / 100 * double(total - 1);
  const u64 lower = min(u64(rank), total - 1);
  return min(lower + (is_higher && rank > double(lower)), total - 1);
}

// One direction, or both of a row.
struct Sample {
  u32 first, last;
};

// The distance at `rank` among a sample's points, sorted, which take up as many ranks as they weigh. Bisection on the
// bits, with both ends kept on actual values, takes about log2(values) passes, and never more than 65.
template <class Team>
__device__ inline double distance_at(const SummaryParams& p, Sample sample, u64 rank, Team team) {
  u64 low = 0, high = max(bits_of(p.summaries[sample.first].max), bits_of(p.summaries[sample.last].max));
  while (low < high) {
    const u64 pivot = low + (high - low) / 2;
    u64 up_to_pivot = 0, below = 0, above = ~0ull;
    for (u32 direction = sample.first; direction <= sample.last; ++direction) {
      visit_distances(p, direction, team, [&](u64 bits, u64 weight) {
        if (bits <= pivot) {
          up_to_pivot += weight;
          below = max(below, bits);
        } else {
          above = min(above, bits);
        }
      });
    }
    if (team.reduce(up_to_pivot, Sum()) > rank) {
      high = team.reduce(below, Max());
    } else {
      low = team.reduce(above, Min());
    }
  }
  return distance_of(low);
}

// A task for each element of SummaryParams::ranked.
MEDVOX_HEAVY_KERNEL(select_ranks, SUMMARY_THREADS, SummaryParams p) {
  const u32 in_sample = 2 * p.percentile_count, in_row = in_sample * u32(p.samples);
  share_out(p.search, in_row, [&](u32 task, auto team) {
    const u32 from_pred = 2 * (task / in_row), number = task % in_row / in_sample;
    const Sample sample =
        number < 2 ? Sample{from_pred + number, from_pred + number} : Sample{from_pred, from_pred + 1};
    u64 total = 0;
    for (u32 direction = sample.first; direction <= sample.last; ++direction) total += p.summaries[direction].weight;
    double distance = 0;
    if (total > 0) {
      distance = distance_at(p, sample, rank_for(p.rule, p.percentiles[task % in_sample / 2], total, task % 2), team);
    }
    if (team.member() == 0) p.ranked[task] = distance;
  });
}
