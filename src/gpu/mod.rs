//! The CUDA back end: what every job shares, and each job's launchers. `CONTRIBUTING.md` shows how to add a kernel.

pub mod distances;
mod divisor;
pub mod labels;
mod params;
pub mod patches;
pub mod runtime;
pub mod scan;
pub mod stats;
mod volume;

pub use params::{Divisor, Metric, Volume};
pub use runtime::buffer::{Buffer, Download, Span};
pub use runtime::driver::{Stream, device_count, ensure_device};
pub use runtime::kernel::{Extent, Kernel, WARP};
pub use runtime::pointer::Ptr;
pub use runtime::resident::Resident;
pub use runtime::scratch::Pool;
pub use runtime::session::Session;
pub use runtime::staging::{Input, Output, Temporary};
pub use volume::ensure_labels;
