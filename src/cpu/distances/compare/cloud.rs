//! Points and boxes in `f32`, laid out for the vector loops of the far search.

use std::array::from_fn;
use std::ops::Range;

use crate::cpu::simd::Lanes;
use crate::model::{Result, alloc};

/// An index in the caller's axis order. Its parts are whole numbers, so differences are exact.
pub type At = [f32; 3];

/// A box, with both ends included.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: At,
    pub high: At,
}

/// In voxels, along each axis.
pub struct Gaps {
    pub least: [f64; 3],
    pub greatest: [f64; 3],
}

impl Bounds {
    #[inline(always)]
    pub fn centre(&self) -> At {
        from_fn(|axis| (self.low[axis] + self.high[axis]) / 2.0)
    }

    /// Along each axis, the least and the greatest distance between the box and `low..=high`.
    #[inline(always)]
    pub fn gaps(&self, low: At, high: At) -> Gaps {
        let least = from_fn(|i| f64::from((low[i] - self.high[i]).max(self.low[i] - high[i]).max(0.0)));
        Gaps { least, greatest: from_fn(|i| f64::from((high[i] - self.low[i]).max(self.high[i] - low[i]))) }
    }
}

/// Points by axis, with room for a whole vector past any range in use.
#[derive(Default)]
pub struct Cloud(pub [Vec<f32>; 3]);

impl Cloud {
    #[inline(always)]
    pub fn make_room(&mut self, end: usize) -> Result<()> {
        if self.0[0].len() < end + 8 {
            self.0.iter_mut().try_for_each(|axis| grow(axis, end + 8))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, i: usize) -> At {
        [self.0[0][i], self.0[1][i], self.0[2][i]]
    }

    #[inline(always)]
    pub fn set(&mut self, i: usize, at: At) {
        [self.0[0][i], self.0[1][i], self.0[2][i]] = at;
    }

    /// The points of `range` by axis, eight at a time. The last eight may run past it.
    #[inline(always)]
    pub fn vectors(&self, range: &Range<usize>) -> [&[Lanes]; 3] {
        let end = range.start + range.len().next_multiple_of(8);
        let axis = |i: usize| self.0[i][range.start..end].as_chunks().0;
        [axis(0), axis(1), axis(2)]
    }
}

/// Lengthens `values` to `length` or more.
#[cold]
pub fn grow(values: &mut Vec<f32>, length: usize) -> Result<()> {
    alloc::reserve(values, length - values.len())?;
    values.resize(values.capacity(), 0.0);
    Ok(())
}

/// `f32::min` without its care for NaN, which costs three instructions.
#[inline(always)]
pub fn least<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn greatest<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}
