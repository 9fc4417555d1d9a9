//! Removing components from a label map, and filling its holes.

use crate::model::labels::clean_up::{CleanUp, Rule};
use crate::model::labels::components::Connectivity;
use crate::model::labels::selection::ascending;
use crate::model::options::CleanUpOptions;
use crate::model::{Result, Spacing, View, ViewMut};
use crate::ops::patches::patch::{copy, ensure_same_type};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

/// A label map and its place for the result.
pub struct Maps<'a> {
    /// `None` if `out` holds it.
    pub segmentation: Option<View<'a>>,
    pub out: ViewMut<'a>,
}

pub fn keep_largest(call: &Call, maps: Maps, axes: usize, count: usize, options: &CleanUpOptions) -> Result<()> {
    ensure!(count > 0, Argument, "count is 0, but must be at least 1");
    clean(call, maps, axes, Rule::KeepLargest(count), options)
}

pub fn remove_small(
    call: &Call,
    maps: Maps,
    spacing: &Spacing,
    min_volume: f64,
    options: &CleanUpOptions,
) -> Result<()> {
    ensure!(min_volume >= 0.0, Argument, "min_volume is {min_volume}, but must be at least 0");
    clean(call, maps, spacing.axes(), Rule::RemoveSmall { min_volume, voxel_volume: spacing.voxel_volume() }, options)
}

pub fn fill_holes(call: &Call, maps: Maps, axes: usize, options: &CleanUpOptions) -> Result<()> {
    clean(call, maps, axes, Rule::FillHoles, options)
}

fn clean(
    call: &Call,
    Maps { segmentation, mut out }: Maps,
    axes: usize,
    rule: Rule,
    options: &CleanUpOptions,
) -> Result<()> {
    let (shape, dtype) = (segmentation.unwrap_or(out.view()).shape().to_vec(), out.view().dtype());
    ensure!(shape.len() == axes, Shape, "segmentation has shape {shape:?}, but spatial_axes is {axes}");
    let fits = shape.iter().all(|&length| length <= i32::MAX as usize);
    ensure!(fits, Overflow, "segmentation has shape {shape:?}, and the limit for an axis is 2^31 - 1");
    out.view().ensure_shape(&shape, "segmentation has shape")?;
    segmentation.map_or(Ok(()), |given| ensure_same_type(&given, &out.view()))?;
    let connectivity = match (rule, options.connectivity) {
        (Rule::FillHoles, 0) => Connectivity::Face,
        (_, neighbours) => Connectivity::new(axes, neighbours)?,
    };
    let labels = options.selection().ids.map(|ids| ascending(ids.iter().copied())).transpose()?;
    let clean_up = CleanUp { rule, connectivity, labels: labels.as_deref(), shape: &shape, dtype };
    let (backend, stage) = (call.backend(&[&segmentation.unwrap_or(out.view()), &out.view()])?, call.progress.stage());
    if shape.contains(&0) {
        return Ok(());
    }
    segmentation.map_or(Ok(()), |given| copy(&backend, stage.part(0.0, 0.3), &given, out.reborrow()))?;
    let map = out.with_rank(3).named("segmentation");
    match &backend {
        Backend::Cpu(workers) => cpu::labels::clean_up::clean(workers.stage(0.3, 1.0), &clean_up, map),
        Backend::Gpu(session) => gpu::labels::clean_up::clean(session, stage.part(0.3, 1.0), &clean_up, map),
    }
}
