//! A label map as a list of its runs, for work that should follow the surfaces of masks and not the image's size.

use std::ops::Range;

use super::runs::Plane;
use crate::cpu::Workers;
use crate::cpu::threads::ranges;
use crate::model::{Result, View, alloc};

/// The voxels in one item of work, unless a single line has more.
const TILE_VOXELS: usize = 1 << 18;

/// A stretch of one label along x. A list of them is in C order, and no two of a list share a voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    /// z and y.
    pub line: [u32; 2],
    pub start: u32,
    /// Exclusive.
    pub stop: u32,
    pub label: i64,
}

impl Segment {
    /// Orders segments.
    #[inline(always)]
    pub fn beginning(&self) -> u128 {
        self.at(self.start)
    }

    #[inline(always)]
    pub fn end(&self) -> u128 {
        self.at(self.stop)
    }

    #[inline(always)]
    fn at(&self, x: u32) -> u128 {
        u128::from(self.line[0]) << 64 | u128::from(self.line[1]) << 32 | u128::from(x)
    }
}

/// Some whole lines of a 3D map: a few planes, or a part of one.
pub struct Tile {
    pub planes: Range<usize>,
    pub lines: Range<usize>,
}

/// The tiles of a 3D map that is not empty, in C order.
pub fn tiles(map: &View) -> impl ExactSizeIterator<Item = Tile> + Send + use<> {
    tiles_of(map, TILE_VOXELS)
}

/// The same with about so many voxels in each.
pub fn tiles_of(map: &View, voxels: usize) -> impl ExactSizeIterator<Item = Tile> + Send + use<> {
    let [depth, height, width] = [0, 1, 2].map(|axis| map.shape()[axis]);
    let (planes, lines) = ((voxels / (height * width)).max(1), (voxels / width).max(1));
    let in_plane = height.div_ceil(lines);
    ranges(depth.div_ceil(planes) * in_plane, 1).map(move |number| {
        let (z, y) = (number.start / in_plane * planes, number.start % in_plane * lines);
        Tile { planes: z..depth.min(z + planes), lines: y..height.min(y + lines) }
    })
}

/// The segments of a 3D host map that is not empty, and whose axes fit 32 bits. Label 0 has some only if `zero`.
pub fn read(workers: Workers, map: &View, zero: bool) -> Result<Vec<Segment>> {
    let parts = workers.at_most(map.len() / TILE_VOXELS).map_with(
        tiles(map),
        || Ok(Plane::default()),
        |plane, tile| {
            let mut segments = Vec::new();
            for z in tile.planes {
                plane.read(&map.slice(1, tile.lines.clone()), z, (!zero).then_some([0, 0]))?;
                for (runs, y) in plane.rows().zip(tile.lines.clone()) {
                    alloc::reserve(&mut segments, runs.len())?;
                    segments.extend(runs.iter().map(|run| {
                        let (start, stop) = (run.start as u32, run.stop as u32);
                        Segment { line: [z as u32, y as u32], start, stop, label: run.label }
                    }));
                }
            }
            Ok(segments)
        },
    )?;
    let mut segments = alloc::with_capacity(parts.iter().map(Vec::len).sum())?;
    for part in parts {
        segments.extend(part);
        workers.progress.report_if_due(1.0)?;
    }
    Ok(segments)
}

/// The segments on a range of lines, in C order.
pub fn on_lines(segments: &[Segment], lines: Range<[u32; 2]>) -> &[Segment] {
    let before = |line: [u32; 2]| segments.partition_point(|segment| segment.line < line);
    &segments[before(lines.start)..before(lines.end)]
}

/// Calls `visit` with the labels of each two segments that share voxels, and with how many they share.
pub fn for_each_crossing(
    mut a: &[Segment],
    mut b: &[Segment],
    mut visit: impl FnMut([i64; 2], u64) -> Result<()>,
) -> Result<()> {
    while let ([one, rest_of_a @ ..], [other, rest_of_b @ ..]) = (a, b) {
        let (start, stop) = (one.start.max(other.start), one.stop.min(other.stop));
        if one.line == other.line && start < stop {
            visit([one.label, other.label], u64::from(stop - start))?;
        }
        (a, b) = if one.end() <= other.end() { (rest_of_a, b) } else { (a, rest_of_b) };
    }
    Ok(())
}

/// `segments` less the voxels of `holes`.
pub fn without(segments: &[Segment], mut holes: &[Segment]) -> Result<Vec<Segment>> {
    let mut kept = alloc::with_capacity(segments.len())?;
    for segment in segments {
        while holes.first().is_some_and(|hole| hole.end() <= segment.beginning()) {
            holes = &holes[1..];
        }
        let mut rest = *segment;
        for hole in holes.iter().take_while(|hole| hole.beginning() < segment.end()) {
            if rest.start < hole.start {
                alloc::push(&mut kept, Segment { stop: hole.start, ..rest })?;
            }
            rest.start = hole.stop;
        }
        if rest.start < rest.stop {
            alloc::push(&mut kept, rest)?;
        }
    }
    Ok(kept)
}
