//! The inner loop of every histogram.

use bytemuck::{Pod, cast};

/// Values are counted this many at a time.
pub const BLOCK: usize = 32;

/// Calls `add(value, times)` so that each of `values` is counted once.
#[inline(always)]
pub fn count_by<T: Pod + Eq>(values: &[T], mut add: impl FnMut(T, u32)) {
    let (blocks, rest) = values.as_chunks();
    for block in blocks {
        count_block(block, &mut add);
    }
    rest.iter().for_each(|&value| add(value, 1));
}

/// As [`count_by`]. A block of one value, such as padding, is added at a stroke: one by one, each increment would wait
/// for the one before. That gains about 3 times on the body with its background set to 0.
#[inline(always)]
pub fn count_block<T: Pod + Eq>(block: &[T; BLOCK], mut add: impl FnMut(T, u32)) {
    let bytes = bytemuck::bytes_of(block);
    if bytes.first_chunk::<8>() == bytes.last_chunk() && block.iter().fold(true, |same, &v| same & (v == block[0])) {
        return add(block[0], BLOCK as u32);
    }
    // Counting is bound by its loads and stores. Pairs gain about 15% on the body as int32, but lose 20% as int16.
    if size_of::<T>() == 2 {
        return block.iter().for_each(|&value| add(value, 1));
    }
    for pair in block.as_chunks().0 {
        let [first, second] = load_together(pair);
        add(first, 1);
        add(second, 1);
    }
}

/// Reads two values of 32 bits with one load.
#[inline(always)]
fn load_together<T: Pod>(pair: &[T; 2]) -> [T; 2] {
    if size_of::<T>() != 4 {
        return *pair;
    }
    let word: u64 = cast(*pair);
    [cast(word as u32), cast((word >> 32) as u32)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn each_value_is_counted_once() {
        let mut noise = Noise::default();
        for length in 0..200 {
            // Long runs, so that some blocks hold one value, and some differ only in the middle.
            let values: Vec<u16> = (0..length).map(|_| u16::from(noise.below(40) == 0)).collect();
            let mut counts = [0; 2];
            count_by(&values, |value, times| counts[usize::from(value)] += times as usize);
            let (as_words, mut word_counts): (Vec<u32>, _) =
                (values.iter().map(|&value| value.into()).collect(), [0; 2]);
            count_by(&as_words, |value, times| word_counts[value as usize] += times as usize);
            assert_eq!(word_counts, counts);
            assert_eq!(counts, [0, 1].map(|value| values.iter().filter(|&&other| other == value).count()));
        }
    }
}
