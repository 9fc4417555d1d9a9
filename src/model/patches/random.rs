//! Seeded draws. Users rely on a seed giving the same patches for ever, so nothing here may change.

use rustc_hash::FxHashMap;

use crate::model::{Result, Stage, alloc};

/// The SplitMix64 generator of Steele, Lea and Flood.
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Uniform in `0..bound`. Draws past the last whole multiple of `bound` are rejected.
    pub fn below(&mut self, bound: u64) -> u64 {
        loop {
            let draw = self.next();
            if (draw - draw % bound).checked_add(bound - 1).is_some() {
                return draw % bound;
            }
        }
    }

    /// Uniform in `0..1`, from the highest 53 bits.
    pub fn share(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// The first `count` of a Fisher-Yates shuffle of `0..total`, in memory that grows with `count` alone.
    pub fn sample(&mut self, stage: Stage, count: usize, total: usize) -> Result<Vec<usize>> {
        let mut moved = FxHashMap::default();
        alloc::try_collect((0..count).map(|next| {
            stage.passing(next, count)?;
            let drawn = next + self.below((total - next) as u64) as usize;
            let displaced = moved.get(&next).copied().unwrap_or(next);
            alloc::reserve_key(&mut moved)?;
            Ok(moved.insert(drawn, displaced).unwrap_or(drawn))
        }))
    }
}
