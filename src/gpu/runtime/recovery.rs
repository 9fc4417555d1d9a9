//! Carrying on after a failure.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::model::{Result, Status};

/// For a step that frees something: a lost device's memory cannot be freed, and is of no more use.
pub fn unless_lost(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if error.status == Status::DeviceLost { Ok(()) } else { Err(error) })
}

/// For a clean-up step, whose failure has nobody to go to.
pub fn try_twice(step: impl Fn() -> Result<()>) {
    let _ = step().or_else(|_| step());
}

/// The locks of the GPU layer guard data that is valid at every step, so a panic elsewhere does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
