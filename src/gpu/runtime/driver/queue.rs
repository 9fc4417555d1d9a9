//! A caller's stream, and the work that goes on it.

use std::ffi::c_void;
use std::ptr::null_mut;

use bytemuck::NoUninit;
use cudarc::driver::sys::{CUresult, CUstream};

use super::api::{api, call, check};
use super::current::Current;
use crate::ensure;
use crate::gpu::runtime::kernel::{Extent, Kernel};
use crate::gpu::runtime::recovery::try_twice;
use crate::model::Result;

/// A caller's `CUstream`; 0 is the legacy default stream.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stream(pub usize);

/// A checked stream of the current device. Device addresses are the caller's to get right: `Session::launch` has the
/// rules.
pub struct Queue {
    pub current: Current,
    pub stream: Stream,
}

impl Current {
    pub fn with_stream(self, stream: Stream) -> Result<Queue> {
        let (number, handle) = (self.device.number, stream.0 as CUstream);
        let (mut context, mut capture) = (null_mut(), 0);
        // SAFETY: the C ABI requires a valid stream, and the driver writes one integer.
        let code = unsafe { (api()?.cuStreamIsCapturing)(handle, &mut capture) };
        ensure!(
            code != CUresult::CUDA_ERROR_STREAM_CAPTURE_IMPLICIT as u32,
            Argument,
            "the default stream cannot be used while a stream that synchronises with it is being captured into a graph"
        );
        check("cuStreamIsCapturing", code)?;
        // A graph would replay work on scratch memory that has since gone to other calls.
        ensure!(capture == 0, Argument, "stream {handle:p} is being captured into a graph, which is unsupported");
        // SAFETY: the stream is valid, and the driver writes one handle.
        unsafe { call!(cuStreamGetCtx(handle, &mut context)) }?;
        let ours = context as usize == self.device.context;
        ensure!(ours, Device, "stream {handle:p} does not belong to the primary context of cuda:{number}");
        Ok(Queue { current: self, stream })
    }
}

impl Queue {
    pub(super) fn handle(&self) -> CUstream {
        self.stream.0 as _
    }

    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the stream was checked.
        unsafe { call!(cuStreamSynchronize(self.handle())) }
    }

    /// Ends the loan of host memory to copies. If no wait succeeds, the device runs nothing more.
    fn finish_copies(&self) -> Result<()> {
        self.synchronize().inspect_err(|_| try_twice(|| self.synchronize()))
    }

    /// Waits for the stream, even for pageable memory: the driver does not promise to have read that on return.
    pub fn upload(&self, to: usize, from: &[u8]) -> Result<()> {
        // SAFETY: `from` stays borrowed until the wait.
        unsafe { self.enqueue_upload(to, from.as_ptr(), from.len()) }?;
        self.finish_copies()
    }

    /// Fills each slice from its device address, and waits for the stream.
    pub fn download(&self, copies: &mut [(&mut [u8], usize)]) -> Result<()> {
        let enqueued = copies.iter_mut().try_for_each(|(to, from)| {
            // SAFETY: `to` stays borrowed until the wait, which also follows a failure.
            unsafe { self.enqueue_download(to.as_mut_ptr(), *from, to.len()) }
        });
        enqueued.and(self.finish_copies())
    }

    /// # Safety
    /// `bytes` at `from` must stay readable and unchanged until the stream has passed the copy.
    pub unsafe fn enqueue_upload(&self, to: usize, from: *const u8, bytes: usize) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { call!(cuMemcpyHtoDAsync_v2(to as _, from.cast(), bytes, self.handle())) }
    }

    /// # Safety
    /// `bytes` at `to` must stay writable and otherwise unused until the stream has passed the copy.
    pub unsafe fn enqueue_download(&self, to: *mut u8, from: usize, bytes: usize) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { call!(cuMemcpyDtoHAsync_v2(to.cast(), from as _, bytes, self.handle())) }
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
        let function = self.current.function(kernel.module, kernel.name)?;
        let ([x, y, z], threads) = (grid.dimensions(), kernel.threads as u32);
        // The buffer form, unlike a list of arguments, tells the driver the size: CU_LAUNCH_PARAM_BUFFER_POINTER,
        // CU_LAUNCH_PARAM_BUFFER_SIZE, CU_LAUNCH_PARAM_END.
        let size = size_of::<P>();
        let mut extra: [*mut c_void; 5] = [1 as _, &raw const *params as _, 2 as _, &raw const size as _, null_mut()];
        let extra = extra.as_mut_ptr();
        // SAFETY: the driver copies the parameters before it returns.
        unsafe { call!(cuLaunchKernel(function, x, y, z, threads, 1, 1, 0, self.handle(), null_mut(), extra)) }
    }
}
