//! Finds the patches of a grid that reach into a box, at a cost that follows those and not the grid.

use std::array::from_fn;
use std::ops::Range;

use super::grid::{Axis, Point};
use super::patch::Size;
use crate::model::{Result, alloc};

/// On each of the four axes, the starts of the patches that reach into a box.
pub type Starts = [Range<i64>; 4];

/// The positions below `end` in a regular grid, ascending, of at least the patches that have `starts`.
pub fn of_regular(axes: &[Axis], starts: &Starts, end: usize) -> Result<Vec<usize>> {
    let mut positions = vec![0];
    for (axis, starts) in axes.iter().zip(&starts[4 - axes.len()..]) {
        let before = |start: i64| (start - axis.offset + axis.stride - 1).div_euclid(axis.stride).max(0) as usize;
        // One more, since the last patch may have been shifted back.
        let indices = before(starts.start)..axis.count.min(before(starts.end) + 1);
        let each = positions.iter().flat_map(|outer| indices.clone().map(move |index| outer * axis.count + index));
        positions = alloc::collect(each.take_while(|&position| position < end))?;
    }
    Ok(positions)
}

/// A listed grid's positions, sorted by the cell that each patch starts in. A cell is as large as a patch.
#[derive(Debug)]
pub struct ByCell {
    cell: Size,
    entries: Vec<([i64; 3], usize)>,
}

impl ByCell {
    pub fn new(patch: Size, starts: impl Iterator<Item = (usize, Point)>) -> Result<Self> {
        let mut index = Self { cell: patch.map(|size| size.max(1)), entries: Vec::new() };
        index.entries = alloc::collect(starts.map(|(position, start)| (index.cell_of(start), position)))?;
        index.entries.sort_unstable();
        Ok(index)
    }

    fn cell_of(&self, start: Point) -> [i64; 3] {
        from_fn(|axis| start[axis + 1].div_euclid(self.cell[axis + 1] as i64))
    }

    /// As [`of_regular`].
    pub fn positions(&self, starts: &Starts, end: usize) -> Result<Vec<usize>> {
        let [low, high] = [starts.clone().map(|starts| starts.start), starts.clone().map(|starts| starts.end - 1)];
        let (low, high, mut positions) = (self.cell_of(low), self.cell_of(high), Vec::new());
        let mut rest = &self.entries[self.entries.partition_point(|entry| entry.0 < low)..];
        while let Some(&(cell @ [z, y, x], position)) = rest.first().filter(|entry| entry.0 <= high) {
            // The next cell that can be inside the box.
            let next = match () {
                _ if y < low[1] => [z, low[1], low[2]],
                _ if y > high[1] => [z + 1, low[1], low[2]],
                _ if x < low[2] => [z, y, low[2]],
                _ if x > high[2] => [z, y + 1, low[2]],
                _ => cell,
            };
            if next == cell && position < end {
                alloc::push(&mut positions, position)?;
            }
            rest = &rest[if next == cell { 1 } else { rest.partition_point(|entry| entry.0 < next) }..];
        }
        positions.sort_unstable();
        Ok(positions)
    }
}
