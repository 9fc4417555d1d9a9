//! Where the logits of one plane lie.
//!
//! ```text
//! for each strip:  for each channel, and last for the total weights:  for each row:  a cell of 16 voxels
//! ```

use std::ops::Range;

use crate::cpu::memory::LINE;

pub const WIDTH: usize = LINE / size_of::<f32>();

/// One row of one strip.
pub type Cell = [f32; WIDTH];

#[derive(Clone, Copy)]
pub struct Layout {
    pub channels: usize,
    pub rows: usize,
    pub columns: usize,
}

/// The part of a run of columns that lies in one strip.
pub struct Span {
    /// The strip's first cell.
    pub strip: usize,
    /// Its place within a cell, and within the run.
    pub lanes: Range<usize>,
    pub of_run: Range<usize>,
}

impl Layout {
    pub fn strips(self) -> usize {
        self.columns.div_ceil(WIDTH)
    }

    pub fn cells_in_strip(self) -> usize {
        (self.channels + 1) * self.rows
    }

    /// The cell that holds a row of a channel, counted from its strip's first.
    pub fn means(self, channel: usize, row: usize) -> usize {
        channel * self.rows + row
    }

    /// The same for the total weights of a row.
    pub fn totals(self, row: usize) -> usize {
        self.means(self.channels, row)
    }

    /// Cuts the `length` columns from `first` on where strips end. Whole cells have a call of their own, in which the
    /// compiler knows their width.
    #[inline(always)]
    pub fn for_each_span(self, first: usize, length: usize, mut visit: impl FnMut(Span)) {
        let (mut strip, lane, mut done) = (first / WIDTH * self.cells_in_strip(), first % WIDTH, 0);
        if lane > 0 {
            done = length.min(WIDTH - lane);
            visit(Span { strip, lanes: lane..lane + done, of_run: 0..done });
            strip += self.cells_in_strip();
        }
        while done + WIDTH <= length {
            visit(Span { strip, lanes: 0..WIDTH, of_run: done..done + WIDTH });
            (strip, done) = (strip + self.cells_in_strip(), done + WIDTH);
        }
        if done < length {
            visit(Span { strip, lanes: 0..length - done, of_run: done..length });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_give_each_column_its_strip_and_lane() {
        let layout = Layout { channels: 2, rows: 5, columns: 100 };
        for (first, length) in (0..40).flat_map(|first| (1..60).map(move |length| (first, length))) {
            let mut found = Vec::new();
            layout.for_each_span(first, length, |span| {
                assert_eq!(span.lanes.len(), span.of_run.len());
                found.extend(span.of_run.zip(span.lanes).map(|(x, lane)| (first + x, span.strip, lane)));
            });
            assert!(found.into_iter().eq((first..first + length).map(|x| (x, x / WIDTH * 15, x % WIDTH))));
        }
    }
}
