//! Distances: between surfaces, to a mask, and in dilations.

pub mod compare;
pub mod lesions;
mod mask;
pub mod morphological;
pub mod overlaps;
mod rows;
pub mod transform;
