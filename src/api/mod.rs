//! The safe Rust API. It converts arguments, allocates results and guards against panics. It computes nothing.
//!
//! All that this file exports is promised. So it wraps the model's types, apart from those that are made to be public.
#![warn(missing_docs, missing_debug_implementations)]

mod array;
mod context;
mod distances;
mod error;
mod labels;
mod lesions;
mod patches;
mod spacing;
mod stats;
mod table;

pub use array::Element;
pub use context::{Call, Context, gpu_count};
pub use distances::{
    aggregate, compare, distance_transform, morphological_hausdorff, morphological_hausdorff_map, surface_points,
};
pub use error::{Error, Result};
pub use labels::{components, components_map, fill_holes, keep_largest, remove_small};
pub use lesions::{LesionComparison, compare_lesions, overlaps};
pub use patches::{FILLER, Grid, Stitcher, argmax, pad};
pub use stats::{Case, Summary, case_stats, label_shapes, label_stats};
pub use table::{Column, Table};

#[doc(inline)]
pub use crate::model::{Role, Status, labels::selection::Region, options::*, patches::fill::Fill};
