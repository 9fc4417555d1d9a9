//! The sliding windows of MONAI and of nnU-Net.

use super::grid::{Grid, point};
use crate::ensure;
use crate::model::options::{Sliding, WindowsOptions};
use crate::model::{Result, alloc};

const USUAL_OVERLAP: f64 = 0.5;

/// The windows along one axis. Window `i` starts at `i * step`, rounded half to even, or at `last` if that is earlier.
struct Slide {
    count: usize,
    step: f64,
    last: i64,
}

impl Slide {
    fn new(convention: Sliding, length: usize, size: usize, overlap: f64) -> Self {
        let room = length as i64 - size as i64;
        if room <= 0 {
            // Both pad a short axis on both sides, with the odd voxel at the end.
            return Self { count: length.min(1), step: 0.0, last: room / 2 };
        }
        let wanted = size as f64 * (1.0 - overlap);
        let moves = |step: f64| (room as f64 / step).ceil();
        let (moves, step) = match convention {
            Sliding::Monai => {
                let step = wanted.floor().max(1.0);
                (moves(step), step)
            }
            Sliding::Nnunet => (moves(wanted), room as f64 / moves(wanted)),
        };
        Self { count: (moves as usize).saturating_add(1), step, last: room }
    }

    fn start(&self, index: usize) -> i64 {
        ((index as f64 * self.step).round_ties_even() as i64).min(self.last)
    }
}

impl Grid {
    /// The last axis is fastest.
    pub fn windows(shape: &[i64], patch: &[i64], options: &WindowsOptions) -> Result<Self> {
        let (grid, axes) = (Self::empty(shape, patch)?, shape.len());
        let overlap = options.overlap.as_deref().unwrap_or(&[USUAL_OVERLAP; 3][..axes]);
        ensure!(
            overlap.len() == axes,
            Shape,
            "overlap has {} values, but there are {axes} spatial axes",
            overlap.len()
        );
        let are_shares = overlap.iter().all(|share| (0.0..1.0).contains(share));
        ensure!(are_shares, Argument, "overlap is {overlap:?}, but must be at least 0 and below 1");
        let slide = |axis: usize| Slide::new(options.convention, grid.shape()[axis], grid.patch()[axis], overlap[axis]);
        let slides: Vec<_> = (0..axes).map(slide).collect();
        let count = alloc::product("the grid", &slides.iter().map(|slide| slide.count).collect::<Vec<_>>())?;
        let mut grid = grid.with_entries((0..count).map(|index| {
            let (mut start, mut rest) = ([0; 3], index);
            for (axis, slide) in slides.iter().enumerate().rev() {
                (start[axis], rest) = (slide.start(rest % slide.count), rest / slide.count);
            }
            Ok((index as i64, point(&start[..axes])))
        }))?;
        grid.is_gapless = true;
        Ok(grid)
    }
}
