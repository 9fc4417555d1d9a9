// Merges the far points that lie at equal distances, which on a grid leaves few values, and finds the worst of them.
#include "distances_compare_search.cuh"

// Gives each direction its part of the values, and clears as much of the table as all the parts can take.
MEDVOX_KERNEL(prepare_values, COMPARE_THREADS, TallyParams p) {
  const Search& search = p.search;
  for (i64 direction = grid_thread(); direction < search.directions; direction += grid_threads()) {
    Findings& findings = search.findings[direction];
    if (findings.far_points)
      findings.first_value = atomicAdd(&search.lengths->values, value_slots(findings.far_points));
  }
  const u32 slots = value_slots(search.lengths->points);
  for (i64 slot = grid_thread(); slot < slots; slot += grid_threads()) p.values.table[slot] = {0, 0};
}

// A direction has no fewer slots than points, so there is always room.
__device__ inline void add_value(const Values& values, Findings& findings, double distance, u64 weight) {
  const u64 key = bits_of(distance) + 1;
  const u32 first = findings.first_value, slots = value_slots(findings.far_points);
  for (u32 slot = home_slot(key, slots);; slot = next_slot(slot, slots)) {
    Value& value = values.table[first + slot];
    const u64 held = claim(&value.key, key);
    if (held == 0) values.used[first + atomicAdd(&findings.values, 1)] = first + slot;
    if (held == 0 || held == key) {
      atomicAdd(&value.weight, weight);
      return;
    }
  }
}

// The weight of the points of the lanes in `peers`.
__device__ inline u64 weigh_peers(const Search& search, const PacketLane& lane, u32 peers) {
  if (!search.weights) return __popc(peers);
  const u64* by_code = weights_of(search, lane.brick.row);
  u64 weight = 0;
  for (; peers; peers &= peers - 1) weight += by_code[search.points[lane.packet.first + lowest_bit(peers)].code];
  return weight;
}

MEDVOX_KERNEL(tally_far, COMPARE_THREADS, TallyParams p) {
  const Search& search = p.search;
  const Packing& packing = search.bricks.packing;
  for (u32 number = grid_warp(), count = search.lengths->packets; number < count; number += grid_warps()) {
    const PacketLane lane(search, number);
    const double distance = search.distances[lane.number];
    Findings& findings = search.findings[lane.direction()];
    raise_to_greatest(&findings.far_worst, bits_of(distance) == findings.far_max ? precedence(packing, lane.at) : 0);

    // One lane speaks for all that share its distance.
    const u32 peers = __match_any_sync(kAllLanes, bits_of(distance)) & __ballot_sync(kAllLanes, lane.has_point);
    if (!lane.has_point) continue;
    if (!(peers & lanes_below())) add_value(p.values, findings, distance, weigh_peers(search, lane, peers));
    if (p.kept) p.kept[lane.number] = {index_of(packing, lane.at), distance, lane.direction(), lane.point.code};
  }
}
