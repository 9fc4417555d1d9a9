//! Statistics for each label.

use std::ffi::c_char;

use crate::export;
use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::ffi::tensor::medvox_tensor;
use crate::ffi::{args, options as read, tensor};
use crate::ops::stats;

/// NaN voxels are counted in `nan_count`, and left out of every figure.
pub const MEDVOX_NAN_OMIT: i32 = 0;
/// NaN voxels are counted in `nan_count`, and make every intensity figure of their row NaN.
pub const MEDVOX_NAN_PROPAGATE: i32 = 1;

/// Options of `medvox_label_stats`.
#[repr(C)]
pub struct medvox_label_stats_options {
    pub struct_size: usize,
    /// `percentile_count` values. Each from 0 to 100 adds a column such as `p90`. Default: 0.5, 10, 90, 99.5.
    pub percentiles: *const f64,
    pub percentile_count: usize,
    /// A label whose voxels count for nothing. It gets no row, unless `labels` asks for one.
    pub ignore: i64,
    /// 1 if `ignore` is set.
    pub has_ignore: i32,
    /// A `MEDVOX_NAN_` value. What NaN voxels do to the figures.
    pub nan: i32,
    /// `label_count` values. The rows, in order, whether the map holds them or not. NULL: each label that it holds.
    pub labels: *const i64,
    pub label_count: usize,
    /// `region_count` values. They cut `labels` into consecutive regions. Each row is then the union of a region's labels,
    /// and its `label` is the region's position, from 0. NULL: no regions.
    pub region_sizes: *const usize,
    /// NULL, or a name for each region, which fills the column `region`.
    pub region_names: *const *const c_char,
    pub region_count: usize,
}

/// Measures `image` under each label of `labels`, 0 included.
///
/// `image` has the shape of `labels`, or one more axis of channels in front. `spacing` may be NULL, for steps of 1.
/// The table has one row for each label that is present and each channel, by ascending label and then by channel.
///
/// Integer columns: `label`, `channel`, `count` (the label's voxels), `nan_count`, and for each spatial axis i
/// `start_i` and `stop_i` (the bounding box; stop is exclusive). Floating-point columns: `min`, `max`, `mean`, `stdev`
/// (dividing by n), `median` (the lower middle), `p<q>` for each percentile (linear, such as `p99.5`), `volume`,
/// `fraction` (of all voxels) and `centroid_i` (in voxel indices). A label or region that is asked for and absent has
/// a `count` of 0, an empty box, and NaN figures.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_label_stats(
    context: *const medvox_context,
    image: *const medvox_tensor,
    labels: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    options: *const medvox_label_stats_options,
    table: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("table", table)?;
        let call = context::call(context, call)?;
        let (image, labels) = (tensor::input("image", image)?, tensor::input("labels", labels)?);
        let (spacing, options) = (args::spacing(spatial_axes, spacing)?, read::label_stats(options)?);
        args::give(
            place,
            medvox_table(call.progress.ending(stats::label_stats::table(&call, image, labels, spacing, &options))?),
        );
        Ok(())
    })
}
