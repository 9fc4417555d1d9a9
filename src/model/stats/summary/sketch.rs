//! Intensities counted in at most 2^16 cells, from which percentiles over a whole dataset follow.
//!
//! Cell `i` holds the values from `i * width` up to `(i + 1) * width`. The width is the least power of two that covers
//! the range, so it depends on the values alone, and two sketches join without further loss.

use super::ensure_poolable;
use crate::model::stats::moments::power_of_two;
use crate::model::stats::{Bins, Extent, Tally};
use crate::model::{Result, alloc};

const MOST_CELLS: f64 = 65536.0;
/// Up to here, the edges and the middle of a cell are exact.
const FARTHEST_CELL: f64 = (1u64 << 52) as f64;

#[derive(Debug)]
pub struct Sketch {
    pub extent: Extent,
    /// Whether every finite value is the left edge of its cell.
    pub exact: bool,
    /// The cells that are not empty, ascending, each with its count.
    pub cells: Vec<(i64, u64)>,
}

fn cell_of(value: f64, exponent: i32) -> f64 {
    let cell = (value / power_of_two(exponent)).floor();
    // The quotient of a tiny negative value underflows to -0.
    if value < 0.0 { cell.min(-1.0) } else { cell }
}

/// The exponent of the width, and the first and last cell. There must be a finite value.
pub fn span(extent: &Extent) -> (i32, i64, i64) {
    let ends = |exponent| [extent.low, extent.high].map(|value| cell_of(value, exponent));
    let (mut least, mut most) = (-1074, 1023);
    while least < most {
        let middle = least + (most - least) / 2;
        let [first, last] = ends(middle);
        let fits = first > -FARTHEST_CELL && last < FARTHEST_CELL && last - first < MOST_CELLS;
        (least, most) = if fits { (least, middle) } else { (middle + 1, most) };
    }
    (least, ends(least)[0] as i64, ends(least)[1] as i64)
}

impl Sketch {
    pub const NOTHING: &Self = &Self { extent: Extent::NOTHING, exact: true, cells: Vec::new() };

    /// `tally` counts the values that `extent` describes.
    pub fn new(extent: Extent, tally: impl FnOnce(&Bins) -> Result<Tally>) -> Result<Self> {
        if extent.finite == 0 {
            return Ok(Self { extent, exact: true, cells: Vec::new() });
        }
        let (exponent, first, last) = span(&extent);
        let edges = alloc::collect((first..last + 2).map(|cell| cell as f64 * power_of_two(exponent)))?;
        let Tally { counts, off_edge } = tally(&Bins::new(edges))?;
        Ok(Self { extent, exact: !off_edge, cells: alloc::collect((first..).zip(counts).filter(|cell| cell.1 > 0))? })
    }

    pub fn join(&self, other: &Self) -> Result<Self> {
        let (extent, mut exact) = (self.extent.join(&other.extent), self.exact && other.exact);
        ensure_poolable(extent.ordered() + extent.nan)?;
        let mut cells = alloc::with_capacity(self.cells.len() + other.cells.len())?;
        for part in [self, other].into_iter().filter(|part| !part.cells.is_empty()) {
            let shift = (span(&extent).0 - span(&part.extent).0).min(63);
            exact &= part.cells.iter().all(|&(cell, _)| cell >> shift << shift == cell);
            cells.extend(part.cells.iter().map(|&(cell, count)| (cell >> shift, count)));
        }
        cells.sort_unstable_by_key(|cell| cell.0);
        cells.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
        Ok(Self { extent, exact, cells })
    }

    /// How far [`Self::values_at`] may lie from the true values.
    pub fn error(&self) -> f64 {
        match self.exact || self.extent.low == self.extent.high {
            true => 0.0,
            false => power_of_two(span(&self.extent).0) / 2.0,
        }
    }

    /// The finite values at `ranks`. There must be one.
    pub fn values_at(&self, ranks: impl Iterator<Item = u64>) -> Result<Vec<f64>> {
        let (Extent { low, high, finite, .. }, width) = (self.extent, power_of_two(span(&self.extent).0));
        let mut ends = alloc::collect(self.cells.iter().map(|cell| cell.1))?;
        (1..ends.len()).for_each(|i| ends[i] += ends[i - 1]);
        alloc::collect(ranks.map(|rank| {
            let cell = self.cells[ends.partition_point(|&end| end <= rank)].0 as f64;
            match rank {
                0 => low,
                _ if rank == finite - 1 => high,
                _ => ((cell + if self.exact { 0.0 } else { 0.5 }) * width).clamp(low, high),
            }
        }))
    }
}
