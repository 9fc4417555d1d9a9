// What the searches and their tally share: a row's spacing, exact distances, and the far points.
#pragma once

#include "distances_compare_bricks.cuh"

constexpr int kCodes = 256;

__device__ inline u32 scale_number(const Search& search, u32 row) {
  return search.scale_count == 1 ? 0 : u32(search.bricks.row_names[row].item);
}

__device__ inline const Scale& scale_of(const Search& search, u32 row) {
  return search.scales[scale_number(search, row)];
}

// By code, for surface elements.
__device__ inline const u64* weights_of(const Search& search, u32 row) {
  return search.weights + u64(kCodes) * scale_number(search, row);
}

// Distances are never negative, so their bits are in the same order as they are.
__device__ inline u64 bits_of(double distance) { return __double_as_longlong(distance); }
__device__ inline double distance_of(u64 bits) { return __longlong_as_double(bits); }

// Metric in src/model/distances/metric.rs, with the same bits. Rounding is monotonic, so the key of the gaps to a box
// is never above the key of a voxel in it.
struct Ruler {
  Metric metric;
  const Packing& packing;
  const Scale& scale;

  __device__ double key(Voxel gaps) const {
    const auto along = [&](u32 axis) {
      return (packing.axes[0] == axis ? gaps.z : packing.axes[1] == axis ? gaps.y : gaps.x) * scale.steps[axis];
    };
    const double a = along(0), b = along(1), c = along(2);
    if (metric == Metric::Euclidean) return a * a + b * b + c * c;
    return metric == Metric::Taxicab ? a + b + c : fmax(fmax(a, b), c);
  }

  __device__ double finish(double key) const { return metric == Metric::Euclidean ? sqrt(key) : key; }
};

// A packet as one lane sees it. The lanes past its end see its last point again.
struct PacketLane {
  Packet packet;
  Brick brick;
  bool has_point;
  u32 number;  // in Search::points
  FarPoint point;
  Voxel at;

  __device__ PacketLane(const Search& search, u32 packet_number)
      : packet(search.packets[packet_number]),
        brick(search.bricks, packet.slot),
        has_point(lane_index() < packet.count),
        number(packet.first + min(lane_index(), packet.count - 1)),
        point(search.points[number]),
        at(brick.origin + voxel_in_brick(point.word, point.bit)) {}

  __device__ u32 direction() const { return brick.direction(packet.side); }
};

// The slots in a direction's part of Values. src/gpu/distances/compare/search.rs makes room for them all.
__device__ inline u32 value_slots(u32 far_points) { return far_points + far_points / 4; }
