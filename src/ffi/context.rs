//! Versions, the context, and the settings of one call.

use std::ffi::{c_char, c_void};

use super::status::{medvox_error, medvox_status};
use super::{args, options as read};
use crate::model::{Progress, Result};
use crate::ops::{Call, Context};
use crate::{export, gpu};

/// The ABI that this header describes. It rises when something is added; nothing is ever removed or changed.
pub const MEDVOX_ABI_VERSION: u32 = 4;

/// Run on the GPU that holds any of a call's tensors, else on the CPU.
pub const MEDVOX_DEVICE_AUTO: i32 = 0;
/// Run on the CPU. A device tensor is an error.
pub const MEDVOX_DEVICE_CPU: i32 = 1;
/// Run on the GPU `device_id`. Host tensors are copied there for the call.
pub const MEDVOX_DEVICE_CUDA: i32 = 2;

/// Worker threads and device scratch memory. Any number of threads may share one.
pub struct medvox_context(pub(super) Context);

/// Options of `medvox_context_new`.
#[repr(C)]
pub struct medvox_context_options {
    pub struct_size: usize,
    /// A `MEDVOX_DEVICE_` value. Where calls run.
    pub device: i32,
    /// The GPU's number, if `device` asks for one.
    pub device_id: i32,
    /// CPU threads for a call, the calling one included. 0: every core that the process may use.
    pub threads: usize,
    /// The most device memory that the context may hold. 0: no cap.
    pub max_device_bytes: usize,
}

/// Receives the share done, from 0 to 1, on the calling thread. A non-zero return cancels the call.
pub type medvox_progress = Option<unsafe extern "C" fn(data: *mut c_void, share: f64) -> i32>;

/// Settings of one call. NULL in its place means the default stream and no callback.
#[repr(C)]
pub struct medvox_call {
    pub struct_size: usize,
    /// The `cudaStream_t` or `CUstream` for GPU work. NULL: the legacy default stream.
    pub stream: *mut c_void,
    /// Called as each stage starts, and about every 20 ms within a stage on the CPU. A call that succeeds ends with
    /// 1. It must not throw.
    pub progress: medvox_progress,
    /// Passed to `progress`.
    pub progress_data: *mut c_void,
}

pub unsafe fn call<'a>(context: *const medvox_context, call: *const medvox_call) -> Result<Call<'a>> {
    // SAFETY: both are null or valid.
    unsafe {
        let context = &args::required("context", context)?.0;
        let stream = gpu::Stream(args::options("call", call)?.stream as usize);
        Ok(Call { context, stream, progress: progress(call)? })
    }
}

pub unsafe fn progress<'a>(call: *const medvox_call) -> Result<Progress<'a>> {
    // SAFETY: null or valid, and the callback may be called with its data until the export returns.
    unsafe {
        let medvox_call { progress, progress_data, .. } = args::options("call", call)?;
        Ok(progress.map(|report| Progress::new(move |share| report(progress_data, share) == 0)).unwrap_or_default())
    }
}

/// The library's `MEDVOX_ABI_VERSION`. A program works with any library whose value is at least its header's.
#[unsafe(no_mangle)]
pub extern "C" fn medvox_abi_version() -> u32 {
    MEDVOX_ABI_VERSION
}

/// The release as a static string, such as "1.0.0".
#[unsafe(no_mangle)]
pub extern "C" fn medvox_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The number of GPUs up to the last usable one: 0 without a driver, in a build without CUDA, or if the build has
/// kernels for no GPU here. If it lacks them only for an earlier GPU, that one is counted, but a context for it is
/// refused. To learn why a GPU is unusable, make a context with `MEDVOX_DEVICE_CUDA` and read the message.
#[unsafe(no_mangle)]
pub extern "C" fn medvox_gpu_count() -> i32 {
    std::panic::catch_unwind(gpu::device_count).unwrap_or(0) as i32
}

/// Makes a context, to be freed with `medvox_context_free`. Only `MEDVOX_DEVICE_CUDA` loads the CUDA driver here.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_context_new(
    options: *const medvox_context_options,
    context: *mut *mut medvox_context,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("context", context)?;
        args::give(place, medvox_context(Context::new(&read::context(options)?)?));
        Ok(())
    })
}

/// Stops the context's threads, waits for its GPU work, and frees its memory. No call may still be using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_context_free(context: *mut medvox_context) {
    // SAFETY: null, or a handle that the caller gives up.
    unsafe { args::free(context) }
}

/// The bytes of device memory that the context holds now; 0 for NULL. Between calls that is at most 256 MiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_context_device_bytes(context: *const medvox_context) -> usize {
    // SAFETY: null or a live handle.
    unsafe { context.as_ref() }.map_or(0, |context| context.0.scratch.bytes())
}

/// Gives back the device memory and pinned host memory that no running call uses, after waiting for the GPU work that
/// last used it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_context_release_memory(
    context: *const medvox_context,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, { args::required("context", context)?.0.scratch.release() })
}
