//! The voxels that each pair of labels shares.

use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::ffi::tensor::{self, medvox_tensor};
use crate::ffi::{args, options as read};
use crate::{export, ops};

/// Options of `medvox_overlaps`.
#[repr(C)]
pub struct medvox_overlaps_options {
    pub struct_size: usize,
    /// `ignore_count` values. Voxels where the reference holds one of these labels are not counted.
    pub ignore: *const i64,
    pub ignore_count: usize,
}

/// Counts the voxels of each pair of labels in two maps of one shape, with any number of axes.
///
/// There is a row for each pair that occurs, 0 included, ascending. The columns are `pred_label`, `ref_label` and
/// `count`, all int64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_overlaps(
    context: *const medvox_context,
    pred: *const medvox_tensor,
    reference: *const medvox_tensor,
    options: *const medvox_overlaps_options,
    table: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, call) = (args::handle_output("table", table)?, context::call(context, call)?);
        let maps = [tensor::input("pred", pred)?, tensor::input("reference", reference)?];
        let table = call.progress.ending(ops::distances::overlaps::table(&call, maps, &read::overlaps(options)?))?;
        args::give(place, medvox_table(table));
        Ok(())
    })
}
