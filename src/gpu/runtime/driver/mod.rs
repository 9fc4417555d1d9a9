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
mod current;
mod device;
mod fence;
mod modules;
mod queue;
mod startup;
mod thread_state;

pub use address::locate;
pub use allocation::Origin;
pub use current::Current;
pub use device::Device;
pub use fence::{Fence, Pending};
pub use queue::{Queue, Stream};
pub use startup::{device_count, ensure_device, inherited};
