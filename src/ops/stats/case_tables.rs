//! A case as tables.

use crate::error;
use crate::model::stats::summary::{Histogram, Record, Summary};
use crate::model::stats::{Blocks, Bounds, Geometry};
use crate::model::{Result, Role, Table};

/// `case` has one record.
pub fn table(case: &Summary, name: &str) -> Result<Table> {
    let (record, percentiles) = (&*case.records[0], &case.percentiles[..]);
    match name {
        "geometry" => geometry(&record.geometry),
        "crop" => {
            let mut table = by_channel(&record.crop, percentiles)?;
            add_boxes(&record.geometry, &mut table, record.crop_boxes.iter().copied()).map(|()| table)
        }
        "foreground" => by_channel(&record.foreground, percentiles),
        "labels" => labels(record, percentiles),
        "components" => components(record),
        "histogram" => histogram(&case.histograms),
        _ => Err(error!(
            Argument,
            "name is {name:?}, but a case has geometry, crop, foreground, labels, components and histogram"
        )),
    }
}

fn geometry(geometry: &Geometry) -> Result<Table> {
    let mut table = Table::new(1);
    table.add_ints("channels", Role::Score, [geometry.channels as i64])?;
    geometry
        .named("shape")
        .try_for_each(|(name, axis)| table.add_ints(&name, Role::Score, [geometry.shape[axis] as i64]))?;
    geometry
        .named("spacing")
        .try_for_each(|(name, axis)| table.add_floats(&name, Role::Score, [geometry.spacing.steps()[axis]]))?;
    geometry.named("size").try_for_each(|(name, axis)| table.add_floats(&name, Role::Score, [geometry.size(axis)]))?;
    Ok(table)
}

fn by_channel(blocks: &Blocks, percentiles: &[f64]) -> Result<Table> {
    let mut table = Table::new(blocks.rows().len());
    table.add_ints("channel", Role::Index, 0..table.rows() as i64)?;
    blocks.add_columns(&mut table, percentiles).map(|()| table)
}

fn add_boxes(geometry: &Geometry, table: &mut Table, boxes: impl Iterator<Item = Bounds> + Clone) -> Result<()> {
    geometry.add_bounds(table, boxes.clone())?;
    let lengths = |axis| boxes.clone().map(move |bounds| bounds.range(axis).len() as i64);
    geometry.named("shape").try_for_each(|(name, axis)| table.add_ints(&name, Role::Score, lengths(axis)))
}

fn labels(record: &Record, percentiles: &[f64]) -> Result<Table> {
    let mut table = record.geometry.labels(&record.regions, &record.labels, percentiles, &Default::default())?;
    if record.has_components {
        let counts = record.component_counts()?;
        table.add_ints(
            "components",
            Role::Score,
            (0..table.rows()).map(|row| counts[row / record.geometry.channels]),
        )?;
    }
    Ok(table)
}

fn components(Record { components, geometry, .. }: &Record) -> Result<Table> {
    let mut table = Table::new(components.len());
    table.add_ints("label", Role::Key, components.iter().map(|part| part.label))?;
    table.add_ints("component", Role::Key, 1..=components.len() as i64)?;
    table.add_ints("count", Role::Score, components.iter().map(|part| part.count as i64))?;
    table.add_floats("volume", Role::Score, components.iter().map(|part| geometry.volume(part.count)))?;
    let narrow = |corner: [u64; 3]| corner.map(|index| index as u32);
    let boxes = components.iter().map(|part| Bounds { start: narrow(part.start), stop: narrow(part.stop) });
    add_boxes(geometry, &mut table, boxes).map(|()| table)
}

/// One row for each channel and bin.
pub fn histogram(histograms: &[Histogram]) -> Result<Table> {
    let rows = || (0..).zip(histograms).flat_map(|(c, of)| (0..of.counts.len()).map(move |bin| (c, of, bin)));
    let mut table = Table::new(rows().count());
    table.add_ints("channel", Role::Index, rows().map(|(channel, ..)| channel))?;
    table.add_floats("low", Role::Key, rows().map(|(_, of, bin)| of.edge(bin)))?;
    table.add_floats("high", Role::Key, rows().map(|(_, of, bin)| of.edge(bin + 1)))?;
    table.add_ints("count", Role::Score, rows().map(|(_, of, bin)| of.counts[bin] as i64))?;
    Ok(table)
}
