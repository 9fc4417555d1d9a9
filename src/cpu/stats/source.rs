//! The intensities under a piece's runs. The image stays where it is.
//!
//! Runs are short and lie far apart, so a loop over each would spend its time on mispredicted ends and cache misses.
//! [`Source::read`] packs them into batches that fit the first-level cache, and [`Source::blocks`] hands out blocks of
//! one size. Both ask for memory some rows and runs ahead, which gains 1.3 to 1.4 times on the body.

use bytemuck::Pod;

use super::counting::BLOCK;
use super::pieces::{LONGEST_RUN, Piece};
use crate::cpu::memory::{LINE, prefetch};
use crate::model::{Result, View, alloc};
use crate::{vectorised, with_bits};

/// A batch is handed on once it holds this many bytes.
const FULL: usize = 1024;
/// A label's runs are too far apart for the processor to foresee, but lie under one another.
const ROWS_AHEAD: usize = 8;
const RUNS_AHEAD: usize = 8;
/// No batch holds more values.
pub const LARGEST_BATCH: usize = FULL + LONGEST_RUN;

/// Room for one batch of any type.
pub struct Batch(Vec<u64>);

impl Batch {
    pub fn new() -> Result<Self> {
        alloc::zeroed(LARGEST_BATCH).map(Self)
    }
}

/// One channel.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub image: View<'a>,
}

impl Source<'_> {
    /// Calls `visit` with the bytes of each batch, aligned for the image's type.
    pub fn read(&self, piece: &Piece, batch: &mut Batch, visit: &mut dyn FnMut(&[u8])) {
        with_bits!(self.image.dtype(), B => self.read_as::<B>(piece, bytemuck::cast_slice_mut(&mut batch.0), visit))
    }

    fn read_as<B: Pod>(&self, piece: &Piece, batch: &mut [B], visit: &mut dyn FnMut(&[u8])) {
        vectorised!(_ => {
            let (packed, width) = (self.image.packed::<B>().unwrap_or_default(), self.image.shape()[2]);
            let (step, mut filled) = (LINE / size_of::<B>(), 0);
            for (place, length) in fetched_runs(piece, packed) {
                // Whole cache lines are quicker to copy than exact lengths. The next run overwrites the excess. That
                // gains about 10% on the body as float64.
                let copied = length.next_multiple_of(step);
                match packed.get(place..place + copied) {
                    Some(values) => {
                        let lines = batch[filled..filled + copied].chunks_exact_mut(step);
                        for (to, from) in lines.zip(values.chunks_exact(step)) {
                            prefetch(from.as_ptr(), ROWS_AHEAD * width + step);
                            to.copy_from_slice(from);
                        }
                    }
                    None => self.copy_by_rows(place, &mut batch[filled..filled + length]),
                }
                filled += length;
                if filled * size_of::<B>() >= FULL {
                    visit(bytemuck::cast_slice(&batch[..std::mem::take(&mut filled)]));
                }
            }
            if filled > 0 {
                visit(bytemuck::cast_slice(&batch[..filled]));
            }
        })
    }

    /// Calls `visit` with the piece's values in blocks, in any order, and returns the few that fill no block. Long runs
    /// of a packed image are visited in place, and memory is fetched while `visit` works. That gains about 1.3 times on
    /// the body as float32, and 10% as int16.
    #[inline(always)]
    pub fn blocks<'b, B: Pod>(
        &self,
        piece: &Piece,
        batch: &'b mut Batch,
        mut visit: impl FnMut(&[B; BLOCK]),
    ) -> &'b [B] {
        let (packed, ahead) = (self.image.packed::<B>().unwrap_or_default(), ROWS_AHEAD * self.image.shape()[2]);
        // The odd parts of runs are gathered, since a loop over each would end at a place that cannot be foreseen.
        let (odd, mut filled) = (bytemuck::cast_slice_mut::<_, B>(&mut batch.0), 0);
        let step = LINE / size_of::<B>();
        for (place, length) in fetched_runs(piece, packed) {
            if let Some(values) = packed.get(place..place + length.max(BLOCK)) {
                odd[filled..filled + BLOCK].copy_from_slice(&values[..BLOCK]);
                filled += length % BLOCK;
                for block in values[..length].as_rchunks::<BLOCK>().1 {
                    (0..BLOCK.div_ceil(step)).for_each(|line| prefetch(block.as_ptr(), ahead + line * step));
                    visit(block);
                }
            } else {
                self.copy_by_rows(place, &mut odd[filled..filled + length]);
                filled += length;
            }
            if filled >= 8 * BLOCK {
                for block in odd[..filled].as_chunks().0 {
                    visit(block);
                }
                odd.copy_within(filled / BLOCK * BLOCK..(filled / BLOCK + 1) * BLOCK, 0);
                filled %= BLOCK;
            }
        }
        &odd[..filled]
    }

    /// Copies the values from the C-order index `place` on, for any strides.
    #[inline(never)]
    fn copy_by_rows<B: Pod>(&self, mut place: usize, mut out: &mut [B]) {
        let shape = self.image.shape();
        while !out.is_empty() {
            let (row, x) = (place / shape[2], place % shape[2]);
            let (now, later) = out.split_at_mut(out.len().min(shape[2] - x));
            self.image.line([row / shape[1], row % shape[1]]).slice(x..x + now.len()).copy_to(now);
            (place, out) = (place + now.len(), later);
        }
    }
}

/// The runs of `piece`. The ends of each are fetched beforehand, since the rows above foretell those worst.
#[inline(always)]
fn fetched_runs<B>(piece: &Piece, packed: &[B]) -> impl Iterator<Item = (usize, usize)> {
    let (mut coming, first) = (piece.runs(), packed.as_ptr());
    coming.nth(RUNS_AHEAD);
    piece.runs().inspect(
        #[inline(always)]
        move |_| {
            if let Some((place, length)) = coming.next() {
                for offset in [0, BLOCK / 2, BLOCK, length] {
                    prefetch(first, place + offset);
                }
            }
        },
    )
}
