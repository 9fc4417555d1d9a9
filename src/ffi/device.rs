//! Device memory and streams, for callers without a CUDA toolkit. None of this belongs to a context.

use std::ffi::c_void;

use super::args;
use super::context::medvox_call;
use super::status::{medvox_error, medvox_status};
use super::tensor::{MEDVOX_MEMORY_CUDA, MEDVOX_MEMORY_HOST, medvox_memory};
use crate::export;
use crate::gpu::Stream;
use crate::gpu::runtime::memory;

/// Allocates `bytes` on the GPU `device_id`, to be freed with `medvox_device_free`. The memory is not initialised, suits
/// any element type, and is the caller's: no context counts or caps it. 0 bytes give NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_device_alloc(
    device_id: i32,
    bytes: usize,
    pointer: *mut *mut c_void,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("pointer", pointer)?;
        *place = memory::allocate(device_id, bytes)?.cast();
        Ok(())
    })
}

/// Frees memory from `medvox_device_alloc`, and refuses any other. It waits for the work that medvox has enqueued on
/// the memory, and then is as `cuMemFree`: it may wait for all work on that GPU. It invalidates no graph capture. It
/// does nothing for NULL, or in a forked child.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_device_free(pointer: *mut c_void, error: *mut medvox_error) -> medvox_status {
    export!(error, { memory::free(pointer.cast()) })
}

/// Copies `bytes` to, from or within one GPU, on the call's stream; the addresses give the direction. A copy to or from
/// the host waits for the stream. One within the GPU only enqueues.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_device_copy(
    destination: *mut c_void,
    source: *const c_void,
    bytes: usize,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let stream = Stream(args::options("call", call)?.stream as usize);
        memory::copy(destination.cast(), source.cast(), bytes, stream)
    })
}

/// Finds where an address is: `MEDVOX_MEMORY_CUDA` and the GPU's number for device or managed memory, else
/// `MEDVOX_MEMORY_HOST`. It fails where there is no usable GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_device_locate(
    pointer: *const c_void,
    place: *mut medvox_memory,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        args::output("place", place)?.write(match memory::device_of(pointer.cast())? {
            Some(device_id) => medvox_memory { device_type: MEDVOX_MEMORY_CUDA, device_id },
            None => medvox_memory { device_type: MEDVOX_MEMORY_HOST, device_id: 0 },
        });
        Ok(())
    })
}

/// Waits for the work on the call's stream of the GPU `device_id`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_device_synchronize(
    device_id: i32,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, { memory::synchronize(device_id, Stream(args::options("call", call)?.stream as usize)) })
}

/// Holds back further work on the stream `later` until the work now on the stream `earlier` is done. The host does not
/// wait. Both belong to the GPU `device_id`; NULL is the legacy default stream.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_device_order_streams(
    device_id: i32,
    earlier: *mut c_void,
    later: *mut c_void,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, { memory::order(device_id, Stream(later as usize), Stream(earlier as usize)) })
}
