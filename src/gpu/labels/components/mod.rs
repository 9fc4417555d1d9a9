//! Connected components by union-find over runs. `cuda/labels_components.cuh` describes the data.
//!
//! The host waits twice. The first wait tells the number of runs and a bound on the number of components, which size
//! the forest and the records. The second brings the records, which the host sorts.

mod params;

use params::{
    COMPONENT_THREADS, Component, ComponentCounts, ForestParams, MarkParams, PaintParams, Runs, STRIPS_PER_WORD,
    SeedParams,
};

use super::{LabelBits, LabelMap};
use crate::gpu::WARP;
use crate::gpu::{Session, Volume, ensure_labels, scan};
use crate::model::labels::components::{Options, Walk, ensure_map_holds};
use crate::model::{Result, Stage, View, ViewMut};

crate::kernels!("labels_components_runs");
crate::kernels!("labels_components_gather");

/// The components of a 3D array that is not empty, in the order of their first voxels. Their numbers in `map` start
/// after `last_number`.
pub fn find(
    session: &Session,
    stage: Stage,
    labels: &View,
    options: &Options,
    map: Option<ViewMut>,
    last_number: usize,
) -> Result<Vec<Component>> {
    let staged = session.input(labels)?;
    let map = map.map(|map| session.output(map)).transpose()?;
    let walk = Walk::new(labels.shape(), staged.view().memory_order());
    let (bad, counts) = (session.zeroed(1)?, session.zeroed::<ComponentCounts>(1)?);
    let walked = LabelMap::new(&staged.view().permuted(&walk.order), bad.ptr());
    let strips = (walked.strips as usize).next_multiple_of(WARP);
    let words = strips / STRIPS_PER_WORD as usize;
    let (starts, inside, before) = (session.uninit(words)?, session.uninit(words)?, session.uninit(words)?);
    let runs = Runs {
        labels: walked,
        words: words as u64,
        starts: starts.ptr(),
        inside: inside.ptr(),
        before: before.ptr(),
        steps: options.connectivity as i64,
    };

    let to_bits = |skipped: [i64; 2]| skipped.map(|label| LabelBits::new(labels.dtype(), label));
    let skipped = options.skipped().map_or([LabelBits::NONE; 2], to_bits);
    session.launch_for(MARK_RUNS, strips, &MarkParams { runs, skipped })?;
    let total = scan::exclusive_sum(session, &before)?;
    session.launch_for(COUNT_SEEDS, strips, &SeedParams { runs, run_count: total.ptr(), counts: counts.ptr() })?;
    let (total, counted, bad_bits) = session.download((&total, &counts, &bad))?;
    ensure_labels(labels, bad_bits[0])?;

    let run_count = total[0] as usize;
    let (links, records) = (session.zeroed(run_count)?, session.uninit(counted[0].seeds as usize)?);
    let forest = ForestParams {
        runs,
        run_count: total[0],
        links: links.ptr(),
        counts: counts.ptr(),
        components: records.ptr(),
        weights: walk.weights,
    };
    for kernel in [JOIN_RUNS, ASSIGN_SLOTS, GATHER_COMPONENTS] {
        session.launch_for(kernel, run_count, &forest)?;
    }
    let (mut components, counted) = session.download((&records, &counts))?;
    components.truncate(counted[0].components as usize);
    let mut numbers = walk.finish(stage.part(0.5, 1.0), &mut components)?;

    if let Some(map) = map {
        ensure_map_holds(&map.view(), last_number + components.len())?;
        numbers.iter_mut().for_each(|number| *number += last_number as u64);
        let (numbers, walked_map) = (session.upload(&numbers)?, Volume::of(&map.view().permuted(&walk.order)));
        let paint = PaintParams { runs, links: links.ptr(), numbers: numbers.ptr(), map: walked_map };
        session.launch_for(PAINT_COMPONENTS, strips, &paint)?;
        map.finish()?;
    }
    Ok(components)
}
