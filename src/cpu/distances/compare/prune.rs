//! Which target points can be the nearest to some point of a box.
//!
//! One point near the box's centre is the champion. Any point that it beats all over the box is dropped. Unlike a bound
//! on the distance, this keeps about as few points for a distant box as for a close one.
//!
//! The Euclidean tests take eight points at a time in `f32`. They may keep too much but never too little, so the `f64`
//! distances that follow are exact.

use std::array::from_fn;
use std::ops::Range;

use super::cloud::{At, Bounds, Cloud, greatest, grow, least};
use crate::cpu::simd::{Isa, Lanes, ones};
use crate::model::distances::compare::LONGEST_AXIS;
use crate::model::distances::metric::Metric;
use crate::model::{Result, alloc};

/// Euclidean tests run in `f32`, and keep whatever comes this close: ten times their rounding error.
const SLACK: f32 = 4e-6;
/// Covers the terms that underflow where one step is a tiny fraction of another.
const TINY: f32 = 1e-20;

#[inline(always)]
fn lanes(lane: impl Fn(usize) -> f32) -> Lanes {
    [lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)]
}

/// One thread's tests, for one metric and spacing.
pub struct Pruner {
    metric: Metric,
    steps: [f64; 3],
    /// The squares of the steps, scaled to at most 1.
    pub squares: [f32; 3],
    /// By how much a taxicab distance must exceed another on paper, for it to be no shorter once both are rounded.
    taxicab_margin: f64,
    /// Each point's squared distance from the last centre.
    from_centre: Vec<f32>,
}

/// 0 if no taxicab distance is rounded at all, as with whole numbers or the `f32` spacings of most files.
fn taxicab_margin(steps: [f64; 3]) -> f64 {
    let farthest = steps.iter().sum::<f64>() * LONGEST_AXIS as f64;
    let last_place = farthest.next_up() - farthest;
    if steps.iter().all(|step| step % last_place == 0.0) { 0.0 } else { 16.0 * last_place }
}

impl Pruner {
    pub fn new(metric: Metric, steps: [f64; 3]) -> Self {
        let longest = steps.into_iter().fold(0.0, f64::max);
        let squares = steps.map(|step| (step / longest).powi(2) as f32);
        Self { metric, steps, squares, taxicab_margin: taxicab_margin(steps), from_centre: Vec::new() }
    }

    /// The position in `range` of the point nearest to `centre` in a straight line. `range` is not empty.
    #[inline(always)]
    pub fn champion(&mut self, isa: impl Isa, cloud: &Cloud, range: &Range<usize>, centre: At) -> Result<usize> {
        let padded = range.len().next_multiple_of(8);
        if self.from_centre.len() < padded {
            grow(&mut self.from_centre, padded)?;
        }
        let ([a, b, c], squares, all) = (cloud.vectors(range), self.squares, &mut self.from_centre[..padded]);
        let term = |axis: usize, value: f32| squares[axis] * (value - centre[axis]) * (value - centre[axis]);
        let (mut best, mut left) = ([f32::INFINITY; 8], range.len());
        for (((out, a), b), c) in all.as_chunks_mut().0.iter_mut().zip(a).zip(b).zip(c) {
            let squared = lanes(|i| term(0, a[i]) + term(1, b[i]) + term(2, c[i]));
            *out = isa.first_or(squared, left, f32::INFINITY);
            best = isa.least(best, *out);
            left = left.wrapping_sub(8);
        }
        let best = [best.into_iter().fold(f32::INFINITY, least); 8];
        for (i, squared) in all.as_chunks().0.iter().enumerate() {
            let found = isa.at_most(*squared, best);
            if found != 0 {
                return Ok(range.start + 8 * i + found.trailing_zeros() as usize);
            }
        }
        Ok(range.start)
    }

    /// Copies the points of `range` that may be nearest somewhere in `bounds` to just past it, and says where they are.
    #[inline(always)]
    pub fn points(
        &mut self,
        isa: impl Isa,
        cloud: &mut Cloud,
        range: Range<usize>,
        bounds: &Bounds,
    ) -> Result<Range<usize>> {
        let start = range.start + range.len().next_multiple_of(8);
        cloud.make_room(start + range.len())?;
        let position = self.champion(isa, cloud, &range, bounds.centre())?;
        let champion = cloud.get(position);
        let mut kept = 0;
        if self.metric != Metric::Euclidean {
            for i in range {
                cloud.set(start + kept, cloud.get(i));
                kept += usize::from(i == position || !self.beaten(cloud.get(i), champion, bounds));
            }
            return Ok(start..start + kept);
        }
        // A point's squared distance less the champion's is linear in the query, so between the centre and the most
        // favourable corner it falls by the sum of `pull * |point - champion|`.
        let pull: At = from_fn(|axis| self.squares[axis] * (bounds.high[axis] - bounds.low[axis]) * (1.0 + SLACK));
        let base = self.from_centre[position - range.start] * (1.0 + SLACK) + TINY;
        let term = |axis: usize, value: f32| pull[axis] * (value - champion[axis]).abs();
        let [a, b, c] = &mut cloud.0;
        let [(a, out_a), (b, out_b), (c, out_c)] =
            [a, b, c].map(|axis| axis[range.start..].split_at_mut(start - range.start));
        let vectors = a.as_chunks().0.iter().zip(b.as_chunks().0).zip(c.as_chunks().0);
        for (((&a, &b), &c), &squared) in vectors.zip(self.from_centre.as_chunks().0) {
            let (a, b, c): (Lanes, Lanes, Lanes) = (a, b, c);
            let keep = isa.at_most(squared, lanes(|i| base + term(0, a[i]) + term(1, b[i]) + term(2, c[i])));
            out_a[kept..kept + 8].copy_from_slice(&isa.compress(a, keep));
            out_b[kept..kept + 8].copy_from_slice(&isa.compress(b, keep));
            out_c[kept..kept + 8].copy_from_slice(&isa.compress(c, keep));
            kept += keep.count_ones() as usize;
        }
        Ok(start..start + kept)
    }

    /// For the two grid metrics: whether `champion` is at least as near as `point` all over `bounds`. Ties are dropped
    /// too, since whole faces of a surface tie, unless rounding might break them either way.
    fn beaten(&self, point: At, champion: At, bounds: &Bounds) -> bool {
        // Along one axis the point's lead is monotonic in the query, so it is greatest at an end.
        let behind = |axis: usize| {
            let at = |query: f32| (query - point[axis]).abs() - (query - champion[axis]).abs();
            f64::from(least(at(bounds.low[axis]), at(bounds.high[axis]))) * self.steps[axis]
        };
        if self.metric == Metric::Taxicab {
            let terms = [behind(0), behind(1), behind(2)];
            return terms.iter().sum::<f64>() >= self.taxicab_margin || terms.iter().all(|&term| term >= 0.0);
        }
        let nearest = self.metric.distance(bounds.gaps(point, point).least, self.steps);
        let farthest = bounds.gaps(champion, champion).greatest;
        (0..3).all(|axis| behind(axis) >= 0.0 || nearest >= farthest[axis] * self.steps[axis])
    }

    /// Lists the bricks that may hold a point nearer than `champion` somewhere in `bounds`, its own among them.
    #[inline(always)]
    pub fn bricks(
        &self,
        isa: impl Isa,
        origins: &Cloud,
        count: usize,
        champion: At,
        bounds: &Bounds,
        kept: &mut Vec<usize>,
    ) -> Result<()> {
        kept.clear();
        alloc::reserve(kept, count + 8)?;
        let farthest = bounds.gaps(champion, champion).greatest;
        if self.metric != Metric::Euclidean {
            let farthest = self.metric.distance(farthest, self.steps);
            let gap = |origin: At| bounds.gaps(origin, origin.map(|start| start + 7.0)).least;
            kept.extend((0..count).filter(|&i| self.metric.distance(gap(origins.get(i)), self.steps) <= farthest));
            return Ok(());
        }
        // Along each axis, the squared gap to the brick less the champion's is concave in the query: least at an end.
        let lead = |axis: usize, query: f32, origin: f32| {
            let gap = greatest((origin + 3.5 - query).abs() - 3.5, 0.0);
            gap * gap - (query - champion[axis]) * (query - champion[axis])
        };
        let term = |axis: usize, origin: f32| {
            self.squares[axis] * least(lead(axis, bounds.low[axis], origin), lead(axis, bounds.high[axis], origin))
        };
        let slack = (0..3).map(|axis| self.squares[axis] * farthest[axis].powi(2) as f32).sum::<f32>() * SLACK + TINY;
        let [a, b, c] = origins.vectors(&(0..count));
        for (i, ((a, b), c)) in a.iter().zip(b).zip(c).enumerate() {
            let keep = isa.at_most(lanes(|i| term(0, a[i]) + term(1, b[i]) + term(2, c[i])), [slack; 8]);
            kept.extend(ones(keep.into()).map(|lane| 8 * i + lane).filter(|&brick| brick < count));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;
    use crate::vectorised;

    #[test]
    fn a_nearest_point_survives_for_every_voxel_of_the_box() {
        let mut noise = Noise::default();
        let bounds = Bounds { low: [20.0, 30.0, 70.0], high: [23.0, 35.0, 74.0] };
        for metric in [Metric::Euclidean, Metric::Taxicab, Metric::Chessboard] {
            for steps in [[1.0; 3], [3.0, 0.7, 0.7], [1e-3, 1.0, 1e3]] {
                let mut cloud = Cloud::default();
                cloud.make_room(301).unwrap();
                (0..301).for_each(|i| cloud.set(i, [0; 3].map(|_| noise.below(64) as f32)));
                let mut pruner = Pruner::new(metric, steps);
                let kept = vectorised!(isa => pruner.points(isa, &mut cloud, 0..301, &bounds)).unwrap();
                assert!(kept.len() < 150, "{metric:?} with {steps:?} kept {}", kept.len());
                for query in (0..120).map(|i| [20 + i / 30, 30 + i / 5 % 6, 70 + i % 5].map(f64::from)) {
                    let to =
                        |i: usize| metric.distance(from_fn(|axis| query[axis] - f64::from(cloud.get(i)[axis])), steps);
                    assert_eq!(kept.clone().map(to).reduce(f64::min), (0..301).map(to).reduce(f64::min));
                }
            }
        }
    }
}
