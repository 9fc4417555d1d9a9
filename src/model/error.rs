//! The one error type: a status for programs and a message for people.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};

/// The kinds of failure.
// `ffi::status` gives each its number in the C ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// A required pointer is null. Only C can cause this.
    NullPointer,
    /// A rank or shape is wrong, or two shapes disagree.
    Shape,
    /// An element type is wrong for its argument.
    Type,
    /// A label map holds a value that is not a whole number within `i64`.
    Label,
    /// A spacing is zero, negative or not finite.
    Spacing,
    /// A size overflows, or passes a documented limit.
    Overflow,
    /// Any other argument or option has a value that is not allowed.
    Argument,
    /// An options struct has an invalid size. Only C can cause this.
    StructSize,
    /// An output overlaps itself or another array in memory.
    Layout,
    /// The call cannot run on the chosen device.
    Device,
    /// The GPU cannot be used: there is none, or no fitting driver or kernel.
    NoGpu,
    /// A CUDA driver call failed. The context can still be used.
    Driver,
    /// The GPU cannot be used again in this process.
    DeviceLost,
    /// Host memory, device memory or the context's `max_device_bytes` ran out.
    OutOfMemory,
    /// The progress callback cancelled the call.
    Cancelled,
    /// Stored bytes are damaged, or from a later version.
    Format,
    /// A bug in medvox.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub status: Status,
    pub message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Runs `body` in the default floating-point mode, and turns its panic into an error.
pub fn catch_panic<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let _mode = super::float_mode::DefaultFloats::enter();
    panic::catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(Error::new(Status::Internal, format!("a bug in medvox: {}", text.unwrap_or("panic"))))
    })
}

/// `error!(Shape, "pred has {n} axes")` builds an [`Error`].
#[doc(hidden)]
#[macro_export]
macro_rules! error {
    ($status:ident, $($message:tt)+) => {
        $crate::model::Error::new($crate::model::Status::$status, format!($($message)+))
    };
}

/// `ensure!(condition, Shape, "...")` returns the error unless the condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $status:ident, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($crate::error!($status, $($message)+)),
        }
    };
}
