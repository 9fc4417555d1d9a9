//! The operations, in safe Rust: validate, pick a back end, finish the results.
#![forbid(unsafe_code)]

pub mod context;
pub mod distances;
mod held;
pub mod labels;
pub mod patches;
pub mod stats;
pub mod table_text;

pub use context::{Backend, Call, Context};
