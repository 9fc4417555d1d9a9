//! Counts the voxels of each pair of labels, in a hash table. Maps that have more pairs than it holds are read again.

mod params;

use params::{OVERLAP_THREADS, OverlapParams};

use super::compare::{KeySet, numbered};
use crate::gpu::labels::LabelMap;
use crate::gpu::{Session, ensure_labels};
use crate::model::distances::overlaps::Overlap;
use crate::model::{Result, View, alloc};

crate::kernels!("distances_overlaps");

const FIRST_SLOTS: usize = 8192;

/// For two 3D maps that are not empty, and have passed through [`Session::input`]. The pairs are in any order, and
/// some may have no voxels. `labels` is about how many the maps have, if that is known. Waits for the stream.
pub fn count(session: &Session, maps: [View; 2], labels: usize) -> Result<Vec<Overlap>> {
    let order: [usize; 3] = maps[1].memory_order();
    let maps = maps.map(|map| map.permuted(&order));
    let mut slots = FIRST_SLOTS + 4 * labels;
    loop {
        if let Some(mut overlaps) = count_within(session, &maps, slots)? {
            // The kernel leaves out the commonest pair, which would be a hot address.
            let counted: u64 = overlaps.iter().map(|overlap| overlap.count).sum();
            overlaps.retain(|overlap| overlap.count > 0);
            alloc::push(&mut overlaps, Overlap { labels: [0, 0], count: maps[0].len() as u64 - counted })?;
            return Ok(overlaps);
        }
        slots *= 4;
    }
}

fn count_within(session: &Session, maps: &[View; 2], slots: usize) -> Result<Option<Vec<Overlap>>> {
    numbered(2 * slots as u64, "pairs of labels")?;
    let (keys, overlaps) = (session.zeroed(2 * slots)?, session.zeroed(slots)?);
    let (bad, is_full) = (session.zeroed(2)?, session.zeroed::<u64>(1)?);
    let [pred, reference] = [0, 1].map(|side| LabelMap::new(&maps[side], bad.slice(side..side + 1).ptr()));
    let params = OverlapParams {
        pred,
        reference,
        names: KeySet::new(keys.slice(0..slots)),
        pairs: KeySet::new(keys.slice(slots..2 * slots)),
        overlaps: overlaps.ptr(),
        is_full: is_full.ptr(),
    };
    // A block counts in 32 bits.
    let blocks = session.grid_for(pred.strips as usize, COUNT_OVERLAPS.threads).max(maps[0].len() >> 30);
    session.launch(COUNT_OVERLAPS, blocks, &params)?;
    let (overlaps, bad, is_full) = session.download((&overlaps, &bad, &is_full))?;
    maps.iter().zip(bad).try_for_each(|(map, bad)| ensure_labels(map, bad))?;
    Ok((is_full[0] == 0).then_some(overlaps))
}
