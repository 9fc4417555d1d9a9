//! Patches: grids, padding, extraction, scores and stitching.

pub mod argmax;
mod blend;
pub mod convert;
mod copy;
pub mod extract;
mod join;
pub mod pad;
mod pieces;
pub mod sample;
pub mod score;
pub mod stitch;
pub mod strips;
mod tiles;
mod windows;
