//! The directions of a comparison. Each pair of masks has two: from the prediction to the reference, and back.

use std::ops::Index;

use crate::model::{Result, alloc};

/// From one mask of a pair to the other. It indexes a list that has an entry for each direction, pair by pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Direction(usize);

impl Direction {
    /// The directions of `pairs` pairs, in order.
    pub fn all(pairs: usize) -> impl ExactSizeIterator<Item = Self> + Clone + Send {
        (0..2 * pairs).map(Self)
    }

    /// From the prediction, and from the reference.
    pub fn of_pair(pair: usize) -> [Self; 2] {
        [Self(2 * pair), Self(2 * pair + 1)]
    }

    pub fn pair(self) -> usize {
        self.0 / 2
    }

    /// The direction that starts where this one ends.
    pub fn reversed(self) -> Self {
        let [forth, back] = Self::of_pair(self.pair());
        if self == forth { back } else { forth }
    }
}

impl<T> Index<Direction> for Vec<T> {
    type Output = T;

    fn index(&self, direction: Direction) -> &T {
        &self[direction.0]
    }
}

/// Any number of values for each direction.
pub struct Grouped<T> {
    values: Vec<T>,
    /// The first value of each direction, and the end of the last.
    starts: Vec<usize>,
}

impl<T> Grouped<T> {
    /// `directions` has the direction of each value, in order.
    pub fn new(values: Vec<T>, pairs: usize, directions: impl Iterator<Item = Direction>) -> Result<Self> {
        let mut starts = alloc::zeroed(2 * pairs + 1)?;
        directions.for_each(|direction| starts[direction.0 + 1] += 1);
        (1..starts.len()).for_each(|i| starts[i] += starts[i - 1]);
        Ok(Self { values, starts })
    }

    pub fn of(&self, direction: Direction) -> &[T] {
        &self.values[self.starts[direction.0]..self.starts[direction.0 + 1]]
    }

    /// The values of all directions, in order.
    pub fn all(&self) -> &[T] {
        &self.values
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn values_return_to_their_directions() {
        let ([a, b], [c, d]) = (Direction::of_pair(0), Direction::of_pair(1));
        assert_eq!(Direction::all(2).map(Direction::reversed).collect::<Vec<_>>(), [b, a, d, c]);
        let grouped = Grouped::new(vec![10, 11, 12, 13], 2, [a, c, c, d].into_iter()).unwrap();
        assert_eq!([a, b, c, d].map(|direction| grouped.of(direction)), [&[10][..], &[], &[11, 12], &[13]]);
    }
}
