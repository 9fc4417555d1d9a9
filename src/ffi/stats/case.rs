//! Everything about one case.

use std::ffi::{c_char, c_void};

use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::ffi::tensor::medvox_tensor;
use crate::ffi::{args, options as read, tensor};
use crate::model::Result;
use crate::model::stats::summary::Summary;
use crate::model::stats::summary::format::{self, Kind};
use crate::ops::stats::{case, case_tables};
use crate::{ensure, export};

/// The statistics of one image and its labels, in host memory. It never changes, so threads may share it.
pub struct medvox_case(pub(super) Summary);

/// Options of `medvox_case_stats`.
#[repr(C)]
pub struct medvox_case_stats_options {
    pub struct_size: usize,
    /// `percentile_count` values. Each from 0 to 100 adds a column such as `p90`. Default: 0.5, 10, 90, 99.5.
    pub percentiles: *const f64,
    pub percentile_count: usize,
    /// A label that gets no row, no components and no part in the foreground.
    pub ignore: i64,
    /// 1 if `ignore` is set.
    pub has_ignore: i32,
    /// A `MEDVOX_NAN_` value. What NaN voxels do to the figures.
    pub nan: i32,
    /// 1 to find the connected components of every label, 0 included.
    pub components: i32,
    /// For components, a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
    pub connectivity: i32,
    /// 1 to leave the first spatial axis uncropped, as MONAI does.
    pub keep_first_axis: i32,
    /// Must be 0.
    pub reserved: i32,
    /// `histogram_count` values. The number of bins in each histogram.
    pub histogram_bins: *const i64,
    /// `histogram_count` pairs. The lowest and the highest edge of each. NULL: -500 and 500.
    pub histogram_ranges: *const f64,
    /// 0 for no histogram, 1 for the same bins in every channel, or the number of channels.
    pub histogram_count: usize,
}

/// Measures one case: its geometry, the crop to the voxels above 0, the foreground (labels above 0), each label, and
/// on request components and histograms.
///
/// `image` has `spatial_axes` axes, or one more of channels in front. `labels` has the spatial shape, or is NULL.
/// `spacing` may be NULL, for steps of 1. Free `*result` with `medvox_case_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_case_stats(
    context: *const medvox_context,
    image: *const medvox_tensor,
    labels: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    options: *const medvox_case_stats_options,
    result: *mut *mut medvox_case,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("result", result)?;
        let call = context::call(context, call)?;
        let (image, labels) = (tensor::input("image", image)?, tensor::optional_input("labels", labels)?);
        let (spacing, options) = (args::spacing(spatial_axes, spacing)?, read::case_stats(options)?);
        args::give(
            place,
            medvox_case(call.progress.ending(case::case_stats(&call, image, labels, spacing, &options))?),
        );
        Ok(())
    })
}

/// Frees a case. Its tables, and summaries that it was added to, stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_case_free(stats: *mut medvox_case) {
    // SAFETY: null, or a handle that the caller gives up.
    unsafe { args::free(stats) }
}

/// Makes the table `name`, to be freed with `medvox_table_free`. A table of something that was not measured has no
/// rows. "Intensities" are the columns `count`, `nan_count`, `min`, `max`, `mean`, `stdev`, `median` and `p<q>` of
/// `medvox_label_stats`; with no voxel to measure, the counts are 0 and the rest NaN.
///
/// "geometry"    One row: `channels`, `shape_i`, `spacing_i`, `size_i` (shape times spacing).
/// "crop"        By `channel`: the box of the voxels above 0 (`start_i`, `stop_i`, `shape_i`), and the intensities of
///               all voxels in it. The box is all 0 if no voxel is above 0.
/// "foreground"  By `channel`: the intensities under the labels above 0.
/// "labels"      The table of `medvox_label_stats`, and the label's number of `components` if they were asked for.
/// "components"  The table of `medvox_components`, label 0 included, and each box's `shape_i`.
/// "histogram"   By `channel` and bin: the edges `low` and `high`, and `count`. A bin holds its low edge, and the last
///               its high edge too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_case_table(
    stats: *const medvox_case,
    name: *const c_char,
    table: *mut *mut medvox_table,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("table", table)?;
        let table = case_tables::table(&args::required("stats", stats)?.0, args::text("name", name)?)?;
        args::give(place, medvox_table(table));
        Ok(())
    })
}

pub(super) unsafe fn write_bytes(encoded: &[u8], bytes: *mut c_void, capacity: usize, size: *mut usize) -> Result<()> {
    // SAFETY: `size` is null or writable, and `bytes` is null or writable for `capacity` bytes.
    unsafe {
        args::output("size", size)?.write(encoded.len());
        if !bytes.is_null() {
            ensure!(
                capacity >= encoded.len(),
                Argument,
                "capacity is {capacity}, but {} bytes are needed",
                encoded.len()
            );
            bytes.cast::<u8>().copy_from_nonoverlapping(encoded.as_ptr(), encoded.len());
        }
    }
    Ok(())
}

/// As `medvox_summary_to_bytes`, for a case that is to be added to a summary elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_case_to_bytes(
    stats: *const medvox_case,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        write_bytes(&format::encode(&args::required("stats", stats)?.0, Kind::Case)?, bytes, capacity, size)
    })
}

/// As `medvox_summary_from_bytes`, for what `medvox_case_to_bytes` wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_case_from_bytes(
    bytes: *const c_void,
    size: usize,
    result: *mut *mut medvox_case,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("result", result)?;
        args::give(place, medvox_case(format::decode(args::list("bytes", bytes.cast(), size)?, Kind::Case)?));
        Ok(())
    })
}
