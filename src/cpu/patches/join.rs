//! Joining a later batch to the output, in place.
//!
//! ```text
//! for each tile, with all its channels:
//!     for each patch that touches it, in order:
//!         work out the marks of its piece, once for all channels
//!         if it is in this batch: blend each channel into the output
//!         add them to the tile's marks
//! ```
//!
//! So the patches of earlier batches cost nothing for each channel, and the output is touched only where this batch lies.

use super::blend::Rule;
use super::pieces::{Job, Marks, Piece, Task, Tasks};
use crate::cpu::Workers;
use crate::cpu::memory::{LINE, prefetch_far};
use crate::model::patches::patch::{Size, size_of_view};
use crate::model::{Element, Result, ViewMut, alloc};
use crate::vectorised;

/// A thread's room. The first two are as large as one position of a tile's first axis, and the others as a row.
struct Scratch<R: Rule> {
    so_far: Vec<R::Mark>,
    of_piece: Vec<R::Mark>,
    marks: Vec<R::Mark>,
    given: Vec<R::Value>,
    held: Vec<R::Value>,
}

/// The marks must not vary along the first axis within a tile.
pub fn run<R: Rule>(workers: Workers, job: &Job, tile: Size, tasks: Tasks) -> Result<()> {
    let (marks, voxels, row) = (job.marks::<R>()?, tile[1..].iter().product(), tile[3]);
    let scratch = || {
        Ok(Scratch::<R> {
            so_far: alloc::zeroed(voxels)?,
            of_piece: alloc::zeroed(voxels)?,
            marks: alloc::zeroed(row)?,
            given: alloc::zeroed(row)?,
            held: alloc::zeroed(row)?,
        })
    };
    let work = |scratch: &mut Scratch<R>, (corner, members, mut out): Task| {
        let size = size_of_view(&out.view());
        scratch.so_far.fill(R::Mark::from_f64(R::UNCOVERED));
        for piece in job.pieces(corner, members, size) {
            vectorised!(_ => {
                scratch.weigh(&marks, &piece, size);
                if let Some(slot) = piece.slot {
                    scratch.blend(job, slot, &piece, &mut out);
                }
                scratch.remember(&piece, size);
            });
        }
        Ok(())
    };
    workers.fold(tasks, scratch, work).map(drop)
}

/// Where the row of a piece at `[j, k]` from its corner lies among the marks of a tile of `size`.
#[inline(always)]
fn place(piece: &Piece, [j, k]: [usize; 2], size: [usize; 4]) -> std::ops::Range<usize> {
    let [_, b, c, row] = piece.runs;
    let start = ((b.to + j) * size[2] + c.to + k) * size[3] + row.to;
    start..start + row.length
}

impl<R: Rule> Scratch<R> {
    #[inline(always)]
    fn weigh(&mut self, marks: &Marks<R>, piece: &Piece, size: [usize; 4]) {
        for j in 0..piece.runs[1].length {
            for k in 0..piece.runs[2].length {
                marks.write_row(piece, [0, j, k], &mut self.marks, &mut self.of_piece[place(piece, [j, k], size)]);
            }
        }
    }

    #[inline(always)]
    fn blend(&mut self, job: &Job, slot: usize, piece: &Piece, out: &mut ViewMut) {
        let ([a, b, c, row], size) = (piece.runs, size_of_view(&out.view()));
        let next_channel = [out.view().strides()[0] as usize, job.patches.strides()[1] as usize];
        for (i, j) in (0..a.length).flat_map(|i| (0..b.length).map(move |j| (i, j))) {
            let rows = job.plane(slot, piece, [i, j]);
            let plane = out.reborrow().index(0, a.to + i).index(0, b.to + j);
            let mut plane = plane.slice(0, c.to..c.to + c.length).slice(1, row.to..row.to + row.length);
            for k in 0..c.length {
                let (given, at) = (rows.read(k, &mut self.given), place(piece, [j, k], size));
                let (so_far, marks) = (&self.so_far[at.clone()], &self.of_piece[at]);
                let mut line = plane.line::<R::Value, 1>([k]);
                if let Some(held) = line.as_mut_slice() {
                    blend_row::<R>(held, so_far, given, marks, next_channel);
                } else {
                    let held = &mut self.held[..row.length];
                    line.as_line().copy_to(held);
                    blend_row::<R>(held, so_far, given, marks, [0, 0]);
                    line.copy_from(held);
                }
            }
        }
    }

    #[inline(always)]
    fn remember(&mut self, piece: &Piece, size: [usize; 4]) {
        let unused = R::Value::from_f64(0.0);
        for j in 0..piece.runs[1].length {
            for at in (0..piece.runs[2].length).map(|k| place(piece, [j, k], size)) {
                for (so_far, &mark) in self.so_far[at.clone()].iter_mut().zip(&self.of_piece[at]) {
                    *so_far = R::step((unused, *so_far), unused, mark).1;
                }
            }
        }
    }
}

/// Meanwhile it prefetches `held` and `given` so many elements `ahead`, a cache line of float32 at a time.
#[inline(always)]
fn blend_row<R: Rule>(
    held: &mut [R::Value],
    so_far: &[R::Mark],
    given: &[R::Value],
    marks: &[R::Mark],
    ahead: [usize; 2],
) {
    const BLOCK: usize = LINE / size_of::<f32>();
    let (blocks, rest) = held.as_chunks_mut::<BLOCK>();
    let done = blocks.len() * BLOCK;
    let inputs =
        so_far.as_chunks::<BLOCK>().0.iter().zip(given.as_chunks::<BLOCK>().0).zip(marks.as_chunks::<BLOCK>().0);
    for (held, ((so_far, given), marks)) in blocks.iter_mut().zip(inputs) {
        prefetch_far(held.as_ptr(), ahead[0]);
        prefetch_far(given.as_ptr(), ahead[1]);
        let mut blended = *held;
        for x in 0..BLOCK {
            blended[x] = R::step((blended[x], so_far[x]), given[x], marks[x]).0;
        }
        *held = blended;
    }
    prefetch_far(rest.as_ptr(), ahead[0]);
    for ((held, &so_far), (&given, &mark)) in
        rest.iter_mut().zip(&so_far[done..]).zip(given[done..].iter().zip(&marks[done..]))
    {
        *held = R::step((*held, so_far), given, mark).0;
    }
}
