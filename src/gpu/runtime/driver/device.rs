//! A GPU's primary context.

use std::ptr::null_mut;
use std::sync::Mutex;

use cudarc::driver::sys::{CUdevice, CUdevice_attribute};
use once_cell::sync::OnceCell;

use super::api::call;
use super::modules::Modules;
use super::startup;
use super::thread_state::Relaxed;
use crate::model::Result;

/// A GPU's primary context, which the CUDA runtime, PyTorch and CuPy share. It is kept until the process ends.
pub struct Device {
    pub number: i32,
    pub multiprocessors: usize,
    pub(super) handle: CUdevice,
    pub(super) context: usize,
    /// The `CUmemoryPool` for scratch, once there is one.
    pub(super) memory_pool: OnceCell<usize>,
    pub(super) modules: Mutex<Modules>,
}

impl Device {
    /// Opens the device at the first call. After a failure the next call tries again.
    pub fn get(number: i32) -> Result<&'static Self> {
        static DEVICES: OnceCell<Vec<OnceCell<Device>>> = OnceCell::new();
        // This refuses a forked child, which must not wait on a cell that a thread of its parent was filling.
        let handle = startup::gpu(number)?.handle;
        let devices = DEVICES.get_or_try_init(|| Ok(startup::gpus()?.iter().map(|_| OnceCell::new()).collect()))?;
        devices[number as usize].get_or_try_init(|| Self::open(number, handle))
    }

    fn open(number: i32, handle: CUdevice) -> Result<Self> {
        let multiprocessors = startup::attribute(handle, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let (_relaxed, mut context) = (Relaxed::new()?, null_mut());
        // SAFETY: the driver writes one handle.
        unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, handle)) }?;
        Ok(Self {
            number,
            multiprocessors: multiprocessors as usize,
            handle,
            context: context as usize,
            memory_pool: OnceCell::new(),
            modules: Mutex::default(),
        })
    }
}
