//! A GPU's primary context, its kernels, and the state that a thread takes on to use them.

use std::ffi::CString;
use std::marker::PhantomData;
use std::ptr::null_mut;
use std::sync::Mutex;

use cudarc::driver::sys::{CUdevice, CUdevice_attribute, CUfunction, CUstreamCaptureMode};
use rustc_hash::FxHashMap;

use super::api::call;
use super::{lock, startup, try_twice};
use crate::error;
use crate::gpu::runtime::fatbins;
use crate::model::Result;

/// A GPU's primary context, which the CUDA runtime, PyTorch and CuPy share. It is kept until the process ends.
pub struct Device {
    pub number: i32,
    pub multiprocessors: usize,
    pub(super) handle: CUdevice,
    pub(super) context: usize,
    /// The `CUmemoryPool` for scratch, once there is one.
    pub(super) memory_pool: Mutex<Option<usize>>,
    modules: Mutex<FxHashMap<&'static str, Module>>,
}

struct Module {
    handle: usize,
    functions: FxHashMap<&'static str, usize>,
}

impl Device {
    pub fn get(number: i32) -> Result<&'static Self> {
        let gpu = startup::gpu(number)?;
        if let Some(device) = gpu.opened.get() {
            return Ok(device);
        }
        let multiprocessors =
            startup::attribute(gpu.handle, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let (_relaxed, mut context) = (Relaxed::new()?, null_mut());
        // SAFETY: the driver writes one handle.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, gpu.handle)) }?;
        Ok(gpu.opened.get_or_init(|| Self {
            number,
            multiprocessors: multiprocessors as usize,
            handle: gpu.handle,
            context: context as usize,
            memory_pool: Mutex::default(),
            modules: Mutex::default(),
        }))
    }

    pub fn enter(&'static self) -> Result<Current> {
        Ok(Current { device: self, _pushed: Pushed::new(self)?, _relaxed: Relaxed::new()? })
    }
}

/// While it lives, a device's context is current on this thread, and the thread's calls leave graph captures alone.
pub struct Current {
    pub device: &'static Device,
    _relaxed: Relaxed,
    _pushed: Pushed,
}

impl Current {
    pub(super) fn function(&self, module: &'static str, kernel: &'static str) -> Result<CUfunction> {
        let mut modules = lock(&self.device.modules);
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

/// Keeps a guard on the thread whose state it restores.
type ThreadBound = PhantomData<*const ()>;

/// A context on top of the caller's.
struct Pushed(ThreadBound);

impl Pushed {
    fn new(device: &Device) -> Result<Self> {
        // SAFETY: the context is retained for good.
        unsafe { call!(cuCtxPushCurrent_v2(device.context as _)) }.map(|()| Self(PhantomData))
    }
}

impl Drop for Pushed {
    fn drop(&mut self) {
        // SAFETY: this undoes the push, on the same thread.
        try_twice(|| unsafe { call!(cuCtxPopCurrent_v2(&mut null_mut())) });
    }
}

/// The relaxed capture mode.
///
/// By default, while any thread captures a graph, the driver refuses to allocate, free, wait or query, and invalidates
/// that capture, in case the graph depends on the call. None depends on ours, since we refuse a capturing stream.
struct Relaxed {
    previous: u32,
    _thread: ThreadBound,
}

impl Relaxed {
    fn new() -> Result<Self> {
        let previous = Self::exchange(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED as u32)?;
        Ok(Self { previous, _thread: PhantomData })
    }

    fn exchange(mut mode: u32) -> Result<u32> {
        // SAFETY: the driver reads and writes one integer.
        unsafe { call!(cuThreadExchangeStreamCaptureMode(&mut mode)) }.map(|()| mode)
    }
}

impl Drop for Relaxed {
    fn drop(&mut self) {
        try_twice(|| Self::exchange(self.previous).map(drop));
    }
}
