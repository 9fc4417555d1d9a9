//! Statuses, messages, and the guard round every export.

use std::ffi::{CStr, c_char};
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::model::error::catch_panic;
use crate::model::{Result, Status};

/// `MEDVOX_OK`, or why a call failed. Later versions may add values.
pub type medvox_status = i32;

/// Success.
pub const MEDVOX_OK: medvox_status = 0;
/// A required pointer is null.
pub const MEDVOX_ERROR_NULL_POINTER: medvox_status = 1;
/// A rank or shape is wrong, or two shapes disagree.
pub const MEDVOX_ERROR_SHAPE: medvox_status = 2;
/// An element type is unknown, or wrong for its argument.
pub const MEDVOX_ERROR_TYPE: medvox_status = 3;
/// A label map holds a value that is not a whole number within int64.
pub const MEDVOX_ERROR_LABEL: medvox_status = 4;
/// A spacing is zero, negative or not finite.
pub const MEDVOX_ERROR_SPACING: medvox_status = 5;
/// A size overflows, or passes a documented limit.
pub const MEDVOX_ERROR_OVERFLOW: medvox_status = 6;
/// Any other argument or option has a value that is not allowed.
pub const MEDVOX_ERROR_ARGUMENT: medvox_status = 7;
/// A `struct_size` is invalid, or the struct sets a field that this version does not know.
pub const MEDVOX_ERROR_STRUCT_SIZE: medvox_status = 8;
/// A tensor is misaligned, or an output overlaps itself or another tensor.
pub const MEDVOX_ERROR_LAYOUT: medvox_status = 9;
/// A tensor is not where it claims to be, or not where the call can use it.
pub const MEDVOX_ERROR_DEVICE: medvox_status = 10;
/// The GPU cannot be used: there is none, or no fitting driver or kernel.
pub const MEDVOX_ERROR_NO_GPU: medvox_status = 11;
/// A CUDA driver call failed. The context can still be used.
pub const MEDVOX_ERROR_DRIVER: medvox_status = 12;
/// The GPU cannot be used again in this process.
pub const MEDVOX_ERROR_DEVICE_LOST: medvox_status = 13;
/// Host memory, device memory or the context's `max_device_bytes` ran out.
pub const MEDVOX_ERROR_OUT_OF_MEMORY: medvox_status = 14;
/// The progress callback returned non-zero.
pub const MEDVOX_ERROR_CANCELLED: medvox_status = 15;
/// Serialised bytes are damaged, or from a later version.
pub const MEDVOX_ERROR_FORMAT: medvox_status = 16;
/// A bug in medvox. The process is unharmed.
pub const MEDVOX_ERROR_INTERNAL: medvox_status = 17;

/// Room for the message of a failed call. The caller owns it.
#[repr(C)]
pub struct medvox_error {
    /// UTF-8, ending in a zero byte. Empty after a call that succeeded.
    pub message: [c_char; 512],
}

const STATUSES: [(Status, medvox_status, &CStr); 17] = [
    (Status::NullPointer, MEDVOX_ERROR_NULL_POINTER, c"null_pointer"),
    (Status::Shape, MEDVOX_ERROR_SHAPE, c"shape"),
    (Status::Type, MEDVOX_ERROR_TYPE, c"type"),
    (Status::Label, MEDVOX_ERROR_LABEL, c"label"),
    (Status::Spacing, MEDVOX_ERROR_SPACING, c"spacing"),
    (Status::Overflow, MEDVOX_ERROR_OVERFLOW, c"overflow"),
    (Status::Argument, MEDVOX_ERROR_ARGUMENT, c"argument"),
    (Status::StructSize, MEDVOX_ERROR_STRUCT_SIZE, c"struct_size"),
    (Status::Layout, MEDVOX_ERROR_LAYOUT, c"layout"),
    (Status::Device, MEDVOX_ERROR_DEVICE, c"device"),
    (Status::NoGpu, MEDVOX_ERROR_NO_GPU, c"no_gpu"),
    (Status::Driver, MEDVOX_ERROR_DRIVER, c"driver"),
    (Status::DeviceLost, MEDVOX_ERROR_DEVICE_LOST, c"device_lost"),
    (Status::OutOfMemory, MEDVOX_ERROR_OUT_OF_MEMORY, c"out_of_memory"),
    (Status::Cancelled, MEDVOX_ERROR_CANCELLED, c"cancelled"),
    (Status::Format, MEDVOX_ERROR_FORMAT, c"format"),
    (Status::Internal, MEDVOX_ERROR_INTERNAL, c"internal"),
];

/// The status's name as a static string, such as "ok" or "null_pointer"; "unknown" for any other number.
#[unsafe(no_mangle)]
pub extern "C" fn medvox_status_name(status: medvox_status) -> *const c_char {
    let known = STATUSES.iter().find(|entry| entry.1 == status).map(|entry| entry.2);
    known.unwrap_or(if status == MEDVOX_OK { c"ok" } else { c"unknown" }).as_ptr()
}

/// Keeps a panic's report off stderr. A shared library has its own copy of the hook, so a Rust host keeps its own.
fn silence_panics() {
    static SILENCED: AtomicBool = AtomicBool::new(false);
    if !cfg!(any(test, debug_assertions)) && !SILENCED.load(Ordering::Relaxed) && !std::thread::panicking() {
        panic::set_hook(Box::new(|_| {}));
        SILENCED.store(true, Ordering::Relaxed);
    }
}

/// Runs an export's body, and turns its error or panic into a status and a message.
///
/// # Safety
/// `error` is null or writable.
pub unsafe fn guard(error: *mut medvox_error, body: impl FnOnce() -> Result<()>) -> medvox_status {
    silence_panics();
    let outcome = catch_panic(body);
    // SAFETY: passed on from the caller.
    unsafe { report(error, outcome) }
}

unsafe fn report(error: *mut medvox_error, outcome: Result<()>) -> medvox_status {
    if !error.is_null() {
        let message = outcome.as_ref().map_or_else(|failure| failure.message.as_str(), |()| "");
        let fits = (0..size_of::<medvox_error>().min(message.len() + 1)).rfind(|&end| message.is_char_boundary(end));
        let length = fits.unwrap_or(0);
        // SAFETY: `error` is writable, and `length` leaves room for the zero byte.
        unsafe {
            error.cast::<u8>().copy_from_nonoverlapping(message.as_ptr(), length);
            error.cast::<u8>().add(length).write(0);
        }
    }
    let code = |status| STATUSES.iter().find(|entry| entry.0 == status).map_or(MEDVOX_ERROR_INTERNAL, |entry| entry.1);
    outcome.map_or_else(|failure| code(failure.status), |()| MEDVOX_OK)
}

/// The body of an export that returns a status: [`guard`], with the header's pointer rules assumed throughout.
#[doc(hidden)]
#[macro_export]
macro_rules! export {
    ($error:expr, $body:block) => {{
        // SAFETY: the caller keeps the header's rules: each pointer is null, or valid for the length of the call.
        #[allow(clippy::macro_metavars_in_unsafe)]
        unsafe {
            $crate::ffi::status::guard($error, || $body)
        }
    }};
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;
    use crate::cpu::{Pool, Workers};
    use crate::error;
    use crate::model::Progress;

    #[test]
    fn a_panic_on_a_worker_thread_becomes_a_status() {
        let (pool, progress, caller) = (Pool::new(2), Progress::default(), std::thread::current().id());
        let (workers, both_working) = (Workers::new(&pool, &progress), Barrier::new(2));
        let mut error = medvox_error { message: [0; 512] };
        let status = export!(&mut error, {
            workers.for_each(0..2, |_| {
                both_working.wait();
                assert!(std::thread::current().id() == caller, "planted");
                Ok(())
            })
        });
        assert_eq!(status, MEDVOX_ERROR_INTERNAL);
        assert!(bytemuck::cast_slice::<_, u8>(&error.message).starts_with(b"a bug in medvox: planted\0"));
        assert_eq!(workers.map(0..3, Ok), Ok(vec![0, 1, 2]));
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let mut error = medvox_error { message: [1; 512] };
        assert_eq!(export!(&mut error, { Err(error!(Shape, "{}", "é".repeat(300))) }), MEDVOX_ERROR_SHAPE);
        let message = CStr::from_bytes_until_nul(bytemuck::cast_slice(&error.message)).unwrap();
        assert_eq!(message.to_str(), Ok("é".repeat(255).as_str()));
    }
}
