//! The components of a map that is given as segments.

use std::ops::Range;

use super::forest::Forest;
use super::sweep::{Parts, sweep_planes};
use super::{LEAST_PLANES, Slab, join, scratch};
use crate::cpu::Workers;
use crate::cpu::labels::runs::{Plane, Run};
use crate::cpu::labels::segments::{Segment, on_lines};
use crate::cpu::threads::ranges;
use crate::model::labels::components::{Component, Connectivity, Walk};
use crate::model::{Result, alloc};

/// About so many segments pay for waking a thread.
const SLAB_SEGMENTS: usize = 1 << 15;

/// A forest that notes the part of each run.
struct Noting {
    forest: Forest,
    /// It has room for them all.
    parts: Vec<usize>,
}

impl Parts for Noting {
    #[inline]
    fn open(&mut self, label: i64) -> Result<usize> {
        self.forest.open(label)
    }

    #[inline]
    fn join(&mut self, a: usize, b: usize) -> usize {
        self.forest.join(a, b)
    }

    #[inline(always)]
    fn is_settled(&self, label: i64) -> bool {
        self.forest.is_settled(label)
    }

    #[inline(always)]
    fn add_row(&mut self, z: usize, y: usize, runs: &[Run]) {
        self.forest.add_row(z, y, runs);
        self.parts.extend(runs.iter().map(|run| run.part));
    }
}

/// Gives the components in the order of their first voxels, and labels each segment with its component's number.
/// The numbers start after `last_number`. `shape` is in the axes of the walk, as the segments are.
pub fn number(
    workers: Workers,
    segments: &mut [Segment],
    (walk, [depth, height, _]): (&Walk, [u32; 3]),
    connectivity: Connectivity,
    last_number: usize,
) -> Result<Vec<Component>> {
    let [depth, height] = [depth as usize, height as usize];
    let in_planes = |planes: Range<usize>| on_lines(segments, [planes.start as u32, 0]..[planes.end as u32, 0]);
    let read = |plane: &mut Plane, z: usize| {
        let runs = in_planes(z..z + 1).iter().map(|segment| {
            let (start, stop) = (segment.start as usize, segment.stop as usize);
            (segment.line[1] as usize, Run { start, stop, label: segment.label, part: 0 })
        });
        plane.fill(height, runs)
    };
    let thickness = depth.div_ceil(segments.len() / SLAB_SEGMENTS + 1).max(LEAST_PLANES);
    let mut slabs = workers.stage(0.0, 0.8).map_with(ranges(depth, thickness), scratch, |planes, cut| {
        let forest = Forest::new(Vec::new(), walk.weights)?;
        let mut noting = Noting { forest, parts: alloc::with_capacity(in_planes(cut.clone()).len())? };
        let mut seams = sweep_planes(read, [depth, height], cut, connectivity, planes, &mut noting)?;
        let (components, positions) = noting.forest.resolve();
        let parts = seams.before.iter_mut().chain(&mut seams.last).chain(&mut noting.parts);
        parts.for_each(|part| *part = positions[*part]);
        Ok(Slab { components, positions: noting.parts, seams, offset: 0 })
    })?;
    let (mut components, positions) = join(workers.progress.part(0.8, 0.9), &mut slabs, walk)?;
    let numbers = walk.finish(workers.progress.part(0.9, 1.0), &mut components)?;
    let places = slabs.iter().flat_map(|slab| slab.positions.iter().map(|position| slab.offset + position));
    for (segment, place) in segments.iter_mut().zip(places) {
        segment.label = last_number as i64 + numbers[positions[place]] as i64;
    }
    Ok(components)
}
