//! Removing components from a label map, and filling its holes.

use crate::export;
use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::tensor::{self, medvox_tensor};
use crate::ffi::{args, options as read};
use crate::model::{Result, spacing};
use crate::ops::labels::clean_up::{self, Maps};

/// Options of `medvox_keep_largest`, `medvox_remove_small` and `medvox_fill_holes`.
#[repr(C)]
pub struct medvox_clean_up_options {
    pub struct_size: usize,
    /// A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26, but for holes 4 or 6.
    pub connectivity: i32,
    /// Must be 0.
    pub reserved: i32,
    /// `label_count` values. The labels that are cleaned. NULL: every label.
    pub labels: *const i64,
    pub label_count: usize,
}

unsafe fn maps<'a>(segmentation: *const medvox_tensor, out: *const medvox_tensor) -> Result<Maps<'a>> {
    // SAFETY: passed on from the caller. If the two are the same array, only the output is kept.
    unsafe {
        let (given, wanted) = (tensor::input("segmentation", segmentation)?, tensor::input("out", out)?);
        let segmentation = Some(given).filter(|given| given.identity() != wanted.identity());
        Ok(Maps { out: tensor::output("out", out, segmentation.as_ref().as_slice())?, segmentation })
    }
}

/// Keeps the `count` largest connected components of each label, and sets the others to 0. Among equals it keeps the
/// first in C order.
///
/// `segmentation` has `spatial_axes` axes, 2 or 3. `out` has its shape and type. It may be the very same array, which a
/// failure then leaves either as it was or complete. On a GPU the call waits on the stream for the components.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_keep_largest(
    context: *const medvox_context,
    segmentation: *const medvox_tensor,
    spatial_axes: i32,
    count: usize,
    options: *const medvox_clean_up_options,
    out: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, maps) = (context::call(context, call)?, maps(segmentation, out)?);
        let (axes, options) = (spacing::spatial_axes(spatial_axes)?, read::clean_up(options)?);
        call.progress.ending(clean_up::keep_largest(&call, maps, axes, count, &options))
    })
}

/// Sets each connected component whose volume is below `min_volume` to 0. With a NULL `spacing` that counts voxels.
///
/// The maps are as for `medvox_keep_largest`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_remove_small(
    context: *const medvox_context,
    segmentation: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    min_volume: f64,
    options: *const medvox_clean_up_options,
    out: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, maps) = (context::call(context, call)?, maps(segmentation, out)?);
        let (spacing, options) = (args::spacing(spatial_axes, spacing)?, read::clean_up(options)?);
        call.progress.ending(clean_up::remove_small(&call, maps, &spacing, min_volume, &options))
    })
}

/// Fills each connected component of 0 that does not reach the image's border and touches one label alone, with that
/// label. No labelled voxel changes.
///
/// The maps are as for `medvox_keep_largest`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_fill_holes(
    context: *const medvox_context,
    segmentation: *const medvox_tensor,
    spatial_axes: i32,
    options: *const medvox_clean_up_options,
    out: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, maps) = (context::call(context, call)?, maps(segmentation, out)?);
        let (axes, options) = (spacing::spatial_axes(spatial_axes)?, read::clean_up(options)?);
        call.progress.ending(clean_up::fill_holes(&call, maps, axes, &options))
    })
}
