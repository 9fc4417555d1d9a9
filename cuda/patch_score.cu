// Scores: a block adds up one tile of a window, in an order that depends on the tile's size alone.
#include "collective.cuh"
#include "patch.cuh"

// Integers are added as two halves of 32 bits, which a tile's few elements cannot overflow.
struct Total {
  i64 low, high;
  double real;
};

struct ScoreParams {
  Source source;
  Tiling tiling;
  Total* totals;  // one per task
  i64 count_non_zero;
};

__device__ inline void add(const ScoreParams& p, u64 bits, Total& total) {
  const DType dtype = p.source.image.dtype;
  if (p.count_non_zero) {
    // Without its sign bit, -0 is 0.
    total.low += (is_float(dtype) ? bits << (65 - 8 * p.source.image.element_bytes) : bits) != 0;
  } else if (is_float(dtype)) {
    total.real += bits_to_value(dtype, bits);
  } else {
    const i64 value = bits_to_integer(dtype, bits);
    total.low += u32(value);
    total.high += dtype == DType::U64 ? i64(bits >> 32) : value >> 32;
  }
}

template <class T>
__device__ inline void add_tiles(const ScoreParams& p) {
  constexpr u32 kPack = 16 / sizeof(T);
  for (i64 task = blockIdx.x; task < p.tiling.tasks; task += gridDim.x) {
    const Tile tile = p.tiling[task];
    const Window window = p.source.windows[tile.box];
    const u32 width = div_ceil(tile.size[3], kPack);
    Total total{};
    for (u32 pack = threadIdx.x; pack < tile.rows() * width; pack += kThreads) {
      const u32 column = pack % width * kPack;
      const auto loaded = p.source.read<T, kPack>(window, tile.point(pack / width, column));
#pragma unroll
      for (u32 i = 0; i < kPack; ++i) {
        if (column + i < tile.size[3]) add(p, loaded.values[i], total);
      }
    }
    if (is_float(p.source.image.dtype) && !p.count_non_zero) {
      total.real = block_reduce(total.real, Sum());
    } else {
      total = {block_reduce(total.low, Sum()), block_reduce(total.high, Sum()), 0};
    }
    if (threadIdx.x == 0) p.totals[task] = total;
  }
}

MEDVOX_KERNEL(add_u8, kThreads, ScoreParams p) { add_tiles<u8>(p); }
MEDVOX_KERNEL(add_u16, kThreads, ScoreParams p) { add_tiles<u16>(p); }
MEDVOX_KERNEL(add_u32, kThreads, ScoreParams p) { add_tiles<u32>(p); }
MEDVOX_KERNEL(add_u64, kThreads, ScoreParams p) { add_tiles<u64>(p); }
