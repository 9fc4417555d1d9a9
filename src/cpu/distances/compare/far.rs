//! Distances of any length. The points of a cell are halved again and again, and each half keeps only the target points
//! that can be its nearest, until few enough are left to try them all in `f64`.

use std::array::from_fn;
use std::ops::Range;

use super::brick::{self, Bits, Brick, Frame, Key};
use super::near::Near;
use super::prune::{At, Bounds, Cloud, Pruner, greatest, least};
use super::tally::Tally;
use crate::cpu::simd::{self, Isa};
use crate::model::distances::compare::{Point, Request};
use crate::model::distances::metric::Metric;
use crate::model::{Result, alloc};
use crate::vectorised;

/// A cell's side, in bricks.
const CELL: u32 = 4;
/// Trying this many pairs costs about as much as halving once more.
const FEW_PAIRS: usize = 1024;
/// Points are scattered if there are fewer than this many for each target brick that matters to them.
const SPARSE: usize = 1;

pub struct FarBrick<'a> {
    cell: [u32; 3],
    key: Key,
    bits: &'a Bits,
    /// Its points' codes come first.
    codes: &'a [u8],
}

/// The points of one direction that the near search left, by cell, and the origins of the target's bricks.
pub struct Plan<'a> {
    bricks: Vec<FarBrick<'a>>,
    target: &'a [Brick<'a>],
    origins: Cloud,
}

impl<'a> Plan<'a> {
    pub fn new(frame: Frame, near: &'a [Near], target: &'a [Brick<'a>]) -> Result<Self> {
        let mut plan = Self { bricks: Vec::new(), target, origins: Cloud::default() };
        for near in near {
            let mut codes = &near.far.codes[..];
            for (key, bits) in &near.far.bricks {
                let cell = brick::position(*key).map(|position| position / CELL);
                alloc::push(&mut plan.bricks, FarBrick { cell, key: *key, bits, codes })?;
                if !codes.is_empty() {
                    codes = &codes[brick::count(bits) as usize..];
                }
            }
        }
        if !plan.bricks.is_empty() {
            plan.bricks.sort_unstable_by_key(|brick| (brick.cell, brick.key));
            plan.origins.make_room(target.len())?;
            for (i, brick) in target.iter().enumerate() {
                plan.origins.set(i, frame.origin(brick.key).map(|start| start as f32));
            }
        }
        Ok(plan)
    }

    pub fn cells(&self) -> impl Iterator<Item = &[FarBrick<'a>]> {
        self.bricks.chunk_by(|a, b| a.cell == b.cell)
    }
}

/// An index, and then the point's code.
type Query = [f32; 4];

/// One thread's scratch.
pub struct Search<'a> {
    request: &'a Request<'a>,
    frame: Frame,
    pruner: Pruner,
    /// For each place in a brick, its offset from the origin.
    offsets: Vec<At>,
    queries: Vec<Query>,
    /// Ranges of `queries` whose target bricks are still to be chosen.
    sparse: Vec<Range<usize>>,
    bricks: Vec<usize>,
    /// The target bricks that matter to the whole cell.
    kept: Vec<usize>,
    kept_origins: Cloud,
    /// A stack of candidate lists, each a part of the one before.
    cloud: Cloud,
    /// Ranges of `queries` that wait, each with its parent's candidates.
    waiting: Vec<(Range<usize>, Range<usize>)>,
    /// By a hash of a distance, where in the tally it may already be.
    recent: Vec<u32>,
}

impl<'a> Search<'a> {
    pub fn new(request: &'a Request<'a>, frame: Frame) -> Result<Self> {
        Ok(Self {
            request,
            frame,
            pruner: Pruner::new(request.metric, request.spacing.steps()),
            offsets: alloc::collect((0..512).map(|place| frame.index([0; 3], place).map(|step| step as f32)))?,
            queries: Vec::new(),
            sparse: Vec::new(),
            bricks: Vec::new(),
            kept: Vec::new(),
            kept_origins: Cloud::default(),
            cloud: Cloud::default(),
            waiting: Vec::new(),
            recent: alloc::zeroed(2048)?,
        })
    }

    pub fn cell(&mut self, plan: &Plan, cell: &[FarBrick]) -> Result<Tally> {
        vectorised!(isa => self.run(isa, plan, cell))
    }

    #[inline(always)]
    fn run(&mut self, isa: impl Isa, plan: &Plan, cell: &[FarBrick]) -> Result<Tally> {
        self.list_queries(cell)?;
        let (weighted, mut tally) = (!cell[0].codes.is_empty(), Tally::default());
        self.sparse.clear();
        self.sparse.push(0..self.queries.len());
        while let Some(part) = self.sparse.pop() {
            let bounds = bounds(&self.queries[part.clone()]);
            let whole = part.len() == self.queries.len();
            self.choose_bricks(isa, plan, &bounds, whole)?;
            // A few scattered points are cheaper to take apart than all the bricks between them are to list.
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
            self.descend(isa, part, 0..end, weighted, &mut tally)?;
        }
        Ok(tally)
    }

    #[inline(always)]
    fn descend(
        &mut self,
        isa: impl Isa,
        part: Range<usize>,
        candidates: Range<usize>,
        weighted: bool,
        tally: &mut Tally,
    ) -> Result<()> {
        self.waiting.clear();
        self.waiting.push((part, candidates));
        while let Some((part, candidates)) = self.waiting.pop() {
            let bounds = bounds(&self.queries[part.clone()]);
            let candidates = self.pruner.points(isa, &mut self.cloud, candidates, &bounds)?;
            if part.len() <= 8 || candidates.len() <= 8 || part.len() * candidates.len() <= FEW_PAIRS {
                self.try_all(part, candidates, weighted, tally)?;
                continue;
            }
            let middle = part.start + halve(&mut self.queries[part.clone()], &bounds, self.pruner.squares);
            self.waiting.extend([(middle..part.end, candidates.clone()), (part.start..middle, candidates)]);
        }
        Ok(())
    }

    #[inline(always)]
    fn list_queries(&mut self, cell: &[FarBrick]) -> Result<()> {
        self.queries.clear();
        for brick in cell {
            alloc::reserve(&mut self.queries, 512)?;
            let (origin, mut codes) = (self.frame.origin(brick.key).map(|start| start as f32), brick.codes.iter());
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
            self.frame.to_memory([&mut a[end..][..520], &mut b[end..][..520], &mut c[end..][..520]]);
        let (lines, along, mut count) = (bytemuck::cast(brick.bits.map(u64::to_le)), from_fn(|i| x + i as f32), 0);
        for line in simd::ones(isa.differ::<u8>(&lines, &[0; 64])) {
            out_z[count..count + 8].fill(z + (line / 8) as f32);
            out_y[count..count + 8].fill(y + (line % 8) as f32);
            out_x[count..count + 8].copy_from_slice(&isa.compress(along, lines[line]));
            count += lines[line].count_ones() as usize;
        }
        Ok(end + count)
    }

    #[inline(always)]
    fn try_all(
        &mut self,
        part: Range<usize>,
        candidates: Range<usize>,
        weighted: bool,
        tally: &mut Tally,
    ) -> Result<()> {
        let Request { metric, keep_points, .. } = *self.request;
        alloc::reserve(&mut tally.values, part.len())?;
        alloc::reserve(&mut tally.points, if keep_points { part.len() } else { 0 })?;
        let (steps, cloud) = (self.request.spacing.steps(), &self.cloud);
        for group in self.queries[part].chunks(8) {
            let distances = match metric {
                Metric::Euclidean => nearest(Metric::Euclidean, steps, group, cloud, &candidates),
                Metric::Taxicab => nearest(Metric::Taxicab, steps, group, cloud, &candidates),
                Metric::Chessboard => nearest(Metric::Chessboard, steps, group, cloud, &candidates),
            };
            for (query, distance) in group.iter().zip(distances) {
                let weight = if weighted { self.request.weights.by_code[usize::from(query[3] as u8)] } else { 1 };
                tally.sum += distance * weight as f64;
                let slot = &mut self.recent[(distance.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 53) as usize];
                match tally.values.get_mut(*slot as usize) {
                    Some(value) if value.0 == distance => value.1 += weight,
                    _ => {
                        *slot = tally.values.len() as u32;
                        tally.values.push((distance, weight));
                    }
                }
                if distance >= tally.worst.distance || keep_points {
                    let index = from_fn(|axis| query[axis] as u32);
                    tally.worst.offer(distance, index);
                    tally.points.extend(keep_points.then_some(Point { index, weight, distance }));
                }
            }
        }
        Ok(())
    }
}

/// For each of up to eight queries, the distance to the nearest of `candidates`.
#[inline(always)]
fn nearest(metric: Metric, steps: [f64; 3], group: &[Query], cloud: &Cloud, candidates: &Range<usize>) -> [f64; 8] {
    let mut at = [[0.0; 8]; 3];
    for (i, query) in group.iter().enumerate().take(8) {
        (at[0][i], at[1][i], at[2][i]) = (query[0].into(), query[1].into(), query[2].into());
    }
    let mut best = [f64::INFINITY; 8];
    let axis = |i: usize| cloud.0[i][candidates.clone()].iter().map(|&at| f64::from(at));
    for ((a, b), c) in axis(0).zip(axis(1)).zip(axis(2)) {
        for (i, best) in best.iter_mut().enumerate() {
            let offset = [(at[0][i] - a) * steps[0], (at[1][i] - b) * steps[1], (at[2][i] - c) * steps[2]];
            *best = least(*best, metric.key(offset));
        }
    }
    for best in &mut best {
        *best = metric.finish(*best);
    }
    best
}

#[inline(always)]
fn bounds(queries: &[Query]) -> Bounds {
    let (mut low, mut high) = (queries[0], queries[0]);
    for query in queries {
        for i in 0..4 {
            (low[i], high[i]) = (least(low[i], query[i]), greatest(high[i], query[i]));
        }
    }
    Bounds { low: [low[0], low[1], low[2]], high: [high[0], high[1], high[2]] }
}

/// Moves the queries in the lower half of the box's longest side to the front, and counts them. Neither half is empty.
#[inline(always)]
fn halve(queries: &mut [Query], bounds: &Bounds, squares: [f32; 3]) -> usize {
    let side = |axis: usize| (squares[axis] + f32::MIN_POSITIVE) * (bounds.high[axis] - bounds.low[axis]).powi(2);
    let axis = (1..3).fold(0, |longest, axis| if side(axis) > side(longest) { axis } else { longest });
    let (middle, mut lower) = (bounds.centre()[axis], 0);
    for i in 0..queries.len() {
        let is_lower = queries[i][axis] <= middle;
        queries.swap(lower, i);
        lower += usize::from(is_lower);
    }
    lower
}
