//! One axis of the transform: each key of a line becomes the least, over the line's positions, of the key there
//! extended by the way from there.
//!
//! Under each metric, two positions split the line at one point, with the earlier no worse before it and the later no
//! worse from it on. So the winners appear in order, and a stack finds them in linear time.
//!
//! `cuda/distances_transform*` mirrors this arithmetic operation for operation, so that both back ends give the same
//! bits. A change here, even to the order of two operations, must be made there too.

use bytemuck::Zeroable;

use crate::model::distances::metric::Metric;

/// A position that wins from `start` until the next one on the stack does.
#[derive(Clone, Copy, Zeroable)]
pub struct Winner {
    position: f64,
    key: f64,
    start: f64,
}

/// Lowers the keys of a line whose positions are `step` apart. `stack` is scratch, at least as long as `keys`.
pub fn lower(metric: Metric, step: f64, keys: &mut [f64], stack: &mut [Winner]) {
    // A key of 0 cannot fall, and hides all that lies behind it, so the runs between zeros are independent. Taking them
    // apart gains 1.2 to 1.6 times inside masks. Outside a small mask, where zeros are rare, it loses about 1.4 times.
    let mut done = 0;
    while let Some(zeros) = first_positive(&keys[done..]) {
        let start = done + zeros;
        done = keys[start..].iter().position(|&key| key == 0.0).map_or(keys.len(), |length| start + length);
        let stop = keys.len().min(done + 1);
        let run = &mut keys[start.saturating_sub(1)..stop];
        match metric {
            Metric::Euclidean => lower_run(Metric::Euclidean, step, run, stack),
            Metric::Taxicab => lower_run(Metric::Taxicab, step, run, stack),
            Metric::Chessboard => lower_run(Metric::Chessboard, step, run, stack),
        }
    }
}

#[inline(always)]
pub fn any_positive(keys: &[f64]) -> bool {
    keys.iter().fold(0, |bits, key| bits | key.to_bits()) != 0
}

fn first_positive(keys: &[f64]) -> Option<usize> {
    let skipped = 8 * keys.as_chunks::<8>().0.iter().take_while(|chunk| !any_positive(*chunk)).count();
    keys[skipped..].iter().position(|&key| key != 0.0).map(|position| skipped + position)
}

/// Stacks the winners from left to right, and then reads them off from right to left.
#[inline(always)]
fn lower_run(metric: Metric, step: f64, keys: &mut [f64], stack: &mut [Winner]) {
    let per_unit = 1.0 / metric.key([step, 0.0, 0.0]);
    let (length, mut depth) = (keys.len() as f64, 0);
    for (position, &key) in keys.iter().enumerate().filter(|(_, key)| **key < f64::INFINITY) {
        let mut next = Winner { position: f64::from(position as i32), key, start: f64::NEG_INFINITY };
        while let Some(top) = stack[..depth].last() {
            let start = takeover(metric, per_unit, top, &next);
            if start > top.start {
                next.start = start;
                break;
            }
            depth -= 1;
        }
        if next.start < length {
            stack[depth] = next;
            depth += 1;
        }
    }
    if depth == 0 {
        return;
    }
    for (position, key) in keys.iter_mut().enumerate().rev() {
        let position = f64::from(position as i32);
        while stack[depth - 1].start > position {
            depth -= 1;
        }
        let winner = &stack[depth - 1];
        let way = metric.key([(position - winner.position) * step, 0.0, 0.0]);
        *key = if metric == Metric::Chessboard { winner.key.max(way) } else { winner.key + way };
    }
}

/// The point from which `later` is no worse than `earlier`. `per_unit` is 1 over the key of one step.
#[inline(always)]
fn takeover(metric: Metric, per_unit: f64, earlier: &Winner, later: &Winner) -> f64 {
    let (gap, middle) = (later.position - earlier.position, 0.5 * (earlier.position + later.position));
    let rise = (later.key - earlier.key) * per_unit;
    match metric {
        Metric::Euclidean => middle + 0.5 * rise / gap,
        // Beyond the two positions the sides are parallel, so a large enough rise decides the whole line.
        Metric::Taxicab if rise >= gap => f64::INFINITY,
        Metric::Taxicab if rise <= -gap => f64::NEG_INFINITY,
        Metric::Taxicab => middle + 0.5 * rise,
        // The lower key holds until its slope climbs to the higher one.
        Metric::Chessboard if rise >= 0.0 => middle.max(earlier.position + later.key * per_unit),
        Metric::Chessboard => middle.min(later.position - earlier.key * per_unit),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn each_key_becomes_the_least_over_the_line() {
        let mut noise = Noise::default();
        for metric in [Metric::Euclidean, Metric::Taxicab, Metric::Chessboard] {
            // With these steps and whole keys, no sum is rounded.
            for (length, step) in (1..60).flat_map(|length| [0.5, 1.0, 3.0].map(|step| (length, step))) {
                let key = |_| [0.0, f64::INFINITY].get(noise.below(12)).copied().unwrap_or(noise.below(90) as f64);
                let before: Vec<f64> = (0..length).map(key).collect();
                let mut keys = before.clone();
                lower(metric, step, &mut keys, &mut vec![Winner::zeroed(); length]);
                for (at, key) in keys.into_iter().enumerate() {
                    let by_way_of = |other: usize| {
                        let way = metric.key([at.abs_diff(other) as f64 * step, 0.0, 0.0]);
                        if metric == Metric::Chessboard { before[other].max(way) } else { before[other] + way }
                    };
                    assert_eq!(Some(key), (0..length).map(by_way_of).reduce(f64::min), "{metric:?} {step} {before:?}");
                }
            }
        }
    }
}
