//! What the back ends find out about intensities and labels, and the formulas that finish it.

pub mod bins;
pub mod blocks;
pub mod geometry;
pub mod moments;
pub mod shapes;
pub mod summary;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

pub use bins::{Bins, ByValue, Tally};
pub use blocks::{Blocks, Extent, Found};
pub use geometry::Geometry;

use super::{Result, View};

/// A box of a 3D array. `stop` is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Bounds {
    pub start: [u32; 3],
    pub stop: [u32; 3],
}

impl Bounds {
    /// What [`Self::join`] leaves unchanged.
    pub const NOTHING: Self = Self { start: [u32::MAX; 3], stop: [0; 3] };

    pub fn whole(shape: &[usize]) -> Self {
        Self { start: [0; 3], stop: std::array::from_fn(|axis| shape[axis] as u32) }
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self {
            start: std::array::from_fn(|axis| self.start[axis].min(other.start[axis])),
            stop: std::array::from_fn(|axis| self.stop[axis].max(other.stop[axis])),
        }
    }

    pub fn range(&self, axis: usize) -> Range<usize> {
        self.start[axis] as usize..self.stop[axis] as usize
    }

    pub fn is_empty(&self) -> bool {
        (0..3).any(|axis| self.range(axis).is_empty())
    }

    /// The box in the array's own axes, given the box in a view that was permuted by `order`.
    pub fn unpermuted(self, order: [usize; 3]) -> Self {
        Self { start: unpermuted(self.start, order), stop: unpermuted(self.stop, order) }
    }
}

pub fn unpermuted<T: Copy>(values: [T; 3], order: [usize; 3]) -> [T; 3] {
    let mut result = values;
    order.into_iter().zip(values).for_each(|(axis, value)| result[axis] = value);
    result
}

/// Where one label lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Region {
    pub label: i64,
    pub count: u64,
    /// The sum of its voxels' indices along each axis.
    pub sums: [u64; 3],
    pub bounds: Bounds,
}

impl Region {
    pub fn new(label: i64) -> Self {
        Self { label, count: 0, sums: [0; 3], bounds: Bounds::NOTHING }
    }

    #[inline(always)]
    pub fn join(&mut self, other: &Self) {
        self.count += other.count;
        (0..3).for_each(|axis| self.sums[axis] += other.sums[axis]);
        self.bounds = self.bounds.join(other.bounds);
    }

    pub fn unpermuted(self, order: [usize; 3]) -> Self {
        Self { sums: unpermuted(self.sums, order), bounds: self.bounds.unpermuted(order), ..self }
    }
}

/// An image with a channel axis and its labels, with their spatial axes permuted so that rows lie along the image's
/// memory; and that permutation.
pub fn along_memory<'a>(image: View<'a>, labels: Option<View<'a>>) -> (View<'a>, Option<View<'a>>, [usize; 3]) {
    let order = image.index(0, 0).memory_order::<3>();
    (image.permuted(&[0, order[0] + 1, order[1] + 1, order[2] + 1]), labels.map(|view| view.permuted(&order)), order)
}

/// What needs no figure of the image or the labels to be found.
pub struct Survey {
    /// Ascending. Other calls name a label by its place here, so the foreground is a range of places.
    pub labels: Vec<i64>,
    pub channels: Vec<Overview>,
}

/// Of one whole channel.
pub struct Overview {
    /// The box of the voxels above 0, or [`Bounds::NOTHING`].
    pub positive: Bounds,
    /// Empty if there were no bins.
    pub histogram: Vec<u64>,
}

/// The sets that are measured besides each label. Neither is empty.
#[derive(Default)]
pub struct Extras {
    pub foreground: Option<Range<usize>>,
    pub crop: Option<Bounds>,
}

/// The figures of one channel.
pub struct Measured {
    /// One for each label, and then for each of the [`Extras`] in their order.
    pub blocks: Blocks,
    pub foreground: Extent,
    /// The foreground's values, if the back end has counted them on the way.
    pub by_value: Option<ByValue>,
}

impl Measured {
    pub fn new(blocks: Blocks) -> Self {
        Self { blocks, foreground: Extent::NOTHING, by_value: None }
    }
}

/// The voxel work of a back end, on one image with a channel axis and three spatial axes, none of them empty.
///
/// Each call asks for all that can be known at that point, so that a GPU is seldom waited for.
pub trait Engine {
    /// The share of the call's progress that the next step covers.
    fn stage(&mut self, from: f64, to: f64) -> Result<()>;

    /// The first step. Finds each label but `ignore`, if there is a label map. Gives an overview of as many channels as
    /// `histograms` has entries.
    fn survey(&mut self, ignore: Option<i64>, histograms: &[Option<Bins>]) -> Result<Survey>;

    fn measure(&mut self, channel: usize, extras: &Extras, percentiles: &[f64]) -> Result<Measured>;

    /// `labels` is not empty.
    fn tally(&mut self, channel: usize, labels: Range<usize>, bins: &Bins) -> Result<Tally>;

    /// The finite values that [`Self::tally`] would count, if listing them is cheaper than filling 2^16 bins.
    fn few_values(&mut self, _channel: usize, _labels: Range<usize>) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    /// The last step, once a channel has been measured: where each label lies.
    fn take_regions(&mut self) -> Result<Vec<Region>>;
}
