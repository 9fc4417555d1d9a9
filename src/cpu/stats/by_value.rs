//! Integers of up to 16 bits: one pass counts each value, and everything else follows from the counts.
//!
//! A voxel costs one increment. The pass also notes the range of the values, so that adding up and clearing the counts
//! touches a few thousand places for a CT scan, and not all 65,536. It gains about 3 times over selection among keys,
//! on the body as int16.

use super::counting::{count_block, count_by};
use super::pieces::Piece;
use super::source::{Batch, Source};
use super::team::Team;
use crate::cpu::simd::Isa;
use crate::model::stats::{ByValue, Extent, Found, moments};
use crate::model::{DType, Result, alloc};
use crate::vectorised;

/// How often each value occurs. A value's level is its height above the least value of its type.
pub struct Counts {
    /// By bit pattern. Zero outside `low..=high`.
    counts: Box<[u32; 1 << 16]>,
    /// Turns a bit pattern into a level and back; also the level of 0.
    flip: u16,
    dtype: DType,
    /// The least and the greatest level so far.
    low: u16,
    high: u16,
}

impl Counts {
    pub fn new(dtype: DType) -> Result<Self> {
        let counts = alloc::zeroed(1 << 16)?.try_into().expect("the length is right");
        let flip = if matches!(dtype, DType::I8 | DType::I16) { 1 << (8 * dtype.size() - 1) } else { 0 };
        Ok(Self { counts, flip, dtype, low: u16::MAX, high: 0 })
    }

    pub fn add(&mut self, source: &Source, piece: &Piece, batch: &mut Batch) {
        match self.dtype.size() {
            1 => self.add_bytes(source, piece, batch),
            _ => vectorised!(isa => self.add_shorts(isa, source, piece, batch)),
        }
    }

    fn add_bytes(&mut self, source: &Source, piece: &Piece, batch: &mut Batch) {
        let counts = &mut *self.counts;
        let mut add = move |value: u8, times| counts[usize::from(value)] += times;
        let rest = source.blocks(
            piece,
            batch,
            #[inline(always)]
            |block| count_block(block, &mut add),
        );
        count_by(rest, add);
        (self.low, self.high) = (0, u8::MAX.into());
        if self.dtype == DType::Bool {
            // Any byte but 0 is true.
            self.counts[1] += self.counts[2..256].iter_mut().map(std::mem::take).sum::<u32>();
        }
    }

    #[inline(always)]
    fn add_shorts(&mut self, isa: impl Isa, source: &Source, piece: &Piece, batch: &mut Batch) {
        let (counts, flip, mut ends) = (&mut *self.counts, self.flip, [[self.low; 16], [self.high; 16]]);
        let mut add = move |value: u16, times| counts[usize::from(value)] += times;
        let rest = source.blocks(
            piece,
            batch,
            #[inline(always)]
            |block| {
                for &values in block.as_chunks().0 {
                    ends = isa.widen(ends, values, flip);
                }
                count_block(block, &mut add);
            },
        );
        count_by(rest, add);
        let rest = rest.iter().map(|value| value ^ flip);
        self.low = rest.clone().chain(ends[0]).fold(u16::MAX, u16::min);
        self.high = rest.chain(ends[1]).fold(0, u16::max);
    }
}

/// The counts of a whole group.
pub struct Totals(pub ByValue);

impl Totals {
    /// Counts a group with the help of all its threads.
    pub fn of(team: &Team) -> Result<Self> {
        let dtype = team.dtype();
        Self::take(&mut team.fold_pieces(|| Counts::new(dtype), Counts::add)?)
    }

    /// Adds up `parts`, which hold a value between them, and leaves them empty.
    pub fn take(parts: &mut [Counts]) -> Result<Self> {
        let (low, high) =
            parts.iter().fold((u16::MAX, 0), |(low, high), part| (part.low.min(low), part.high.max(high)));
        let (least, mut counts) =
            (i64::from(low) - i64::from(parts[0].flip), alloc::zeroed(usize::from(high - low) + 1)?);
        for part in parts {
            let (low, high, flip) = (usize::from(low), usize::from(high), usize::from(part.flip));
            // Negative values have the higher bit patterns.
            let (negative, rest) = counts.split_at_mut(flip.clamp(low, high + 1) - low);
            for (totals, level) in [(negative, low), (rest, low.max(flip))] {
                let slots = totals.iter_mut().zip(&mut part.counts[level ^ flip..]);
                slots.for_each(|(total, count)| *total += u64::from(std::mem::take(count)));
            }
            (part.low, part.high) = (u16::MAX, 0);
        }
        Ok(Self(ByValue { least, counts }))
    }

    /// Fills `block`.
    pub fn finish(self, percentiles: &[f64], block: &mut [f64]) -> Extent {
        let (ByValue { least, counts: mut ends }, mut count, mut sum, mut squares) = (self.0, 0, 0, 0);
        // Each count becomes the rank at which its value ends.
        for (height, slot) in (0..).zip(&mut ends) {
            let weight = *slot * height;
            (count, sum, squares) = (count + *slot, sum + weight, squares + u128::from(weight) * u128::from(height));
            *slot = count;
        }
        let value_at = |rank: u64| (least + ends.partition_point(|&end| end <= rank) as i64) as f64;
        let extent = Extent { finite: count, low: value_at(0), high: value_at(count - 1), ..Extent::NOTHING };
        let ranked: Vec<_> = extent.ranks(percentiles).map(value_at).collect();
        let moments = moments::of_integers(least, count, sum, squares);
        Found { extent, moments, ranked: &ranked }.finish(percentiles, block);
        extent
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::stats::pieces::Parts;
    use crate::cpu::testing::Noise;
    use crate::model::View;

    #[test]
    fn totals_count_each_value_and_leave_the_counts_empty() {
        let mut noise = Noise::default();
        let (mut counts, mut batch) = ([Counts::new(DType::I16).unwrap()], Batch::new().unwrap());
        for (least, spread) in [(-300, 700), (-32768, 5), (32000, 768), (-9, 9)] {
            let values: Vec<i16> = (0..3 * 9 * 77).map(|_| least + noise.below(spread) as i16).collect();
            let source = Source { image: View::from_slice("image", &values, &[3, 9, 77]).unwrap() };
            let parts = Parts::of_box(&[3, 9, 77], [0..3, 0..9, 2..77]).unwrap();
            parts.pieces(&(0..1)).iter().for_each(|piece| counts[0].add(&source, piece, &mut batch));
            let Totals(totals) = Totals::take(&mut counts).unwrap();
            let inside = || values.chunks(77).flat_map(|row| &row[2..]);
            assert_eq!(totals.counts.iter().sum::<u64>(), inside().count() as u64);
            for (value, &count) in (totals.least..).zip(&totals.counts) {
                assert_eq!(count, inside().filter(|&&other| i64::from(other) == value).count() as u64);
            }
        }
    }
}
