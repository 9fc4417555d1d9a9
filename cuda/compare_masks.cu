// From two label maps to bricks. The maps are read once, into a list of the words that are not empty.
#include "compare.cuh"
#include "volume.cuh"

// One word of one row's mask, or a part of it.
struct Word {
  u64 name;   // the label, or one more than the position of a chosen row
  u64 place;  // the brick's key without its row, times 16, plus 8 for the reference, plus z
  u64 bits;
};

struct Choice {
  i64 source;
  u64 name;
};

struct ReadParams {
  Volume maps[2];
  i64 channel_strides[2];
  i64 channels;  // 0: the sources are labels
  i64 has_ignore, ignore;
  i64 has_choices;
  const Choice* choices;  // by source, ascending
  i64 choice_count;
  Frame frame;
  Word* words;
  u64 capacity;
  u64* count;  // passes `capacity` if words were left out
  u64* bad;    // one for each map
};

// Up to 8x8 voxels of one slice.
struct Tile {
  i64 z, y, x;
  int height, width;
};

// A bit for each of eight adjacent elements that equals `value`. They are aligned to their size, or to 16 bytes.
template <class T>
__device__ inline u32 match_wide(const T* row, T value) {
  u64 words[sizeof(T)];
  if constexpr (sizeof(T) == 1) {
    return rows_in(__ldg(reinterpret_cast<const u64*>(row)) ^ value * kEachByte) ^ 0xFF;
  } else {
    for (int i = 0; i < int(sizeof(T)); i += 2) {
      const ulonglong2 pair = __ldg(reinterpret_cast<const ulonglong2*>(row) + i / 2);
      words[i] = pair.x;
      words[i + 1] = pair.y;
    }
    constexpr int kPerWord = 8 / sizeof(T);
    u32 equal = 0;
    for (int x = 0; x < 8; ++x) equal |= u32(T(words[x / kPerWord] >> x % kPerWord * 8 * sizeof(T)) == value) << x;
    return equal;
  }
}

// The voxels among `open` that hold `value`. `first` is the tile's first element.
template <class T>
__device__ inline u64 match(const Volume& map, const T* first, int width, u64 open, T value) {
  const u64 alignment = sizeof(T) == 1 ? 8 : 16;
  const u64 addresses = reinterpret_cast<u64>(first) | map.stride[1] * sizeof(T);
  u64 equal = 0;
  if (width == 8 && map.stride[2] == 1 && addresses % alignment == 0) {
#pragma unroll
    for (int y = 0; y < 8; ++y) {
      if (u8(open >> 8 * y)) equal |= u64(match_wide(first + y * map.stride[1], value)) << 8 * y;
    }
    return equal & open;
  }
  for (u32 rows = rows_in(open); rows; rows &= rows - 1) {
    const int y = lowest_bit(rows);
    u32 row = 0;
#pragma unroll
    for (int x = 0; x < 8; ++x) {
      if (x < width) row |= u32(__ldg(first + offset_of(map, 0, y, x)) == value) << x;
    }
    equal |= u64(row) << 8 * y;
  }
  return equal & open;
}

// Calls `visit(label, voxels)` for each distinct element of a tile.
template <class Visit>
__device__ inline void split(const ReadParams& p, int side, i64 channel, const Tile& tile, Visit visit) {
  const Volume& map = p.maps[side];
  const i64 first = channel * p.channel_strides[side] + offset_of(map, tile.z, tile.y, tile.x);
  u64 open = (kEachByte * ((1u << tile.width) - 1)) >> 8 * (8 - tile.height);
  const auto match_as = [&](auto value) {
    return match(map, reinterpret_cast<const decltype(value)*>(map.data) + first, tile.width, open, value);
  };
  for (u64 bits = 0;; bits = load_bits(map, first + offset_of(map, 0, lowest_bit(open) / 8, lowest_bit(open) % 8))) {
    const u64 voxels = map.element_bytes == 1   ? match_as(u8(bits))
                       : map.element_bytes == 2 ? match_as(u16(bits))
                       : map.element_bytes == 4 ? match_as(u32(bits))
                                                : match_as(bits);
    if (voxels) visit(bits_to_label(map.dtype, bits, p.bad + side), voxels);
    open ^= voxels;
    if (!open) return;
  }
}

// Lists `bits` for each row that holds `source`.
__device__ inline void emit(const ReadParams& p, i64 source, u64 place, u64 bits) {
  const auto append = [&](u64 name) {
    const u64 at = atomicAdd(p.count, 1);
    if (at < p.capacity) p.words[at] = {name, place, bits};
  };
  if (!p.has_choices && source != 0) append(source);
  i64 low = 0;
  for (i64 high = p.choice_count; low < high;) {
    const i64 middle = (low + high) / 2;
    if (p.choices[middle].source < source) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  for (; low < p.choice_count && p.choices[low].source == source; ++low) append(p.choices[low].name);
}

// A thread for each tile. A warp takes the slices of neighbouring bricks along x, so it loads whole sectors.
MEDVOX_KERNEL(read_words, kThreads, ReadParams p) {
  const i64* shape = p.maps[0].shape;
  const i64 depth = min(shape[0], 8ll), along_x = div_ceil(shape[2], 8ll), along_y = div_ceil(shape[1], 8ll);
  const i64 along_z = div_ceil(shape[0], 8ll), tiles = max(p.channels, 1ll) * along_z * along_y * along_x * depth;
  for (i64 i = grid_thread(); i < tiles; i += grid_threads()) {
    const i64 brick = i / depth, line = brick / along_x, layer = line / along_y, channel = layer / along_z;
    Tile tile{layer % along_z * 8 + i % depth, line % along_y * 8, brick % along_x * 8, 0, 0};
    if (tile.z >= shape[0]) continue;
    tile.height = int(min(shape[1] - tile.y, 8ll));
    tile.width = int(min(shape[2] - tile.x, 8ll));
    const u64 place = p.frame.key(tile.z / 8, tile.y / 8, tile.x / 8) * 16 + tile.z % 8;
    u64 kept = ~0ull;
    // Pass -1 finds the ignored voxels.
#pragma unroll 1
    for (int pass = p.has_ignore ? -1 : 0; pass < 2; ++pass) {
      split(p, pass != 0, p.channels && pass < 0 ? p.ignore : channel, tile, [&](i64 label, u64 voxels) {
        if (p.channels && label == 0) return;
        if (pass < 0) {
          if (p.channels || label == p.ignore) kept &= ~voxels;
        } else if (voxels & kept) {
          emit(p, p.channels ? channel : label, place + 8 * pass, voxels & kept);
        }
      });
    }
  }
}

struct NameParams {
  const Word* words;
  i64 count;
  Directory rows;
};

MEDVOX_KERNEL(number_rows, kThreads, NameParams p) {
  for (i64 i = grid_thread(); i < p.count; i += grid_threads()) p.rows.add(p.words[i].name);
}

struct BrickParams {
  NameParams named;
  Bricks bricks;
};

__device__ inline u64 key_of(const BrickParams& p, const Word& word) {
  return u64(p.named.rows.find(word.name)) << p.bricks.frame.row_shift | word.place / 16;
}

MEDVOX_KERNEL(number_bricks, kThreads, BrickParams p) {
  const Frame& frame = p.bricks.frame;
  for (i64 i = grid_thread(); i < p.named.count; i += grid_threads()) {
    const Word word = p.named.words[i];
    const u64 key = key_of(p, word);
    // The last voxel along an axis has corners in the next brick.
    const int reach = p.bricks.model != kElements
                          ? 0
                          : 4 * (word.place % 8 == 7) + 2 * (word.bits >> 56 != 0) + (columns_in(word.bits) >> 7);
    for (int by = reach;; by = (by - 1) & reach) {
      p.bricks.directory.add(key + (by >> 2) * frame.z_step() + (by >> 1 & 1) * frame.y_step() + (by & 1));
      if (by == 0) break;
    }
  }
}

MEDVOX_KERNEL(fill_bricks, kThreads, BrickParams p) {
  for (i64 i = grid_thread(); i < p.named.count; i += grid_threads()) {
    const Word word = p.named.words[i];
    atomicOr(p.bricks.masks + 16ull * p.bricks.directory.find(key_of(p, word)) + word.place % 16, word.bits);
  }
}
