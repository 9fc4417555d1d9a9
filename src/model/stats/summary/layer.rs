//! Intensities counted in cells of one width, which is a power of two.

use std::ops::Range;

use crate::model::stats::moments::power_of_two;
use crate::model::stats::{Bins, Tally};
use crate::model::{Result, alloc};

/// The most cells that one range is cut into.
pub const MOST_CELLS: i64 = 1 << 16;
/// Up to here, the edges and the middle of a cell are exact.
pub const FARTHEST_CELL: i64 = 1 << 52;
pub const EXPONENTS: Range<i32> = -1074..1024;

/// Cell `i` holds the values from `i * 2^exponent` up to `(i + 1) * 2^exponent`.
#[derive(Debug)]
pub struct Layer {
    pub exponent: i32,
    /// Whether every value is the left edge of its cell.
    pub exact: bool,
    /// The cells that are not empty, ascending, each with its count.
    pub cells: Vec<(i64, u64)>,
}

/// The number of the cell that holds `value`.
pub fn cell_of(value: f64, exponent: i32) -> f64 {
    let cell = (value / power_of_two(exponent)).floor();
    // The quotient of a tiny negative value underflows to -0.
    if value < 0.0 { cell.min(-1.0) } else { cell }
}

/// The exponent of the finest cells that cover a finite range.
pub fn finest_exponent(range: [f64; 2]) -> i32 {
    let (mut least, mut most) = (EXPONENTS.start, EXPONENTS.end - 1);
    while least < most {
        let middle = least + (most - least) / 2;
        let [first, last] = range.map(|value| cell_of(value, middle));
        let fits = first > -FARTHEST_CELL as f64 && last < FARTHEST_CELL as f64 && last - first < MOST_CELLS as f64;
        (least, most) = if fits { (least, middle) } else { (middle + 1, most) };
    }
    least
}

impl Layer {
    /// Counts the finest cells that cover `range`.
    pub fn count(range: [f64; 2], tally: impl FnOnce(&Bins) -> Result<Tally>) -> Result<Self> {
        let exponent = finest_exponent(range);
        let [first, last] = range.map(|value| cell_of(value, exponent) as i64);
        let edge = |cell: i64| cell as f64 * power_of_two(exponent);
        // The last bin holds its right edge, which no cell does.
        let edges = alloc::collect((first..last + 1).map(edge).chain([edge(last + 1).next_down()]))?;
        let Tally { counts, off_edge } = tally(&Bins::new(edges))?;
        Ok(Self { exponent, exact: !off_edge, cells: alloc::collect((first..).zip(counts).filter(|cell| cell.1 > 0))? })
    }

    /// Layers of one kind can be added up.
    pub fn kind(&self) -> (i32, bool) {
        (self.exponent, self.exact)
    }

    /// The sum of some layers of one kind.
    pub fn sum(parts: &[&Self]) -> Result<Self> {
        let mut cells = alloc::with_capacity(parts.iter().map(|part| part.cells.len()).sum())?;
        parts.iter().for_each(|part| cells.extend_from_slice(&part.cells));
        cells.sort_unstable_by_key(|cell| cell.0);
        cells.dedup_by(|later, kept| (later.0 == kept.0).then(|| kept.1 += later.1).is_some());
        Ok(Self { cells, ..*parts[0] })
    }

    /// The least that a value in `cell` can be, and what it cannot pass.
    pub fn bounds(&self, cell: i64) -> [f64; 2] {
        let edges = [cell, cell + i64::from(!self.exact)];
        edges.map(|edge| (edge as f64 * power_of_two(self.exponent)).clamp(f64::MIN, f64::MAX))
    }

    /// The places in `cells` of the fullest stretch of `length` neighbouring cells, and its count.
    pub fn fullest(&self, length: i64) -> (Range<usize>, u64) {
        let (mut best, mut start, mut count) = ((0..0, 0), 0, 0);
        for (end, &(cell, more)) in self.cells.iter().enumerate() {
            count += more;
            while self.cells[start].0 + length <= cell {
                count -= self.cells[start].1;
                start += 1;
            }
            if count > best.1 {
                best = (start..end + 1, count);
            }
        }
        best
    }
}
