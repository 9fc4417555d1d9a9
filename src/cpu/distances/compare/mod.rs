//! Surface distances on the CPU, for all rows and both directions at once.
//!
//! One pass turns both maps into sparse bit bricks (`masks`), from which `surface` takes the points. `near` settles most
//! of them by shifting bricks, and `far` searches for the rest. Each stage is cut into parts by size, not by label, and
//! the cuts do not depend on the number of threads.

mod block;
mod brick;
mod far;
mod masks;
mod near;
mod neighbours;
mod prune;
mod surface;
mod tally;

use std::ops::Range;

use self::brick::{Brick, Frame};
use self::near::{Job, Ladder};
use self::neighbours::Recent;
use self::tally::Findings;
use crate::cpu::Workers;
use crate::cpu::threads::ranges;
use crate::model::distances::compare::{Directed, Measured, Pooling, Request, Surface};
use crate::model::{Result, alloc};

/// The mask bricks in one item of work.
const PART: usize = 256;

/// Values for each direction. Direction `d` starts from the mask `d`, and ends at the mask `d ^ 1`.
struct Grouped<T> {
    values: Vec<T>,
    starts: Vec<usize>,
}

impl<T> Grouped<T> {
    /// `directions` has the direction of each value, ascending.
    fn new(values: Vec<T>, count: usize, directions: impl Iterator<Item = usize>) -> Result<Self> {
        let mut starts = alloc::zeroed(count + 1)?;
        directions.for_each(|direction| starts[direction + 1] += 1);
        (0..count).for_each(|direction| starts[direction + 1] += starts[direction]);
        Ok(Self { values, starts })
    }

    fn of(&self, direction: usize) -> &[T] {
        &self.values[self.starts[direction]..self.starts[direction + 1]]
    }
}

pub fn measure(workers: Workers, request: &Request) -> Result<Vec<Measured>> {
    let order = request.maps[0].index(0, 0).memory_order();
    let frame = Frame::new(order, &request.maps[0].shape()[1..], request.spacing.axes() == 2);
    let pieces = masks::scan(workers.stage(0.0, 0.3), request, order)?;
    let workers = workers.stage(0.3, 1.0);
    let size = masks::brick_count(&pieces);
    let rows = masks::gather(workers.at_most(size >> 12), request, &pieces)?;
    let both = rows.iter().flat_map(|row| &row.bricks).filter(|bricks| !bricks.is_empty());
    let masks = alloc::collect(both.map(Vec::as_slice))?;
    let ids = alloc::collect(rows.iter().filter(|row| !row.bricks[0].is_empty()).map(|row| row.counts.id))?;
    let (directed, pooled) = distances(workers, request, frame, &masks, &ids)?;

    let (mut directed, mut pooled) = (directed.into_iter(), pooled.into_iter());
    alloc::collect(rows.into_iter().map(|mut row| {
        if !row.bricks[0].is_empty() {
            row.counts.directed = directed.next().zip(directed.next()).map(Into::into);
            row.counts.pooled = pooled.next().unwrap_or_default();
        }
        row.counts
    }))
}

/// For pairs of masks that are not empty: each direction's result, and each pair's pooled ranks if they are needed.
fn distances(
    workers: Workers,
    request: &Request,
    frame: Frame,
    masks: &[&[Brick]],
    ids: &[i64],
) -> Result<(Vec<Directed>, Vec<Vec<f64>>)> {
    let (count, model) = (masks.len(), request.convention.surface);
    let size: usize = masks.iter().map(|mask| mask.len()).sum();
    // A brick costs tens of nanoseconds in a light stage, and hundreds in a heavy one.
    let (light, heavy) = (workers.at_most(size >> 11), workers.at_most(size >> 8));
    let parts: Vec<(usize, Range<usize>)> =
        alloc::collect((0..count).flat_map(|d| ranges(masks[d].len(), PART).map(move |part| (d, part))))?;
    let owners = || parts.iter().map(|part| part.0);

    let finders = if model == Surface::Elements { heavy } else { light };
    let points = finders.stage(0.0, 0.1).map_with(
        parts.iter(),
        || Recent::new(frame.width),
        |recent, (d, part)| match model {
            Surface::Elements => surface::elements(frame, recent, masks[*d], part.clone()),
            _ => surface::edges(frame, recent, masks[*d], part.clone()),
        },
    )?;
    let points = Grouped::new(points, count, owners())?;
    let targets: Vec<Vec<Brick>> = light.stage(0.1, 0.1).map(0..count, |d| {
        let mut target: Vec<Brick> = alloc::with_capacity(points.of(d).iter().map(|part| part.bricks.len()).sum())?;
        let bricks = points.of(d).iter().flat_map(|part| &part.bricks);
        bricks.for_each(|(key, bits)| target.push(Brick { key: *key, bits }));
        Ok(target)
    })?;

    let mut next = 0;
    let jobs = parts.iter().zip(&points.values).map(|((d, part), points)| {
        let (start, target) = (if part.start == 0 { 0 } else { next }, &targets[d ^ 1]);
        next = start + points.bricks.len();
        match model {
            Surface::Solid => Job { queries: &masks[*d][part.clone()], codes: &[], inside: Some(masks[d ^ 1]), target },
            _ => Job { queries: &targets[*d][start..next], codes: &points.codes, inside: None, target },
        }
    });
    let ladder = Ladder::new(request, frame);
    let search = |scratch: &mut near::Scratch, job| near::search(request, frame, &ladder, scratch, &job);
    let near =
        Grouped::new(heavy.stage(0.1, 0.5).map_with(jobs, || near::Scratch::new(frame), search)?, count, owners())?;

    let plans = light.stage(0.5, 0.5).map(0..count, |d| far::Plan::new(frame, near.of(d), &targets[d ^ 1]))?;
    let cells = alloc::collect((0..count).flat_map(|d| plans[d].cells().map(move |cell| (d, cell))))?;
    let far = workers.at_most(cells.len() >> 3).stage(0.5, 0.95).map_with(
        cells.iter(),
        || far::Search::new(request, frame),
        |search, &(d, cell)| search.cell(&plans[d], cell),
    )?;
    let far = Grouped::new(far, count, cells.iter().map(|cell| cell.0))?;

    let findings = |d: usize| Findings { ladder: &ladder, near: near.of(d), far: far.of(d) };
    let finishers = heavy.stage(0.95, 1.0);
    let directed =
        finishers.map(0..count, |d| findings(d).finish(request, frame, request.limit(ids[d / 2]), &targets[d ^ 1]))?;
    let pairs = if request.convention.pooling == Pooling::Pooled { count / 2 } else { 0 };
    let pooled = finishers.map(0..pairs, |pair| {
        let mut values = Vec::new();
        findings(2 * pair).add_values(&mut values)?;
        findings(2 * pair + 1).add_values(&mut values)?;
        tally::ranked(request, &mut values)
    })?;
    Ok((directed, pooled))
}
