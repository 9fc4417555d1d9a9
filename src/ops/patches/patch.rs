//! Extracting and scoring the patches of a grid.

use std::ops::Range;

use crate::model::options::{ExtractOptions, ScoreOptions};
use crate::model::patches::convert::Conversion;
use crate::model::patches::grid::Grid;
use crate::model::patches::pad::Pad;
use crate::model::patches::patch::{Score, Windows, size_of_view, stack_order};
use crate::model::{DType, Result, Stage, View, ViewMut, alloc};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

/// The shape of one patch of `image`, with its channel axis if it has one.
pub fn patch_shape(grid: &Grid, image: &View) -> Result<Vec<usize>> {
    let channels = image.shape().strip_suffix(grid.shape()).filter(|channels| channels.len() <= 1);
    ensure!(
        channels.is_some(),
        Shape,
        "{} has shape {:?}, but the grid is for {:?}, with or without a channel axis in front",
        image.name(),
        image.shape(),
        grid.shape()
    );
    Ok([channels.unwrap_or_default(), grid.patch()].concat())
}

/// The part of the grid that `patches` stands for: all of it, or as many as it holds from `first`.
pub(super) fn batch(grid: &Grid, image: &View, patches: &View, first: Option<usize>) -> Result<Range<usize>> {
    let count = first.and(patches.shape().first().copied()).unwrap_or(grid.count());
    let because = format!("the grid and {} call for", image.name());
    patches.ensure_shape(&[&[count], &patch_shape(grid, image)?[..]].concat(), &because)?;
    grid.range(first.unwrap_or(0), count)
}

pub fn ensure_same_type(input: &View, output: &View) -> Result<()> {
    let (given, wanted) = (output.dtype().name(), input.dtype().name());
    ensure!(given == wanted, Type, "{} has type {given}, but {} has {wanted}", output.name(), input.name());
    Ok(())
}

pub(super) fn ensure_voxels(image: &View, pad: Pad) -> Result<()> {
    let (name, shape) = (image.name(), image.shape());
    ensure!(
        pad == Pad::Constant || !image.is_empty(),
        Shape,
        "{name} has the empty shape {shape:?}: only a constant can pad it"
    );
    Ok(())
}

/// `image` has four axes, and `out` five.
pub(super) fn read_windows(backend: &Backend, image: &View, windows: &Windows, out: ViewMut) -> Result<()> {
    match backend {
        Backend::Cpu(workers) => cpu::patches::extract::extract(*workers, image, windows, out),
        Backend::Gpu(session) => gpu::patches::extract(session, image, windows, out),
    }
}

/// Copies between views of one shape and type that are not empty, and have at most four axes.
pub fn copy<'a>(backend: &Backend<'a>, stage: Stage<'a>, from: &View, to: ViewMut) -> Result<()> {
    let (from, start) = (from.with_rank(4), &|_| Some([0; 4]));
    let whole = Windows { count: 1, size: size_of_view(&from), start, grid: None, pad: Pad::Constant, fill: 0 };
    match backend {
        Backend::Cpu(workers) => {
            read_windows(&Backend::Cpu(workers.reporting_to(stage)), &from, &whole, to.with_rank(5))
        }
        Backend::Gpu(_) => read_windows(backend, &from, &whole, to.with_rank(5)),
    }
}

pub fn extract(call: &Call, grid: &Grid, image: &View, options: &ExtractOptions, out: ViewMut) -> Result<()> {
    let pad = Pad::of(options.pad)?;
    let batch = batch(grid, image, &out.view(), options.first)?;
    if !options.convert {
        ensure_same_type(image, &out.view())?;
    }
    let conversion = Conversion::new(options, &image.with_rank(4), grid.channel_axis(), &out.view())?;
    let fill = options.fill.bits(out.view().dtype())?;
    let backend = call.backend(&[image, &out.view()])?;
    if out.view().is_empty() {
        return Ok(());
    }
    ensure_voxels(image, pad)?;
    let out = out.with_rank(5).permuted(&stack_order(image.rank() + 1));
    let start = &|window| grid.start(batch.start + window);
    let size = size_of_view(&out.view());
    let windows = Windows { count: batch.len(), size, start, grid: Some((grid, batch.start)), pad, fill };
    let image = image.with_rank(4);
    match (&backend, &conversion) {
        (_, None) => read_windows(&backend, &image, &windows, out),
        (Backend::Cpu(workers), Some(steps)) => cpu::patches::convert::extract(*workers, &image, &windows, steps, out),
        (Backend::Gpu(session), Some(steps)) => gpu::patches::convert(session, &image, &windows, steps, out),
    }
}

pub fn score(call: &Call, grid: &Grid, image: &View, options: &ScoreOptions, scores: &mut [f64]) -> Result<()> {
    let (score, pad) = (options.score, Pad::of(options.pad)?);
    let (shape, count) = (patch_shape(grid, image)?, grid.count());
    ensure!(scores.len() == count, Shape, "scores has room for {}, but the grid has {count} patches", scores.len());
    let (pad, fill) = if score == Score::Sum { (pad, options.fill.bits(image.dtype())?) } else { (Pad::Constant, 0) };
    let backend = call.backend(&[image])?;
    if alloc::product("patch", &shape)? == 0 || count == 0 {
        scores.fill(0.0);
        return Ok(());
    }
    ensure_voxels(image, pad)?;
    let mut size = [1; 4];
    size[4 - shape.len()..].copy_from_slice(&shape);
    let image = image.with_rank(4);
    let windows = Windows { count, size, start: &|window| grid.start(window), grid: Some((grid, 0)), pad, fill };
    // The sum of bools is the count of those that are not 0.
    let counted = if image.dtype() == DType::Bool { Score::Foreground } else { score };
    let totals = match backend {
        Backend::Cpu(workers) => cpu::patches::score::totals(workers, &image, &windows, counted)?,
        Backend::Gpu(session) => gpu::patches::totals(&session, &image, &windows, counted)?,
    };
    score.finish(&totals, size, scores);
    Ok(())
}
