//! The table of driver functions.
//!
//! cudarc's own table does not serve, for two reasons. It first opens `libcuda.so`, which may be the toolkit's link
//! stub: that has the driver's SONAME, so once loaded it hides the driver from the whole process. And it declares
//! what the driver writes as Rust enums, for which a value from a newer driver is undefined behaviour. Here, whatever
//! the driver writes is an integer or a handle.

use std::ffi::{CStr, c_char, c_void};

use cudarc::driver::sys::{
    CUcontext, CUdevice, CUdevice_attribute, CUdeviceptr, CUevent, CUfunction, CUmemPoolProps, CUmemoryPool, CUmodule,
    CUpointer_attribute, CUstream,
};
use libloading::Library;
use once_cell::sync::OnceCell;

use crate::error;
use crate::gpu::runtime::failure;
use crate::model::{Error, Result};

const DRIVER: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// A `CUresult`.
pub type Code = u32;
pub const SUCCESS: Code = 0;

macro_rules! driver_functions {
    ($($name:ident($($argument:ty),*);)+) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "system" fn($($argument),*) -> Code,)+
            _library: Library,
        }

        impl Api {
            fn find(library: Library) -> Result<Self> {
                let missing = |name| error!(NoGpu, "the NVIDIA driver is too old: it has no {name}");
                // SAFETY: each signature is that of cuda.h, and the library is kept beside the pointers.
                unsafe {
                    Ok(Self {
                        $($name: *library.get(stringify!($name)).map_err(|_| missing(stringify!($name)))?,)+
                        _library: library,
                    })
                }
            }
        }
    };
}

driver_functions! {
    cuInit(u32);
    cuDriverGetVersion(*mut i32);
    cuGetErrorName(Code, *mut *const c_char);

    cuDeviceGetCount(*mut i32);
    cuDeviceGet(*mut CUdevice, i32);
    cuDeviceGetAttribute(*mut i32, CUdevice_attribute, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuCtxPushCurrent_v2(CUcontext);
    cuCtxPopCurrent_v2(*mut CUcontext);
    cuThreadExchangeStreamCaptureMode(*mut u32);

    cuModuleLoadData(*mut CUmodule, *const c_void);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuLaunchKernel(CUfunction, u32, u32, u32, u32, u32, u32, u32, CUstream, *mut *mut c_void, *mut *mut c_void);

    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemFree_v2(CUdeviceptr);
    cuMemAllocHost_v2(*mut *mut c_void, usize);
    cuMemFreeHost(*mut c_void);
    cuMemPoolCreate(*mut CUmemoryPool, *const CUmemPoolProps);
    cuMemPoolTrimTo(CUmemoryPool, usize);
    cuMemAllocFromPoolAsync(*mut CUdeviceptr, usize, CUmemoryPool, CUstream);
    cuMemFreeAsync(CUdeviceptr, CUstream);

    cuPointerGetAttributes(u32, *const CUpointer_attribute, *const *mut c_void, CUdeviceptr);
    cuMemGetAddressRange_v2(*mut CUdeviceptr, *mut usize, CUdeviceptr);

    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
    cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, usize, CUstream);
    cuMemsetD8Async(CUdeviceptr, u8, usize, CUstream);

    cuStreamGetCtx(CUstream, *mut CUcontext);
    cuStreamIsCapturing(CUstream, *mut u32);
    cuStreamSynchronize(CUstream);
    cuStreamWaitEvent(CUstream, CUevent, u32);

    cuEventCreate(*mut CUevent, u32);
    cuEventRecord(CUevent, CUstream);
    cuEventQuery(CUevent);
    cuEventSynchronize(CUevent);
    cuEventDestroy_v2(CUevent);
}

static API: OnceCell<Result<Api>> = OnceCell::new();

/// Opens the driver at the first call. A failure is remembered.
pub fn api() -> Result<&'static Api> {
    let open = || {
        // SAFETY: loading the driver runs only its own initialisers.
        let library = unsafe { Library::new(DRIVER) };
        Api::find(library.map_err(|_| error!(NoGpu, "no GPU is available: no NVIDIA driver ({DRIVER}) was found"))?)
    };
    API.get_or_init(open).as_ref().map_err(Error::clone)
}

/// Why the driver could not be opened, if that has been tried.
pub fn known_absence() -> Option<Error> {
    API.get()?.as_ref().err().cloned()
}

/// `call!(cuInit(0))` calls a function of the table, and turns its code into a `Result<()>`.
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        $crate::gpu::runtime::driver::api::api()
            .and_then(|api| $crate::gpu::runtime::driver::api::check(stringify!($name), (api.$name)($($argument),*)))
    };
}
pub(super) use call;

pub fn check(call: &str, code: Code) -> Result<()> {
    if code == SUCCESS { Ok(()) } else { Err(failure::from_driver(call, code, &name_of(code)?)) }
}

#[cold]
fn name_of(code: Code) -> Result<String> {
    let mut name = std::ptr::null();
    // SAFETY: the driver leaves null or a static string in `name`.
    let name = unsafe {
        (api()?.cuGetErrorName)(code, &mut name);
        if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
    };
    Ok(name.to_string_lossy().into_owned())
}
