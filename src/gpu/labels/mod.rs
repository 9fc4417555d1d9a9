//! The host's side of `cuda/labels.cuh`, through which components and the distance transforms read label maps.

pub mod components;
mod params;

use params::LABEL_STRIP;
pub use params::{LabelBits, LabelMap, MaskedMap};

use super::{Ptr, Volume};
use crate::model::View;
use crate::model::distances::transform::{Mask, needs_validation};

impl LabelMap {
    /// For a 3D view in device memory.
    pub fn new(labels: &View, bad: Ptr<u64>) -> Self {
        let shape = labels.shape();
        let strips_per_row = shape[2].div_ceil(LABEL_STRIP as usize);
        Self {
            volume: Volume::of(labels),
            strips_per_row: strips_per_row as u64,
            strips: (shape[0] * shape[1] * strips_per_row) as u64,
            magnitude: LabelBits::new(labels.dtype(), 0).keep,
            validates: needs_validation(labels.dtype()).into(),
            bad,
        }
    }
}

impl MaskedMap {
    pub fn new(labels: &View, mask: Mask, bad: Ptr<u64>) -> Self {
        let (label, others) = LabelBits::of_mask(labels.dtype(), mask);
        Self { labels: LabelMap::new(labels, bad), label, others: others.into() }
    }
}
