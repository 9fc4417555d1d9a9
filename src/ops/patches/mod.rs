//! Patches: grids, padding, extraction, scores and stitching.

pub mod pad;
pub mod patch;
pub mod stitch;
