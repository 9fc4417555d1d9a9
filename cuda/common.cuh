// What every kernel file starts from: integer names, the kernel declaration, and thread indices.
#pragma once

#include <cstdint>

// The 64-bit types are long long, which is what CUDA's atomics and shuffles are declared for.
using u8 = uint8_t;
using i8 = int8_t;
using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = unsigned long long;
using i64 = long long;

// As Ptr in src/gpu/runtime/pointer.rs.
template <class T>
using Ptr = T*;

// MEDVOX_KERNEL(name, threads in a block, Params p) { ... }. build.rs makes a typed Rust constant of each such line.
// The stand-in driver defines its own.
#ifndef MEDVOX_KERNEL
#define MEDVOX_KERNEL(name, threads, params) \
  extern "C" __global__ void __launch_bounds__(threads) name(const __grid_constant__ params)
// For a kernel whose registers ptxas would otherwise spill, to fit more than two blocks on a multiprocessor.
#define MEDVOX_HEAVY_KERNEL(name, threads, params) \
  extern "C" __global__ void __launch_bounds__(threads, 2) name(const __grid_constant__ params)
#else
#define MEDVOX_HEAVY_KERNEL MEDVOX_KERNEL
#endif

constexpr int kWarpSize = 32;
constexpr u32 kAllLanes = 0xFFFFFFFF;

// These take blocks and grids to be one-dimensional.
__device__ inline int lane_index() { return threadIdx.x % kWarpSize; }
__device__ inline int warp_index() { return threadIdx.x / kWarpSize; }
__device__ inline u32 lanes_below() { return (1u << lane_index()) - 1; }
__device__ inline i64 grid_thread() { return i64(blockIdx.x) * blockDim.x + threadIdx.x; }
__device__ inline i64 grid_threads() { return i64(gridDim.x) * blockDim.x; }
__device__ inline i64 grid_warp() { return grid_thread() / kWarpSize; }
__device__ inline i64 grid_warps() { return grid_threads() / kWarpSize; }

template <class T>
__device__ constexpr T div_ceil(T dividend, T divisor) {
  return (dividend + divisor - 1) / divisor;
}

// For a word that other threads of the launch may write meanwhile. They order nothing else.
template <class T>
__device__ inline T load_relaxed(const T* address) {
  return *static_cast<const volatile T*>(address);
}

template <class T>
__device__ inline void store_relaxed(T* address, T value) {
  *static_cast<volatile T*>(address) = value;
}
