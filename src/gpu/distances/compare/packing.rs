//! How the kernels pack positions into keys and indices. `cuda/distances_compare_bricks.cuh` has their side of it.

use std::array::from_fn;

use super::params::{INDEX_BITS, LEVEL_BITS, Packing};
use crate::ensure;
use crate::model::Result;
use crate::model::distances::compare::{Index, Request};

/// The positions that bricks can have along each of the caller's axes. Surface elements reach one voxel past the image.
pub fn brick_grid(request: &Request) -> [usize; 3] {
    from_fn(|axis| request.maps[0].shape()[axis + 1] / 8 + 1)
}

/// The bits that hold each number below `count`.
fn bits_for(count: usize) -> u32 {
    count.next_power_of_two().ilog2()
}

impl Packing {
    /// For keys with up to `row_slots` different rows.
    pub fn new(request: &Request, row_slots: usize) -> Result<Self> {
        let map = request.maps[0].index(0, 0);
        let (order, grid): ([usize; 3], _) = (map.memory_order(), brick_grid(request));
        let [z, y, x] = order.map(|axis| bits_for(grid[axis] + 2));
        let index_bits: [u32; 3] = from_fn(|axis| bits_for(map.shape()[axis] + 1));
        ensure!(
            bits_for(row_slots) + z + y + x + LEVEL_BITS <= u64::BITS && index_bits.iter().sum::<u32>() <= INDEX_BITS,
            Overflow,
            "pred has shape {:?}, which is too large for the GPU",
            map.shape()
        );
        Ok(Self {
            axes: order.map(|axis| axis as u32),
            is_flat: (request.spacing.axes() == 2).into(),
            row_shift: z + y + x,
            z_shift: y + x,
            y_shift: x,
            levels: bits_for(grid.into_iter().fold(2, usize::max)).div_ceil(2),
            index_shifts: order.map(|axis| index_bits[axis + 1..].iter().sum()),
            index_masks: order.map(|axis| (1 << index_bits[axis]) - 1),
        })
    }

    /// From values along z, y and x to the caller's order.
    pub fn to_caller<T: Copy>(self, values: [T; 3]) -> [T; 3] {
        let mut ordered = values;
        self.axes.iter().zip(values).for_each(|(&axis, value)| ordered[axis as usize] = value);
        ordered
    }

    /// The inverse of `index_of` in the kernels.
    pub fn unpack(&self, index: u64) -> Index {
        self.to_caller(from_fn(|axis| (index >> self.index_shifts[axis]) as u32 & self.index_masks[axis]))
    }

    /// The inverse of `precedence` in the kernels.
    pub fn with_precedence(&self, precedence: u64) -> Index {
        self.unpack(!precedence)
    }
}
