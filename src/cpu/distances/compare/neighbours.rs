//! Finds the bricks round a key, for keys that never decrease, in constant time and with few branches.
//!
//! Three cursors run through the sorted bricks, one for each layer round the centre, and note each brick that they pass
//! in a small table by its x and y. A look-up is then one read of that table and one comparison of keys, with no
//! hashing or search.

use std::hint::select_unpredictable;

use super::brick::{Bits, Brick, EMPTY, Key, STEP};
use crate::model::{Result, alloc};

/// Where a brick lies along one axis, seen from the centre.
pub const BEFORE: usize = 0;
pub const LEVEL: usize = 1;
pub const AFTER: usize = 2;

/// For each x, and each of three layers and four rows, the brick that was there last. An entry counts only if that
/// brick has the wanted key, so none is ever cleared.
pub struct Recent(Vec<[[u32; 4]; 3]>);

impl Recent {
    /// For lines of `width` voxels.
    pub fn new(width: usize) -> Result<Self> {
        alloc::zeroed(width / 8 + 4).map(Self)
    }
}

pub struct Neighbours<'a, 'b> {
    bricks: &'a [Brick<'a>],
    recent: &'b mut [[[u32; 4]; 3]],
    /// For the layers below, level and above, the first brick that has not been entered.
    next: [usize; 3],
    centre: Key,
}

#[inline(always)]
fn column_and_row(key: Key) -> (usize, usize) {
    ((key % STEP[1]) as usize, (key / STEP[1] % 4) as usize)
}

impl<'a, 'b> Neighbours<'a, 'b> {
    /// `bricks` is not empty, and has fewer than 2^32 entries.
    #[inline(always)]
    pub fn new(bricks: &'a [Brick<'a>], recent: &'b mut Recent) -> Self {
        assert!(!bricks.is_empty());
        Self { bricks, recent: &mut recent.0, next: [0; 3], centre: 0 }
    }

    /// Makes `key` the centre. It is not below the last centre.
    #[inline(always)]
    pub fn move_to(&mut self, key: Key) {
        self.centre = key;
        for (layer, next) in self.next.iter_mut().enumerate() {
            let middle = key + layer as Key * STEP[0] - STEP[0];
            let (first, last) = (middle - STEP[1] - 1, middle + STEP[1] + 1);
            // A long way is bisected. That gains about 15% for a few points against many, and 5% on the body.
            if self.bricks.get(*next + 32).is_some_and(|brick| brick.key < first) {
                *next += self.bricks[*next..].partition_point(|brick| brick.key < first);
            }
            while let Some(brick) = self.bricks.get(*next).filter(|brick| brick.key <= last) {
                let (column, row) = column_and_row(brick.key);
                self.recent[column][layer][row] = *next as u32;
                *next += 1;
            }
        }
    }

    /// All 27 bricks. It is written out so that each look-up has constant offsets.
    #[inline(always)]
    pub fn all(&self) -> [[[&'a Bits; 3]; 3]; 3] {
        [self.layer(BEFORE), self.layer(LEVEL), self.layer(AFTER)]
    }

    #[inline(always)]
    fn layer(&self, z: usize) -> [[&'a Bits; 3]; 3] {
        [self.row(z, BEFORE), self.row(z, LEVEL), self.row(z, AFTER)]
    }

    #[inline(always)]
    fn row(&self, z: usize, y: usize) -> [&'a Bits; 3] {
        [self.get([z, y, BEFORE]), self.get([z, y, LEVEL]), self.get([z, y, AFTER])]
    }

    /// The brick at [`BEFORE`], [`LEVEL`] or [`AFTER`] along each axis. Empty if there is none.
    #[inline(always)]
    pub fn get(&self, [z, y, x]: [usize; 3]) -> &'a Bits {
        let key = self.centre + z as Key * STEP[0] + y as Key * STEP[1] + x as Key - (STEP[0] + STEP[1] + 1);
        let (column, row) = column_and_row(self.centre);
        let entry = self.recent[column - 1..][..3][x][z][(row + y + 3) % 4];
        let brick = self.bricks[(entry as usize).min(self.bricks.len() - 1)];
        select_unpredictable(brick.key == key, brick.bits, &EMPTY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::distances::compare::brick;
    use crate::cpu::testing::Noise;

    #[test]
    fn finds_what_a_search_of_the_list_finds() {
        let mut noise = Noise::default();
        let keys: Vec<_> = (0..1000).map(|i| brick::key([i / 100, i / 10 % 10, i % 10])).collect();
        let bits: Vec<Bits> = keys.iter().map(|&key| [key; 8]).collect();
        let all = keys.iter().zip(&bits).map(|(&key, bits)| Brick { key, bits });
        let bricks: Vec<_> = all.filter(|_| noise.below(2) == 0).collect();
        // The table is not cleared between the walks, and the second takes long strides.
        let mut recent = Recent::new(80).unwrap();
        for stride in [1, 173] {
            let mut around = Neighbours::new(&bricks, &mut recent);
            for &centre in keys.iter().step_by(stride) {
                around.move_to(centre);
                for at in (0..27).map(|i| [i / 9, i / 3 % 3, i % 3]) {
                    let key = (0..3).fold(centre, |key, axis| key + at[axis] as Key * STEP[axis] - STEP[axis]);
                    assert_eq!(around.get(at), bricks.iter().find(|brick| brick.key == key).map_or(&EMPTY, |b| b.bits));
                }
            }
        }
    }
}
