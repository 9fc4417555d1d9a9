//! The shape of each structure.

use std::ffi::c_char;

use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::ffi::tensor::{self, medvox_tensor};
use crate::ffi::{args, options as read};
use crate::{export, ops};

/// Options of `medvox_label_shapes`.
#[repr(C)]
pub struct medvox_label_shapes_options {
    pub struct_size: usize,
    /// `label_count` values. The rows, in order, whether the map holds them or not. NULL: each label that it holds, but 0.
    pub labels: *const i64,
    pub label_count: usize,
    /// `region_count` values. They cut `labels` into consecutive regions. Each row is then the union of a region's labels,
    /// and its `label` is the region's position, from 0. NULL: no regions.
    pub region_sizes: *const usize,
    /// NULL, or a name for each region, which fills the column `region`.
    pub region_names: *const *const c_char,
    pub region_count: usize,
    /// 1 to give a row to each connected component, in place of each label or region.
    pub components: i32,
    /// For components, a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
    pub connectivity: i32,
    /// 1 to add the column `diameter`.
    pub diameter: i32,
    /// 1 if `slice_axis` is set.
    pub has_slice_axis: i32,
    /// Adds the column `slice_diameter`, for the slices across this axis of a 3D map. Must be 0 without `has_slice_axis`.
    pub slice_axis: i32,
    /// Must be 0.
    pub reserved: i32,
}

/// Measures the size and shape of each structure of a map that has `spatial_axes` axes, 2 or 3. `spacing` may be NULL,
/// for steps of 1.
///
/// Integer columns: `label`, `component` if asked for, `count`, and the box as `start_i` and `stop_i`. Floating-point
/// columns, as the Image Biomarker Standardisation Initiative defines them:
///
/// - `volume` of the voxels; `mesh_volume` and `area` of their marching-cubes mesh; and `sphericity`.
/// - `axis_major`, `axis_minor` and `axis_least`; `elongation` (minor over major) and `flatness` (least over major).
/// - `diameter`: the largest distance between two vertices of the mesh. `slice_diameter`: the same within one slice.
/// - `centroid_i`, in voxel indices.
///
/// In 2D a volume is an area, an area is a perimeter, and `axis_least` and `flatness` are NaN. A single voxel has axes of
/// 0, and NaN for their ratios. An absent label or region has a count, volumes and area of 0, an empty box, and else NaN.
/// Components are numbered from 1 as by `medvox_components`, or within each row if `labels` is given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_label_shapes(
    context: *const medvox_context,
    labels: *const medvox_tensor,
    spatial_axes: i32,
    spacing: *const f64,
    options: *const medvox_label_shapes_options,
    table: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, call) = (args::handle_output("table", table)?, context::call(context, call)?);
        let (labels, spacing) = (tensor::input("labels", labels)?, args::spacing(spatial_axes, spacing)?);
        let table = ops::stats::shapes::table(&call, &labels, spacing, &read::label_shapes(options)?);
        args::give(place, medvox_table(call.progress.ending(table)?));
        Ok(())
    })
}
