//! Patches: grids, padding, extraction, scores and stitching.

pub mod convert;
pub mod fill;
pub mod grid;
mod nearby;
pub mod pad;
pub mod patch;
pub mod random;
pub mod sample;
pub mod select;
pub mod slabs;
pub mod stitch;
pub mod weights;
mod windows;
