//! The stored form of a summary or a case, as docs/summary-format.md lays it out. Every later version must read it.

use std::sync::Arc;

use super::bytes::{Reader, Writer, check, invalid};
use super::{Histogram, MOST_POOLED, Record, Sketch, Summary, sketch_format};
use crate::model::labels::components::Component;
use crate::model::stats::blocks::{COUNT, MIN, NAN_COUNT};
use crate::model::stats::{Blocks, Bounds, Geometry, Region};
use crate::model::{Result, Spacing, alloc, percentile};
use crate::{ensure, error};

/// The format that is written. Format 1 differs in its pooled cells alone.
const VERSION: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Summary,
    Case,
}

impl Kind {
    fn magic_and_name(self) -> (&'static [u8; 8], &'static str) {
        match self {
            Self::Summary => (b"MEDVOXSM", "summary"),
            Self::Case => (b"MEDVOXCS", "case"),
        }
    }
}

/// The same cases give the same bytes in whatever order they were added.
pub fn encode(summary: &Summary, kind: Kind) -> Result<Vec<u8>> {
    let mut out = Writer::default();
    out.bytes(kind.magic_and_name().0)?;
    out.bytes(&VERSION.to_le_bytes())?;
    out.count(summary.percentiles.len())?;
    out.floats(&summary.percentiles)?;
    let mut records = alloc::try_collect(summary.records.iter().map(|record| encode_record(record)))?;
    records.sort_unstable();
    out.count(records.len())?;
    records.into_iter().try_for_each(|record| out.bytes(&record))?;
    out.count(summary.sketches.len())?;
    summary.sketches.iter().try_for_each(|sketch| sketch_format::encode(&mut out, sketch))?;
    out.count(summary.histograms.len())?;
    for Histogram { range, single, cases, counts } in &summary.histograms {
        out.floats(range)?;
        out.integers([u64::from(*single), *cases, counts.len() as u64].into_iter().chain(counts.iter().copied()))?;
    }
    out.bytes(&crc32fast::hash(&out.0).to_le_bytes())?;
    Ok(out.0)
}

pub fn decode(bytes: &[u8], kind: Kind) -> Result<Summary> {
    let (magic, name) = kind.magic_and_name();
    let rest = bytes.strip_prefix(magic).ok_or_else(|| error!(Format, "bytes does not hold a medvox {name}"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(|| invalid("its length"))?;
    let version = u32::from_le_bytes(*version);
    let is_known = (1..=VERSION).contains(&version);
    ensure!(is_known, Format, "bytes has format {version}, but this medvox reads only formats 1 to {VERSION}");
    let (body, checksum) = rest.split_last_chunk().ok_or_else(|| invalid("its length"))?;
    check(crc32fast::hash(&bytes[..bytes.len() - 4]) == u32::from_le_bytes(*checksum), "its checksum")?;

    let input = &mut Reader(body);
    let percentiles = input.list(8, Reader::float)?;
    percentile::validate(&percentiles).map_err(|_| invalid("a percentile"))?;
    let records = input.list(64, |input| decode_record(input, percentiles.len()).map(Arc::new))?;
    let sketches = input.list(4, if version == 1 { sketch_format::decode_format_1 } else { sketch_format::decode })?;
    let histograms = input.list(20, decode_histogram)?;
    check(input.0.is_empty(), "its length")?;
    check(kind == Kind::Summary || records.len() == 1, "the number of cases")?;
    let summary = Summary { percentiles, records, sketches, histograms };
    check_agreement(&summary).map(|()| summary)
}

/// What `Summary::merge` keeps true of the parts together.
fn check_agreement(summary: &Summary) -> Result<()> {
    let Summary { percentiles, records, sketches, histograms } = summary;
    check(!records.is_empty() || percentiles.is_empty(), "the number of percentiles")?;
    let axes = |record: &Record| record.geometry.spacing.axes();
    check(records.iter().all(|record| axes(record) == axes(&records[0])), "the number of axes")?;
    let labelled = records.iter().map(|record| record.foreground.rows().len()).max().unwrap_or(0);
    check(sketches.len() == labelled && histograms.len() <= summary.channels(), "the number of channels")?;
    check(histograms.iter().all(|histogram| histogram.cases <= records.len() as u64), "a histogram")?;
    let mut totals = alloc::zeroed::<[u128; 2]>(labelled)?;
    for record in records {
        for (total, block) in totals.iter_mut().zip(record.foreground.rows()) {
            *total = [total[0] + block[COUNT] as u128, total[1] + block[NAN_COUNT] as u128];
        }
    }
    let pooled =
        sketches.iter().map(|Sketch { extent, .. }| [extent.ordered() + extent.nan, extent.nan].map(u128::from));
    check(pooled.eq(totals), "a pooled count")
}

fn encode_record(record: &Record) -> Result<Vec<u8>> {
    let (mut out, geometry) = (Writer::default(), &record.geometry);
    let axes = geometry.axes();
    out.integers([axes.len(), geometry.channels].iter().chain(&geometry.shape[axes.clone()]).map(|&n| n as u64))?;
    out.floats(&geometry.spacing.steps()[axes])?;
    out.integers([record.propagate_nan, record.has_labels(), record.has_components].map(u64::from))?;
    let corners = |bounds: Bounds| bounds.start.into_iter().chain(bounds.stop).map(u64::from);
    out.integers(record.crop_boxes.iter().copied().flat_map(corners))?;
    out.count(record.regions.len())?;
    for region in &record.regions {
        out.integers([region.label as u64, region.count].into_iter().chain(region.sums).chain(corners(region.bounds)))?;
    }
    out.count(record.components.len())?;
    for part in &record.components {
        out.integers([part.label as u64, part.count, part.first].into_iter().chain(part.start).chain(part.stop))?;
    }
    for block in [&record.crop, &record.foreground, &record.labels].into_iter().flat_map(Blocks::rows) {
        out.integers([block[COUNT] as u64, block[NAN_COUNT] as u64])?;
        out.floats(&block[MIN..])?;
    }
    Ok(out.0)
}

fn decode_record(input: &mut Reader, percentiles: usize) -> Result<Record> {
    let length = |input: &mut Reader| input.integer("a length", 0..=u32::MAX.into()).map(|length| length as usize);
    let (axes, channels) = (input.integer("the number of axes", 2..=3)? as usize, length(input)?);
    let (shape, steps) = (input.items(axes, 1, length)?, input.items(axes, 8, Reader::float)?);
    let geometry = Spacing::new(axes, Some(&steps)).and_then(|spacing| Geometry::new(channels, &shape, spacing));
    let geometry = geometry.map_err(|_| invalid("a case's geometry"))?;
    let (propagate_nan, has_labels, has_components) =
        (input.flag("a flag")?, input.flag("a flag")?, input.flag("a flag")?);
    let any = |input: &mut Reader| input.integer("an integer", 0..=u64::MAX);
    let count = |input: &mut Reader| input.integer("a count of voxels", 1..=geometry.voxels());
    let crop_boxes = input.items(channels, 6, |input| decode_bounds(input, &geometry))?;
    let regions = input.list(11, |input| {
        let (label, count, sums) = (any(input)? as i64, count(input)?, [any(input)?, any(input)?, any(input)?]);
        Ok(Region { label, count, sums, bounds: decode_bounds(input, &geometry)? })
    })?;
    check(regions.is_sorted_by(|a, b| a.label < b.label) && (has_labels || regions.is_empty()), "a list of labels")?;
    let components = input.list(9, |input| {
        let (label, count, first) = (any(input)? as i64, count(input)?, any(input)?);
        let Bounds { start, stop } = decode_bounds(input, &geometry)?;
        Ok(Component { label, count, first, start: start.map(u64::from), stop: stop.map(u64::from) })
    })?;
    let mut blocks = |rows| decode_blocks(input, rows, percentiles, geometry.voxels());
    let (crop, foreground) = (blocks(channels)?, blocks(if has_labels { channels } else { 0 })?);
    let labels = blocks(regions.len().saturating_mul(channels))?;
    let record =
        Record { geometry, propagate_nan, has_components, crop_boxes, crop, foreground, regions, labels, components };
    let placed = |part: &Component| has_components && record.region_of(part.label).is_some();
    check(record.components.iter().all(placed), "a component").map(|()| record)
}

fn decode_bounds(input: &mut Reader, geometry: &Geometry) -> Result<Bounds> {
    let mut corners = [0; 6];
    for i in 0..6 {
        let least = if i < 3 { 0 } else { corners[i - 3] };
        corners[i] = input.integer("a box", u64::from(least)..=geometry.shape[i % 3] as u64)? as u32;
    }
    Ok(bytemuck::cast(corners))
}

fn decode_blocks(input: &mut Reader, rows: usize, percentiles: usize, voxels: u64) -> Result<Blocks> {
    input.ensure_room(rows, 8 * (5 + percentiles))?;
    let mut blocks = Blocks::new(rows, percentiles)?;
    for row in 0..rows {
        let (block, count) = (blocks.row_mut(row), input.integer("a count of voxels", 0..=voxels)?);
        (block[COUNT], block[NAN_COUNT]) = (count as f64, input.integer("a count of NaN", 0..=count)? as f64);
        block[MIN..].iter_mut().try_for_each(|figure| input.float().map(|value| *figure = value))?;
    }
    Ok(blocks)
}

fn decode_histogram(input: &mut Reader) -> Result<Histogram> {
    let (range, single) = ([input.float()?, input.float()?], input.flag("a flag")?);
    let (cases, mut total) = (input.integer("a count of cases", 1..=u64::MAX)?, 0);
    let counts =
        input.list(1, |input| input.integer("a bin's count", 0..=MOST_POOLED - total).inspect(|n| total += n))?;
    Histogram::validate(counts.len() as i64, range).map_err(|_| invalid("a histogram"))?;
    Ok(Histogram { range, single, cases, counts })
}
