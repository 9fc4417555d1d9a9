//! Connected components by union-find over runs, with no label image.
//!
//! Each row is cut into runs (`labels::runs`), and each run is joined to the earlier runs that it touches (`sweep`, `forest`).
//! Only the cutting reads voxels, 64 at a time. If a map is wanted, a second sweep writes it (`paint`).
//!
//! Each thread sweeps a slab of planes into components of its own. A slab also reads the plane before it, which names
//! the components that continue across the cut.

mod forest;
mod numbering;
mod paint;
mod sweep;

use self::forest::Forest;
pub use self::numbering::number;
use self::paint::Painter;
use self::sweep::{Parts, Seams, sweep};
use crate::cpu::Workers;
use crate::cpu::threads::ranges;
use crate::model::labels::components::{Component, Options, Walk, ensure_map_holds};
use crate::model::{Result, Stage, View, ViewMut, alloc};

/// Bounds the share of planes that are read twice.
const LEAST_PLANES: usize = 8;
/// The voxels of a slab: enough to pay for waking a thread, and few enough to answer a cancellation soon.
const SLAB_VOXELS: [usize; 2] = [1 << 17, 1 << 22];
const SLABS_PER_THREAD: usize = 6;

struct Slab {
    components: Vec<Component>,
    /// The position of a component: for each part if a map is painted, and for each segment if those are numbered.
    positions: Vec<usize>,
    /// As positions of components.
    seams: Seams,
    /// How many components the earlier slabs have.
    offset: usize,
}

/// The components of a 3D host array that is not empty, in the order of their first voxels.
pub fn find(workers: Workers, labels: &View, options: &Options, map: Option<ViewMut>) -> Result<Vec<Component>> {
    let (walk, thickness) = plan(labels, workers.threads());
    let labels = &labels.permuted(&walk.order);
    let (cuts, painting) = (ranges(labels.shape()[0], thickness), map.is_some());
    // Each thread holds two planes of runs. With two slabs for each, those stay small beside the input.
    let workers = workers.at_most(cuts.len().div_ceil(2));

    let finding = workers.stage(0.0, if painting { 0.5 } else { 1.0 });
    let (sweeping, joining) = (finding.stage(0.0, 0.8), finding.progress.part(0.8, 1.0));
    let mut slabs = sweeping.map_with(cuts.clone(), scratch, |(planes, spare): &mut (_, Vec<_>), cut| {
        spare.clear();
        let mut forest = Forest::new(std::mem::take(spare), walk.weights)?;
        let mut seams = sweep(labels, cut, options, planes, &mut forest)?;
        let positions;
        (*spare, positions) = forest.resolve();
        // The copy has no room left over from the parts, and the next slab needs no fresh pages for them.
        let components = alloc::copied(spare)?;
        seams.before.iter_mut().chain(&mut seams.last).for_each(|part| *part = positions[*part]);
        Ok(Slab { components, positions: if painting { positions } else { Vec::new() }, seams, offset: 0 })
    })?;
    joining.report(0.0)?;
    let (mut components, positions) = join(joining.part(0.0, 0.5), &mut slabs, &walk)?;
    let positions = if painting { positions } else { Vec::new() };
    let numbers = walk.finish(joining.part(0.5, 1.0), &mut components)?;

    if let Some(map) = map {
        ensure_map_holds(&map.view(), components.len())?;
        let jobs = map.permuted(&walk.order).chunks(0, thickness).zip(cuts).zip(&slabs);
        workers.stage(0.5, 1.0).fold(jobs, scratch, |planes, (((first_plane, map), cut), slab)| {
            let numbers = slab.positions.iter().map(|&position| numbers[positions[slab.offset + position]] as usize);
            let mut painter = Painter::new(map, first_plane, numbers);
            sweep(labels, cut, options, planes, &mut painter)?;
            painter.finish();
            Ok(())
        })?;
    }
    Ok(components)
}

fn scratch<T: Default>() -> Result<T> {
    Ok(T::default())
}

/// The walk, and how many of its planes make a slab.
fn plan(labels: &View, threads: usize) -> (Walk, usize) {
    let (shape, mut order) = (labels.shape(), labels.memory_order::<3>());
    // A thin volume is cut across its rows. So is a 2D array, whose planes are then single rows.
    if shape[order[0]] < (LEAST_PLANES * threads).min(shape[order[1]]) {
        order.swap(0, 1);
    }
    let [least, most] = SLAB_VOXELS.map(|voxels| voxels.div_ceil(shape[order[1]] * shape[order[2]]));
    let thickness = shape[order[0]].div_ceil(SLABS_PER_THREAD * threads).clamp(least, most);
    (Walk::new(shape, order), thickness.max(LEAST_PLANES))
}

/// Takes the slabs' components and joins them across the cuts. Returns what `Forest::resolve` does.
fn join(stage: Stage, slabs: &mut [Slab], walk: &Walk) -> Result<(Vec<Component>, Vec<usize>)> {
    let mut parts = alloc::with_capacity(slabs.iter().map(|slab| slab.components.len()).sum())?;
    for slab in slabs.iter_mut() {
        slab.offset = parts.len();
        parts.extend(std::mem::take(&mut slab.components));
        stage.report_if_due(0.0)?;
    }
    let mut forest = Forest::new(parts, walk.weights)?;
    for (earlier, later) in slabs.iter().zip(&slabs[1..]) {
        for (a, b) in earlier.seams.last.iter().zip(&later.seams.before) {
            forest.join(earlier.offset + a, later.offset + b);
        }
    }
    stage.report_if_due(0.5)?;
    Ok(forest.resolve())
}
