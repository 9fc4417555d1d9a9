// Stitching and write-back. Each voxel gathers from the patches that cover it, so there are no atomics, and it is
// written once.
//
// A thread holds a run of voxels in registers (see patch_cover.cuh), and neighbouring lanes hold runs that lie side by
// side in memory. So a warp has eight coalesced loads in flight for each patch, whatever the alignment of its start.
#include "patch_blend.cuh"

// The elements of a run in memory.
struct Line {
  u8* first;
  i64 stride;  // in bytes
  int length;

  // Converts each element by way of `Via`. Values beyond `length` are 0.
  template <class Stored, class Via = Stored, class Value>
  __device__ void load(Value (&values)[kRun]) const {
    Stored stored[kRun] = {};
    for_each_step<kRun>(first, stride, length, [&](int i, u8* at) { stored[i] = *reinterpret_cast<Stored*>(at); });
#pragma unroll
    for (int i = 0; i < kRun; ++i) values[i] = Value(Via(stored[i]));
  }

  template <class Stored, class Value>
  __device__ void store(const Value (&values)[kRun]) const {
    for_each_step<kRun>(first, stride, length, [&](int i, u8* at) { *reinterpret_cast<Stored*>(at) = values[i]; });
  }

  template <class T>
  __device__ void load_numbers(DType dtype, T (&values)[kRun]) const {
    if (dtype == DType::F32) return load<float>(values);
    if (dtype == DType::F16) return load<Float16, float>(values);
    if (dtype == DType::BF16) return load<BFloat16, float>(values);
    if (dtype == DType::F64) return load<double>(values);
    if (dtype == DType::U8 || dtype == DType::Bool) return load<u8>(values);
    if (dtype == DType::I16) return load<i16>(values);
    if (dtype == DType::U16) return load<u16>(values);
    if (dtype == DType::I8) return load<i8>(values);
    if (dtype == DType::I32) return load<i32>(values);
    if (dtype == DType::U32) return load<u32>(values);
    // As on the CPU, these round to a double first.
    if (dtype == DType::I64) return load<i64, double>(values);
    load<u64, double>(values);
  }

  template <class Bits>
  __device__ void load_bits(int bytes, Bits (&values)[kRun]) const {
    with_width(bytes, [&](auto type) {
      if constexpr (sizeof(type) <= sizeof(Bits)) load<decltype(type)>(values);
    });
  }

  template <class Bits>
  __device__ void store_bits(int bytes, const Bits (&values)[kRun]) const {
    with_width(bytes, [&](auto type) {
      if constexpr (sizeof(type) <= sizeof(Bits)) store<decltype(type)>(values);
    });
  }
};

// A run while its patches join it by a rule.
template <class Rule>
class Blended {
 public:
  template <class Index>
  __device__ void add(const StitchParams& p, const Hit<Index>& hit, const Line& out) {
    if (hit.is_given) {
      Value given[kRun];
      load(p.patches, {hit.address, p.patches.stride[p.along], out.length}, given);
      rule.meet(p, hit);
      if (state == State::kInEarlierBatches) load_own(p.out, out);
      if (state == State::kUncovered) {
#pragma unroll
        for (int i = 0; i < kRun; ++i) values[i] = given[i];
      } else {
#pragma unroll
        for (int i = 0; i < kRun; ++i) values[i] = rule.blend(i, values[i], given[i]);
      }
      state = State::kHeld;
    } else {
      rule.meet(p, hit);
      state = State::kInEarlierBatches;
    }
    rule.remember();
  }

  __device__ void finish(const StitchParams& p, const Line& out) {
    if (state != State::kHeld) {
      if (!p.is_fresh) return;
#pragma unroll
      for (int i = 0; i < kRun; ++i) memcpy(&values[i], &p.fill, sizeof(Value));
    }
    if constexpr (Rule::kCopiesBits) {
      out.store_bits(p.out.element_bytes, values);
    } else {
      out.store<Value>(values);
    }
  }

 private:
  using Value = typename Rule::Value;
  // Where the run's values are.
  enum class State { kUncovered, kInEarlierBatches, kHeld };

  __device__ static void load(const Tensor& patches, const Line& line, Value (&given)[kRun]) {
    if constexpr (Rule::kCopiesBits) {
      line.load_bits(patches.element_bytes, given);
    } else {
      line.load_numbers(patches.dtype, given);
    }
  }

  __device__ void load_own(const Tensor& out, const Line& line) {
    if constexpr (Rule::kCopiesBits) {
      line.load_bits(out.element_bytes, values);
    } else {
      line.load<Value>(values);
    }
  }

  Rule rule;
  Value values[kRun] = {};
  State state = State::kUncovered;
};

// A run of write-back, which reads its last patch alone.
class Overwritten {
 public:
  template <class Index>
  __device__ void add(const StitchParams&, const Hit<Index>& hit, const Line&) {
    if (hit.is_given) source = hit.address;
  }

  __device__ void finish(const StitchParams& p, const Line& out) const {
    if (!source) return;
    with_width(p.out.element_bytes, [&](auto type) {
      decltype(type) values[kRun];
      Line{source, p.patches.stride[p.along], out.length}.load<decltype(type)>(values);
      out.store<decltype(type)>(values);
    });
  }

 private:
  u8* source = nullptr;
};

template <class Cover, class Run>
__device__ inline void stitch_band(const StitchParams& p) {
  if (grid_thread() >= p.bands.iterations) return;
  const Point first = point_of(p.bands, grid_thread());
#pragma unroll
  for (int axis = 0; axis < 4; ++axis) {
    if (first.at[axis] >= p.out.shape[axis]) return;
  }
  Line out{address_of(p.out, first), p.out.stride[p.along], 0};
  int left = int(min(p.out.shape[p.along] - on_axis(first.at, p.along), i64(p.bands.step[p.along])));
  Cover cover(p, first);
  while (true) {
    Run run;
    out.length = min(left, kRun);
    cover.visit(out.length, [&](const auto& hit) { run.add(p, hit, out); });
    run.finish(p, out);
    left -= out.length;
    if (left == 0) return;
    out.first += out.length * out.stride;
    cover.advance(out.length);
  }
}

using Mean32 = Blended<Mean<float>>;
using Mean64 = Blended<Mean<double>>;
using Gaussian32 = Blended<Gaussian<float>>;
using Gaussian64 = Blended<Gaussian<double>>;
using Nearest32 = Blended<Nearest<u32, float>>;
using Nearest64 = Blended<Nearest<u64, double>>;

MEDVOX_KERNEL(regular_mean_32, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Mean32>(p); }
MEDVOX_KERNEL(regular_mean_64, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Mean64>(p); }
MEDVOX_KERNEL(regular_gaussian_32, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Gaussian32>(p); }
MEDVOX_KERNEL(regular_gaussian_64, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Gaussian64>(p); }
MEDVOX_KERNEL(regular_nearest_32, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Nearest32>(p); }
MEDVOX_KERNEL(regular_nearest_64, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Nearest64>(p); }
MEDVOX_KERNEL(regular_last, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Overwritten>(p); }
MEDVOX_KERNEL(listed_mean_32, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Mean32>(p); }
MEDVOX_KERNEL(listed_mean_64, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Mean64>(p); }
MEDVOX_KERNEL(listed_gaussian_32, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Gaussian32>(p); }
MEDVOX_KERNEL(listed_gaussian_64, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Gaussian64>(p); }
MEDVOX_KERNEL(listed_nearest_32, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Nearest32>(p); }
MEDVOX_KERNEL(listed_nearest_64, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Nearest64>(p); }
MEDVOX_KERNEL(listed_last, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Overwritten>(p); }
