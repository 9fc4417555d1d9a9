//! The points that the far search measures from: their box, their halves, and their exact distances.

use std::ops::Range;

use bytemuck::cast;

use super::cloud::{Bounds, Cloud, greatest, lanes, least};
use crate::cpu::simd::Lanes;
use crate::model::distances::metric::Metric;

/// An index in the caller's axis order, and then the point's code. The four fill one vector.
pub type Query = [f32; 4];

/// The code of a surface element.
#[inline(always)]
pub fn code(query: &Query) -> usize {
    usize::from(query[3] as u8)
}

/// For each of up to eight queries, the distance to the nearest of `candidates`.
#[inline(always)]
pub fn nearest(metric: Metric, steps: [f64; 3], group: &[Query], cloud: &Cloud, candidates: &Range<usize>) -> [f64; 8] {
    let mut at = [[0.0; 8]; 3];
    for (i, query) in group.iter().enumerate().take(8) {
        (at[0][i], at[1][i], at[2][i]) = (query[0].into(), query[1].into(), query[2].into());
    }
    let mut best = [f64::INFINITY; 8];
    let axis = |i: usize| cloud.array(i)[candidates.clone()].iter().map(|&at| f64::from(at));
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

/// The box of `queries`, which are not empty.
#[inline(always)]
pub fn bounds(queries: &[Query]) -> Bounds {
    let (mut low, mut high) = (queries[0], queries[0]);
    // Four at a time, so that no step waits for the one before.
    let (fours, rest) = queries.as_chunks::<4>();
    let (mut lows, mut highs): (Lanes, Lanes) = (cast([low; 4]), cast([high; 4]));
    for &four in fours {
        let four: Lanes = cast(four);
        (lows, highs) = (lanes(|i| least(lows[i], four[i])), lanes(|i| greatest(highs[i], four[i])));
    }
    let (lows, highs): ([Query; 4], [Query; 4]) = (cast(lows), cast(highs));
    for query in lows.iter().chain(&highs).chain(rest) {
        for i in 0..4 {
            (low[i], high[i]) = (least(low[i], query[i]), greatest(high[i], query[i]));
        }
    }
    Bounds { low: [low[0], low[1], low[2]], high: [high[0], high[1], high[2]] }
}

/// Moves the queries in the lower half of the box's longest side to the front, and counts them. Neither half is empty.
/// `squares` has the squared step along each axis, and `spare` is at least as long as `queries`.
#[inline(always)]
pub fn halve(queries: &mut [Query], spare: &mut [Query], bounds: &Bounds, squares: [f32; 3]) -> usize {
    let side = |axis: usize| (squares[axis] + f32::MIN_POSITIVE) * (bounds.high[axis] - bounds.low[axis]).powi(2);
    let axis = (1..3).fold(0, |longest, axis| if side(axis) > side(longest) { axis } else { longest });
    let (middle, mut lower) = (bounds.centre()[axis], 0);
    for i in 0..queries.len() {
        let is_lower = queries[i][axis] <= middle;
        // It is written to both halves and counted in one, which needs no branch.
        (queries[lower], spare[i - lower]) = (queries[i], queries[i]);
        lower += usize::from(is_lower);
    }
    let upper = &mut queries[lower..];
    upper.copy_from_slice(&spare[..upper.len()]);
    lower
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn halving_cuts_the_side_that_is_longest_in_space() {
        let mut noise = Noise::default();
        let mut queries: Vec<Query> =
            (0..200).map(|i| [noise.below(10), noise.below(30), noise.below(20), i].map(|n| n as f32)).collect();
        let (before, bounds) = (queries.clone(), bounds(&queries));
        assert_eq!((bounds.low, bounds.high), ([0.0; 3], [9.0, 29.0, 19.0]));
        for (squares, axis) in [([1.0; 3], 1), ([1.0, 0.01, 0.01], 0), ([0.1, 0.1, 1.0], 2)] {
            let lower = halve(&mut queries, &mut [[0.0; 4]; 200], &bounds, squares);
            for (i, query) in queries.iter().enumerate() {
                assert_eq!(i < lower, query[axis] <= bounds.high[axis] / 2.0);
            }
            queries.sort_by_key(code);
            assert_eq!(queries, before);
        }
    }
}
