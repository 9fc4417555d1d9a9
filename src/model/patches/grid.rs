//! Where patches lie. A regular grid is a few numbers per axis, whatever its size.

use std::ops::Range;

use once_cell::race::OnceBox;

use super::nearby::{self, ByCell};
use super::random::Random;
use crate::ensure;
use crate::model::options::{Border, GridOptions};
use crate::model::{Result, Stage, alloc};

/// The index that stands for a patch which lies nowhere and holds only the fill.
pub const FILLER: i64 = -1;

/// Bounds every length and coordinate, so that their sums cannot overflow and each is exact as a float.
const LIMIT: i64 = 1 << 48;

/// A position on the four axes that the kernels see. The spatial axes come last; the others hold 0.
pub type Point = [i64; 4];

/// Start `i` is `min(offset + i * stride, last)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Axis {
    pub offset: i64,
    pub stride: i64,
    pub count: usize,
    last: i64,
}

#[derive(Debug)]
enum Starts {
    Regular(Vec<Axis>),
    /// Each patch's index in the grid that it was taken from, and its start.
    Listed(Vec<(i64, Point)>),
}

#[derive(Debug)]
pub struct Grid {
    shape: Vec<usize>,
    patch: Vec<usize>,
    count: usize,
    starts: Starts,
    /// Whether every voxel is known to lie in a patch.
    pub(super) is_gapless: bool,
    /// Made when a listed grid is first stitched in batches.
    by_cell: OnceBox<ByCell>,
}

pub fn spatial_axes(axes: i32) -> Result<usize> {
    ensure!((1..=3).contains(&axes), Shape, "spatial_axes is {axes}, but a grid has 1, 2 or 3 axes");
    Ok(axes as usize)
}

pub fn ensure_in_range(name: &str, values: &[i64]) -> Result<()> {
    let fits = values.iter().all(|value| (-LIMIT..=LIMIT).contains(value));
    ensure!(fits, Overflow, "{name} is {values:?}, but must lie within 2^48 of 0");
    Ok(())
}

/// `values` on the last axes, and 0 on the others.
pub fn point(values: &[i64]) -> Point {
    let mut point = [0; 4];
    point[4 - values.len()..].copy_from_slice(values);
    point
}

fn lengths(name: &str, values: &[i64]) -> Result<Vec<usize>> {
    ensure!(values.iter().all(|&value| value >= 0), Shape, "{name} is {values:?}, but must not be negative");
    ensure_in_range(name, values)?;
    let lengths: Vec<_> = values.iter().map(|&value| value as usize).collect();
    alloc::product(name, &lengths).map(|_| lengths)
}

impl Axis {
    fn new(length: i64, size: i64, stride: i64, offset: i64, border: Border) -> Self {
        let starts_up_to = |limit: i64| ((limit - offset).div_euclid(stride) + 1).max(0);
        let reaching_the_end = starts_up_to(length - size - 1) + 1;
        let (offset, count, last) = match border {
            _ if length == 0 || offset >= length => (offset, 0, i64::MAX),
            Border::Drop => (offset, starts_up_to(length - size), i64::MAX),
            Border::Trailing => (offset, starts_up_to(length - 1), i64::MAX),
            Border::Pad => (offset, reaching_the_end.min(starts_up_to(length - 1)), i64::MAX),
            Border::Shift if size > length => (0, 1, 0),
            Border::Shift => (offset, reaching_the_end, length - size),
        };
        Self { offset, stride, count: count as usize, last }
    }

    pub fn start(&self, index: usize) -> i64 {
        (self.offset + index as i64 * self.stride).min(self.last)
    }

    fn covers(&self, length: i64, size: i64) -> bool {
        self.count > 0 && self.start(0) <= 0 && self.stride <= size && self.start(self.count - 1) + size >= length
    }
}

impl GridOptions {
    fn ensure_one_for_each(&self, axes: usize) -> Result<()> {
        let lengths = [
            ("stride", self.stride.as_ref().map(Vec::len)),
            ("overlap_fraction", self.overlap_fraction.as_ref().map(Vec::len)),
            ("overlap_voxels", self.overlap_voxels.as_ref().map(Vec::len)),
            ("offset", self.offset.as_ref().map(Vec::len)),
            ("max_offset", self.max_offset.as_ref().map(Vec::len)),
        ];
        for (name, length) in lengths {
            let length = length.unwrap_or(axes);
            ensure!(length == axes, Shape, "{name} has {length} values, but there are {axes} spatial axes");
        }
        Ok(())
    }

    /// `whole` says that the patch's size was given as 0. Such an axis has no overlap, and its stride may be 0.
    fn stride_along(&self, axis: usize, size: usize, whole: bool) -> Result<i64> {
        if let Some(stride) = &self.stride {
            let overlaps = self.overlap_fraction.is_some() || self.overlap_voxels.is_some();
            ensure!(!overlaps, Argument, "stride is {stride:?}, so overlap must not be given too");
            ensure!(stride[axis] >= i64::from(!whole), Argument, "stride is {stride:?}, but must be at least 1");
            ensure_in_range("stride", stride)?;
            return Ok(if stride[axis] == 0 { size.max(1) as i64 } else { stride[axis] });
        }
        if whole {
            return Ok(size.max(1) as i64);
        }
        let fraction = self.overlap_fraction.as_ref().map_or(0.0, |overlap| overlap[axis]);
        let voxels = self.overlap_voxels.as_ref().map_or(0, |overlap| overlap[axis]);
        let mut stride = (size as f64 * (1.0 - fraction)).round_ties_even() - voxels as f64;
        // One overlap is often given for all axes, and patches of one slice have nothing to share along theirs.
        if fraction < 1.0 && (voxels == 0 || size == 1) {
            stride = stride.max(1.0);
        }
        ensure!(
            (1.0..=LIMIT as f64).contains(&stride),
            Argument,
            "overlap is {} on axis {axis}, which leaves patches of {size} a stride of {stride}",
            if voxels == 0 { fraction } else { voxels as f64 }
        );
        Ok(stride as i64)
    }

    fn offsets(&self, axes: usize) -> Result<Vec<i64>> {
        let least = self.offset.as_deref().unwrap_or(&[0; 3][..axes]);
        let most = self.max_offset.as_deref().unwrap_or(least);
        ensure_in_range("offset", least)?;
        ensure_in_range("max_offset", most)?;
        let bounds = || least.iter().zip(most);
        ensure!(bounds().all(|(low, high)| low <= high), Argument, "max_offset is {most:?}, below offset {least:?}");
        let mut random = Random::new(self.seed);
        Ok(bounds().map(|(low, high)| low + random.below((high - low + 1) as u64) as i64).collect())
    }
}

impl Grid {
    pub(super) fn empty(shape: &[i64], patch: &[i64]) -> Result<Self> {
        let (shape, mut patch) = (lengths("shape", shape)?, lengths("patch", patch)?);
        patch.iter_mut().zip(&shape).filter(|(size, _)| **size == 0).for_each(|(size, &length)| *size = length);
        alloc::product("patch", &patch)?;
        let starts = Starts::Listed(Vec::new());
        Ok(Self { shape, patch, count: 0, starts, is_gapless: false, by_cell: OnceBox::new() })
    }

    pub fn regular(shape: &[i64], patch: &[i64], layout: &GridOptions) -> Result<Self> {
        layout.ensure_one_for_each(shape.len())?;
        let grid = Self::empty(shape, patch)?;
        let axes = alloc::try_collect(layout.offsets(shape.len())?.into_iter().enumerate().map(|(axis, offset)| {
            let stride = layout.stride_along(axis, grid.patch[axis], patch[axis] == 0)?;
            Ok(Axis::new(shape[axis], grid.patch[axis] as i64, stride, offset, layout.border))
        }))?;
        let count = alloc::product("the grid", &axes.iter().map(|axis| axis.count).collect::<Vec<_>>())?;
        let is_gapless = (0..axes.len()).all(|axis| axes[axis].covers(shape[axis], grid.patch[axis] as i64));
        Ok(Self { count, starts: Starts::Regular(axes), is_gapless, ..grid })
    }

    /// `locations` holds one start per axis for each patch.
    pub fn listed(shape: &[i64], patch: &[i64], locations: &[i64]) -> Result<Self> {
        let entries = locations.chunks_exact(shape.len()).zip(0..);
        let entries =
            entries.map(|(start, index)| ensure_in_range("a location", start).map(|()| (index, point(start))));
        Self::empty(shape, patch)?.with_entries(entries)
    }

    pub fn subset(&self, stage: Stage, indices: &[i64]) -> Result<Self> {
        self.with_entries(indices.iter().enumerate().map(|(done, &index)| {
            stage.passing(done, indices.len())?;
            let known = index == FILLER || (0..self.count as i64).contains(&index);
            ensure!(known, Argument, "indices holds {index}, but the grid has {} patches", self.count);
            let start = (index != FILLER).then(|| self.start(index as usize)).flatten();
            Ok(start.map_or((FILLER, [0; 4]), |start| (index, start)))
        }))
    }

    pub(super) fn with_entries(&self, entries: impl Iterator<Item = Result<(i64, Point)>>) -> Result<Self> {
        let entries = alloc::try_collect(entries)?;
        let (shape, patch) = (self.shape.clone(), self.patch.clone());
        let (count, starts) = (entries.len(), Starts::Listed(entries));
        Ok(Self { shape, patch, count, starts, is_gapless: false, by_cell: OnceBox::new() })
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn patch(&self) -> &[usize] {
        &self.patch
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Of the four axes that the kernels see, the one before the grid's own. Without channels its length is 1.
    pub fn channel_axis(&self) -> usize {
        3 - self.shape.len()
    }

    /// `None` for a list of locations.
    pub fn axes(&self) -> Option<&[Axis]> {
        if let Starts::Regular(axes) = &self.starts { Some(axes) } else { None }
    }

    pub fn range(&self, first: usize, count: usize) -> Result<Range<usize>> {
        let fits = first <= self.count && count <= self.count - first;
        ensure!(fits, Argument, "{count} patches from index {first} are asked for, but the grid has {}", self.count);
        Ok(first..first + count)
    }

    /// `None` for a filler.
    pub fn start(&self, position: usize) -> Option<Point> {
        match &self.starts {
            Starts::Listed(entries) => (entries[position].0 != FILLER).then_some(entries[position].1),
            Starts::Regular(axes) => {
                let (mut start, mut rest) = ([0; 4], position);
                for (coordinate, axis) in start.iter_mut().rev().zip(axes.iter().rev()) {
                    (*coordinate, rest) = (axis.start(rest % axis.count), rest / axis.count);
                }
                Some(start)
            }
        }
    }

    /// A patch's index in the grid that it was taken from, or [`FILLER`].
    pub fn index(&self, position: usize) -> i64 {
        if let Starts::Listed(entries) = &self.starts { entries[position].0 } else { position as i64 }
    }

    /// The start on each spatial axis. A filler has 0.
    pub fn location(&self, position: usize) -> impl Iterator<Item = i64> {
        self.start(position).unwrap_or_default().into_iter().skip(4 - self.shape.len())
    }

    /// On each spatial axis, the start and stop of the part of a patch that lies in the image, from the patch's corner.
    pub fn valid(&self, position: usize) -> impl Iterator<Item = [i64; 2]> {
        let real = self.index(position) != FILLER;
        self.location(position).zip(self.shape.iter().zip(&self.patch)).map(move |(start, (&length, &size))| {
            [-start, length as i64 - start].map(|edge| if real { edge.clamp(0, size as i64) } else { 0 })
        })
    }

    /// The positions below `end`, ascending, of all the patches that reach into `region`, and maybe of a few more.
    pub fn reaching(&self, region: &[Range<usize>; 4], end: usize) -> Result<Vec<usize>> {
        let mut patch = [1; 4];
        patch[4 - self.patch.len()..].copy_from_slice(&self.patch);
        let starts =
            std::array::from_fn(|axis| region[axis].start as i64 + 1 - patch[axis] as i64..region[axis].end as i64);
        if let Some(axes) = self.axes() {
            return nearby::of_regular(axes, &starts, end);
        }
        let all = (0..self.count).filter_map(|position| Some((position, self.start(position)?)));
        self.by_cell.get_or_try_init(|| ByCell::new(patch, all).map(Box::new))?.positions(&starts, end)
    }
}
