//! Bricks follow the maps' memory, and results follow the caller's axes. This converts between the two.

use std::array::from_fn;

use super::brick::{Key, position};
use crate::model::distances::compare::Index;

/// How the axes in memory order relate to the caller's.
#[derive(Clone, Copy)]
pub struct Axes {
    /// For each of the caller's axes, its position in memory order.
    from: [usize; 3],
    /// The inverse: the caller's axis for each of z, y and x.
    pub order: [usize; 3],
    /// A 2D image has no neighbours along z.
    pub flat: bool,
    /// The voxels along x.
    pub width: usize,
}

impl Axes {
    /// `order` lists the caller's axes from the slowest in memory to the fastest. `shape` is the caller's.
    pub fn new(order: [usize; 3], shape: &[usize], flat: bool) -> Self {
        let from = from_fn(|axis| order.iter().position(|&other| other == axis).unwrap_or(axis));
        Self { from, order, flat, width: shape[order[2]] }
    }

    /// The inverse of [`Self::to_caller`].
    pub fn to_memory<T: Copy>(self, values: [T; 3]) -> [T; 3] {
        self.order.map(|axis| values[axis])
    }

    /// Puts values for z, y and x in the caller's order.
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

    /// The caller's index of the voxel at `place` in the brick that starts at `origin`.
    #[inline(always)]
    pub fn index(self, origin: Index, place: usize) -> Index {
        // A place has three bits for each of z, y and x.
        let along = |axis: usize| origin[axis] + (place >> (6 - 3 * self.from[axis]) & 7) as u32;
        [along(0), along(1), along(2)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::distances::compare::brick::key;

    #[test]
    fn every_order_leads_back_to_the_callers_index() {
        let index = [17, 42, 99];
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let (axes, [z, y, x]) = (Axes::new(order, &[100; 3], false), order.map(|axis| index[axis]));
            assert_eq!(axes.to_memory(index), [z, y, x]);
            let (origin, place) = (axes.origin(key([z / 8, y / 8, x / 8])), z % 8 * 64 + y % 8 * 8 + x % 8);
            assert_eq!(axes.index(origin, place), index.map(|at| at as u32));
        }
    }
}
