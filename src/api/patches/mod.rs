//! Patches: grids, padding, extraction, scores and stitching.

mod argmax;
mod grid;
mod pad;
mod patch;
mod stitcher;

pub use argmax::argmax;
pub use grid::{FILLER, Grid};
pub use pad::pad;
pub use stitcher::Stitcher;
