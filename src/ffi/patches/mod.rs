//! Patches: grids, padding, extraction, scores and stitching.

pub mod argmax;
pub mod grid;
pub mod pad;
pub mod patch;
pub mod sample;
pub mod stitcher;
pub mod windows;
