//! What is kept of a dataset: a record of each case, and counts of intensities that are pooled over the cases.

mod bytes;
pub mod format;
pub mod histogram;
mod layer;
pub mod sketch;
mod sketch_format;

use std::sync::Arc;

pub use histogram::Histogram;
pub use sketch::Sketch;

use super::{Blocks, Bounds, Geometry, Region};
use crate::ensure;
use crate::model::labels::components::Component;
use crate::model::{Result, alloc};

/// No pooled count passes this, so that sums of a few of them fit 64 bits.
const MOST_POOLED: u64 = 1 << 61;

/// One case, without what is pooled.
#[derive(Debug)]
pub struct Record {
    pub geometry: Geometry,
    pub propagate_nan: bool,
    pub has_components: bool,
    /// For each channel. All zero where no voxel is above 0.
    pub crop_boxes: Vec<Bounds>,
    pub crop: Blocks,
    /// For each channel. No rows without a label map.
    pub foreground: Blocks,
    pub regions: Vec<Region>,
    /// By region, then by channel.
    pub labels: Blocks,
    /// Each has the label of a region.
    pub components: Vec<Component>,
}

impl Record {
    pub fn has_labels(&self) -> bool {
        self.foreground.rows().len() > 0
    }

    pub fn region_of(&self, label: i64) -> Option<usize> {
        self.regions.binary_search_by_key(&label, |region| region.label).ok()
    }

    /// For each region.
    pub fn component_counts(&self) -> Result<Vec<i64>> {
        let mut counts = alloc::zeroed::<i64>(self.regions.len())?;
        self.components.iter().filter_map(|part| self.region_of(part.label)).for_each(|region| counts[region] += 1);
        Ok(counts)
    }
}

/// Any number of cases. A single case is a summary with one record.
///
/// Nothing that is computed from it depends on the order of `records`.
#[derive(Debug, Default)]
pub struct Summary {
    /// Those of every block.
    pub percentiles: Vec<f64>,
    pub records: Vec<Arc<Record>>,
    /// For each channel: the foreground's intensities.
    pub sketches: Vec<Sketch>,
    /// For each channel that any case has a histogram of.
    pub histograms: Vec<Histogram>,
}

impl Summary {
    pub fn channels(&self) -> usize {
        self.records.iter().map(|record| record.geometry.channels).max().unwrap_or(0)
    }

    /// Adds the cases of `other`. A failure changes nothing.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let Some(theirs) = other.records.first() else { return Ok(()) };
        if let Some(ours) = self.records.first() {
            let (have, given) = (&self.percentiles, &other.percentiles);
            ensure!(have == given, Argument, "percentiles is {given:?}, but the summary's cases have {have:?}");
            let (have, given) = (ours.geometry.spacing.axes(), theirs.geometry.spacing.axes());
            ensure!(have == given, Shape, "a {given}D case cannot join a summary of {have}D cases");
        }
        let channels = 0..self.sketches.len().max(other.sketches.len());
        let sketches = alloc::try_collect(channels.map(|c| {
            let [ours, theirs] = [&*self, other].map(|summary| summary.sketches.get(c).unwrap_or(Sketch::NOTHING));
            ours.join(theirs)
        }))?;
        let channels = 0..self.histograms.len().max(other.histograms.len());
        let histograms = alloc::try_collect(
            channels
                .map(|c| Histogram::join(c, [&*self, other].iter().filter_map(|summary| summary.histograms.get(c)))),
        )?;
        alloc::reserve(&mut self.records, other.records.len())?;
        self.records.extend(other.records.iter().cloned());
        (self.percentiles, self.sketches, self.histograms) = (other.percentiles.clone(), sketches, histograms);
        Ok(())
    }
}

fn ensure_poolable(count: u64) -> Result<()> {
    ensure!(count <= MOST_POOLED, Overflow, "the summary would hold more than 2^61 voxels");
    Ok(())
}
