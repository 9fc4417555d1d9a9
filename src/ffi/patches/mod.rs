//! Patches: grids, padding, extraction, scores and stitching.

pub mod grid;
pub mod pad;
pub mod patch;
