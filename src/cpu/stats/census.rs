//! One pass over a label map, which lists each label's runs and finds its count, centroid and box.
//!
//! Comparing 64 voxels with the 64 that follow them by one gives a bit for the end of each run. All other work is done
//! for each run and not for each voxel, and the runs of a real map are long. Later passes go label by label, so that a
//! thread needs one histogram however many labels there are.

use std::hint::select_unpredictable;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pieces::{LONGEST_RUN, Parts, Piece, TURN};
use super::stretches::{bands, shares};
use crate::cpu::Workers;
use crate::cpu::memory::{LINE, prefetch};
use crate::cpu::simd::{Bits, Isa, ones};
use crate::model::stats::{Bounds, Region};
use crate::model::{Result, View, alloc};
use crate::{vectorised, with_bits};

/// Short rows are scanned together, in bands of up to this many voxels.
const BAND: usize = 64 * 64;

const LONGEST_SHARE: usize = 1 << 19;

/// One part and one region for each label but `ignore`, ascending.
pub fn take(workers: Workers, labels: &View, ignore: Option<i64>) -> Result<(Parts, Vec<Region>)> {
    // Each thread keeps an entry for every label that it meets, so long shares save memory where labels are many.
    let share = (labels.len() / (2 * workers.threads())).min(LONGEST_SHARE);
    let census = workers.at_most(labels.len() / (4 * TURN)).fold(
        shares(labels, share),
        || Ok(Census::new()),
        |census, share| with_bits!(labels.dtype(), B => vectorised!(isa => census.scan::<B>(isa, labels, share))),
    )?;
    let (mut regions, mut labelled) = (Vec::new(), Vec::new());
    for Census { entries, full, .. } in census {
        alloc::reserve(&mut regions, entries.len())?;
        alloc::reserve(&mut labelled, entries.len() + full.len())?;
        regions.extend(entries.iter().map(Entry::region).filter(|region| Some(region.label) != ignore));
        let open = entries.into_iter().map(|entry| (entry.label, entry.piece));
        labelled.extend(full.into_iter().chain(open).filter(|piece| Some(piece.0) != ignore));
    }
    regions.sort_unstable_by_key(|region| region.label);
    regions.dedup_by(|later, kept| (later.label == kept.label).then(|| kept.join(later)).is_some());
    Ok((Parts::of_labels(labelled)?, regions))
}

/// Finds the runs in a band.
struct Splitter {
    /// The rows in a full band.
    rows: usize,
    /// A bit for the last voxel of each of them.
    row_ends: [u64; BAND / 64],
    /// Room for the result, and for the ends that are written in excess.
    ends: [u16; BAND + 4],
}

impl Splitter {
    fn new(width: usize) -> Self {
        let (rows, mut row_ends) = (if width <= LONGEST_RUN { BAND / width } else { 1 }, [0; BAND / 64]);
        (width - 1..BAND).step_by(width).for_each(|last| row_ends[last / 64] |= 1 << (last % 64));
        Self { rows, row_ends, ends: [0; BAND + 4] }
    }

    /// Where each run among the first `length` of `values` ends. `values` has whole blocks of 64, and one value more.
    #[inline(always)]
    fn run_ends<B: Bits>(&mut self, isa: impl Isa, values: &[B], length: usize) -> &[u16] {
        // A bit for the last voxel of each run, and one for each block that has such a voxel.
        let (mut lasts, mut marked) = (self.row_ends, 0);
        let pairs = values.as_chunks().0.iter().zip(values[1..].as_chunks().0);
        for (i, ((block, next), lasts)) in pairs.zip(&mut lasts).enumerate() {
            (0..size_of::<B>()).for_each(|line| prefetch(block.as_ptr().cast::<u8>(), BAND + LINE * line));
            *lasts |= isa.differ(block, next);
            marked |= u64::from(*lasts != 0) << i;
        }
        let mut count = 0;
        for block in ones(marked) {
            let (mut lasts, first) = (lasts[block], 64 * block as u32 + 1);
            let total = count + lasts.count_ones() as usize;
            while lasts != 0 {
                // Four are written whether or not they exist, which spares branches that are hard to foresee.
                for end in &mut self.ends[count..count + 4] {
                    *end = (first + lasts.trailing_zeros()) as u16;
                    lasts &= lasts.wrapping_sub(1);
                }
                count += 4;
            }
            count = total;
        }
        // What follows `length` is not the band's.
        count -= self.ends[..count].iter().rev().take_while(|&&end| usize::from(end) >= length).count();
        self.ends[count] = length as u16;
        &self.ends[..=count]
    }
}

/// A [`Region`] in the making, kept so that a run costs few operations. Runs come in ascending order. It is
/// aligned so that no two threads write to one cache line.
#[repr(align(64))]
struct Entry {
    label: i64,
    /// Without the voxels of `piece`.
    count: u64,
    slice_sum: u64,
    bounds: Bounds,
    row_sum: u64,
    piece: Piece,
    /// Doubled, which spares a division for each run.
    twice_column_sum: u64,
}

impl Entry {
    fn new(label: i64, slice: usize) -> Self {
        let bounds = Bounds { start: [slice as u32, u32::MAX, u32::MAX], stop: [0; 3] };
        Self { label, count: 0, slice_sum: 0, row_sum: 0, twice_column_sum: 0, bounds, piece: Piece::default() }
    }

    #[inline(always)]
    fn add(&mut self, [z, y, x]: [usize; 3], length: usize) {
        self.slice_sum += (z * length) as u64;
        self.row_sum += (y * length) as u64;
        self.twice_column_sum += ((2 * x + length - 1) * length) as u64;
        let Bounds { start, stop } = &mut self.bounds;
        (start[1], start[2]) = (start[1].min(y as u32), start[2].min(x as u32));
        *stop = [z as u32 + 1, stop[1].max(y as u32 + 1), stop[2].max((x + length) as u32)];
    }

    fn region(&self) -> Region {
        let sums = [self.slice_sum, self.row_sum, self.twice_column_sum / 2];
        Region { label: self.label, count: self.count + self.piece.voxels as u64, sums, bounds: self.bounds }
    }
}

/// What one thread has seen. Its keys are bit patterns, so 0 and -0 are two entries until the threads are joined.
struct Census {
    entries: Vec<Entry>,
    /// The pieces that have reached a turn, with their labels.
    full: Vec<(i64, Piece)>,
    /// The entry of each bit pattern.
    known: FxHashMap<u64, usize>,
    /// The latest entry for each hash of a bit pattern. It gains about 1.4 times on noise of 100 labels, and 7% on the
    /// body.
    recent: [(u64, usize); 256],
}

impl Census {
    fn new() -> Self {
        // No bit pattern hashes to a place that starts out holding it.
        let recent = std::array::from_fn(|place| (place as u64 ^ 1, 0));
        Self { entries: Vec::new(), full: Vec::new(), known: FxHashMap::default(), recent }
    }

    /// Adds the runs of a share to their labels.
    #[inline(always)]
    fn scan<B: Bits>(&mut self, isa: impl Isa, labels: &View, share: Range<usize>) -> Result<()> {
        let (shape, packed) = (labels.shape(), labels.packed::<B>().unwrap_or_default());
        let (mut buffer, mut splitter) = ([B::zeroed(); BAND + 1], Splitter::new(shape[2]));
        let width = shape[2];
        for (z, rows, columns) in bands(shape, share, splitter.rows) {
            let (place, length) = ((z * shape[1] + rows.start) * shape[2] + columns.start, rows.len() * columns.len());
            let padded = length.next_multiple_of(64) + 1;
            let values = match packed.get(place..place + padded) {
                Some(values) => values,
                None => {
                    for (y, row) in rows.clone().zip(buffer.chunks_mut(columns.len())) {
                        labels.line([z, y]).slice(columns.clone()).copy_to(row);
                    }
                    &buffer[..padded]
                }
            };
            let (mut start, mut y, mut x) = (0, rows.start, columns.start);
            for &end in splitter.run_ends(isa, values, length) {
                let (bits, length) = (values[start].into(), usize::from(end) - start);
                let hash =
                    usize::from(u64::to_le_bytes(bits)[..size_of::<B>()].iter().fold(0, |hash, byte| hash ^ byte));
                if self.recent[hash].0 != bits {
                    self.recent[hash] = (bits, self.entry(labels, bits, [z, y, x])?);
                }
                let entry = &mut self.entries[self.recent[hash].1];
                if entry.piece.voxels >= TURN {
                    entry.count += entry.piece.voxels as u64;
                    alloc::push(&mut self.full, (entry.label, entry.piece.take()?))?;
                }
                entry.add([z, y, x], length);
                entry.piece.push(place + start, length)?;
                let ends_row = x + length == width;
                (start, y, x) =
                    (start + length, y + usize::from(ends_row), select_unpredictable(ends_row, 0, x + length));
            }
        }
        Ok(())
    }

    /// The position of the entry for `bits`, which the voxel at `[z, y, x]` holds. A new label is checked here.
    #[inline(never)]
    fn entry(&mut self, labels: &View, bits: u64, [z, y, x]: [usize; 3]) -> Result<usize> {
        if let Some(&entry) = self.known.get(&bits) {
            return Ok(entry);
        }
        let mut label = [0];
        labels.read_labels([z, y], x, &mut label)?;
        alloc::reserve_key(&mut self.known)?;
        alloc::push(&mut self.entries, Entry::new(label[0], z))?;
        self.known.insert(bits, self.entries.len() - 1);
        Ok(self.entries.len() - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::{Noise, with_workers};

    #[test]
    fn each_label_gets_its_own_voxels() {
        let mut noise = Noise::default();
        for shape in [[1, 1, 1], [5, 70, 63], [2, 3, 2000]] {
            let mut values = vec![0i16; shape.iter().product()];
            // 257 and 514 share the hash of 0.
            values.chunks_mut(3).for_each(|run| run.fill([0, 257, 514, -1][noise.below(4)]));
            let labels = View::from_slice("labels", &values, &shape).unwrap();
            let (parts, regions) = with_workers(1, |workers| take(workers, &labels, Some(514))).unwrap();
            for (part, region) in regions.iter().enumerate() {
                let runs = parts.pieces(&(part..part + 1)).iter().flat_map(Piece::runs);
                let listed = runs.flat_map(|(place, length)| place..place + length);
                assert!(listed.eq((0..values.len()).filter(|&i| i64::from(values[i]) == region.label)));
            }
            let counted: u64 = regions.iter().map(|region| region.count).sum();
            assert_eq!(counted as usize, values.iter().filter(|&&value| value != 514).count());
        }
    }
}
