//! Putting patches back together: blended into an output, or written over an image.

use super::patch::{batch, copy, ensure_same_type};
use crate::model::options::{StitchOptions, WriteBackOptions};
use crate::model::patches::fill::Fill;
use crate::model::patches::grid::Grid;
use crate::model::patches::patch::{row_order, size_of_view, stack_order};
use crate::model::patches::stitch::{Blend, Region, Stitch};
use crate::model::{DType, Result, Stage, View, ViewMut};
use crate::ops::held::Held;
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

pub fn stitch(call: &Call, grid: &Grid, patches: &View, options: &StitchOptions, out: ViewMut) -> Result<()> {
    put_together(call, grid, patches, Blend::of(options.blend, options.sigma)?, options.fill, options.first, out)
}

pub fn write_back(call: &Call, grid: &Grid, patches: &View, options: &WriteBackOptions, image: ViewMut) -> Result<()> {
    put_together(call, grid, patches, Blend::Last, Fill::default(), options.first, image)
}

pub(super) fn ensure_types(blend: Blend, patches: &View, out: &View) -> Result<()> {
    if matches!(blend, Blend::Crop | Blend::Last) {
        return ensure_same_type(patches, out);
    }
    let dtype = out.dtype();
    ensure!(
        matches!(dtype, DType::F32 | DType::F64),
        Type,
        "out has type {}, but must be float32 or float64",
        dtype.name()
    );
    Ok(())
}

/// The table of a blend that has one, unless the `patch` is empty.
pub(super) fn weights<'a>(
    call: &'a Call,
    backend: &Backend<'a>,
    blend: Blend,
    patch: &[usize],
    order: [usize; 4],
) -> Result<Option<Held>> {
    let (Blend::Table(weights), false) = (blend, patch.contains(&0)) else { return Ok(None) };
    let mut size = [1; 4];
    size[4 - patch.len()..].copy_from_slice(patch);
    let mut held = Held::new(backend, "weights", DType::F32, size, order)?;
    // The table is made in C order, so that no layout rounds it differently.
    let table = weights.table(size)?;
    copy(
        backend,
        call.progress.stage().part(0.0, 0.0),
        &View::from_slice("weights", &table, &size)?,
        held.view_mut()?,
    )?;
    Ok(Some(held))
}

/// With five axes, of which the first counts the patches.
pub(super) fn as_stack<'a>(patches: &View<'a>) -> View<'a> {
    patches.with_rank(5).permuted(&stack_order(patches.rank()))
}

/// With `first`, `patches` is a batch, and `out` holds the result of all the grid's patches before it.
fn put_together(
    call: &Call,
    grid: &Grid,
    patches: &View,
    blend: Blend,
    fill: Fill,
    first: Option<usize>,
    out: ViewMut,
) -> Result<()> {
    let batch = batch(grid, &out.view(), patches, first)?;
    ensure_types(blend, patches, &out.view())?;
    let (patches, out) = (as_stack(patches), out.with_rank(4));
    let (order, fill) = (row_order(&out.view()), fill.bits(out.view().dtype())?);
    let backend = call.backend(&[&patches, &out.view()])?;
    // The table goes to a GPU with the other inputs, as scratch.
    let on_host = Backend::Cpu(call.workers());
    let mut table = weights(call, &on_host, blend, if patches.is_empty() { &[0] } else { grid.patch() }, order)?;
    let table = table.as_mut().map(Held::view_mut).transpose()?;
    let (is_fresh, weights) = (batch.start == 0 && blend != Blend::Last, table.as_ref().map(ViewMut::view));
    let stitch = Stitch { grid, batch, is_fresh, blend, weights, order, fill };
    put_batch(&backend, call.progress.stage(), &stitch, &patches, out)
}

/// `out` is the whole output.
pub(super) fn put_batch<'a>(
    backend: &Backend<'a>,
    stage: Stage<'a>,
    stitch: &Stitch,
    patches: &View,
    mut out: ViewMut,
) -> Result<()> {
    let patch = size_of_view(patches);
    let Some(region) = stitch.region(size_of_view(&out.view()), patch) else { return Ok(()) };
    if matches!(backend, Backend::Cpu(_)) && stitch.is_scattered(&region, patch) {
        return stitch.batch.clone().enumerate().try_for_each(|(slot, position)| {
            let stage = stage.items(slot, slot + 1, stitch.batch.len());
            let alone = Stitch { batch: position..position + 1, ..*stitch };
            put_batch(backend, stage, &alone, &patches.slice(0, slot..slot + 1), out.reborrow())
        });
    }
    put_region(backend, stage, stitch, patches, &region, within(out, &region))
}

pub(super) fn within<'a>(view: ViewMut<'a>, region: &Region) -> ViewMut<'a> {
    region.iter().enumerate().fold(view, |view, (axis, range)| view.slice(axis, range.clone()))
}

/// `out` is the part of the output in `region`, which is not empty.
pub(super) fn put_region<'a>(
    backend: &Backend<'a>,
    stage: Stage<'a>,
    stitch: &Stitch,
    patches: &View,
    region: &Region,
    out: ViewMut,
) -> Result<()> {
    match backend {
        Backend::Cpu(workers) => {
            cpu::patches::stitch::stitch(workers.reporting_to(stage), stitch, patches, region, out)
        }
        Backend::Gpu(session) => gpu::patches::stitch(session, stitch, patches, region, out),
    }
}
