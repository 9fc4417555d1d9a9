//! Finding keys by rank: count keys in bins, keep the bins that hold a wanted rank, and look again inside those.
//!
//! Counting has no branch that depends on the data, and a few bins hold a small share of the keys, so the quickselect
//! that ends the search has little left to do.

use super::counting::count_by;
use super::keys::{Coding, Key};
use crate::cpu::simd::{Isa, ones};
use crate::model::{Result, alloc};
use crate::vectorised;

/// Up to this many keys are searched directly. That gains about 10% on labels of 64 voxels, and binning gains 2 times
/// on labels of 32^3.
const FEW: usize = 128;

/// A span of keys that holds a wanted rank.
#[derive(Clone, Copy, PartialEq)]
pub struct Window<K> {
    pub low: K,
    /// How many keys lie below it, and inside.
    pub below: u64,
    pub count: u64,
}

/// The bins that hold `ranks`, which ascend, given the counts of bins that are `1 << shift` keys wide.
pub fn narrow_down<K: Key>(window: Window<K>, shift: u32, counts: &[u64], ranks: &[u64], out: &mut Vec<Window<K>>) {
    let (mut below, mut bin) = (window.below, 0);
    for &rank in ranks.iter().filter(|&&rank| (window.below..window.below + window.count).contains(&rank)) {
        // Passing 16 bins at a time gains about 3% on labels of 70^3 voxels.
        while let Some(skipped) = counts[bin..].first_chunk::<16>().map(|block| block.iter().sum::<u64>())
            && below + skipped <= rank
        {
            (below, bin) = (below + skipped, bin + 16);
        }
        while below + counts[bin] <= rank {
            (below, bin) = (below + counts[bin], bin + 1);
        }
        let found = Window { low: window.low.raised((bin as u64) << shift), below, count: counts[bin] };
        if out.last() != Some(&found) {
            out.push(found);
        }
    }
}

/// What `ranks` become once only the keys inside `windows` are left.
pub fn ranks_inside<K>(windows: &[Window<K>], ranks: &[u64]) -> Vec<u64> {
    let (mut window, mut before) = (0, 0);
    let inside = |&rank: &u64| {
        while rank >= windows[window].below + windows[window].count {
            (before, window) = (before + windows[window].count, window + 1);
        }
        before + rank - windows[window].below
    };
    ranks.iter().map(inside).collect()
}

/// The least shift that brings `span` under `1 << bits`.
pub fn shift_for(span: u64, bits: u32) -> u32 {
    (u64::BITS - span.leading_zeros()).saturating_sub(bits)
}

/// A set of bins.
pub enum Wanted {
    /// Few enough to compare with each. That gains about 15% on the body as float32.
    Listed(Vec<u16>),
    /// 1 for each bin in the set.
    Marked(Vec<u8>),
}

impl Wanted {
    /// `bins` ascend.
    pub fn new(bins: impl Iterator<Item = u16>) -> Result<Self> {
        let mut bins: Vec<_> = bins.collect();
        bins.dedup();
        if bins.len() <= 24 {
            return Ok(Self::Listed(bins));
        }
        let mut marks = alloc::zeroed(1 << 16)?;
        bins.into_iter().for_each(|bin| marks[usize::from(bin)] = 1);
        Ok(Self::Marked(marks))
    }

    /// Bit `i` is set where `bins[i]` is wanted.
    #[inline(always)]
    fn among(&self, isa: impl Isa, bins: &[u16; 64]) -> u64 {
        let mut hits = [0u16; 64];
        match self {
            Self::Listed(list) => {
                for &bin in list {
                    (0..64).for_each(|i| hits[i] |= if bins[i] == bin { u16::MAX } else { 0 });
                }
            }
            Self::Marked(marks) => (0..64).for_each(|i| hits[i] = marks[usize::from(bins[i])].into()),
        }
        isa.differ(&hits, &[0; 64])
    }

    /// Copies the keys whose bins are wanted to the front of `room`. `bins` is padded to a multiple of 64.
    pub fn keep<'a, K: Key>(&self, keys: &[K], bins: &[u16], room: &'a mut [K]) -> &'a mut [K] {
        let kept = vectorised!(isa => {
            let (room, mut kept) = (&mut *room, 0);
            for (keys, bins) in keys.chunks(8 * 64).zip(bins.as_chunks().0.chunks(8)) {
                // The hits come first: a branch that cannot be foreseen costs least when it need not wait for them.
                let mut hits = [0; 8];
                hits.iter_mut().zip(bins).for_each(#[inline(always)] |(hits, bins)| *hits = self.among(isa, bins));
                for (keys, hits) in keys.chunks(64).zip(hits) {
                    for i in ones(hits & u64::MAX >> (64 - keys.len())) {
                        room[kept] = keys[i];
                        kept += 1;
                    }
                }
            }
            kept
        });
        &mut room[..kept]
    }
}

/// The keys at `ranks`, which ascend. `keys` lie in `low..=high`. `bins` is room for a bin for each,
/// padded to a multiple of 64.
pub fn in_memory<K: Key>(
    coding: Coding<K>,
    (keys, bins): (&[K], &mut [u16]),
    (low, high): (K, K),
    ranks: &[u64],
) -> Result<Vec<K>> {
    let mut found = vec![low; ranks.len()];
    if keys.len() <= FEW {
        partition(&mut keys.to_vec(), 0, ranks, &mut found);
    } else if low < high {
        let bits = (keys.len().ilog2() - 2).min(12);
        coding.bin_evenly(keys, (low, high), bits, bins);
        let (mut counts, mut windows) = (alloc::zeroed::<u64>((1 << bits) + 1)?, Vec::new());
        let slots = &mut counts[..];
        vectorised!(_ => count_by(&bins[..keys.len()], move |bin, times| slots[usize::from(bin)] += u64::from(times)));
        narrow_down(Window { low: 0i32, below: 0, count: keys.len() as u64 }, 0, &counts, ranks, &mut windows);
        let mut room = alloc::zeroed(windows.iter().map(|window| window.count as usize).sum())?;
        let candidates = Wanted::new(windows.iter().map(|window| window.low as u16))?.keep(keys, bins, &mut room);
        partition(candidates, 0, &ranks_inside(&windows, ranks), &mut found);
    }
    Ok(found)
}

/// Quickselect for all of `ranks` at once. `keys` start at rank `first`.
fn partition<K: Key>(keys: &mut [K], first: u64, ranks: &[u64], found: &mut [K]) {
    // Sorting the last few gains about 7% on labels of 64 voxels.
    if keys.len() <= 32 {
        keys.sort_unstable();
        found.iter_mut().zip(ranks).for_each(|(slot, rank)| *slot = keys[(rank - first) as usize]);
    } else if let Some(&rank) = ranks.get(ranks.len() / 2) {
        let (middle, (lower, &mut key, upper)) = (ranks.len() / 2, keys.select_nth_unstable((rank - first) as usize));
        found[middle] = key;
        partition(lower, first, &ranks[..middle], &mut found[..middle]);
        partition(upper, rank + 1, &ranks[middle + 1..], &mut found[middle + 1..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::stats::keys::range;
    use crate::cpu::testing::Noise;
    use crate::model::DType;

    #[test]
    fn selects_what_sorting_does() {
        let mut noise = Noise::default();
        for (count, spread, every) in [(1, 5, 1), (100, 9, 7), (129, 1, 50), (5000, 40, 999), (5000, 1 << 30, 31)] {
            let keys: Vec<i32> = (0..count).map(|_| noise.below(spread) as i32 - 20).collect();
            let ranks: Vec<u64> = (0..count as u64).step_by(every).collect();
            let (mut bins, mut sorted) = (vec![0; keys.len().next_multiple_of(64)], keys.clone());
            sorted.sort_unstable();
            let found = in_memory(Coding::new(DType::I32), (&keys, &mut bins), range(keys.iter().copied()), &ranks);
            assert_eq!(found.unwrap(), ranks.iter().map(|&rank| sorted[rank as usize]).collect::<Vec<_>>());
        }
    }
}
