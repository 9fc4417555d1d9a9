//! Which patches cover each part of an output, and what each of their voxels weighs.
//!
//! A voxel meets its patches in grid order, and holds the blend of those so far. The weight of the patches in earlier
//! batches follows from the grid, so nothing but the output is carried from batch to batch.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::grid::{Grid, Point};
use super::patch::{Size, ravel, tile_counts};
use super::weights::Weights;
use crate::ensure;
use crate::model::{Result, View, alloc, options};

/// The product of three such weights is still a normal `f32`, so no covered voxel has a total weight of 0.
const LEAST_WEIGHT: f64 = 1e-12;

/// Patches are scattered if their box is this many times as large as they are.
const SCATTERED: f64 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blend {
    Mean,
    /// Sigma as a share of the patch's size.
    Gaussian(f64),
    Table(Weights),
    /// The patch with the nearest centre; the earliest of equals.
    Crop,
    /// The last patch. Voxels that no patch covers are left alone.
    Last,
}

impl Blend {
    pub fn of(blend: options::Blend, sigma: f64) -> Result<Self> {
        let blend = match blend {
            options::Blend::Mean => return Ok(Self::Mean),
            options::Blend::Crop => return Ok(Self::Crop),
            options::Blend::Gaussian => Self::Gaussian(sigma),
            options::Blend::Monai => Self::Table(Weights::Monai(sigma)),
            options::Blend::Nnunet => Self::Table(Weights::Nnunet(sigma)),
        };
        ensure!(sigma > 0.0 && sigma.is_finite(), Argument, "sigma is {sigma}, but must be finite and above 0");
        Ok(blend)
    }
}

/// With a peak of 1.
pub fn gaussian(distance: f64, sigma: f64) -> f64 {
    (-0.5 * (distance / sigma).powi(2)).exp()
}

/// A box of the output.
pub type Region = [Range<usize>; 4];

#[derive(Clone)]
pub struct Stitch<'a> {
    pub grid: &'a Grid,
    /// The grid's patches that this call is given.
    pub batch: Range<usize>,
    /// Whether the call writes every voxel, without reading the output.
    pub is_fresh: bool,
    pub blend: Blend,
    /// For [`Blend::Table`]: float32, in the shape of a patch of one channel.
    pub weights: Option<View<'a>>,
    /// The order of axes in which a voxel's weights multiply. It is the whole output's row order, not the region's,
    /// so that every batch rounds alike.
    pub order: [usize; 4],
    /// An element of the output's type, in the low bits.
    pub fill: u64,
}

/// A patch that touches a cell.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Member {
    /// From the corner of the cover's region.
    pub start: [i64; 4],
    /// The patch's place in the batch; negative if it came earlier.
    pub slot: i64,
}

/// A region of the output, cut into cells, with the members of each cell in grid order.
pub struct Cover {
    pub cell: Size,
    pub cells: Size,
    /// Cell `i` has the members `offsets[i]..offsets[i + 1]`.
    pub offsets: Vec<usize>,
    pub members: Vec<Member>,
}

impl Stitch<'_> {
    /// The part of an output of `shape` that the call may change, if any.
    pub fn region(&self, shape: Size, patch: Size) -> Option<Region> {
        let mut region = shape.map(|length| if self.is_fresh { 0..length } else { length..0 });
        let starts = self.batch.clone().filter_map(|position| self.grid.start(position));
        for part in starts.take_while(|_| !self.is_fresh).filter_map(|start| clip(start, patch, shape)) {
            for (range, part) in region.iter_mut().zip(part) {
                *range = range.start.min(part.start)..range.end.max(part.end);
            }
        }
        region.iter().all(|range| !range.is_empty()).then_some(region)
    }

    /// For each position on one of the four axes of a patch: its weight, or for `Crop` its squared distance from the
    /// centre. A voxel's weights multiply, and its distances add.
    pub fn profile(&self, axis: usize, size: usize) -> impl ExactSizeIterator<Item = f64> {
        let spatial = axis > self.grid.channel_axis();
        (0..size).map(move |position| {
            let distance = if spatial { position as f64 - (size - 1) as f64 / 2.0 } else { 0.0 };
            match self.blend {
                Blend::Gaussian(sigma) => gaussian(distance, sigma * size as f64).max(LEAST_WEIGHT),
                Blend::Crop => distance * distance,
                Blend::Mean | Blend::Table(_) | Blend::Last => 1.0,
            }
        })
    }

    /// Whether the batch's patches lie so far apart in `region` that each is cheaper to stitch alone.
    pub fn is_scattered(&self, region: &Region, patch: Size) -> bool {
        let volume = |size: Size| size.iter().map(|&length| length as f64).product::<f64>();
        let each = SCATTERED * volume(patch);
        !self.is_fresh && volume(region.clone().map(|range| range.len())) > each * self.batch.len() as f64
    }

    /// Axis `i` of `cell` and of the result is axis `order[i]` of `region` and `patch`.
    pub fn cover(&self, region: &Region, patch: Size, order: [usize; 4], cell: Size) -> Result<Cover> {
        let (shape, patch) = (order.map(|axis| region[axis].len()), order.map(|axis| patch[axis]));
        let cells = tile_counts(shape, cell);
        let earlier_weights_count = self.batch.start > 0 && self.blend != Blend::Last;
        let earlier = if earlier_weights_count { self.grid.reaching(region, self.batch.start)? } else { Vec::new() };
        let visit = |found: &mut dyn FnMut(usize, Member)| {
            for position in earlier.iter().copied().chain(self.batch.clone()) {
                let Some(start) = self.grid.start(position) else { continue };
                let start = order.map(|axis| start[axis] - region[axis].start as i64);
                let Some(part) = clip(start, patch, shape) else { continue };
                let member = Member { start, slot: position as i64 - self.batch.start as i64 };
                let touched: Region =
                    std::array::from_fn(|axis| part[axis].start / cell[axis]..part[axis].end.div_ceil(cell[axis]));
                for i in touched[0].clone() {
                    for j in touched[1].clone() {
                        for k in touched[2].clone() {
                            touched[3].clone().for_each(|l| found(ravel([i, j, k, l], cells), member));
                        }
                    }
                }
            }
        };
        // A counting sort. Entry `i + 1` walks from the start of cell `i` to its end.
        let mut offsets = alloc::zeroed::<usize>(cells.iter().product::<usize>() + 1)?;
        visit(&mut |cell, _| offsets[cell + 1] += 1);
        let total = offsets.iter_mut().fold(0, |before, entry| before + std::mem::replace(entry, before));
        let mut members = alloc::zeroed(total)?;
        visit(&mut |cell, member| {
            members[offsets[cell + 1]] = member;
            offsets[cell + 1] += 1;
        });
        Ok(Cover { cell, cells, offsets, members })
    }
}

impl Cover {
    /// The members of the cell that holds a position of the region.
    pub fn at(&self, position: Size) -> &[Member] {
        let cell = ravel(std::array::from_fn(|axis| position[axis] / self.cell[axis]), self.cells);
        &self.members[self.offsets[cell]..self.offsets[cell + 1]]
    }
}

/// The part of a box that lies in `0..shape`, if any.
#[inline]
pub fn clip(start: Point, size: Size, shape: Size) -> Option<Region> {
    let part: [_; 4] = std::array::from_fn(|axis| {
        let inside = |position: i64| position.clamp(0, shape[axis] as i64) as usize;
        inside(start[axis])..inside(start[axis] + size[axis] as i64)
    });
    part.iter().all(|range| !range.is_empty()).then_some(part)
}
