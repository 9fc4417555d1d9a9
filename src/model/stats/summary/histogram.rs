//! A histogram with bins of equal width, as NumPy defines it.

use super::ensure_poolable;
use crate::model::stats::bins::{Bins, fits_f32};
use crate::model::{DType, Result, alloc};
use crate::{ensure, error};

const MOST_BINS: i64 = 1 << 20;

#[derive(Debug)]
pub struct Histogram {
    pub range: [f64; 2],
    /// Whether the edges are rounded to float32.
    pub single: bool,
    /// How many cases are counted.
    pub cases: u64,
    pub counts: Vec<u64>,
}

impl Histogram {
    /// The range that is used in place of `[low, high]`.
    pub fn validate(bins: i64, [low, high]: [f64; 2]) -> Result<[f64; 2]> {
        ensure!(
            (1..=MOST_BINS).contains(&bins),
            Argument,
            "histogram_bins has {bins}, but each must lie in 1..{MOST_BINS}"
        );
        ensure!(
            low <= high && (high - low).is_finite(),
            Argument,
            "histogram_range is ({low}, {high}), but must be finite and must not descend"
        );
        // Adding 0 turns -0 into 0, so that equal ranges have equal bytes.
        Ok(if low == high { [low - 0.5, high + 0.5] } else { [low + 0.0, high + 0.0] })
    }

    /// Empty bins for an image of `dtype`. Types that float32 holds exactly get the same edges as float32 itself.
    pub fn new(bins: i64, range: [f64; 2], dtype: DType) -> Result<Self> {
        let range = Self::validate(bins, range)?;
        let single = fits_f32(dtype) && range.iter().all(|&end| (end as f32).is_finite());
        Ok(Self { range, single, cases: 1, counts: alloc::zeroed(bins as usize)? })
    }

    pub fn edge(&self, index: usize) -> f64 {
        let ([low, high], bins) = (self.range, self.counts.len());
        let edge = if index == bins { high } else { (low + index as f64 * ((high - low) / bins as f64)).min(high) };
        if self.single { f64::from(edge as f32) } else { edge }
    }

    pub fn bins(&self) -> Result<Bins> {
        alloc::collect((0..=self.counts.len()).map(|index| self.edge(index))).map(Bins::new)
    }

    /// The sum of one or two histograms of `channel`.
    pub fn join<'a>(channel: usize, mut parts: impl Iterator<Item = &'a Self>) -> Result<Self> {
        let first = parts.next().ok_or_else(|| error!(Internal, "channel {channel} has no histogram"))?;
        let mut sum = Self { counts: alloc::copied(&first.counts)?, ..*first };
        for part in parts {
            let [have, given] = [first, part].map(|histogram| (histogram.counts.len(), histogram.range));
            ensure!(
                have == given,
                Argument,
                "the histogram of channel {channel} has the bins and range {given:?}, but the summary's has {have:?}"
            );
            sum.counts.iter_mut().zip(&part.counts).for_each(|(total, count)| *total += count);
            (sum.single, sum.cases) = (sum.single || part.single, sum.cases + part.cases);
            ensure_poolable(sum.counts.iter().sum())?;
        }
        Ok(sum)
    }
}
