//! Reading windows. A window is a few boxes, each a plain, mirrored or repeated part of the image, or the fill, so
//! padding needs no copy of the image and no test for each voxel.

use super::copy::{Store, copy};
use crate::model::dtype::from_bits;
use crate::model::patches::pad::Run;
use crate::model::patches::patch::{Size, Windows, size_of_view};
use crate::model::{Result, View, ViewMut};
use crate::with_bits;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    All,
    Fill,
}

/// Reads tiles of windows, with the axes in a chosen order.
pub struct Reader<'a> {
    image: View<'a>,
    windows: &'a Windows<'a>,
    order: [usize; 4],
}

impl<'a> Reader<'a> {
    pub fn new(image: &View<'a>, windows: &'a Windows<'a>, order: [usize; 4]) -> Self {
        Self { image: image.permuted(&order), windows, order }
    }

    /// A part of a window where it lies, if it has no padding.
    pub fn in_place(&self, window: usize, corner: Size, size: Size) -> Option<View<'a>> {
        let start = (self.windows.start)(window)?;
        (0..4).try_fold(self.image, |view, axis| {
            let first = usize::try_from(start[self.order[axis]] + corner[axis] as i64).ok()?;
            (first + size[axis] <= view.shape()[axis]).then(|| view.slice(axis, first..first + size[axis]))
        })
    }

    /// Fills `out` with the part of a window that starts at `corner`.
    pub fn read(&self, window: usize, corner: Size, out: &mut ViewMut) -> Result<()> {
        self.write(Part::All, window, corner, out)
    }

    /// As [`Self::read`], for only the voxels that hold the fill. `out` has the fill's type, which may not be the image's.
    pub fn fill_padding(&self, window: usize, corner: Size, out: &mut ViewMut) -> Result<()> {
        self.write(Part::Fill, window, corner, out)
    }

    fn write(&self, part: Part, window: usize, corner: Size, out: &mut ViewMut) -> Result<()> {
        let mut runs = size_of_view(&out.view()).map(|length| Run::repeat(0, length));
        match (self.windows.start)(window) {
            Some(start) => {
                let start = std::array::from_fn(|axis| start[self.order[axis]] + corner[axis] as i64);
                self.split(part, 0, &start, &mut runs, out)
            }
            None => self.fill(&runs, out),
        }
    }

    /// `runs` holds the chosen run of each axis before `axis`, and the whole of the others.
    fn split(&self, part: Part, axis: usize, start: &[i64; 4], runs: &mut [Run; 4], out: &mut ViewMut) -> Result<()> {
        let (whole, mut to) = (runs[axis], 0);
        while to < whole.length {
            let (run, mapped) = self.windows.pad.run(start[axis], to, whole.length, self.image.shape()[axis]);
            (runs[axis], to) = (run, to + run.length);
            match (mapped, axis) {
                (false, _) => self.fill(runs, out)?,
                (true, 3) if part == Part::Fill => {}
                (true, 3) => copy(&self.image, out, runs, Store::Cached),
                (true, _) => self.split(part, axis + 1, start, runs, out)?,
            }
        }
        runs[axis] = whole;
        Ok(())
    }

    fn fill(&self, runs: &[Run; 4], out: &mut ViewMut) -> Result<()> {
        with_bits!(out.view().dtype(), T => {
            let fill = [from_bits::<T>(self.windows.fill)];
            let runs = runs.map(|run| Run::repeat(run.to, run.length));
            copy(&View::from_slice("fill", &fill, &[1; 4])?, out, &runs, Store::Cached);
        });
        Ok(())
    }
}
