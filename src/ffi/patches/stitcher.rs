//! The stitcher handle: a model's batches in, values or labels out.

use std::sync::{Mutex, MutexGuard, TryLockError};

use super::grid::medvox_grid;
use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::tensor::{self, medvox_tensor};
use crate::ffi::{args, options as read};
use crate::model::Result;
use crate::ops::patches::stitcher::Stitcher;
use crate::{error, export};

/// The blend of the patches, as from `medvox_grid_stitch`.
pub const MEDVOX_STITCHED_VALUES: i32 = 0;
/// The largest channel of that blend, as from `medvox_argmax`. A voxel that no patch covers gets 0.
pub const MEDVOX_STITCHED_LABELS: i32 = 1;

/// Takes a grid's patches batch by batch, and keeps count. One call may use it at a time.
pub struct medvox_stitcher(Mutex<Stitcher>);

/// Options of `medvox_stitcher_new`.
#[repr(C)]
pub struct medvox_stitcher_options {
    pub struct_size: usize,
    /// A `MEDVOX_BLEND_` value. How the patches that cover a voxel make its value.
    pub blend: i32,
    /// A `MEDVOX_STITCHED_` value. What is made of them.
    pub output: i32,
    /// The Gaussian's sigma, as a share of the patch's size on each axis. Default: 0.125.
    pub sigma: f64,
    /// The value of voxels that no patch covers.
    pub fill: f64,
    /// Added to `fill`, as in `medvox_pad_options`.
    pub fill_integer: i64,
}

/// It does not wait: batches from two threads would have no order, and a progress callback would wait for itself.
unsafe fn lock<'a>(stitcher: *const medvox_stitcher) -> Result<MutexGuard<'a, Stitcher>> {
    // SAFETY: null or a live handle.
    unsafe { args::required("stitcher", stitcher) }?.0.try_lock().map_err(|cause| match cause {
        TryLockError::WouldBlock => error!(Argument, "stitcher is in use by another call"),
        TryLockError::Poisoned(_) => error!(Internal, "a bug in medvox left a batch half added"),
    })
}

/// Makes a stitcher for the patches of `grid`, each with `channels` channels. Free it with `medvox_stitcher_free`. The
/// grid may be freed at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_stitcher_new(
    grid: *const medvox_grid,
    channels: usize,
    options: *const medvox_stitcher_options,
    stitcher: *mut *mut medvox_stitcher,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, grid) = (args::handle_output("stitcher", stitcher)?, args::required("grid", grid)?);
        args::give(
            place,
            medvox_stitcher(Mutex::new(Stitcher::new(grid.0.clone(), channels, &read::stitcher(options)?)?)),
        );
        Ok(())
    })
}

/// Adds the grid's next patches, of shape (N, C, patch...).
///
/// Every batch takes the same `out`, and runs on the same device, after the one before. For values, `out` is as for
/// `medvox_grid_stitch`, with a channel axis. For labels it has the grid's shape and an integer type. Each slab across
/// the first axis then becomes labels once its last patch has passed, and the stitcher holds the logits of only the
/// slabs that are open: one patch's depth, unless a patch starts before an earlier one on that axis.
///
/// A batch that is refused changes nothing. If a later batch than the first is cancelled or fails on the way, so does
/// every call after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_stitcher_add(
    context: *const medvox_context,
    stitcher: *mut medvox_stitcher,
    patches: *const medvox_tensor,
    out: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, patches) = (context::call(context, call)?, tensor::input("patches", patches)?);
        lock(stitcher)?.add(&call, &patches, tensor::output("out", out, &[&patches])?)
    })
}

/// Checks that every patch has been added, so that `out` is complete, and then frees the memory that the stitcher holds,
/// as `medvox_stitcher_free` would. If patches are missing, it fails and changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_stitcher_finish(
    stitcher: *mut medvox_stitcher,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, { lock(stitcher)?.finish() })
}

/// Frees a stitcher. On a GPU it first waits for its own work on the memory that it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_stitcher_free(stitcher: *mut medvox_stitcher) {
    // SAFETY: null, or a handle that the caller gives up.
    unsafe { args::free(stitcher) }
}
