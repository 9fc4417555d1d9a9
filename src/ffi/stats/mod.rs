//! Statistics of labels, cases and datasets.

pub mod case;
pub mod label_stats;
pub mod shapes;
pub mod summary;
