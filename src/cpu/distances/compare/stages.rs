//! The stages from masks to distances, each shared among the threads for all rows and both directions at once.
//!
//! Work is cut into parts by size and not by label, so one large organ keeps every thread busy. The cuts do not depend
//! on the number of threads, and results are joined in the order of the parts, so sums are the same on any number.

use std::ops::Range;

use super::axes::Axes;
use super::brick::Brick;
use super::cells::{Plan, cell_sides};
use super::directions::{Direction, Grouped};
use super::far::{CellSearch, Far};
use super::ladder::Ladder;
use super::near::{self, Job, Near};
use super::neighbours::Recent;
use super::ranks;
use super::surface::{self, Points};
use super::tally::Findings;
use crate::cpu::Workers;
use crate::cpu::threads::ranges;
use crate::model::distances::compare::{Directed, Pooling, Request, Surface};
use crate::model::{Result, alloc};

/// The mask bricks in one item of work.
const PART: usize = 256;

/// Rows go through the stages together until they have this many bricks. That bounds the memory for noise of many labels.
const ROUND: usize = 1 << 17;

/// The masks of one row, neither of them empty.
pub struct Pair<'a> {
    pub id: i64,
    pub masks: [&'a [Brick<'a>]; 2],
}

impl Pair<'_> {
    fn size(&self) -> usize {
        self.masks[0].len() + self.masks[1].len()
    }
}

pub struct Distances {
    /// Two for each pair: from the prediction, and from the reference.
    pub directed: Vec<Directed>,
    /// For each pair, the distances at the ranks among both directions' points. Empty unless the convention pools.
    pub pooled: Vec<Vec<f64>>,
}

pub fn distances(workers: Workers, request: &Request, axes: Axes, pairs: &[Pair]) -> Result<Distances> {
    let mut all =
        Distances { directed: alloc::with_capacity(2 * pairs.len())?, pooled: alloc::with_capacity(pairs.len())? };
    let (total, mut done) = (pairs.iter().map(Pair::size).sum(), 0);
    let (mut first, mut size) = (0, 0);
    for (last, pair) in pairs.iter().enumerate() {
        size += pair.size();
        if size >= ROUND || last + 1 == pairs.len() {
            let workers = workers.reporting_to(workers.progress.items(done, done + size, total));
            let Distances { directed, pooled } = round(workers, request, axes, &pairs[first..=last])?;
            all.directed.extend(directed);
            all.pooled.extend(pooled);
            (first, done, size) = (last + 1, done + size, 0);
        }
    }
    Ok(all)
}

fn round(workers: Workers, request: &Request, axes: Axes, pairs: &[Pair]) -> Result<Distances> {
    let stages = Stages::new(request, axes, pairs)?;
    let points = stages.find_points(workers.stage(0.0, 0.1))?;
    let surfaces = stages.join_points(workers.stage(0.1, 0.1), &points)?;
    let near = stages.search_near(workers.stage(0.1, 0.5), &points, &surfaces)?;
    let far = stages.search_far(workers.stage(0.5, 0.95), &near, &surfaces)?;
    stages.tally(workers.stage(0.95, 1.0), &near, &far, &surfaces)
}

/// Some consecutive bricks of the mask from which a direction starts.
struct Part {
    direction: Direction,
    bricks: Range<usize>,
}

/// For each direction, all the points of the mask from which it starts. They are the reverse direction's target.
type Surfaces<'a> = Vec<Vec<Brick<'a>>>;

/// What the stages share.
struct Stages<'a> {
    request: &'a Request<'a>,
    axes: Axes,
    ladder: Ladder,
    pairs: &'a [Pair<'a>],
    /// For each direction, the mask from which it starts.
    masks: Vec<&'a [Brick<'a>]>,
    parts: Vec<Part>,
    /// The bricks of all the masks.
    size: usize,
}

impl<'a> Stages<'a> {
    fn new(request: &'a Request<'a>, axes: Axes, pairs: &'a [Pair<'a>]) -> Result<Self> {
        let masks = alloc::collect(pairs.iter().flat_map(|pair| pair.masks))?;
        let parts =
            alloc::collect(Direction::all(pairs.len()).flat_map(|direction| {
                ranges(masks[direction].len(), PART).map(move |bricks| Part { direction, bricks })
            }))?;
        let size = pairs.iter().map(Pair::size).sum();
        Ok(Self { request, axes, ladder: Ladder::new(request, axes), pairs, masks, parts, size })
    }

    /// As many threads as pay where a brick costs tens of nanoseconds.
    fn light<'w>(&self, workers: Workers<'w>) -> Workers<'w> {
        workers.at_most(self.size >> 11)
    }

    /// As many as pay where it costs hundreds.
    fn heavy<'w>(&self, workers: Workers<'w>) -> Workers<'w> {
        workers.at_most(self.size >> 8)
    }

    fn directions(&self) -> impl ExactSizeIterator<Item = Direction> + Clone + Send {
        Direction::all(self.pairs.len())
    }

    /// Groups one value for each part.
    fn by_part<T>(&self, values: Vec<T>) -> Result<Grouped<T>> {
        Grouped::new(values, self.pairs.len(), self.parts.iter().map(|part| part.direction))
    }

    /// The edge voxels or surface elements of each part.
    fn find_points(&self, workers: Workers) -> Result<Grouped<Points>> {
        let of_elements = self.request.convention.surface == Surface::Elements;
        let workers = if of_elements { self.heavy(workers) } else { self.light(workers) };
        let find = if of_elements { surface::elements } else { surface::edges };
        self.by_part(workers.map_with(
            self.parts.iter(),
            || Recent::new(self.axes.width),
            |recent, part| find(self.axes, recent, self.masks[part.direction], part.bricks.clone()),
        )?)
    }

    fn join_points<'p>(&self, workers: Workers, points: &'p Grouped<Points>) -> Result<Surfaces<'p>> {
        self.light(workers).map(self.directions(), |direction| {
            let parts = points.of(direction);
            let mut surface = alloc::with_capacity(parts.iter().map(|part| part.bricks.len()).sum())?;
            for part in parts {
                surface.extend(part.bricks.iter().map(|(key, bits)| Brick { key: *key, bits }));
            }
            Ok(surface)
        })
    }

    /// One result for each part.
    fn search_near(&self, workers: Workers, points: &Grouped<Points>, surfaces: &Surfaces) -> Result<Grouped<Near>> {
        // Where the last part's points end in their surface.
        let mut end = 0;
        let jobs = self.parts.iter().zip(points.all()).map(|(&Part { direction, ref bricks }, points)| {
            let start = if bricks.start == 0 { 0 } else { end };
            end = start + points.bricks.len();
            let target = &surfaces[direction.reversed()];
            match self.request.convention.surface {
                // Every voxel of the mask is a point, and is at 0 anywhere inside the other mask.
                Surface::Solid => {
                    let inside = Some(self.masks[direction.reversed()]);
                    Job { queries: &self.masks[direction][bricks.clone()], codes: &[], inside, target }
                }
                _ => Job { queries: &surfaces[direction][start..end], codes: &points.codes, inside: None, target },
            }
        });
        self.by_part(self.heavy(workers).map_with(
            jobs,
            || near::Scratch::new(self.axes),
            |scratch, job| near::search(self.request, self.axes, &self.ladder, scratch, &job),
        )?)
    }

    /// One result for each cell in which the near search left points.
    fn search_far(&self, workers: Workers, near: &Grouped<Near>, surfaces: &Surfaces) -> Result<Grouped<Far>> {
        let sides = cell_sides(self.axes, self.request.spacing.steps());
        let plan =
            |direction: Direction| Plan::new(self.axes, sides, near.of(direction), &surfaces[direction.reversed()]);
        let plans = self.light(workers).stage(0.0, 0.0).map(self.directions(), plan)?;
        let cells_of = |direction: Direction| plans[direction].cells().map(move |cell| (direction, cell));
        let cells = alloc::collect(self.directions().flat_map(cells_of))?;
        let far = workers.at_most(cells.len() >> 3).map_with(
            cells.iter(),
            || CellSearch::new(self.request, self.axes),
            |search, &(direction, cell)| search.cell(&plans[direction], cell),
        )?;
        Grouped::new(far, self.pairs.len(), cells.iter().map(|&(direction, _)| direction))
    }

    fn tally(
        &self,
        workers: Workers,
        near: &Grouped<Near>,
        far: &Grouped<Far>,
        surfaces: &Surfaces,
    ) -> Result<Distances> {
        let (request, workers) = (self.request, self.heavy(workers));
        let findings = |direction| Findings { ladder: &self.ladder, near: near.of(direction), far: far.of(direction) };
        let directed = workers.map(self.directions(), |direction| {
            let limit = request.limit(self.pairs[direction.pair()].id);
            findings(direction).finish(request, self.axes, limit, &surfaces[direction.reversed()])
        })?;
        let pooled_pairs = if request.convention.pooling == Pooling::Pooled { self.pairs.len() } else { 0 };
        let pooled = workers.map(0..pooled_pairs, |pair| {
            let mut values = Vec::new();
            for direction in Direction::of_pair(pair) {
                findings(direction).add_values(&mut values)?;
            }
            ranks::ranked(request, &mut values)
        })?;
        Ok(Distances { directed, pooled })
    }
}
