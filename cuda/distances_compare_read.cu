// From a label map to its side of every row's bricks, in one reading.
#include "distances_compare_tiles.cuh"

template <class T>
__device__ inline void mark_ignored(const IgnoreParams& p) {
  __shared__ Tile<T> tiles[kWarps];
  const bool wants_zero = !p.has_channels && p.label == 0;
  split_map(p.tiles, tiles[warp_index()], wants_zero, [&](const Place& place, i64 label, u32 voxels) {
    if (p.has_channels || label == p.label) p.ignored[place.lane_offset(p.tiles)] |= voxels;
  });
}

MEDVOX_HEAVY_KERNEL(mark_ignored_8, COMPARE_THREADS, IgnoreParams p) { mark_ignored<u8>(p); }
MEDVOX_HEAVY_KERNEL(mark_ignored_16, COMPARE_THREADS, IgnoreParams p) { mark_ignored<u16>(p); }
MEDVOX_HEAVY_KERNEL(mark_ignored_32, COMPARE_THREADS, IgnoreParams p) { mark_ignored<u32>(p); }
MEDVOX_HEAVY_KERNEL(mark_ignored_64, COMPARE_THREADS, IgnoreParams p) { mark_ignored<u64>(p); }

// Where some voxels belong.
struct Address {
  i64 name;
  u32 item;
  Voxel place;
  u32 spills;  // 4, 2 and 1 if their corners lie also in the next brick along z, y and x
};

// The row's slot, or kAbsent if a table is full.
__device__ inline u32 add_row(const ReadParams& p, const Address& address) {
  const u32 name_slot = add_key(p.names, address.name).slot;
  if (name_slot == kAbsent) return kAbsent;
  const Added added = add_key(p.rows, u64(address.item + 1) << 32 | name_slot);
  if (added.is_new) {
    const u32 row = atomicAdd(&p.bricks.census->rows, 1);
    p.bricks.row_numbers[added.slot] = row;
    p.bricks.row_names[row] = {address.name, address.item};
  }
  return added.slot;
}

// The brick's slot, or kAbsent if a table is full. It adds the bricks that the corners spill into as well.
__device__ inline u32 add_bricks(const ReadParams& p, const Address& address) {
  const Bricks& bricks = p.bricks;
  const u32 row_slot = add_row(p, address);
  if (row_slot == kAbsent) return kAbsent;
  // Each subset of the axes, with the empty one last.
  for (int by = address.spills;; by = (by - 1) & address.spills) {
    const Voxel place = address.place + Voxel{by >> 2, by >> 1 & 1, by & 1};
    const Added added = add_key(bricks.keys, brick_key(bricks.packing, row_slot, place));
    if (added.is_new) bricks.used[atomicAdd(&bricks.census->bricks, 1)] = added.slot;
    if (by == 0 || added.slot == kAbsent) return added.slot;
  }
}

// Pieces of masks that wait for their bricks. Finding a brick is a chain of slow loads, so a warp saves up several
// pieces, and then a lane looks for each.
struct Pieces {
  static constexpr u32 kMost = 16;

  Address addresses[kMost];
  u16 voxels[kMost][kWarpSize];

  __device__ void deliver(const ReadParams& p, u32 count) const {
    u64* is_full = &p.bricks.census->is_full;
    u32 slot = kAbsent;
    __syncwarp();
    if (lane_index() < count && !load_relaxed(is_full)) {
      slot = add_bricks(p, addresses[lane_index()]);
      if (slot == kAbsent) store_relaxed(is_full, 1ull);
    }
    for (u32 piece = 0; piece < count; ++piece) {
      const u32 to = __shfl_sync(kAllLanes, slot, piece);
      const u32 word = __byte_perm(voxels[piece][lane_index()], 0, 0x2120) << 8 * p.tiles.side;
      if (to != kAbsent && word) atomicOr(p.bricks.masks + word_offset(to), word);
    }
    __syncwarp();
  }
};

// The last voxel along an axis has corners in the next brick.
__device__ inline u32 spills_of(u32 voxels) {
  const Voxel second_line = voxel_in_brick(lane_index(), 16);
  const bool along_z = second_line.z == 7 && voxels, along_y = second_line.y == 7 && voxels >> 8;
  return warp_reduce(4u * along_z + 2u * along_y + u32((voxels & 0x8080) != 0), Or());
}

template <class T>
__device__ inline void read_map(const ReadParams& p) {
  __shared__ Tile<T> tiles[kWarps];
  __shared__ Pieces all_pieces[kWarps];
  Pieces& pieces = all_pieces[warp_index()];
  u32 waiting = 0;
  u64 delivered = 0;
  split_map(p.tiles, tiles[warp_index()], p.wants_zero, [&](const Place& place, i64 label, u32 voxels) {
    if (p.ignored) voxels &= ~u32(__ldg(p.ignored + place.lane_offset(p.tiles)));
    if (!__any_sync(kAllLanes, voxels)) return;
    const u32 spills = p.bricks.surface == Surface::Elements ? spills_of(voxels) : 0;
    const auto keep_for = [&](i64 name) {
      if (lane_index() == 0) pieces.addresses[waiting] = {name, place.item, place.at, spills};
      pieces.voxels[waiting][lane_index()] = voxels;
      if (++waiting < Pieces::kMost) return;
      pieces.deliver(p, waiting);
      delivered += waiting;
      waiting = 0;
    };
    if (!p.has_choices) return keep_for(label);
    const i64 source = p.has_channels ? place.channel : label;
    for (u32 n = first_from(p.choices, p.choice_count, source); n < p.choice_count && p.choices[n].key == source; ++n) {
      keep_for(p.choices[n].name);
    }
  });
  pieces.deliver(p, waiting);
  const u64 total = block_reduce(lane_index() == 0 ? delivered + waiting : 0, Sum());
  if (threadIdx.x == 0 && total) atomicAdd(&p.bricks.census->pieces, total);
}

MEDVOX_HEAVY_KERNEL(read_map_8, COMPARE_THREADS, ReadParams p) { read_map<u8>(p); }
MEDVOX_HEAVY_KERNEL(read_map_16, COMPARE_THREADS, ReadParams p) { read_map<u16>(p); }
MEDVOX_HEAVY_KERNEL(read_map_32, COMPARE_THREADS, ReadParams p) { read_map<u32>(p); }
MEDVOX_HEAVY_KERNEL(read_map_64, COMPARE_THREADS, ReadParams p) { read_map<u64>(p); }
