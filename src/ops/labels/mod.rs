//! What reads a label map alone.

pub mod clean_up;
pub mod components;
pub mod painted;
