//! Sets of voxels as sorted lists of 8x8x8 bit bricks. Here z, y and x are the axes in memory order.
//!
//! A brick is 512 bits, which is one cache line, and empty bricks are not stored. Moving a set along x shifts within
//! each byte, along y it shifts each word, and along z it picks other words: a few instructions for 512 voxels.

/// Word z, byte y, bit x.
pub type Bits = [u64; 8];
pub static EMPTY: Bits = [0; 8];
pub static FULL: Bits = [!0; 8];

/// A brick's position plus one along each axis, 21 bits each, so that adding a step gives a neighbour's key.
pub type Key = u64;
pub const STEP: [Key; 3] = [1 << 42, 1 << 21, 1];

/// `position` counts bricks along z, y and x.
#[inline(always)]
pub fn key(position: [usize; 3]) -> Key {
    (0..3).map(|axis| (position[axis] as Key + 1) * STEP[axis]).sum()
}

/// The inverse of [`key`].
#[inline(always)]
pub fn position(key: Key) -> [u32; 3] {
    STEP.map(|step| (key / step % STEP[1]) as u32 - 1)
}

/// `byte` in each byte of a word.
#[inline(always)]
pub const fn each_byte(byte: u8) -> u64 {
    byte as u64 * 0x0101_0101_0101_0101
}

/// `operation` on each pair of words.
#[inline(always)]
pub fn combine(a: &Bits, b: &Bits, operation: impl Fn(u64, u64) -> u64) -> Bits {
    let mut result = *a;
    for z in 0..8 {
        result[z] = operation(a[z], b[z]);
    }
    result
}

#[inline(always)]
pub fn any(bits: &Bits) -> bool {
    bits.iter().fold(0, |all, word| all | word) != 0
}

#[inline(always)]
pub fn count(bits: &Bits) -> u64 {
    bits.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// The voxels that are in both.
#[inline(always)]
pub fn overlap(a: &Bits, b: &Bits) -> u64 {
    count(&combine(a, b, |a, b| a & b))
}

/// The sums of z, y and x over the voxels, within the brick.
#[inline(always)]
pub fn place_sums(bits: &Bits) -> [u64; 3] {
    // The voxels whose coordinate has its bit 0, 1 or 2 set.
    const ALONG_Y: [u64; 3] = [0xff00_ff00_ff00_ff00, 0xffff_0000_ffff_0000, 0xffff_ffff_0000_0000];
    const ALONG_X: [u64; 3] = [each_byte(0xaa), each_byte(0xcc), each_byte(0xf0)];
    let mut sums = [0; 3];
    for (word, z) in bits.iter().zip(0..) {
        let ones = |mask: u64| u64::from((word & mask).count_ones());
        sums[0] += z * ones(!0);
        sums[1] += ones(ALONG_Y[0]) + 2 * ones(ALONG_Y[1]) + 4 * ones(ALONG_Y[2]);
        sums[2] += ones(ALONG_X[0]) + 2 * ones(ALONG_X[1]) + 4 * ones(ALONG_X[2]);
    }
    sums
}

/// Calls `visit` with the place of each set bit, `z * 64 + y * 8 + x`, in ascending order.
#[inline(always)]
pub fn for_each_place(bits: &Bits, mut visit: impl FnMut(usize)) {
    for (z, &word) in bits.iter().enumerate() {
        let mut rest = word;
        while rest != 0 {
            visit(z * 64 + rest.trailing_zeros() as usize);
            rest &= rest - 1;
        }
    }
}

/// In a word moved `by` (1 to 7) voxels up x, the bits that come from `word` itself and from its neighbour below.
#[inline(always)]
pub fn from_lower_x(word: u64, lower: u64, by: usize) -> u64 {
    let own = each_byte(0xff << by);
    (word << by) & own | (lower >> (8 - by)) & !own
}

/// As [`from_lower_x`], moved down x.
#[inline(always)]
pub fn from_upper_x(word: u64, upper: u64, by: usize) -> u64 {
    from_lower_x(upper, word, 8 - by)
}

/// As [`from_lower_x`], moved up y.
#[inline(always)]
pub fn from_lower_y(word: u64, lower: u64, by: usize) -> u64 {
    word << (8 * by) | lower >> (64 - 8 * by)
}

/// As [`from_lower_x`], moved down y.
#[inline(always)]
pub fn from_upper_y(word: u64, upper: u64, by: usize) -> u64 {
    from_lower_y(upper, word, 8 - by)
}

/// For each `i`, transposes the 8x8 bytes of the eight words `words[..][i]`.
#[inline(always)]
pub fn transpose_bytes<const N: usize>(mut words: [[u64; N]; 8]) -> [[u64; N]; 8] {
    for (apart, low) in [(4, 0x0000_0000_ffff_ffff), (2, 0x0000_ffff_0000_ffff), (1, 0x00ff_00ff_00ff_00ff_u64)] {
        for pair in 0..4 {
            let first = pair / apart * 2 * apart + pair % apart;
            let (mut a, mut b) = (words[first], words[first + apart]);
            for i in 0..N {
                let swapped = (a[i] >> (8 * apart) ^ b[i]) & low;
                a[i] ^= swapped << (8 * apart);
                b[i] ^= swapped;
            }
            (words[first], words[first + apart]) = (a, b);
        }
    }
    words
}

#[derive(Clone, Copy)]
pub struct Brick<'a> {
    pub key: Key,
    pub bits: &'a Bits,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn a_step_leads_to_the_neighbours_key() {
        assert_eq!(position(key([3, 0, 70_000])), [3, 0, 70_000]);
        assert_eq!(key([3, 0, 7]) + STEP[0] + STEP[1] - STEP[2], key([4, 1, 6]));
    }

    #[test]
    fn words_move_as_their_voxels_do() {
        let mut noise = Noise::default();
        let words = [noise.bits(), noise.bits(), noise.bits()];
        let [lower, own, upper] = words;
        // The three words lie side by side, so positions run from 0 to 23 along one axis.
        let along_x = |y: usize, x: usize| words[x / 8] >> (8 * y + x % 8) & 1;
        let along_y = |y: usize, x: usize| words[y / 8] >> (8 * (y % 8) + x) & 1;
        for (by, bit) in (1..8).flat_map(|by| (0..64).map(move |bit| (by, bit))) {
            let (y, x) = (bit / 8, bit % 8);
            assert_eq!(from_lower_x(own, lower, by) >> bit & 1, along_x(y, 8 + x - by));
            assert_eq!(from_upper_x(own, upper, by) >> bit & 1, along_x(y, 8 + x + by));
            assert_eq!(from_lower_y(own, lower, by) >> bit & 1, along_y(8 + y - by, x));
            assert_eq!(from_upper_y(own, upper, by) >> bit & 1, along_y(8 + y + by, x));
        }
    }
}
