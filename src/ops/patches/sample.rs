//! Patches round voxels that are drawn by class.

use crate::model::options::SampleOptions;
use crate::model::patches::grid::{Grid, spatial_axes};
use crate::model::patches::sample::Classes;
use crate::model::{Result, View, alloc};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

/// The share of the call that goes to counting.
const COUNTING: f64 = 0.7;

/// The grid, and the voxel that was drawn for each patch, with a value for each axis.
pub fn sample(
    call: &Call,
    labels: &View,
    patch: &[i64],
    count: usize,
    options: &SampleOptions,
) -> Result<(Grid, Vec<i64>)> {
    let (axes, classes) = (spatial_axes(patch.len() as i32)?, Classes::new(options)?);
    ensure!(labels.rank() == axes, Shape, "labels has shape {:?}, but patch has {axes} axes", labels.shape());
    ensure!(!labels.is_empty(), Shape, "labels has the empty shape {:?}, so no voxel can be drawn", labels.shape());
    ensure!(count <= i32::MAX as usize, Overflow, "count is {count}, and the limit is 2^31 - 1");
    let shape: Vec<i64> = labels.shape().iter().map(|&length| length as i64).collect();
    let sizes = Grid::listed(&shape, patch, &[])?.patch().to_vec();
    // The rows of a 2D map are its planes.
    let map = labels.with_rank(3).permuted(if axes == 2 { &[1, 0, 2] } else { &[0, 1, 2] });
    let draw = |counts| classes.draw(call.progress.stage().part(COUNTING, COUNTING), counts, count, options.seed);
    let (picks, indices) = match call.backend(&[labels])? {
        Backend::Cpu(workers) => {
            let picks = draw(cpu::patches::sample::count(workers.stage(0.0, COUNTING), &map, &classes)?)?;
            let indices = cpu::patches::sample::locate(workers.stage(COUNTING, 1.0), &map, &classes, &picks)?;
            (picks, indices)
        }
        Backend::Gpu(session) => {
            let sampled = gpu::patches::sample::Sampled::new(&session, &map, &classes)?;
            let picks = draw(sampled.count()?)?;
            let indices = sampled.locate(&picks)?;
            (picks, indices)
        }
    };

    let (mut centres, plane) = (alloc::with_capacity(count * axes)?, (map.len() / map.shape()[0]) as u64);
    for (pick, index) in picks.iter().zip(indices) {
        let voxel = (pick.plane * plane + index) as i64;
        centres.extend((0..axes).map(|axis| voxel / shape[axis + 1..].iter().product::<i64>() % shape[axis]));
    }
    let starts = alloc::collect(centres.iter().enumerate().map(|(place, centre)| {
        let (length, size) = (shape[place % axes], sizes[place % axes] as i64);
        (centre - size / 2).min(length - size).max(0)
    }))?;
    Ok((Grid::listed(&shape, patch, &starts)?, centres))
}
