//! The pad modes, and padding a whole array.

use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::tensor::{self, medvox_tensor};
use crate::ffi::{args, options as read};
use crate::{export, ops};

/// The fill.
pub const MEDVOX_PAD_CONSTANT: i32 = 0;
/// The nearest voxel: `a a | a b c | c c`.
pub const MEDVOX_PAD_EDGE: i32 = 1;
/// The image repeats: `b c | a b c | a b`.
pub const MEDVOX_PAD_WRAP: i32 = 2;
/// A mirror on the last voxel: `c b | a b c | b a`.
pub const MEDVOX_PAD_REFLECT: i32 = 3;
/// A mirror after the last voxel: `b a | a b c | c b`.
pub const MEDVOX_PAD_SYMMETRIC: i32 = 4;
/// The lowest value of each line. Only for padding a whole array on the CPU, as are the modes below.
pub const MEDVOX_PAD_MINIMUM: i32 = 5;
/// The highest value of each line.
pub const MEDVOX_PAD_MAXIMUM: i32 = 6;
/// The mean of each line. Integers round half to even.
pub const MEDVOX_PAD_MEAN: i32 = 7;
/// The median of each line. Integers round half to even.
pub const MEDVOX_PAD_MEDIAN: i32 = 8;
/// A straight line from the last voxel to the fill. Integers round down.
pub const MEDVOX_PAD_LINEAR_RAMP: i32 = 9;

/// Options of `medvox_pad`.
#[repr(C)]
pub struct medvox_pad_options {
    pub struct_size: usize,
    /// A `MEDVOX_PAD_` value. What lies outside the image.
    pub pad: i32,
    /// Must be 0.
    pub reserved: i32,
    /// For constant padding, and the end of a ramp. A float type rounds it. It is an error if that overflows, or if an
    /// integer type cannot hold it exactly.
    pub fill: f64,
    /// Added to `fill` without rounding, for the 64-bit integers that a double cannot hold.
    pub fill_integer: i64,
}

/// Pads a whole array of any rank, as `numpy.pad` does, at any width.
///
/// `before` has a width for each axis of `image`. `out` has the same rank and type, and what is left of its shape is the
/// width after. A negative width crops, except in the modes that compute their values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_pad(
    context: *const medvox_context,
    image: *const medvox_tensor,
    before: *const i64,
    options: *const medvox_pad_options,
    out: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, image) = (context::call(context, call)?, tensor::input("image", image)?);
        let (before, options) = (args::list("before", before, image.rank())?, read::pad(options)?);
        call.progress.ending(ops::patches::pad::pad(
            &call,
            &image,
            before,
            &options,
            tensor::output("out", out, &[&image])?,
        ))
    })
}
