//! Weighted percentiles, by quickselect for all ranks at once.
//!
//! A value of weight `w` takes up `w` ranks. The points of a surface share few distinct distances, so there are far
//! fewer values than points.

use crate::model::distances::compare::Request;
use crate::model::{Result, alloc};

/// A distance, and the weight of some points at it.
#[derive(Clone, Copy)]
pub struct Value {
    pub distance: f64,
    pub weight: u64,
}

/// A rank, and its place in the result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Wanted {
    rank: u64,
    place: usize,
}

pub fn weight(values: &[Value]) -> u64 {
    values.iter().map(|value| value.weight).sum()
}

/// The distances at [`Request::ranks`].
pub fn ranked(request: &Request, values: &mut [Value]) -> Result<Vec<f64>> {
    let mut wanted =
        alloc::collect(request.ranks(weight(values)).enumerate().map(|(place, rank)| Wanted { rank, place }))?;
    wanted.sort_unstable();
    let mut found = alloc::zeroed(wanted.len())?;
    select(values, 0, &wanted, &mut found);
    Ok(found)
}

/// Fills the places of `wanted`, which ascends, in `found`. `values` take up the ranks from `first`.
fn select(values: &mut [Value], first: u64, wanted: &[Wanted], found: &mut [f64]) {
    if wanted.is_empty() {
        return;
    }
    // Distances are never negative, so their bits are in the same order.
    let (below, middle, above) = values.select_nth_unstable_by_key(values.len() / 2, |value| value.distance.to_bits());
    let start = first + weight(below);
    let [before, through] =
        [start, start + middle.weight].map(|rank| wanted.partition_point(|entry| entry.rank < rank));
    wanted[before..through].iter().for_each(|entry| found[entry.place] = middle.distance);
    select(below, first, &wanted[..before], found);
    select(above, start + middle.weight, &wanted[through..], found);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn selects_what_a_sorted_list_of_the_points_holds() {
        let mut noise = Noise::default();
        for count in [1, 2, 9, 200] {
            let value = |_| Value { distance: noise.below(30) as f64 / 4.0, weight: 1 + noise.below(5) as u64 };
            let mut values: Vec<_> = (0..count).map(value).collect();
            let mut points: Vec<_> = values.iter().flat_map(|v| vec![v.distance; v.weight as usize]).collect();
            points.sort_by(f64::total_cmp);
            let wanted: Vec<_> = (0..points.len()).map(|place| Wanted { rank: place as u64, place }).collect();
            let mut found = vec![f64::NAN; points.len()];
            select(&mut values, 0, &wanted, &mut found);
            assert_eq!(found, points);
        }
    }
}
