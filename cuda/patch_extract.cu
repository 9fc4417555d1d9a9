// Extraction. The output's fastest axis is the last, so stores are coalesced in every kernel.
#include "patch.cuh"

// Loads that each thread issues before it stores any, to hide their latency.
constexpr int kInFlight = 2;
// As SQUARE in src/gpu/patch.rs.
constexpr int kSquare = 64;

struct ExtractParams {
  Source source;
  Tensor out;
  Tiling tiling;
};

template <class T>
__device__ inline T* destination(const ExtractParams& p, const Tile& tile, const Point& point) {
  return reinterpret_cast<T*>(p.out.data) + tile.box * p.out.next + point.offset_in(p.out);
}

// With N > 1, the rows of the output and of its tiles are whole aligned packs.
template <class T, int N>
__device__ inline void copy_rows(const ExtractParams& p) {
  for (i64 task = blockIdx.x; task < p.tiling.tasks; task += gridDim.x) {
    const Tile tile = p.tiling[task];
    const Window window = p.source.windows[tile.box];
    const u32 width = tile.size[3] / N, packs = tile.rows() * width;
    for (u32 first = threadIdx.x; first < packs; first += kInFlight * kThreads) {
      Pack<T, N> loaded[kInFlight];
      T* to[kInFlight] = {};
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        const u32 pack = first + i * kThreads;
        if (pack >= packs) break;
        const Point point = tile.point(pack / width, pack % width * N);
        to[i] = destination<T>(p, tile, point);
        loaded[i] = p.source.read<T, N>(window, point);
      }
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) {
        if (to[i]) *reinterpret_cast<Pack<T, N>*>(to[i]) = loaded[i];
      }
    }
  }
}

// For an image whose fastest axis is the third. A tile is a square of the last two axes, turned in shared memory.
template <class T>
__device__ inline void copy_turned(const ExtractParams& p) {
  __shared__ T square[kSquare][kSquare + 1];
  for (i64 task = blockIdx.x; task < p.tiling.tasks; task += gridDim.x) {
    const Tile tile = p.tiling[task];
    const Window window = p.source.windows[tile.box];
    const u32 height = tile.size[2], width = tile.size[3];
    const auto point = [&](u32 row, u32 column) {
      return Point{{tile.corner.at[0], tile.corner.at[1], tile.corner.at[2] + row, tile.corner.at[3] + column}};
    };
    for (u32 i = threadIdx.x; i < height * width; i += kThreads) {
      square[i % height][i / height] = p.source.read<T, 1>(window, point(i % height, i / height)).values[0];
    }
    __syncthreads();
    for (u32 i = threadIdx.x; i < height * width; i += kThreads) {
      *destination<T>(p, tile, point(i / width, i % width)) = square[i / width][i % width];
    }
    __syncthreads();
  }
}

#define EXTRACT_KERNELS(T)                                                                \
  MEDVOX_KERNEL(wide_##T, kThreads, ExtractParams p) { copy_rows<T, 16 / sizeof(T)>(p); } \
  MEDVOX_KERNEL(narrow_##T, kThreads, ExtractParams p) { copy_rows<T, 1>(p); }            \
  MEDVOX_KERNEL(turned_##T, kThreads, ExtractParams p) { copy_turned<T>(p); }

EXTRACT_KERNELS(u8)
EXTRACT_KERNELS(u16)
EXTRACT_KERNELS(u32)
EXTRACT_KERNELS(u64)
