//! From a value for each class to a label map.

use crate::ffi::context::{self, medvox_call, medvox_context};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::tensor::{self, medvox_tensor};
use crate::{export, ops};

/// Writes the number of each voxel's largest channel. The first wins a tie, and NaN counts as the largest.
///
/// `logits` has any type, a channel axis, and then 1 to 3 more. `labels` has those, and an integer type that holds the
/// last channel's number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_argmax(
    context: *const medvox_context,
    logits: *const medvox_tensor,
    labels: *const medvox_tensor,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (call, logits) = (context::call(context, call)?, tensor::input("logits", logits)?);
        let labels = tensor::output("labels", labels, &[&logits])?;
        call.progress.ending(ops::patches::argmax::argmax(&call, &logits, labels))
    })
}
