//! Distances of a few voxels, for 512 points at once.
//!
//! The target is moved by each offset in order of length, and the points that it lands on are at that distance. Moving
//! is separable, and an offset's mirror images are as long as it is, so only one octant of offsets is walked.

use super::brick::{self, Bits, Brick, EMPTY, Frame, Key};
use super::neighbours::{Neighbours, Recent};
use super::surface::Points;
use super::tally::Worst;
use crate::model::distances::compare::{Point, Request, offsets};
use crate::model::{Result, alloc};
use crate::vectorised;

/// The longest move along z, y and x that stays within the neighbouring bricks and [`Column`].
const REACH: [usize; 3] = [4, 7, 7];
/// Past about this many offsets, the far search is cheaper for the few points that are left.
const MOST_OFFSETS: usize = 128;

/// A brick's words with four more below and above.
type Column = [u64; 16];

#[derive(Clone, Copy)]
struct Offset {
    by: [u8; 3],
    first_with_x: bool,
    first_with_xy: bool,
    last_of_its_length: bool,
}

/// Every offset shorter than some bound, in order of length.
pub struct Ladder {
    offsets: Vec<Offset>,
    /// The distinct lengths, from 0.
    pub lengths: Vec<f64>,
}

impl Ladder {
    pub fn new(request: &Request, frame: Frame) -> Self {
        let all = offsets::shortest(request, |by| frame.to_caller(by), REACH, MOST_OFFSETS);
        let mut ladder = Self { offsets: Vec::with_capacity(all.len()), lengths: vec![0.0] };
        let (mut seen_x, mut seen_xy) = ([false; 8], [[false; 8]; 8]);
        for group in all[1..].chunk_by(|a, b| a.length == b.length) {
            ladder.lengths.push(group[0].length);
            ladder.offsets.extend(group.iter().enumerate().map(|(i, &offsets::Offset { by: [z, y, x], .. })| Offset {
                by: [z as u8, y as u8, x as u8],
                first_with_x: !std::mem::replace(&mut seen_x[x], true),
                first_with_xy: !std::mem::replace(&mut seen_xy[x][y], true),
                last_of_its_length: i + 1 == group.len(),
            }));
        }
        ladder
    }
}

/// The target round one brick, moved both ways along x, and then along y.
#[repr(align(64))]
struct Moved {
    /// By move, for the bricks in front, level and behind.
    along_x: [[Column; 3]; 8],
    /// By move along x, then along y.
    along_xy: [[Column; 8]; 8],
}

/// One thread's scratch.
pub struct Scratch {
    moved: Box<Moved>,
    recent: [Recent; 2],
}

impl Scratch {
    pub fn new(frame: Frame) -> Result<Self> {
        let moved = Box::new(Moved { along_x: [[[0; 16]; 3]; 8], along_xy: [[[0; 16]; 8]; 8] });
        Ok(Self { moved, recent: [Recent::new(frame.width)?, Recent::new(frame.width)?] })
    }
}

impl Moved {
    /// `around` is indexed by z, y and x.
    #[inline(always)]
    fn move_x(&mut self, around: &[[[&Bits; 3]; 3]; 3], by: usize) {
        for (y, column) in self.along_x[by].iter_mut().enumerate() {
            for (out, (z, half)) in column.as_chunks_mut::<4>().0.iter_mut().zip([(0, 1), (1, 0), (1, 1), (2, 0)]) {
                let quad = |x: usize| around[z][y][x].as_chunks::<4>().0[half];
                let (left, mut own, right) = (quad(0), quad(1), quad(2));
                if by > 0 {
                    for i in 0..4 {
                        own[i] = brick::from_lower_x(own[i], left[i], by) | brick::from_upper_x(own[i], right[i], by);
                    }
                }
                *out = own;
            }
        }
    }

    #[inline(always)]
    fn move_y(&mut self, x: usize, by: usize) {
        let ([front, own, back], out) = (&self.along_x[x], &mut self.along_xy[x][by]);
        if by == 0 {
            *out = *own;
            return;
        }
        for z in 0..16 {
            out[z] = brick::from_lower_y(own[z], front[z], by) | brick::from_upper_y(own[z], back[z], by);
        }
    }
}

/// Consecutive bricks of one direction.
pub struct Job<'a> {
    pub queries: &'a [Brick<'a>],
    /// As [`Points::codes`].
    pub codes: &'a [u8],
    /// Where the distance is 0, if that is more than the target.
    pub inside: Option<&'a [Brick<'a>]>,
    pub target: &'a [Brick<'a>],
}

#[derive(Default)]
pub struct Near {
    /// The weight at each of the ladder's lengths.
    pub weights: Vec<u64>,
    /// Right only if there is nothing in `far`.
    pub worst: Worst,
    pub points: Vec<Point>,
    /// The points that the ladder did not reach.
    pub far: Points,
}

struct Search<'a> {
    request: &'a Request<'a>,
    frame: Frame,
    ladder: &'a Ladder,
    weighted: bool,
    /// The codes of the brick in hand, by place.
    codes: [u8; 512],
    near: Near,
}

pub fn search(request: &Request, frame: Frame, ladder: &Ladder, scratch: &mut Scratch, job: &Job) -> Result<Near> {
    let near = Near { weights: alloc::zeroed(ladder.lengths.len())?, ..Near::default() };
    let mut search = Search { request, frame, ladder, weighted: !job.codes.is_empty(), codes: [0; 512], near };
    vectorised!(_ => search.run(scratch, job))?;
    Ok(search.near)
}

impl Search<'_> {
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
            if self.settle(key, &mut rest, zero.get([1, 1, 1]), 0) {
                continue;
            }
            if job.inside.is_some() {
                target.move_to(key);
            }
            let mut around = [[[&EMPTY; 3]; 3]; 3];
            for (i, bits) in around.as_flattened_mut().as_flattened_mut().iter_mut().enumerate() {
                *bits = target.get([i / 9, i / 3 % 3, i % 3]);
            }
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
    fn climb(&mut self, key: Key, rest: &mut Bits, around: &[[[&Bits; 3]; 3]; 3], moved: &mut Moved) -> bool {
        let (mut reached, mut rung) = ([0; 8], 1);
        for offset in &self.ladder.offsets {
            let [z, y, x] =
                [usize::from(offset.by[0]).min(4), usize::from(offset.by[1] & 7), usize::from(offset.by[2] & 7)];
            if offset.first_with_xy {
                if offset.first_with_x {
                    moved.move_x(around, x);
                }
                moved.move_y(x, y);
            }
            let column = &moved.along_xy[x][y];
            for (i, word) in reached.iter_mut().enumerate() {
                *word |= column[4 - z + i] | column[4 + z + i];
            }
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
                    let index = self.frame.index(self.frame.origin(key), place);
                    self.near.points.push(Point { index, weight, distance: self.ladder.lengths[rung] });
                }
            },
        );
        self.near.weights[rung] += total;
    }

    #[inline(never)]
    fn offer_worst(&mut self, key: Key, hit: Bits, distance: f64) {
        let (origin, worst) = (self.frame.origin(key), &mut self.near.worst);
        if (Worst { distance, index: origin }).beats(worst) {
            brick::for_each_place(&hit, |place| worst.offer(distance, self.frame.index(origin, place)));
        }
    }
}
