//! Every call into the CUDA driver.
//!
//! A [`Device`] is entered, which gives a [`Current`]; that and a caller's stream give a [`Queue`], on which work is
//! enqueued. Nothing here waits for a whole device or touches a stream that the caller did not name, since either
//! would invalidate a graph capture elsewhere in the process.
//!
//! cudarc gives the types alone. Its safe layer leaves its context current, and frees objects that it only borrowed.

mod address;
mod allocation;
mod api;
mod device;
mod fence;
mod queue;
mod startup;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use address::locate;
pub use allocation::Origin;
pub use device::{Current, Device};
pub use fence::{Fence, Pending};
pub use queue::{Queue, Stream};
pub use startup::{device_count, ensure_device, inherited};

use crate::model::Result;

/// For a clean-up step, whose failure has nobody to go to.
pub fn try_twice(step: impl Fn() -> Result<()>) {
    let _ = step().or_else(|_| step());
}

/// The locks of the GPU layer guard data that is valid at every step, so a panic elsewhere does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
