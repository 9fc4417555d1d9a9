//! What a grid does with voxels: extract, score, stitch and write back.

use super::grid::{list_output, medvox_grid};
use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::tensor::{self, medvox_tensor};
use crate::ffi::{args, options as read};
use crate::{ensure, export, ops};

/// The sum over all channels and voxels of the patch, padding included. Integers add up exactly, floats as doubles.
pub const MEDVOX_SCORE_SUM: i32 = 0;
/// The share of the patch's elements that lie in the image and are not 0. The pad mode and fill play no part.
pub const MEDVOX_SCORE_FOREGROUND: i32 = 1;

/// The mean of the patches that cover a voxel.
pub const MEDVOX_BLEND_MEAN: i32 = 0;
/// Their mean, weighted by a Gaussian round the centre of each.
pub const MEDVOX_BLEND_GAUSSIAN: i32 = 1;
/// The one whose centre is nearest, in voxels; the earliest of equals.
pub const MEDVOX_BLEND_CROP: i32 = 2;
/// The Gaussian of MONAI's sliding windows, whose weights are at least 0.001.
pub const MEDVOX_BLEND_MONAI: i32 = 3;
/// The Gaussian of nnU-Net. Its peak is 10, at half the size rounded down. Its weights are rounded to float16, and those
/// that become 0 take the least of the others.
pub const MEDVOX_BLEND_NNUNET: i32 = 4;

/// Options of `medvox_grid_extract`.
#[repr(C)]
pub struct medvox_extract_options {
    pub struct_size: usize,
    /// A `MEDVOX_PAD_` value. What lies outside the image: any mode that does not compute its values.
    pub pad: i32,
    /// 1 if `first` is set.
    pub has_first: i32,
    /// Makes `patches` a batch: as many as it holds, from this index of the grid. Must be 0 without `has_first`.
    pub first: usize,
    /// For constant padding and for fillers. It is not clipped or scaled.
    pub fill: f64,
    /// Added to `fill`, as in `medvox_pad_options`.
    pub fill_integer: i64,
    /// 1 to let the patches have another type than the image.
    pub convert: i32,
    /// Must be 0.
    pub reserved: i32,
    /// `clip_count` pairs. The lowest and highest value that a voxel keeps: none, one pair, or one for each channel.
    pub clip: *const f64,
    pub clip_count: usize,
    /// `subtract_count` values. What is subtracted after that: nothing, one value, or one for each channel.
    pub subtract: *const f64,
    pub subtract_count: usize,
    /// `divide_count` values. What the rest is divided by: nothing, one value, or one for each channel.
    pub divide: *const f64,
    pub divide_count: usize,
}

/// Options of `medvox_grid_score`.
#[repr(C)]
pub struct medvox_score_options {
    pub struct_size: usize,
    /// A `MEDVOX_SCORE_` value. What is measured of each patch.
    pub score: i32,
    /// A `MEDVOX_PAD_` value. What lies outside the image: any mode that does not compute its values.
    pub pad: i32,
    /// For constant padding and for fillers.
    pub fill: f64,
    /// Added to `fill`, as in `medvox_pad_options`.
    pub fill_integer: i64,
}

/// Options of `medvox_grid_stitch`.
#[repr(C)]
pub struct medvox_stitch_options {
    pub struct_size: usize,
    /// A `MEDVOX_BLEND_` value. How the patches that cover a voxel make its value.
    pub blend: i32,
    /// 1 if `first` is set.
    pub has_first: i32,
    /// Makes `patches` a batch: as many as it holds, from this index of the grid. Must be 0 without `has_first`.
    pub first: usize,
    /// The Gaussian's sigma, as a share of the patch's size on each axis. Default: 0.125.
    pub sigma: f64,
    /// For voxels that no patch covers.
    pub fill: f64,
    /// Added to `fill`, as in `medvox_pad_options`.
    pub fill_integer: i64,
}

/// Options of `medvox_grid_write_back`.
#[repr(C)]
pub struct medvox_write_back_options {
    pub struct_size: usize,
    /// Must be 0.
    pub reserved: i32,
    /// 1 if `first` is set.
    pub has_first: i32,
    /// Makes `patches` a batch: as many as it holds, from this index of the grid. Must be 0 without `has_first`.
    pub first: usize,
}

/// Copies the patches of `image` into `patches`, with no padded copy of the image.
///
/// `image` has the grid's shape, or a channel axis C before it. `patches` has the same type, any strides, and the shape
/// (N, patch...) or (N, C, patch...). For chosen patches, make a grid of them with `medvox_grid_subset`.
///
/// The options can clip, subtract, divide and change the type in the same pass. The arithmetic is in float32 if both
/// types fit that, and otherwise in float64. Patches of an integer type must be able to hold every result exactly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_extract(
    context: *const medvox_context,
    grid: *const medvox_grid,
    image: *const medvox_tensor,
    options: *const medvox_extract_options,
    patches: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, grid) = (context::call(context, call)?, &args::required("grid", grid)?.0);
        let (image, options) = (tensor::input("image", image)?, read::extract(options)?);
        call.progress.ending(ops::patches::patch::extract(
            &call,
            grid,
            &image,
            &options,
            tensor::output("patches", patches, &[&image])?,
        ))
    })
}

/// Scores each patch of `image` without extracting it. `image` is as for `medvox_grid_extract`.
///
/// `scores` is in host memory, and `score_count` is the grid's count. On a GPU the call waits for the stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_score(
    context: *const medvox_context,
    grid: *const medvox_grid,
    image: *const medvox_tensor,
    options: *const medvox_score_options,
    scores: *mut f64,
    score_count: usize,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, grid) = (context::call(context, call)?, &args::required("grid", grid)?.0);
        let (image, options) = (tensor::input("image", image)?, read::score(options)?);
        let (span, start) = (image.span(), scores as usize);
        let apart = span.end <= start || start.saturating_add(score_count.saturating_mul(8)) <= span.start;
        ensure!(apart || score_count == 0, Layout, "scores overlaps image in memory");
        call.progress.ending(ops::patches::patch::score(
            &call,
            grid,
            &image,
            &options,
            list_output("scores", scores, score_count)?,
        ))
    })
}

/// Blends `patches`, of shape (N, patch...) or (N, C, patch...), into `out`, of the grid's shape or (C, shape...).
///
/// `out` is float32 or float64; for `MEDVOX_BLEND_CROP` it has the patches' type. Padding and fillers are left out.
/// Where all of a voxel's patches agree, it gets exactly their value.
///
/// To stitch batch by batch, pass the batches in order with the same `out` and options. The batch with `first` 0 writes
/// all of `out`. After each, `out` is the blend of the patches so far; after the last it equals a single call's, bit for bit.
/// No call can see what came before it, so batches that are out of order, repeated or left out give wrong voxels and
/// no error. A `medvox_stitcher` keeps count of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_stitch(
    context: *const medvox_context,
    grid: *const medvox_grid,
    patches: *const medvox_tensor,
    options: *const medvox_stitch_options,
    out: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, grid) = (context::call(context, call)?, &args::required("grid", grid)?.0);
        let (patches, options) = (tensor::input("patches", patches)?, read::stitch(options)?);
        call.progress.ending(ops::patches::stitch::stitch(
            &call,
            grid,
            &patches,
            &options,
            tensor::output("out", out, &[&patches])?,
        ))
    })
}

/// Writes `patches` over their places in `image`: the reverse of `medvox_grid_extract`, with the same shapes and types.
///
/// Where patches overlap, the last wins. Padding and fillers are left out, and other voxels keep their values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_grid_write_back(
    context: *const medvox_context,
    grid: *const medvox_grid,
    patches: *const medvox_tensor,
    options: *const medvox_write_back_options,
    image: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, grid) = (context::call(context, call)?, &args::required("grid", grid)?.0);
        let (patches, options) = (tensor::input("patches", patches)?, read::write_back(options)?);
        call.progress.ending(ops::patches::stitch::write_back(
            &call,
            grid,
            &patches,
            &options,
            tensor::output("image", image, &[&patches])?,
        ))
    })
}
