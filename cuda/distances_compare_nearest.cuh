// The exact least distance among many offsets, with next to no arithmetic on doubles.
//
// Each offset gets a rough key in float, which errs by under 2^-21 of itself, plus whatever underflows. A rough key
// that is clearly above the least one so far is dropped, and one that is clearly below drops all before it. What
// remains is the least and its near ties, mostly one to three offsets, and only those are measured in double.
#pragma once

#include "distances_compare_search.cuh"

template <Metric kMetric>
class Nearest {
 public:
  static constexpr int kMostTies = 5;  // odd, which spreads the threads' ties over the banks

  // `ties` has room for kMostTies. If `is_zero`, the least distance is known to be 0.
  __device__ Nearest(const Packing& packing, const Scale& scale, Voxel* ties, bool is_zero)
      : ruler_{kMetric, packing, scale},
        steps_{scale.rough_steps[0], scale.rough_steps[1], scale.rough_steps[2]},
        ties_(ties),
        ceiling_(is_zero ? -1 : kNoBound),
        settled_(is_zero ? 0 : INFINITY) {}

  __device__ float rough_key(Voxel gaps) const {
    const float z = gaps.z * steps_[0], y = gaps.y * steps_[1], x = gaps.x * steps_[2];
    if (kMetric == Metric::Euclidean) return fmaf(x, x, fmaf(y, y, z * z));
    return kMetric == Metric::Taxicab ? z + y + x : fmaxf(fmaxf(z, y), x);
  }

  // No offset whose rough key is above this can be the least.
  __device__ float ceiling() const { return ceiling_; }

  // Whether a box that lies `gaps` away may hold anything nearer.
  __device__ bool may_improve(Voxel gaps) {
    const float key = rough_key(gaps);
    if (key > ceiling_) return false;
    if (kMetric != Metric::Chessboard || key < floor_) return true;
    // On a chessboard a whole plane can tie, so it pays to tell a tie from a gain.
    settle();
    return ruler_.key(gaps) < settled_;
  }

  __device__ void offer(Voxel gaps) {
    const float key = rough_key(gaps);
    if (key > ceiling_) return;
    if (key < floor_) tie_count_ = 0;
    if (tie_count_ == kMostTies) settle();
    ties_[tie_count_++] = gaps;
    floor_ = fminf(floor_, fmaf(key, 1 - kMargin, -kUnderflow));
    ceiling_ = fminf(ceiling_, fmaf(key, 1 + kMargin, kUnderflow));
  }

  // Infinite if nothing was offered.
  __device__ double distance() {
    settle();
    return ruler_.finish(settled_);
  }

 private:
  // The margin covers the errors of two keys, and its own rounding.
  static constexpr float kMargin = 0x1p-19f, kUnderflow = 0x1p-100f, kNoBound = 0x1p100f;

  __device__ void settle() {
#pragma unroll 1
    while (tie_count_ > 0) settled_ = fmin(settled_, ruler_.key(ties_[--tie_count_]));
  }

  Ruler ruler_;
  float steps_[3];
  Voxel* ties_;
  int tie_count_ = 0;
  float floor_ = kNoBound, ceiling_;
  double settled_;  // the least exact key so far
};
