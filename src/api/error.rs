//! How a call fails.

use std::fmt;

use crate::model::{self, Status};

/// Why a call failed: a [`Status`] for programs, and through `Display` a message that names the argument.
///
/// ```
/// use medvox::{Grid, GridOptions, Status};
///
/// let error = Grid::new(&[8, 8], &[4], &GridOptions::default()).unwrap_err();
/// assert_eq!(error.status(), Status::Shape);
/// assert!(error.to_string().contains("patch"));
/// ```
#[derive(Clone)]
pub struct Error(model::Error);

/// What a function that can fail returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The kind of failure.
    pub fn status(&self) -> Status {
        self.0.status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl std::error::Error for Error {}

/// The body of every function that can fail. Nothing else makes an [`Error`], so none can skip the guard.
pub(super) fn guard<T>(body: impl FnOnce() -> model::Result<T>) -> Result<T> {
    model::error::catch_panic(body).map_err(Error)
}
