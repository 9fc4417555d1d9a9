// Intensities that lie one after another: their keys, and the sums behind their moments.
#pragma once

#include "collective.cuh"
#include "stats_strips.cuh"

constexpr int kThreads = 256;

struct Range {
  u64 start, stop;
};

// As Values in src/gpu/stats/values.rs. A key is an unsigned integer of the element's width that sorts as its value.
struct Values {
  const void* data;
  DType dtype;
  i32 element_bytes;
  u64 flip;           // turns the bits of a value that is not a negative float into its key
  u64 negative_flip;  // the same for bits with the highest set
  u64 finite[2];      // the least and greatest finite key. For floats, the next ones are the infinities

  template <class T>
  __device__ T key(T bits) const {
    return bits ^ T(bits >> (8 * sizeof(T) - 1) ? negative_flip : flip);
  }

  __device__ double value(u64 key) const {
    return bits_to_value(dtype, key ^ (key >> (8 * element_bytes - 1) ? flip : negative_flip));
  }

  template <class T>
  __device__ bool is_finite(T key) const {
    return key >= T(finite[0]) && key <= T(finite[1]);
  }

  // Integers of up to 16 bits, whose keys are summed as they are.
  __device__ bool is_narrow() const { return !is_float(dtype) && element_bytes <= 2; }

  // Shares the keys of `range` among `threads`, and calls `visit(key)` for those of `thread`.
  template <class Visit>
  __device__ void each(Range range, u64 thread, u64 threads, Visit visit) const {
    with_width(element_bytes, [&](auto zero) {
      using T = decltype(zero);
      const T* first = static_cast<const T*>(data) + range.start;
      const u64 count = range.stop - range.start;
      const u64 head = min(count, u64(-reinterpret_cast<uintptr_t>(first) % alignof(Strip<T>) / sizeof(T)));
      const u64 strips = (count - head) / kStrip;
      for (u64 s = thread; s < strips; s += threads) {
        const Strip<T> strip = reinterpret_cast<const Strip<T>*>(first + head)[s];
#pragma unroll
        for (int i = 0; i < kStrip; ++i) visit(key(strip.values[i]));
      }
      for (u64 i = thread; i < count - strips * kStrip; i += threads)
        visit(key(first[i < head ? i : i + strips * kStrip]));
    });
  }
};

// Adds to counts one by one, but a stretch of one bin at a stroke, so that padding does not queue for one word.
template <class Add>
struct Counter {
  Add add;
  u32 bin = 0, times = 0;

  __device__ void count(u32 next) {
    if (next != bin) flush(), bin = next;
    ++times;
  }

  __device__ void flush() {
    if (times) add(bin, times);
    times = 0;
  }
};

// As Frame in src/model/stats/moments.rs, which explains the terms.
struct Frame {
  double centre, scale;

  __device__ static Frame around(double low, double high, double median) {
    const double half = low == high ? fabs(low) : high / 2 - low / 2;
    const int exponent = 1021 - int(__double_as_longlong(half) >> 52);
    return {median, __longlong_as_double(exponent >= -1022 ? i64(exponent + 1023) << 52 : i64(1) << (exponent + 1074))};
  }

  __device__ static void add_split(double term, i64& high_sum, i64& low_sum) {
    const double high = term + 3, low = (term - (high - 3)) + 0x3p-51;
    high_sum += __double_as_longlong(high) - __double_as_longlong(3.0);
    low_sum += __double_as_longlong(low) - __double_as_longlong(0x3p-51);
  }

  // `limbs` have room for 2048 values.
  __device__ void add(double value, i64 (&limbs)[4]) const {
    const double deviation = value * scale - centre * scale;
    add_split(deviation, limbs[0], limbs[1]);
    add_split(deviation * deviation, limbs[2], limbs[3]);
  }
};

// What one thread has seen. For a narrow type, the limbs are the sums of the keys and of their squares.
struct Seen {
  u32 finite = 0, nan = 0, below = 0, above = 0;
  u64 low = ~u64(0), high = 0;
  i64 limbs[4] = {};

  template <class T>
  __device__ void add(const Values& values, T key) {
    if (values.is_finite(key)) {
      ++finite, low = min(T(low), key), high = max(T(high), key);
      if (sizeof(T) <= 2 && values.is_narrow()) limbs[0] += key, limbs[1] += u32(key) * u32(key);
    } else {
      const bool is_below = key == values.finite[0] - 1, is_above = key == values.finite[1] + 1;
      below += is_below, above += is_above, nan += !is_below && !is_above;
    }
  }
};

// As Measured in src/gpu/stats/values.rs. It starts as zeros.
struct Measured {
  u64 finite, nan, below, above;
  double low, high;
  Frame frame;
  i64 sums[4][2];  // of each limb's low 32 bits, and of the rest
  u64 inverted_low_key, high_key;

  // As Extent::ranks in src/model/stats/blocks.rs, but that the second of a pair may be the next rank needlessly.
  __device__ static u64 rank(u64 finite, u64 below, u64 above, const double* percentiles, int index) {
    const u64 last = finite + below + above - 1;
    const u64 rank = index == 0 ? last / 2 : u64(percentiles[(index - 1) / 2] / 100 * double(last)) + (index - 1) % 2;
    return min(rank - min(rank, below), finite - 1);
  }
};
