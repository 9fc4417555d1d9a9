//! A group that all threads share. Its values are never copied as a whole.
//!
//! ```text
//! count the keys in 65,536 coarse bins
//! keep the bins that hold a wanted rank, and find the keys inside those      (narrowing)
//! sum the moments during that pass, about a centre near the median
//! ```
//!
//! So float32 usually takes two passes, whatever the percentiles. Integers take one more to find their range, and so
//! do values that lie too close together for the rough sums.

use super::by_value::Totals;
use super::coarse::{self, Coarse, by_bin};
use super::counting::count_by;
use super::keys::{Coding, Key, needs_64_bit_keys};
use super::narrowing::{FirstLook, Narrowing};
use super::team::{Team, sum_counts};
use super::{float32, ranks};
use crate::model::stats::moments::{Frame, Sums, is_narrow};
use crate::model::stats::{Extent, Found};
use crate::model::{Result, alloc};
use crate::vectorised;

/// Fills `block`.
pub fn measure(team: &Team, percentiles: &[f64], block: &mut [f64]) -> Result<Extent> {
    match team.dtype() {
        dtype if is_narrow(dtype) => Ok(Totals::of(team)?.finish(percentiles, block)),
        dtype if needs_64_bit_keys(dtype) => select::<i64>(team, percentiles, block),
        _ => select::<i32>(team, percentiles, block),
    }
}

fn select<K: Key>(team: &Team, percentiles: &[f64], block: &mut [f64]) -> Result<Extent> {
    let coding = Coding::<K>::new(team.dtype());
    let look = first_look(team, coding)?;
    if look.extent.finite == 0 {
        return Ok(ranks::without_finite_values(look.extent, percentiles, block));
    }
    let ranks = ranks::distinct(&look.extent, percentiles);
    let narrowed = Narrowing::new(team, &look, &ranks).run()?;
    let extent = coding.extent(&narrowed.seen);
    let ranked = ranks::values(coding, &extent, percentiles, &ranks, &narrowed.keys);
    let moments = match narrowed.frame.finish_rough(&narrowed.sums, extent.finite) {
        Some(moments) => moments,
        None if extent.low == extent.high => (extent.low, 0.0),
        None => fine_moments(team, coding, &extent, ranked[0])?,
    };
    Found { extent, moments, ranked: &ranked }.finish(percentiles, block);
    Ok(extent)
}

fn first_look<K: Key>(team: &Team, coding: Coding<K>) -> Result<FirstLook<K>> {
    let coarse = coarse_bins(team, coding)?;
    if let Some(counts) = float32::count_bins(team)? {
        // The range is known only to the nearest bin.
        let [least, _] = coarse.keys_of(counts.iter().position(|&count| count > 0).unwrap_or(0));
        let [_, greatest] = coarse.keys_of(counts.iter().rposition(|&count| count > 0).unwrap_or(0));
        let (low, high) = (coding.value(least), coding.value(greatest));
        let extent = Extent { finite: team.voxels() as u64, low, high, ..Extent::NOTHING };
        return Ok(FirstLook { coarse, counts, extent, is_finite_float32: true });
    }
    let count = |counts: &mut Vec<u32>, keys: &mut [K]| {
        vectorised!(_ => {
            let (coarse, counts) = (coarse, by_bin(counts));
            count_by(keys, move |key, times| counts[coarse.index(key)] += times)
        })
    };
    let (seen, counts) = team.fold_keys(|| alloc::zeroed(coarse::BINS), count)?;
    Ok(FirstLook { coarse, counts: sum_counts(&counts)?, extent: coding.extent(&seen), is_finite_float32: false })
}

/// Floats spread over their leading bits. Integers seldom do, so a pass finds their range.
fn coarse_bins<K: Key>(team: &Team, coding: Coding<K>) -> Result<Coarse<K>> {
    if coding.has_float_keys() {
        return Ok(Coarse::FLOATS);
    }
    let (seen, _) = team.fold_keys::<K, ()>(|| Ok(()), |(), _| ())?;
    Ok(Coarse::spanning(seen.low, seen.high))
}

/// The mean and standard deviation by a pass of their own, now that the range and the median are known exactly.
fn fine_moments<K: Key>(team: &Team, coding: Coding<K>, extent: &Extent, median: f64) -> Result<(f64, f64)> {
    let (frame, mut sums) = (Frame::new(extent.low, extent.high, median), Sums::default());
    let add = |sums: &mut Sums, keys: &mut [K]| coding.add_terms::<true>(keys, frame, sums);
    let (_, parts) = team.fold_keys(|| Ok(Sums::default()), add)?;
    parts.iter().for_each(|part| sums.add(part.0));
    Ok(frame.finish(&sums, extent.finite))
}
