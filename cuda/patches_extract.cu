// Extraction. Neighbouring lanes store neighbouring bytes in every kernel.
#include "patches_task.cuh"

// For a Pack, each row of the output is whole aligned packs. A task is one column of the widest, or several of others.
template <class Part>
__device__ inline void copy(const ExtractParams& p) {
  constexpr int kRows = Part::kRows;
  Task task;
  if (!find_task(p, grid_thread(), task)) return;
  u8* to = task.to;
  const i64 end = min(task.corner.at[2] + p.schedule.tasks.step[2], p.source.size[2]);
  do {
    Column<Part> column;
    const int rows = read_column(p.source, task.start, task.corner, column);
    for_each_step<kRows>(to, p.out.stride[2], rows, [&](int i, u8* at) { column[i].store(at); });
    to += kRows * p.out.stride[2];
    task.corner.at[2] += kRows;
  } while (sizeof(Part) < PACK_BYTES && task.corner.at[2] < end);
}

// For an output whose fastest axis is the third, while the image's is the last. A lane reads a column of its warp's
// square into shared memory, and then writes a row.
template <class T>
__device__ inline void transpose(const ExtractParams& p) {
  constexpr int kSide = SQUARE_SIDE, kRows = ELEMENT_ROWS;
  static_assert(kSide == kWarpSize && kSide % kRows == 0);
  // The spare column puts each row in other banks.
  __shared__ Element<T> squares[PATCH_THREADS / kWarpSize][kSide][kSide + 1];
  auto& square = squares[warp_index()];
  Task task;
  if (!find_task(p, grid_warp(), task)) return;
  const int lane = lane_index();
  const int rows = int(min(p.source.size[2] - task.corner.at[2], i64(kSide)));
  const int columns = int(min(p.source.size[3] - task.corner.at[3], i64(kSide)));
  u8* to = task.to + lane * p.out.stride[2];

  task.corner.at[3] += lane;
#pragma unroll 1
  for (int row = 0; row < rows && lane < columns; row += kRows, task.corner.at[2] += kRows) {
    Column<Element<T>> column = {};
    read_column(p.source, task.start, task.corner, column);
#pragma unroll
    for (int i = 0; i < kRows; ++i) square[row + i][lane] = column[i];
  }
  __syncwarp();
  if (lane >= rows) return;
#pragma unroll 8
  for (int column = 0; column < columns; ++column, to += p.out.stride[3]) square[lane][column].store(to);
}

MEDVOX_KERNEL(copy_packs_4, PATCH_THREADS, ExtractParams p) { copy<Pack<4>>(p); }
MEDVOX_KERNEL(copy_packs_8, PATCH_THREADS, ExtractParams p) { copy<Pack<8>>(p); }
MEDVOX_KERNEL(copy_packs_16, PATCH_THREADS, ExtractParams p) { copy<Pack<16>>(p); }
MEDVOX_KERNEL(copy_u8, PATCH_THREADS, ExtractParams p) { copy<Element<u8>>(p); }
MEDVOX_KERNEL(copy_u16, PATCH_THREADS, ExtractParams p) { copy<Element<u16>>(p); }
MEDVOX_KERNEL(copy_u32, PATCH_THREADS, ExtractParams p) { copy<Element<u32>>(p); }
MEDVOX_KERNEL(copy_u64, PATCH_THREADS, ExtractParams p) { copy<Element<u64>>(p); }
MEDVOX_KERNEL(transpose_u8, PATCH_THREADS, ExtractParams p) { transpose<u8>(p); }
MEDVOX_KERNEL(transpose_u16, PATCH_THREADS, ExtractParams p) { transpose<u16>(p); }
MEDVOX_KERNEL(transpose_u32, PATCH_THREADS, ExtractParams p) { transpose<u32>(p); }
MEDVOX_KERNEL(transpose_u64, PATCH_THREADS, ExtractParams p) { transpose<u64>(p); }
