//! What every job needs of a GPU: the driver, a call's session, scratch memory, and the staging of tensors.
//!
//! Start at `session.rs`. Each file imports only from the rows below its own.
//!
//! | files | job |
//! |---|---|
//! | `staging` | A call's tensors on the device |
//! | `buffer` | Typed scratch memory |
//! | `session` | One call: its stream, its launches, and what it has borrowed |
//! | `scratch`, `memory` | A context's cache of device memory; device memory that belongs to the caller |
//! | `pinned` | Small copies between host and device |
//! | `driver/` | Every call into the driver |
//! | `failure`, `recovery` | What a failure means; carrying on after one |
//! | `fatbins`, `kernel`, `pointer` | The compiled kernels, and the types that a launch takes |

pub(super) mod buffer;
pub(super) mod driver;
pub(super) mod failure;
pub(super) mod fatbins;
pub(super) mod kernel;
pub mod memory;
pub(super) mod pinned;
pub(super) mod pointer;
mod recovery;
pub(super) mod resident;
pub(super) mod scratch;
pub(super) mod session;
pub(super) mod staging;
