//! Distances of any length, for the points of one cell at a time.
//!
//! ```text
//! candidates = the points of the target bricks that can matter to the cell
//! solve(points, candidates):
//!     drop the candidates that cannot be nearest anywhere in the points' box     (prune)
//!     if few pairs are left, try them all in f64
//!     else halve the points, and solve each half with the candidates that are left
//! ```
//!
//! A half inherits its parent's short list, so neighbouring points share nearly all of the search, and the lists are
//! plain arrays that vector loops run through. Choosing the bricks does read all of the target's, once for each cell.

use std::array::from_fn;
use std::ops::Range;

use super::axes::Axes;
use super::brick::{self, Brick};
use super::cells::{CellBrick, Plan};
use super::cloud::{At, Bounds, Cloud};
use super::prune::Pruner;
use super::queries::{Query, bounds, code, halve, nearest};
use super::ranks::Value;
use super::worst::Worst;
use crate::cpu::simd::{self, Isa};
use crate::model::distances::compare::{Point, Request};
use crate::model::distances::metric::Metric;
use crate::model::{Result, alloc};
use crate::vectorised;

/// Trying this many pairs costs about as much as halving once more.
const FEW_PAIRS: usize = 1024;
/// Points are scattered if there are fewer than this many for each target brick that matters to them.
const SPARSE: usize = 1;
const HASH_BITS: u32 = 11;

/// What the far search found in one cell.
#[derive(Default)]
pub struct Far {
    /// How equal distances are grouped here depends on the thread, so only ranks and counts may come from it.
    pub values: Vec<Value>,
    /// Of distance times weight.
    pub sum: f64,
    pub worst: Worst,
    /// Empty unless the request keeps points.
    pub points: Vec<Point>,
}

/// One thread's scratch.
pub struct CellSearch<'a> {
    request: &'a Request<'a>,
    axes: Axes,
    pruner: Pruner,
    /// For each place in a brick, its offset from the origin.
    offsets: Vec<At>,
    queries: Vec<Query>,
    /// Ranges of `queries` whose target bricks are still to be chosen.
    sparse: Vec<Range<usize>>,
    /// The target bricks that matter to the queries in hand, by position in the plan.
    bricks: Vec<usize>,
    /// The target bricks that matter to the whole cell.
    kept: Vec<usize>,
    kept_origins: Cloud,
    /// A stack of candidate lists, each a part of the one before.
    cloud: Cloud,
    /// Ranges of `queries` that wait, each with its parent's candidates.
    waiting: Vec<(Range<usize>, Range<usize>)>,
    /// By a hash of a distance, where in [`Far::values`] it may already be. Merging equal distances gains about 5%
    /// where most points are far.
    recent: Vec<u32>,
}

impl<'a> CellSearch<'a> {
    pub fn new(request: &'a Request<'a>, axes: Axes) -> Result<Self> {
        Ok(Self {
            request,
            axes,
            pruner: Pruner::new(request.metric, request.spacing.steps()),
            offsets: alloc::collect((0..512).map(|place| axes.index([0; 3], place).map(|step| step as f32)))?,
            queries: Vec::new(),
            sparse: Vec::new(),
            bricks: Vec::new(),
            kept: Vec::new(),
            kept_origins: Cloud::default(),
            cloud: Cloud::default(),
            waiting: Vec::new(),
            recent: alloc::zeroed(1 << HASH_BITS)?,
        })
    }

    /// Measures the points of one of [`Plan::cells`].
    pub fn cell(&mut self, plan: &Plan, cell: &[CellBrick]) -> Result<Far> {
        vectorised!(isa => self.run(isa, plan, cell))
    }

    #[inline(always)]
    fn run(&mut self, isa: impl Isa, plan: &Plan, cell: &[CellBrick]) -> Result<Far> {
        self.list_queries(cell)?;
        let (weighted, mut found) = (!cell[0].codes.is_empty(), Far::default());
        self.sparse.clear();
        self.sparse.push(0..self.queries.len());
        while let Some(part) = self.sparse.pop() {
            let bounds = bounds(&self.queries[part.clone()]);
            let whole = part.len() == self.queries.len();
            self.choose_bricks(isa, plan, &bounds, whole)?;
            // A few scattered points are cheaper to take apart than all the bricks between them are to list. That gains
            // about 10% on a failed brain tumour segmentation, and loses as much on unrelated thin vessels.
            if SPARSE * self.bricks.len() > part.len() && (0..3).any(|axis| bounds.high[axis] - bounds.low[axis] > 8.0)
            {
                if whole {
                    self.keep_bricks(plan)?;
                }
                let middle = part.start + halve(&mut self.queries[part.clone()], &bounds, self.pruner.squares);
                self.sparse.extend([middle..part.end, part.start..middle]);
                continue;
            }
            let mut end = 0;
            for i in 0..self.bricks.len() {
                end = self.list_brick(isa, plan.target[self.bricks[i]], end)?;
            }
            self.descend(isa, part, 0..end, weighted, &mut found)?;
        }
        Ok(found)
    }

    /// Measures the queries `part` against the `candidates` in the cloud: `solve` above, with a stack for its
    /// recursion.
    #[inline(always)]
    fn descend(
        &mut self,
        isa: impl Isa,
        part: Range<usize>,
        candidates: Range<usize>,
        weighted: bool,
        found: &mut Far,
    ) -> Result<()> {
        self.waiting.clear();
        self.waiting.push((part, candidates));
        while let Some((part, candidates)) = self.waiting.pop() {
            let bounds = bounds(&self.queries[part.clone()]);
            let candidates = self.pruner.points(isa, &mut self.cloud, candidates, &bounds)?;
            if part.len() <= 8 || candidates.len() <= 8 || part.len() * candidates.len() <= FEW_PAIRS {
                self.try_all(part, candidates, weighted, found)?;
                continue;
            }
            let middle = part.start + halve(&mut self.queries[part.clone()], &bounds, self.pruner.squares);
            self.waiting.extend([(middle..part.end, candidates.clone()), (part.start..middle, candidates)]);
        }
        Ok(())
    }

    /// Fills `self.queries` with the cell's points.
    #[inline(always)]
    fn list_queries(&mut self, cell: &[CellBrick]) -> Result<()> {
        self.queries.clear();
        for brick in cell {
            alloc::reserve(&mut self.queries, 512)?;
            let (origin, mut codes) = (self.axes.origin(brick.key).map(|start| start as f32), brick.codes.iter());
            brick::for_each_place(
                brick.bits,
                #[inline(always)]
                |place| {
                    let ([a, b, c], code) = (self.offsets[place], codes.next().copied().unwrap_or(0));
                    self.queries.push([origin[0] + a, origin[1] + b, origin[2] + c, code.into()]);
                },
            );
        }
        Ok(())
    }

    /// Fills `self.bricks` with the target bricks that matter to `bounds`: of all, or of those that the cell kept.
    #[inline(always)]
    fn choose_bricks(&mut self, isa: impl Isa, plan: &Plan, bounds: &Bounds, of_all: bool) -> Result<()> {
        let count = if of_all { plan.target.len() } else { self.kept.len() };
        let origins = if of_all { &plan.origins } else { &self.kept_origins };
        // The champion comes from the brick whose middle, 3.5 voxels past its origin, is nearest.
        let nearest = self.pruner.champion(isa, origins, &(0..count), bounds.centre().map(|at| at - 3.5))?;
        let end = self.list_brick(isa, plan.target[if of_all { nearest } else { self.kept[nearest] }], 0)?;
        let champion = self.cloud.get(self.pruner.champion(isa, &self.cloud, &(0..end), bounds.centre())?);
        let origins = if of_all { &plan.origins } else { &self.kept_origins };
        self.pruner.bricks(isa, origins, count, champion, bounds, &mut self.bricks)?;
        if !of_all {
            self.bricks.iter_mut().for_each(|brick| *brick = self.kept[*brick]);
        }
        Ok(())
    }

    /// Notes the chosen bricks as those of the whole cell, so that its parts choose among them alone.
    fn keep_bricks(&mut self, plan: &Plan) -> Result<()> {
        std::mem::swap(&mut self.kept, &mut self.bricks);
        self.kept_origins.make_room(self.kept.len())?;
        self.kept.iter().enumerate().for_each(|(i, &brick)| self.kept_origins.set(i, plan.origins.get(brick)));
        Ok(())
    }

    /// Writes a brick's points into the cloud from `end`, a line of eight at a time, and gives the new end.
    #[inline(always)]
    fn list_brick(&mut self, isa: impl Isa, brick: Brick, end: usize) -> Result<usize> {
        self.cloud.make_room(end + 512)?;
        let [z, y, x] = brick::position(brick.key).map(|position| (8 * position) as f32);
        let [a, b, c] = &mut self.cloud.0;
        let [out_z, out_y, out_x] =
            self.axes.to_memory([&mut a[end..][..520], &mut b[end..][..520], &mut c[end..][..520]]);
        let (lines, along, mut count) = (bytemuck::cast(brick.bits.map(u64::to_le)), from_fn(|i| x + i as f32), 0);
        for line in simd::ones(isa.differ::<u8>(&lines, &[0; 64])) {
            out_z[count..count + 8].fill(z + (line / 8) as f32);
            out_y[count..count + 8].fill(y + (line % 8) as f32);
            out_x[count..count + 8].copy_from_slice(&isa.compress(along, lines[line]));
            count += lines[line].count_ones() as usize;
        }
        Ok(end + count)
    }

    /// Measures each of the queries `part` against every candidate.
    #[inline(always)]
    fn try_all(&mut self, part: Range<usize>, candidates: Range<usize>, weighted: bool, found: &mut Far) -> Result<()> {
        let Request { metric, keep_points, .. } = *self.request;
        alloc::reserve(&mut found.values, part.len())?;
        alloc::reserve(&mut found.points, if keep_points { part.len() } else { 0 })?;
        let (steps, cloud) = (self.request.spacing.steps(), &self.cloud);
        for group in self.queries[part].chunks(8) {
            // Each arm is compiled for its own metric.
            let distances = match metric {
                Metric::Euclidean => nearest(Metric::Euclidean, steps, group, cloud, &candidates),
                Metric::Taxicab => nearest(Metric::Taxicab, steps, group, cloud, &candidates),
                Metric::Chessboard => nearest(Metric::Chessboard, steps, group, cloud, &candidates),
            };
            for (query, distance) in group.iter().zip(distances) {
                let weight = if weighted { self.request.weights.by_code[code(query)] } else { 1 };
                found.sum += distance * weight as f64;
                let slot = &mut self.recent[hash(distance)];
                match found.values.get_mut(*slot as usize) {
                    Some(value) if value.distance == distance => value.weight += weight,
                    _ => {
                        *slot = found.values.len() as u32;
                        found.values.push(Value { distance, weight });
                    }
                }
                if distance >= found.worst.distance || keep_points {
                    let index = from_fn(|axis| query[axis] as u32);
                    found.worst.offer(distance, index);
                    found.points.extend(keep_points.then_some(Point { index, weight, distance }));
                }
            }
        }
        Ok(())
    }
}

/// Fibonacci hashing: the leading bits of the product with 2^64 over the golden ratio.
#[inline(always)]
fn hash(distance: f64) -> usize {
    (distance.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - HASH_BITS)) as usize
}
