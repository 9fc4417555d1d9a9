//! Putting patches back together: blended into an output, or written over an image.

use super::patch::{batch, ensure_same_type};
use crate::model::options::{self, StitchOptions, WriteBackOptions};
use crate::model::patches::fill::Fill;
use crate::model::patches::grid::Grid;
use crate::model::patches::patch::{row_order, size_of_view, stack_order};
use crate::model::patches::stitch::{Blend, Stitch};
use crate::model::{DType, Result, View, ViewMut};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

pub fn stitch(call: &Call, grid: &Grid, patches: &View, options: &StitchOptions, out: ViewMut) -> Result<()> {
    let blend = match options.blend {
        options::Blend::Mean => Blend::Mean,
        options::Blend::Gaussian => Blend::Gaussian(options.sigma),
        options::Blend::Crop => Blend::Crop,
    };
    put_together(call, grid, patches, blend, options.fill, options.first, out)
}

pub fn write_back(call: &Call, grid: &Grid, patches: &View, options: &WriteBackOptions, image: ViewMut) -> Result<()> {
    put_together(call, grid, patches, Blend::Last, Fill::default(), options.first, image)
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
    let (batch, dtype) = (batch(grid, &out.view(), patches, first)?, out.view().dtype());
    if let Blend::Gaussian(sigma) = blend {
        ensure!(sigma > 0.0 && sigma.is_finite(), Argument, "sigma is {sigma}, but must be finite and above 0");
    }
    match blend {
        Blend::Crop | Blend::Last => ensure_same_type(patches, &out.view())?,
        _ => ensure!(
            matches!(dtype, DType::F32 | DType::F64),
            Type,
            "out has type {}, but must be float32 or float64",
            dtype.name()
        ),
    }
    let (patches, out) = (patches.with_rank(5).permuted(&stack_order(patches.rank())), out.with_rank(4));
    let stitch = Stitch { grid, batch, blend, order: row_order(&out.view()), fill: fill.bits(dtype)? };
    put_batch(&call.backend(&[&patches, &out.view()])?, &stitch, &patches, out)
}

fn put_batch(backend: &Backend, stitch: &Stitch, patches: &View, mut out: ViewMut) -> Result<()> {
    let patch = size_of_view(patches);
    let Some(region) = stitch.region(size_of_view(&out.view()), patch) else { return Ok(()) };
    if let Backend::Cpu(workers) = backend
        && stitch.is_scattered(&region, patch)
    {
        return stitch.batch.clone().enumerate().try_for_each(|(slot, position)| {
            let workers = workers.reporting_to(workers.progress.items(slot, slot + 1, stitch.batch.len()));
            let alone = Stitch { batch: position..position + 1, ..*stitch };
            put_batch(&Backend::Cpu(workers), &alone, &patches.slice(0, slot..slot + 1), out.reborrow())
        });
    }
    let out = region.iter().enumerate().fold(out, |out, (axis, range)| out.slice(axis, range.clone()));
    match backend {
        Backend::Cpu(workers) => cpu::patches::stitch::stitch(*workers, stitch, patches, &region, out),
        Backend::Gpu(session) => gpu::patches::stitch(session, stitch, patches, &region, out),
    }
}
