//! Connected components of every label at once.

use crate::model::labels::components::{Component, Options, ensure_map_holds};
use crate::model::options::ComponentsOptions;
use crate::model::{Result, Role, Spacing, Stage, Table, View, ViewMut};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

/// One row for each component, and each voxel's component number in `map`.
pub fn table(
    call: &Call,
    labels: &View,
    spacing: &Spacing,
    options: &ComponentsOptions,
    map: Option<ViewMut>,
) -> Result<Table> {
    let (axes, shape) = (spacing.axes(), labels.shape());
    let options = &Options::new(axes, options.connectivity, options.background, options.selection())?;
    ensure!(shape.len() == axes, Shape, "{} has shape {shape:?}, but spatial_axes is {axes}", labels.name());
    let backend = match map.as_ref().map(ViewMut::view) {
        Some(map) => {
            map.ensure_shape(shape, "labels has shape")?;
            ensure_map_holds(&map, 0)?;
            call.backend(&[labels, &map])?
        }
        None => call.backend(&[labels])?,
    };
    let stage = call.progress.stage();
    let components = find(&backend, stage.part(0.0, 0.9), labels, options, map)?;

    let mut table = Table::new(components.len());
    let rows = || stage.report_if_due(0.9).map(|()| components.iter());
    table.add_ints("label", Role::Key, rows()?.map(|row| row.label))?;
    table.add_ints("component", Role::Key, 1..=components.len() as i64)?;
    table.add_ints("count", Role::Score, rows()?.map(|row| row.count as i64))?;
    table.add_floats("volume", Role::Score, rows()?.map(|row| row.count as f64 * spacing.voxel_volume()))?;
    for axis in 0..axes {
        table.add_ints(&format!("start_{axis}"), Role::Index, rows()?.map(|row| row.start[3 - axes + axis] as i64))?;
    }
    for axis in 0..axes {
        table.add_ints(&format!("stop_{axis}"), Role::Score, rows()?.map(|row| row.stop[3 - axes + axis] as i64))?;
    }
    Ok(table)
}

/// The components of a 2D or 3D label map, in the order of their first voxels. `map` has the shape of `labels`.
pub fn find<'a>(
    backend: &Backend<'a>,
    stage: Stage<'a>,
    labels: &View,
    options: &Options,
    map: Option<ViewMut>,
) -> Result<Vec<Component>> {
    if labels.is_empty() {
        return Ok(Vec::new());
    }
    let (labels, map) = (labels.with_rank(3), map.map(|map| map.with_rank(3)));
    match backend {
        Backend::Cpu(workers) => cpu::labels::components::find(workers.reporting_to(stage), &labels, options, map),
        Backend::Gpu(session) => gpu::labels::components::find(session, stage, &labels, options, map, 0),
    }
}
