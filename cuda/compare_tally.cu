// From each point's distance to each direction's results. Equal distances are merged first, which leaves few.
#include "collective.cuh"
#include "compare_search.cuh"

// A distance, and the weight of the points at it. In a hash table, `bits` is one more, and 0 in a free slot.
struct __align__(16) Value {
  u64 bits, weight;
};

struct Kept {
  u32 index[3];  // in the caller's axis order
  u32 code;
  double distance;
};

struct TallyParams {
  Search search;
  const u64* weights;  // by code; null if each point weighs 1
  Value* table;        // a part for each direction
  Kept* kept;          // or null
};

// The slot of a distance in its direction's part of the table.
__device__ inline u64 slot_for(const TallyParams& p, u64 direction, u64 bits) {
  const Plan& plan = p.search.plans[direction];
  for (u64 slot = home_slot(bits, plan.slots);; slot = slot + 1 == plan.slots ? 0 : slot + 1) {
    const u64 held = claim(&p.table[plan.first_slot + slot].bits, bits + 1);
    if (held == 0) atomicAdd(&p.search.found[direction].values, 1);
    if (held == 0 || held == bits + 1) return plan.first_slot + slot;
  }
}

MEDVOX_KERNEL(tally_distances, kThreads, TallyParams p) {
  __shared__ u64 weights[kThreads];
  const Search& search = p.search;
  const Frame& frame = search.bricks.frame;
  for (i64 i = grid_thread(); i - lane_index() < search.point_count; i += grid_threads()) {
    const bool active = i < search.point_count;
    u64 slot = ~0ull, direction = 0;
    if (active) {
      const Point point = search.points[i];
      const Voxel at = search.bricks.origin(point.half).plus(point.place);
      const double distance = search.distances[i];
      direction = search.bricks.direction(point.half);
      slot = slot_for(p, direction, bits_of(distance));
      Found& found = search.found[direction];
      if (bits_of(distance) == __ldg(&found.max)) raise_to(&found.worst, ~frame.c_index(at));
      if (p.weights) weights[threadIdx.x] = p.weights[point.code];
      if (p.kept) {
        Kept& kept = p.kept[i];
        kept.index[frame.axes[0]] = at.z;
        kept.index[frame.axes[1]] = at.y;
        kept.index[frame.axes[2]] = at.x;
        kept.code = point.code;
        kept.distance = distance;
      }
    }
    // One lane speaks for all that share its slot.
    const u32 peers = __match_any_sync(kAllLanes, slot);
    if (p.weights) __syncwarp();
    if (active && !(peers & lanes_below())) {
      u64 weight = p.weights ? 0 : __popc(peers);
      for (u32 rest = p.weights ? peers : 0; rest; rest &= rest - 1) {
        weight += weights[warp_index() * kWarpSize + lowest_bit(rest)];
      }
      atomicAdd(&p.table[slot].weight, weight);
      if (p.weights) atomicAdd(&search.found[direction].weight, weight);
    }
    if (p.weights) __syncwarp();
  }
}

// Raises `*first` by the voxels of `words` that `accept` takes. None of them comes before `origin` in C order.
template <class Accept>
__device__ inline void offer_first(const Frame& frame, const u64* words, Voxel origin, u64* first, Accept accept) {
  if (~frame.c_index(origin) <= load_relaxed(first)) return;
  u64 best = 0;
  for (int z = 0; z < 8; ++z) {
    for (u64 rest = words[z]; rest; rest &= rest - 1) {
      const Voxel at = origin.plus(64 * z + lowest_bit(rest));
      if (accept(at)) best = max(best, ~frame.c_index(at));
    }
  }
  raise_to(first, best);
}

// Where the greatest distance is 0, this finds the direction's first point, which is then both worst and partner.
MEDVOX_KERNEL(find_partners, kThreads, Search p) {
  const Frame& frame = p.bricks.frame;
  for (i64 half = grid_thread(); half < p.bricks.halves; half += grid_threads()) {
    const u64 direction = p.bricks.direction(half);
    const Voxel origin = p.bricks.origin(half);
    Found &own = p.found[direction], &other = p.found[direction ^ 1];
    if (own.max == 0) offer_first(frame, p.bricks.points(half), origin, &own.partner, [](Voxel) { return true; });
    if (other.max == 0 || !p.bricks.extents[half]) continue;

    const auto along = [&](int axis) {
      // The stride of the caller's axis before this one bounds it.
      u64 index = ~other.worst;
      for (int outer = 0; outer < 3; ++outer) {
        if (frame.axes[outer] + 1 == frame.axes[axis]) index %= frame.c_strides[outer];
      }
      return int(index / frame.c_strides[axis]);
    };
    const Voxel worst{along(0), along(1), along(2)};
    const auto clamp = [](int at, int low) { return min(max(at, low), low + 7); };
    const auto reaches = [&](Voxel at) { return bits_of(p.ruler.distance(worst, at)) <= other.max; };
    if (reaches({clamp(worst.z, origin.z), clamp(worst.y, origin.y), clamp(worst.x, origin.x)})) {
      offer_first(frame, p.bricks.surface(half), origin, &other.partner, reaches);
    }
  }
}

// What the host says of one direction once it knows its weight and greatest distance.
struct Gather {
  u64 next;  // where its next value goes
  double limit;
  // A power of two that brings its sum of distance times weight below 2^63. The sum is taken in whole numbers, with 32
  // more bits after the point, so the order does not matter.
  double scale;
};

struct GatherParams {
  const Value* table;
  i64 slots;
  const Plan* plans;
  i64 directions;
  Gather* gathers;
  Found* found;
  Value* values;
};

MEDVOX_KERNEL(gather_values, kThreads, GatherParams p) {
  for (i64 slot = grid_thread(); slot < p.slots; slot += grid_threads()) {
    Value value = p.table[slot];
    if (value.bits-- == 0) continue;
    i64 direction = 0;
    for (i64 end = p.directions; end - direction > 1;) {
      const i64 middle = (direction + end) / 2;
      if (p.plans[middle].first_slot <= u64(slot)) {
        direction = middle;
      } else {
        end = middle;
      }
    }
    Gather& gather = p.gathers[direction];
    Found& found = p.found[direction];
    p.values[atomicAdd(&gather.next, 1)] = value;
    if (distance_of(value.bits) <= gather.limit) atomicAdd(&found.within, value.weight);
    const double term = distance_of(value.bits) * double(value.weight) * gather.scale;
    atomicAdd(&found.sum[0], u64(term));
    atomicAdd(&found.sum[1], u64((term - floor(term)) * 0x1p32));
  }
}

// Asks for the distance at `rank` among some values, sorted, that take up `weight` ranks each.
struct Question {
  u64 first, count;
  u64 rank;
  u64 answer;  // its place in `answers`
};

struct SelectParams {
  const Value* values;
  const Question* questions;
  i64 long_count;  // the first questions take a block each, and the others a thread
  i64 count;
  double* answers;
};

// Bisection on the bits, with both ends kept on actual values: about log2(count) passes, and never more than 65.
// `team` threads share each pass, and `reduce` combines their results.
template <class Reduce>
__device__ inline double select_rank(const SelectParams& p, Question question, int member, int team, Reduce reduce) {
  u64 low = 0, high = bits_of(INFINITY);
  while (low < high) {
    const u64 pivot = low + (high - low) / 2;
    u64 weight = 0, below = 0, above = ~0ull;
#pragma unroll 4
    for (u64 i = member; i < question.count; i += team) {
      const Value value = p.values[question.first + i];
      if (value.bits <= pivot) {
        weight += value.weight;
        below = max(below, value.bits);
      } else {
        above = min(above, value.bits);
      }
    }
    if (reduce(weight, Sum()) > question.rank) {
      high = reduce(below, Max());
    } else {
      low = reduce(above, Min());
    }
  }
  return distance_of(low);
}

constexpr int kSelectThreads = 512;

MEDVOX_HEAVY_KERNEL(select_ranks, kSelectThreads, SelectParams p) {
  for (i64 i = blockIdx.x; i < p.long_count; i += gridDim.x) {
    const auto together = [](u64 value, auto combine) { return block_reduce(value, combine); };
    const double distance = select_rank(p, p.questions[i], threadIdx.x, kSelectThreads, together);
    if (threadIdx.x == 0) p.answers[p.questions[i].answer] = distance;
  }
  // Dealt out block by block: the lanes of a warp would each read another list.
  for (i64 i = p.long_count + i64(threadIdx.x) * gridDim.x + blockIdx.x; i < p.count; i += grid_threads()) {
    p.answers[p.questions[i].answer] = select_rank(p, p.questions[i], 0, 1, [](u64 value, auto) { return value; });
  }
}
