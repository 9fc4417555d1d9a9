//! The form in which patch work reaches a back end: images with four axes, and stacks of patches with five.

use super::grid::{Grid, Point};
use super::pad::Pad;
pub use crate::model::options::Score;
use crate::model::{Result, View, alloc};

pub type Size = [usize; 4];

/// Boxes of one size to read from an image, with padding where they leave it.
#[derive(Clone, Copy)]
pub struct Windows<'a> {
    pub count: usize,
    pub size: Size,
    /// `None` for a window that holds only the fill.
    pub start: &'a (dyn Fn(usize) -> Option<Point> + Sync),
    /// Where the windows are a grid's patches in order: that grid, and the place in it of window 0.
    pub grid: Option<(&'a Grid, usize)>,
    pub pad: Pad,
    /// An element of the windows' type, in the low bits.
    pub fill: u64,
}

/// Part of a window's score. Integers and counts add up in `whole`, exactly; floats in `real`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Total {
    pub whole: i128,
    pub real: f64,
}

impl Score {
    /// Writes the score of each window from its totals, which `totals` holds window by window.
    pub(crate) fn finish(self, totals: &[Total], size: Size, scores: &mut [f64]) {
        let parts = totals.len() / scores.len();
        for (score, totals) in scores.iter_mut().zip(totals.chunks(parts)) {
            let whole: i128 = totals.iter().map(|total| total.whole).sum();
            let sum = totals.iter().fold(whole as f64, |sum, total| sum + total.real);
            *score = if self == Self::Sum { sum } else { sum / size.iter().product::<usize>() as f64 };
        }
    }
}

/// The last four lengths of a view.
pub fn size_of_view(view: &View) -> Size {
    std::array::from_fn(|axis| view.shape()[view.rank() - 4 + axis])
}

/// The order of axes that brings the first of `rank` axes back to the front, after `with_rank(5)`.
pub fn stack_order(rank: usize) -> [usize; 5] {
    let mut order = [0, 1, 2, 3, 4];
    order[..=5 - rank].rotate_right(1);
    order
}

/// `order` for the last four axes of a stack.
pub fn within_stack(order: [usize; 4]) -> [usize; 5] {
    std::array::from_fn(|axis| axis.checked_sub(1).map_or(0, |axis| order[axis] + 1))
}

/// As [`View::memory_order`], but a short fastest axis, such as RGB, makes way for the next, so that rows are long.
pub fn row_order(view: &View) -> [usize; 4] {
    let mut order = view.memory_order();
    if view.shape()[order[3]] < view.shape()[order[2]].min(8) {
        order.swap(2, 3);
    }
    order
}

/// A part of a box of `size` with at most `elements` elements. It takes as much as it can of the last axis of `order`,
/// then of the one before, and cuts each axis evenly.
pub fn tile(size: Size, order: [usize; 4], mut elements: usize) -> Size {
    let mut tile = [1; 4];
    for axis in order.into_iter().rev() {
        tile[axis] = size[axis].div_ceil(size[axis].div_ceil(elements));
        elements /= tile[axis];
    }
    tile
}

/// How many tiles cover each axis.
pub fn tile_counts(size: Size, tile: Size) -> Size {
    std::array::from_fn(|axis| size[axis].div_ceil(tile[axis]))
}

/// The coordinates of the element at `position` in C order.
pub fn unravel(mut position: usize, size: Size) -> Size {
    let mut index = [0; 4];
    for axis in (0..4).rev() {
        (index[axis], position) = (position % size[axis], position / size[axis]);
    }
    index
}

pub fn ravel(index: Size, size: Size) -> usize {
    (0..4).fold(0, |position, axis| position * size[axis] + index[axis])
}

/// Zeros for `parts` totals of each of `windows`.
pub fn totals(windows: usize, parts: usize) -> Result<Vec<Total>> {
    alloc::filled(alloc::product("scores", &[windows, parts])?, Total::default())
}
