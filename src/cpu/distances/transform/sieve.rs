//! Drops most of a line's positions that win nowhere under the Euclidean metric, with vector loops and no branches.
//!
//! The winners are the corners of the lower convex hull of `key + (position * step)^2`, so one that lies above the chord
//! between two others wins nowhere. Beside the staircase of a digital surface most do, and each would cost the stack a
//! mispredicted branch. Only those that lose by far more than any rounding are dropped, so no bit of the result changes.

/// The positions before and after, between which the chords run.
const CHORDS: [[usize; 2]; 5] = [[1, 1], [1, 3], [3, 1], [1, 8], [8, 1]];
const REACH: usize = 8;

/// Copies `keys` into `sieved`, with infinity for those that are dropped. `unit` is the key of one step.
#[inline(always)]
pub fn sieve(unit: f64, keys: &[f64], sieved: &mut [f64]) {
    sieved.copy_from_slice(keys);
    let Some(inner) = keys.len().checked_sub(2 * REACH) else { return };
    let from = |first: usize| &keys[first..first + inner];
    let chords = CHORDS.map(|[before, after]| (from(REACH - before), from(REACH + after)));
    for (i, key) in sieved[REACH..REACH + inner].iter_mut().enumerate() {
        let mut lowest = f64::INFINITY;
        for chord in 0..CHORDS.len() {
            let ([before, after], (earlier, later)) = (CHORDS[chord].map(|n| n as f64), chords[chord]);
            let between = after / (before + after) * earlier[i] + before / (before + after) * later[i];
            let height = between + (before * after + 1e-3) * unit;
            lowest = if height < lowest { height } else { lowest };
        }
        *key = if *key * (1.0 - 1e-9) > lowest { f64::INFINITY } else { *key };
    }
}
