// Stitching and write-back. Each voxel gathers from the patches that cover it, so there are no atomics, and it is
// written once.
//
// A thread holds a run of voxels in registers (see patches_cover.cuh), and neighbouring lanes hold runs that lie side
// by side in memory. So a warp has eight coalesced loads in flight for each patch, whatever the alignment of its start.
// The "pairs" kernels take two channels at once, which share the search for patches and their weights.
#include "patches_blend.cuh"

// A run while its patches join it by a rule.
template <class Rule, int kLines = 1>
class Blended {
 public:
  static constexpr int kChannels = kLines;

  template <class Index>
  __device__ void add(const StitchParams& p, const Hit<Index>& hit, const Line& patch, const Line& out) {
    if (hit.is_given) {
      if (state == State::kInEarlierBatches) load_own(p.out, out);
      Values<Value, kChannels> given;
      load(p.patches, patch, given);
      rule.meet(p, hit);
      if (state != State::kUncovered) {
        given.set([&](int channel, int i) { return rule.blend(i, values.of[channel][i], given.of[channel][i]); });
      }
      values = given;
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
      Value fill;
      memcpy(&fill, &p.fill, sizeof(fill));
      values.set([&](int, int) { return fill; });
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

  __device__ static void load(const Tensor& patches, const Line& line, Values<Value, kChannels>& given) {
    if constexpr (Rule::kCopiesBits) {
      line.load_bits(patches.element_bytes, given);
    } else {
      line.load_numbers(patches, given);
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
  Values<Value, kChannels> values = {};
  State state = State::kUncovered;
};

// A run of write-back, which reads its last patch alone.
class Overwritten {
 public:
  static constexpr int kChannels = 1;

  template <class Index>
  __device__ void add(const StitchParams&, const Hit<Index>& hit, const Line& patch, const Line&) {
    if (hit.is_given) last = patch;
  }

  __device__ void finish(const StitchParams& p, const Line& out) {
    if (last.length == 0) return;
    last.length = out.length;
    with_width(p.out.element_bytes, [&](auto type) {
      Values<decltype(type + 0u), kChannels> values;
      last.load<decltype(type)>(values);
      out.store<decltype(type)>(values);
    });
  }

 private:
  Line last = {};
};

template <class Cover, class Run>
__device__ inline void stitch_band(const StitchParams& p) {
  if (grid_thread() >= p.bands.iterations) return;
  const Point first = point_of(p.bands, grid_thread());
#pragma unroll
  for (int axis = 0; axis < 4; ++axis) {
    if (first.at[axis] >= p.out.shape[axis]) return;
  }
  // The last of an odd number of channels makes a pair with itself.
  const i64 channel = p.channel_axis == 0 ? first.at[0] : on_axis(first.at, p.channel_axis);
  const bool has_next = Run::kChannels > 1 && channel + 1 < p.out.shape[p.channel_axis];
  const auto line = [&](const Tensor& tensor, u8* address, int length) {
    return Line{address, tensor.stride[p.along], has_next ? tensor.stride[p.channel_axis] : 0, length};
  };

  Line out = line(p.out, address_of(p.out, first), 0);
  int left = int(min(p.out.shape[p.along] - on_axis(first.at, p.along), i64(p.bands.step[p.along])));
  Cover cover(p, first);
  while (true) {
    Run run;
    out.length = min(left, kRun);
    cover.visit(out.length, [&](const auto& hit) {
      run.add(p, hit, line(p.patches, p.patches.data + i64(hit.offset), out.length), out);
    });
    run.finish(p, out);
    left -= out.length;
    if (left == 0) return;
    out.first += out.length * out.stride;
    cover.advance(out.length);
  }
}

using Mean32 = Blended<Mean<float>>;
using MeanPairs = Blended<Mean<float>, 2>;
using Mean64 = Blended<Mean<double>>;
using Gaussian32 = Blended<Gaussian<float>>;
using GaussianPairs = Blended<Gaussian<float>, 2>;
using Gaussian64 = Blended<Gaussian<double>>;
using Table32 = Blended<Table<float>>;
using TablePairs = Blended<Table<float>, 2>;
using Table64 = Blended<Table<double>>;
using Nearest32 = Blended<Nearest<u32, float>>;
using Nearest64 = Blended<Nearest<u64, double>>;

MEDVOX_KERNEL(regular_mean_32, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Mean32>(p); }
MEDVOX_KERNEL(regular_mean_pairs, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, MeanPairs>(p); }
MEDVOX_HEAVY_KERNEL(regular_mean_64, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Mean64>(p); }
MEDVOX_KERNEL(regular_gaussian_32, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Gaussian32>(p); }
MEDVOX_KERNEL(regular_gaussian_pairs, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, GaussianPairs>(p); }
MEDVOX_HEAVY_KERNEL(regular_gaussian_64, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Gaussian64>(p); }
MEDVOX_KERNEL(regular_table_32, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Table32>(p); }
MEDVOX_KERNEL(regular_table_pairs, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, TablePairs>(p); }
MEDVOX_HEAVY_KERNEL(regular_table_64, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Table64>(p); }
MEDVOX_KERNEL(regular_nearest_32, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Nearest32>(p); }
MEDVOX_HEAVY_KERNEL(regular_nearest_64, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Nearest64>(p); }
MEDVOX_KERNEL(regular_last, PATCH_THREADS, StitchParams p) { stitch_band<RegularCover, Overwritten>(p); }
MEDVOX_KERNEL(listed_mean_32, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Mean32>(p); }
MEDVOX_KERNEL(listed_mean_pairs, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, MeanPairs>(p); }
MEDVOX_HEAVY_KERNEL(listed_mean_64, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Mean64>(p); }
MEDVOX_KERNEL(listed_gaussian_32, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Gaussian32>(p); }
MEDVOX_KERNEL(listed_gaussian_pairs, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, GaussianPairs>(p); }
MEDVOX_HEAVY_KERNEL(listed_gaussian_64, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Gaussian64>(p); }
MEDVOX_KERNEL(listed_table_32, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Table32>(p); }
MEDVOX_KERNEL(listed_table_pairs, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, TablePairs>(p); }
MEDVOX_HEAVY_KERNEL(listed_table_64, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Table64>(p); }
MEDVOX_KERNEL(listed_nearest_32, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Nearest32>(p); }
MEDVOX_HEAVY_KERNEL(listed_nearest_64, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Nearest64>(p); }
MEDVOX_KERNEL(listed_last, PATCH_THREADS, StitchParams p) { stitch_band<ListedCover, Overwritten>(p); }
