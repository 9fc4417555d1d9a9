//! Every call into the CUDA driver, through cudarc's raw bindings.
//!
//! cudarc's safe layer is not used: it leaves its context current and frees objects that it only borrowed.

use std::ffi::{CStr, CString, c_void};
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use bytemuck::NoUninit;
use cudarc::driver::sys;
use rustc_hash::FxHashMap;

use super::kernel::{Extent, Kernel};
use super::{failure, fatbins};
use crate::model::{Error, Result};
use crate::{ensure, error};

/// Declares `call!`, which accepts only the listed functions. cudarc panics on a missing one, so `load` checks them.
macro_rules! driver_functions {
    ($d:tt $($name:ident)+) => {
        const FUNCTIONS: &[&str] = &["cuGetErrorName", "cuPointerGetAttributes", $(stringify!($name)),+];
        macro_rules! call {
            $(($name($d($d argument:expr),*)) => { check(stringify!($name), sys::$name($d($d argument),*)) };)+
        }
    };
}

driver_functions! { $
    cuInit cuDriverGetVersion cuDeviceGetCount cuDeviceGet cuDeviceGetAttribute cuDevicePrimaryCtxRetain
    cuCtxPushCurrent_v2 cuCtxPopCurrent_v2 cuModuleLoadData cuModuleGetFunction cuLaunchKernel
    cuMemAlloc_v2 cuMemFree_v2 cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 cuMemcpyDtoDAsync_v2 cuMemsetD8Async
    cuCtxSynchronize cuStreamGetCtx cuStreamIsCapturing cuStreamSynchronize cuStreamWaitEvent
    cuEventCreate cuEventRecord cuEventQuery cuEventSynchronize cuEventDestroy_v2
}

fn check(call: &str, result: sys::CUresult) -> Result<()> {
    // Compared as a number, since a newer driver has codes that cudarc's enum lacks.
    if result as u32 == 0 { Ok(()) } else { Err(describe(call, result)) }
}

#[cold]
fn describe(call: &str, result: sys::CUresult) -> Error {
    let mut name = std::ptr::null();
    // SAFETY: the driver leaves null or a static string in `name`.
    let name = unsafe {
        sys::cuGetErrorName(result, &mut name);
        if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
    };
    failure::from_driver(call, result as u32, &name.to_string_lossy())
}

/// For a clean-up step, whose failure has nobody to go to.
pub fn try_twice(step: impl Fn() -> Result<()>) {
    let _ = step().or_else(|_| step());
}

/// The locks of the GPU layer guard data that is valid at every step, so a panic elsewhere does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The process that first reached for the driver.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Whether CUDA state came through `fork`. If so, neither the driver nor a lock of this layer may be touched.
pub fn inherited() -> bool {
    let owner = OWNER.load(Ordering::Acquire);
    owner != 0 && owner != std::process::id()
}

fn load() -> Result<()> {
    // SAFETY: loading the driver runs only its own initialisers.
    let present = unsafe { sys::is_culib_present() };
    ensure!(present, NoGpu, "no GPU is available: no NVIDIA driver (libcuda.so.1) was found");
    for name in FUNCTIONS {
        // SAFETY: the library is present, and the symbol is not used.
        let found = unsafe { sys::culib().get::<*const c_void>(name.as_bytes()) }.is_ok();
        ensure!(found, NoGpu, "the NVIDIA driver is too old: it has no {name}");
    }
    Ok(())
}

/// Starts the driver. Only a missing one is remembered: other failures may pass.
fn devices() -> Result<&'static [OnceLock<Device>]> {
    static LOADED: OnceLock<Result<()>> = OnceLock::new();
    static DEVICES: OnceLock<Vec<OnceLock<Device>>> = OnceLock::new();
    ensure!(fatbins::TOOLKIT_VERSION != 0, NoGpu, "no GPU is available: medvox was built without CUDA");
    if let Some(Err(missing)) = LOADED.get() {
        return Err(missing.clone());
    }
    let _ = OWNER.compare_exchange(0, std::process::id(), Ordering::AcqRel, Ordering::Acquire);
    if inherited() {
        return Err(failure::forked());
    }
    if let Some(devices) = DEVICES.get() {
        return Ok(devices);
    }
    LOADED.get_or_init(load).clone()?;
    let (mut version, mut count) = (0, 0);
    // SAFETY: the driver is loaded, and writes one integer through each pointer.
    unsafe {
        call!(cuInit(0))?;
        call!(cuDriverGetVersion(&mut version))?;
        call!(cuDeviceGetCount(&mut count))?;
    }
    // Machine code runs on any driver of its toolkit's major version.
    if version / 1000 < fatbins::TOOLKIT_VERSION / 1000 {
        return Err(failure::old_driver(version));
    }
    Ok(DEVICES.get_or_init(|| (0..count).map(|_| OnceLock::new()).collect()))
}

pub fn device_count() -> usize {
    devices().map_or(0, <[_]>::len)
}

fn slot(number: i32) -> Result<&'static OnceLock<Device>> {
    let devices = devices()?;
    let count = devices.len();
    devices.get(number as usize).ok_or_else(|| error!(NoGpu, "there is no cuda:{number}: the driver has {count} GPUs"))
}

/// Fails, with the reason, unless GPU `number` exists and its driver is usable. Creates no CUDA context.
pub fn ensure_device(number: i32) -> Result<()> {
    slot(number).map(drop)
}

/// A caller's `CUstream`; 0 is the legacy default stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stream(pub usize);

/// A GPU's primary context, which the CUDA runtime, PyTorch and CuPy share. It is kept until the process ends.
pub struct Device {
    pub number: i32,
    pub multiprocessors: usize,
    context: usize,
    modules: Mutex<FxHashMap<&'static str, Module>>,
}

struct Module {
    handle: usize,
    functions: FxHashMap<&'static str, usize>,
}

impl Device {
    pub fn get(number: i32) -> Result<&'static Self> {
        let slot = slot(number)?;
        if let Some(device) = slot.get() {
            return Ok(device);
        }
        let (mut handle, mut count, mut context) = (0, 0, null_mut());
        let attribute = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
        // SAFETY: the driver is started, and writes one value through each pointer.
        unsafe {
            call!(cuDeviceGet(&mut handle, number))?;
            call!(cuDeviceGetAttribute(&mut count, attribute, handle))?;
            call!(cuDevicePrimaryCtxRetain(&mut context, handle))?;
        }
        let (multiprocessors, context) = (count as usize, context as usize);
        Ok(slot.get_or_init(|| Self { number, multiprocessors, context, modules: Mutex::default() }))
    }

    pub fn enter(&'static self) -> Result<Current> {
        // SAFETY: the context is retained for good.
        unsafe { call!(cuCtxPushCurrent_v2(self.context as _)) }?;
        Ok(Current { device: self, thread_bound: PhantomData })
    }

    fn function(&self, module: &'static str, kernel: &'static str) -> Result<sys::CUfunction> {
        let mut modules = lock(&self.modules);
        let loaded = match modules.get_mut(module) {
            Some(loaded) => loaded,
            None => {
                let image = fatbins::image(module).ok_or_else(|| error!(Internal, "there is no cuda/{module}.cu"))?;
                let mut handle = null_mut();
                // SAFETY: the image is a whole fatbin, and static.
                unsafe { call!(cuModuleLoadData(&mut handle, image.as_ptr().cast())) }?;
                modules.entry(module).or_insert(Module { handle: handle as usize, functions: FxHashMap::default() })
            }
        };
        if let Some(&function) = loaded.functions.get(kernel) {
            return Ok(function as _);
        }
        let (name, mut function) = (CString::new(kernel).unwrap_or_default(), null_mut());
        // SAFETY: modules are never unloaded, and the name ends in a NUL.
        unsafe { call!(cuModuleGetFunction(&mut function, loaded.handle as _, name.as_ptr())) }?;
        loaded.functions.insert(kernel, function as usize);
        Ok(function)
    }
}

/// While it lives, a device's context is current on this thread. Dropping it restores the caller's.
pub struct Current {
    pub device: &'static Device,
    thread_bound: PhantomData<*const ()>,
}

impl Drop for Current {
    fn drop(&mut self) {
        // SAFETY: this undoes the push in `enter`, on the same thread.
        try_twice(|| unsafe { call!(cuCtxPopCurrent_v2(&mut null_mut())) });
    }
}

impl Current {
    pub fn allocate(&self, bytes: usize) -> Result<usize> {
        let mut address = 0;
        // SAFETY: the driver writes one address.
        let outcome = unsafe { call!(cuMemAlloc_v2(&mut address, bytes)) };
        outcome.map_err(|e| Error::new(e.status, format!("{e}, for {bytes} bytes on cuda:{}", self.device.number)))?;
        Ok(address as usize)
    }

    /// Waits for every stream of the device.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the context is current.
        unsafe { call!(cuCtxSynchronize()) }
    }

    /// No pending work may use the memory: the driver does not promise to wait for it.
    pub fn free(&self, address: usize) -> Result<()> {
        // SAFETY: no host memory is involved, and the driver checks the address.
        unsafe { call!(cuMemFree_v2(address as _)) }
    }

    pub fn with_stream(self, stream: Stream) -> Result<Queue> {
        let (number, handle) = (self.device.number, stream.0 as sys::CUstream);
        let (mut context, mut capture) = (null_mut(), sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE);
        // SAFETY: the C ABI requires a valid stream, and the driver writes one value through each pointer.
        unsafe { call!(cuStreamIsCapturing(handle, &mut capture)) }?;
        // A graph would replay work on scratch memory that has since gone to other calls.
        ensure!(
            capture as u32 == 0,
            Argument,
            "stream {handle:p} is being captured into a graph, which is unsupported"
        );
        // SAFETY: as above.
        unsafe { call!(cuStreamGetCtx(handle, &mut context)) }?;
        let ours = context as usize == self.device.context;
        ensure!(ours, Device, "stream {handle:p} does not belong to the primary context of cuda:{number}");
        Ok(Queue { current: self, stream })
    }
}

/// A checked stream of the current device. Device addresses are the caller's to get right: a wrong one can fail the
/// context, but not reach host memory.
pub struct Queue {
    pub current: Current,
    pub stream: Stream,
}

impl Queue {
    fn handle(&self) -> sys::CUstream {
        self.stream.0 as _
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream was checked.
        unsafe { call!(cuStreamSynchronize(self.handle())) }
    }

    /// `from` has been read on return.
    pub fn upload(&self, to: usize, from: &[u8]) -> Result<()> {
        // The driver stages pageable memory before it returns, but reads pinned memory when the stream gets there.
        let pageable = locate(from.as_ptr() as usize)? == Location::Pageable;
        // SAFETY: `from` is readable until the copy has been staged, or has finished.
        unsafe { call!(cuMemcpyHtoDAsync_v2(to as _, from.as_ptr().cast(), from.len(), self.handle())) }?;
        if pageable { Ok(()) } else { self.synchronize() }
    }

    /// Fills each slice from its device address, and waits once for all of them.
    pub fn download(&self, copies: &mut [(&mut [u8], usize)]) -> Result<()> {
        let enqueued = copies.iter_mut().filter(|copy| !copy.0.is_empty()).try_for_each(|(to, from)| {
            // SAFETY: `to` stays borrowed until the wait below, which also follows a failure.
            unsafe { call!(cuMemcpyDtoHAsync_v2(to.as_mut_ptr().cast(), *from as _, to.len(), self.handle())) }
        });
        enqueued.and(self.synchronize())
    }

    pub fn copy(&self, to: usize, from: usize, bytes: usize) -> Result<()> {
        // SAFETY: no host memory is involved.
        unsafe { call!(cuMemcpyDtoDAsync_v2(to as _, from as _, bytes, self.handle())) }
    }

    pub fn fill(&self, to: usize, byte: u8, bytes: usize) -> Result<()> {
        // SAFETY: no host memory is involved.
        unsafe { call!(cuMemsetD8Async(to as _, byte, bytes, self.handle())) }
    }

    /// `P` has no padding, which would hand uninitialised bytes to the driver.
    pub fn launch<P: NoUninit>(&self, kernel: Kernel<P>, grid: Extent, params: &P) -> Result<()> {
        let function = self.current.device.function(kernel.module, kernel.name)?;
        let ([x, y, z], threads) = (grid.dimensions(), kernel.threads as u32);
        // The buffer form, unlike a list of arguments, tells the driver the size: CU_LAUNCH_PARAM_BUFFER_POINTER,
        // CU_LAUNCH_PARAM_BUFFER_SIZE, CU_LAUNCH_PARAM_END.
        let size = size_of::<P>();
        let mut extra: [*mut c_void; 5] = [1 as _, &raw const *params as _, 2 as _, &raw const size as _, null_mut()];
        let extra = extra.as_mut_ptr();
        // SAFETY: the driver copies the parameters before it returns.
        unsafe { call!(cuLaunchKernel(function, x, y, z, threads, 1, 1, 0, self.handle(), null_mut(), extra)) }
    }

    /// Marks the end of the work enqueued so far.
    pub fn fence(&self) -> Result<Fence> {
        let mut event = null_mut();
        // SAFETY: the driver writes one handle.
        unsafe { call!(cuEventCreate(&mut event, sys::CUevent_flags::CU_EVENT_DISABLE_TIMING as u32)) }?;
        let fence = Fence { device: self.current.device, event: event as usize, stream: self.stream };
        // SAFETY: the event and the stream belong to the current context.
        unsafe { call!(cuEventRecord(event, self.handle())) }?;
        Ok(fence)
    }

    /// Holds back later work on this stream, but not the host.
    pub fn wait_for(&self, fence: &Fence) -> Result<()> {
        // SAFETY: the event lives as long as the fence.
        unsafe { call!(cuStreamWaitEvent(self.handle(), fence.event as _, 0)) }
    }
}

/// A point in a stream's work. It stays valid after the stream is destroyed.
pub struct Fence {
    device: &'static Device,
    event: usize,
    /// Only a hint: handles are reused, and the per-thread stream has one handle for all threads.
    pub stream: Stream,
}

impl Fence {
    pub fn passed(&self) -> bool {
        // SAFETY: the event lives as long as the fence.
        unsafe { call!(cuEventQuery(self.event as _)) }.is_ok()
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the event lives as long as the fence.
        unsafe { call!(cuEventSynchronize(self.event as _)) }
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        try_twice(|| {
            let _current = self.device.enter()?;
            // SAFETY: nothing else holds the event. The driver keeps a pending one until it completes.
            unsafe { call!(cuEventDestroy_v2(self.event as _)) }
        });
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// Anything that the driver does not know.
    Pageable,
    Pinned,
    /// Managed memory is usable from every device.
    Device {
        number: i32,
        managed: bool,
        allocation: Range<usize>,
    },
}

pub fn locate(address: usize) -> Result<Location> {
    use sys::CUpointer_attribute::*;
    devices()?;
    let mut attributes = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,
    ];
    let (mut kind, mut managed, mut number, mut start, mut size) = (0u32, 0u32, 0i32, 0usize, 0usize);
    let mut results: [*mut c_void; 5] =
        [&raw mut kind as _, &raw mut managed as _, &raw mut number as _, &raw mut start as _, &raw mut size as _];
    // SAFETY: each result has the type that its attribute documents. The address is only looked up.
    let outcome =
        unsafe { sys::cuPointerGetAttributes(5, attributes.as_mut_ptr(), results.as_mut_ptr(), address as _) };
    // An address that the driver does not know gives zeros, or this error.
    if outcome as u32 != sys::CUresult::CUDA_ERROR_INVALID_CONTEXT as u32 {
        check("cuPointerGetAttributes", outcome)?;
    }
    Ok(if managed != 0 || kind == sys::CUmemorytype::CU_MEMORYTYPE_DEVICE as u32 {
        Location::Device { number, managed: managed != 0, allocation: start..start + size }
    } else if kind == sys::CUmemorytype::CU_MEMORYTYPE_HOST as u32 {
        Location::Pinned
    } else {
        Location::Pageable
    })
}
