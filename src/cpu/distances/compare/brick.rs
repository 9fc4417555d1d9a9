//! Sets of voxels as sorted lists of 8x8x8 bit bricks. Here z, y and x are the axes in memory order.

use std::array::from_fn;

use crate::model::distances::compare::Index;

/// Word z, byte y, bit x.
pub type Bits = [u64; 8];
pub static EMPTY: Bits = [0; 8];
pub static FULL: Bits = [!0; 8];

/// A brick's position plus one along each axis, 21 bits each, so that adding a step gives a neighbour's key.
pub type Key = u64;
pub const STEP: [Key; 3] = [1 << 42, 1 << 21, 1];

#[inline(always)]
pub fn key(position: [usize; 3]) -> Key {
    (0..3).map(|axis| (position[axis] as Key + 1) * STEP[axis]).sum()
}

#[inline(always)]
pub fn position(key: Key) -> [u32; 3] {
    STEP.map(|step| (key / step % STEP[1]) as u32 - 1)
}

/// `byte` in each byte of a word.
#[inline(always)]
pub const fn each_byte(byte: u8) -> u64 {
    byte as u64 * 0x0101_0101_0101_0101
}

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

#[inline(always)]
pub fn from_upper_x(word: u64, upper: u64, by: usize) -> u64 {
    from_lower_x(upper, word, 8 - by)
}

#[inline(always)]
pub fn from_lower_y(word: u64, lower: u64, by: usize) -> u64 {
    word << (8 * by) | lower >> (64 - 8 * by)
}

#[inline(always)]
pub fn from_upper_y(word: u64, upper: u64, by: usize) -> u64 {
    from_lower_y(upper, word, 8 - by)
}

#[derive(Clone, Copy)]
pub struct Brick<'a> {
    pub key: Key,
    pub bits: &'a Bits,
}

/// How the axes in memory order relate to the caller's.
#[derive(Clone, Copy)]
pub struct Frame {
    /// For each of the caller's axes, its position in memory order.
    from: [usize; 3],
    /// A 2D image has no neighbours along z.
    pub flat: bool,
    /// The voxels along x.
    pub width: usize,
}

impl Frame {
    pub fn new(order: [usize; 3], shape: &[usize], flat: bool) -> Self {
        let from = from_fn(|axis| order.iter().position(|&other| other == axis).unwrap_or(axis));
        Self { from, flat, width: shape[order[2]] }
    }

    /// The inverse of [`Self::to_caller`].
    #[inline(always)]
    pub fn to_memory<T>(self, mut values: [T; 3]) -> [T; 3] {
        let mut from = self.from;
        for (a, b) in [(0, 1), (1, 2), (0, 1)] {
            if from[a] > from[b] {
                from.swap(a, b);
                values.swap(a, b);
            }
        }
        values
    }

    #[inline(always)]
    pub fn to_caller<T: Copy>(self, values: [T; 3]) -> [T; 3] {
        [values[self.from[0]], values[self.from[1]], values[self.from[2]]]
    }

    /// The caller's index of a brick's first voxel.
    #[inline(always)]
    pub fn origin(self, key: Key) -> Index {
        let [z, y, x] = position(key);
        self.to_caller([8 * z, 8 * y, 8 * x])
    }

    #[inline(always)]
    pub fn index(self, origin: Index, place: usize) -> Index {
        let along = |axis: usize| origin[axis] + (place >> (6 - 3 * self.from[axis]) & 7) as u32;
        [along(0), along(1), along(2)]
    }
}
