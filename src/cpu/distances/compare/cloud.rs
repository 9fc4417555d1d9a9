//! Points and boxes in `f32`, laid out for the vector loops of the far search.

use std::array::from_fn;
use std::ops::Range;

use super::axes::Axes;
use super::brick::{self, Brick};
use crate::cpu::simd::{self, Isa, LANES, Lanes, first_lanes};
use crate::model::{Result, alloc};

/// An index in the caller's axis order. Its parts are whole numbers, so differences are exact.
pub type At = [f32; 3];

/// A box, with both ends included.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: At,
    pub high: At,
}

impl Bounds {
    #[inline(always)]
    pub fn centre(&self) -> At {
        from_fn(|axis| (self.low[axis] + self.high[axis]) / 2.0)
    }
}

/// Points by axis, with room for a whole vector past any range in use. A fourth array can carry a number for each.
pub struct Cloud<const N: usize = 3>([Vec<f32>; N]);

impl<const N: usize> Default for Cloud<N> {
    fn default() -> Self {
        Self(from_fn(|_| Vec::new()))
    }
}

/// The arrays of a cloud, from some point on.
type Arrays<'a, const N: usize> = [&'a [f32]; N];

impl<const N: usize> Cloud<N> {
    #[inline(always)]
    pub fn make_room(&mut self, end: usize) -> Result<()> {
        if self.0[N - 1].len() < end + LANES {
            self.0.iter_mut().try_for_each(|array| grow(array, end + LANES))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn array(&self, number: usize) -> &[f32] {
        &self.0[number]
    }

    #[inline(always)]
    pub fn get(&self, i: usize) -> At {
        [self.0[0][i], self.0[1][i], self.0[2][i]]
    }

    #[inline(always)]
    pub fn set(&mut self, i: usize, values: [f32; N]) {
        self.0.iter_mut().zip(values).for_each(|(array, value)| array[i] = value);
    }

    /// The points of `range` by axis, a vector at a time. The last may run past it.
    #[inline(always)]
    pub fn vectors(&self, range: &Range<usize>) -> [&[Lanes]; 3] {
        let end = range.start + range.len().next_multiple_of(LANES);
        let axis = |i: usize| self.0[i][range.start..end].as_chunks().0;
        [axis(0), axis(1), axis(2)]
    }

    /// Stacks the chosen points of `range` past it, and says where they are. `chosen` gives a bit for each point of a
    /// vector, and is told the number of that vector.
    #[inline(always)]
    pub fn keep(&mut self, isa: impl Isa, range: &Range<usize>, chosen: impl Choice) -> Result<Range<usize>> {
        let start = range.start + range.len().next_multiple_of(LANES);
        self.make_room(start + range.len())?;
        let (mut from, mut to): (Arrays<N>, [&mut [f32]; N]) = ([&[]; N], from_fn(|_| Default::default()));
        for (i, array) in self.0.iter_mut().enumerate() {
            let (before, after) = array.split_at_mut(start);
            (from[i], to[i]) = (&before[range.start..], after);
        }
        Ok(start..start + copy_chosen(isa, from, range.len(), to, chosen))
    }

    /// As [`Self::keep`] for a range of another cloud. They are written from `end`, and the new end is returned.
    #[inline(always)]
    pub fn take(
        &mut self,
        isa: impl Isa,
        end: usize,
        (other, range): (&Self, Range<usize>),
        chosen: impl Choice,
    ) -> Result<usize> {
        self.make_room(end + range.len())?;
        let (mut from, mut to): (Arrays<N>, [&mut [f32]; N]) = ([&[]; N], from_fn(|_| Default::default()));
        for (i, array) in self.0.iter_mut().enumerate() {
            (from[i], to[i]) = (&other.0[i][range.start..], &mut array[end..]);
        }
        Ok(end + copy_chosen(isa, from, range.len(), to, chosen))
    }
}

/// See [`Cloud::keep`].
pub trait Choice: Fn([Lanes; 3], usize) -> u16 {}
impl<F: Fn([Lanes; 3], usize) -> u16> Choice for F {}

#[inline(always)]
fn copy_chosen<const N: usize>(
    isa: impl Isa,
    from: Arrays<N>,
    count: usize,
    mut to: [&mut [f32]; N],
    chosen: impl Choice,
) -> usize {
    let mut kept = 0;
    for vector in 0..count.div_ceil(LANES) {
        let mut values = [[0.0; LANES]; N];
        for i in 0..N {
            values[i] = from[i].as_chunks().0[vector];
        }
        let keep = chosen([values[0], values[1], values[2]], vector) & first_lanes(count - LANES * vector);
        for (to, values) in to.iter_mut().zip(values) {
            isa.compress(values, keep, vector_at(to, kept));
        }
        kept += keep.count_ones() as usize;
    }
    kept
}

#[inline(always)]
fn vector_at(array: &mut [f32], first: usize) -> &mut Lanes {
    &mut array[first..first + LANES].as_chunks_mut().0[0]
}

impl Cloud {
    /// Writes a brick's points from `end`, two lines of eight at a time, and gives the new end.
    #[inline(always)]
    pub fn list_brick(&mut self, isa: impl Isa, axes: Axes, brick: Brick, end: usize) -> Result<usize> {
        self.make_room(end + 512)?;
        let [z, y, x] = brick::position(brick.key).map(|position| (8 * position as i32) as f32);
        let [out_z, out_y, out_x] = self.0.get_disjoint_mut(axes.order).expect("the axes differ");
        let (lines, mut end): ([u8; 64], _) = (bytemuck::cast(brick.bits.map(u64::to_le)), end);
        let (along_y, along_x) = (lanes(|i| y + (i / 8) as f32), lanes(|i| x + (i % 8) as f32));
        let used = isa.differ(&lines, &[0; 64]);
        for line in simd::ones((used | used >> 1) & 0x5555_5555_5555_5555) {
            let keep = u16::from_le_bytes(lines.as_chunks().0[line / 2]);
            *vector_at(out_z, end) = [z + f32::from(line as u8 / 8); LANES];
            isa.compress(lanes(|i| along_y[i] + f32::from(line as u8 % 8)), keep, vector_at(out_y, end));
            isa.compress(along_x, keep, vector_at(out_x, end));
            end += keep.count_ones() as usize;
        }
        Ok(end)
    }
}

#[inline(always)]
pub fn lanes(lane: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (i, value) in lanes.iter_mut().enumerate() {
        *value = lane(i);
    }
    lanes
}

/// Lengthens `values` to `length` or more.
#[cold]
pub fn grow(values: &mut Vec<f32>, length: usize) -> Result<()> {
    alloc::reserve(values, length.next_power_of_two() - values.len())?;
    values.resize(length.next_power_of_two(), 0.0);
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
