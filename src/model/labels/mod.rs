//! What reads a label map alone.

pub mod components;
pub mod selection;
