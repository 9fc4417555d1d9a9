// The intensities under a list of entries: reading them, their keys, and the sums behind their moments.
#pragma once

#include <type_traits>

#include "stats_voxels.cuh"

__device__ inline u64 key_of(const Values& values, u64 bits) {
  return bits ^ (bits >> (8 * values.array.element_bytes - 1) ? values.negative_flip : values.flip);
}

__device__ inline double value_of(const Values& values, u64 key) {
  const u64 flip = key >> (8 * values.array.element_bytes - 1) ? values.flip : values.negative_flip;
  return bits_to_value(values.array.dtype, key ^ flip);
}

template <class Key>
__device__ inline bool is_finite(const Values& values, Key key) {
  return Key(key - Key(values.finite[0])) <= Key(values.finite[1] - values.finite[0]);
}

// Counts a key that is not finite, in the order of Measured::others.
template <class Key>
__device__ inline void count_other(const Values& values, Key key, u32 (&others)[3]) {
  const bool is_below = key == Key(values.finite[0] - 1), is_above = key == Key(values.finite[1] + 1);
  others[0] += !is_below && !is_above;
  others[1] += is_below;
  others[2] += is_above;
}

// What a kernel knows of the elements when it is compiled. `Bits` is the unsigned type of their width.
template <class Bits, bool kFloat>
struct Format {
  using T = Bits;
  using Key = Widened<T>;
  static constexpr bool kIsFloat = kFloat;
  // As is_narrow in src/model/stats/moments.rs.
  static constexpr bool kIsNarrow = !kFloat && sizeof(T) <= 2;
  // The narrower type that holds the values. Doubles are slow on most GPUs.
  using Real = std::conditional_t<sizeof(T) <= (kFloat ? 4 : 2), float, double>;

  __device__ static Key key(const Values& values, T bits) {
    if constexpr (!kFloat) return bits ^ Key(values.flip);
    constexpr T kSign = T(1) << (8 * sizeof(T) - 1);
    return T(bits ^ (kSign | std::make_signed_t<T>(bits) >> (8 * sizeof(T) - 1)));
  }

  __device__ static Real value(const Values& values, T bits) {
    if constexpr (sizeof(T) == 8) {
      return bits_to_value(kFloat ? DType::F64 : values.flip ? DType::I64 : DType::U64, bits);
    } else if constexpr (!kFloat) {
      using Signed = std::conditional_t<kIsNarrow, i32, i64>;
      return Real(Signed(key(values, bits)) - Signed(values.flip));
    } else if constexpr (sizeof(T) == 4) {
      return __uint_as_float(bits);
    } else {
      return values.array.dtype == DType::F16 ? half_to_float(bits) : __uint_as_float(u32(bits) << 16);
    }
  }
};

// The part of a strip that a thread takes: one sector of memory.
template <class T>
struct Piece {
  static constexpr int kVoxels = STRIP / sizeof(T);

  Strip<T, kVoxels> elements;
  u64 first;  // the number of element 0
  u32 mask;   // not 0

  __device__ bool is_constant() const {
    constexpr int kPeriod = sizeof(T) == 8 ? 2 : 1;
    const u32* words = elements.words;
    u32 changes = sizeof(T) < 4 ? words[0] ^ __funnelshift_l(words[0], words[0], 8 * sizeof(T)) : 0;
#pragma unroll
    for (int i = kPeriod; i < elements.kWords; ++i) changes |= words[i] ^ words[i % kPeriod];
    return changes == 0;
  }

  // Calls `visit(bits, times, is_in)` for each element, whether or not it is in the mask: a branch for each would cost
  // more than the work. Padding takes one call, and so one atomic.
  template <class Visit>
  __device__ void each(Visit visit) const {
    if (is_constant()) return visit(elements[0], u32(__popc(mask)), true);
#pragma unroll
    for (int i = 0; i < kVoxels; ++i) visit(elements[i], 1u, i32(mask << (31 - i)) < 0);
  }

  // For rare work, in little code: calls `visit(bits)` for the elements in the mask, which the cache still holds.
  template <class Visit>
  __device__ void each_in_turn(const Dense& array, Visit visit) const {
    const T* from = reinterpret_cast<const T*>(array.data) + first;
#pragma unroll 1
    for (u32 left = mask; left; left &= left - 1) visit(__ldg(from + __ffs(int(left)) - 1));
  }
};

// Shares `entry_at(0)` to `entry_at(count - 1)` among a block, and calls `visit(piece)` for this thread's pieces.
template <class T, u32 kThreads, class EntryAt, class Visit>
__device__ inline void each_piece(const Dense& array, u32 count, EntryAt entry_at, Visit visit) {
  constexpr u32 kVoxels = Piece<T>::kVoxels, kPieces = STRIP / kVoxels, kStep = kThreads / kPieces;
  const u32 skipped = threadIdx.x % kPieces * kVoxels;
  u32 i = threadIdx.x / kPieces;
  if (i >= count) return;
  // The next entry is fetched ahead, so that a piece waits for memory once and not twice.
  for (Entry next = entry_at(i); i < count; i += kStep) {
    const u32 mask = next.mask >> skipped & low_bits(kVoxels);
    const u64 first = u64(next.strip) * STRIP + skipped;
    if (i + kStep < count) next = entry_at(i + kStep);
    if (mask) visit(Piece<T>{load_dense<T, kVoxels>(array, first), first, mask});
  }
}

// As Frame in src/model/stats/moments.rs, which explains the terms.
struct Frame {
  double centre, scale;

  __device__ static Frame around(double low, double high, double near_median) {
    const double half = low == high ? fabs(low) : high / 2 - low / 2;
    const int exponent = 1021 - int(__double_as_longlong(half) >> 52);
    const i64 scale = exponent >= -1022 ? i64(exponent + 1023) << 52 : i64(1) << (exponent + 1074);
    return {near_median, __longlong_as_double(scale)};
  }

  __device__ double deviation(double value) const { return fma(value, scale, -(centre * scale)); }

  // Adds the product of `a` and `b`. `3 + kLow - high` is exact, so each limb is rounded once.
  __device__ static void add_split(double a, double b, u32 times, i64& high_sum, i64& low_sum) {
    constexpr double kLow = 0x3p-51;
    const double high = fma(a, b, 3.0), low = fma(a, b, 3 + kLow - high);
    high_sum += (__double_as_longlong(high) - __double_as_longlong(3.0)) * times;
    low_sum += (__double_as_longlong(low) - __double_as_longlong(kLow)) * times;
  }

  // `limbs` have room for 2048 values.
  __device__ void add(double value, u32 times, i64 (&limbs)[4]) const {
    const double term = deviation(value);
    add_split(term, 1, times, limbs[0], limbs[1]);
    add_split(term, term, times, limbs[2], limbs[3]);
  }
};

// The finite values of a set.
struct Extent {
  u64 count;
  u64 below, above;  // the infinities beside them
  u64 low, high;     // keys

  // As Extent::ranks in src/model/stats/blocks.rs, but that the second of a pair may be the next rank needlessly.
  __device__ u64 rank(const double* percentiles, int index) const {
    const u64 last = count + below + above - 1;
    const u64 rank = index == 0 ? last / 2 : u64(percentiles[(index - 1) / 2] / 100 * double(last)) + (index - 1) % 2;
    return min(rank - min(rank, below), count - 1);
  }
};
