//! How overlapping patches blend within one tile of the output.
//!
//! Each voxel keeps a value and a mark, which sums up the patches that it has seen. So patches join one at a time, with
//! no volume of counts. `cuda/patches_blend.cuh` repeats this arithmetic to the last bit: change both or neither.

use std::ops::{Add, Div, Mul};

use crate::model::Element;
use crate::model::patches::patch::Size;

/// How a row of a patch joins what its voxels already hold.
pub trait Rule: Sized {
    type Value: Element;
    /// What a voxel remembers of its patches so far.
    type Mark: Element;
    /// The mark of a voxel that has seen no patch.
    const UNCOVERED: f64;
    /// Joins the profiles of two axes.
    fn join(a: Self::Mark, b: Self::Mark) -> Self::Mark;
    /// The new value and mark of a voxel.
    fn step(held: (Self::Value, Self::Mark), value: Self::Value, mark: Self::Mark) -> (Self::Value, Self::Mark);
}

/// A running weighted mean, with the total weight as its mark.
pub struct Weighted<T>(T);

impl<T: Element + Add<Output = T> + Mul<Output = T> + Div<Output = T>> Rule for Weighted<T> {
    type Value = T;
    type Mark = T;
    const UNCOVERED: f64 = 0.0;

    #[inline(always)]
    fn join(a: T, b: T) -> T {
        a * b
    }

    #[inline(always)]
    fn step((mean, before): (T, T), value: T, weight: T) -> (T, T) {
        let blended = (mean * before + value * weight) / (before + weight);
        // Patches that agree give their value back exactly.
        (if (before == T::zeroed()) | (mean == value) { value } else { blended }, before + weight)
    }
}

/// The value whose patch has the nearest centre, with the squared distance as its mark.
pub struct Nearest<T>(T);

impl<T: Element> Rule for Nearest<T> {
    type Value = T;
    type Mark = f64;
    const UNCOVERED: f64 = f64::INFINITY;

    #[inline(always)]
    fn join(a: f64, b: f64) -> f64 {
        a + b
    }

    #[inline(always)]
    fn step((held, nearest): (T, f64), value: T, distance: f64) -> (T, f64) {
        (if distance < nearest { value } else { held }, if distance < nearest { distance } else { nearest })
    }
}

/// A tile while its patches join it. Patches mostly come from left to right, so each row is set up only as far as they
/// have reached, and what lies beyond is a plain copy. That gains about 10% on 96^3 patches that overlap by a quarter.
pub struct Tile<'a, R: Rule> {
    pub size: Size,
    pub values: &'a mut [R::Value],
    pub marks: &'a mut [R::Mark],
    /// For each row, the columns that are set up.
    pub reached: &'a mut [usize],
    pub fill: R::Value,
}

impl<R: Rule> Tile<'_, R> {
    /// Sets up a row as far as `column`, with what is new marked as uncovered.
    #[inline(always)]
    pub fn skip_to(&mut self, row: usize, column: usize) {
        if self.reached[row] < column {
            let gap = row * self.size[3] + self.reached[row]..row * self.size[3] + column;
            self.values[gap.clone()].fill(self.fill);
            self.marks[gap].fill(R::Mark::from_f64(R::UNCOVERED));
            self.reached[row] = column;
        }
    }

    /// Joins a row of a patch, from `column` on. A voxel's mark is its `profile` joined with `outer`, that of the other
    /// axes.
    #[inline(always)]
    pub fn add(&mut self, row: usize, column: usize, source: &[R::Value], profile: &[R::Mark], outer: R::Mark) {
        self.skip_to(row, column);
        let (at, length) = (row * self.size[3] + column, source.len());
        let known = length.min(self.reached[row] - column);
        self.reached[row] += length - known;
        let (values, marks) = (&mut self.values[at..at + length], &mut self.marks[at..at + length]);
        add_row::<R>(values, marks, source, &profile[..length], outer, known);
    }
}

/// Blends the first `known` voxels, and copies the rest. A function of its own, so that the compiler knows the slices
/// to be apart.
#[inline(always)]
fn add_row<R: Rule>(
    values: &mut [R::Value],
    marks: &mut [R::Mark],
    source: &[R::Value],
    profile: &[R::Mark],
    outer: R::Mark,
    known: usize,
) {
    for ((value, mark), (&new, &inner)) in values[..known].iter_mut().zip(&mut *marks).zip(source.iter().zip(profile)) {
        (*value, *mark) = R::step((*value, *mark), new, R::join(outer, inner));
    }
    let rest = values[known..].iter_mut().zip(&mut marks[known..]).zip(source[known..].iter().zip(&profile[known..]));
    for ((value, mark), (&new, &inner)) in rest {
        (*value, *mark) = (new, R::join(outer, inner));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn a_row_holds_the_weighted_mean_of_its_patches_in_any_order() {
        let (mut noise, profile) = (Noise::default(), [1.0, 2.0, 4.0, 2.0, 1.0]);
        let (mut values, mut marks, mut reached) = ([f64::NAN; 24], [f64::NAN; 24], [0]);
        let (size, fill) = ([1, 1, 1, 24], -1.0);
        let mut tile =
            Tile::<Weighted<f64>> { size, values: &mut values, marks: &mut marks, reached: &mut reached, fill };
        let (mut sums, mut weights) = ([0.0; 24], [0.0; 24]);
        for (column, outer) in [(2, 1.0), (4, 3.0), (14, 1.0), (8, 0.5), (3, 2.0)] {
            let source = [0; 5].map(|_| noise.below(100) as f64);
            tile.add(0, column, &source, &profile, outer);
            for i in 0..5 {
                sums[column + i] += source[i] * profile[i] * outer;
                weights[column + i] += profile[i] * outer;
            }
        }
        tile.skip_to(0, 24);
        for (i, value) in values.into_iter().enumerate() {
            let expected = if weights[i] > 0.0 { sums[i] / weights[i] } else { -1.0 };
            assert!((value - expected).abs() < 1e-12, "{value} at {i}");
        }
    }
}
