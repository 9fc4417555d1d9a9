//! When each plane of an image is finished, as a grid's patches pass in order. Planes lie across the grid's first axis.
//!
//! Only the planes that have been begun and not finished need room. They lie in a ring: plane `z` is at `z % depth`.

use std::ops::Range;

use super::grid::Grid;
use crate::model::{Result, Stage, alloc};

/// After the patches before `position`, no other reaches a plane below `finished`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Mark {
    position: usize,
    finished: usize,
}

pub struct Slabs {
    /// Descending in both fields. The last has position 0, and the first has finished the image.
    marks: Vec<Mark>,
    /// Of the ring. It is one patch's depth if no patch starts before an earlier one.
    pub depth: usize,
    /// Whether the ring must be cleared for planes that come into it, since some voxels may lie in no patch.
    pub has_gaps: bool,
}

impl Slabs {
    pub fn new(stage: Stage, grid: &Grid) -> Result<Self> {
        let (length, size) = (grid.shape()[0], grid.patch()[0] as i64);
        let (mut marks, mut depth) = (Vec::new(), 1);
        let mut mark = Mark { position: grid.count(), finished: length };
        for position in (0..grid.count()).rev() {
            stage.passing(grid.count() - position, grid.count())?;
            let start = grid.start(position).map_or(length as i64, |start| start[grid.channel_axis() + 1]);
            let [low, high] = [start, start + size].map(|edge| edge.clamp(0, length as i64) as usize);
            if low < high && low < mark.finished {
                alloc::push(&mut marks, mark)?;
                mark.finished = low;
            }
            if low < high {
                depth = depth.max(high - mark.finished);
            }
            mark.position = position;
        }
        alloc::push(&mut marks, mark)?;
        Ok(Self { marks, depth, has_gaps: !grid.is_gapless })
    }

    /// How many planes are finished once `added` patches have passed.
    pub fn finished(&self, added: usize) -> usize {
        self.marks[self.marks.partition_point(|mark| mark.position > added)].finished
    }

    /// The first position after `added` at which more planes are finished.
    pub fn next_mark(&self, added: usize) -> Option<usize> {
        self.marks[..self.marks.partition_point(|mark| mark.position > added)].last().map(|mark| mark.position)
    }

    /// `planes` in parts that do not wrap round the ring, each with its place there.
    pub fn in_ring(&self, planes: Range<usize>) -> impl Iterator<Item = (Range<usize>, Range<usize>)> + use<> {
        let depth = self.depth;
        let turns = planes.start / depth..planes.end.div_ceil(depth);
        turns.filter_map(move |turn| {
            let part = planes.start.max(turn * depth)..planes.end.min((turn + 1) * depth);
            (!part.is_empty()).then(|| (part.clone(), part.start - turn * depth..part.end - turn * depth))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Progress;

    fn slabs(starts: &[i64]) -> Slabs {
        Slabs::new(Progress::default().stage(), &Grid::listed(&[20], &[4], starts).unwrap()).unwrap()
    }

    #[test]
    fn ascending_patches_need_the_depth_of_one() {
        let slabs = slabs(&[2, 2, 4, 30, 14]);
        assert_eq!((0..=5).map(|added| slabs.finished(added)).collect::<Vec<_>>(), [2, 2, 4, 14, 14, 20]);
        assert_eq!((slabs.depth, slabs.next_mark(0), slabs.next_mark(5)), (4, Some(2), None));
        assert_eq!(slabs.in_ring(2..9).collect::<Vec<_>>(), [(2..4, 2..4), (4..8, 0..4), (8..9, 0..1)]);
    }

    #[test]
    fn a_patch_that_goes_back_keeps_the_planes_between_open() {
        assert_eq!(slabs(&[0, 10, 3, 16]).depth, 11);
    }
}
