//! Surface distances on the CPU, for all rows and both directions at once.
//!
//! | step | files | result |
//! |---|---|---|
//! | Read both maps once | `scan`, `block`, `interleaved`, `turn`, `masks` | Each mask as a sorted list of 8x8x8 bit bricks (`brick`) |
//! | Or draw segments | `draw`, `masks` | The same, for lesions |
//! | Take the surfaces | `surface`, `neighbours` | The points, as bricks too |
//! | Search nearby | `near`, `ladder` | How many points lie at each distance of a few voxels |
//! | Search afar | `cells`, `far`; `tree`, `shortlist`; `prune`, `contest` | The distances of the points that are left |
//! | Tally | `tally`, `ranks` | Sums, percentiles and the worst point |
//!
//! `stages` runs all from the surfaces on. Only the scan reads voxels, and there is no distance map, one-hot copy or crop.

mod axes;
mod block;
mod brick;
mod cells;
mod cloud;
mod contest;
mod directions;
mod draw;
mod far;
mod interleaved;
mod ladder;
mod masks;
mod near;
mod neighbours;
mod prune;
mod queries;
mod ranks;
mod scan;
mod shortlist;
mod stages;
mod surface;
mod tally;
mod tree;
mod turn;
mod worst;

use self::axes::Axes;
use self::scan::Scanned;
use self::stages::{Distances, Pair};
use crate::cpu::Workers;
use crate::cpu::labels::segments::Segment;
use crate::model::distances::compare::{Measured, Request};
use crate::model::{Result, alloc};

/// The spatial axes along which bricks lie, from the slowest to the fastest.
pub fn memory_order(request: &Request) -> [usize; 3] {
    scan::memory_order(&request.maps[1])
}

/// The voxel counts of each row, and its distances where both masks have voxels.
pub fn measure(workers: Workers, request: &Request) -> Result<Vec<Measured>> {
    measure_scanned(workers.stage(0.3, 1.0), request, &scan::scan(workers.stage(0.0, 0.3), request)?)
}

/// The same for chosen rows of two maps that are given as segments, in the axes of [`memory_order`].
pub fn measure_segments(workers: Workers, request: &Request, maps: &[Vec<Segment>; 2]) -> Result<Vec<Measured>> {
    measure_scanned(workers.stage(0.3, 1.0), request, &draw::draw(workers.stage(0.0, 0.3), request, maps)?)
}

fn measure_scanned(workers: Workers, request: &Request, scanned: &Scanned) -> Result<Vec<Measured>> {
    let axes = Axes::new(memory_order(request), &request.maps[0].shape()[1..], request.spacing.axes() == 2);
    let rows = masks::gather(workers.at_most(masks::brick_count(&scanned.pieces) >> 12), request, axes, scanned)?;

    let measurable = rows.iter().filter(|row| row.has_both());
    let pairs = alloc::collect(
        measurable.map(|row| Pair { id: row.counts.id, masks: row.bricks.each_ref().map(Vec::as_slice) }),
    )?;
    let Distances { directed, pooled } = stages::distances(workers, request, axes, &pairs)?;

    let (mut directed, mut pooled) = (directed.into_iter(), pooled.into_iter());
    alloc::collect(rows.into_iter().map(|mut row| {
        if row.has_both() {
            row.counts.directed = directed.next().zip(directed.next()).map(Into::into);
            row.counts.pooled = pooled.next().unwrap_or_default();
        }
        row.counts
    }))
}
