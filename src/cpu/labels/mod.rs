//! What reads a label map alone.

pub mod clean_up;
pub mod components;
pub mod masks;
pub mod region;
pub mod runs;
pub mod segments;
