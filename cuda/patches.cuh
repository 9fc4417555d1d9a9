// What the patch kernels share: addresses in tensors of four axes, nested loops, regular grids and 16-bit floats.
#pragma once

#include "divide.cuh"
#include "patches_params.cuh"
#include "strip.cuh"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

// In bytes.
__device__ inline i64 offset_of(const Tensor& tensor, const Point& point) {
  i64 bytes = 0;
#pragma unroll
  for (int axis = 0; axis < 4; ++axis) bytes += point.at[axis] * tensor.stride[axis];
  return bytes;
}

__device__ inline u8* address_of(const Tensor& tensor, const Point& point) {
  return tensor.data + offset_of(tensor, point);
}

// Calls `visit(i, address)` for the first `count` of kMost addresses that lie `stride` apart. The usual count of kMost
// takes half the instructions.
template <int kMost, class Visit>
__device__ inline void for_each_step(u8* address, i64 stride, int count, Visit visit) {
  if (count == kMost) {
#pragma unroll
    for (int i = 0; i < kMost; ++i, address += stride) visit(i, address);
  } else {
#pragma unroll
    for (int i = 0; i < kMost - 1; ++i, address += stride) {
      if (i < count) visit(i, address);
    }
  }
}

__device__ inline bool is_within(i64 index, i64 length) { return u64(index) < u64(length); }

// Whether a number that is not negative can be divided by multiplying.
__device__ inline bool is_small(i64 number) { return number >> 31 == 0; }

__device__ inline Quotient divide_small(u32 dividend, const Radix& by) {
  return divide(dividend, Divisor{u32(by.value), by.multiplier, by.shift, 0});
}

struct LongQuotient {
  i64 quotient, remainder;
};

// `dividend` is not negative.
__device__ inline LongQuotient divide(i64 dividend, const Radix& by) {
  if (!is_small(dividend)) return {dividend / by.value, dividend % by.value};
  const Quotient found = divide_small(u32(dividend), by);
  return {found.quotient, found.remainder};
}

// How many steps the loop over `axis` has taken.
__device__ inline u32 steps_taken(const Loops& loops, int axis, u32 iteration) {
  return divide_small(divide_small(iteration, loops.inner[axis]).quotient, loops.count[axis]).remainder;
}

__device__ inline Point point_of(const Loops& loops, i64 iteration) {
  Point point;
  if (is_small(iteration)) {
#pragma unroll
    for (int axis = 0; axis < 4; ++axis) {
      point.at[axis] = u64(steps_taken(loops, axis, u32(iteration))) * u32(loops.step[axis]);
    }
  } else {
#pragma unroll
    for (int axis = 0; axis < 4; ++axis) {
      point.at[axis] = u64(iteration) / loops.inner[axis].value % loops.count[axis].value * loops.step[axis];
    }
  }
  return point;
}

__device__ inline i32 start_of(const Steps& steps, i32 index) {
  return min(steps.offset + index * i32(steps.stride.value), steps.last);
}

__device__ inline bool is_signed_integer(DType dtype) {
  return dtype == DType::I8 || dtype == DType::I16 || dtype == DType::I32 || dtype == DType::I64;
}

// One instruction on a GPU, which keeps no NaN's payload.
__device__ inline float float16_value(u16 bits) {
#ifdef __CUDACC__
  return __half2float(__ushort_as_half(bits));
#else
  return half_to_float(bits);
#endif
}

__device__ inline float bfloat16_value(u16 bits) { return __uint_as_float(u32(bits) << 16); }
