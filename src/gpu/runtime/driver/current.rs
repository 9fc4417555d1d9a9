//! A device that the calling thread has entered.

use cudarc::driver::sys::CUfunction;

use super::device::Device;
use super::thread_state::{Pushed, Relaxed};
use crate::gpu::runtime::recovery::lock;
use crate::model::Result;

/// While it lives, a device's context is current on this thread, and the thread's calls leave graph captures alone.
pub struct Current {
    pub device: &'static Device,
    _relaxed: Relaxed,
    _pushed: Pushed,
}

impl Device {
    pub fn enter(&'static self) -> Result<Current> {
        // SAFETY: a device never releases its context.
        let pushed = unsafe { Pushed::new(self.context as _) }?;
        Ok(Current { device: self, _pushed: pushed, _relaxed: Relaxed::new()? })
    }
}

impl Current {
    pub(super) fn function(&self, module: &'static str, kernel: &'static str) -> Result<CUfunction> {
        lock(&self.device.modules).function(module, kernel)
    }
}
