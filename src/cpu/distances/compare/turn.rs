//! Brings the bricks of a map that lies in memory in another order into the axes of the reference.
//!
//! Such a map is read along its own lines, since turning 512 bits is much cheaper than gathering 512 voxels.

use super::brick::{self, Bits, Key};

/// A change of the order of z, y and x, as swaps of neighbouring axes.
#[derive(Clone, Copy)]
pub struct Turn {
    /// Whether to swap y with x, then z with y, and then y with x again.
    swaps: [bool; 3],
}

/// The first of the two axes of each swap.
const SWAPPED: [usize; 3] = [1, 0, 1];

impl Turn {
    /// Both list the caller's axes from the slowest in memory to the fastest.
    pub fn new(from: [usize; 3], to: [usize; 3]) -> Self {
        let mut places = from.map(|axis| to.iter().position(|&other| other == axis));
        let swaps = SWAPPED.map(|first| {
            let is_swapped = places[first] > places[first + 1];
            places[first..=first + 1].sort_unstable();
            is_swapped
        });
        Self { swaps }
    }

    #[inline(always)]
    pub fn brick(self, key: Key, mut bits: Bits) -> (Key, Bits) {
        let mut position = brick::position(key).map(|position| position as usize);
        for (first, is_swapped) in SWAPPED.into_iter().zip(self.swaps) {
            if is_swapped {
                position.swap(first, first + 1);
                bits = if first == 0 { swap_z_and_y(bits) } else { swap_y_and_x(bits) };
            }
        }
        (brick::key(position), bits)
    }
}

/// Transposes the 8x8 bits of each word: within blocks of 2x2, then those blocks, and then the quarters.
#[inline(always)]
fn swap_y_and_x(mut bits: Bits) -> Bits {
    for (apart, low) in [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0x0000_0000_f0f0_f0f0_u64)] {
        for word in &mut bits {
            let swapped = (*word >> apart ^ *word) & low;
            *word ^= swapped | swapped << apart;
        }
    }
    bits
}

#[inline(always)]
fn swap_z_and_y(bits: Bits) -> Bits {
    bytemuck::cast(brick::transpose_bytes::<1>(bytemuck::cast(bits)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn a_voxel_keeps_its_place_in_the_callers_axes() {
        let (mut noise, orders) =
            (Noise::default(), [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]);
        for (from, to) in orders.into_iter().flat_map(|from| orders.map(|to| (from, to))) {
            let index = [0; 3].map(|_| noise.below(100));
            let brick_of = |order: [usize; 3]| {
                let ([z, y, x], mut bits) = (order.map(|axis| index[axis]), [0; 8]);
                bits[z % 8] = 1 << (y % 8 * 8 + x % 8);
                (brick::key([z / 8, y / 8, x / 8]), bits)
            };
            assert_eq!(Turn::new(from, to).brick(brick_of(from).0, brick_of(from).1), brick_of(to));
        }
    }
}
