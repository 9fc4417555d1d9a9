//! Connected components.

use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::ffi::tensor::medvox_tensor;
use crate::ffi::{args, options as read, tensor};
use crate::{export, ops};

/// Options of `medvox_components`.
#[repr(C)]
pub struct medvox_components_options {
    pub struct_size: usize,
    /// A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
    pub connectivity: i32,
    /// 1 to give label 0 components too.
    pub background: i32,
    /// 1 if `ignore` is set.
    pub has_ignore: i32,
    /// Must be 0.
    pub reserved: i32,
    /// A label whose voxels belong to no component.
    pub ignore: i64,
}

/// Finds the connected components of every label: the largest sets of voxels of one label that neighbours link.
///
/// `labels` has `spatial_axes` axes, 2 or 3. `spacing` holds one step for each, or is NULL for steps of 1.
///
/// `*table` gets one row for each component, in the C order of the components' first voxels, whatever the strides.
/// Free it with `medvox_table_free`. Its columns are `label`, `component` (the row's number, from 1), `count`, `volume`
/// (the only double), and the box as `start_0`, `start_1`... and `stop_0`, `stop_1`..., with the stops exclusive.
///
/// `map` may be NULL. Otherwise it has the shape of `labels` and any integer type, and each voxel gets its `component`,
/// or 0 if it is in none. If the type cannot hold the last number, the call fails with `MEDVOX_ERROR_OVERFLOW` and
/// leaves `map` as it was.
///
/// On a GPU the call waits on the stream for the table. A `map` in device memory is written by work enqueued after that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_components(
    context: *const medvox_context,
    labels: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    options: *const medvox_components_options,
    map: *const medvox_tensor,
    table: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("table", table)?;
        let labels = tensor::input("labels", labels)?;
        let map = tensor::optional_output("map", map, &[&labels])?;
        let spacing = args::spacing(spatial_axes, spacing)?;
        let options = read::components(options)?;
        let call = context::call(context, call)?;
        let table = call.progress.ending(ops::labels::components::table(&call, &labels, &spacing, &options, map))?;
        args::give(place, medvox_table(table));
        Ok(())
    })
}
