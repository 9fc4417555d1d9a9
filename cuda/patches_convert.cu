// Extraction that changes the values, with the arithmetic of src/cpu/patches/convert.rs to the last bit.
//
// A thread reads a column of elements as plain extraction does, and scales it in registers.
#include "patches_run.cuh"
#include "patches_task.cuh"

constexpr int kRows = ELEMENT_ROWS, kRuns = kRows / kRun;

// Rounds the `dropped` lowest bits away, with ties to even.
__device__ inline u32 shifted_to_nearest(u32 bits, int dropped) {
  return (bits + (1u << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

__device__ inline u16 to_float16(float value) {
  const u32 sign = __float_as_uint(value) >> 16 & 0x8000, magnitude = __float_as_uint(value) & 0x7FFFFFFF;
  const float size = __uint_as_float(magnitude);
  if (size != size) return sign | 0x7E00;
  // Beside 0.5, a float's last bit is worth as much as that of a subnormal half.
  if (size < 0x1p-14f) return sign | (__float_as_uint(size + 0.5f) - __float_as_uint(0.5f));
  return sign | min(shifted_to_nearest(magnitude, 13) - ((127 - 15) << 10), 0x7C00u);
}

__device__ inline u16 to_bfloat16(float value) {
  return value != value ? 0x7FC0 : shifted_to_nearest(__float_as_uint(value), 16);
}

// The rows of a column that come from the image. The others hold the fill.
__device__ inline Overlap rows_from_image(const Source& source, const Task& task) {
  Point first;
#pragma unroll
  for (int axis = 0; axis < 4; ++axis) first.at[axis] = task.start.at[axis] + task.corner.at[axis];
  const Overlap rows(first.at[2], kRows, source.image.shape[2]);
  if (is_blank(source, first, rows, Overlap(first.at[3], 1, source.image.shape[3]))) return Overlap(0, 0, 0);
  return source.pad == Pad::Constant ? rows : Overlap(0, kRows, kRows);
}

template <class Real>
__device__ inline void convert(const ConvertParams& p) {
  const Source& source = p.extract.source;
  Task task;
  if (!find_task(p.extract, grid_thread(), task)) return;
  Values<Real, kRuns> values;
  const int rows = with_width(source.image.element_bytes, [&](auto type) {
    Column<Element<decltype(type)>> column = {};
    const int read = read_column(source, task.start, task.corner, column);
    Values<decltype(type + 0u), kRuns> bits;
    bits.set([&](int run, int i) { return column[run * kRun + i].bits; });
    to_numbers<sizeof(type)>(source.image.dtype, bits, values);
    return read;
  });

  const Scaling& scaling = p.scalings[task.corner.at[0]];
  const Real low = scaling.low, high = scaling.high, subtract = scaling.subtract, divisor = scaling.divide;
  values.set([&](int run, int i) {
    const Real raised = values.of[run][i] < low ? low : values.of[run][i];
    return ((raised > high ? high : raised) - subtract) / divisor;
  });

  const Overlap real = rows_from_image(source, task);
  const auto store = [&](auto encode) {
    using Stored = decltype(encode(Real()));
    for_each_step<kRows>(task.to, p.extract.out.stride[2], rows, [&](int i, u8* address) {
      *reinterpret_cast<Stored*>(address) = real.holds(i) ? encode(values.of[i / kRun][i % kRun]) : Stored(p.fill);
    });
  };
  const DType dtype = p.extract.out.dtype;
  if (dtype == DType::F32) return store([](Real value) { return __float_as_uint(float(value)); });
  if (dtype == DType::F16) return store([](Real value) { return to_float16(float(value)); });
  if (dtype == DType::BF16) return store([](Real value) { return to_bfloat16(float(value)); });
  if constexpr (sizeof(Real) == 8) {
    if (dtype == DType::F64) return store([](Real value) { return u64(__double_as_longlong(value)); });
    with_width(p.extract.out.element_bytes,
               [&](auto type) { store([](Real value) { return decltype(type)(i64(value)); }); });
  }
}

MEDVOX_HEAVY_KERNEL(convert_32, PATCH_THREADS, ConvertParams p) { convert<float>(p); }
MEDVOX_HEAVY_KERNEL(convert_64, PATCH_THREADS, ConvertParams p) { convert<double>(p); }
