//! Where calls run, and the settings of one call.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::ControlFlow;
use std::panic::{self, AssertUnwindSafe};

use super::error::{Result, guard};
use crate::model::options::ContextOptions;
use crate::model::{self, Progress};
use crate::{gpu, ops};

/// The number of GPUs up to the last usable one: 0 without a driver, or in a build without CUDA.
///
/// To learn why a GPU is unusable, make a [`Context`] for it and read the error.
///
/// ```
/// use medvox::{Context, ContextOptions, Device};
///
/// let device = if medvox::gpu_count() > 0 { Device::Cuda } else { Device::Cpu };
/// let context = Context::new(&ContextOptions::default().device(device))?;
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn gpu_count() -> usize {
    guard(|| Ok(gpu::device_count())).unwrap_or(0)
}

/// Worker threads and device scratch memory. Keep one for many calls; any number of threads may share it.
///
/// The default runs on the CPU, on every core. One with [`Device::Cuda`](crate::Device::Cuda) copies each call's arrays
/// to its GPU, and the results back.
pub struct Context(ops::Context);

impl Context {
    /// Fails if the options name a GPU that cannot be used.
    ///
    /// ```
    /// use medvox::{Context, ContextOptions};
    ///
    /// let context = Context::new(&ContextOptions::default().threads(2))?;
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn new(options: &ContextOptions) -> Result<Self> {
        guard(|| ops::Context::new(options).map(Self))
    }

    /// The bytes of device memory that the context holds now. Between calls that is at most 256 MiB.
    ///
    /// ```
    /// assert_eq!(medvox::Context::default().device_bytes(), 0);
    /// ```
    pub fn device_bytes(&self) -> usize {
        self.0.scratch.bytes()
    }

    /// Gives back the device memory and pinned host memory that no running call uses.
    ///
    /// ```
    /// let context = medvox::Context::default();
    /// context.release_memory()?;
    /// assert_eq!(context.device_bytes(), 0);
    /// # Ok::<(), medvox::Error>(())
    /// ```
    pub fn release_memory(&self) -> Result<()> {
        guard(|| self.0.scratch.release())
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new(&ContextOptions::default()).expect("the default options are valid, and name no GPU")
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}

type Callback<'a> = Box<dyn FnMut(f64) -> ControlFlow<()> + 'a>;

/// A context with the settings of one call. An operation takes one, or a plain `&Context`.
///
/// ```
/// use std::ops::ControlFlow;
/// use medvox::{Call, Context, Status, ndarray::array};
///
/// let (context, labels) = (Context::default(), array![[1u8, 0], [0, 1]]);
/// let call = Call::new(&context).progress(|_share| ControlFlow::Break(()));
/// let outcome = medvox::components(call, labels.view(), &[1.0, 1.0], &Default::default());
/// assert_eq!(outcome.unwrap_err().status(), Status::Cancelled);
/// ```
#[must_use]
pub struct Call<'a> {
    context: &'a Context,
    progress: Option<Callback<'a>>,
}

impl<'a> Call<'a> {
    /// A call with no settings yet.
    pub fn new(context: &'a Context) -> Self {
        Self { context, progress: None }
    }

    /// `callback` receives the share done, from 0 to 1, on the calling thread: as each stage starts, and about every
    /// 20 ms within a stage on the CPU. `Break` cancels the call. So does a panic, which then goes on unwinding.
    pub fn progress(self, callback: impl FnMut(f64) -> ControlFlow<()> + 'a) -> Self {
        Self { progress: Some(Box::new(callback)), ..self }
    }

    /// As [`guard`], for a body that needs the call.
    pub(super) fn run<T>(self, body: impl FnOnce(&ops::Call) -> model::Result<T>) -> Result<T> {
        // The callback's panic is the caller's own, so it goes round the guard, which would take it for a bug here.
        let callers_panic = &Cell::new(None);
        let progress = self.progress.map(RefCell::new).map(|callback| {
            Progress::new(move |share| match panic::catch_unwind(AssertUnwindSafe(|| callback.borrow_mut()(share))) {
                Ok(flow) => flow.is_continue(),
                Err(payload) => {
                    callers_panic.set(Some(payload));
                    false
                }
            })
        });
        let call = ops::Call {
            context: &self.context.0,
            stream: gpu::Stream::default(),
            progress: progress.unwrap_or_default(),
        };
        let outcome = guard(|| call.progress.ending(body(&call)));
        match callers_panic.take() {
            Some(payload) => panic::resume_unwind(payload),
            None => outcome,
        }
    }
}

impl<'a> From<&'a Context> for Call<'a> {
    fn from(context: &'a Context) -> Self {
        Self::new(context)
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call").field("context", self.context).finish_non_exhaustive()
    }
}
