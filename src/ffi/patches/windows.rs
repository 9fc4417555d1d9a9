//! The sliding windows of other tools.

use std::sync::Arc;

use super::grid::medvox_grid;
use crate::export;
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::{args, options as read};
use crate::model::patches::grid::{self, Grid};

/// As MONAI: the stride is rounded down, and the last window is moved back to end with the axis.
pub const MEDVOX_SLIDING_MONAI: i32 = 0;
/// As nnU-Net: the fewest windows that overlap by at least so much, spread evenly.
pub const MEDVOX_SLIDING_NNUNET: i32 = 1;

/// Options of `medvox_grid_windows`.
#[repr(C)]
pub struct medvox_windows_options {
    pub struct_size: usize,
    /// A `MEDVOX_SLIDING_` value. Whose windows they are.
    pub convention: i32,
    /// Must be 0.
    pub reserved: i32,
    /// One for each spatial axis. The share of a window that the next has too, from 0 to below 1. NULL: 0.5.
    pub overlap: *const f64,
}

/// As `medvox_grid_new`, with the windows that MONAI or nnU-Net would give a model, in the same order.
///
/// An axis that is shorter than the patch is padded on both sides, with the odd voxel at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_windows(
    spatial_axes: i32,
    shape: *const i64,
    patch: *const i64,
    options: *const medvox_windows_options,
    grid: *mut *mut medvox_grid,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, axes) = (args::handle_output("grid", grid)?, grid::spatial_axes(spatial_axes)?);
        let options = read::windows(options, axes)?;
        let made = Grid::windows(args::list("shape", shape, axes)?, args::list("patch", patch, axes)?, &options)?;
        args::give(place, medvox_grid(Arc::new(made)));
        Ok(())
    })
}
