//! Voxels by their numbers in C order: the host's side of `cuda/stats_voxels.cuh` and `cuda/stats_places.cu`.

use std::ops::Range;

use super::params::{
    BoxParams, Dense, Entry, LOCATED, LocateParams, Location, PACKED, PLACES_THREADS, PackParams, Reach, STRIP, Shape,
};
use crate::ensure;
use crate::gpu::{Buffer, Ptr, Session, Span, Volume};
use crate::model::stats::Bounds;
use crate::model::{DType, Result, View};

crate::kernels!("stats_places");

/// With these, 32 bits number the strips, and count a label's entries: a strip may have one for 0 and one for -0.
const MOST_VOXELS: usize = (1 << 36) - STRIP as usize;
const ALIGNMENT: usize = 16;

impl Shape {
    pub fn of(view: &View) -> Result<Self> {
        let voxels = view.len();
        ensure!(voxels <= MOST_VOXELS, Overflow, "image has {voxels} voxels, and a GPU takes at most {MOST_VOXELS}");
        let (height, width) = (view.shape()[1], view.shape()[2]);
        let per = |length: usize| (1u64 << 63).div_ceil(length as u64);
        Ok(Self { height: height as u32, width: width as u32, per_height: per(height), per_width: per(width) })
    }
}

impl Dense {
    pub fn strips(&self) -> usize {
        self.count.div_ceil(STRIP.into()) as usize
    }

    /// 0 for elements of 1 byte, up to 3 for those of 8.
    pub fn width_index(&self) -> usize {
        self.element_bytes.ilog2() as usize
    }
}

impl Reach {
    pub fn bounds(&self) -> Bounds {
        Bounds { start: self.inverted_start.map(|start| !start), stop: self.stop }
    }
}

/// Holds a dense copy of one view at a time. The views differ only in their addresses.
pub struct Room<'s> {
    session: &'s Session<'s>,
    /// The address of the view, and its copy.
    held: Option<(usize, Buffer<'s, u8>)>,
}

impl<'s> Room<'s> {
    pub fn new(session: &'s Session<'s>) -> Self {
        Self { session, held: None }
    }

    /// `view` itself if it is dense, and otherwise a copy that lasts until the next.
    pub fn dense(&mut self, view: &View) -> Result<Dense> {
        let (address, count, bytes) = (view.data() as usize, view.len(), view.dtype().size());
        let at = |data| Dense { data, count: count as u64, dtype: view.dtype(), element_bytes: bytes as i32 };
        if view.is_packed() && address.is_multiple_of(ALIGNMENT) && view.dtype() != DType::Bool {
            return Ok(at(Ptr::of(view)));
        }
        let copy = match self.held.take() {
            Some((source, copy)) if source == address => copy,
            other => {
                let copy = other.map_or_else(|| self.session.uninit(count * bytes), |(_, copy)| Ok(copy))?;
                let params = PackParams { from: Volume::of(view), shape: Shape::of(view)?, to: at(copy.ptr()) };
                self.session.launch_for(PACK, count.div_ceil(PACKED as usize), &params)?;
                copy
            }
        };
        Ok(at(self.held.insert((address, copy)).1.ptr()))
    }
}

/// Where each label lies. `starts` has the start of each one's entries, and the end of the last.
pub fn locate<'s>(
    session: &'s Session,
    shape: Shape,
    entries: Span<Entry>,
    starts: &[u64],
) -> Result<Buffer<'s, Location>> {
    let (locations, starts) = (session.zeroed(starts.len() - 1)?, session.upload(starts)?);
    let params = LocateParams {
        shape,
        entries: entries.ptr(),
        starts: starts.ptr(),
        labels: locations.len() as u64,
        locations: locations.ptr(),
    };
    let warps = entries.len().div_ceil(LOCATED as usize);
    session.launch_for(LOCATE, 32 * warps, &params).map(|()| locations)
}

/// The entries of a box that is not empty, and the number of its voxels.
pub fn list_box<'s>(
    session: &'s Session,
    shape: Shape,
    ranges: &[Range<usize>; 3],
) -> Result<(Buffer<'s, Entry>, u64)> {
    let strip_of =
        |[z, y, x]: [usize; 3]| ((z * shape.height as usize + y) * shape.width as usize + x) / STRIP as usize;
    let first = strip_of(ranges.each_ref().map(|range| range.start));
    let last = strip_of(ranges.each_ref().map(|range| range.end - 1));
    let entries = session.uninit(last + 1 - first)?;
    let params = BoxParams {
        shape,
        start: ranges.each_ref().map(|range| range.start as u32),
        stop: ranges.each_ref().map(|range| range.end as u32),
        first_strip: first as u32,
        strips: entries.len() as u32,
        entries: entries.ptr(),
    };
    session.launch_for(LIST_BOX, entries.len(), &params)?;
    Ok((entries, ranges.iter().map(|range| range.len() as u64).product()))
}
