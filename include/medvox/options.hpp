// The options of each operation, and their choices. Generated from medvox.h by `make header`. Do not edit.
// SPDX-License-Identifier: Apache-2.0

#ifndef MEDVOX_OPTIONS_HPP
#define MEDVOX_OPTIONS_HPP

#include "option_values.hpp"
#include "tensor.hpp"

namespace medvox {
inline namespace MEDVOX_DETAIL_ABI {

enum class Statistic : std::int32_t {
  // The mean over the cases.
  mean = MEDVOX_STATISTIC_MEAN,
  // The middle case, or the mean of the two middle ones.
  median = MEDVOX_STATISTIC_MEDIAN,
  // The smallest value.
  min = MEDVOX_STATISTIC_MIN,
  // The largest value.
  max = MEDVOX_STATISTIC_MAX,
};

enum class NanPolicy : std::int32_t {
  // NaN voxels are counted in `nan_count`, and left out of every figure.
  omit = MEDVOX_NAN_OMIT,
  // NaN voxels are counted in `nan_count`, and make every intensity figure of their row NaN.
  propagate = MEDVOX_NAN_PROPAGATE,
};

enum class Convention : std::int32_t {
  // MONAI's: edge voxels, the larger direction, linear percentiles.
  monai = MEDVOX_CONVENTION_MONAI,
  // MedPy's: edge voxels, both directions pooled, linear percentiles.
  medpy = MEDVOX_CONVENTION_MEDPY,
  // DeepMind's surface-distance: surface elements, the larger direction, step percentiles.
  deepmind = MEDVOX_CONVENTION_DEEPMIND,
  // ITK's: whole masks, the larger direction, linear percentiles.
  itk = MEDVOX_CONVENTION_ITK,
};

enum class Surface : std::int32_t {
  // Voxels with a face neighbour outside the mask or the image.
  edges = MEDVOX_SURFACE_EDGES,
  // Voxel corners on the mask's boundary, weighted by area.
  elements = MEDVOX_SURFACE_ELEMENTS,
  // Every voxel of the mask.
  solid = MEDVOX_SURFACE_SOLID,
};

enum class Pooling : std::int32_t {
  // A percentile of each direction, and then the larger.
  larger = MEDVOX_POOLING_LARGER,
  // One percentile of both directions' points together.
  pooled = MEDVOX_POOLING_POOLED,
};

enum class PercentileRule : std::int32_t {
  // Interpolate between the two nearest ranks.
  linear = MEDVOX_PERCENTILE_LINEAR,
  // Take the first distance whose share of the points reaches the percentile.
  step = MEDVOX_PERCENTILE_STEP,
};

enum class Metric : std::int32_t {
  // The straight line.
  euclidean = MEDVOX_METRIC_EUCLIDEAN,
  // The sum of the distances along the axes, each in mm.
  taxicab = MEDVOX_METRIC_TAXICAB,
  // The largest of the distances along the axes, each in mm.
  chessboard = MEDVOX_METRIC_CHESSBOARD,
};

enum class Empty : std::int32_t {
  // Where one mask is empty, distances are infinite.
  inf = MEDVOX_EMPTY_INF,
  // Where one mask is empty, distances are NaN.
  nan = MEDVOX_EMPTY_NAN,
  // Where one mask is empty, distances are the image's diagonal in the chosen metric.
  diagonal = MEDVOX_EMPTY_DIAGONAL,
  // Where one mask is empty, distances are `empty_value`.
  constant = MEDVOX_EMPTY_CONSTANT,
};

enum class BothEmpty : std::int32_t {
  // Where both masks are empty, every score is NaN, and `aggregate` leaves the row out.
  nan = MEDVOX_BOTH_EMPTY_NAN,
  // Where both masks are empty, overlap scores are 1 and distances 0, and `aggregate` keeps the row.
  perfect = MEDVOX_BOTH_EMPTY_PERFECT,
};

enum class Device : std::int32_t {
  // Run on the GPU that holds any of a call's tensors, else on the CPU.
  automatic = MEDVOX_DEVICE_AUTO,
  // Run on the CPU. A device tensor is an error.
  cpu = MEDVOX_DEVICE_CPU,
  // Run on the GPU `device_id`. Host tensors are copied there for the call.
  cuda = MEDVOX_DEVICE_CUDA,
};

enum class Pad : std::int32_t {
  // The fill.
  constant = MEDVOX_PAD_CONSTANT,
  // The nearest voxel: `a a | a b c | c c`.
  edge = MEDVOX_PAD_EDGE,
  // The image repeats: `b c | a b c | a b`.
  wrap = MEDVOX_PAD_WRAP,
  // A mirror on the last voxel: `c b | a b c | b a`.
  reflect = MEDVOX_PAD_REFLECT,
  // A mirror after the last voxel: `b a | a b c | c b`.
  symmetric = MEDVOX_PAD_SYMMETRIC,
  // The lowest value of each line. Only for padding a whole array on the CPU, as are the modes below.
  minimum = MEDVOX_PAD_MINIMUM,
  // The highest value of each line.
  maximum = MEDVOX_PAD_MAXIMUM,
  // The mean of each line. Integers round half to even.
  mean = MEDVOX_PAD_MEAN,
  // The median of each line. Integers round half to even.
  median = MEDVOX_PAD_MEDIAN,
  // A straight line from the last voxel to the fill. Integers round down.
  linear_ramp = MEDVOX_PAD_LINEAR_RAMP,
};

enum class Border : std::int32_t {
  // The fewest patches that reach the end of the axis. The last may need padding.
  pad = MEDVOX_BORDER_PAD,
  // Only patches that end inside the axis.
  drop = MEDVOX_BORDER_DROP,
  // The last patch is moved back to end with the axis. A patch longer than its axis starts at 0 and is padded.
  shift = MEDVOX_BORDER_SHIFT,
  // Every patch that starts before the end of the axis, as in MONAI with padding.
  trailing = MEDVOX_BORDER_TRAILING,
};

enum class Matching : std::int32_t {
  // One to one, by falling score. Ties go to the lower predicted id, and then the lower id in the reference.
  greedy = MEDVOX_MATCHING_GREEDY,
  // One to one, with the largest sum of scores.
  bipartite = MEDVOX_MATCHING_BIPARTITE,
  // Each lesion takes every predicted object that enters its zone, as in BraTS 2023.
  zones = MEDVOX_MATCHING_ZONES,
};

enum class MatchScore : std::int32_t {
  // Overlap over union.
  iou = MEDVOX_MATCH_SCORE_IOU,
  // Twice the overlap, over the sum of both sizes.
  dice = MEDVOX_MATCH_SCORE_DICE,
};

enum class Score : std::int32_t {
  // The sum over all channels and voxels of the patch, padding included. Integers add up exactly, floats as doubles.
  sum = MEDVOX_SCORE_SUM,
  // The share of the patch's elements that lie in the image and are not 0. The pad mode and fill play no part.
  foreground = MEDVOX_SCORE_FOREGROUND,
};

enum class Order : std::int32_t {
  // Keep the grid's order.
  grid = MEDVOX_ORDER_GRID,
  // The lowest score first. Ties keep the grid's order, and NaN comes last.
  lowest = MEDVOX_ORDER_LOWEST,
  // The highest score first. Ties keep the grid's order, and NaN comes last.
  highest = MEDVOX_ORDER_HIGHEST,
  // A shuffle that depends on `seed` alone.
  random = MEDVOX_ORDER_RANDOM,
};

enum class Blend : std::int32_t {
  // The mean of the patches that cover a voxel.
  mean = MEDVOX_BLEND_MEAN,
  // Their mean, weighted by a Gaussian round the centre of each.
  gaussian = MEDVOX_BLEND_GAUSSIAN,
  // The one whose centre is nearest, in voxels; the earliest of equals.
  crop = MEDVOX_BLEND_CROP,
  // The Gaussian of MONAI's sliding windows, whose weights are at least 0.001.
  monai = MEDVOX_BLEND_MONAI,
  // The Gaussian of nnU-Net. Its peak is 10, at half the size rounded down. Its weights are rounded to float16, and
  // those that become 0 take the least of the others.
  nnunet = MEDVOX_BLEND_NNUNET,
};

enum class Stitched : std::int32_t {
  // The blend of the patches, as from `medvox_grid_stitch`.
  values = MEDVOX_STITCHED_VALUES,
  // The largest channel of that blend, as from `medvox_argmax`. A voxel that no patch covers gets 0.
  labels = MEDVOX_STITCHED_LABELS,
};

enum class Sliding : std::int32_t {
  // As MONAI: the stride is rounded down, and the last window is moved back to end with the axis.
  monai = MEDVOX_SLIDING_MONAI,
  // As nnU-Net: the fewest windows that overlap by at least so much, spread evenly.
  nnunet = MEDVOX_SLIDING_NNUNET,
};

struct AggregateOptions {
  // What each score is reduced to.
  Statistic statistic = Statistic::mean;
  // Whether to leave rows with one empty mask out of the statistic. They are counted either way.
  bool skip_misses = false;
};

struct CaseStatsOptions {
  // Each from 0 to 100 adds a column such as `p90`. Default: 0.5, 10, 90, 99.5.
  std::vector<double> percentiles{0.5, 10, 90, 99.5};
  // A label that gets no row, no components and no part in the foreground.
  std::optional<std::int64_t> ignore{};
  // What NaN voxels do to the figures.
  NanPolicy nan = NanPolicy::omit;
  // Whether to find the connected components of every label, 0 included.
  bool components = false;
  // For components, a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
  int connectivity = 0;
  // Whether to leave the first spatial axis uncropped, as MONAI does.
  bool keep_first_axis = false;
  // None, one for all channels, or one for each.
  std::vector<Histogram> histograms{};
};

struct CleanUpOptions {
  // A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26, but for holes 4 or 6.
  int connectivity = 0;
  // The labels that are cleaned. If empty: every label.
  std::vector<std::int64_t> labels{};
};

struct CompareOptions {
  // The rows, in order; 0 may be one. If empty: each non-zero label of either map, ascending, or each channel.
  std::vector<std::int64_t> labels{};
  // Each row is then the union of a region's labels, and its `label` is the region's position, from 0. If empty: no
  // regions.
  std::vector<Region> regions{};
  // Each from 0 to 100 adds a column such as `hd95`. Default: 95.
  std::vector<double> percentiles{95};
  // For surface Dice, in mm: none, one for all rows, or one for each chosen row or entry of `tolerance_labels`.
  std::vector<double> tolerances{};
  // The row's `label` for each tolerance. If empty: they go by position.
  std::vector<std::int64_t> tolerance_labels{};
  // It supplies `surface`, `pooling` and `percentile_rule` where those are not set.
  Convention convention = Convention::monai;
  // Which points stand for a mask.
  std::optional<Surface> surface{};
  // How the two directions make one percentile.
  std::optional<Pooling> pooling{};
  // Which distance a percentile is.
  std::optional<PercentileRule> percentile_rule{};
  // How a distance is measured.
  Metric metric = Metric::euclidean;
  // The distances of a row in which one mask is empty.
  Empty empty = Empty::inf;
  // Those distances, if `empty` asks for a constant.
  double empty_value = 0;
  // Voxels where the reference holds this label (or has this channel set) are cleared in both maps.
  std::optional<std::int64_t> ignore{};
  // Whether a channel axis precedes the spatial ones. A channel's mask is its non-zero voxels, and its number stands
  // for a label. Channels may overlap.
  bool channels = false;
  // Whether the first axis counts separate cases. The table then starts with the column `item`.
  bool batch = false;
  // The scores of a row in which both masks are empty.
  BothEmpty both_empty = BothEmpty::nan;
  // More labels or channels that are treated as `ignore` is.
  std::vector<std::int64_t> ignore_labels{};
};

struct ComponentsOptions {
  // A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
  int connectivity = 0;
  // Whether to give label 0 components too.
  bool background = false;
  // A label whose voxels belong to no component.
  std::optional<std::int64_t> ignore{};
  // Gets each voxel's `component`. Any integer type.
  std::optional<MutableTensor> map{};
};

struct ContextOptions {
  // Where calls run.
  Device device = Device::automatic;
  // The GPU's number, if `device` asks for one.
  int device_id = 0;
  // CPU threads for a call, the calling one included. 0: every core that the process may use.
  std::size_t threads = 0;
  // The most device memory that the context may hold. 0: no cap.
  std::size_t max_device_bytes = 0;
};

struct DistanceTransformOptions {
  // The label whose voxels are the mask. Without one, it is every voxel that is not 0.
  std::optional<std::int64_t> label{};
  // How a distance is measured.
  Metric metric = Metric::euclidean;
  // Whether to measure to the nearest voxel of the mask, rather than to the nearest outside it.
  bool to_mask = false;
};

struct ExtractOptions {
  // What lies outside the image: any mode that does not compute its values.
  Pad pad = Pad::constant;
  // For constant padding and for fillers. It is not clipped or scaled.
  Fill fill = 0;
  // Makes `patches` a batch: as many as it holds, from this index of the grid.
  std::optional<std::size_t> first{};
  // Whether to let the patches have another type than the image.
  bool convert = false;
  // The lowest and highest value that a voxel keeps: none, one pair, or one for each channel.
  std::vector<double> clip{};
  // What is subtracted after that: nothing, one value, or one for each channel.
  std::vector<double> subtract{};
  // What the rest is divided by: nothing, one value, or one for each channel.
  std::vector<double> divide{};
};

struct GridOptions {
  // One for each spatial axis. From one start to the next, at least 1. If empty: the patch's size less the overlap.
  std::vector<std::int64_t> stride{};
  // One for each spatial axis. The first start, which may be negative. If empty: 0.
  std::vector<std::int64_t> offset{};
  // How the patches meet the end of each axis.
  Border border = Border::pad;
  // One for each spatial axis. In place of `stride`, which becomes `size * (1 - overlap_fraction)`, rounded half to
  // even, less `overlap_voxels`. A share below 1 leaves a stride of at least 1, as does a patch of one voxel.
  std::vector<double> overlap_fraction{};
  // One for each spatial axis. See `overlap_fraction`. A negative overlap leaves gaps.
  std::vector<std::int64_t> overlap_voxels{};
  // One for each spatial axis. If given, each offset is drawn from `offset` to this, both included.
  std::vector<std::int64_t> max_offset{};
  // For `max_offset`. A seed gives the same draws on every platform and in every version.
  std::uint64_t seed = 0;
};

struct LabelShapesOptions {
  // The rows, in order, whether the map holds them or not. If empty: each label that it holds, but 0.
  std::vector<std::int64_t> labels{};
  // Each row is then the union of a region's labels, and its `label` is the region's position, from 0. If empty: no
  // regions.
  std::vector<Region> regions{};
  // Whether to give a row to each connected component, in place of each label or region.
  bool components = false;
  // For components, a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
  int connectivity = 0;
  // Whether to add the column `diameter`.
  bool diameter = false;
  // Adds the column `slice_diameter`, for the slices across this axis of a 3D map.
  std::optional<int> slice_axis{};
};

struct LabelStatsOptions {
  // Each from 0 to 100 adds a column such as `p90`. Default: 0.5, 10, 90, 99.5.
  std::vector<double> percentiles{0.5, 10, 90, 99.5};
  // A label whose voxels count for nothing. It gets no row, unless `labels` asks for one.
  std::optional<std::int64_t> ignore{};
  // What NaN voxels do to the figures.
  NanPolicy nan = NanPolicy::omit;
  // The rows, in order, whether the map holds them or not. If empty: each label that it holds.
  std::vector<std::int64_t> labels{};
  // Each row is then the union of a region's labels, and its `label` is the region's position, from 0. If empty: no
  // regions.
  std::vector<Region> regions{};
};

struct LesionOptions {
  // Whether each id is a lesion already. Otherwise the lesions are the components of each label or region.
  bool instances = false;
  // A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
  int connectivity = 0;
  // How predicted objects are paired with lesions.
  Matching matching = Matching::greedy;
  // What a one-to-one matching goes by.
  MatchScore score = MatchScore::iou;
  // The least score of such a pair, from 0 to 1, and 0.5 if it is not given.
  std::optional<double> threshold{};
  // For matching by zones, how often the reference grows by its 18 neighbours. Each component of that is a zone.
  int dilation = 0;
  // Lesions of the reference of at most this volume, in cubic mm, count for nothing. Nor do their predictions.
  double min_volume = 0;
};

struct MorphologicalHausdorffOptions {
  // The label whose voxels are the masks. Without one, they are every voxel that is not 0.
  std::optional<std::int64_t> label{};
  // The share of each mask's uncovered voxels to reach, above 0 and at most 1. Default: 1.
  double percent = 1;
  // Gets the dilation that reaches each voxel. int32 or float.
  std::optional<MutableTensor> map{};
};

struct OverlapsOptions {
  // Voxels where the reference holds one of these labels are not counted.
  std::vector<std::int64_t> ignore{};
};

struct PadOptions {
  // What lies outside the image.
  Pad pad = Pad::constant;
  // For constant padding, and the end of a ramp. A float type rounds it. It is an error if that overflows, or if an
  // integer type cannot hold it exactly.
  Fill fill = 0;
};

struct SampleOptions {
  // The weight of each of `weight_labels`; any other label is never drawn. If empty: there are two classes of equal
  // weight, 0 and not 0.
  std::vector<double> weights{};
  // The labels that have `weights`. If empty: there are no weights.
  std::vector<std::int64_t> weight_labels{};
  // A seed gives the same draws on every platform, on both back ends and in every version.
  std::uint64_t seed = 0;
};

struct ScoreOptions {
  // What is measured of each patch.
  Score score = Score::sum;
  // What lies outside the image: any mode that does not compute its values.
  Pad pad = Pad::constant;
  // For constant padding and for fillers.
  Fill fill = 0;
};

struct SelectOptions {
  // Keeps only so many, the first in that order.
  std::optional<std::size_t> count{};
  // The order of the patches that are kept.
  Order order = Order::grid;
  // Keeps only the scores that are strictly under this.
  std::optional<double> below{};
  // Keeps only the scores that are strictly over this.
  std::optional<double> above{};
  // Whether to append fillers until there are `count` patches.
  bool fill_up = false;
  // For the random order. A seed gives the same draws on every platform and in every version.
  std::uint64_t seed = 0;
};

struct StitchOptions {
  // How the patches that cover a voxel make its value.
  Blend blend = Blend::mean;
  // The Gaussian's sigma, as a share of the patch's size on each axis. Default: 0.125.
  double sigma = 0.125;
  // For voxels that no patch covers.
  Fill fill = 0;
  // Makes `patches` a batch: as many as it holds, from this index of the grid.
  std::optional<std::size_t> first{};
};

struct StitcherOptions {
  // How the patches that cover a voxel make its value.
  Blend blend = Blend::mean;
  // What is made of them.
  Stitched output = Stitched::values;
  // The Gaussian's sigma, as a share of the patch's size on each axis. Default: 0.125.
  double sigma = 0.125;
  // The value of voxels that no patch covers.
  Fill fill = 0;
};

struct WindowsOptions {
  // Whose windows they are.
  Sliding convention = Sliding::monai;
  // One for each spatial axis. The share of a window that the next has too, from 0 to below 1. If empty: 0.5.
  std::vector<double> overlap{};
};

struct WriteBackOptions {
  // Makes `patches` a batch: as many as it holds, from this index of the grid.
  std::optional<std::size_t> first{};
};

namespace detail {

inline Packed<medvox_aggregate_options> pack(const AggregateOptions& options) {
  Packed<medvox_aggregate_options> packed;
  auto& raw = packed.raw;
  raw.statistic = code(options.statistic);
  raw.skip_misses = options.skip_misses;
  return packed;
}

inline Packed<medvox_case_stats_options> pack(const CaseStatsOptions& options) {
  Packed<medvox_case_stats_options> packed;
  auto& raw = packed.raw;
  raw.percentile_count = options.percentiles.size();
  raw.percentiles = never_null(options.percentiles);
  set(raw.has_ignore, raw.ignore, options.ignore);
  raw.nan = code(options.nan);
  raw.components = options.components;
  raw.connectivity = options.connectivity;
  raw.keep_first_axis = options.keep_first_axis;
  set_histograms(packed, options.histograms);
  return packed;
}

inline Packed<medvox_clean_up_options> pack(const CleanUpOptions& options) {
  Packed<medvox_clean_up_options> packed;
  auto& raw = packed.raw;
  raw.connectivity = options.connectivity;
  raw.label_count = options.labels.size();
  raw.labels = null_or("labels", options.labels, raw.label_count);
  return packed;
}

inline Packed<medvox_compare_options> pack(const CompareOptions& options) {
  Packed<medvox_compare_options> packed;
  auto& raw = packed.raw;
  raw.convention = code(options.convention);
  raw.surface = code(options.surface);
  raw.pooling = code(options.pooling);
  raw.percentile_rule = code(options.percentile_rule);
  raw.metric = code(options.metric);
  raw.empty = code(options.empty);
  raw.empty_value = options.empty_value;
  raw.label_count = options.labels.size();
  raw.labels = null_or("labels", options.labels, raw.label_count);
  set_regions(packed, options.regions);
  raw.percentile_count = options.percentiles.size();
  raw.percentiles = never_null(options.percentiles);
  raw.tolerance_count = options.tolerances.size();
  raw.tolerances = null_or("tolerances", options.tolerances, raw.tolerance_count);
  raw.tolerance_labels = null_or("tolerance_labels", options.tolerance_labels, raw.tolerance_count);
  set(raw.has_ignore, raw.ignore, options.ignore);
  raw.channels = options.channels;
  raw.batch = options.batch;
  raw.both_empty = code(options.both_empty);
  raw.ignore_label_count = options.ignore_labels.size();
  raw.ignore_labels = null_or("ignore_labels", options.ignore_labels, raw.ignore_label_count);
  return packed;
}

inline Packed<medvox_components_options> pack(const ComponentsOptions& options) {
  Packed<medvox_components_options> packed;
  auto& raw = packed.raw;
  raw.connectivity = options.connectivity;
  raw.background = options.background;
  set(raw.has_ignore, raw.ignore, options.ignore);
  return packed;
}

inline Packed<medvox_context_options> pack(const ContextOptions& options) {
  Packed<medvox_context_options> packed;
  auto& raw = packed.raw;
  raw.device = code(options.device);
  raw.device_id = options.device_id;
  raw.threads = options.threads;
  raw.max_device_bytes = options.max_device_bytes;
  return packed;
}

inline Packed<medvox_distance_transform_options> pack(const DistanceTransformOptions& options) {
  Packed<medvox_distance_transform_options> packed;
  auto& raw = packed.raw;
  raw.metric = code(options.metric);
  raw.to_mask = options.to_mask;
  set(raw.has_label, raw.label, options.label);
  return packed;
}

inline Packed<medvox_extract_options> pack(const ExtractOptions& options) {
  Packed<medvox_extract_options> packed;
  auto& raw = packed.raw;
  raw.pad = code(options.pad);
  set(raw.has_first, raw.first, options.first);
  raw.fill = options.fill.real();
  raw.fill_integer = options.fill.integer();
  raw.convert = options.convert;
  raw.clip_count = options.clip.size() / 2;
  raw.clip = null_or("clip", options.clip, raw.clip_count * 2);
  raw.subtract_count = options.subtract.size();
  raw.subtract = null_or("subtract", options.subtract, raw.subtract_count);
  raw.divide_count = options.divide.size();
  raw.divide = null_or("divide", options.divide, raw.divide_count);
  return packed;
}

inline Packed<medvox_grid_options> pack(const GridOptions& options, std::size_t axes) {
  Packed<medvox_grid_options> packed;
  auto& raw = packed.raw;
  raw.border = code(options.border);
  raw.stride = null_or("stride", options.stride, axes);
  raw.overlap_fraction = null_or("overlap_fraction", options.overlap_fraction, axes);
  raw.overlap_voxels = null_or("overlap_voxels", options.overlap_voxels, axes);
  raw.offset = null_or("offset", options.offset, axes);
  raw.max_offset = null_or("max_offset", options.max_offset, axes);
  raw.seed = options.seed;
  return packed;
}

inline Packed<medvox_label_shapes_options> pack(const LabelShapesOptions& options) {
  Packed<medvox_label_shapes_options> packed;
  auto& raw = packed.raw;
  raw.label_count = options.labels.size();
  raw.labels = null_or("labels", options.labels, raw.label_count);
  set_regions(packed, options.regions);
  raw.components = options.components;
  raw.connectivity = options.connectivity;
  raw.diameter = options.diameter;
  set(raw.has_slice_axis, raw.slice_axis, options.slice_axis);
  return packed;
}

inline Packed<medvox_label_stats_options> pack(const LabelStatsOptions& options) {
  Packed<medvox_label_stats_options> packed;
  auto& raw = packed.raw;
  raw.percentile_count = options.percentiles.size();
  raw.percentiles = never_null(options.percentiles);
  set(raw.has_ignore, raw.ignore, options.ignore);
  raw.nan = code(options.nan);
  raw.label_count = options.labels.size();
  raw.labels = null_or("labels", options.labels, raw.label_count);
  set_regions(packed, options.regions);
  return packed;
}

inline Packed<medvox_lesion_options> pack(const LesionOptions& options) {
  Packed<medvox_lesion_options> packed;
  auto& raw = packed.raw;
  raw.instances = options.instances;
  raw.connectivity = options.connectivity;
  raw.matching = code(options.matching);
  raw.score = code(options.score);
  set(raw.has_threshold, raw.threshold, options.threshold);
  raw.dilation = options.dilation;
  raw.min_volume = options.min_volume;
  return packed;
}

inline Packed<medvox_morphological_hausdorff_options> pack(const MorphologicalHausdorffOptions& options) {
  Packed<medvox_morphological_hausdorff_options> packed;
  auto& raw = packed.raw;
  raw.percent = not_zero("percent", options.percent);
  set(raw.has_label, raw.label, options.label);
  return packed;
}

inline Packed<medvox_overlaps_options> pack(const OverlapsOptions& options) {
  Packed<medvox_overlaps_options> packed;
  auto& raw = packed.raw;
  raw.ignore_count = options.ignore.size();
  raw.ignore = null_or("ignore", options.ignore, raw.ignore_count);
  return packed;
}

inline Packed<medvox_pad_options> pack(const PadOptions& options) {
  Packed<medvox_pad_options> packed;
  auto& raw = packed.raw;
  raw.pad = code(options.pad);
  raw.fill = options.fill.real();
  raw.fill_integer = options.fill.integer();
  return packed;
}

inline Packed<medvox_sample_options> pack(const SampleOptions& options) {
  Packed<medvox_sample_options> packed;
  auto& raw = packed.raw;
  raw.weight_count = options.weights.size();
  raw.weights = null_or("weights", options.weights, raw.weight_count);
  raw.weight_labels = null_or("weight_labels", options.weight_labels, raw.weight_count);
  raw.seed = options.seed;
  return packed;
}

inline Packed<medvox_score_options> pack(const ScoreOptions& options) {
  Packed<medvox_score_options> packed;
  auto& raw = packed.raw;
  raw.score = code(options.score);
  raw.pad = code(options.pad);
  raw.fill = options.fill.real();
  raw.fill_integer = options.fill.integer();
  return packed;
}

inline Packed<medvox_select_options> pack(const SelectOptions& options) {
  Packed<medvox_select_options> packed;
  auto& raw = packed.raw;
  set(raw.has_below, raw.below, options.below);
  set(raw.has_above, raw.above, options.above);
  raw.order = code(options.order);
  set(raw.has_count, raw.count, options.count);
  raw.fill_up = options.fill_up;
  raw.seed = options.seed;
  return packed;
}

inline Packed<medvox_stitch_options> pack(const StitchOptions& options) {
  Packed<medvox_stitch_options> packed;
  auto& raw = packed.raw;
  raw.blend = code(options.blend);
  set(raw.has_first, raw.first, options.first);
  raw.sigma = not_zero("sigma", options.sigma);
  raw.fill = options.fill.real();
  raw.fill_integer = options.fill.integer();
  return packed;
}

inline Packed<medvox_stitcher_options> pack(const StitcherOptions& options) {
  Packed<medvox_stitcher_options> packed;
  auto& raw = packed.raw;
  raw.blend = code(options.blend);
  raw.output = code(options.output);
  raw.sigma = not_zero("sigma", options.sigma);
  raw.fill = options.fill.real();
  raw.fill_integer = options.fill.integer();
  return packed;
}

inline Packed<medvox_windows_options> pack(const WindowsOptions& options, std::size_t axes) {
  Packed<medvox_windows_options> packed;
  auto& raw = packed.raw;
  raw.convention = code(options.convention);
  raw.overlap = null_or("overlap", options.overlap, axes);
  return packed;
}

inline Packed<medvox_write_back_options> pack(const WriteBackOptions& options) {
  Packed<medvox_write_back_options> packed;
  auto& raw = packed.raw;
  set(raw.has_first, raw.first, options.first);
  return packed;
}

}  // namespace detail
}  // namespace MEDVOX_DETAIL_ABI
}  // namespace medvox

#endif
