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

fn left_edge(cell: i64, exponent: i32) -> f64 {
    cell as f64 * power_of_two(exponent)
}

/// The finest cells that cover `range`, and their exponent.
fn cells_over(range: [f64; 2]) -> (i32, Range<i64>) {
    let exponent = finest_exponent(range);
    let [first, last] = range.map(|value| cell_of(value, exponent) as i64);
    (exponent, first..last + 1)
}

impl Layer {
    /// Counts the finest cells that cover `range`.
    pub fn count(range: [f64; 2], tally: impl FnOnce(&Bins) -> Result<Tally>) -> Result<Self> {
        let (exponent, cells) = cells_over(range);
        let edge = |cell: i64| left_edge(cell, exponent);
        // The last bin holds its right edge, which no cell does.
        let edges = alloc::collect(cells.clone().map(edge).chain([edge(cells.end).next_down()]))?;
        let Tally { counts, off_edge } = tally(&Bins::new(edges))?;
        Ok(Self { exponent, exact: !off_edge, cells: alloc::collect(cells.zip(counts).filter(|cell| cell.1 > 0))? })
    }

    /// As [`Self::count`] for finite `values` that ascend, at a cost that follows those and not the cells.
    pub fn of_sorted(range: [f64; 2], values: &[f64]) -> Result<Self> {
        let (exponent, cells) = cells_over(range);
        let before = |cell: i64| values.partition_point(|&value| value < left_edge(cell, exponent));
        let values = &values[before(cells.start)..before(cells.end)];
        let cell = |value: &f64| cell_of(*value, exponent) as i64;
        let counted = values.chunk_by(|a, b| cell(a) == cell(b)).map(|equal| (cell(&equal[0]), equal.len() as u64));
        let exact = values.iter().all(|value| *value == left_edge(cell(value), exponent));
        Ok(Self { exponent, exact, cells: alloc::collect(counted)? })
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
        edges.map(|edge| left_edge(edge, self.exponent).clamp(f64::MIN, f64::MAX))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorted_values_give_the_layer_that_bins_do() {
        let values = [f64::MIN, -1e300, -7.0, -1e-300, -0.0, 0.0, 5e-324, 1e-310, 0.1, 0.5, 3.0, 3.0, 1e17, f64::MAX];
        for (first, last) in (0..values.len()).flat_map(|first| (first..values.len()).map(move |last| (first, last))) {
            let range = [values[first], values[last]];
            let tally = |bins: &Bins| {
                let mut tally = Tally::new(bins)?;
                values.iter().for_each(|&value| tally.add(bins, value, 1));
                Ok(tally)
            };
            let [sorted, binned] = [Layer::of_sorted(range, &values), Layer::count(range, tally)].map(Result::unwrap);
            assert_eq!((sorted.kind(), &sorted.cells), (binned.kind(), &binned.cells), "{range:?}");
        }
    }
}
