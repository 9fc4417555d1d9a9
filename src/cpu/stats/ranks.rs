//! The ranks that a group's block needs.

use super::keys::{Coding, Key};
use crate::model::stats::{Extent, Found};

/// Each of [`Extent::ranks`] once, ascending.
pub fn distinct(extent: &Extent, percentiles: &[f64]) -> Vec<u64> {
    let mut ranks = Vec::with_capacity(1 + 2 * percentiles.len());
    ranks.extend(extent.ranks(percentiles));
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}

/// The values at [`Extent::ranks`], the median first, given the `keys` at the [`distinct`] `ranks`.
pub fn values<K: Key>(coding: Coding<K>, extent: &Extent, percentiles: &[f64], ranks: &[u64], keys: &[K]) -> Vec<f64> {
    let mut values = Vec::with_capacity(1 + 2 * percentiles.len());
    values.extend(extent.ranks(percentiles).map(|rank| coding.value(keys[ranks.partition_point(|&r| r < rank)])));
    values
}

/// Fills the block of a group that has no ranks.
pub fn without_finite_values(extent: Extent, percentiles: &[f64], block: &mut [f64]) -> Extent {
    Found { extent, moments: (f64::NAN, f64::NAN), ranked: &[] }.finish(percentiles, block);
    extent
}
