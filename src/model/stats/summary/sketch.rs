//! Intensities counted in cells, from which percentiles over a whole dataset follow.
//!
//! A case cuts its range into 2^16 cells. A far outlier would crowd all other values into a few of those, so a crowded
//! stretch is counted again in finer cells. Cells are never made coarser: sketches join by adding the counts of equal
//! cells, which loses nothing, in whatever order.

use super::ensure_poolable;
use super::layer::{Layer, finest_exponent};
use crate::model::stats::{Bins, Extent, Tally};
use crate::model::{Result, alloc};

/// A stretch of so many cells is crowded if it holds more than one in `CROWDED_SHARE` of a case's values.
const CROWDED_CELLS: i64 = 256;
const CROWDED_SHARE: u64 = 8;

#[derive(Debug)]
pub struct Sketch {
    pub extent: Extent,
    /// Each finite value is counted in one of them. None is empty, and their kinds ascend.
    pub layers: Vec<Layer>,
}

/// The value at a rank, and how far it may lie from the true one.
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Sketch {
    pub const NOTHING: &Self = &Self { extent: Extent::NOTHING, layers: Vec::new() };

    /// `tally` counts the values that `extent` describes.
    pub fn new(extent: Extent, mut tally: impl FnMut(&Bins) -> Result<Tally>) -> Result<Self> {
        Self::by_layers(extent, |range| Layer::count(range, &mut tally))
    }

    /// The same from the finite values themselves, which is quicker if they are few.
    pub fn of_values(extent: Extent, values: &mut [f64]) -> Result<Self> {
        values.sort_unstable_by(f64::total_cmp);
        Self::by_layers(extent, |range| Layer::of_sorted(range, values))
    }

    fn by_layers(extent: Extent, mut count: impl FnMut([f64; 2]) -> Result<Layer>) -> Result<Self> {
        let (mut waiting, mut settled) = (Vec::new(), Vec::new());
        if extent.finite > 0 {
            waiting.push(count([extent.low, extent.high])?);
        }
        while let Some(mut layer) = waiting.pop() {
            while let Some(range) = take_crowded(&mut layer, &extent) {
                alloc::push(&mut waiting, count(range)?)?;
            }
            if !layer.cells.is_empty() {
                alloc::push(&mut settled, layer)?;
            }
        }
        Self::of_layers(extent, &settled)
    }

    pub fn join(&self, other: &Self) -> Result<Self> {
        let extent = self.extent.join(&other.extent);
        ensure_poolable(extent.ordered() + extent.nan)?;
        Self::of_layers(extent, self.layers.iter().chain(&other.layers))
    }

    fn of_layers<'a>(extent: Extent, layers: impl IntoIterator<Item = &'a Layer>) -> Result<Self> {
        let mut layers = alloc::collect(layers)?;
        layers.sort_unstable_by_key(|layer| layer.kind());
        let layers = alloc::try_collect(layers.chunk_by(|a, b| a.kind() == b.kind()).map(Layer::sum))?;
        Ok(Self { extent, layers })
    }

    /// The finite values at `ranks`. There must be one.
    pub fn values_at(&self, ranks: impl Iterator<Item = u64>) -> Result<Vec<Estimate>> {
        let Extent { low, high, finite, .. } = self.extent;
        // A rank's value lies between what it would be with every value at the left of its cell, and at the right.
        let sides = [self.ranked_bounds(0)?, self.ranked_bounds(1)?];
        alloc::collect(ranks.map(|rank| {
            let [least, most] = sides.each_ref().map(|side| side[side.partition_point(|entry| entry.1 <= rank)].0);
            let middle = least.midpoint(most);
            match rank {
                _ if rank == 0 || low == high => Estimate { value: low, error: 0.0 },
                _ if rank == finite - 1 => Estimate { value: high, error: 0.0 },
                _ => Estimate { value: middle.clamp(low, high), error: (middle - least).max(most - middle) },
            }
        }))
    }

    /// One of the two bounds of every cell, ascending, each with the rank at which its values end.
    fn ranked_bounds(&self, side: usize) -> Result<Vec<(f64, u64)>> {
        let mut bounds = alloc::with_capacity(self.layers.iter().map(|layer| layer.cells.len()).sum())?;
        for layer in &self.layers {
            bounds.extend(layer.cells.iter().map(|&(cell, count)| (layer.bounds(cell)[side], count)));
        }
        bounds.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        (1..bounds.len()).for_each(|i| bounds[i].1 += bounds[i - 1].1);
        Ok(bounds)
    }
}

/// Removes a crowded stretch from `layer`, if it has one that finer cells can split, and returns the stretch's range.
fn take_crowded(layer: &mut Layer, extent: &Extent) -> Option<[f64; 2]> {
    let (places, count) = layer.fullest(CROWDED_CELLS);
    if layer.exact || count <= (extent.finite / CROWDED_SHARE).max(1) {
        return None;
    }
    let [first, last] = [places.start, places.end - 1].map(|place| layer.bounds(layer.cells[place].0));
    let range = [first[0].max(extent.low), last[1].next_down().min(extent.high)];
    (finest_exponent(range) < layer.exponent).then(|| {
        layer.cells.drain(places);
        range
    })
}
