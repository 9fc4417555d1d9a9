//! Patches: grids, padding, extraction, scores and stitching.

pub mod fill;
pub mod grid;
mod nearby;
pub mod pad;
pub mod patch;
pub mod random;
pub mod select;
pub mod stitch;
