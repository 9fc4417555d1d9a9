//! Patches that are drawn by class.

use std::sync::Arc;

use super::grid::{medvox_grid, write_rows};
use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::tensor::{self, medvox_tensor};
use crate::ffi::{args, options as read};
use crate::model::patches::grid;
use crate::{export, ops};

/// Options of `medvox_grid_sample`.
#[repr(C)]
pub struct medvox_sample_options {
    pub struct_size: usize,
    /// `weight_count` values. The weight of each of `weight_labels`; any other label is never drawn. NULL: there are two
    /// classes of equal weight, 0 and not 0.
    pub weights: *const f64,
    /// `weight_count` values. The labels that have `weights`. NULL: there are no weights.
    pub weight_labels: *const i64,
    pub weight_count: usize,
    /// A seed gives the same draws on every platform, on both back ends and in every version.
    pub seed: u64,
}

/// Makes a grid of `count` patches round voxels of `labels`, to be freed with `medvox_grid_free`.
///
/// Each draw takes a class by weight among those that are present, and then one of its voxels. The patch starts half its
/// size before that, rounded down, and is moved into the image. One that is longer than its axis starts at 0.
///
/// `labels` has `spatial_axes` axes, from 1 to 3, and `patch` that many values. `centres` is NULL, or gets a row of
/// `spatial_axes` indices for each voxel that was drawn. On a GPU the call waits for the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_sample(
    context: *const medvox_context,
    labels: *const medvox_tensor,
    spatial_axes: i32,
    patch: *const i64,
    count: usize,
    options: *const medvox_sample_options,
    centres: *mut i64,
    grid: *mut *mut medvox_grid,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, call) = (args::handle_output("grid", grid)?, context::call(context, call)?);
        let patch = args::list("patch", patch, grid::spatial_axes(spatial_axes)?)?;
        let (labels, options) = (tensor::input("labels", labels)?, read::sample(options)?);
        let (made, drawn) =
            call.progress.ending(ops::patches::sample::sample(&call, &labels, patch, count, &options))?;
        write_rows("centres", centres, &[drawn.len()], drawn.into_iter())?;
        args::give(place, medvox_grid(Arc::new(made)));
        Ok(())
    })
}
