//! Guards that change the calling thread's CUDA state, and restore it when they are dropped.

use std::marker::PhantomData;
use std::ptr::null_mut;

use cudarc::driver::sys::{CUcontext, CUstreamCaptureMode};

use super::api::call;
use crate::gpu::runtime::recovery::try_twice;
use crate::model::Result;

/// Keeps a guard on the thread whose state it restores.
type ThreadBound = PhantomData<*const ()>;

/// A context on top of the caller's.
pub struct Pushed(ThreadBound);

impl Pushed {
    /// # Safety
    /// `context` is retained for good.
    pub unsafe fn new(context: CUcontext) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe { call!(cuCtxPushCurrent_v2(context)) }.map(|()| Self(PhantomData))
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
pub struct Relaxed {
    previous: u32,
    _thread: ThreadBound,
}

impl Relaxed {
    pub fn new() -> Result<Self> {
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
