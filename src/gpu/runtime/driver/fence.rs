//! Knowing when enqueued work is over, without waiting for any other.

use std::collections::VecDeque;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::CUevent_flags;

use super::api::{SUCCESS, api, call};
use super::current::Current;
use super::device::Device;
use super::queue::{Queue, Stream};
use crate::gpu::runtime::recovery::try_twice;
use crate::model::Result;

/// A point in a stream's work. It stays valid after the stream is destroyed.
///
/// Asking about one takes a [`Current`], of any device, since only its capture mode makes the question harmless.
pub struct Fence {
    device: &'static Device,
    event: usize,
    /// Only a hint: handles are reused, and the per-thread stream has one handle for all threads.
    pub stream: Stream,
}

impl Queue {
    /// Marks the end of the work enqueued so far.
    pub fn fence(&self) -> Result<Arc<Fence>> {
        let mut event = null_mut();
        // SAFETY: the driver writes one handle.
        unsafe { call!(cuEventCreate(&mut event, CUevent_flags::CU_EVENT_DISABLE_TIMING as u32)) }?;
        let fence = Fence { device: self.current.device, event: event as usize, stream: self.stream };
        // SAFETY: the event and the stream belong to the current context.
        unsafe { call!(cuEventRecord(event, self.handle())) }?;
        Ok(Arc::new(fence))
    }

    /// With no fence to be had, waiting is as safe. If that fails too, the device runs nothing more.
    pub fn fence_or_wait(&self) -> Option<Arc<Fence>> {
        self.fence().inspect_err(|_| try_twice(|| self.synchronize())).ok()
    }

    /// Holds back later work on this stream, but not the host.
    pub fn wait_for(&self, fence: &Fence) -> Result<()> {
        // SAFETY: the event lives as long as the fence.
        unsafe { call!(cuStreamWaitEvent(self.handle(), fence.event as _, 0)) }
    }
}

impl Fence {
    pub fn passed(&self, _: &Current) -> bool {
        // SAFETY: the event lives as long as the fence.
        api().is_ok_and(|api| unsafe { (api.cuEventQuery)(self.event as _) } == SUCCESS)
    }

    /// Holds back the host.
    pub fn wait(&self, current: &Current) -> Result<()> {
        // SAFETY: the event lives as long as the fence.
        if self.passed(current) { Ok(()) } else { unsafe { call!(cuEventSynchronize(self.event as _)) } }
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

/// The work, on any streams, that may still use some memory. Oldest first.
#[derive(Default)]
pub struct Pending(VecDeque<Arc<Fence>>);

impl Pending {
    pub fn add(&mut self, fence: &Arc<Fence>, current: &Current) {
        self.forget_passed(current);
        self.0.push_back(fence.clone());
    }

    pub fn is_over(&mut self, current: &Current) -> bool {
        self.forget_passed(current);
        self.0.is_empty()
    }

    pub fn wait(&mut self, current: &Current) -> Result<()> {
        self.0.iter().try_for_each(|fence| fence.wait(current)).map(|()| self.0.clear())
    }

    /// Stops at the first that has not passed, so that a long queue does not make each call slow.
    fn forget_passed(&mut self, current: &Current) {
        while self.0.front().is_some_and(|fence| fence.passed(current)) {
            self.0.pop_front();
        }
    }
}
