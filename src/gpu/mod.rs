//! The CUDA back end: what every job shares, and each job's launchers. `docs/kernels.md` shows how to add a kernel.

mod buffer;
pub mod compare;
pub mod components;
mod divisor;
mod driver;
mod failure;
mod fatbins;
mod kernel;
mod labels;
pub mod memory;
pub mod morphological;
mod params;
pub mod patches;
mod pinned;
mod pointer;
pub mod scan;
mod scratch;
mod session;
mod staging;
pub mod stats;
pub mod transform;
mod volume;

pub use buffer::{Buffer, Download, Span};
pub use driver::{Stream, device_count, ensure_device};
pub use kernel::{Extent, Kernel, WARP};
pub use params::{Divisor, Metric, Volume};
pub use pointer::Ptr;
pub use scratch::Pool;
pub use session::Session;
pub use staging::{Input, Output};
pub use volume::ensure_labels;
