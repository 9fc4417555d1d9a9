//! The grid handle: where patches lie, and which of them are kept.

use std::sync::Arc;

use crate::export;
use crate::ffi::context::{self, medvox_call};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::{args, options as read};
use crate::model::Progress;
use crate::model::patches::grid::{self, Axis, Grid};
use crate::model::{Result, alloc};

/// The fewest patches that reach the end of the axis. The last may need padding.
pub const MEDVOX_BORDER_PAD: i32 = 0;
/// Only patches that end inside the axis.
pub const MEDVOX_BORDER_DROP: i32 = 1;
/// The last patch is moved back to end with the axis. A patch longer than its axis starts at 0 and is padded.
pub const MEDVOX_BORDER_SHIFT: i32 = 2;
/// Every patch that starts before the end of the axis, as in MONAI with padding.
pub const MEDVOX_BORDER_TRAILING: i32 = 3;

/// The index of a filler: a patch that lies nowhere and holds only the fill.
pub const MEDVOX_FILLER: i64 = -1;

/// Keep the grid's order.
pub const MEDVOX_ORDER_GRID: i32 = 0;
/// The lowest score first. Ties keep the grid's order, and NaN comes last.
pub const MEDVOX_ORDER_LOWEST: i32 = 1;
/// The highest score first. Ties keep the grid's order, and NaN comes last.
pub const MEDVOX_ORDER_HIGHEST: i32 = 2;
/// A shuffle that depends on `seed` alone.
pub const MEDVOX_ORDER_RANDOM: i32 = 3;

/// An immutable list of patches of one size, for images of one shape.
pub struct medvox_grid(pub(super) Arc<Grid>);

/// Options of `medvox_grid_new`. Any list may be NULL.
#[repr(C)]
pub struct medvox_grid_options {
    pub struct_size: usize,
    /// A `MEDVOX_BORDER_` value. How the patches meet the end of each axis.
    pub border: i32,
    /// Must be 0.
    pub reserved: i32,
    /// One for each spatial axis. From one start to the next, at least 1. NULL: the patch's size less the overlap.
    pub stride: *const i64,
    /// One for each spatial axis. In place of `stride`, which becomes `size * (1 - overlap_fraction)`, rounded half to
    /// even, less `overlap_voxels`. A share below 1 leaves a stride of at least 1, as does a patch of one voxel.
    pub overlap_fraction: *const f64,
    /// One for each spatial axis. See `overlap_fraction`. A negative overlap leaves gaps.
    pub overlap_voxels: *const i64,
    /// One for each spatial axis. The first start, which may be negative. NULL: 0.
    pub offset: *const i64,
    /// One for each spatial axis. If given, each offset is drawn from `offset` to this, both included.
    pub max_offset: *const i64,
    /// For `max_offset`. A seed gives the same draws on every platform and in every version.
    pub seed: u64,
}

/// Options of `medvox_grid_select`.
#[repr(C)]
pub struct medvox_select_options {
    pub struct_size: usize,
    /// 1 if `below` is set.
    pub has_below: i32,
    /// 1 if `above` is set.
    pub has_above: i32,
    /// Keeps only the scores that are strictly under this.
    pub below: f64,
    /// Keeps only the scores that are strictly over this.
    pub above: f64,
    /// A `MEDVOX_ORDER_` value. The order of the patches that are kept.
    pub order: i32,
    /// 1 if `count` is set.
    pub has_count: i32,
    /// Keeps only so many, the first in that order.
    pub count: usize,
    /// 1 to append fillers until there are `count` patches.
    pub fill_up: i32,
    /// Must be 0.
    pub reserved: i32,
    /// For the random order. A seed gives the same draws on every platform and in every version.
    pub seed: u64,
}

/// As `args::list`, for values that the call writes.
pub(super) unsafe fn list_output<'a, T>(name: &str, pointer: *mut T, count: usize) -> Result<&'a mut [T]> {
    // SAFETY: `list` checked the pointer and the count; the values are plain numbers, and are zeroed before any is read.
    unsafe {
        if args::list(name, pointer.cast::<std::mem::MaybeUninit<T>>(), count)?.is_empty() {
            return Ok(&mut []);
        }
        pointer.write_bytes(0, count);
        Ok(std::slice::from_raw_parts_mut(pointer, count))
    }
}

/// Makes a regular grid for images of `shape`, to be freed with `medvox_grid_free`. Its memory does not grow with its size.
///
/// `spatial_axes` is 1, 2 or 3, and `shape` and `patch` have that many values. A patch size of 0 takes the whole axis.
/// Patches are in C order: the last axis is fastest. A grid may be empty. Lengths and starts lie within 2^48 of 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_new(
    spatial_axes: i32,
    shape: *const i64,
    patch: *const i64,
    options: *const medvox_grid_options,
    grid: *mut *mut medvox_grid,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("grid", grid)?;
        let axes = grid::spatial_axes(spatial_axes)?;
        let options = read::grid(options, axes)?;
        let made = Grid::regular(args::list("shape", shape, axes)?, args::list("patch", patch, axes)?, &options)?;
        args::give(place, medvox_grid(Arc::new(made)));
        Ok(())
    })
}

/// As `medvox_grid_new`, with patches at the caller's `locations`: `count` rows of `spatial_axes` starts. They may lie
/// anywhere, also outside the image.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_new_at(
    spatial_axes: i32,
    shape: *const i64,
    patch: *const i64,
    locations: *const i64,
    count: usize,
    grid: *mut *mut medvox_grid,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, axes) = (args::handle_output("grid", grid)?, grid::spatial_axes(spatial_axes)?);
        let locations = args::list("locations", locations, alloc::product("locations", &[count, axes])?)?;
        let made = Grid::listed(args::list("shape", shape, axes)?, args::list("patch", patch, axes)?, locations)?;
        args::give(place, medvox_grid(Arc::new(made)));
        Ok(())
    })
}

/// Makes a new grid of the patches at `indices`, in that order. An index may repeat, or be `MEDVOX_FILLER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_subset(
    grid: *const medvox_grid,
    indices: *const i64,
    count: usize,
    subset: *mut *mut medvox_grid,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("subset", subset)?;
        let (grid, indices) = (&args::required("grid", grid)?.0, args::list("indices", indices, count)?);
        args::give(place, medvox_grid(Arc::new(grid.subset(Progress::default().stage(), indices)?)));
        Ok(())
    })
}

/// Makes a new grid of the patches that pass the thresholds, put in order and cut to a count. Extracting an image and
/// its labels with that one grid keeps them together.
///
/// `scores` has a value for each patch, from `medvox_grid_score` or from anywhere else. It may be NULL, with a count of
/// 0, if no threshold or order needs it. The fillers of `grid` are never kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_select(
    grid: *const medvox_grid,
    scores: *const f64,
    score_count: usize,
    options: *const medvox_select_options,
    selected: *mut *mut medvox_grid,
    error: *mut medvox_error,
) -> medvox_status {
    // SAFETY: passed on from the caller.
    unsafe { medvox_grid_select_with(grid, scores, score_count, options, selected, std::ptr::null(), error) }
}

/// As `medvox_grid_select`, with progress. Millions of scores take seconds. The call's stream is not used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_select_with(
    grid: *const medvox_grid,
    scores: *const f64,
    score_count: usize,
    options: *const medvox_select_options,
    selected: *mut *mut medvox_grid,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, options) = (args::handle_output("selected", selected)?, read::select(options)?);
        let (scores, progress) = (args::optional_list("scores", scores, score_count)?, context::progress(call)?);
        let chosen = options.apply(progress.stage(), &args::required("grid", grid)?.0, scores);
        args::give(place, medvox_grid(Arc::new(progress.ending(chosen)?)));
        Ok(())
    })
}

/// Frees a grid. Work that is enqueued with it, and grids made from it, are not affected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_free(grid: *mut medvox_grid) {
    // SAFETY: null, or a handle that the caller gives up.
    unsafe { args::free(grid) }
}

/// The number of patches, fillers included; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_count(grid: *const medvox_grid) -> usize {
    // SAFETY: null or a live handle.
    unsafe { grid.as_ref() }.map_or(0, |grid| grid.0.count())
}

/// The number of spatial axes; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_spatial_axes(grid: *const medvox_grid) -> i32 {
    // SAFETY: null or a live handle.
    unsafe { grid.as_ref() }.map_or(0, |grid| grid.0.shape().len() as i32)
}

/// Writes one value per spatial axis to each list that is not NULL: the image's shape, the patch's size with 0 resolved,
/// and the stride and offset in use. The last two are 0 for a grid that is not from `medvox_grid_new`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_geometry(
    grid: *const medvox_grid,
    shape: *mut i64,
    patch: *mut i64,
    stride: *mut i64,
    offset: *mut i64,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let grid = &args::required("grid", grid)?.0;
        let lists = [("shape", shape), ("patch", patch), ("stride", stride), ("offset", offset)];
        for (which, (name, list)) in lists.into_iter().enumerate().filter(|(_, list)| !list.1.is_null()) {
            for (axis, value) in list_output(name, list, grid.shape().len())?.iter_mut().enumerate() {
                let Axis { stride, offset, .. } = grid.axes().map_or_else(Axis::default, |axes| axes[axis]);
                *value = [grid.shape()[axis] as i64, grid.patch()[axis] as i64, stride, offset][which];
            }
        }
        Ok(())
    })
}

/// Describes `count` patches from index `first`. Each output is NULL, or has a row for each patch:
///
/// - `locations`: the start on each spatial axis. A filler has 0.
/// - `valid`: on each spatial axis a start and a stop, counted from the patch's corner, of the part that is not padding.
///   It is empty for a filler.
/// - `indices`: one value, the patch's index in the grid that it was taken from (else its own), or `MEDVOX_FILLER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_locations(
    grid: *const medvox_grid,
    first: usize,
    count: usize,
    locations: *mut i64,
    valid: *mut i64,
    indices: *mut i64,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let grid = &args::required("grid", grid)?.0;
        let (range, axes) = (grid.range(first, count)?, grid.shape().len());
        write_rows("locations", locations, &[count, axes], range.clone().flat_map(|patch| grid.location(patch)))?;
        write_rows("valid", valid, &[count, axes, 2], range.clone().flat_map(|patch| grid.valid(patch).flatten()))?;
        write_rows("indices", indices, &[count], range.map(|patch| grid.index(patch)))
    })
}

pub(super) unsafe fn write_rows(
    name: &str,
    out: *mut i64,
    shape: &[usize],
    values: impl Iterator<Item = i64>,
) -> Result<()> {
    if !out.is_null() {
        // SAFETY: not null, so writable for that shape.
        let out = unsafe { list_output(name, out, alloc::product(name, shape)?) }?;
        out.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
    }
    Ok(())
}
