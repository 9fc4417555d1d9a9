//! Writing the component map. A second sweep opens the same parts as the first, whose numbers are known by then.

use super::sweep::Parts;
use crate::cpu::labels::runs::Run;
use crate::model::{Result, ViewMut};
use crate::{error, with_bits};

/// A run's part is the number of its component.
pub struct Painter<'a, N> {
    /// One slab of the map, in the walk's axes.
    map: ViewMut<'a>,
    first_plane: usize,
    /// The component number of each part, in the order of opening.
    numbers: N,
    /// The rows of the slab before this one are written. The sweep does not add rows that hold no runs.
    next_row: usize,
}

impl<'a, N> Painter<'a, N> {
    pub fn new(map: ViewMut<'a>, first_plane: usize, numbers: N) -> Self {
        Self { map, first_plane, numbers, next_row: 0 }
    }

    pub fn finish(mut self) {
        self.clear_until(self.map.view().shape()[..2].iter().product());
    }

    fn clear_until(&mut self, row: usize) {
        while self.next_row < row {
            self.write_next(&[]);
        }
    }

    // The cast does nothing for the widest type only.
    #[allow(clippy::unnecessary_cast)]
    fn write_next(&mut self, runs: &[Run]) {
        let height = self.map.view().shape()[1];
        with_bits!(self.map.view().dtype(), T => {
            let mut line = self.map.line::<T, 2>([self.next_row / height, self.next_row % height]);
            line.fill(0);
            runs.iter().for_each(|run| line.slice(run.start..run.stop).fill(run.part as T));
        });
        self.next_row += 1;
    }
}

impl<N: Iterator<Item = usize>> Parts for Painter<'_, N> {
    fn open(&mut self, _label: i64) -> Result<usize> {
        self.numbers.next().ok_or_else(|| error!(Argument, "labels changed during the call"))
    }

    fn join(&mut self, a: usize, _b: usize) -> usize {
        a
    }

    fn is_settled(&self, _label: i64) -> bool {
        true
    }

    fn add_row(&mut self, z: usize, y: usize, runs: &[Run]) {
        self.clear_until((z - self.first_plane) * self.map.view().shape()[1] + y);
        self.write_next(runs);
    }
}
