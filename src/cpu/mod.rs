//! The CPU back end.
//!
//! `stats`, `labels`, `distances` and `patches` hold the kernels. They share `threads`, `simd` and `memory`.
//!
//! A special path has its gain beside it. That is the time of a whole call with the path switched off over its time
//! with it on: process time on one thread of a 2.6 GHz Xeon with AVX2, the best of 5 to 15 runs. "The body" is a
//! whole-body CT of 224x404x488 voxels with 61 labels.

pub mod distances;
pub mod labels;
mod memory;
pub mod patches;
mod pool;
mod scheduling;
pub mod simd;
pub mod stats;
#[cfg(test)]
mod testing;
pub mod threads;

pub use pool::Pool;
pub use threads::Workers;
