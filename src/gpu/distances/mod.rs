//! Distances: between surfaces, to a mask, and in dilations.

pub mod compare;
pub mod lesions;
pub mod morphological;
pub mod overlaps;
pub mod transform;
