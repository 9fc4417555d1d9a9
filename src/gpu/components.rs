//! Connected components by union-find over runs. `cuda/components.cuh` describes the data.
//!
//! The scratch memory is 3 bits for each voxel, 8 bytes for each run and a record for each component. The host waits
//! for the number of runs, for the number of components, and for the records, which it sorts.

use bytemuck::NoUninit;

use super::{Ptr, Session, Volume, ensure_labels, scan};
use crate::model::components::{Component, Options, Walk, ensure_map_holds};
use crate::model::{Result, View, ViewMut};

const WORD_BITS: usize = 64;
/// The voxels that a thread marks at once.
const GROUP: usize = 16;
const RUNS: &str = "components_runs";
const GATHER: &str = "components_gather";

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Walked {
    volume: Volume,
    dense: i64,
}

impl Walked {
    fn new(view: &View, walk: &Walk) -> Self {
        let view = view.permuted(&walk.order);
        let (shape, strides) = (view.shape(), view.strides());
        let packed = [shape[1] * shape[2], shape[2], 1];
        let dense = (0..3).all(|axis| shape[axis] == 1 || strides[axis] == packed[axis] as isize);
        Self { volume: Volume::of(&view), dense: dense.into() }
    }
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Runs {
    labels: Walked,
    voxels: i64,
    starts: Ptr<u64>,
    inside: Ptr<u64>,
    before: Ptr<u64>,
    bad: Ptr<u64>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct MarkParams {
    runs: Runs,
    skips: i64,
    skipped: [i64; 2],
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct JoinParams {
    runs: Runs,
    links: Ptr<u64>,
    run_count: i64,
    steps: i64,
    slots: Ptr<u64>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct GatherParams {
    runs: Runs,
    links: Ptr<u64>,
    components: Ptr<Component>,
    component_count: i64,
    weights: [u64; 3],
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct PaintParams {
    runs: Runs,
    links: Ptr<u64>,
    map: Walked,
    numbers: Ptr<u64>,
}

/// The components of a 3D array that is not empty, in the order of their first voxels.
pub fn find(session: &Session, labels: &View, options: &Options, map: Option<ViewMut>) -> Result<Vec<Component>> {
    let staged = session.input(labels)?;
    let map = map.map(|map| session.output(map)).transpose()?;
    let walk = Walk::new(labels.shape(), staged.view().memory_order());
    let words = labels.len().div_ceil(WORD_BITS);
    let (starts, inside, before) = (session.uninit(words)?, session.uninit(words)?, session.uninit(words)?);
    let (bad, slots) = (session.zeroed(1)?, session.zeroed(1)?);
    let runs = Runs {
        labels: Walked::new(&staged.view(), &walk),
        voxels: labels.len() as i64,
        starts: starts.ptr(),
        inside: inside.ptr(),
        before: before.ptr(),
        bad: bad.ptr(),
    };

    let skipped = options.skipped();
    let mark = MarkParams { runs, skips: skipped.is_some().into(), skipped: skipped.unwrap_or_default() };
    session.launch_named_for(RUNS, "mark_runs", words * (WORD_BITS / GROUP), &mark)?;
    session.launch_named_for(RUNS, "count_runs", words, &mark)?;
    let (total, bad_bits) = session.download((&scan::exclusive_sum(session, &before)?, &bad))?;
    ensure_labels(labels, bad_bits[0])?;
    let run_count = total[0] as usize;

    let forest = session.zeroed(run_count)?;
    let (links, steps) = (forest.ptr(), options.connectivity as i64);
    let join = JoinParams { runs, links, run_count: run_count as i64, steps, slots: slots.ptr() };
    session.launch_named_for(RUNS, "join_runs", words, &join)?;
    session.launch_named_for(RUNS, "assign_slots", run_count, &join)?;
    let count = session.download(&slots)?[0] as usize;

    let records = session.uninit(count)?;
    let gather =
        GatherParams { runs, links, components: records.ptr(), component_count: count as i64, weights: walk.weights };
    session.launch_named_for(GATHER, "clear_components", count, &gather)?;
    session.launch_named_for(GATHER, "gather_components", words, &gather)?;
    let mut components = session.download(&records)?;
    let numbers = walk.finish(&mut components)?;

    if let Some(map) = map {
        ensure_map_holds(&map.view(), count)?;
        let numbers = session.upload(&numbers)?;
        let paint = PaintParams { runs, links, map: Walked::new(&map.view(), &walk), numbers: numbers.ptr() };
        session.launch_named_for(GATHER, "paint_components", labels.len(), &paint)?;
        map.finish()?;
    }
    Ok(components)
}
