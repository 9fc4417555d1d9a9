// The arithmetic of keys: numbers that order offsets as their distance does, as in src/model/distances/metric.rs.
#pragma once

#include "distances_transform_params.cuh"
#include "labels.cuh"

// Each errs by at most 2 units in the last place.
__device__ inline float rough_quotient(float dividend, float divisor) { return __fdividef(dividend, divisor); }
__device__ inline float rough_inverse_root(float value) { return rsqrtf(value); }

// Beyond every takeover that two keys can give. Unlike infinity, it can be subtracted from itself.
constexpr float kBeyond = 1e37f;

__device__ inline u32 steps_between(u32 a, u32 b) { return abs(i32(a - b)); }

// For a way along one axis, which is not negative.
template <class T>
__device__ inline T key_of(Metric metric, T way) {
  return metric == Metric::Euclidean ? way * way : way;
}

template <class T>
__device__ inline T extend_key(Metric metric, T key, T way_key) {
  return metric == Metric::Chessboard ? max(key, way_key) : key + way_key;
}

template <class Real>
struct Keyed {
  Real position, key;
};

// The point from which the later candidate is no worse than the earlier. `per_unit` is 1 over the key of one step.
// In f64, each operation is that of src/cpu/distances/transform/envelope.rs.
template <class Real>
__device__ inline Real takeover(Metric metric, Real per_unit, Keyed<Real> earlier, Keyed<Real> later) {
  const Real half = 0.5f, beyond = sizeof(Real) == 4 ? kBeyond : INFINITY;
  const Real gap = later.position - earlier.position, middle = half * (earlier.position + later.position);
  const Real rise = (later.key - earlier.key) * per_unit;
  if (metric == Metric::Euclidean) return middle + half * rise / gap;
  if (metric == Metric::Taxicab) return rise >= gap ? beyond : rise <= -gap ? -beyond : middle + half * rise;
  return rise >= 0 ? max(middle, earlier.position + later.key * per_unit)
                   : min(middle, later.position - earlier.key * per_unit);
}

// The first position that is not before `start`, and at least 0. It is FAR or more if there is none.
__device__ inline u32 round_up(float start) { return u32(ceilf(fminf(fmaxf(start, 0), float(FAR)))); }

// The root of 0 would take a slow branch. Every other key has a high word.
__device__ inline double root(double key) {
  const bool is_zero = __double2hiint(key) == 0;
  const double found = sqrt(is_zero ? 1.0 : key);
  return is_zero ? 0.0 : found;
}

// Equals float(sqrt(key)). One Newton step in f32 gets within 2^-40 of the root, which settles the rounding unless the
// root is nearly halfway between two floats.
__device__ inline float root_as_float(double key) {
  constexpr u32 kOne = 1023 << 20, kRange = 60 << 20, kRebias = (1023 - 127) << 20;  // as high words of doubles
  constexpr u32 kExponent = 0x7F800000, kTail = (1 << 29) - 1;
  const u32 high = __double2hiint(key), low = __double2loint(key);
  // The key is head + tail: the bits that fit a float, and the 29 that follow.
  const u32 head_bits = __funnelshift_l(low, high - kRebias, 3);
  const float head = __uint_as_float(head_bits);
  const float tail = float(low & kTail) * (__uint_as_float(head_bits & kExponent) * 0x1p-52f);
  const float inverse = rough_inverse_root(head), guess = head * inverse;
  const float step = (fmaf(-guess, guess, head) + tail) * (0.5f * inverse);
  const float least = guess + fmaf(guess, -0x1p-38f, step), most = guess + fmaf(guess, 0x1p-38f, step);
  const bool is_settled = least == most && high - (kOne - kRange) < 2 * kRange;
  if (high != 0 && !is_settled) return float(sqrt(key));
  return high != 0 ? least : 0;
}

template <Metric kMetric, class Real>
__device__ inline Real distance_of(double key) {
  if constexpr (kMetric != Metric::Euclidean) {
    return Real(key);
  } else if constexpr (sizeof(Real) == 4) {
    return root_as_float(key);
  } else {
    return root(key);
  }
}
