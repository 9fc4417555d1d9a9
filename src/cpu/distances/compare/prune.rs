//! Which target points can be the nearest to some point of a box.
//!
//! One point near the box's centre is the champion. Any point that it beats all over the box is dropped. Unlike a bound
//! on the distance, this keeps about as few points for a distant box as for a close one.
//!
//! The tests take a vector of points at a time. They may keep too much but never too little, so the `f64` distances that
//! follow are exact.

use std::array::from_fn;
use std::ops::Range;

use super::cloud::{At, Bounds, Cloud, greatest, grow, lanes, least};
use super::contest::{Contest, SLACK, Scale, TINY};
use crate::cpu::simd::{Isa, LANES, Lanes};
use crate::model::Result;
use crate::model::distances::metric::Metric;

/// Among points that tie by chessboard, this share of the taxicab distance picks a champion in their middle.
const TIE_BREAK: f32 = 1.0 / 1024.0;

/// One thread's tests, for one metric and spacing.
pub struct Pruner {
    pub scale: Scale,
    /// Each point's rough distance from the last centre; for the Euclidean metric, its square.
    from_centre: Vec<f32>,
}

impl Pruner {
    pub fn new(metric: Metric, steps: [f64; 3]) -> Self {
        Self { scale: Scale::new(metric, steps), from_centre: Vec::new() }
    }

    #[inline(always)]
    pub fn contest(&self, champion: At, bounds: &Bounds) -> Contest {
        Contest::new(self.scale, champion, bounds)
    }

    /// The position in `range` of a point that is nearest to `centre`, or nearly so. `range` is not empty.
    #[inline(always)]
    pub fn champion<const N: usize>(
        &mut self,
        isa: impl Isa,
        cloud: &Cloud<N>,
        range: &Range<usize>,
        centre: At,
    ) -> Result<usize> {
        let Scale { metric, shares, squares, .. } = self.scale;
        if metric == Metric::Euclidean {
            let term = |axis: usize, value: f32| squares[axis] * (value - centre[axis]) * (value - centre[axis]);
            return self.least_by(
                isa,
                cloud,
                range,
                #[inline(always)]
                |[a, b, c]| term(0, a) + term(1, b) + term(2, c),
            );
        }
        let (of_greatest, of_sum) = if metric == Metric::Chessboard { (1.0, TIE_BREAK) } else { (0.0, 1.0) };
        let term = |axis: usize, value: f32| shares[axis] * (value - centre[axis]).abs();
        self.least_by(
            isa,
            cloud,
            range,
            #[inline(always)]
            |[a, b, c]| {
                let [a, b, c] = [term(0, a), term(1, b), term(2, c)];
                of_greatest * greatest(greatest(a, b), c) + of_sum * (a + b + c)
            },
        )
    }

    /// Fills `from_centre` with the `key` of each point of `range`, and finds the first of the least.
    #[inline(always)]
    fn least_by<const N: usize>(
        &mut self,
        isa: impl Isa,
        cloud: &Cloud<N>,
        range: &Range<usize>,
        key: impl Fn(At) -> f32,
    ) -> Result<usize> {
        let padded = range.len().next_multiple_of(LANES);
        if self.from_centre.len() < padded {
            grow(&mut self.from_centre, padded)?;
        }
        let ([a, b, c], all) = (cloud.vectors(range), &mut self.from_centre[..padded]);
        let (mut best, mut left) = ([f32::INFINITY; LANES], range.len());
        for (((out, a), b), c) in all.as_chunks_mut().0.iter_mut().zip(a).zip(b).zip(c) {
            *out = isa.first_or(
                lanes(
                    #[inline(always)]
                    |i| key([a[i], b[i], c[i]]),
                ),
                left,
                f32::INFINITY,
            );
            best = isa.least(best, *out);
            left = left.wrapping_sub(LANES);
        }
        for apart in [8, 4, 2, 1] {
            (0..apart).for_each(|i| best[i] = least(best[i], best[i + apart]));
        }
        let best = [best[0]; LANES];
        for (i, squared) in all.as_chunks().0.iter().enumerate() {
            let found = isa.at_most(*squared, best);
            if found != 0 {
                return Ok(range.start + LANES * i + found.trailing_zeros() as usize);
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
        let position = self.champion(isa, cloud, &range, bounds.centre())?;
        let champion = cloud.get(position);
        if self.scale.metric != Metric::Euclidean {
            let contest = self.contest(champion, bounds);
            return cloud.keep(
                isa,
                &range,
                #[inline(always)]
                |points, _| contest.boxes(isa, points, [0.0; 3]),
            );
        }
        // A point's squared distance less the champion's is linear in the query, so between the centre and the most
        // favourable corner it falls by the sum of `pull * |point - champion|`.
        let squares = self.scale.squares;
        let pull: At = from_fn(|axis| squares[axis] * (bounds.high[axis] - bounds.low[axis]) * (1.0 + SLACK));
        let base = self.from_centre[position - range.start] * (1.0 + SLACK) + TINY;
        let term = |axis: usize, value: f32| pull[axis] * (value - champion[axis]).abs();
        let from_centre = self.from_centre.as_chunks().0;
        cloud.keep(
            isa,
            &range,
            #[inline(always)]
            |[a, b, c]: [Lanes; 3], vector: usize| {
                isa.at_most(
                    from_centre[vector],
                    lanes(
                        #[inline(always)]
                        |i| base + term(0, a[i]) + term(1, b[i]) + term(2, c[i]),
                    ),
                )
            },
        )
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
                let mut cloud = Cloud::<3>::default();
                cloud.make_room(301).unwrap();
                (0..301).for_each(|i| cloud.set(i, [0; 3].map(|_| noise.below(64) as f32)));
                let mut pruner = Pruner::new(metric, steps);
                let kept = vectorised!(wide isa => pruner.points(isa, &mut cloud, 0..301, &bounds)).unwrap();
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
