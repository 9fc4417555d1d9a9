//! The shapes of structures: what a back end adds up for each, and the formulas that finish it.
//!
//! Every sum is of whole numbers, so no result depends on the order of the work, the layout or the back end.

mod axes;
pub mod cells;
pub mod diameter;

use std::f64::consts::PI;

use bytemuck::{Pod, Zeroable};

use super::{Bounds, unpermuted};
use crate::ensure;
use crate::model::{Result, Spacing};

/// The two axes of each of [`Sums::products`].
const PAIRS: [[usize; 2]; 6] = [[0, 0], [1, 1], [2, 2], [1, 2], [0, 2], [0, 1]];

/// Of one structure, or a part of one. It starts as zeros, and its sums wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Sums {
    pub count: u64,
    /// Of the voxels' indices on each axis.
    pub indices: [u64; 3],
    /// Of their squares, and then of the products of the other two axes.
    pub products: [u64; 6],
    /// Of the cells, as in `Cell`.
    pub area: u64,
    pub surplus: u64,
    /// The box. Its starts are inverted, so that both ends grow from 0.
    pub inverted_start: [u32; 3],
    pub stop: [u32; 3],
}

impl Sums {
    /// Adds the voxels `start..stop` of the row at `z` and `y`. `cuda/stats_shapes.cu` has its twin.
    #[inline(always)]
    pub fn add_run(&mut self, [z, y]: [u64; 2], start: u64, stop: u64) {
        let count = stop - start;
        let (sum, last) = ((start + stop - 1) * count / 2, u128::from(count - 1));
        // The squares of start + i, for each i below the count.
        let of_offsets = (last * (last + 1) * (2 * last + 1) / 6) as u64;
        let squares = (start * (stop - 1)).wrapping_mul(count).wrapping_add(of_offsets);
        let of_row = |factor: u64| factor.wrapping_mul(count);
        self.join(&Self {
            count,
            indices: [z * count, y * count, sum],
            products: [of_row(z * z), of_row(y * y), squares, y.wrapping_mul(sum), z.wrapping_mul(sum), of_row(z * y)],
            area: 0,
            surplus: 0,
            inverted_start: [z, y, start].map(|index| !(index as u32)),
            stop: [z + 1, y + 1, stop].map(|index| index as u32),
        });
    }

    #[inline(always)]
    pub fn join(&mut self, other: &Self) {
        let add = |sum: &mut u64, more: &u64| *sum = sum.wrapping_add(*more);
        add(&mut self.count, &other.count);
        add(&mut self.area, &other.area);
        add(&mut self.surplus, &other.surplus);
        self.indices.iter_mut().zip(&other.indices).for_each(|(sum, more)| add(sum, more));
        self.products.iter_mut().zip(&other.products).for_each(|(sum, more)| add(sum, more));
        for axis in 0..3 {
            self.inverted_start[axis] = self.inverted_start[axis].max(other.inverted_start[axis]);
            self.stop[axis] = self.stop[axis].max(other.stop[axis]);
        }
    }

    /// In the array's own axes, given the sums over a view that was permuted by `order`.
    pub fn unpermuted(self, order: [usize; 3]) -> Self {
        let [a, b, c, d, e, f] = self.products;
        let ([a, b, c], [d, e, f]) = (unpermuted([a, b, c], order), unpermuted([d, e, f], order));
        Self {
            indices: unpermuted(self.indices, order),
            products: [a, b, c, d, e, f],
            inverted_start: unpermuted(self.inverted_start, order),
            stop: unpermuted(self.stop, order),
            ..self
        }
    }

    /// All 0 without voxels.
    pub fn bounds(&self) -> Bounds {
        Bounds { start: self.inverted_start.map(|start| if self.count == 0 { 0 } else { !start }), stop: self.stop }
    }

    /// Of the voxels' centres, in mm^2, dividing by one less than their count. 0 for a single voxel.
    ///
    /// The sums are first moved to the corner of the box. That undoes any wrapping, and then nothing cancels in floats.
    fn covariance(&self, steps: [f64; 3]) -> Result<[[f64; 3]; 3]> {
        let (bounds, count) = (self.bounds(), self.count);
        let longest = (0..3).map(|axis| bounds.range(axis).len() as u128).max().unwrap_or(0);
        let fits = u128::from(count) * longest * longest <= u128::from(u64::MAX);
        ensure!(fits, Overflow, "a structure of {count} voxels that is {longest} long is too large for its moments");
        let corner = bounds.start.map(u64::from);
        let moved: [u64; 3] = std::array::from_fn(|axis| self.indices[axis] - corner[axis] * count);
        let mut covariance = [[0.0; 3]; 3];
        for ([i, j], product) in PAIRS.into_iter().zip(self.products) {
            let product = product.wrapping_sub(corner[i].wrapping_mul(self.indices[j]));
            let product = product.wrapping_sub(corner[j].wrapping_mul(moved[i]));
            let spread = i128::from(count) * i128::from(product) - i128::from(moved[i]) * i128::from(moved[j]);
            let pairs = count as f64 * (count as f64 - 1.0);
            covariance[i][j] = spread as f64 / pairs.max(1.0) * (steps[i] * steps[j]);
            covariance[j][i] = covariance[i][j];
        }
        Ok(covariance)
    }
}

/// A voxel at which its structure may reach farthest in some direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tip {
    pub label: i64,
    pub at: [u32; 3],
    pub unused: u32,
}

/// What a back end is asked of a 3D map that is not empty, with its axes in the order of its memory.
pub struct Request<'a> {
    pub cells: &'a cells::Cells,
    /// A voxel is a [`Tip`] unless, on one of these axes, it lies between two voxels of its label. There are at least
    /// two. `None` if no tips are wanted.
    pub tip_axes: Option<[bool; 3]>,
}

/// Of each label but 0, in any order. A label may have several sums.
pub struct Surveyed {
    pub sums: Vec<(i64, Sums)>,
    pub tips: Vec<Tip>,
}

/// A row of the result. In 2D a volume is an area, and an area a length.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub mesh_volume: f64,
    pub area: f64,
    pub sphericity: f64,
    /// From the longest. The last is NaN in 2D.
    pub axes: [f64; 3],
}

impl Shape {
    /// `area_unit` is that of the cells.
    pub fn new(sums: &Sums, spacing: &Spacing, area_unit: f64) -> Result<Self> {
        let parts = cells::PARTS as i64;
        let mesh_volume =
            (parts * sums.count as i64 + sums.surplus as i64) as f64 / parts as f64 * spacing.voxel_volume();
        let (area, is_flat) = (sums.area as f64 * area_unit, spacing.axes() == 2);
        // That of the circle or the sphere which encloses as much.
        let least_area =
            if is_flat { 2.0 * (PI * mesh_volume).sqrt() } else { (36.0 * PI).cbrt() * mesh_volume.cbrt().powi(2) };
        let lengths = axes::eigenvalues(sums.covariance(spacing.steps())?).map(|variance| 4.0 * variance.sqrt());
        let defined = if sums.count == 0 { 0 } else { spacing.axes() };
        let axes = std::array::from_fn(|axis| if axis < defined { lengths[axis] } else { f64::NAN });
        Ok(Self { mesh_volume, area, sphericity: least_area / area, axes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_structure_far_from_the_origin_has_the_covariance_of_one_near_it() {
        let at = |corner: u64| {
            let mut sums = Sums::zeroed();
            (0..40).for_each(|y| sums.add_run([corner + y / 7, corner + y], corner + y, corner + 3 * y + 1));
            sums.covariance([1.0, 2.0, 3.0]).unwrap()
        };
        assert_eq!(at(0), at((1 << 31) - 200));
    }
}
