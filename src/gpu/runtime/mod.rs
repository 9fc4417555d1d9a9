//! What every job needs of a GPU: the driver, a call's session, scratch memory, and the staging of tensors.

pub(super) mod buffer;
pub(super) mod driver;
pub(super) mod failure;
pub(super) mod fatbins;
pub(super) mod kernel;
pub mod memory;
pub(super) mod pinned;
pub(super) mod pointer;
pub(super) mod scratch;
pub(super) mod session;
pub(super) mod staging;
