//! The two passes over a large group, for float32 that is all finite.
//!
//! The general passes copy each batch, turn it into keys, and then run one loop after another over it. These read the
//! image in place and do all their work on a block while it is in registers, so it overlaps with the wait for memory.
//! That gains about 1.5 times on the body.

use super::coarse::{BINS, Coarse, by_bin};
use super::counting::{BLOCK, count_block, count_by};
use super::keys::{Key, float32_key, sum_terms};
use super::pieces::Piece;
use super::source::{Batch, Source};
use super::team::Team;
use crate::model::stats::moments::{Frame, Limbs, Sums};
use crate::model::{DType, Result, alloc};
use crate::vectorised;

/// The blocks that [`sift`] hands on at a time.
const BLOCKS: usize = 16;
/// This many bins at each end have the exponent of infinity and NaN.
const NOT_FINITE: usize = 128;

/// The counts of [`Coarse::FLOATS`], found without making keys. `None` for any other type, or with NaN or infinity.
pub fn count_bins(team: &Team) -> Result<Option<Vec<u64>>> {
    if team.dtype() != DType::F32 {
        return Ok(None);
    }
    let add = |counts: &mut Vec<u32>, source: &Source, piece: &Piece, batch: &mut Batch| {
        vectorised!(_ => {
            let counts = by_bin(counts);
            let mut add = |bits: u32, times| counts[(bits >> 16) as usize] += times;
            let rest = source.blocks::<u32>(piece, batch, #[inline(always)] |block| count_block(block, &mut add));
            count_by(rest, add);
        })
    };
    let (mut counts, half) = (alloc::zeroed::<u64>(BINS)?, BINS / 2);
    for part in team.fold_pieces(|| alloc::zeroed(BINS), add)? {
        // Negative floats have the upper half of the bit patterns, in descending order.
        let (negative, positive) = counts.split_at_mut(half);
        negative.iter_mut().zip(part[half..].iter().rev()).for_each(|(total, &count)| *total += u64::from(count));
        positive.iter_mut().zip(&part).for_each(|(total, &count)| *total += u64::from(count));
    }
    let is_finite = counts[..NOT_FINITE].iter().chain(&counts[BINS - NOT_FINITE..]).all(|&count| count == 0);
    Ok(is_finite.then_some(counts))
}

/// Adds the rough terms of a piece's values to `sums`, and calls `visit` with their keys and the bins of those. Returns
/// the least and the greatest key, and the few values that it left out.
pub fn sift<'b>(
    (source, piece, batch): (&Source, &Piece, &'b mut Batch),
    (frame, sums): (Frame, &mut Sums),
    visit: &mut dyn FnMut(&[i32], &[u16]),
) -> ([i32; 2], &'b [u32]) {
    vectorised!(_ => {
        let (mut keys, mut bins, mut filled) = ([[0; BLOCK]; BLOCKS], [[0; BLOCK]; BLOCKS], 0);
        let (mut low, mut high, mut limbs, frame) = ([i32::GREATEST; 8], [i32::LEAST; 8], [0; 4], frame);
        let mut flush = |keys: &[[i32; BLOCK]], bins: &[[u16; BLOCK]], limbs: Limbs| {
            sums.add(limbs);
            visit(keys.as_flattened(), bins.as_flattened());
        };
        let rest = source.blocks::<u32>(piece, batch, #[inline(always)] |block| {
            let made = block.map(float32_key);
            for keys in made.as_chunks::<8>().0 {
                (0..8).for_each(|i| (low[i], high[i]) = (low[i].min(keys[i]), high[i].max(keys[i])));
            }
            keys[filled] = made;
            bins[filled] = made.map(|key| Coarse::FLOATS.bin(key));
            limbs = sum_terms::<false>(limbs, block.iter().map(|&bits| f32::from_bits(bits).into()), frame);
            filled += 1;
            if filled == BLOCKS {
                flush(&keys, &bins, std::mem::take(&mut limbs));
                filled = 0;
            }
        });
        flush(&keys[..filled], &bins, limbs);
        ([low.into_iter().fold(i32::GREATEST, i32::min), high.into_iter().fold(i32::LEAST, i32::max)], rest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::stats::pieces::Parts;
    use crate::cpu::testing::{Noise, with_workers};
    use crate::model::View;

    fn counted(values: &[f32]) -> Option<Vec<u64>> {
        let shape = [1, 1, values.len()];
        let source = Source { image: View::from_slice("image", values, &shape).unwrap() };
        let parts = Parts::of_box(&shape, shape.map(|length| 0..length)).unwrap();
        with_workers(1, |workers| count_bins(&Team { workers, source, pieces: parts.pieces(&(0..1)) })).unwrap()
    }

    #[test]
    fn counts_the_bins_of_the_keys_unless_a_value_is_not_finite() {
        let mut noise = Noise::default();
        let any = (0..3000).map(|_| f32::from_bits(noise.bits() as u32)).filter(|value| value.is_finite());
        let values: Vec<_> = any.chain([f32::MIN, -0.0, 0.0, f32::MAX]).collect();
        let mut expected = vec![0; BINS];
        values.iter().for_each(|value| expected[Coarse::FLOATS.index(float32_key(value.to_bits()))] += 1);
        assert_eq!(counted(&values), Some(expected));
        for odd in [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            assert_eq!(counted(&[1.0, odd]), None);
        }
    }
}
