//! A group that one thread measures alone. Its keys fit the cache, so the image is read once.

use super::by_value::{Counts, Totals};
use super::keys::{Coding, Key, Seen, needs_64_bit_keys};
use super::pieces::{Piece, voxels};
use super::source::{Batch, Source};
use super::{ranks, select};
use crate::model::stats::moments::{Frame, Sums, is_narrow};
use crate::model::stats::{Extent, Found};
use crate::model::{Result, alloc};

/// Fewer voxels do not pay for a walk over the counts of all their values. On labels of 64 voxels, selecting among keys
/// instead gains 40 times where the values span 16 bits, and takes 1.5 times as long on CT, whose values lie close.
const WORTH_COUNTING: usize = 512;

/// What a thread keeps from one group to the next.
pub struct Scratch {
    batch: Batch,
    /// Grows to hold a key and a bin for each voxel.
    room: Vec<u64>,
    counts: Option<Counts>,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        Ok(Self { batch: Batch::new()?, room: Vec::new(), counts: None })
    }

    /// Fills `block`.
    pub fn measure(
        &mut self,
        source: &Source,
        pieces: &[Piece],
        percentiles: &[f64],
        block: &mut [f64],
    ) -> Result<Extent> {
        let dtype = source.image.dtype();
        if is_narrow(dtype) && voxels(pieces) >= WORTH_COUNTING {
            Ok(self.count(source, pieces)?.finish(percentiles, block))
        } else if needs_64_bit_keys(dtype) {
            self.select::<i64>(source, pieces, percentiles, block)
        } else {
            self.select::<i32>(source, pieces, percentiles, block)
        }
    }

    fn count(&mut self, source: &Source, pieces: &[Piece]) -> Result<Totals> {
        let counts = match &mut self.counts {
            Some(counts) => counts,
            empty => empty.insert(Counts::new(source.image.dtype())?),
        };
        pieces.iter().for_each(|piece| counts.add(source, piece, &mut self.batch));
        Totals::take(std::slice::from_mut(counts))
    }

    fn select<K: Key>(
        &mut self,
        source: &Source,
        pieces: &[Piece],
        percentiles: &[f64],
        block: &mut [f64],
    ) -> Result<Extent> {
        let (coding, count) = (Coding::<K>::new(source.image.dtype()), voxels(pieces));
        let words = (count * size_of::<K>() + count.next_multiple_of(64) * size_of::<u16>()).div_ceil(8);
        if self.room.len() < words {
            self.room = alloc::zeroed(words.next_power_of_two())?;
        }
        let (keys, bins) = bytemuck::cast_slice_mut::<_, K>(&mut self.room).split_at_mut(count);
        let (mut seen, mut filled) = (Seen::NOTHING, 0);
        let mut append = |bytes: &[u8]| filled += coding.finite_keys(bytes, &mut keys[filled..], &mut seen).len();
        for piece in pieces {
            source.read(piece, &mut self.batch, &mut append);
        }

        let (keys, extent) = (&keys[..filled], coding.extent(&seen));
        if keys.is_empty() {
            return Ok(ranks::without_finite_values(extent, percentiles, block));
        }
        let ranks = ranks::distinct(&extent, percentiles);
        let selected =
            select::in_memory(coding, (keys, bytemuck::cast_slice_mut(bins)), (seen.low, seen.high), &ranks)?;
        let ranked = ranks::values(coding, &extent, percentiles, &ranks, &selected);
        let moments = moments(coding, keys, Frame::new(extent.low, extent.high, ranked[0]));
        Found { extent, moments, ranked: &ranked }.finish(percentiles, block);
        Ok(extent)
    }
}

/// The mean and standard deviation, from rough sums if those are accurate enough. Trying those first gains about 15% on
/// labels of 32^3 voxels.
fn moments<K: Key>(coding: Coding<K>, keys: &[K], frame: Frame) -> (f64, f64) {
    let (count, mut rough, mut fine) = (keys.len() as u64, Sums::default(), Sums::default());
    coding.add_terms::<false>(keys, frame, &mut rough);
    frame.finish_rough(&rough, count).unwrap_or_else(|| {
        coding.add_terms::<true>(keys, frame, &mut fine);
        frame.finish(&fine, count)
    })
}
