//! Patches: grids, padding, extraction, scores and stitching.

mod grid;
mod pad;
mod patch;

pub use grid::{FILLER, Grid};
pub use pad::pad;
