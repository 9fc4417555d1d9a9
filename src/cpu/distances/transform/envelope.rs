//! One axis of the transform: each key of a line becomes the least, over the line's positions, of the key there
//! extended by the way from there.
//!
//! Under each metric, two positions split the line at one point, with the earlier no worse before it and the later no
//! worse from it on. So the winners appear in order, and a stack finds them in linear time.
//!
//! `cuda/distances_transform*` mirrors this arithmetic operation for operation, so that both back ends give the same
//! bits. A change here, even to the order of two operations, must be made there too.

use bytemuck::Zeroable;

use super::sieve::sieve;
use crate::cpu::simd::{Isa, ones};
use crate::model::distances::metric::Metric;
use crate::model::{Result, alloc};
use crate::vectorised;

/// The positions that a winner writes at a time, from its first.
const STROKE: [f64; 4] = [0.0, 1.0, 2.0, 3.0];

/// A position that wins from `start` until the next one on the stack does.
#[derive(Clone, Copy, Zeroable)]
struct Winner {
    position: f64,
    key: f64,
    start: f64,
}

/// One thread's scratch.
pub struct Envelope {
    stack: Vec<Winner>,
    /// A run's keys, first as sieved and then as lowered, with room to read or write a vector past them.
    spare: Vec<f64>,
}

impl Envelope {
    /// For lines of up to `length` keys.
    pub fn new(length: usize) -> Result<Self> {
        Ok(Self { stack: alloc::zeroed(length)?, spare: alloc::zeroed(length + 64)? })
    }

    /// Lowers the keys of a line whose positions are `step` apart.
    pub fn lower(&mut self, metric: Metric, step: f64, keys: &mut [f64]) {
        // Each arm is compiled for its own metric.
        vectorised!(isa => match metric {
            Metric::Euclidean => self.lower_runs(isa, Metric::Euclidean, step, keys),
            Metric::Taxicab => self.lower_runs(isa, Metric::Taxicab, step, keys),
            Metric::Chessboard => self.lower_runs(isa, Metric::Chessboard, step, keys),
        })
    }

    /// A key of 0 cannot fall, and hides all that lies behind it, so the runs between zeros are independent.
    #[inline(always)]
    fn lower_runs(&mut self, isa: impl Isa, metric: Metric, step: f64, keys: &mut [f64]) {
        let mut done = 0;
        while let Some(zeros) = first(&keys[done..], |key| key != 0.0) {
            let start = done + zeros;
            done = first(&keys[start..], |key| key == 0.0).map_or(keys.len(), |length| start + length);
            let stop = keys.len().min(done + 1);
            let run = &mut keys[start.saturating_sub(1)..stop];
            let depth = self.stack_winners(isa, metric, step, run);
            if depth > 0 {
                self.read_off(metric, step, depth, run);
            }
        }
    }

    /// Goes from left to right, and gives the depth of the stack.
    #[inline(always)]
    fn stack_winners(&mut self, isa: impl Isa, metric: Metric, step: f64, keys: &[f64]) -> usize {
        let (unit, stack) = (metric.key([step, 0.0, 0.0]), &mut self.stack[..]);
        match metric {
            Metric::Euclidean => sieve(unit, keys, &mut self.spare[..keys.len()]),
            _ => self.spare[..keys.len()].copy_from_slice(keys),
        }
        let (per_unit, length, mut depth) = (1.0 / unit, keys.len() as f64, 0);
        for (first, sieved) in (0..keys.len()).step_by(64).zip(bytemuck::cast_slice(&self.spare).as_chunks().0) {
            let finite = isa.differ(sieved, &[f64::INFINITY.to_bits(); 64]) & !0 >> (64 - (keys.len() - first).min(64));
            for position in ones(finite).map(|i| first + i) {
                let mut next =
                    Winner { position: f64::from(position as i32), key: keys[position], start: f64::NEG_INFINITY };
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
        }
        depth
    }

    /// Each winner writes whole strokes from its first position on, and the next one writes over what went too far.
    #[inline(always)]
    fn read_off(&mut self, metric: Metric, step: f64, depth: usize, keys: &mut [f64]) {
        let (winners, spare, mut first) = (&self.stack[..depth], &mut self.spare[..], 0);
        for (i, &Winner { position, key, .. }) in winners.iter().enumerate() {
            let end = winners.get(i + 1).map_or(keys.len(), |next| next.start.ceil() as u32 as usize);
            loop {
                let (offset, mut stroke) = (f64::from(first as i32) - position, STROKE);
                for lowered in &mut stroke {
                    let way = metric.key([(offset + *lowered) * step, 0.0, 0.0]);
                    *lowered = if metric == Metric::Chessboard { key.max(way) } else { key + way };
                }
                spare[first..first + STROKE.len()].copy_from_slice(&stroke);
                first += STROKE.len();
                if first >= end {
                    break;
                }
            }
            first = end;
        }
        keys.copy_from_slice(&self.spare[..keys.len()]);
    }
}

#[inline(always)]
pub fn any_positive(keys: &[f64]) -> bool {
    keys.iter().fold(0, |bits, key| bits | key.to_bits()) != 0
}

/// As `position`, eight keys at a time.
#[inline(always)]
fn first(keys: &[f64], is_wanted: impl Fn(f64) -> bool) -> Option<usize> {
    let has_none = |chunk: &&[f64; 8]| !chunk.iter().fold(false, |any, &key| any | is_wanted(key));
    let skipped = 8 * keys.as_chunks().0.iter().take_while(has_none).count();
    keys[skipped..].iter().position(|&key| is_wanted(key)).map(|position| skipped + position)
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
                Envelope::new(length).unwrap().lower(metric, step, &mut keys);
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
