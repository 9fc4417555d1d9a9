//! Whether a box or a point may be nearer than a champion, somewhere in a box of queries.
//!
//! Along one axis, a rival's gap less the champion's is least at an end of the queries' box, and so is the difference of
//! their squares. Each test takes a vector of rivals, and may keep too much but never too little.

use std::array::from_fn;

use super::cloud::{At, Bounds, greatest, lanes, least};
use crate::cpu::simd::{Isa, LANES, Lanes};
use crate::model::distances::compare::LONGEST_AXIS;
use crate::model::distances::metric::Metric;

/// Euclidean tests run in `f32`, and keep whatever comes this close: ten times their rounding error.
pub const SLACK: f32 = 4e-6;
/// Covers the terms that underflow where one step is a tiny fraction of another.
pub const TINY: f32 = 1e-20;

/// A metric and a spacing, as the tests use them.
#[derive(Clone, Copy)]
pub struct Scale {
    pub metric: Metric,
    steps: [f64; 3],
    /// The steps over the longest, and the squares of those.
    pub shares: [f32; 3],
    pub squares: [f32; 3],
    /// By how much a taxicab distance must exceed another on paper, for it to be no shorter once both are rounded. It
    /// is 0 if none is rounded at all, as with whole numbers or the `f32` spacings of most files.
    taxicab_margin: f64,
}

impl Scale {
    pub fn new(metric: Metric, steps: [f64; 3]) -> Self {
        let longest = steps.into_iter().fold(0.0, f64::max);
        let farthest = steps.iter().sum::<f64>() * LONGEST_AXIS as f64;
        let last_place = farthest.next_up() - farthest;
        Self {
            metric,
            steps,
            shares: steps.map(|step| (step / longest) as f32),
            squares: steps.map(|step| (step / longest).powi(2) as f32),
            taxicab_margin: if steps.iter().all(|step| step % last_place == 0.0) { 0.0 } else { 16.0 * last_place },
        }
    }
}

pub struct Contest {
    scale: Scale,
    champion: At,
    bounds: Bounds,
    /// Along each axis, the voxels from the champion to the low end of the queries' box, and to the high end.
    to_ends: [At; 2],
}

/// A rival along one axis, in voxels.
#[derive(Clone, Copy)]
struct Rival {
    /// Its gap less the champion's, for the query that favours it most.
    behind: f32,
    /// Its gap to the nearest query.
    nearest: f32,
    holds_champion: bool,
}

#[inline(always)]
fn gap([low, high]: [f32; 2], [from, to]: [f32; 2]) -> f32 {
    greatest(greatest(low - to, from - high), 0.0)
}

impl Contest {
    #[inline(always)]
    pub fn new(scale: Scale, champion: At, bounds: &Bounds) -> Self {
        let to_end = |end: At| from_fn(|axis| (end[axis] - champion[axis]).abs());
        Self { scale, champion, bounds: *bounds, to_ends: [to_end(bounds.low), to_end(bounds.high)] }
    }

    /// A bit for each box that must be kept. One that holds the champion always is.
    #[inline(always)]
    pub fn boxes(&self, isa: impl Isa, origins: [Lanes; 3], span: At) -> u16 {
        match self.scale.metric {
            Metric::Euclidean => self.euclidean(isa, origins, span),
            Metric::Taxicab => self.on_grid(isa, origins, span, Self::wins_by_taxicab),
            Metric::Chessboard => self.on_grid(isa, origins, span, Self::wins_by_chessboard),
        }
    }

    #[inline(always)]
    fn farthest(&self, axis: usize) -> f32 {
        greatest(self.to_ends[0][axis], self.to_ends[1][axis])
    }

    /// The gaps from a rival to the low and the high end of the queries' box.
    #[inline(always)]
    fn gaps(&self, axis: usize, rival: [f32; 2]) -> [f32; 2] {
        [gap(rival, [self.bounds.low[axis]; 2]), gap(rival, [self.bounds.high[axis]; 2])]
    }

    #[inline(always)]
    fn euclidean(&self, isa: impl Isa, [a, b, c]: [Lanes; 3], span: At) -> u16 {
        let squares = self.scale.squares;
        let term = |axis: usize, origin: f32| {
            let gaps = self.gaps(axis, [origin, origin + span[axis]]);
            let behind = |end: usize| gaps[end] * gaps[end] - self.to_ends[end][axis] * self.to_ends[end][axis];
            squares[axis] * least(behind(0), behind(1))
        };
        let reach = |axis: usize| squares[axis] * self.farthest(axis) * self.farthest(axis);
        let slack = (reach(0) + reach(1) + reach(2)) * SLACK + TINY;
        isa.at_most(
            lanes(
                #[inline(always)]
                |i| term(0, a[i]) + term(1, b[i]) + term(2, c[i]),
            ),
            [slack; LANES],
        )
    }

    /// Whole faces of a surface tie in these metrics, so ties are dropped too, unless rounding might break them.
    #[inline(always)]
    fn on_grid(
        &self,
        isa: impl Isa,
        origins: [Lanes; 3],
        span: At,
        champion_wins: impl Fn(&Self, [Rival; 3]) -> bool,
    ) -> u16 {
        let mut dropped = [0.0; LANES];
        for (i, dropped) in dropped.iter_mut().enumerate() {
            let along = |axis: usize| self.rival(axis, [origins[axis][i], origins[axis][i] + span[axis]]);
            let rival = [along(0), along(1), along(2)];
            let is_own = rival[0].holds_champion & rival[1].holds_champion & rival[2].holds_champion;
            *dropped = if champion_wins(self, rival) & !is_own { 1.0 } else { 0.0 };
        }
        isa.at_most(dropped, [0.0; LANES])
    }

    #[inline(always)]
    fn rival(&self, axis: usize, extent: [f32; 2]) -> Rival {
        let gaps = self.gaps(axis, extent);
        Rival {
            behind: least(gaps[0] - self.to_ends[0][axis], gaps[1] - self.to_ends[1][axis]),
            nearest: gap(extent, [self.bounds.low[axis], self.bounds.high[axis]]),
            holds_champion: gap(extent, [self.champion[axis]; 2]) == 0.0,
        }
    }

    #[inline(always)]
    fn length(&self, axis: usize, voxels: f32) -> f64 {
        f64::from(voxels) * self.scale.steps[axis]
    }

    #[inline(always)]
    fn wins_by_taxicab(&self, [a, b, c]: [Rival; 3]) -> bool {
        let behind = self.length(0, a.behind) + self.length(1, b.behind) + self.length(2, c.behind);
        (behind >= self.scale.taxicab_margin) | (least(least(a.behind, b.behind), c.behind) >= 0.0)
    }

    /// On each axis, the champion's gap must be within the rival's on that axis, or within its least distance.
    #[inline(always)]
    fn wins_by_chessboard(&self, [a, b, c]: [Rival; 3]) -> bool {
        let nearest =
            greatest(greatest(self.length(0, a.nearest), self.length(1, b.nearest)), self.length(2, c.nearest));
        let within =
            |axis: usize, rival: Rival| (rival.behind >= 0.0) | (nearest >= self.length(axis, self.farthest(axis)));
        within(0, a) & within(1, b) & within(2, c)
    }
}
