//! What reads a label map alone.

pub mod components;
pub mod masks;
pub mod runs;
pub mod segments;
