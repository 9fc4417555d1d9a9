//! Overlap and surface distances between two segmentations.

use std::ffi::c_char;

use crate::export;
use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::ffi::tensor::{self, medvox_tensor};
use crate::ffi::{args, options as read};
use crate::model::{Result, alloc, spacing};
use crate::ops::Call;
use crate::ops::distances::compare::aggregate::aggregate;
use crate::ops::distances::compare::{Comparison, item_count};

/// MONAI's: edge voxels, the larger direction, linear percentiles.
pub const MEDVOX_CONVENTION_MONAI: i32 = 0;
/// MedPy's: edge voxels, both directions pooled, linear percentiles.
pub const MEDVOX_CONVENTION_MEDPY: i32 = 1;
/// DeepMind's surface-distance: surface elements, the larger direction, step percentiles.
pub const MEDVOX_CONVENTION_DEEPMIND: i32 = 2;
/// ITK's: whole masks, the larger direction, linear percentiles.
pub const MEDVOX_CONVENTION_ITK: i32 = 3;

/// Voxels with a face neighbour outside the mask or the image.
pub const MEDVOX_SURFACE_EDGES: i32 = 1;
/// Voxel corners on the mask's boundary, weighted by area.
pub const MEDVOX_SURFACE_ELEMENTS: i32 = 2;
/// Every voxel of the mask.
pub const MEDVOX_SURFACE_SOLID: i32 = 3;

/// A percentile of each direction, and then the larger.
pub const MEDVOX_POOLING_LARGER: i32 = 1;
/// One percentile of both directions' points together.
pub const MEDVOX_POOLING_POOLED: i32 = 2;

/// Interpolate between the two nearest ranks.
pub const MEDVOX_PERCENTILE_LINEAR: i32 = 1;
/// Take the first distance whose share of the points reaches the percentile.
pub const MEDVOX_PERCENTILE_STEP: i32 = 2;

/// Where one mask is empty, distances are infinite.
pub const MEDVOX_EMPTY_INF: i32 = 0;
/// Where one mask is empty, distances are NaN.
pub const MEDVOX_EMPTY_NAN: i32 = 1;
/// Where one mask is empty, distances are the image's diagonal in the chosen metric.
pub const MEDVOX_EMPTY_DIAGONAL: i32 = 2;
/// Where one mask is empty, distances are `empty_value`.
pub const MEDVOX_EMPTY_CONSTANT: i32 = 3;

/// Where both masks are empty, every score is NaN, and `aggregate` leaves the row out.
pub const MEDVOX_BOTH_EMPTY_NAN: i32 = 0;
/// Where both masks are empty, overlap scores are 1 and distances 0, and `aggregate` keeps the row.
pub const MEDVOX_BOTH_EMPTY_PERFECT: i32 = 1;

/// The mean over the cases.
pub const MEDVOX_STATISTIC_MEAN: i32 = 0;
/// The middle case, or the mean of the two middle ones.
pub const MEDVOX_STATISTIC_MEDIAN: i32 = 1;
/// The smallest value.
pub const MEDVOX_STATISTIC_MIN: i32 = 2;
/// The largest value.
pub const MEDVOX_STATISTIC_MAX: i32 = 3;

/// Options of `medvox_compare` and `medvox_surface_points`.
#[repr(C)]
pub struct medvox_compare_options {
    pub struct_size: usize,
    /// A `MEDVOX_CONVENTION_` value. It supplies `surface`, `pooling` and `percentile_rule` where those are not set.
    pub convention: i32,
    /// A `MEDVOX_SURFACE_` value. Which points stand for a mask.
    pub surface: i32,
    /// A `MEDVOX_POOLING_` value. How the two directions make one percentile.
    pub pooling: i32,
    /// A `MEDVOX_PERCENTILE_` value. Which distance a percentile is.
    pub percentile_rule: i32,
    /// A `MEDVOX_METRIC_` value. How a distance is measured.
    pub metric: i32,
    /// A `MEDVOX_EMPTY_` value. The distances of a row in which one mask is empty.
    pub empty: i32,
    /// Those distances, if `empty` asks for a constant.
    pub empty_value: f64,
    /// `label_count` values. The rows, in order; 0 may be one. NULL: each non-zero label of either map, ascending, or
    /// each channel.
    pub labels: *const i64,
    pub label_count: usize,
    /// `region_count` values. They cut `labels` into consecutive regions. Each row is then the union of a region's labels,
    /// and its `label` is the region's position, from 0. NULL: no regions.
    pub region_sizes: *const usize,
    /// NULL, or a name for each region, which fills the column `region`.
    pub region_names: *const *const c_char,
    pub region_count: usize,
    /// `percentile_count` values. Each from 0 to 100 adds a column such as `hd95`. Default: 95.
    pub percentiles: *const f64,
    pub percentile_count: usize,
    /// `tolerance_count` values. For surface Dice, in mm: none, one for all rows, or one for each chosen row or entry
    /// of `tolerance_labels`.
    pub tolerances: *const f64,
    /// `tolerance_count` values. The row's `label` for each tolerance. NULL: they go by position.
    pub tolerance_labels: *const i64,
    pub tolerance_count: usize,
    /// Voxels where the reference holds this label (or has this channel set) are cleared in both maps.
    pub ignore: i64,
    /// 1 if `ignore` is to be used.
    pub has_ignore: i32,
    /// 1 if a channel axis precedes the spatial ones. A channel's mask is its non-zero voxels, and its number stands
    /// for a label. Channels may overlap.
    pub channels: i32,
    /// 1 if the first axis counts separate cases. The table then starts with the column `item`.
    pub batch: i32,
    /// 1 if `spacing` holds `spatial_axes` values for each item of the batch in turn.
    pub spacing_per_item: i32,
    /// A `MEDVOX_BOTH_EMPTY_` value. The scores of a row in which both masks are empty.
    pub both_empty: i32,
    /// Must be 0.
    pub reserved: i32,
    /// `ignore_label_count` values. More labels or channels that are treated as `ignore` is.
    pub ignore_labels: *const i64,
    pub ignore_label_count: usize,
}

/// Options of `medvox_aggregate`.
#[repr(C)]
pub struct medvox_aggregate_options {
    pub struct_size: usize,
    /// A `MEDVOX_STATISTIC_` value. What each score is reduced to.
    pub statistic: i32,
    /// 1 to leave rows with one empty mask out of the statistic. They are counted either way.
    pub skip_misses: i32,
}

pub(super) unsafe fn run<T>(
    [pred, reference]: [*const medvox_tensor; 2],
    (spatial_axes, steps): (i32, *const f64),
    options: *const medvox_compare_options,
    call: Call,
    finish: impl Fn(&Comparison, &Call) -> Result<T>,
) -> Result<T> {
    // SAFETY: each pointer is null or valid, and `steps` is as long as the options say.
    unsafe {
        let maps = [tensor::input("pred", pred)?, tensor::input("reference", reference)?];
        let (options, axes) = (read::compare(options)?, spacing::spatial_axes(spatial_axes)?);
        let items = item_count(&maps, axes, &options)?;
        let count = if options.spacing_per_item && !steps.is_null() { items } else { 1 };
        let spacings =
            alloc::try_collect((0..count).map(|i| args::spacing(spatial_axes, steps.wrapping_add(i * axes))))?;
        call.progress.ending(finish(&Comparison::new(maps, axes, &spacings, &options)?, &call))
    }
}

/// Scores `pred` against `reference`, two label maps of one shape, with a row for each label. `spatial_axes` is 2 or 3,
/// and `spacing` is in mm (NULL: 1). docs/distances.md defines the columns, which start with:
///
///   label                       int64
///   status                      "ok", "pred_empty", "ref_empty" or "both_empty"
///   dice, hd, hd95, assd, nsd   float64; one `hd<q>` for each percentile, and `nsd` only with a tolerance
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_compare(
    context: *const medvox_context,
    pred: *const medvox_tensor,
    reference: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    options: *const medvox_compare_options,
    table: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, call) = (args::handle_output("table", table)?, context::call(context, call)?);
        let scores = run([pred, reference], (spatial_axes, spacing), options, call, |c, call| c.scores(call))?;
        args::give(place, medvox_table(scores));
        Ok(())
    })
}

/// Lists every point that `medvox_compare` measures with the same arguments, by label, then side, then in C order.
/// Columns: `label`, `side` ("pred" or "ref"), `index_0` and so on, `distance`, and `weight` (a surface element's area,
/// else 1). A label with an empty mask has no points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_surface_points(
    context: *const medvox_context,
    pred: *const medvox_tensor,
    reference: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    options: *const medvox_compare_options,
    table: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, call) = (args::handle_output("table", table)?, context::call(context, call)?);
        let points = run([pred, reference], (spatial_axes, spacing), options, call, |c, call| c.points(call))?;
        args::give(place, medvox_table(points));
        Ok(())
    })
}

/// Reduces tables from `medvox_compare` to a row for each label, ascending: `cases`, `misses`, a count for each status,
/// the statistic of each float64 score under its own name, and each setting. A float64 column with no role counts as a
/// score. Rows with both masks empty are counted, and left out unless they were scored as perfect. Tables that differ
/// in their float64 scores, or in a setting such as the convention or the tolerance, are refused. `scored` counts the
/// rows that the statistic is over. The `scores` of `medvox_compare_lesions` are reduced too, and their counts added up.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_aggregate(
    tables: *const *const medvox_table,
    table_count: usize,
    options: *const medvox_aggregate_options,
    table: *mut *mut medvox_table,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, options) = (args::handle_output("table", table)?, read::aggregate(options)?);
        let tables = args::list("tables", tables, table_count)?.iter();
        let tables = alloc::try_collect(tables.map(|&table| Ok(&args::required("an entry of tables", table)?.0)))?;
        args::give(place, medvox_table(aggregate(&tables, &options)?));
        Ok(())
    })
}
