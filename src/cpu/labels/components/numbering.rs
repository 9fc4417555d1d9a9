//! The components of a map that is given as segments.

use super::forest::Forest;
use super::sweep::{Parts, sweep_planes};
use crate::cpu::labels::runs::{Plane, Run};
use crate::cpu::labels::segments::{Segment, on_lines};
use crate::model::labels::components::{Component, Connectivity, Walk};
use crate::model::{Result, Stage, alloc};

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
    stage: Stage,
    segments: &mut [Segment],
    (walk, [depth, height, _]): (&Walk, [u32; 3]),
    connectivity: Connectivity,
    last_number: usize,
) -> Result<Vec<Component>> {
    let forest = Forest::new(Vec::new(), walk.weights)?;
    let mut noting = Noting { forest, parts: alloc::with_capacity(segments.len())? };
    let [depth, height] = [depth as usize, height as usize];
    let read = |plane: &mut Plane, z: usize| {
        stage.report_if_due(0.8 * z as f64 / depth as f64)?;
        let runs = on_lines(segments, [z as u32, 0]..[z as u32 + 1, 0]).iter().map(|segment| {
            let (start, stop) = (segment.start as usize, segment.stop as usize);
            (segment.line[1] as usize, Run { start, stop, label: segment.label, part: 0 })
        });
        plane.fill(height, runs)
    };
    sweep_planes(read, [depth, height], 0..depth, connectivity, &mut Default::default(), &mut noting)?;
    let (mut components, positions) = noting.forest.resolve();
    let numbers = walk.finish(stage.part(0.8, 1.0), &mut components)?;
    for (segment, part) in segments.iter_mut().zip(noting.parts) {
        segment.label = last_number as i64 + numbers[positions[part]] as i64;
    }
    Ok(components)
}
