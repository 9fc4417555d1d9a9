//! Patches: grids, padding, extraction, scores and stitching.

mod blend;
mod copy;
pub mod extract;
pub mod pad;
pub mod score;
pub mod stitch;
mod tiles;
mod windows;
