//! The voxels that each pair of labels shares: the confusion matrix of two label maps, without its zeros.

use crate::model::distances::overlaps::{Overlap, merged};
use crate::model::options::OverlapsOptions;
use crate::model::{Result, Role, Stage, Table, View, alloc};
use crate::ops::{Backend, Call};
use crate::{cpu, gpu};

/// The share of the call that goes to counting. Sorting the pairs takes the rest.
const COUNTING: f64 = 0.8;

/// The maps may have any number of axes.
pub fn table(call: &Call, maps: [View; 2], options: &OverlapsOptions) -> Result<Table> {
    maps[1].ensure_shape(maps[0].shape(), "pred has shape")?;
    let (ignored, stage) = (options.selection().ignored()?, call.progress.stage());
    let mut overlaps = match &call.backend(&[&maps[0], &maps[1]])? {
        _ if maps[0].is_empty() => Vec::new(),
        Backend::Cpu(workers) => by_volume(stage.part(0.0, COUNTING), maps, &|stage, maps| {
            cpu::distances::overlaps::count(workers.reporting_to(stage), maps)
        })?,
        Backend::Gpu(session) => {
            let staged = [session.input(&maps[0])?, session.input(&maps[1])?];
            by_volume(stage.part(0.0, COUNTING), staged.each_ref().map(gpu::Input::view), &|stage, maps| {
                stage.report(0.0)?;
                gpu::distances::overlaps::count(session, maps, 0)
            })?
        }
    };
    overlaps.retain(|overlap| ignored.binary_search(&overlap.labels[1]).is_err());
    let overlaps = merged(stage.part(COUNTING, 1.0), overlaps)?;

    let mut table = Table::new(overlaps.len());
    table.add_ints("pred_label", Role::Key, overlaps.iter().map(|overlap| overlap.labels[0]))?;
    table.add_ints("ref_label", Role::Key, overlaps.iter().map(|overlap| overlap.labels[1]))?;
    table.add_ints("count", Role::Score, overlaps.iter().map(|overlap| overlap.count as i64))?;
    Ok(table)
}

/// What `count` gives for each 3D part of the maps.
fn by_volume(
    stage: Stage,
    maps: [View; 2],
    count: &impl Fn(Stage, [View; 2]) -> Result<Vec<Overlap>>,
) -> Result<Vec<Overlap>> {
    let shape = maps[0].shape();
    if shape.len() <= 3 {
        return count(stage, maps.map(|map| map.with_rank(3)));
    }
    // Cutting across the shortest axis gives the fewest parts.
    let axis = (0..shape.len()).min_by_key(|&axis| shape[axis]).unwrap_or(0);
    let part = |at: usize| by_volume(stage.items(at, at + 1, shape[axis]), maps.map(|map| map.index(axis, at)), count);
    alloc::collect(alloc::try_collect((0..shape[axis]).map(part))?.into_iter().flatten())
}
