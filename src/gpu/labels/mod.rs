//! The host's side of `cuda/labels.cuh`, through which components and the distance transforms read label maps.

pub mod clean_up;
pub mod components;
mod params;
pub mod region;

use params::LABEL_STRIP;
pub use params::{LabelBits, LabelList, LabelMap, MaskedMap};

use super::{Buffer, Ptr, Volume};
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

impl LabelList {
    pub fn of(labels: &Buffer<i64>) -> Self {
        Self { labels: labels.ptr(), count: labels.len() as u64 }
    }
}

impl MaskedMap {
    pub fn new(labels: &View, mask: Mask, bad: Ptr<u64>) -> Self {
        let (label, others) = LabelBits::of_mask(labels.dtype(), mask);
        Self { labels: LabelMap::new(labels, bad), label, others: others.into() }
    }
}
