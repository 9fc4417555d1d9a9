// Reading a label map tile by tile, and splitting each place of a tile by label. Every lane of a warp makes each call.
//
// A tile is 8 x 8 lines, each long enough to fill a memory sector. The warp loads it with neighbouring lanes on
// neighbouring bytes, and keeps it in shared memory, where each lane then reads the two lines that it has in a brick.
#pragma once

#include "distances_compare_bricks.cuh"
#include "divide.cuh"
#include "strip.cuh"

// T is the unsigned type as wide as the map's elements.
template <class T>
struct alignas(8) Tile {
  static constexpr int kWidth = TILE_BYTES / sizeof(T) < 8 ? 8 : TILE_BYTES / sizeof(T);
  static constexpr int kPlaces = kWidth / 8;
  static constexpr int kStripLength = 8 / sizeof(T);
  using Part = Strip<T, kStripLength>;

  // Lane n's lines are n and 32 + n. The padding spreads them over the banks.
  T lines[64][kWidth + kStripLength];

  // Loads the voxels from `origin`, whose element is at `offset`. Says whether they may hold anything but 0.
  __device__ bool load(const Tiles& tiles, i64 offset, Voxel origin) {
    const Volume& map = tiles.map;
    const int depth = min(int(map.shape[0]) - origin.z, 8), y = lane_index() / 4;
    u32 seen = 0;
    __syncwarp();
#pragma unroll
    for (int half = 0; half < kWidth; half += 4 * kStripLength) {
      const int x = half + lane_index() % 4 * kStripLength;
      const int length = min(int(map.shape[2]) - origin.x - x, kStripLength);
      if (length > 0 && origin.y + y < map.shape[1]) {
        const T* first = reinterpret_cast<const T*>(map.data) + offset + offset_of(map, 0, y, x);
        seen |= load_column(tiles, first, depth, length, &lines[y / 4 * 32 + y % 4][x]);
      }
    }
    __syncwarp();
    return __any_sync(kAllLanes, seen);
  }

  // Calls `visit(label, voxels)` for each distinct element at a place. `voxels` has a byte for each of the lane's
  // lines.
  template <class Visit>
  __device__ void split(const Tiles& tiles, Voxel origin, int place, Visit visit) const {
    u32 open = inside(tiles.map, origin + Voxel{0, 0, 8 * place});
    for (T bits = 0;;) {
      const u32 voxels = open & (match(lane_index(), place, bits) | match(32 + lane_index(), place, bits) << 8);
      visit(bits == 0 ? 0 : bits_to_label(tiles.map.dtype, bits, tiles.census->bad + tiles.side), voxels);
      open ^= voxels;
      // The last voxel that is still open, as its lane and bit.
      const u32 next = warp_reduce(open ? u32(1 + 16 * lane_index() + highest_bit(open)) : 0u, Max());
      if (next == 0) return;
      const u32 lane = (next - 1) / 16, bit = (next - 1) % 16;
      bits = lines[bit / 8 * 32 + lane][8 * place + bit % 8];
    }
  }

 private:
  // One strip of each slice. The way to load is chosen once, so that all the loads are in flight together.
  __device__ u32 load_column(const Tiles& tiles, const T* first, int depth, int length, T* to) {
    const Volume& map = tiles.map;
    const auto store = [&](int z, Part part) {
      *reinterpret_cast<uint2*>(to + 4 * z * (kWidth + kStripLength)) = make_uint2(part.words[0], part.words[1]);
      return part.words[0] | part.words[1];
    };
    const auto copy_all = [&](auto load_part) {
      Part parts[8];
      u32 seen = 0;
#pragma unroll
      for (int z = 0; z < 8; ++z, first += map.stride[0]) parts[z] = z < depth ? load_part(first) : Part{};
#pragma unroll
      for (int z = 0; z < 8; ++z) seen |= store(z, parts[z]);
      return seen;
    };
    if (tiles.is_aligned && length == kStripLength) return copy_all([](const T* at) { return Part::aligned(at); });
    if (map.stride[2] == 1 && has_margins(map, first, 8) && has_margins(map, first + (depth - 1) * map.stride[0], 8)) {
      return copy_all([](const T* at) { return Part::unaligned(at); });
    }
    u32 seen = 0;
#pragma unroll 1
    for (int z = 0; z < depth; ++z) seen |= store(z, Part::gathered(first + z * map.stride[0], map.stride[2], length));
    return seen;
  }

  // This lane's voxels of the place at `origin` that lie in the map. The tile holds anything at the others.
  __device__ static u32 inside(const Volume& map, Voxel origin) {
    const Voxel at = origin + voxel_in_brick(lane_index(), 0);
    const u32 line = at.z < int(map.shape[0]) ? (1u << min(int(map.shape[2]) - at.x, 8)) - 1 : 0;
    return (at.y < int(map.shape[1]) ? line : 0) | (at.y + 4 < int(map.shape[1]) ? line << 8 : 0);
  }

  // A flag for each of 8 voxels that holds `bits`.
  __device__ u32 match(int line, int place, T bits) const {
    const T* values = &lines[line][8 * place];
    if constexpr (sizeof(T) == 1) {
      const uint2 eight = *reinterpret_cast<const uint2*>(values);
      return nonzero_bytes(eight.x ^ bits * 0x01010101u, eight.y ^ bits * 0x01010101u) ^ 0xFF;
    } else {
      u32 flags = 0;
#pragma unroll
      for (int x = 0; x < 8; ++x) flags |= u32(values[x] == bits) << x;
      return flags;
    }
  }
};

// One place of one channel of one item.
struct Place {
  u32 item, channel;
  Voxel at;  // in bricks

  // Where this lane's voxels are in IgnoreParams::ignored.
  __device__ u64 lane_offset(const Tiles& tiles) const {
    const u64 line = (u64(item) * tiles.along_z.value + at.z) * tiles.along_y.value + at.y;
    return (line * div_ceil(u32(tiles.map.shape[2]), 8u) + at.x) * kWarpSize + lane_index();
  }
};

// Calls `visit(place, label, voxels)` for each distinct element at each place of this warp's share of the map.
template <class T, class Visit>
__device__ inline void split_map(const Tiles& tiles, Tile<T>& tile, bool wants_zero, Visit visit) {
  for (u32 number = grid_warp(); number < tiles.count; number += grid_warps()) {
    const auto [line, x] = divide(number, tiles.along_x);
    const auto [layer, y] = divide(line, tiles.along_y);
    const auto [volume, z] = divide(layer, tiles.along_z);
    const auto [item, channel] = divide(volume, tiles.channels);
    const Voxel origin{int(8 * z), int(8 * y), int(x * Tile<T>::kWidth)};
    const i64 first = item * tiles.item_stride + channel * tiles.channel_stride;
    if (!tile.load(tiles, first + offset_of(tiles.map, origin.z, origin.y, origin.x), origin) && !wants_zero) continue;
#pragma unroll 1
    for (int n = 0; n < Tile<T>::kPlaces && origin.x + 8 * n < tiles.map.shape[2]; ++n) {
      const Place place{item, channel, {int(z), int(y), origin.x / 8 + n}};
      tile.split(tiles, origin, n, [&](i64 label, u32 voxels) {
        if (label != 0 || wants_zero) visit(place, label, voxels);
      });
    }
  }
}
