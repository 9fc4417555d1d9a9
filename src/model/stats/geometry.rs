//! The voxels of a case, and the columns that say where things lie among them.

use super::{Blocks, Bounds, Region};
use crate::ensure;
use crate::model::labels::selection::Selection;
use crate::model::{Result, Role, Spacing, Table};

/// With these, sums of indices fit 64 bits, and the integer moments fit 128.
const MOST_VOXELS: usize = 1 << 40;
const LONGEST_AXIS: usize = (1 << 31) - 1;
const MOST_CHANNELS: usize = 1 << 16;

/// A 2D case has a first axis of length 1, which no column shows.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub shape: [usize; 3],
    pub spacing: Spacing,
    pub channels: usize,
}

impl Geometry {
    /// `shape` has a length for each axis of `spacing`.
    pub fn new(channels: usize, shape: &[usize], spacing: Spacing) -> Result<Self> {
        let count = shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length.max(1)));
        let longest = shape.iter().copied().max().unwrap_or(0);
        ensure!(
            longest <= LONGEST_AXIS && count.is_some_and(|n| n <= MOST_VOXELS && n.checked_mul(2 * longest).is_some()),
            Overflow,
            "image has the spatial shape {shape:?}, which is too large for statistics"
        );
        ensure!(
            (1..=MOST_CHANNELS).contains(&channels),
            Shape,
            "image has {channels} channels, but must have 1 to {MOST_CHANNELS}"
        );
        let mut geometry = Self { shape: [1; 3], spacing, channels };
        geometry.shape[3 - shape.len()..].copy_from_slice(shape);
        Ok(geometry)
    }

    pub fn voxels(&self) -> u64 {
        self.shape.iter().product::<usize>() as u64
    }

    /// The axes that columns show.
    pub fn axes(&self) -> std::ops::Range<usize> {
        3 - self.spacing.axes()..3
    }

    /// The column `name` for each axis that is shown, with that axis.
    pub fn named(&self, name: &str) -> impl Iterator<Item = (String, usize)> {
        self.axes().enumerate().map(move |(shown, axis)| (format!("{name}_{shown}"), axis))
    }

    pub fn volume(&self, count: u64) -> f64 {
        count as f64 * self.spacing.voxel_volume()
    }

    pub fn fraction(&self, count: u64) -> f64 {
        count as f64 / self.voxels() as f64
    }

    pub fn size(&self, axis: usize) -> f64 {
        self.shape[axis] as f64 * self.spacing.steps()[axis]
    }

    pub fn add_bounds(&self, table: &mut Table, boxes: impl Iterator<Item = Bounds> + Clone) -> Result<()> {
        for (name, axis) in self.named("start") {
            table.add_ints(&name, Role::Index, boxes.clone().map(|bounds| bounds.start[axis].into()))?;
        }
        self.named("stop")
            .try_for_each(|(name, axis)| table.add_ints(&name, Role::Score, boxes.clone().map(|b| b.stop[axis].into())))
    }

    /// One row for each region and channel, as `blocks` has.
    pub fn labels(
        &self,
        regions: &[Region],
        blocks: &Blocks,
        percentiles: &[f64],
        selection: &Selection,
    ) -> Result<Table> {
        let rows = 0..regions.len() * self.channels;
        let (mut table, regions) = (Table::new(rows.len()), rows.clone().map(|row| &regions[row / self.channels]));
        selection.add_keys(&mut table, regions.clone().map(|region| region.label))?;
        table.add_ints("channel", Role::Index, rows.map(|row| (row % self.channels) as i64))?;
        blocks.add_columns(&mut table, percentiles)?;
        table.add_floats("volume", Role::Score, regions.clone().map(|region| self.volume(region.count)))?;
        table.add_floats("fraction", Role::Score, regions.clone().map(|region| self.fraction(region.count)))?;
        self.add_bounds(&mut table, regions.clone().map(|region| region.bounds))?;
        self.add_centroids(&mut table, regions.map(|region| (region.sums, region.count)))?;
        Ok(table)
    }

    /// From each row's sums of indices, and its count.
    pub fn add_centroids(&self, table: &mut Table, rows: impl Iterator<Item = ([u64; 3], u64)> + Clone) -> Result<()> {
        self.named("centroid").try_for_each(|(name, axis)| {
            table.add_floats(&name, Role::Index, rows.clone().map(|(sums, count)| sums[axis] as f64 / count as f64))
        })
    }
}
