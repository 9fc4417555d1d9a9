//! The exact distance transform.

use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::tensor::medvox_tensor;
use crate::ffi::{args, options as read, tensor};
use crate::{export, ops};

/// Options of `medvox_distance_transform`.
#[repr(C)]
pub struct medvox_distance_transform_options {
    pub struct_size: usize,
    /// A `MEDVOX_METRIC_` value. How a distance is measured.
    pub metric: i32,
    /// 1 to measure to the nearest voxel of the mask, rather than to the nearest outside it.
    pub to_mask: i32,
    /// 1 if `label` is set.
    pub has_label: i32,
    /// Must be 0.
    pub reserved: i32,
    /// The label whose voxels are the mask. Without one, it is every voxel that is not 0.
    pub label: i64,
}

/// Writes each voxel's exact distance to the nearest voxel outside a mask, between centres and in the spacing's unit.
/// Voxels outside the mask get 0. Only the array's own voxels count: with none to reach, every distance is infinity.
///
/// `labels` has `spatial_axes` axes, 2 or 3, whose lengths add up to less than 2^31 - 1. `spacing` holds one step for
/// each, or is NULL for steps of 1. `out` has the shape of `labels` and is float32 or float64; the arithmetic is in
/// double either way. The call is fastest when the two have their axes in the same order in memory. If it fails, `out`
/// may hold anything.
///
/// On device tensors the call only enqueues, unless `labels` is of a float type or uint64, whose values it must check.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_distance_transform(
    context: *const medvox_context,
    labels: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    options: *const medvox_distance_transform_options,
    out: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let labels = tensor::input("labels", labels)?;
        let out = tensor::output("out", out, &[&labels])?;
        let spacing = args::spacing(spatial_axes, spacing)?;
        let options = read::distance_transform(options)?;
        let call = context::call(context, call)?;
        call.progress.ending(ops::distances::transform::run(&call, &labels, &spacing, &options, out))
    })
}
