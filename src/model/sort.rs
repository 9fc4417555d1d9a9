//! A sort that reports progress and can be cancelled, which the standard one cannot.
//!
//! It is quicksort down to pieces that the standard sort finishes in a moment.

use std::cmp::Ordering;

use super::progress::ITEMS_PER_LOOK;
use super::{Result, Stage};

const SAMPLES: usize = 31;
/// After so many splits the pivots must be bad, and the standard sort takes over, which has no slow case.
const MOST_SPLITS: u32 = 48;

pub fn sort_by<T: Copy>(stage: Stage, items: &mut [T], order: impl Fn(&T, &T) -> Ordering) -> Result<()> {
    if items.len() > ITEMS_PER_LOOK && items.is_sorted_by(|a, b| order(a, b).is_le()) {
        return Ok(());
    }
    sort_piece(stage, items, &order, if stage.is_watched() { MOST_SPLITS } else { 0 })
}

fn sort_piece<T: Copy>(stage: Stage, items: &mut [T], order: &impl Fn(&T, &T) -> Ordering, splits: u32) -> Result<()> {
    let count = items.len();
    if count <= 2 * ITEMS_PER_LOOK || splits == 0 {
        items.sort_unstable_by(order);
        return if count > SAMPLES { stage.report_if_due(1.0) } else { Ok(()) };
    }
    let mut samples: [T; SAMPLES] = std::array::from_fn(|sample| items[count / SAMPLES * sample]);
    let pivot = *samples.select_nth_unstable_by(SAMPLES / 2, order).1;
    let lower = partition(stage, items, |item| order(item, &pivot).is_lt())?;
    // Where the pivot is the least value, its equals are in their place. That keeps repeated values quick.
    let higher = if lower == 0 { partition(stage, items, |item| order(item, &pivot).is_le())? } else { lower };
    sort_piece(stage.items(0, lower, count), &mut items[..lower], order, splits - 1)?;
    sort_piece(stage.items(higher, count, count), &mut items[higher..], order, splits - 1)
}

/// Moves the items that go first to the front, and counts them. It always swaps, so there is no branch to mispredict.
fn partition<T>(stage: Stage, items: &mut [T], goes_first: impl Fn(&T) -> bool) -> Result<usize> {
    let (mut front, waiting) = (0, stage.part(0.0, 0.0));
    for index in 0..items.len() {
        let moves = goes_first(&items[index]);
        items.swap(front, index);
        front += usize::from(moves);
        waiting.passing(index, items.len())?;
    }
    Ok(front)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Progress;

    #[test]
    fn it_sorts_as_the_standard_sort_does() {
        let progress = Progress::new(|_| true);
        for distinct in [1, 3, 1000, u64::MAX] {
            let scrambled = |i: u64| i.wrapping_mul(0x9e37_79b9_7f4a_7c15) % distinct;
            let mut ours: Vec<u64> = (0..600_000).map(scrambled).collect();
            let mut expected = ours.clone();
            expected.sort_unstable();
            sort_by(progress.stage(), &mut ours, u64::cmp).unwrap();
            assert!(ours == expected);
        }
    }
}
