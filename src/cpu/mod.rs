//! The CPU back end.

pub mod distances;
pub mod labels;
pub mod patches;
pub mod simd;
pub mod stats;
pub mod threads;

pub use threads::{Pool, Workers};
