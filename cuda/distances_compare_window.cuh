// A brick with its surroundings, in a warp's shared memory. There, moving all of its voxels by a short offset takes a
// load and a shift. Every lane of the warp must make each call.
#pragma once

#include "distances_compare_bricks.cuh"

// The slots of the 3 x 3 x 3 bricks about one, in C order. Where there is none, that of the empty brick.
struct Neighbours {
  u32 slots[27];

  __device__ void find(const Bricks& bricks, u64 key) {
    const int lane = lane_index();
    __syncwarp();
    if (lane < 27) {
      const u64 step = key_step(bricks.packing, {lane / 9 - 1, lane / 3 % 3 - 1, lane % 3 - 1});
      slots[lane] = min(find_key(bricks.keys, key + step), empty_slot(bricks));
    }
    __syncwarp();
  }
};

// 16 x 16 x 16 voxels. A word is one line: the prediction's 16 bits, and above them the reference's.
struct Window {
  static constexpr int kReach = WINDOW_REACH, kSlice = WINDOW_SLICE;
  static_assert(kReach == 4, "`fill` takes half of each neighbour");

  u32 lines[16 * kSlice];

  // Loads from Bricks::masks or Bricks::surfaces. Gives the `side_bits` of each side that has any voxel about here.
  __device__ u32 fill(const Neighbours& neighbours, const u32* words) {
    const Voxel own = voxel_in_brick(lane_index(), 0);
    // A lane fills its own slice, and the same slice of the brick above or below, whichever lies within reach.
    const int layers[2] = {1, own.z < kReach ? 2 : 0};
    const u32* in_first_slot = words + lane_index();
    u32 loaded[2][9], seen = 0;
#pragma unroll
    for (int n = 0; n < 18; ++n) {
      loaded[n / 9][n % 9] = __ldg(in_first_slot + u64(neighbours.slots[9 * layers[n / 9] + n % 9]) * kWarpSize);
    }
#pragma unroll
    for (int n = 0; n < 2; ++n) {
      u32* slice = lines + (own.z + 8 * (layers[n] - 1) + kReach) * kSlice + own.y;
#pragma unroll
      for (int y = 0; y < 3; ++y) {
        const u32 left = loaded[n][3 * y], middle = loaded[n][3 * y + 1], right = loaded[n][3 * y + 2];
        const u32 low = (left >> 4 & 0x0F0F0F0F) | (middle << 4 & 0xF0F0F0F0);
        const u32 high = (middle >> 4 & 0x0F0F0F0F) | (right << 4 & 0xF0F0F0F0);
        if (y > 0) slice[8 * y - kReach] = __byte_perm(low, high, 0x5140);
        if (y < 2) slice[8 * y] = __byte_perm(low, high, 0x7362);
        seen |= low | high;
      }
    }
    __syncwarp();
    seen = warp_reduce(seen, Or());
    return (seen & side_bits(0) ? side_bits(0) : 0) | (seen & side_bits(1) ? side_bits(1) : 0);
  }

  // The first of this lane's two lines. The line after it is at [1], and that of the next slice at [kSlice].
  __device__ const u32* own_line() const {
    const Voxel own = voxel_in_brick(lane_index(), 0);
    return lines + (own.z + kReach) * kSlice + own.y + kReach;
  }

  // This lane's word of the brick that has `compute(line)` in place of each line. That may shift by up to kReach.
  template <class Compute>
  __device__ u32 map(Compute compute) const {
    return __byte_perm(compute(own_line()) >> kReach, compute(own_line() + 4) >> kReach, 0x6420);
  }

  // Which of the 8 voxels round the corner at `bit` of this lane's word are in the mask. See `caller_code` in
  // src/gpu/distances/compare/scales.rs.
  __device__ u32 corner_code(int bit) const {
    const u32* line = own_line() + bit / 16 * 4;
    const int before = (bit & 8) * 2 + bit % 8 + kReach - 1;
    const auto pair = [&](int at) { return line[at] >> before & 3; };
    return pair(0) | pair(-1) << 2 | pair(-kSlice) << 4 | pair(-kSlice - 1) << 6;
  }
};
