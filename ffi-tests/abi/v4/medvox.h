// medvox: label statistics, grid patching and surface distances, on the CPU or an NVIDIA GPU.
// SPDX-License-Identifier: Apache-2.0
// Generated from src/ffi by `make header`. Do not edit.
//
// These rules hold for every function, unless its own comment says otherwise.
//
// Arguments  come as: context or handle, inputs, options, outputs, call, error. `options`, `call` and `error` may be
//            NULL. The library keeps no pointer after it returns, apart from device tensors in enqueued work.
// Errors     A function that can fail returns a medvox_status and writes a message to `error`. It then sets output
//            handles to NULL; output tensors may be partly written. The library never prints or aborts.
// Handles    that a function writes through `T **` are the caller's: pass each to its `_free` once. `_free` takes NULL.
// Options    Zero the whole struct and set `struct_size` to its sizeof. Zero is each field's default.
// Tensors    are borrowed, and must not change during the call. An output must not overlap another tensor.
//            `spacing[i]` belongs to spatial axis i. Spatial axes come last, and their number is always stated.
// Threads    Any thread may call any function, and share any handle that it passes as const.
// Streams    GPU work runs on `call->stream`. A function that returns a table, validates labels or has a host tensor
//            waits for that stream. Any other only enqueues: keep its tensors alive until the stream reaches the end of
//            that work. Such a function too waits for the stream if it must upload a table of over 1 MiB, or has no
//            pinned memory left. Any function may wait for other streams where the driver does (to load a kernel or
//            allocate), and to free scratch on a GPU that is full or has no memory pools.
//            No call invalidates a graph capture; one on a capturing stream is refused. The thread's current CUDA
//            context and capture mode are the same on return.
// Extents    A device tensor is refused unless all from its lowest to its highest element is mapped on its GPU. An
//            overrun that stays within memory which its owner's allocator has mapped cannot be seen.
// Results    are bit-equal from run to run and for any number of threads.

#ifndef MEDVOX_H
#define MEDVOX_H

#include <stddef.h>
#include <stdint.h>

// The ABI that this header describes. It rises when something is added; nothing is ever removed or changed.
#define MEDVOX_ABI_VERSION 4

// Run on the GPU that holds any of a call's tensors, else on the CPU.
#define MEDVOX_DEVICE_AUTO 0

// Run on the CPU. A device tensor is an error.
#define MEDVOX_DEVICE_CPU 1

// Run on the GPU `device_id`. Host tensors are copied there for the call.
#define MEDVOX_DEVICE_CUDA 2

// MONAI's: edge voxels, the larger direction, linear percentiles.
#define MEDVOX_CONVENTION_MONAI 0

// MedPy's: edge voxels, both directions pooled, linear percentiles.
#define MEDVOX_CONVENTION_MEDPY 1

// DeepMind's surface-distance: surface elements, the larger direction, step percentiles.
#define MEDVOX_CONVENTION_DEEPMIND 2

// ITK's: whole masks, the larger direction, linear percentiles.
#define MEDVOX_CONVENTION_ITK 3

// Voxels with a face neighbour outside the mask or the image.
#define MEDVOX_SURFACE_EDGES 1

// Voxel corners on the mask's boundary, weighted by area.
#define MEDVOX_SURFACE_ELEMENTS 2

// Every voxel of the mask.
#define MEDVOX_SURFACE_SOLID 3

// A percentile of each direction, and then the larger.
#define MEDVOX_POOLING_LARGER 1

// One percentile of both directions' points together.
#define MEDVOX_POOLING_POOLED 2

// Interpolate between the two nearest ranks.
#define MEDVOX_PERCENTILE_LINEAR 1

// Take the first distance whose share of the points reaches the percentile.
#define MEDVOX_PERCENTILE_STEP 2

// Where one mask is empty, distances are infinite.
#define MEDVOX_EMPTY_INF 0

// Where one mask is empty, distances are NaN.
#define MEDVOX_EMPTY_NAN 1

// Where one mask is empty, distances are the image's diagonal in the chosen metric.
#define MEDVOX_EMPTY_DIAGONAL 2

// Where one mask is empty, distances are `empty_value`.
#define MEDVOX_EMPTY_CONSTANT 3

// Where both masks are empty, every score is NaN, and `aggregate` leaves the row out.
#define MEDVOX_BOTH_EMPTY_NAN 0

// Where both masks are empty, overlap scores are 1 and distances 0, and `aggregate` keeps the row.
#define MEDVOX_BOTH_EMPTY_PERFECT 1

// The mean over the cases.
#define MEDVOX_STATISTIC_MEAN 0

// The middle case, or the mean of the two middle ones.
#define MEDVOX_STATISTIC_MEDIAN 1

// The smallest value.
#define MEDVOX_STATISTIC_MIN 2

// The largest value.
#define MEDVOX_STATISTIC_MAX 3

// One to one, by falling score. Ties go to the lower predicted id, and then the lower id in the reference.
#define MEDVOX_MATCHING_GREEDY 0

// One to one, with the largest sum of scores.
#define MEDVOX_MATCHING_BIPARTITE 1

// Each lesion takes every predicted object that enters its zone, as in BraTS 2023.
#define MEDVOX_MATCHING_ZONES 2

// Overlap over union.
#define MEDVOX_MATCH_SCORE_IOU 0

// Twice the overlap, over the sum of both sizes.
#define MEDVOX_MATCH_SCORE_DICE 1

// The straight line.
#define MEDVOX_METRIC_EUCLIDEAN 0

// The sum of the distances along the axes, each in mm.
#define MEDVOX_METRIC_TAXICAB 1

// The largest of the distances along the axes, each in mm.
#define MEDVOX_METRIC_CHESSBOARD 2

// The fewest patches that reach the end of the axis. The last may need padding.
#define MEDVOX_BORDER_PAD 0

// Only patches that end inside the axis.
#define MEDVOX_BORDER_DROP 1

// The last patch is moved back to end with the axis. A patch longer than its axis starts at 0 and is padded.
#define MEDVOX_BORDER_SHIFT 2

// Every patch that starts before the end of the axis, as in MONAI with padding.
#define MEDVOX_BORDER_TRAILING 3

// The index of a filler: a patch that lies nowhere and holds only the fill.
#define MEDVOX_FILLER -1

// Keep the grid's order.
#define MEDVOX_ORDER_GRID 0

// The lowest score first. Ties keep the grid's order, and NaN comes last.
#define MEDVOX_ORDER_LOWEST 1

// The highest score first. Ties keep the grid's order, and NaN comes last.
#define MEDVOX_ORDER_HIGHEST 2

// A shuffle that depends on `seed` alone.
#define MEDVOX_ORDER_RANDOM 3

// The fill.
#define MEDVOX_PAD_CONSTANT 0

// The nearest voxel: `a a | a b c | c c`.
#define MEDVOX_PAD_EDGE 1

// The image repeats: `b c | a b c | a b`.
#define MEDVOX_PAD_WRAP 2

// A mirror on the last voxel: `c b | a b c | b a`.
#define MEDVOX_PAD_REFLECT 3

// A mirror after the last voxel: `b a | a b c | c b`.
#define MEDVOX_PAD_SYMMETRIC 4

// The lowest value of each line. Only for padding a whole array on the CPU, as are the modes below.
#define MEDVOX_PAD_MINIMUM 5

// The highest value of each line.
#define MEDVOX_PAD_MAXIMUM 6

// The mean of each line. Integers round half to even.
#define MEDVOX_PAD_MEAN 7

// The median of each line. Integers round half to even.
#define MEDVOX_PAD_MEDIAN 8

// A straight line from the last voxel to the fill. Integers round down.
#define MEDVOX_PAD_LINEAR_RAMP 9

// The sum over all channels and voxels of the patch, padding included. Integers add up exactly, floats as doubles.
#define MEDVOX_SCORE_SUM 0

// The share of the patch's elements that lie in the image and are not 0. The pad mode and fill play no part.
#define MEDVOX_SCORE_FOREGROUND 1

// The mean of the patches that cover a voxel.
#define MEDVOX_BLEND_MEAN 0

// Their mean, weighted by a Gaussian round the centre of each.
#define MEDVOX_BLEND_GAUSSIAN 1

// The one whose centre is nearest, in voxels; the earliest of equals.
#define MEDVOX_BLEND_CROP 2

// The Gaussian of MONAI's sliding windows, whose weights are at least 0.001.
#define MEDVOX_BLEND_MONAI 3

// The Gaussian of nnU-Net. Its peak is 10, at half the size rounded down. Its weights are rounded to float16, and those
// that become 0 take the least of the others.
#define MEDVOX_BLEND_NNUNET 4

// The blend of the patches, as from `medvox_grid_stitch`.
#define MEDVOX_STITCHED_VALUES 0

// The largest channel of that blend, as from `medvox_argmax`. A voxel that no patch covers gets 0.
#define MEDVOX_STITCHED_LABELS 1

// As MONAI: the stride is rounded down, and the last window is moved back to end with the axis.
#define MEDVOX_SLIDING_MONAI 0

// As nnU-Net: the fewest windows that overlap by at least so much, spread evenly.
#define MEDVOX_SLIDING_NNUNET 1

// NaN voxels are counted in `nan_count`, and left out of every figure.
#define MEDVOX_NAN_OMIT 0

// NaN voxels are counted in `nan_count`, and make every intensity figure of their row NaN.
#define MEDVOX_NAN_PROPAGATE 1

// The values are `int64_t`.
#define MEDVOX_COLUMN_INT64 0

// The values are `double`.
#define MEDVOX_COLUMN_FLOAT64 1

// The values are `const char *`, in UTF-8.
#define MEDVOX_COLUMN_TEXT 2

// The caller made the column, and gave it no role.
#define MEDVOX_ROLE_NONE 0

// Names what its row is about, such as a `label` or a `region`.
#define MEDVOX_ROLE_KEY 1

// A position counted from 0, with -1 for none, such as `channel` or `centroid_0`. It may also tell rows apart.
#define MEDVOX_ROLE_INDEX 2

// What was found for the row: a figure, a count or a `status`.
#define MEDVOX_ROLE_SCORE 3

// An option that the scores depend on, such as `metric`.
#define MEDVOX_ROLE_SETTING 4

// Ordinary host memory.
#define MEDVOX_MEMORY_HOST 1

// Memory of the GPU `device_id`.
#define MEDVOX_MEMORY_CUDA 2

// Pinned memory, treated as host memory.
#define MEDVOX_MEMORY_CUDA_HOST 3

// Managed memory, treated as memory of the GPU `device_id`.
#define MEDVOX_MEMORY_CUDA_MANAGED 13

// Signed integers of 8, 16, 32 or 64 bits.
#define MEDVOX_TYPE_INT 0

// Unsigned integers of 8, 16, 32 or 64 bits.
#define MEDVOX_TYPE_UINT 1

// IEEE floats of 16, 32 or 64 bits.
#define MEDVOX_TYPE_FLOAT 2

// bfloat16, with 16 bits.
#define MEDVOX_TYPE_BFLOAT 4

// One byte, with 8 bits. Any byte but 0 is true, and counts as 1.
#define MEDVOX_TYPE_BOOL 6

// The statistics of one image and its labels, in host memory. It never changes, so threads may share it.
typedef struct medvox_case medvox_case;

// Worker threads and device scratch memory. Any number of threads may share one.
typedef struct medvox_context medvox_context;

// An immutable list of patches of one size, for images of one shape.
typedef struct medvox_grid medvox_grid;

// Takes a grid's patches batch by batch, and keeps count. One call may use it at a time.
typedef struct medvox_stitcher medvox_stitcher;

// The statistics of many cases, in host memory. Its tables and bytes do not depend on the order in which cases were
// added or summaries merged. It has a lock, so threads may share it even while they add to it.
typedef struct medvox_summary medvox_summary;

// Named columns of equal length, in host memory. It never changes, so threads may share it. Later versions may add
// columns anywhere: find them by name.
typedef struct medvox_table medvox_table;

// `MEDVOX_OK`, or why a call failed. Later versions may add values.
typedef int32_t medvox_status;

// Options of `medvox_context_new`.
typedef struct medvox_context_options {
  size_t struct_size;
  // A `MEDVOX_DEVICE_` value. Where calls run.
  int32_t device;
  // The GPU's number, if `device` asks for one.
  int32_t device_id;
  // CPU threads for a call, the calling one included. 0: every core that the process may use.
  size_t threads;
  // The most device memory that the context may hold. 0: no cap.
  size_t max_device_bytes;
} medvox_context_options;

// Room for the message of a failed call. The caller owns it.
typedef struct medvox_error {
  // UTF-8, ending in a zero byte. Empty after a call that succeeded.
  char message[512];
} medvox_error;

// Receives the share done, from 0 to 1, on the calling thread. A non-zero return cancels the call.
typedef int32_t (*medvox_progress)(void *data, double share);

// Settings of one call. NULL in its place means the default stream and no callback.
typedef struct medvox_call {
  size_t struct_size;
  // The `cudaStream_t` or `CUstream` for GPU work. NULL: the legacy default stream.
  void *stream;
  // Called as each stage starts, and about every 20 ms within a stage on the CPU. A call that succeeds ends with
  // 1. It must not throw.
  medvox_progress progress;
  // Passed to `progress`.
  void *progress_data;
} medvox_call;

// Where a tensor's elements are. Laid out as DLPack's `DLDevice`.
typedef struct medvox_memory {
  // A `MEDVOX_MEMORY_` value.
  int32_t device_type;
  // The GPU's number; ignored for host memory.
  int32_t device_id;
} medvox_memory;

// An element type, in native byte order. Laid out as DLPack's `DLDataType`.
typedef struct medvox_dtype {
  // A `MEDVOX_TYPE_` value.
  uint8_t code;
  uint8_t bits;
  // Always 1.
  uint16_t lanes;
} medvox_dtype;

// A borrowed array. Laid out as DLPack's `DLTensor`, so a pointer to one can be cast to the other.
typedef struct medvox_tensor {
  // With `byte_offset`, the address of the element at index 0, aligned to the element's size.
  void *data;
  struct medvox_memory device;
  // The number of axes, at most 8.
  int32_t ndim;
  struct medvox_dtype dtype;
  // `ndim` lengths, in host memory.
  const int64_t *shape;
  // `ndim` steps in elements, of any sign, in host memory. NULL means C order.
  const int64_t *strides;
  uint64_t byte_offset;
} medvox_tensor;

// Options of `medvox_compare` and `medvox_surface_points`.
typedef struct medvox_compare_options {
  size_t struct_size;
  // A `MEDVOX_CONVENTION_` value. It supplies `surface`, `pooling` and `percentile_rule` where those are not set.
  int32_t convention;
  // A `MEDVOX_SURFACE_` value. Which points stand for a mask.
  int32_t surface;
  // A `MEDVOX_POOLING_` value. How the two directions make one percentile.
  int32_t pooling;
  // A `MEDVOX_PERCENTILE_` value. Which distance a percentile is.
  int32_t percentile_rule;
  // A `MEDVOX_METRIC_` value. How a distance is measured.
  int32_t metric;
  // A `MEDVOX_EMPTY_` value. The distances of a row in which one mask is empty.
  int32_t empty;
  // Those distances, if `empty` asks for a constant.
  double empty_value;
  // `label_count` values. The rows, in order; 0 may be one. NULL: each non-zero label of either map, ascending, or
  // each channel.
  const int64_t *labels;
  size_t label_count;
  // `region_count` values. They cut `labels` into consecutive regions. Each row is then the union of a region's labels,
  // and its `label` is the region's position, from 0. NULL: no regions.
  const size_t *region_sizes;
  // NULL, or a name for each region, which fills the column `region`.
  const char *const *region_names;
  size_t region_count;
  // `percentile_count` values. Each from 0 to 100 adds a column such as `hd95`. Default: 95.
  const double *percentiles;
  size_t percentile_count;
  // `tolerance_count` values. For surface Dice, in mm: none, one for all rows, or one for each chosen row or entry
  // of `tolerance_labels`.
  const double *tolerances;
  // `tolerance_count` values. The row's `label` for each tolerance. NULL: they go by position.
  const int64_t *tolerance_labels;
  size_t tolerance_count;
  // Voxels where the reference holds this label (or has this channel set) are cleared in both maps.
  int64_t ignore;
  // 1 if `ignore` is to be used.
  int32_t has_ignore;
  // 1 if a channel axis precedes the spatial ones. A channel's mask is its non-zero voxels, and its number stands
  // for a label. Channels may overlap.
  int32_t channels;
  // 1 if the first axis counts separate cases. The table then starts with the column `item`.
  int32_t batch;
  // 1 if `spacing` holds `spatial_axes` values for each item of the batch in turn.
  int32_t spacing_per_item;
  // A `MEDVOX_BOTH_EMPTY_` value. The scores of a row in which both masks are empty.
  int32_t both_empty;
  // Must be 0.
  int32_t reserved;
  // `ignore_label_count` values. More labels or channels that are treated as `ignore` is.
  const int64_t *ignore_labels;
  size_t ignore_label_count;
} medvox_compare_options;

// Options of `medvox_aggregate`.
typedef struct medvox_aggregate_options {
  size_t struct_size;
  // A `MEDVOX_STATISTIC_` value. What each score is reduced to.
  int32_t statistic;
  // 1 to leave rows with one empty mask out of the statistic. They are counted either way.
  int32_t skip_misses;
} medvox_aggregate_options;

// Options of `medvox_compare_lesions`: what a lesion is, and when it is found.
typedef struct medvox_lesion_options {
  size_t struct_size;
  // 1 if each id is a lesion already. Otherwise the lesions are the components of each label or region.
  int32_t instances;
  // A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
  int32_t connectivity;
  // A `MEDVOX_MATCHING_` value. How predicted objects are paired with lesions.
  int32_t matching;
  // A `MEDVOX_MATCH_SCORE_` value. What a one-to-one matching goes by.
  int32_t score;
  // The least score of such a pair, from 0 to 1, and 0.5 if it is not given. Must be 0 without `has_threshold`.
  double threshold;
  // 1 if `threshold` is set.
  int32_t has_threshold;
  // For matching by zones, how often the reference grows by its 18 neighbours. Each component of that is a zone.
  int32_t dilation;
  // Lesions of the reference of at most this volume, in cubic mm, count for nothing. Nor do their predictions.
  double min_volume;
} medvox_lesion_options;

// Options of `medvox_morphological_hausdorff`.
typedef struct medvox_morphological_hausdorff_options {
  size_t struct_size;
  // The share of each mask's uncovered voxels to reach, above 0 and at most 1. Default: 1.
  double percent;
  // 1 if `label` is set.
  int32_t has_label;
  // Must be 0.
  int32_t reserved;
  // The label whose voxels are the masks. Without one, they are every voxel that is not 0.
  int64_t label;
} medvox_morphological_hausdorff_options;

// Options of `medvox_overlaps`.
typedef struct medvox_overlaps_options {
  size_t struct_size;
  // `ignore_count` values. Voxels where the reference holds one of these labels are not counted.
  const int64_t *ignore;
  size_t ignore_count;
} medvox_overlaps_options;

// Options of `medvox_distance_transform`.
typedef struct medvox_distance_transform_options {
  size_t struct_size;
  // A `MEDVOX_METRIC_` value. How a distance is measured.
  int32_t metric;
  // 1 to measure to the nearest voxel of the mask, rather than to the nearest outside it.
  int32_t to_mask;
  // 1 if `label` is set.
  int32_t has_label;
  // Must be 0.
  int32_t reserved;
  // The label whose voxels are the mask. Without one, it is every voxel that is not 0.
  int64_t label;
} medvox_distance_transform_options;

// Options of `medvox_keep_largest`, `medvox_remove_small` and `medvox_fill_holes`.
typedef struct medvox_clean_up_options {
  size_t struct_size;
  // A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26, but for holes 4 or 6.
  int32_t connectivity;
  // Must be 0.
  int32_t reserved;
  // `label_count` values. The labels that are cleaned. NULL: every label.
  const int64_t *labels;
  size_t label_count;
} medvox_clean_up_options;

// Options of `medvox_components`.
typedef struct medvox_components_options {
  size_t struct_size;
  // A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
  int32_t connectivity;
  // 1 to give label 0 components too.
  int32_t background;
  // 1 if `ignore` is set.
  int32_t has_ignore;
  // Must be 0.
  int32_t reserved;
  // A label whose voxels belong to no component.
  int64_t ignore;
} medvox_components_options;

// Options of `medvox_grid_new`. Any list may be NULL.
typedef struct medvox_grid_options {
  size_t struct_size;
  // A `MEDVOX_BORDER_` value. How the patches meet the end of each axis.
  int32_t border;
  // Must be 0.
  int32_t reserved;
  // One for each spatial axis. From one start to the next, at least 1. NULL: the patch's size less the overlap.
  const int64_t *stride;
  // One for each spatial axis. In place of `stride`, which becomes `size * (1 - overlap_fraction)`, rounded half to
  // even, less `overlap_voxels`. A share below 1 leaves a stride of at least 1, as does a patch of one voxel.
  const double *overlap_fraction;
  // One for each spatial axis. See `overlap_fraction`. A negative overlap leaves gaps.
  const int64_t *overlap_voxels;
  // One for each spatial axis. The first start, which may be negative. NULL: 0.
  const int64_t *offset;
  // One for each spatial axis. If given, each offset is drawn from `offset` to this, both included.
  const int64_t *max_offset;
  // For `max_offset`. A seed gives the same draws on every platform and in every version.
  uint64_t seed;
} medvox_grid_options;

// Options of `medvox_grid_select`.
typedef struct medvox_select_options {
  size_t struct_size;
  // 1 if `below` is set.
  int32_t has_below;
  // 1 if `above` is set.
  int32_t has_above;
  // Keeps only the scores that are strictly under this.
  double below;
  // Keeps only the scores that are strictly over this.
  double above;
  // A `MEDVOX_ORDER_` value. The order of the patches that are kept.
  int32_t order;
  // 1 if `count` is set.
  int32_t has_count;
  // Keeps only so many, the first in that order.
  size_t count;
  // 1 to append fillers until there are `count` patches.
  int32_t fill_up;
  // Must be 0.
  int32_t reserved;
  // For the random order. A seed gives the same draws on every platform and in every version.
  uint64_t seed;
} medvox_select_options;

// Options of `medvox_pad`.
typedef struct medvox_pad_options {
  size_t struct_size;
  // A `MEDVOX_PAD_` value. What lies outside the image.
  int32_t pad;
  // Must be 0.
  int32_t reserved;
  // For constant padding, and the end of a ramp. A float type rounds it. It is an error if that overflows, or if an
  // integer type cannot hold it exactly.
  double fill;
  // Added to `fill` without rounding, for the 64-bit integers that a double cannot hold.
  int64_t fill_integer;
} medvox_pad_options;

// Options of `medvox_grid_extract`.
typedef struct medvox_extract_options {
  size_t struct_size;
  // A `MEDVOX_PAD_` value. What lies outside the image: any mode that does not compute its values.
  int32_t pad;
  // 1 if `first` is set.
  int32_t has_first;
  // Makes `patches` a batch: as many as it holds, from this index of the grid. Must be 0 without `has_first`.
  size_t first;
  // For constant padding and for fillers. It is not clipped or scaled.
  double fill;
  // Added to `fill`, as in `medvox_pad_options`.
  int64_t fill_integer;
  // 1 to let the patches have another type than the image.
  int32_t convert;
  // Must be 0.
  int32_t reserved;
  // `clip_count` pairs. The lowest and highest value that a voxel keeps: none, one pair, or one for each channel.
  const double *clip;
  size_t clip_count;
  // `subtract_count` values. What is subtracted after that: nothing, one value, or one for each channel.
  const double *subtract;
  size_t subtract_count;
  // `divide_count` values. What the rest is divided by: nothing, one value, or one for each channel.
  const double *divide;
  size_t divide_count;
} medvox_extract_options;

// Options of `medvox_grid_score`.
typedef struct medvox_score_options {
  size_t struct_size;
  // A `MEDVOX_SCORE_` value. What is measured of each patch.
  int32_t score;
  // A `MEDVOX_PAD_` value. What lies outside the image: any mode that does not compute its values.
  int32_t pad;
  // For constant padding and for fillers.
  double fill;
  // Added to `fill`, as in `medvox_pad_options`.
  int64_t fill_integer;
} medvox_score_options;

// Options of `medvox_grid_stitch`.
typedef struct medvox_stitch_options {
  size_t struct_size;
  // A `MEDVOX_BLEND_` value. How the patches that cover a voxel make its value.
  int32_t blend;
  // 1 if `first` is set.
  int32_t has_first;
  // Makes `patches` a batch: as many as it holds, from this index of the grid. Must be 0 without `has_first`.
  size_t first;
  // The Gaussian's sigma, as a share of the patch's size on each axis. Default: 0.125.
  double sigma;
  // For voxels that no patch covers.
  double fill;
  // Added to `fill`, as in `medvox_pad_options`.
  int64_t fill_integer;
} medvox_stitch_options;

// Options of `medvox_grid_write_back`.
typedef struct medvox_write_back_options {
  size_t struct_size;
  // Must be 0.
  int32_t reserved;
  // 1 if `first` is set.
  int32_t has_first;
  // Makes `patches` a batch: as many as it holds, from this index of the grid. Must be 0 without `has_first`.
  size_t first;
} medvox_write_back_options;

// Options of `medvox_grid_sample`.
typedef struct medvox_sample_options {
  size_t struct_size;
  // `weight_count` values. The weight of each of `weight_labels`; any other label is never drawn. NULL: there are two
  // classes of equal weight, 0 and not 0.
  const double *weights;
  // `weight_count` values. The labels that have `weights`. NULL: there are no weights.
  const int64_t *weight_labels;
  size_t weight_count;
  // A seed gives the same draws on every platform, on both back ends and in every version.
  uint64_t seed;
} medvox_sample_options;

// Options of `medvox_stitcher_new`.
typedef struct medvox_stitcher_options {
  size_t struct_size;
  // A `MEDVOX_BLEND_` value. How the patches that cover a voxel make its value.
  int32_t blend;
  // A `MEDVOX_STITCHED_` value. What is made of them.
  int32_t output;
  // The Gaussian's sigma, as a share of the patch's size on each axis. Default: 0.125.
  double sigma;
  // The value of voxels that no patch covers.
  double fill;
  // Added to `fill`, as in `medvox_pad_options`.
  int64_t fill_integer;
} medvox_stitcher_options;

// Options of `medvox_grid_windows`.
typedef struct medvox_windows_options {
  size_t struct_size;
  // A `MEDVOX_SLIDING_` value. Whose windows they are.
  int32_t convention;
  // Must be 0.
  int32_t reserved;
  // One for each spatial axis. The share of a window that the next has too, from 0 to below 1. NULL: 0.5.
  const double *overlap;
} medvox_windows_options;

// Options of `medvox_case_stats`.
typedef struct medvox_case_stats_options {
  size_t struct_size;
  // `percentile_count` values. Each from 0 to 100 adds a column such as `p90`. Default: 0.5, 10, 90, 99.5.
  const double *percentiles;
  size_t percentile_count;
  // A label that gets no row, no components and no part in the foreground.
  int64_t ignore;
  // 1 if `ignore` is set.
  int32_t has_ignore;
  // A `MEDVOX_NAN_` value. What NaN voxels do to the figures.
  int32_t nan;
  // 1 to find the connected components of every label, 0 included.
  int32_t components;
  // For components, a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
  int32_t connectivity;
  // 1 to leave the first spatial axis uncropped, as MONAI does.
  int32_t keep_first_axis;
  // Must be 0.
  int32_t reserved;
  // `histogram_count` values. The number of bins in each histogram.
  const int64_t *histogram_bins;
  // `histogram_count` pairs. The lowest and the highest edge of each. NULL: -500 and 500.
  const double *histogram_ranges;
  // 0 for no histogram, 1 for the same bins in every channel, or the number of channels.
  size_t histogram_count;
} medvox_case_stats_options;

// Options of `medvox_label_stats`.
typedef struct medvox_label_stats_options {
  size_t struct_size;
  // `percentile_count` values. Each from 0 to 100 adds a column such as `p90`. Default: 0.5, 10, 90, 99.5.
  const double *percentiles;
  size_t percentile_count;
  // A label whose voxels count for nothing. It gets no row, unless `labels` asks for one.
  int64_t ignore;
  // 1 if `ignore` is set.
  int32_t has_ignore;
  // A `MEDVOX_NAN_` value. What NaN voxels do to the figures.
  int32_t nan;
  // `label_count` values. The rows, in order, whether the map holds them or not. NULL: each label that it holds.
  const int64_t *labels;
  size_t label_count;
  // `region_count` values. They cut `labels` into consecutive regions. Each row is then the union of a region's labels,
  // and its `label` is the region's position, from 0. NULL: no regions.
  const size_t *region_sizes;
  // NULL, or a name for each region, which fills the column `region`.
  const char *const *region_names;
  size_t region_count;
} medvox_label_stats_options;

// Options of `medvox_label_shapes`.
typedef struct medvox_label_shapes_options {
  size_t struct_size;
  // `label_count` values. The rows, in order, whether the map holds them or not. NULL: each label that it holds, but 0.
  const int64_t *labels;
  size_t label_count;
  // `region_count` values. They cut `labels` into consecutive regions. Each row is then the union of a region's labels,
  // and its `label` is the region's position, from 0. NULL: no regions.
  const size_t *region_sizes;
  // NULL, or a name for each region, which fills the column `region`.
  const char *const *region_names;
  size_t region_count;
  // 1 to give a row to each connected component, in place of each label or region.
  int32_t components;
  // For components, a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
  int32_t connectivity;
  // 1 to add the column `diameter`.
  int32_t diameter;
  // 1 if `slice_axis` is set.
  int32_t has_slice_axis;
  // Adds the column `slice_diameter`, for the slices across this axis of a 3D map. Must be 0 without `has_slice_axis`.
  int32_t slice_axis;
  // Must be 0.
  int32_t reserved;
} medvox_label_shapes_options;

// One column. In a table's own column, the pointers are valid until the table is freed.
typedef struct medvox_column {
  const char *name;
  // One value for each row.
  const void *values;
  // A `MEDVOX_COLUMN_` value.
  int32_t kind;
  // Must be 0.
  int32_t reserved;
} medvox_column;

// Success.
#define MEDVOX_OK 0

// A required pointer is null.
#define MEDVOX_ERROR_NULL_POINTER 1

// A rank or shape is wrong, or two shapes disagree.
#define MEDVOX_ERROR_SHAPE 2

// An element type is unknown, or wrong for its argument.
#define MEDVOX_ERROR_TYPE 3

// A label map holds a value that is not a whole number within int64.
#define MEDVOX_ERROR_LABEL 4

// A spacing is zero, negative or not finite.
#define MEDVOX_ERROR_SPACING 5

// A size overflows, or passes a documented limit.
#define MEDVOX_ERROR_OVERFLOW 6

// Any other argument or option has a value that is not allowed.
#define MEDVOX_ERROR_ARGUMENT 7

// A `struct_size` is invalid, or the struct sets a field that this version does not know.
#define MEDVOX_ERROR_STRUCT_SIZE 8

// A tensor is misaligned, or an output overlaps itself or another tensor.
#define MEDVOX_ERROR_LAYOUT 9

// A tensor is not where it claims to be, or not where the call can use it.
#define MEDVOX_ERROR_DEVICE 10

// The GPU cannot be used: there is none, or no fitting driver or kernel.
#define MEDVOX_ERROR_NO_GPU 11

// A CUDA driver call failed. The context can still be used.
#define MEDVOX_ERROR_DRIVER 12

// The GPU cannot be used again in this process.
#define MEDVOX_ERROR_DEVICE_LOST 13

// Host memory, device memory or the context's `max_device_bytes` ran out.
#define MEDVOX_ERROR_OUT_OF_MEMORY 14

// The progress callback returned non-zero.
#define MEDVOX_ERROR_CANCELLED 15

// Serialised bytes are damaged, or from a later version.
#define MEDVOX_ERROR_FORMAT 16

// A bug in medvox. The process is unharmed.
#define MEDVOX_ERROR_INTERNAL 17

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's `MEDVOX_ABI_VERSION`. A program works with any library whose value is at least its header's.
uint32_t medvox_abi_version(void);

// The release as a static string, such as "1.0.0".
const char *medvox_version(void);

// The number of GPUs up to the last usable one: 0 without a driver, in a build without CUDA, or if the build has
// kernels for no GPU here. If it lacks them only for an earlier GPU, that one is counted, but a context for it is
// refused. To learn why a GPU is unusable, make a context with `MEDVOX_DEVICE_CUDA` and read the message.
int32_t medvox_gpu_count(void);

// Makes a context, to be freed with `medvox_context_free`. Only `MEDVOX_DEVICE_CUDA` loads the CUDA driver here.
medvox_status medvox_context_new(const struct medvox_context_options *options,
                                 struct medvox_context **context,
                                 struct medvox_error *error);

// Stops the context's threads, waits for its GPU work, and frees its memory. No call may still be using it.
void medvox_context_free(struct medvox_context *context);

// The bytes of device memory that the context holds now; 0 for NULL. Between calls that is at most 256 MiB.
size_t medvox_context_device_bytes(const struct medvox_context *context);

// Gives back the device memory and pinned host memory that no running call uses, after waiting for the GPU work that
// last used it.
medvox_status medvox_context_release_memory(const struct medvox_context *context, struct medvox_error *error);

// Allocates `bytes` on the GPU `device_id`, to be freed with `medvox_device_free`. The memory is not initialised, suits
// any element type, and is the caller's: no context counts or caps it. 0 bytes give NULL.
medvox_status medvox_device_alloc(int32_t device_id, size_t bytes, void **pointer, struct medvox_error *error);

// Frees memory from `medvox_device_alloc`, and refuses any other. It waits for the work that medvox has enqueued on
// the memory, and then is as `cuMemFree`: it may wait for all work on that GPU. It invalidates no graph capture. It
// does nothing for NULL, or in a forked child.
medvox_status medvox_device_free(void *pointer, struct medvox_error *error);

// Copies `bytes` to, from or within one GPU, on the call's stream; the addresses give the direction. A copy to or from
// the host waits for the stream. One within the GPU only enqueues.
medvox_status medvox_device_copy(void *destination,
                                 const void *source,
                                 size_t bytes,
                                 const struct medvox_call *call,
                                 struct medvox_error *error);

// Finds where an address is: `MEDVOX_MEMORY_CUDA` and the GPU's number for device or managed memory, else
// `MEDVOX_MEMORY_HOST`. It fails where there is no usable GPU.
medvox_status medvox_device_locate(const void *pointer, struct medvox_memory *place, struct medvox_error *error);

// Waits for the work on the call's stream of the GPU `device_id`.
medvox_status medvox_device_synchronize(int32_t device_id, const struct medvox_call *call, struct medvox_error *error);

// Holds back further work on the stream `later` until the work now on the stream `earlier` is done. The host does not
// wait. Both belong to the GPU `device_id`; NULL is the legacy default stream.
medvox_status medvox_device_order_streams(int32_t device_id, void *earlier, void *later, struct medvox_error *error);

// Scores `pred` against `reference`, two label maps of one shape, with a row for each label. `spatial_axes` is 2 or 3,
// and `spacing` is in mm (NULL: 1). docs/distances.md defines the columns, which start with:
//
//   label                       int64
//   status                      "ok", "pred_empty", "ref_empty" or "both_empty"
//   dice, hd, hd95, assd, nsd   float64; one `hd<q>` for each percentile, and `nsd` only with a tolerance
medvox_status medvox_compare(const struct medvox_context *context,
                             const struct medvox_tensor *pred,
                             const struct medvox_tensor *reference,
                             int32_t spatial_axes,
                             const double *spacing,
                             const struct medvox_compare_options *options,
                             struct medvox_table **table,
                             const struct medvox_call *call,
                             struct medvox_error *error);

// Lists every point that `medvox_compare` measures with the same arguments, by label, then side, then in C order.
// Columns: `label`, `side` ("pred" or "ref"), `index_0` and so on, `distance`, and `weight` (a surface element's area,
// else 1). A label with an empty mask has no points.
medvox_status medvox_surface_points(const struct medvox_context *context,
                                    const struct medvox_tensor *pred,
                                    const struct medvox_tensor *reference,
                                    int32_t spatial_axes,
                                    const double *spacing,
                                    const struct medvox_compare_options *options,
                                    struct medvox_table **table,
                                    const struct medvox_call *call,
                                    struct medvox_error *error);

// Reduces tables from `medvox_compare` to a row for each label, ascending: `cases`, `misses`, a count for each status,
// the statistic of each float64 score under its own name, and each setting. A float64 column with no role counts as a
// score. Rows with both masks empty are counted, and left out unless they were scored as perfect. Tables that differ
// in their float64 scores, or in a setting such as the convention or the tolerance, are refused. `scored` counts the
// rows that the statistic is over. The `scores` of `medvox_compare_lesions` are reduced too, and their counts added up.
medvox_status medvox_aggregate(const struct medvox_table *const *tables,
                               size_t table_count,
                               const struct medvox_aggregate_options *options,
                               struct medvox_table **table,
                               struct medvox_error *error);

// Scores `pred` against `reference` lesion by lesion. `scoring` and the arguments before `options` are those of
// `medvox_compare`. docs/lesions.md defines the columns. Free both tables with `medvox_table_free`.
//
// `*lesions` gets a row for each lesion of the reference and each false positive: `label`, `outcome`, `ref_id`,
// `pred_id`, its box and centroid, and the columns of `medvox_compare`.
//
// `*scores` gets a row for each label or region, or one for instances: `tp`, `fp`, `fn`, `f1`, `sq`, `pq`, `fp_volume`,
// `fn_volume`, and `lesionwise_dice`, `matched_dice` and so on for each score.
medvox_status medvox_compare_lesions(const struct medvox_context *context,
                                     const struct medvox_tensor *pred,
                                     const struct medvox_tensor *reference,
                                     int32_t spatial_axes,
                                     const double *spacing,
                                     const struct medvox_lesion_options *options,
                                     const struct medvox_compare_options *scoring,
                                     struct medvox_table **lesions,
                                     struct medvox_table **scores,
                                     const struct medvox_call *call,
                                     struct medvox_error *error);

// Counts the face-neighbour dilations after which each of two masks covers `percent` of the other's uncovered voxels,
// those outside it. This is a city-block count of voxels, not a Euclidean distance, and it takes no spacing.
//
// `a` and `b` are label maps of one shape, with `spatial_axes` axes, 2 or 3, whose lengths add up to less than
// 2^31 - 1.
//
// `*table` gets one row. Free it with `medvox_table_free`. Its columns are:
// - `status` (text): "ok", "a_empty", "b_empty" or "both_empty";
// - `percent` (double), as used;
// - `distance_a_to_b` (double), the dilations of `b` that reach `a`; `distance_b_to_a`; and `distance`, the larger;
// - `mean_a_to_b`, `mean_b_to_a` and `mean` (double): the mean dilation that reaches an uncovered voxel of `a`, of
//   `b`, and of either, whatever `percent` is;
// - `count_a`, `count_b`, `uncovered_a` and `uncovered_b` (int64), in voxels.
//
// A distance or mean is 0 with no uncovered voxel. All are infinity if one mask is empty, and NaN if both are.
//
// `map` may be NULL. Otherwise it has the shape of `a` and is int32 or float32. Each uncovered voxel gets the dilation
// that reaches it, or -1 (infinity in float32) if the other mask is empty. All other voxels get 0.
//
// On a GPU the call waits on the stream.
medvox_status medvox_morphological_hausdorff(const struct medvox_context *context,
                                             const struct medvox_tensor *a,
                                             const struct medvox_tensor *b,
                                             int32_t spatial_axes,
                                             const struct medvox_morphological_hausdorff_options *options,
                                             const struct medvox_tensor *map,
                                             struct medvox_table **table,
                                             const struct medvox_call *call,
                                             struct medvox_error *error);

// Counts the voxels of each pair of labels in two maps of one shape, with any number of axes.
//
// There is a row for each pair that occurs, 0 included, ascending. The columns are `pred_label`, `ref_label` and
// `count`, all int64.
medvox_status medvox_overlaps(const struct medvox_context *context,
                              const struct medvox_tensor *pred,
                              const struct medvox_tensor *reference,
                              const struct medvox_overlaps_options *options,
                              struct medvox_table **table,
                              const struct medvox_call *call,
                              struct medvox_error *error);

// Writes each voxel's exact distance to the nearest voxel outside a mask, between centres and in the spacing's unit.
// Voxels outside the mask get 0. Only the array's own voxels count: with none to reach, every distance is infinity.
//
// `labels` has `spatial_axes` axes, 2 or 3, whose lengths add up to less than 2^31 - 1. `spacing` holds one step for
// each, or is NULL for steps of 1. `out` has the shape of `labels` and is float32 or float64; the arithmetic is in
// double either way. The call is fastest when the two have their axes in the same order in memory. If it fails, `out`
// may hold anything.
//
// On device tensors the call only enqueues, unless `labels` is of a float type or uint64, whose values it must check.
medvox_status medvox_distance_transform(const struct medvox_context *context,
                                        const struct medvox_tensor *labels,
                                        int32_t spatial_axes,
                                        const double *spacing,
                                        const struct medvox_distance_transform_options *options,
                                        const struct medvox_tensor *out,
                                        const struct medvox_call *call,
                                        struct medvox_error *error);

// Keeps the `count` largest connected components of each label, and sets the others to 0. Among equals it keeps the
// first in C order.
//
// `segmentation` has `spatial_axes` axes, 2 or 3. `out` has its shape and type. It may be the very same array, which a
// failure then leaves either as it was or complete. On a GPU the call waits on the stream for the components.
medvox_status medvox_keep_largest(const struct medvox_context *context,
                                  const struct medvox_tensor *segmentation,
                                  int32_t spatial_axes,
                                  size_t count,
                                  const struct medvox_clean_up_options *options,
                                  const struct medvox_tensor *out,
                                  const struct medvox_call *call,
                                  struct medvox_error *error);

// Sets each connected component whose volume is below `min_volume` to 0. With a NULL `spacing` that counts voxels.
//
// The maps are as for `medvox_keep_largest`.
medvox_status medvox_remove_small(const struct medvox_context *context,
                                  const struct medvox_tensor *segmentation,
                                  int32_t spatial_axes,
                                  const double *spacing,
                                  double min_volume,
                                  const struct medvox_clean_up_options *options,
                                  const struct medvox_tensor *out,
                                  const struct medvox_call *call,
                                  struct medvox_error *error);

// Fills each connected component of 0 that does not reach the image's border and touches one label alone, with that
// label. No labelled voxel changes.
//
// The maps are as for `medvox_keep_largest`.
medvox_status medvox_fill_holes(const struct medvox_context *context,
                                const struct medvox_tensor *segmentation,
                                int32_t spatial_axes,
                                const struct medvox_clean_up_options *options,
                                const struct medvox_tensor *out,
                                const struct medvox_call *call,
                                struct medvox_error *error);

// Finds the connected components of every label: the largest sets of voxels of one label that neighbours link.
//
// `labels` has `spatial_axes` axes, 2 or 3. `spacing` holds one step for each, or is NULL for steps of 1.
//
// `*table` gets one row for each component, in the C order of the components' first voxels, whatever the strides.
// Free it with `medvox_table_free`. Its columns are `label`, `component` (the row's number, from 1), `count`, `volume`
// (the only double), and the box as `start_0`, `start_1`... and `stop_0`, `stop_1`..., with the stops exclusive.
//
// `map` may be NULL. Otherwise it has the shape of `labels` and any integer type, and each voxel gets its `component`,
// or 0 if it is in none. If the type cannot hold the last number, the call fails with `MEDVOX_ERROR_OVERFLOW` and
// leaves `map` as it was.
//
// On a GPU the call waits on the stream for the table. A `map` in device memory is written by work enqueued after that.
medvox_status medvox_components(const struct medvox_context *context,
                                const struct medvox_tensor *labels,
                                int32_t spatial_axes,
                                const double *spacing,
                                const struct medvox_components_options *options,
                                const struct medvox_tensor *map,
                                struct medvox_table **table,
                                const struct medvox_call *call,
                                struct medvox_error *error);

// Writes the number of each voxel's largest channel. The first wins a tie, and NaN counts as the largest.
//
// `logits` has any type, a channel axis, and then 1 to 3 more. `labels` has those, and an integer type that holds the
// last channel's number.
medvox_status medvox_argmax(const struct medvox_context *context,
                            const struct medvox_tensor *logits,
                            const struct medvox_tensor *labels,
                            const struct medvox_call *call,
                            struct medvox_error *error);

// Makes a regular grid for images of `shape`, to be freed with `medvox_grid_free`. Its memory does not grow with its size.
//
// `spatial_axes` is 1, 2 or 3, and `shape` and `patch` have that many values. A patch size of 0 takes the whole axis.
// Patches are in C order: the last axis is fastest. A grid may be empty. Lengths and starts lie within 2^48 of 0.
medvox_status medvox_grid_new(int32_t spatial_axes,
                              const int64_t *shape,
                              const int64_t *patch,
                              const struct medvox_grid_options *options,
                              struct medvox_grid **grid,
                              struct medvox_error *error);

// As `medvox_grid_new`, with patches at the caller's `locations`: `count` rows of `spatial_axes` starts. They may lie
// anywhere, also outside the image.
medvox_status medvox_grid_new_at(int32_t spatial_axes,
                                 const int64_t *shape,
                                 const int64_t *patch,
                                 const int64_t *locations,
                                 size_t count,
                                 struct medvox_grid **grid,
                                 struct medvox_error *error);

// Makes a new grid of the patches at `indices`, in that order. An index may repeat, or be `MEDVOX_FILLER`.
medvox_status medvox_grid_subset(const struct medvox_grid *grid,
                                 const int64_t *indices,
                                 size_t count,
                                 struct medvox_grid **subset,
                                 struct medvox_error *error);

// Makes a new grid of the patches that pass the thresholds, put in order and cut to a count. Extracting an image and
// its labels with that one grid keeps them together.
//
// `scores` has a value for each patch, from `medvox_grid_score` or from anywhere else. It may be NULL, with a count of
// 0, if no threshold or order needs it. The fillers of `grid` are never kept.
medvox_status medvox_grid_select(const struct medvox_grid *grid,
                                 const double *scores,
                                 size_t score_count,
                                 const struct medvox_select_options *options,
                                 struct medvox_grid **selected,
                                 struct medvox_error *error);

// As `medvox_grid_select`, with progress. Millions of scores take seconds. The call's stream is not used.
medvox_status medvox_grid_select_with(const struct medvox_grid *grid,
                                      const double *scores,
                                      size_t score_count,
                                      const struct medvox_select_options *options,
                                      struct medvox_grid **selected,
                                      const struct medvox_call *call,
                                      struct medvox_error *error);

// Frees a grid. Work that is enqueued with it, and grids made from it, are not affected.
void medvox_grid_free(struct medvox_grid *grid);

// The number of patches, fillers included; 0 for NULL.
size_t medvox_grid_count(const struct medvox_grid *grid);

// The number of spatial axes; 0 for NULL.
int32_t medvox_grid_spatial_axes(const struct medvox_grid *grid);

// Writes one value per spatial axis to each list that is not NULL: the image's shape, the patch's size with 0 resolved,
// and the stride and offset in use. The last two are 0 for a grid that is not from `medvox_grid_new`.
medvox_status medvox_grid_geometry(const struct medvox_grid *grid,
                                   int64_t *shape,
                                   int64_t *patch,
                                   int64_t *stride,
                                   int64_t *offset,
                                   struct medvox_error *error);

// Describes `count` patches from index `first`. Each output is NULL, or has a row for each patch:
//
// - `locations`: the start on each spatial axis. A filler has 0.
// - `valid`: on each spatial axis a start and a stop, counted from the patch's corner, of the part that is not padding.
//   It is empty for a filler.
// - `indices`: one value, the patch's index in the grid that it was taken from (else its own), or `MEDVOX_FILLER`.
medvox_status medvox_grid_locations(const struct medvox_grid *grid,
                                    size_t first,
                                    size_t count,
                                    int64_t *locations,
                                    int64_t *valid,
                                    int64_t *indices,
                                    struct medvox_error *error);

// Pads a whole array of any rank, as `numpy.pad` does, at any width.
//
// `before` has a width for each axis of `image`. `out` has the same rank and type, and what is left of its shape is the
// width after. A negative width crops, except in the modes that compute their values.
medvox_status medvox_pad(const struct medvox_context *context,
                         const struct medvox_tensor *image,
                         const int64_t *before,
                         const struct medvox_pad_options *options,
                         const struct medvox_tensor *out,
                         const struct medvox_call *call,
                         struct medvox_error *error);

// Copies the patches of `image` into `patches`, with no padded copy of the image.
//
// `image` has the grid's shape, or a channel axis C before it. `patches` has the same type, any strides, and the shape
// (N, patch...) or (N, C, patch...). For chosen patches, make a grid of them with `medvox_grid_subset`.
//
// The options can clip, subtract, divide and change the type in the same pass. The arithmetic is in float32 if both
// types fit that, and otherwise in float64. Patches of an integer type must be able to hold every result exactly.
medvox_status medvox_grid_extract(const struct medvox_context *context,
                                  const struct medvox_grid *grid,
                                  const struct medvox_tensor *image,
                                  const struct medvox_extract_options *options,
                                  const struct medvox_tensor *patches,
                                  const struct medvox_call *call,
                                  struct medvox_error *error);

// Scores each patch of `image` without extracting it. `image` is as for `medvox_grid_extract`.
//
// `scores` is in host memory, and `score_count` is the grid's count. On a GPU the call waits for the stream.
medvox_status medvox_grid_score(const struct medvox_context *context,
                                const struct medvox_grid *grid,
                                const struct medvox_tensor *image,
                                const struct medvox_score_options *options,
                                double *scores,
                                size_t score_count,
                                const struct medvox_call *call,
                                struct medvox_error *error);

// Blends `patches`, of shape (N, patch...) or (N, C, patch...), into `out`, of the grid's shape or (C, shape...).
//
// `out` is float32 or float64; for `MEDVOX_BLEND_CROP` it has the patches' type. Padding and fillers are left out.
// Where all of a voxel's patches agree, it gets exactly their value.
//
// To stitch batch by batch, pass the batches in order with the same `out` and options. The batch with `first` 0 writes
// all of `out`. After each, `out` is the blend of the patches so far; after the last it equals a single call's, bit for bit.
// No call can see what came before it, so batches that are out of order, repeated or left out give wrong voxels and
// no error. A `medvox_stitcher` keeps count of them.
medvox_status medvox_grid_stitch(const struct medvox_context *context,
                                 const struct medvox_grid *grid,
                                 const struct medvox_tensor *patches,
                                 const struct medvox_stitch_options *options,
                                 const struct medvox_tensor *out,
                                 const struct medvox_call *call,
                                 struct medvox_error *error);

// Writes `patches` over their places in `image`: the reverse of `medvox_grid_extract`, with the same shapes and types.
//
// Where patches overlap, the last wins. Padding and fillers are left out, and other voxels keep their values.
medvox_status medvox_grid_write_back(const struct medvox_context *context,
                                     const struct medvox_grid *grid,
                                     const struct medvox_tensor *patches,
                                     const struct medvox_write_back_options *options,
                                     const struct medvox_tensor *image,
                                     const struct medvox_call *call,
                                     struct medvox_error *error);

// Makes a grid of `count` patches round voxels of `labels`, to be freed with `medvox_grid_free`.
//
// Each draw takes a class by weight among those that are present, and then one of its voxels. The patch starts half its
// size before that, rounded down, and is moved into the image. One that is longer than its axis starts at 0.
//
// `labels` has `spatial_axes` axes, from 1 to 3, and `patch` that many values. `centres` is NULL, or gets a row of
// `spatial_axes` indices for each voxel that was drawn. On a GPU the call waits for the stream.
medvox_status medvox_grid_sample(const struct medvox_context *context,
                                 const struct medvox_tensor *labels,
                                 int32_t spatial_axes,
                                 const int64_t *patch,
                                 size_t count,
                                 const struct medvox_sample_options *options,
                                 int64_t *centres,
                                 struct medvox_grid **grid,
                                 const struct medvox_call *call,
                                 struct medvox_error *error);

// Makes a stitcher for the patches of `grid`, each with `channels` channels. Free it with `medvox_stitcher_free`. The
// grid may be freed at once.
medvox_status medvox_stitcher_new(const struct medvox_grid *grid,
                                  size_t channels,
                                  const struct medvox_stitcher_options *options,
                                  struct medvox_stitcher **stitcher,
                                  struct medvox_error *error);

// Adds the grid's next patches, of shape (N, C, patch...).
//
// Every batch takes the same `out`, and runs on the same device, after the one before. For values, `out` is as for
// `medvox_grid_stitch`, with a channel axis. For labels it has the grid's shape and an integer type. Each slab across
// the first axis then becomes labels once its last patch has passed, and the stitcher holds the logits of only the
// slabs that are open: one patch's depth, unless a patch starts before an earlier one on that axis.
//
// A batch that is refused changes nothing. If a later batch than the first is cancelled or fails on the way, so does
// every call after it.
medvox_status medvox_stitcher_add(const struct medvox_context *context,
                                  struct medvox_stitcher *stitcher,
                                  const struct medvox_tensor *patches,
                                  const struct medvox_tensor *out,
                                  const struct medvox_call *call,
                                  struct medvox_error *error);

// Checks that every patch has been added, so that `out` is complete, and then frees the memory that the stitcher holds,
// as `medvox_stitcher_free` would. If patches are missing, it fails and changes nothing.
medvox_status medvox_stitcher_finish(struct medvox_stitcher *stitcher, struct medvox_error *error);

// Frees a stitcher. On a GPU it first waits for its own work on the memory that it holds.
void medvox_stitcher_free(struct medvox_stitcher *stitcher);

// As `medvox_grid_new`, with the windows that MONAI or nnU-Net would give a model, in the same order.
//
// An axis that is shorter than the patch is padded on both sides, with the odd voxel at the end.
medvox_status medvox_grid_windows(int32_t spatial_axes,
                                  const int64_t *shape,
                                  const int64_t *patch,
                                  const struct medvox_windows_options *options,
                                  struct medvox_grid **grid,
                                  struct medvox_error *error);

// Measures one case: its geometry, the crop to the voxels above 0, the foreground (labels above 0), each label, and
// on request components and histograms.
//
// `image` has `spatial_axes` axes, or one more of channels in front. `labels` has the spatial shape, or is NULL.
// `spacing` may be NULL, for steps of 1. Free `*result` with `medvox_case_free`.
medvox_status medvox_case_stats(const struct medvox_context *context,
                                const struct medvox_tensor *image,
                                const struct medvox_tensor *labels,
                                int32_t spatial_axes,
                                const double *spacing,
                                const struct medvox_case_stats_options *options,
                                struct medvox_case **result,
                                const struct medvox_call *call,
                                struct medvox_error *error);

// Frees a case. Its tables, and summaries that it was added to, stay valid.
void medvox_case_free(struct medvox_case *stats);

// Makes the table `name`, to be freed with `medvox_table_free`. A table of something that was not measured has no
// rows. "Intensities" are the columns `count`, `nan_count`, `min`, `max`, `mean`, `stdev`, `median` and `p<q>` of
// `medvox_label_stats`; with no voxel to measure, the counts are 0 and the rest NaN.
//
// "geometry"    One row: `channels`, `shape_i`, `spacing_i`, `size_i` (shape times spacing).
// "crop"        By `channel`: the box of the voxels above 0 (`start_i`, `stop_i`, `shape_i`), and the intensities of
//               all voxels in it. The box is all 0 if no voxel is above 0.
// "foreground"  By `channel`: the intensities under the labels above 0.
// "labels"      The table of `medvox_label_stats`, and the label's number of `components` if they were asked for.
// "components"  The table of `medvox_components`, label 0 included, and each box's `shape_i`.
// "histogram"   By `channel` and bin: the edges `low` and `high`, and `count`. A bin holds its low edge, and the last
//               its high edge too.
medvox_status medvox_case_table(const struct medvox_case *stats,
                                const char *name,
                                struct medvox_table **table,
                                struct medvox_error *error);

// As `medvox_summary_to_bytes`, for a case that is to be added to a summary elsewhere.
medvox_status medvox_case_to_bytes(const struct medvox_case *stats,
                                   void *bytes,
                                   size_t capacity,
                                   size_t *size,
                                   struct medvox_error *error);

// As `medvox_summary_from_bytes`, for what `medvox_case_to_bytes` wrote.
medvox_status medvox_case_from_bytes(const void *bytes,
                                     size_t size,
                                     struct medvox_case **result,
                                     struct medvox_error *error);

// Measures `image` under each label of `labels`, 0 included.
//
// `image` has the shape of `labels`, or one more axis of channels in front. `spacing` may be NULL, for steps of 1.
// The table has one row for each label that is present and each channel, by ascending label and then by channel.
//
// Integer columns: `label`, `channel`, `count` (the label's voxels), `nan_count`, and for each spatial axis i
// `start_i` and `stop_i` (the bounding box; stop is exclusive). Floating-point columns: `min`, `max`, `mean`, `stdev`
// (dividing by n), `median` (the lower middle), `p<q>` for each percentile (linear, such as `p99.5`), `volume`,
// `fraction` (of all voxels) and `centroid_i` (in voxel indices). A label or region that is asked for and absent has
// a `count` of 0, an empty box, and NaN figures.
medvox_status medvox_label_stats(const struct medvox_context *context,
                                 const struct medvox_tensor *image,
                                 const struct medvox_tensor *labels,
                                 int32_t spatial_axes,
                                 const double *spacing,
                                 const struct medvox_label_stats_options *options,
                                 struct medvox_table **table,
                                 const struct medvox_call *call,
                                 struct medvox_error *error);

// Measures the size and shape of each structure of a map that has `spatial_axes` axes, 2 or 3. `spacing` may be NULL,
// for steps of 1.
//
// Integer columns: `label`, `component` if asked for, `count`, and the box as `start_i` and `stop_i`. Floating-point
// columns, as the Image Biomarker Standardisation Initiative defines them:
//
// - `volume` of the voxels; `mesh_volume` and `area` of their marching-cubes mesh; and `sphericity`.
// - `axis_major`, `axis_minor` and `axis_least`; `elongation` (minor over major) and `flatness` (least over major).
// - `diameter`: the largest distance between two vertices of the mesh. `slice_diameter`: the same within one slice.
// - `centroid_i`, in voxel indices.
//
// In 2D a volume is an area, an area is a perimeter, and `axis_least` and `flatness` are NaN. A single voxel has axes of
// 0, and NaN for their ratios. An absent label or region has a count, volumes and area of 0, an empty box, and else NaN.
// Components are numbered from 1 as by `medvox_components`, or within each row if `labels` is given.
medvox_status medvox_label_shapes(const struct medvox_context *context,
                                  const struct medvox_tensor *labels,
                                  int32_t spatial_axes,
                                  const double *spacing,
                                  const struct medvox_label_shapes_options *options,
                                  struct medvox_table **table,
                                  const struct medvox_call *call,
                                  struct medvox_error *error);

// Makes a summary of no cases, to be freed with `medvox_summary_free`.
medvox_status medvox_summary_new(struct medvox_summary **summary, struct medvox_error *error);

// Frees a summary. Its tables stay valid.
void medvox_summary_free(struct medvox_summary *summary);

// Adds a case, which stays the caller's. All cases need the same percentiles and number of spatial axes, and the
// same histogram bins where they have any. Their channels and labels may differ. A failure changes nothing.
medvox_status medvox_summary_add(struct medvox_summary *summary,
                                 const struct medvox_case *stats,
                                 struct medvox_error *error);

// Adds every case of `other`, as `medvox_summary_add` would.
medvox_status medvox_summary_merge(struct medvox_summary *summary,
                                   const struct medvox_summary *other,
                                   struct medvox_error *error);

// Makes the table `name`, to be freed with `medvox_table_free`. -1 in `channel` means all channels together, and in
// `axis` that the field has no axes.
//
// "counts"          One row: `cases`, `labelled_cases`, and `empty_cases` (labelled, but without foreground).
// "crop", "foreground"
//                   By `channel`: the least `min`, the greatest `max`, and the mean over cases of `mean`, `stdev`,
//                   `median` and `p<q>`; the total `count` and `nan_count`. `cases` are averaged; `empty_cases` had no
//                   voxel to measure and are left out.
// "labels"          The same by `label` and `channel`, over the `cases` that hold the label.
// "pooled"          By `channel`: the intensities of all foreground voxels of all cases together. The median and the
//                   percentiles are within `percentile_error`, which is 0 if each case holds whole numbers that
//                   span up to 2^16 values.
// "geometry"        By `field` (channels, spacing, size, shape, cropped_shape), `channel` and `axis`: the `min`, `max`,
//                   `mean`, `stdev`, `median` (between the two middles) and `p<q>` of `count` values.
// "label_geometry"  The same by `label`, `field` (count, volume, fraction, components, component_shape) and `axis`.
// "histogram"       The sum of the histograms of `cases` cases.
medvox_status medvox_summary_table(const struct medvox_summary *summary,
                                   const char *name,
                                   struct medvox_table **table,
                                   struct medvox_error *error);

// As `medvox_summary_table`, with progress. Millions of components take seconds. The call's stream is not used.
medvox_status medvox_summary_table_with(const struct medvox_summary *summary,
                                        const char *name,
                                        struct medvox_table **table,
                                        const struct medvox_call *call,
                                        struct medvox_error *error);

// Sets `*size` to the length of the stored form, and writes it to `bytes` unless that is NULL. It fails if `capacity`
// is less. The form carries a format version and a checksum, and every later medvox reads it.
medvox_status medvox_summary_to_bytes(const struct medvox_summary *summary,
                                      void *bytes,
                                      size_t capacity,
                                      size_t *size,
                                      struct medvox_error *error);

// Restores a summary. Bytes that are damaged, or of a later format, give `MEDVOX_ERROR_FORMAT`.
medvox_status medvox_summary_from_bytes(const void *bytes,
                                        size_t size,
                                        struct medvox_summary **summary,
                                        struct medvox_error *error);

// The status's name as a static string, such as "ok" or "null_pointer"; "unknown" for any other number.
const char *medvox_status_name(medvox_status status);

// Makes a table from copies of `column_count` columns of `rows` values, such as one that was stored or sent.
// They have no roles.
medvox_status medvox_table_new(const struct medvox_column *columns,
                               size_t column_count,
                               size_t rows,
                               struct medvox_table **table,
                               struct medvox_error *error);

// As `medvox_table_new`, where `roles` is NULL or has a `MEDVOX_ROLE_` value for each column.
medvox_status medvox_table_new_with_roles(const struct medvox_column *columns,
                                          const int32_t *roles,
                                          size_t column_count,
                                          size_t rows,
                                          struct medvox_table **table,
                                          struct medvox_error *error);

// Frees a table that the caller owns.
void medvox_table_free(struct medvox_table *table);

// The number of rows; 0 for NULL.
size_t medvox_table_row_count(const struct medvox_table *table);

// The number of columns; 0 for NULL.
size_t medvox_table_column_count(const struct medvox_table *table);

// Describes the column at `index`, for code that walks all of them.
medvox_status medvox_table_column(const struct medvox_table *table,
                                  size_t index,
                                  struct medvox_column *column,
                                  struct medvox_error *error);

// Writes a `MEDVOX_ROLE_` value for each column, in order, into `roles`, which has room for `capacity` of them.
medvox_status medvox_table_roles(const struct medvox_table *table,
                                 int32_t *roles,
                                 size_t capacity,
                                 struct medvox_error *error);

// Points `values` at the integer column `name`. They are valid until the table is freed.
medvox_status medvox_table_int64(const struct medvox_table *table,
                                 const char *name,
                                 const int64_t **values,
                                 struct medvox_error *error);

// Points `values` at the floating-point column `name`. They are valid until the table is freed.
medvox_status medvox_table_float64(const struct medvox_table *table,
                                   const char *name,
                                   const double **values,
                                   struct medvox_error *error);

// Points `values` at the text column `name`. They are valid until the table is freed.
medvox_status medvox_table_text(const struct medvox_table *table,
                                const char *name,
                                const char *const **values,
                                struct medvox_error *error);

// Writes the columns aligned under their names, with floats to six digits and control characters spelled out. Free
// the UTF-8 `text` with `medvox_text_free`.
//
//   numerals   NULL, or for each column 1 if its text spells numbers, which are aligned to the right, else 0
//   end_rows   a table of more than twice as many rows shows only this many at each end; 0: every row
//   width      columns that pass this many characters go on in a block below, which repeats the first; 0: no limit
medvox_status medvox_table_to_text(const struct medvox_table *table,
                                   const int32_t *numerals,
                                   size_t end_rows,
                                   size_t width,
                                   char **text,
                                   struct medvox_error *error);

// Writes the table as CSV. Numbers keep every digit, and may be `inf`, `-inf` or `nan`. Text that a spreadsheet would
// run as a formula gets an apostrophe in front, unless it is a number in a column of `numerals`. That list and `text`
// are as in `medvox_table_to_text`.
medvox_status medvox_table_to_csv(const struct medvox_table *table,
                                  const int32_t *numerals,
                                  char **text,
                                  struct medvox_error *error);

// Frees text that the caller owns.
void medvox_text_free(char *text);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MEDVOX_H */
