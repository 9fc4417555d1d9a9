// How a patch joins what the voxels of a run hold, with the arithmetic of src/cpu/patches/blend.rs to the last bit.
//
// For each patch of a run, a rule gets `meet`, then `blend` for each voxel that has a value so far, then `remember`.
#pragma once

#include "patches_cover.cuh"
#include "patches_run.cuh"

template <class T>
__device__ inline T running_mean(T mean, T total, T value, T weight) {
  // Patches that agree give their value back exactly.
  return mean == value ? value : (mean * total + value * weight) / (total + weight);
}

// Joins the three profiles of a patch at each voxel of a run.
template <class T, class Index, class Join>
__device__ inline void join_profiles(const StitchParams& p, const Hit<Index>& hit, Join join, T (&joined)[kRun]) {
  const auto entry = [&](const Profile& profile) {
    return reinterpret_cast<const T*>(profile.values) + on_axis(hit.inner, profile.axis);
  };
  const T* first = entry(p.profiles[0]);
  const T second = __ldg(entry(p.profiles[1])), third = __ldg(entry(p.profiles[2]));
#pragma unroll
  for (int i = 0; i < kRun; ++i) joined[i] = join(join(__ldg(first + i), second), third);
}

template <class T>
struct Mean {
  using Value = T;
  static constexpr bool kCopiesBits = false;

  T count = 0;

  template <class Index>
  __device__ void meet(const StitchParams&, const Hit<Index>&) {}
  __device__ T blend(int, T held, T value) const { return running_mean(held, count, value, T(1)); }
  __device__ void remember() { count += 1; }
};

template <class T>
struct Gaussian {
  using Value = T;
  static constexpr bool kCopiesBits = false;

  T totals[kRun] = {}, weights[kRun];

  template <class Index>
  __device__ void meet(const StitchParams& p, const Hit<Index>& hit) {
    join_profiles(p, hit, [](T a, T b) { return a * b; }, weights);
  }

  __device__ T blend(int i, T held, T value) const { return running_mean(held, totals[i], value, weights[i]); }

  __device__ void remember() {
#pragma unroll
    for (int i = 0; i < kRun; ++i) totals[i] += weights[i];
  }
};

// The same with each weight from a table.
template <class T>
struct Table : Gaussian<T> {
  template <class Index>
  __device__ void meet(const StitchParams& p, const Hit<Index>& hit) {
    const u8* address = p.weights.data;
#pragma unroll
    for (int axis = 1; axis < 4; ++axis) address += hit.inner[axis] * p.weights.stride[axis];
    // Past the end of the patch, the run's last weight is read again.
    const int left = int(min(p.patches.shape[p.along] - on_axis(hit.inner, p.along), i64(kRun)));
#pragma unroll
    for (int i = 0; i < kRun; ++i) {
      if (i > 0 && i < left) address += p.weights.stride[p.along];
      this->weights[i] = __ldg(reinterpret_cast<const float*>(address));
    }
  }
};

// The patch with the nearest centre. `Bits` holds an element, and `T` each squared distance exactly.
template <class Bits, class T>
struct Nearest {
  using Value = Bits;
  static constexpr bool kCopiesBits = true;

  T nearest[kRun], distances[kRun];

  __device__ Nearest() {
#pragma unroll
    for (int i = 0; i < kRun; ++i) nearest[i] = T(0x1p127f);
  }

  template <class Index>
  __device__ void meet(const StitchParams& p, const Hit<Index>& hit) {
    join_profiles(p, hit, [](T a, T b) { return a + b; }, distances);
  }

  __device__ Bits blend(int i, Bits held, Bits value) const { return distances[i] < nearest[i] ? value : held; }

  __device__ void remember() {
#pragma unroll
    for (int i = 0; i < kRun; ++i) nearest[i] = min(nearest[i], distances[i]);
  }
};
