//! Distances: between surfaces, to a mask, and in dilations.

pub mod compare;
mod mask;
pub mod morphological;
mod rows;
pub mod transform;
