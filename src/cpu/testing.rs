//! What the unit tests of the kernels share.

use super::{Pool, Workers};
use crate::model::Progress;

/// A repeatable stream of arbitrary numbers, by xorshift.
pub struct Noise(u64);

impl Default for Noise {
    fn default() -> Self {
        Self(0x2545_f491_4f6c_dd1d)
    }
}

impl Noise {
    pub fn bits(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() >> 16) as usize % bound
    }
}

pub fn with_workers<R>(threads: usize, body: impl FnOnce(Workers) -> R) -> R {
    body(Workers::new(&Pool::new(threads), &Progress::default()))
}
