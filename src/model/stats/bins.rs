//! Counting values between edges.

use crate::model::{DType, Result, alloc};

/// Whether float32 holds every value of the type.
pub fn fits_f32(dtype: DType) -> bool {
    dtype.size() <= 2 || dtype == DType::F32
}

/// Bins of nearly equal width. Each holds its left edge, and the last also its right edge.
pub struct Bins {
    /// At least two, never descending.
    pub edges: Vec<f64>,
    /// Bins per unit of value. It only guides the search.
    pub density: f64,
}

impl Bins {
    pub fn new(edges: Vec<f64>) -> Self {
        let density = (edges.len() - 1) as f64 / (edges[edges.len() - 1] - edges[0]);
        Self { edges, density }
    }

    pub fn count(&self) -> usize {
        self.edges.len() - 1
    }

    #[inline(always)]
    pub fn find(&self, value: f64) -> Option<usize> {
        let (edges, last) = (&self.edges[..], self.count() - 1);
        (value >= edges[0] && value <= edges[last + 1]).then(|| {
            let guess = (((value - edges[0]) * self.density) as u32 as usize).min(last);
            match edges[guess] <= value && value < edges[guess + 1] {
                true => guess,
                false => edges[1..=last].partition_point(|&edge| edge <= value),
            }
        })
    }
}

/// The finite values of a set, by bin.
pub struct Tally {
    pub counts: Vec<u64>,
    /// Whether any value in a bin differs from the bin's left edge.
    pub off_edge: bool,
}

impl Tally {
    pub fn new(bins: &Bins) -> Result<Self> {
        Ok(Self { counts: alloc::zeroed(bins.count())?, off_edge: false })
    }

    #[inline(always)]
    pub fn add(&mut self, bins: &Bins, value: f64, times: u64) {
        if let Some(bin) = bins.find(value).filter(|_| times > 0 && value.is_finite()) {
            self.counts[bin] += times;
            self.off_edge |= value != bins.edges[bin];
        }
    }
}

/// How often each whole number from `least` on occurs.
pub struct ByValue {
    pub least: i64,
    pub counts: Vec<u64>,
}

impl ByValue {
    pub fn tally(&self, bins: &Bins) -> Result<Tally> {
        let mut tally = Tally::new(bins)?;
        (self.least..).zip(&self.counts).for_each(|(value, &times)| tally.add(bins, value as f64, times));
        Ok(tally)
    }
}
