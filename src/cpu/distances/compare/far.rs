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
//! plain arrays that vector loops run through. The bricks come from a tree, which is pruned in the same way.

use std::array::from_fn;
use std::ops::Range;

use super::axes::Axes;
use super::brick;
use super::cells::{CellBrick, Plan};
use super::cloud::{At, Bounds, Cloud};
use super::prune::Pruner;
use super::queries::{Query, bounds, code, halve, nearest};
use super::ranks::Value;
use super::shortlist::{Search, Shortlist};
use super::worst::Worst;
use crate::cpu::memory::prefetch_row;
use crate::cpu::simd::Isa;
use crate::model::distances::compare::{Point, Request};
use crate::model::distances::metric::Metric;
use crate::model::{Result, alloc};
use crate::vectorised;

/// Trying this many pairs costs about as much as halving once more.
const FEW_PAIRS: usize = 1024;
/// Points are scattered if there are fewer than this many for each target brick that matters to them.
const SPARSE: usize = 4;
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
    /// At least as long.
    spare: Vec<Query>,
    /// Ranges of `queries` whose target bricks are still to be chosen, each with its parent's list of them.
    sparse: Vec<(Range<usize>, Option<Range<usize>>)>,
    shortlist: Shortlist,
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
        let mut steps = request.spacing.steps();
        if axes.flat {
            steps[0] = steps[1]; // Nothing lies along this axis, so its step must not set the scale.
        }
        Ok(Self {
            request,
            axes,
            pruner: Pruner::new(request.metric, steps),
            offsets: alloc::collect((0..512).map(|place| axes.index([0; 3], place).map(|step| step as f32)))?,
            queries: Vec::new(),
            spare: Vec::new(),
            sparse: Vec::new(),
            shortlist: Shortlist::new(axes),
            cloud: Cloud::default(),
            waiting: Vec::new(),
            recent: alloc::zeroed(1 << HASH_BITS)?,
        })
    }

    /// Measures the points of one of [`Plan::cells`].
    pub fn cell(&mut self, plan: &Plan, cell: &[CellBrick]) -> Result<Far> {
        vectorised!(wide isa => self.run(isa, plan, cell))
    }

    #[inline(always)]
    fn run(&mut self, isa: impl Isa, plan: &Plan, cell: &[CellBrick]) -> Result<Far> {
        self.list_queries(cell)?;
        let (weighted, mut found) = (!cell[0].codes.is_empty(), Far::default());
        self.sparse.clear();
        self.sparse.push((0..self.queries.len(), None));
        while let Some((part, inherited)) = self.sparse.pop() {
            let bounds = bounds(&self.queries[part.clone()]);
            let search = &mut Search { tree: &plan.tree, pruner: &mut self.pruner, bounds };
            let bricks = match inherited {
                Some(bricks) => self.shortlist.narrow(isa, search, bricks)?,
                None => self.shortlist.of_tree(isa, search)?,
            };
            // A few scattered points are cheaper to take apart than all the bricks between them are to list.
            if SPARSE * bricks.len() > part.len() && self.is_longer_than_two_bricks(&bounds) {
                let middle = self.halve(&part, &bounds);
                self.sparse.extend([(middle..part.end, Some(bricks.clone())), (part.start..middle, Some(bricks))]);
                continue;
            }
            let mut end = 0;
            let bricks = bricks.map(|entry| plan.tree.bricks[self.shortlist.brick(entry)]);
            bricks.clone().for_each(|brick| prefetch_row(brick.bits, 1));
            for brick in bricks {
                end = self.cloud.list_brick(isa, self.axes, brick, end)?;
            }
            self.descend(isa, part, 0..end, weighted, &mut found)?;
        }
        Ok(found)
    }

    /// Says where the second half starts.
    #[inline(always)]
    fn halve(&mut self, part: &Range<usize>, bounds: &Bounds) -> usize {
        part.start + halve(&mut self.queries[part.clone()], &mut self.spare, bounds, self.pruner.scale.squares)
    }

    /// Whether the box is longer in mm than two bricks are along their longest side.
    #[inline(always)]
    fn is_longer_than_two_bricks(&self, bounds: &Bounds) -> bool {
        (0..3).any(|axis| self.pruner.scale.shares[axis] * (bounds.high[axis] - bounds.low[axis]) > 16.0)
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
            let middle = self.halve(&part, &bounds);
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
        if self.spare.len() < self.queries.len() {
            self.spare = alloc::zeroed(self.queries.capacity())?;
        }
        Ok(())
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
