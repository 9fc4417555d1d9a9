//! The walk over a slab that links each run to the earlier runs that it touches. It holds two planes of runs.

use std::ops::Range;

use crate::cpu::labels::runs::{END, Plane, Run};
use crate::model::labels::components::{Connectivity, Options};
use crate::model::{Result, View};

/// What becomes of the runs. Which runs open a part depends on the labels alone, so two sweeps open the same parts.
pub trait Parts {
    /// A new part, for a run that touches no earlier one.
    fn open(&mut self, label: i64) -> Result<usize>;
    /// Two parts touch. Returns the one to go on with.
    fn join(&mut self, a: usize, b: usize) -> usize;
    /// True only if joining any two parts of `label` would change nothing, as for an organ in one piece.
    fn is_settled(&self, label: i64) -> bool;
    /// The runs of row `y` of plane `z` have their parts.
    fn add_row(&mut self, z: usize, y: usize, runs: &[Run]);
}

/// The parts of the runs in the plane before a slab, and in its last plane. One slab's `last` lists the same runs as
/// the next one's `before`.
#[derive(Default)]
pub struct Seams {
    pub before: Vec<usize>,
    pub last: Vec<usize>,
}

const NO_PART: usize = usize::MAX;

/// Sweeps `slab`, a range of the first axis. The plane before it is linked too, but not added.
pub fn sweep(
    labels: &View,
    slab: Range<usize>,
    options: &Options,
    planes: &mut [Plane; 2],
    parts: &mut impl Parts,
) -> Result<Seams> {
    let read = |plane: &mut Plane, z: usize| plane.read(labels, z, options.skipped());
    sweep_planes(read, [labels.shape()[0], labels.shape()[1]], slab, options.connectivity, planes, parts)
}

/// The same over the planes that `read` gives.
pub fn sweep_planes(
    mut read: impl FnMut(&mut Plane, usize) -> Result<()>,
    [depth, height]: [usize; 2],
    slab: Range<usize>,
    connectivity: Connectivity,
    [previous, current]: &mut [Plane; 2],
    parts: &mut impl Parts,
) -> Result<Seams> {
    let from = slab.start.saturating_sub(1);
    let mut seams = Seams::default();
    for z in from..slab.end {
        std::mem::swap(previous, current);
        read(current, z)?;
        let behind = |y: usize| if z > from && y < height { &previous.runs[previous.rows[y]..] } else { &[END] };
        for y in 0..height {
            let (start, stop) = (current.rows[y], current.rows[y + 1] - 1);
            if start == stop {
                continue;
            }
            let (earlier, row) = current.runs[..stop].split_at_mut(start);
            let above = if y > 0 { &earlier[current.rows[y - 1]..] } else { &[END] };
            let earlier = [behind(y), above, behind(y.wrapping_sub(1)), behind(y + 1)];
            // Each arm is compiled for its own connectivity.
            match connectivity {
                Connectivity::Face => link_row(row, earlier, Connectivity::Face, parts),
                Connectivity::Edge => link_row(row, earlier, Connectivity::Edge, parts),
                Connectivity::Corner => link_row(row, earlier, Connectivity::Corner, parts),
            }?;
            if z >= slab.start {
                parts.add_row(z, y, row);
            }
        }
        if z < slab.start {
            seams.before = current.parts()?;
        }
    }
    if slab.end < depth {
        seams.last = current.parts()?;
    }
    Ok(seams)
}

/// The earlier rows are the two that share a face with `row`, the one of the previous plane first, then the two that
/// share an edge.
#[inline(always)]
fn link_row(row: &mut [Run], earlier: [&[Run]; 4], connectivity: Connectivity, parts: &mut impl Parts) -> Result<()> {
    let [mut behind, mut above, mut behind_above, mut behind_below] = earlier;
    let corners = connectivity == Connectivity::Corner;
    let edges = connectivity != Connectivity::Face;
    for slot in row {
        // One neighbour is all that a run of a settled label needs. That gains about 15% on the body.
        if parts.is_settled(slot.label) {
            skip_to(slot, &mut behind, edges);
            let other = &behind[0];
            if (other.label == slot.label) & (other.start < slot.stop + usize::from(edges)) {
                slot.part = other.part;
                continue;
            }
        }
        let run = &mut Run { part: NO_PART, ..*slot };
        let covered = link_run(run, &mut behind, edges, parts);
        // With full connectivity, whatever touches this run also touches a run that covers it from behind. That gains
        // about 1.6 times where planes repeat, and 4% on the body.
        if !(corners && covered) {
            link_run(run, &mut above, edges, parts);
            if edges {
                link_run(run, &mut behind_above, corners, parts);
                link_run(run, &mut behind_below, corners, parts);
            }
        }
        slot.part = if run.part == NO_PART { parts.open(run.label)? } else { run.part };
    }
    Ok(())
}

/// Drops the runs that end too early to touch `run` from `others`.
#[inline(always)]
fn skip_to(run: &Run, others: &mut &[Run], diagonal: bool) {
    while others[0].stop + usize::from(diagonal) <= run.start {
        *others = &others[1..];
    }
}

/// Joins `run` to the runs of its label in `others` that it overlaps or, if `diagonal`, meets end to end.
/// Returns whether one run of its label spans all of it.
#[inline(always)]
fn link_run(run: &mut Run, others: &mut &[Run], diagonal: bool, parts: &mut impl Parts) -> bool {
    let reach = usize::from(diagonal);
    skip_to(run, others, diagonal);
    let mut covered = false;
    for other in others.iter().take_while(|other| other.start < run.stop + reach) {
        if other.label == run.label {
            covered |= (other.start <= run.start) & (other.stop >= run.stop);
            if run.part == NO_PART {
                run.part = other.part;
            } else if run.part != other.part {
                run.part = parts.join(run.part, other.part);
            }
        }
    }
    covered
}
