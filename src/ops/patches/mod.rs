//! Patches: grids, padding, extraction, scores and stitching.

pub mod argmax;
pub mod pad;
pub mod patch;
pub mod sample;
pub mod stitch;
pub mod stitcher;
