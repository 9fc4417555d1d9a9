// Stitching and write-back, with the rules of src/cpu/stitch.rs. A warp takes a row of the output and gathers from the
// patches that cover it, in grid order, so there are no atomics and each voxel is written once.
#include "patch.cuh"

// A row of a tile has at most kPerLane * kWarpSize voxels.
constexpr int kPerLane = 4;

// As Member in src/model/stitch.rs.
struct Member {
  Point start;
  i64 slot;  // negative for a patch of an earlier batch
};

struct StitchParams {
  Tensor patches;
  Tensor out;
  Tiling tiling;
  i64 cell[4];
  i64 cells[4];
  const u64* offsets;  // of each cell's members
  const Member* members;
  const double* profiles[4];
  u64 fill;
  i64 is_fresh;  // else `out` holds the earlier batches
};

// As load_bits, for an element that this thread will write, which the read-only cache must not serve.
__device__ inline u64 load_own(const Volume& out, i64 offset) {
  const auto load = [&](auto type) -> u64 { return reinterpret_cast<const decltype(type)*>(out.data)[offset]; };
  const i32 bytes = out.element_bytes;
  return bytes == 1 ? load(u8()) : bytes == 2 ? load(u16()) : bytes == 4 ? load(u32()) : load(u64());
}

template <class T>
struct Weighted {
  using Value = T;
  using Mark = T;
  static constexpr T kUncovered = 0;

  __device__ static T join(T a, T b) { return a * b; }

  __device__ static T decode(DType dtype, u64 bits) {
    return dtype == DType::F32 ? T(__uint_as_float(u32(bits))) : T(bits_to_value(dtype, bits));
  }

  __device__ static u64 encode(T value) {
    return sizeof(T) == 4 ? __float_as_uint(float(value)) : u64(__double_as_longlong(value));
  }

  __device__ static void step(T& mean, T& total, T value, T weight, bool given) {
    if (given) mean = total == 0 || mean == value ? value : (mean * total + value * weight) / (total + weight);
    total += weight;
  }
};

// With `kLast`, every patch wins over those before it.
template <bool kLast>
struct Nearest {
  using Value = u64;
  using Mark = double;
  static constexpr double kUncovered = 1e300;

  __device__ static double join(double a, double b) { return a + b; }
  __device__ static u64 decode(DType, u64 bits) { return bits; }
  __device__ static u64 encode(u64 bits) { return bits; }

  __device__ static void step(u64& held, double& nearest, u64 value, double distance, bool given) {
    if (given && (kLast || distance < nearest)) held = value;
    nearest = min(nearest, distance);
  }
};

template <class Rule>
__device__ inline void stitch_row(const StitchParams& p, const Member* first, const Member* end, Point point,
                                  u32 width) {
  using Mark = typename Rule::Mark;
  const Volume patches = p.patches.elements(), out = p.out.elements();
  const auto to = [&](int i) { return point.offset_in(p.out) + i * kWarpSize * p.out.stride[3]; };
  typename Rule::Value values[kPerLane];
  Mark marks[kPerLane];
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
    const bool held = !p.is_fresh && lane_index() + i * kWarpSize < width;
    values[i] = Rule::decode(out.dtype, held ? load_own(out, to(i)) : p.fill);
    marks[i] = Rule::kUncovered;
  }
  for (const Member* member = first; member < end; ++member) {
    Point inner;
    bool covers = true;
#pragma unroll
    for (int axis = 0; axis < 4; ++axis) {
      inner.at[axis] = point.at[axis] - member->start.at[axis];
      covers &= axis == 3 || u64(inner.at[axis]) < u64(p.patches.shape[axis]);
    }
    if (!covers) continue;
    const auto profile = [&](int axis, i64 index) { return Mark(__ldg(p.profiles[axis] + index)); };
    const Mark outer =
        Rule::join(Rule::join(profile(0, inner.at[0]), profile(1, inner.at[1])), profile(2, inner.at[2]));
    const bool given = member->slot >= 0;
    const i64 from = given ? member->slot * p.patches.next + inner.offset_in(p.patches) : 0;
    const auto inside = [&](int i) { return u64(inner.at[3] + i * kWarpSize) < u64(p.patches.shape[3]); };
    u64 bits[kPerLane];
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) {
      bits[i] = given && inside(i) ? load_bits(patches, from + i * kWarpSize * p.patches.stride[3]) : 0;
    }
#pragma unroll
    for (int i = 0; i < kPerLane; ++i) {
      if (!inside(i)) continue;
      const Mark mark = Rule::join(outer, profile(3, inner.at[3] + i * kWarpSize));
      Rule::step(values[i], marks[i], Rule::decode(patches.dtype, bits[i]), mark, given);
    }
  }
#pragma unroll
  for (int i = 0; i < kPerLane; ++i) {
    if (lane_index() + i * kWarpSize < width) store_bits(out, to(i), Rule::encode(values[i]));
  }
}

template <class Rule>
__device__ inline void stitch_tiles(const StitchParams& p) {
  for (i64 task = blockIdx.x; task < p.tiling.tasks; task += gridDim.x) {
    const Tile tile = p.tiling[task];
    i64 cell = 0;
#pragma unroll
    for (int axis = 0; axis < 4; ++axis) cell = cell * p.cells[axis] + tile.corner.at[axis] / p.cell[axis];
    const Member *first = p.members + p.offsets[cell], *end = p.members + p.offsets[cell + 1];
    const bool changes = p.is_fresh || (first < end && end[-1].slot >= 0);
    if (!changes || lane_index() >= tile.size[3]) continue;
    for (u32 row = warp_index(); row < tile.rows(); row += kThreads / kWarpSize) {
      stitch_row<Rule>(p, first, end, tile.point(row, lane_index()), tile.size[3]);
    }
  }
}

MEDVOX_HEAVY_KERNEL(weighted_f32, kThreads, StitchParams p) { stitch_tiles<Weighted<float>>(p); }
MEDVOX_HEAVY_KERNEL(weighted_f64, kThreads, StitchParams p) { stitch_tiles<Weighted<double>>(p); }
MEDVOX_HEAVY_KERNEL(nearest, kThreads, StitchParams p) { stitch_tiles<Nearest<false>>(p); }
MEDVOX_HEAVY_KERNEL(last, kThreads, StitchParams p) { stitch_tiles<Nearest<true>>(p); }
