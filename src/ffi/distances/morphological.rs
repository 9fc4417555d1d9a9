//! The morphological Hausdorff distance.

use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::ffi::tensor::medvox_tensor;
use crate::ffi::{args, options as read, tensor};
use crate::model::spacing;
use crate::{export, ops};

/// Options of `medvox_morphological_hausdorff`.
#[repr(C)]
pub struct medvox_morphological_hausdorff_options {
    pub struct_size: usize,
    /// The share of each mask's uncovered voxels to reach, above 0 and at most 1. Default: 1.
    pub percent: f64,
    /// 1 if `label` is set.
    pub has_label: i32,
    /// Must be 0.
    pub reserved: i32,
    /// The label whose voxels are the masks. Without one, they are every voxel that is not 0.
    pub label: i64,
}

/// Counts the face-neighbour dilations after which each of two masks covers `percent` of the other's uncovered voxels,
/// those outside it. This is a city-block count of voxels, not a Euclidean distance, and it takes no spacing.
///
/// `a` and `b` are label maps of one shape, with `spatial_axes` axes, 2 or 3, whose lengths add up to less than
/// 2^31 - 1.
///
/// `*table` gets one row. Free it with `medvox_table_free`. Its columns are:
/// - `status` (text): "ok", "a_empty", "b_empty" or "both_empty";
/// - `percent` (double), as used;
/// - `distance_a_to_b` (double), the dilations of `b` that reach `a`; `distance_b_to_a`; and `distance`, the larger;
/// - `mean_a_to_b`, `mean_b_to_a` and `mean` (double): the mean dilation that reaches an uncovered voxel of `a`, of
///   `b`, and of either, whatever `percent` is;
/// - `count_a`, `count_b`, `uncovered_a` and `uncovered_b` (int64), in voxels.
///
/// A distance or mean is 0 with no uncovered voxel. All are infinity if one mask is empty, and NaN if both are.
///
/// `map` may be NULL. Otherwise it has the shape of `a` and is int32 or float32. Each uncovered voxel gets the dilation
/// that reaches it, or -1 (infinity in float32) if the other mask is empty. All other voxels get 0.
///
/// On a GPU the call waits on the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_morphological_hausdorff(
    context: *const medvox_context,
    a: *const medvox_tensor,
    b: *const medvox_tensor,
    spatial_axes: i32,
    options: *const medvox_morphological_hausdorff_options,
    map: *const medvox_tensor,
    table: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("table", table)?;
        let (a, b) = (tensor::input("a", a)?, tensor::input("b", b)?);
        let map = tensor::optional_output("map", map, &[&a, &b])?;
        let axes = spacing::spatial_axes(spatial_axes)?;
        let options = read::morphological_hausdorff(options)?;
        let call = context::call(context, call)?;
        let table = call.progress.ending(ops::distances::morphological::table(&call, [a, b], axes, &options, map))?;
        args::give(place, medvox_table(table));
        Ok(())
    })
}
