//! The columns of the table of shapes.

use super::Structure;
use crate::model::options::LabelShapesOptions;
use crate::model::stats::Geometry;
use crate::model::stats::shapes::Shape;
use crate::model::{Result, Role, Stage, Table};

pub(super) fn table(
    stage: Stage,
    geometry: &Geometry,
    options: &LabelShapesOptions,
    rows: &[Structure],
) -> Result<Table> {
    let mut table = Table::new(rows.len());
    options.selection().add_keys(&mut table, rows.iter().map(|row| row.id))?;
    if options.components {
        table.add_ints("component", Role::Key, rows.iter().map(|row| row.component))?;
    }
    table.add_ints("count", Role::Score, rows.iter().map(|row| row.sums.count as i64))?;
    let mut add = |name: &str, value: &dyn Fn(&Structure, &Shape) -> f64| {
        stage.report_if_due(0.5)?;
        table.add_floats(name, Role::Score, rows.iter().map(|row| value(row, &row.shape)))
    };
    add("volume", &|row, _| geometry.volume(row.sums.count))?;
    add("mesh_volume", &|_, shape| shape.mesh_volume)?;
    add("area", &|_, shape| shape.area)?;
    add("sphericity", &|_, shape| shape.sphericity)?;
    for (place, name) in ["axis_major", "axis_minor", "axis_least"].into_iter().enumerate() {
        add(name, &|_, shape| shape.axes[place])?;
    }
    add("elongation", &|_, shape| shape.axes[1] / shape.axes[0])?;
    add("flatness", &|_, shape| shape.axes[2] / shape.axes[0])?;
    if options.diameter {
        add("diameter", &|row, _| row.diameters[0])?;
    }
    if options.slice_axis.is_some() {
        add("slice_diameter", &|row, _| row.diameters[1])?;
    }
    geometry.add_bounds(&mut table, rows.iter().map(|row| row.sums.bounds()))?;
    geometry.add_centroids(&mut table, rows.iter().map(|row| (row.sums.indices, row.sums.count)))?;
    Ok(table)
}
