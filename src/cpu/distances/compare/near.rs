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
use super::ladder::{Around, Ladder, Moved};
use super::neighbours::{LEVEL, Neighbours, Recent};
use super::surface::Points;
use super::worst::Worst;
use crate::model::distances::compare::{Point, Request};
use crate::model::{Result, alloc};
use crate::vectorised;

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
    /// Right only if there is nothing in `far`.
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
    near: Near,
}

pub fn search(request: &Request, axes: Axes, ladder: &Ladder, scratch: &mut Scratch, job: &Job) -> Result<Near> {
    let near = Near { weights: alloc::zeroed(ladder.lengths.len())?, ..Near::default() };
    let mut search = LadderSearch { request, axes, ladder, weighted: !job.codes.is_empty(), codes: [0; 512], near };
    vectorised!(_ => search.run(scratch, job))?;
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
            let mut around: Around = [[[&EMPTY; 3]; 3]; 3];
            for (i, bits) in around.as_flattened_mut().as_flattened_mut().iter_mut().enumerate() {
                *bits = target.get([i / 9, i / 3 % 3, i % 3]);
            }
            // With no target near, the ladder is skipped. That gains about 1.5 times on scattered specks.
            let alone =
                around.as_flattened().as_flattened().iter().fold(true, |all, &bits| all & std::ptr::eq(bits, &EMPTY));
            if alone || !self.climb(key, &mut rest, &around, moved) {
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

    /// Walks the ladder until `rest` is empty, and says whether it got there.
    #[inline(always)]
    fn climb(&mut self, key: Key, rest: &mut Bits, around: &Around, moved: &mut Moved) -> bool {
        let (mut reached, mut rung) = ([0; 8], 1);
        for offset in &self.ladder.offsets {
            moved.reach(around, offset, &mut reached);
            if offset.last_of_its_length {
                if self.settle(key, rest, &reached, rung) {
                    return true;
                }
                rung += 1;
            }
        }
        false
    }

    /// Takes the points in `reached` out of `rest`, at the ladder's length `rung`. Says whether they were the last.
    #[inline(always)]
    fn settle(&mut self, key: Key, rest: &mut Bits, reached: &Bits, rung: usize) -> bool {
        let hit = brick::combine(rest, reached, |a, b| a & b);
        *rest = brick::combine(rest, reached, |a, b| a & !b);
        if self.weighted || self.request.keep_points {
            self.settle_each(key, hit, rung);
        } else {
            self.near.weights[rung] += brick::count(&hit);
        }
        let done = !brick::any(rest);
        if done && self.ladder.lengths[rung] >= self.near.worst.distance {
            self.offer_worst(key, hit, self.ladder.lengths[rung]);
        }
        done
    }

    /// As a count of `hit`, where each point has a weight of its own or is kept.
    #[inline(always)]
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
