//! Surface distances on the GPU, for all items, rows and directions at once.
//!
//! | step | kernels | gives |
//! |---|---|---|
//! | [`bricks`] | `compare_read`, `compare_surfaces` | each row's masks and surfaces, as sparse bricks of bits |
//! | [`search`] | `compare_near`, `compare_far`, `compare_tally` | each direction's distinct distances, with weights |
//! | [`summary`] | `compare_summary`, `compare_partners` | its sums, ranks and worst point |
//!
//! The host waits twice: for the sizes that the first step finds, and for the results. Rows, bricks and points are
//! numbered by atomics, in an order that varies; no result depends on it.

mod bricks;
mod packing;
mod params;
mod read;
mod scales;
mod search;
mod summary;

use std::ops::Range;

pub use self::params::KeySet;
use crate::ensure;
use crate::gpu::Session;
use crate::model::distances::compare::{Measured, Request};
use crate::model::{Result, Status, View, alloc};

/// Pairs of maps that are compared in one way.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// Items, channels and three spatial axes, none of them empty. They have passed through [`Session::input`].
    pub maps: [View<'a>; 2],
    /// One for all items, or one for each. They differ only in their maps, spacings and weights.
    pub requests: &'a [Request<'a>],
}

impl<'a> Batch<'a> {
    fn items(&self) -> usize {
        self.maps[0].shape()[0]
    }

    /// For what all items share.
    fn request(&self) -> &'a Request<'a> {
        &self.requests[0]
    }

    fn request_of(&self, item: usize) -> &'a Request<'a> {
        &self.requests[item % self.requests.len()]
    }

    fn part(&self, items: Range<usize>) -> Self {
        let requests = if self.requests.len() == 1 { self.requests } else { &self.requests[items.clone()] };
        Self { maps: self.maps.map(|map| map.slice(0, items.clone())), requests }
    }
}

/// The rows of each item. A batch that is too large to take at once is taken in halves.
pub fn measure(session: &Session, batch: &Batch) -> Result<Vec<Vec<Measured>>> {
    let items = batch.items();
    match measure_at_once(session, batch) {
        Err(error) if items > 1 && matches!(error.status, Status::OutOfMemory | Status::Overflow) => {
            let first = measure(session, &batch.part(0..items / 2))?;
            let second = measure(session, &batch.part(items / 2..items))?;
            alloc::collect(first.into_iter().chain(second))
        }
        outcome => outcome,
    }
}

fn measure_at_once(session: &Session, batch: &Batch) -> Result<Vec<Vec<Measured>>> {
    let chosen = batch.request().rows;
    let absent = || alloc::collect(chosen.unwrap_or_default().iter().map(|row| Measured::absent(row.id)));
    let mut items = alloc::try_collect((0..batch.items()).map(|_| absent()))?;

    let masks = bricks::find(session, batch)?;
    if masks.census.rows == 0 {
        return Ok(items);
    }
    let searched = search::run(session, batch, &masks)?;
    for (row, measured) in summary::finish(session, batch, &masks, &searched)? {
        let rows = &mut items[row.item as usize];
        match chosen {
            Some(_) => rows[row.position()] = measured,
            None => alloc::push(rows, measured)?,
        }
    }
    if chosen.is_none() {
        items.iter_mut().for_each(|rows| rows.sort_unstable_by_key(|row| row.id));
    }
    Ok(items)
}

/// The kernels number tiles, slots, points and tasks in 31 bits.
pub fn numbered(count: u64, what: &str) -> Result<u32> {
    ensure!(count < 1 << 31, Overflow, "the call needs {count} {what}, which is too many for the GPU");
    Ok(count as u32)
}
