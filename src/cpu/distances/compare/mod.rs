//! Surface distances on the CPU, for all rows and both directions at once.
//!
//! | step | files | result |
//! |---|---|---|
//! | Read both maps once | `scan`, `block`, `interleaved`, `turn`, `masks` | Each mask as a sorted list of 8x8x8 bit bricks (`brick`) |
//! | Take the surfaces | `surface`, `neighbours` | The points, as bricks too |
//! | Search nearby | `near`, `ladder` | How many points lie at each distance of a few voxels |
//! | Search afar | `cells`, `far`; `tree`, `shortlist`; `prune`, `contest` | The distances of the points that are left |
//! | Tally | `tally`, `ranks` | Sums, percentiles and the worst point |
//!
//! `stages` runs all but the first. Only the first reads voxels, and there is no distance map, one-hot copy or crop.

mod axes;
mod block;
mod brick;
mod cells;
mod cloud;
mod contest;
mod directions;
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
use self::stages::{Distances, Pair};
use crate::cpu::Workers;
use crate::model::distances::compare::{Measured, Request};
use crate::model::{Result, alloc};

/// The voxel counts of each row, and its distances where both masks have voxels.
pub fn measure(workers: Workers, request: &Request) -> Result<Vec<Measured>> {
    let order = scan::memory_order(&request.maps[1]);
    let axes = Axes::new(order, &request.maps[0].shape()[1..], request.spacing.axes() == 2);
    let scanned = scan::scan(workers.stage(0.0, 0.3), request)?;
    let workers = workers.stage(0.3, 1.0);
    let rows = masks::gather(workers.at_most(masks::brick_count(&scanned.pieces) >> 12), request, &scanned)?;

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
