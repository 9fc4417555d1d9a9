//! Distances of a few voxels, for 512 points at once.
//!
//! ```text
//! for each brick of points:
//!     rest = its points, less those at distance 0
//!     for each length on the ladder, until rest is empty:
//!         hit = rest & the target moved by every offset of that length
//!         weights[length] += count(hit);  rest -= hit
//!     what is left goes to the far search
//! ```
//!
//! A step is a few word operations for the whole brick, and only a count is kept. For a fair prediction this settles
//! nearly every point. It gains about 10 times on the body, and 3 times on a failed brain tumour segmentation.

use super::axes::Axes;
use super::brick::{self, Bits, Brick, EMPTY, Key};
use super::ladder::{Ladder, Moved};
use super::neighbours::{LEVEL, Neighbours, Recent};
use super::surface::Points;
use super::worst::Worst;
use crate::model::distances::compare::{Point, Request};
use crate::model::{Result, alloc};
use crate::vectorised;

/// The far search of one point costs about as much as this many offsets do for a brick.
const OFFSETS_PER_FAR_POINT: u64 = 24;

/// How the ladder has done on a job's bricks so far.
#[derive(Default)]
struct Record {
    bricks: u64,
    offsets: u64,
    points: u64,
    settled: u64,
}

impl Record {
    /// Whether it is likely to save more than it costs on a brick of `points`. Between unrelated thin vessels it is not.
    #[inline(always)]
    fn is_worth_climbing(&self, points: u64) -> bool {
        self.bricks < 8 || points * self.settled * self.bricks * OFFSETS_PER_FAR_POINT >= self.offsets * self.points
    }
}

/// One thread's scratch.
pub struct Scratch {
    moved: Box<Moved>,
    /// For [`Job::target`] and [`Job::inside`].
    recent: [Recent; 2],
}

impl Scratch {
    pub fn new(axes: Axes) -> Result<Self> {
        Ok(Self { moved: Moved::new(), recent: [Recent::new(axes.width)?, Recent::new(axes.width)?] })
    }
}

/// Consecutive bricks of one direction.
pub struct Job<'a> {
    /// The points to measure from.
    pub queries: &'a [Brick<'a>],
    /// As [`Points::codes`].
    pub codes: &'a [u8],
    /// Where the distance is 0, if that is more than the target.
    pub inside: Option<&'a [Brick<'a>]>,
    /// The points to measure to.
    pub target: &'a [Brick<'a>],
}

/// What the near search found for one [`Job`].
#[derive(Default)]
pub struct Near {
    /// The weight at each of the ladder's lengths.
    pub weights: Vec<u64>,
    /// Among the bricks that have nothing in `far`.
    pub worst: Worst,
    /// Empty unless the request keeps points.
    pub points: Vec<Point>,
    /// The points that the ladder did not reach.
    pub far: Points,
}

/// One [`Job`] in progress.
struct LadderSearch<'a> {
    request: &'a Request<'a>,
    axes: Axes,
    ladder: &'a Ladder,
    /// Whether the points are surface elements, which weigh by their codes.
    weighted: bool,
    /// The codes of the brick in hand, by place.
    codes: [u8; 512],
    /// For each rung, the points that were only counted, word by word. Adding the words up can wait for the end.
    counts: Vec<[u64; 8]>,
    record: Record,
    near: Near,
}

pub fn search(request: &Request, axes: Axes, ladder: &Ladder, scratch: &mut Scratch, job: &Job) -> Result<Near> {
    let near = Near { weights: alloc::zeroed(ladder.lengths.len())?, ..Near::default() };
    let (weighted, record) = (!job.codes.is_empty(), Record::default());
    let counts = alloc::zeroed(ladder.lengths.len())?;
    let mut search = LadderSearch { request, axes, ladder, weighted, codes: [0; 512], counts, record, near };
    vectorised!(_ => search.run(scratch, job))?;
    search
        .near
        .weights
        .iter_mut()
        .zip(search.counts)
        .for_each(|(weight, counts)| *weight += counts.iter().sum::<u64>());
    Ok(search.near)
}

impl LadderSearch<'_> {
    #[inline(always)]
    fn run(&mut self, Scratch { moved, recent: [first, second] }: &mut Scratch, job: &Job) -> Result<()> {
        let mut target = Neighbours::new(job.target, first);
        let mut inside = job.inside.map(|inside| Neighbours::new(inside, second));
        let mut codes = job.codes.iter();
        for &Brick { key, bits } in job.queries {
            if self.weighted {
                brick::for_each_place(bits, |place| self.codes[place] = codes.next().copied().unwrap_or(0));
            }
            if self.request.keep_points {
                alloc::reserve(&mut self.near.points, 512)?;
            }
            let mut rest = *bits;
            let zero = inside.as_mut().unwrap_or(&mut target);
            zero.move_to(key);
            if self.settle(key, &mut rest, zero.get([LEVEL, LEVEL, LEVEL]), 0) {
                continue;
            }
            if job.inside.is_some() {
                target.move_to(key);
            }
            if !self.climb(key, &mut rest, &target, moved) {
                let far = &mut self.near.far;
                alloc::push(&mut far.bricks, (key, rest))?;
                if self.weighted {
                    alloc::reserve(&mut far.codes, 512)?;
                    brick::for_each_place(&rest, |place| far.codes.push(self.codes[place]));
                }
            }
        }
        Ok(())
    }

    /// Walks the ladder, if that is worth it, until `rest` is empty. Says whether it got there.
    #[inline(always)]
    fn climb(&mut self, key: Key, rest: &mut Bits, target: &Neighbours, moved: &mut Moved) -> bool {
        let points = brick::count(rest);
        if !self.record.is_worth_climbing(points) {
            return false;
        }
        let around = target.all();
        // With no target near, the ladder is skipped. That gains about 1.5 times on scattered specks.
        if around.as_flattened().as_flattened().iter().fold(true, |all, &bits| all & std::ptr::eq(bits, &EMPTY)) {
            return false;
        }
        let (mut reached, mut rung, mut tried) = ([0; 8], 1, 0);
        for offset in &self.ladder.offsets {
            moved.reach(&around, offset, &mut reached);
            tried += 1;
            if offset.last_of_its_length {
                if self.settle(key, rest, &reached, rung) {
                    break;
                }
                rung += 1;
            }
        }
        let left = brick::count(rest);
        self.record.bricks += 1;
        self.record.offsets += tried;
        self.record.points += points;
        self.record.settled += points - left;
        left == 0
    }

    /// Takes the points in `reached` out of `rest`, at the ladder's length `rung`. Says whether they were the last.
    #[inline(always)]
    fn settle(&mut self, key: Key, rest: &mut Bits, reached: &Bits, rung: usize) -> bool {
        let hit = brick::combine(rest, reached, |a, b| a & b);
        *rest = brick::combine(rest, reached, |a, b| a & !b);
        if self.weighted || self.request.keep_points {
            self.settle_each(key, hit, rung);
        } else {
            self.counts[rung] =
                brick::combine(&self.counts[rung], &hit, |count, word| count + u64::from(word.count_ones()));
        }
        let done = !brick::any(rest);
        if done && self.ladder.lengths[rung] >= self.near.worst.distance {
            self.offer_worst(key, hit, self.ladder.lengths[rung]);
        }
        done
    }

    /// As a count of `hit`, where each point has a weight of its own or is kept.
    #[inline(never)]
    fn settle_each(&mut self, key: Key, hit: Bits, rung: usize) {
        let mut total = 0;
        brick::for_each_place(
            &hit,
            #[inline(always)]
            |place| {
                let weight =
                    if self.weighted { self.request.weights.by_code[usize::from(self.codes[place])] } else { 1 };
                total += weight;
                if self.request.keep_points {
                    let index = self.axes.index(self.axes.origin(key), place);
                    self.near.points.push(Point { index, weight, distance: self.ladder.lengths[rung] });
                }
            },
        );
        self.near.weights[rung] += total;
    }

    /// `hit` holds the farthest points of a brick. No point of it comes before its origin in C order.
    #[inline(never)]
    fn offer_worst(&mut self, key: Key, hit: Bits, distance: f64) {
        let (origin, worst) = (self.axes.origin(key), &mut self.near.worst);
        if (Worst { distance, index: origin }).beats(worst) {
            brick::for_each_place(&hit, |place| worst.offer(distance, self.axes.index(origin, place)));
        }
    }
}
