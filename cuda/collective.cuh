// Reductions and prefix sums over a warp or a block, for 32-bit and 64-bit numbers.
//
// Every thread of the warp or block must make the call, and a block must be whole warps along x. Values combine in a
// fixed order, so float results are the same on each run.
#pragma once

#include "common.cuh"

struct Sum {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct Min {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};

struct Max {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return b > a ? b : a;
  }
};

struct Or {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a | b;
  }
};

// Every lane gets the result. `combine` must be commutative.
template <class T, class Combine>
__device__ inline T warp_reduce(T value, Combine combine) {
  for (int flip = kWarpSize / 2; flip > 0; flip /= 2) value = combine(value, __shfl_xor_sync(kAllLanes, value, flip));
  return value;
}

// From compute capability 8.0 on, a reduction of 32-bit words is one instruction.
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
__device__ inline u32 warp_reduce(u32 value, Sum) { return __reduce_add_sync(kAllLanes, value); }
__device__ inline u32 warp_reduce(u32 value, Min) { return __reduce_min_sync(kAllLanes, value); }
__device__ inline u32 warp_reduce(u32 value, Max) { return __reduce_max_sync(kAllLanes, value); }
__device__ inline u32 warp_reduce(u32 value, Or) { return __reduce_or_sync(kAllLanes, value); }

// In three parts, each short enough for the sum of 32 to fit a word.
__device__ inline u64 warp_reduce(u64 value, Sum) {
  const auto sum_from = [=](int bit) { return u64(warp_reduce(u32(value >> bit) & 0xFFFFFF, Sum())) << bit; };
  return sum_from(0) + sum_from(24) + sum_from(48);
}

__device__ inline u64 warp_reduce(u64 value, Max) {
  const u32 high = warp_reduce(u32(value >> 32), Max());
  return u64(high) << 32 | warp_reduce(u32(value >> 32) == high ? u32(value) : 0, Max());
}

__device__ inline u64 warp_reduce(u64 value, Min) { return ~warp_reduce(~value, Max()); }
#endif

template <class T, class Combine>
__device__ inline T warp_inclusive_scan(T value, Combine combine) {
  for (int delta = 1; delta < kWarpSize; delta *= 2) {
    const T below = __shfl_up_sync(kAllLanes, value, delta);
    if (lane_index() >= delta) value = combine(below, value);
  }
  return value;
}

// The value of each warp's last lane, in shared memory that stays valid until the block's next collective.
template <class T>
__device__ inline const T* share_across_warps(T value) {
  __shared__ T values[kWarpSize];
  __syncthreads();
  if (lane_index() == kWarpSize - 1) values[warp_index()] = value;
  __syncthreads();
  return values;
}

// Every thread gets the result.
template <class T, class Combine>
__device__ inline T block_reduce(T value, Combine combine) {
  const T* warps = share_across_warps(warp_reduce(value, combine));
  T result = warps[0];
  for (u32 w = 1; w < blockDim.x / kWarpSize; ++w) result = combine(result, warps[w]);
  return result;
}

template <class T>
struct Prefix {
  T before, total;
};

// For integers: the sum over lower threads, and over the whole block.
template <class T>
__device__ inline Prefix<T> block_prefix_sum(T value) {
  const T inclusive = warp_inclusive_scan(value, Sum());
  const T* warps = share_across_warps(inclusive);
  Prefix<T> prefix{inclusive - value, 0};
  for (int w = 0; w < int(blockDim.x / kWarpSize); ++w) {
    if (w == warp_index()) prefix.before += prefix.total;
    prefix.total += warps[w];
  }
  return prefix;
}
