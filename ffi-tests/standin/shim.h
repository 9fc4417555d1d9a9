// The part of CUDA's device language that the kernels use, in host C++.
#pragma once

// Kernels are compiled inside a namespace, so the standard headers that they may include come first.
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cfloat>
#include <climits>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "executor.h"
#include "status.h"

#define __device__
#define __host__
#define __forceinline__ inline
#define __noinline__
#define __constant__ const
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))

constexpr int warpSize = standin::kWarpSize;

namespace standin {

template <class T>
using Same = typename std::enable_if<true, T>::type;

template <class To, class From>
inline To bits_as(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

inline unsigned lane() { return current_thread % kWarpSize; }

template <class T>
inline auto shuffle(unsigned mask, T value, unsigned source) {
  return bits_as<decltype(+value)>(warp_collective(WarpOp::kShuffle, mask, bits_as<uint64_t>(+value), source));
}

// No fiber switches in here, so this is atomic. The race check takes volatile to mean so.
template <class T, class F>
inline T atomic(T* address, F update) {
  volatile T* cell = address;
  const T old = *cell;
  *cell = update(old);
  return old;
}

// Applies `f` to each pair of unsigned `bits`-wide fields.
template <int bits, class F>
inline unsigned per_field(unsigned a, unsigned b, F f) {
  constexpr unsigned field = (1u << bits) - 1;
  unsigned result = 0;
  for (int at = 0; at < 32; at += bits) result |= (f(a >> at & field, b >> at & field) & field) << at;
  return result;
}

}  // namespace standin

// Vector types.

#define STANDIN_VECTORS(name, T)                                                \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
STANDIN_VECTORS(char, signed char)
STANDIN_VECTORS(uchar, unsigned char)
STANDIN_VECTORS(short, short)
STANDIN_VECTORS(ushort, unsigned short)
STANDIN_VECTORS(int, int)
STANDIN_VECTORS(uint, unsigned)
STANDIN_VECTORS(longlong, long long)
STANDIN_VECTORS(ulonglong, unsigned long long)
STANDIN_VECTORS(float, float)
STANDIN_VECTORS(double, double)

struct int3 {
  int x, y, z;
};
inline int3 make_int3(int x, int y, int z) { return {x, y, z}; }

template <class T>
inline T __ldg(const T* address) {
  return *address;
}

// Barriers.

inline void __syncthreads(int line = __builtin_LINE()) { standin::block_barrier(line, false); }
inline int __syncthreads_count(int vote, int line = __builtin_LINE()) {
  return standin::block_barrier(line, vote).votes;
}
inline int __syncthreads_or(int vote, int line = __builtin_LINE()) { return __syncthreads_count(vote, line) != 0; }
inline int __syncthreads_and(int vote, int line = __builtin_LINE()) { return !__syncthreads_count(!vote, line); }
inline void __threadfence() {}
inline void __threadfence_block() {}
[[noreturn]] inline void __trap() { standin::fault(standin::LAUNCH_FAILED, "__trap()"); }

// Warp intrinsics.

inline void __syncwarp(unsigned mask = ~0u) { standin::warp_collective(standin::WarpOp::kSync, mask, 0, 0); }
inline unsigned __activemask(int line = __builtin_LINE()) {
  return standin::warp_collective(standin::WarpOp::kActiveMask, ~0u, line, 0);
}
inline unsigned __ballot_sync(unsigned mask, int vote) {
  return standin::warp_collective(standin::WarpOp::kBallot, mask, vote != 0, 0);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }

template <class T>
inline unsigned __match_any_sync(unsigned mask, T value) {
  return standin::warp_collective(standin::WarpOp::kMatch, mask, standin::bits_as<uint64_t>(value), 0);
}
template <class T>
inline unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {
  const unsigned same = __match_any_sync(mask, value);
  *all_equal = same == __ballot_sync(mask, 1);
  return *all_equal ? mask : 0;
}
template <class T>
inline auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return standin::shuffle(mask, value, (standin::lane() & -width) | (source & (width - 1)));
}
template <class T>
inline auto __shfl_up_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  const unsigned lane = standin::lane();
  return standin::shuffle(mask, value, (lane & (width - 1)) >= delta % 32 ? lane - delta % 32 : lane);
}
template <class T>
inline auto __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = warpSize) {
  const unsigned lane = standin::lane();
  return standin::shuffle(mask, value, (lane & (width - 1)) + delta % 32 < unsigned(width) ? lane + delta % 32 : lane);
}
template <class T>
inline auto __shfl_xor_sync(unsigned mask, T value, int flip, int width = warpSize) {
  const unsigned lane = standin::lane(), source = lane ^ (flip & 31);
  return standin::shuffle(mask, value, source <= (lane | (width - 1)) ? source : lane);
}

#define STANDIN_REDUCTION(name, op)                                       \
  inline unsigned name(unsigned mask, unsigned value) {                   \
    return standin::warp_collective(standin::WarpOp::op, mask, value, 0); \
  }
STANDIN_REDUCTION(__reduce_add_sync, kAdd)
STANDIN_REDUCTION(__reduce_min_sync, kMin)
STANDIN_REDUCTION(__reduce_max_sync, kMax)
STANDIN_REDUCTION(__reduce_or_sync, kOr)

// Atomics.

#define STANDIN_ATOMIC(name, updated)                                     \
  template <class T>                                                      \
  inline T name(T* address, standin::Same<T> value) {                     \
    return standin::atomic(address, [=](T old) -> T { return updated; }); \
  }
STANDIN_ATOMIC(atomicAdd, old + value)
STANDIN_ATOMIC(atomicSub, old - value)
STANDIN_ATOMIC(atomicExch, ((void)old, value))
STANDIN_ATOMIC(atomicMin, value < old ? value : old)
STANDIN_ATOMIC(atomicMax, value > old ? value : old)
STANDIN_ATOMIC(atomicAnd, (old & value))
STANDIN_ATOMIC(atomicOr, old | value)
STANDIN_ATOMIC(atomicXor, old ^ value)
STANDIN_ATOMIC(atomicInc, old >= value ? 0 : old + 1)

// A swap is lost if it would have succeeded, had no other thread got in between.
template <class T>
inline T atomicCAS(T* address, standin::Same<T> expected, standin::Same<T> value) {
  const bool was_expected = *static_cast<volatile T*>(address) == expected;
  standin::give_way();
  const T found = standin::atomic(address, [=](T old) { return old == expected ? value : old; });
  if (was_expected && found != expected) standin::count_lost_swap();
  return found;
}

// Integer intrinsics.

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return __uint128_t(a) * b >> 64; }
inline long long __mul64hi(long long a, long long b) { return __int128_t(a) * b >> 64; }

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int at = 0; at < 32; at += 8) sum += (a >> at & 0xFF) * (b >> at & 0xFF);
  return sum;
}

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0F0F0F0F0F0F0F0F) << 4 | (x >> 4 & 0x0F0F0F0F0F0F0F0F);
  return __builtin_bswap64(x);
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return (uint64_t(high) << 32 | low) << (shift < 32 ? shift : 32) >> 32;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (uint64_t(high) << 32 | low) >> (shift < 32 ? shift : 32);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned n) { return __funnelshift_lc(low, high, n % 32); }
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned n) { return __funnelshift_rc(low, high, n % 32); }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const uint64_t bytes = uint64_t(high) << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= unsigned(bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
  return result;
}

#define STANDIN_PER_FIELD(name, result)                                                 \
  inline unsigned name##2(unsigned x, unsigned y) {                                     \
    return standin::per_field<16>(x, y, [](unsigned a, unsigned b) { return result; }); \
  }                                                                                     \
  inline unsigned name##4(unsigned x, unsigned y) {                                     \
    return standin::per_field<8>(x, y, [](unsigned a, unsigned b) { return result; });  \
  }
STANDIN_PER_FIELD(__vcmpeq, -unsigned(a == b))
STANDIN_PER_FIELD(__vcmpne, -unsigned(a != b))
STANDIN_PER_FIELD(__vcmpltu, -unsigned(a < b))
STANDIN_PER_FIELD(__vcmpleu, -unsigned(a <= b))
STANDIN_PER_FIELD(__vcmpgtu, -unsigned(a > b))
STANDIN_PER_FIELD(__vcmpgeu, -unsigned(a >= b))
STANDIN_PER_FIELD(__vseteq, unsigned(a == b))
STANDIN_PER_FIELD(__vsetne, unsigned(a != b))
STANDIN_PER_FIELD(__vminu, a < b ? a : b)
STANDIN_PER_FIELD(__vmaxu, a > b ? a : b)

// Bit casts and arithmetic. The rest of the maths library is the host's.

inline float __int_as_float(int x) { return standin::bits_as<float>(x); }
inline float __uint_as_float(unsigned x) { return standin::bits_as<float>(x); }
inline int __float_as_int(float x) { return standin::bits_as<int>(x); }
inline unsigned __float_as_uint(float x) { return standin::bits_as<unsigned>(x); }
inline double __longlong_as_double(long long x) { return standin::bits_as<double>(x); }
inline long long __double_as_longlong(double x) { return standin::bits_as<long long>(x); }
inline int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return int(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) { return __longlong_as_double(uint64_t(high) << 32 | unsigned(low)); }
inline float __double2float_rn(double x) { return float(x); }
inline float __double2float_rd(double x) { return float(x) > x ? nextafterf(float(x), -INFINITY) : float(x); }
inline float __double2float_ru(double x) { return float(x) < x ? nextafterf(float(x), INFINITY) : float(x); }

inline float __fdividef(float dividend, float divisor) { return dividend * (1 / divisor); }
inline float rsqrtf(float value) { return 1 / sqrtf(value); }

// As in CUDA, a NaN operand loses.
template <class A, class B>
inline std::common_type_t<A, B, int> min(A a, B b) {
  const std::common_type_t<A, B, int> x = a, y = b;
  return x < y || y != y ? x : y;
}
template <class A, class B>
inline std::common_type_t<A, B, int> max(A a, B b) {
  const std::common_type_t<A, B, int> x = a, y = b;
  return x > y || y != y ? x : y;
}
