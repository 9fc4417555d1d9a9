//! Sets of voxels as lists of runs, at four bytes a run.
//!
//! A *part* is a label or a box. It is held in *pieces*, each about one turn of a thread. A *group* is a range of
//! parts that is measured as one, such as a single label or the whole foreground.

use std::ops::Range;

use crate::cpu::threads::ranges;
use crate::model::{Result, alloc};

const LENGTH_BITS: u32 = 10;
const GAP_BITS: u32 = 32 - LENGTH_BITS;
/// No run is longer. Rows are scanned in stretches of this many voxels.
pub const LONGEST_RUN: usize = 960;
/// The voxels in a piece, or in a share of the label map, that are worth a turn of a thread.
pub const TURN: usize = 1 << 16;

/// Some runs of one label, ascending in C order. A run may go on into the next row.
#[derive(Default)]
pub struct Piece {
    /// Each is a run's distance from the end of the one before, and its length. A length of 0 marks a jump, in units
    /// of `1 << GAP_BITS`.
    words: Vec<u32>,
    pub voxels: usize,
    end: usize,
}

impl Piece {
    /// Appends a run that starts at the C-order index `place`, not before the end of the last.
    #[inline(always)]
    pub fn push(&mut self, place: usize, length: usize) -> Result<()> {
        let mut gap = place - self.end;
        (self.end, self.voxels) = (place + length, self.voxels + length);
        if gap == 0
            && let Some(word) = self.words.last_mut()
            && *word as usize % (1 << LENGTH_BITS) + length <= LONGEST_RUN
        {
            *word += length as u32;
            return Ok(());
        }
        while gap >> GAP_BITS != 0 {
            let jump = (gap >> GAP_BITS).min((1 << GAP_BITS) - 1);
            alloc::push(&mut self.words, (jump << LENGTH_BITS) as u32)?;
            gap -= jump << GAP_BITS;
        }
        alloc::push(&mut self.words, (gap << LENGTH_BITS | length) as u32)
    }

    /// Moves the runs out. The buffer stays, which spares growing another.
    #[cold]
    pub fn take(&mut self) -> Result<Self> {
        let taken = Self { words: alloc::copied(&self.words)?, ..*self };
        self.words.clear();
        (self.voxels, self.end) = (0, 0);
        Ok(taken)
    }

    /// The C-order index at which each run starts, and its length, which may be 0.
    #[inline(always)]
    pub fn runs(&self) -> impl Iterator<Item = (usize, usize)> {
        let mut end = 0;
        self.words.iter().map(move |&word| {
            let (gap, length) = ((word >> LENGTH_BITS) as usize, word as usize % (1 << LENGTH_BITS));
            end += if length == 0 { gap << GAP_BITS } else { gap + length };
            (end - length, length)
        })
    }
}

/// The voxels of an array, in parts.
#[derive(Default)]
pub struct Parts {
    pieces: Vec<Piece>,
    /// The first piece of each part, and the end of the last.
    starts: Vec<usize>,
}

impl Parts {
    pub fn pieces(&self, group: &Range<usize>) -> &[Piece] {
        &self.pieces[self.starts[group.start]..self.starts[group.end]]
    }

    /// One part: a box of an array of `shape`.
    pub fn of_box(shape: &[usize], inside: [Range<usize>; 3]) -> Result<Self> {
        let (mut pieces, mut open) = (Vec::new(), Piece::default());
        for (z, y) in inside[0].clone().flat_map(|z| inside[1].clone().map(move |y| (z, y))) {
            for stretch in ranges(inside[2].len(), LONGEST_RUN) {
                if open.voxels >= TURN {
                    alloc::push(&mut pieces, open.take()?)?;
                }
                open.push((z * shape[1] + y) * shape[2] + inside[2].start + stretch.start, stretch.len())?;
            }
        }
        alloc::push(&mut pieces, open)?;
        Ok(Self { starts: vec![0, pieces.len()], pieces })
    }

    /// One part for each label, ascending, from pieces in any order.
    pub fn of_labels(mut labelled: Vec<(i64, Piece)>) -> Result<Self> {
        labelled.sort_unstable_by_key(|(label, piece)| (*label, piece.end));
        let is_start = |&i: &usize| i == 0 || labelled.get(i).is_none_or(|piece| piece.0 != labelled[i - 1].0);
        let starts = alloc::collect((0..=labelled.len()).filter(is_start))?;
        let pieces = alloc::collect(labelled.into_iter().map(|piece| piece.1))?;
        Ok(Self { pieces, starts })
    }
}

pub fn voxels(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.voxels).sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn runs_come_back_across_any_gap_and_join_where_they_touch() {
        let far = [1 << GAP_BITS, (3 << GAP_BITS) + 17, 1 << 45];
        let pushed = [(3, 2), (5, 4), (9, LONGEST_RUN), (far[0], 1), (far[1], 8), (far[2], 5)];
        let mut piece = Piece::default();
        pushed.into_iter().for_each(|(place, length)| piece.push(place, length).unwrap());
        let runs: Vec<_> = piece.runs().filter(|&(_, length)| length > 0).collect();
        assert_eq!(runs, [(3, 6), (9, LONGEST_RUN), (far[0], 1), (far[1], 8), (far[2], 5)]);
        assert_eq!(piece.voxels, LONGEST_RUN + 20);
    }
}
