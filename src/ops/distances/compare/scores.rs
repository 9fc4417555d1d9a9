//! The columns of a comparison, from what a back end measured.

use super::presence::{ON_BOTH_EMPTY, Presence};
use super::{Comparison, Item};
use crate::model::choice::Choice;
use crate::model::distances::compare::{Directed, Measured, Pooling, Surface, Tolerances};
use crate::model::options::{BothEmpty, Metric};
use crate::model::sort::sort_by;
use crate::model::{Result, Role, Stage, Table, alloc, percentile};

const SIDES: [&str; 2] = ["pred", "ref"];
const DIRECTIONS: [&str; 2] = ["pred_to_ref", "ref_to_pred"];

pub const TOLERANCE: &str = "tolerance";
/// Columns that a table stored by the first release lacks.
pub const LATER_COLUMNS: [&str; 5] =
    [TOLERANCE, "nsd_averaged", "volume_difference", "relative_volume_difference", "centroid_distance"];

/// A measured row, with its item and that item's position in the batch.
pub(super) type Line<'a> = (usize, &'a Item, &'a Measured);

/// Starts a table with the columns that say which row is which.
pub(super) fn keyed<'a>(comparison: &Comparison, lines: impl Iterator<Item = Line<'a>> + Clone) -> Result<Table> {
    let mut table = Table::new(lines.clone().count());
    if comparison.options.batch {
        table.add_ints("item", Role::Index, lines.clone().map(|line| line.0 as i64))?;
    }
    let is_position = comparison.options.channels || comparison.options.selection().regions.is_some();
    let label_role = if is_position { Role::Index } else { Role::Key };
    table.add_ints("label", label_role, lines.clone().map(|line| line.2.id))?;
    if let Some(names) = comparison.options.selection().region_names() {
        table.add_text("region", Role::Key, lines.map(|line| names[line.2.id as usize]))?;
    }
    Ok(table)
}

pub(super) fn lines(items: &[Item]) -> Result<Vec<Line<'_>>> {
    alloc::collect(items.iter().enumerate().flat_map(|(i, item)| item.rows.iter().map(move |row| (i, item, row))))
}

struct Scores<'a> {
    table: Table,
    lines: Vec<Line<'a>>,
    both_empty: BothEmpty,
}

impl Scores<'_> {
    /// A column that is `found` where both masks have voxels, and `missed` where one has. Where neither has, it is NaN
    /// or `perfect`.
    fn add(
        &mut self,
        name: &str,
        missed: impl Fn(&Item, &Measured) -> f64,
        perfect: impl Fn(&Measured) -> f64,
        found: impl Fn(&Item, &Measured, &[Directed; 2]) -> f64,
    ) -> Result<()> {
        let value = |&(_, item, row): &Line| match (&row.directed, self.both_empty) {
            (Some(directed), _) => found(item, row, directed),
            (None, _) if Presence::of(row.voxels).is_miss() => missed(item, row),
            (None, BothEmpty::Nan) => f64::NAN,
            (None, BothEmpty::Perfect) => perfect(row),
        };
        self.table.add_floats(name, Role::Score, self.lines.iter().map(value))
    }

    fn distance(&mut self, name: &str, found: impl Fn(&Measured, &[Directed; 2]) -> f64) -> Result<()> {
        self.add(name, |item, _| item.miss, |_| 0.0, |_, row, both| found(row, both))
    }

    fn share(&mut self, name: &str, found: impl Fn(&Measured) -> f64) -> Result<()> {
        self.add(name, |_, _| 0.0, |_| 1.0, |_, row, _| found(row))
    }

    /// The same for a share of the surfaces, which is NaN for a row that has no tolerance.
    fn surface_share(
        &mut self,
        name: &str,
        tolerances: &Tolerances,
        found: impl Fn(&[Directed; 2]) -> f64,
    ) -> Result<()> {
        let if_tolerated = |row: &Measured, share: f64| tolerances.of(row.id).map_or(f64::NAN, |_| share);
        self.add(name, |_, _| 0.0, |row| if_tolerated(row, 1.0), |_, row, both| if_tolerated(row, found(both)))
    }

    fn ints(&mut self, name: &str, value: impl Fn(&Measured) -> i64) -> Result<()> {
        self.table.add_ints(name, Role::Score, self.lines.iter().map(|line| value(line.2)))
    }
}

fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole as f64
}

pub(super) fn dice(voxels: [u64; 2], overlap: u64) -> f64 {
    ratio(2 * overlap, voxels[0] + voxels[1])
}

pub(super) fn iou(voxels: [u64; 2], overlap: u64) -> f64 {
    ratio(overlap, voxels[0] + voxels[1] - overlap)
}

fn share_within(directed: &Directed) -> f64 {
    ratio(directed.within, directed.weight)
}

fn mean(directed: &Directed) -> f64 {
    directed.sum / directed.weight as f64
}

fn pooled_mean(_: &Measured, [a, b]: &[Directed; 2]) -> f64 {
    (a.sum + b.sum) / (a.weight + b.weight) as f64
}

fn mean_of_means(_: &Measured, [a, b]: &[Directed; 2]) -> f64 {
    (mean(a) + mean(b)) / 2.0
}

pub(super) fn table(comparison: &Comparison, items: &[Item]) -> Result<Table> {
    let lines = lines(items)?;
    with_scores(keyed(comparison, lines.iter().copied())?, comparison, lines)
}

/// Adds the status, the scores and the settings to a table that has a row for each of `lines`.
pub(super) fn with_scores(mut table: Table, comparison: &Comparison, lines: Vec<Line>) -> Result<Table> {
    let (options, convention) = (comparison.options, comparison.convention);
    let status = |line: &Line| Presence::of(line.2.voxels).name();
    table.add_text("status", Role::Score, lines.iter().map(status))?;
    let mut scores = Scores { table, lines, both_empty: options.both_empty };

    let names: Vec<_> = options.percentiles.iter().map(|&q| percentile::column("hd", q)).collect();
    let at = |i: usize, ranked: &[f64], weight: u64, max: f64| match options.percentiles[i] {
        // Its rank would be rounded, and the farthest point may weigh less than that rounding.
        100.0 => max,
        q => convention.rule.position(q, weight).between(ranked[2 * i], ranked[2 * i + 1]),
    };
    let directed_at = |i: usize, one: &Directed| at(i, &one.ranked, one.weight, one.max);
    let (tolerances, has_tolerance) = (&comparison.tolerances, !options.tolerances.is_empty());

    scores.share("dice", |row| dice(row.voxels, row.overlap))?;
    scores.distance("hd", |_, [a, b]| a.max.max(b.max))?;
    for (i, name) in names.iter().enumerate() {
        scores.distance(name, |row, [a, b]| match convention.pooling {
            Pooling::Larger => directed_at(i, a).max(directed_at(i, b)),
            Pooling::Pooled => at(i, &row.pooled, a.weight + b.weight, a.max.max(b.max)),
        })?;
    }
    scores.distance("assd", if convention.surface == Surface::Solid { mean_of_means } else { pooled_mean })?;
    if has_tolerance {
        scores.surface_share("nsd", tolerances, |[a, b]| ratio(a.within + b.within, a.weight + b.weight))?;
    }
    scores.share("iou", |row| iou(row.voxels, row.overlap))?;
    scores.share("precision", |row| ratio(row.overlap, row.voxels[0]))?;
    scores.share("recall", |row| ratio(row.overlap, row.voxels[1]))?;
    scores.distance("asd_pooled", pooled_mean)?;
    scores.distance("asd_averaged", mean_of_means)?;
    for (side, direction) in DIRECTIONS.iter().enumerate() {
        scores.distance(&format!("hd_{direction}"), |_, both| both[side].max)?;
        for (i, name) in names.iter().enumerate() {
            scores.distance(&format!("{name}_{direction}"), |_, both| directed_at(i, &both[side]))?;
        }
        scores.distance(&format!("asd_{direction}"), |_, both| mean(&both[side]))?;
        if has_tolerance {
            let name = format!("nsd_{direction}");
            scores.surface_share(&name, tolerances, |both| share_within(&both[side]))?;
        }
    }
    for (side, name) in SIDES.iter().enumerate() {
        let volume = |&(_, item, row): &Line| row.voxels[side] as f64 * item.spacing.voxel_volume();
        scores.table.add_floats(&format!("{name}_volume"), Role::Score, scores.lines.iter().map(volume))?;
        scores.ints(&format!("{name}_count"), |row| row.voxels[side] as i64)?;
    }
    scores.ints("overlap_count", |row| row.overlap as i64)?;
    for (side, name) in SIDES.iter().enumerate() {
        for axis in 0..comparison.axes {
            let worst =
                |[a, b]: &[Directed; 2]| if a.max >= b.max { [a.worst, a.partner] } else { [b.partner, b.worst] };
            let index = |both| i64::from(worst(both)[side][3 - comparison.axes + axis]);
            let column = scores.lines.iter().map(|line| line.2.directed.as_ref().map_or(-1, index));
            scores.table.add_ints(&format!("worst_{name}_{axis}"), Role::Index, column)?;
        }
    }
    if has_tolerance {
        scores.surface_share("nsd_averaged", tolerances, |[a, b]| (share_within(a) + share_within(b)) / 2.0)?;
    }
    add_differences(&mut scores)?;
    add_settings(&mut scores.table, comparison, &scores.lines)?;
    Ok(scores.table)
}

pub(super) fn add_settings(table: &mut Table, comparison: &Comparison, lines: &[Line]) -> Result<()> {
    let options = comparison.options;
    let mut add = |name, value: &str| table.add_text(name, Role::Setting, std::iter::repeat_n(value, lines.len()));
    add("convention", comparison.convention.name().as_str())?;
    add("metric", options.metric.name())?;
    if options.both_empty == BothEmpty::Perfect {
        add(ON_BOTH_EMPTY, options.both_empty.name())?;
    }
    if !options.tolerances.is_empty() {
        let tolerance = |line: &Line| comparison.tolerances.of(line.2.id).unwrap_or(f64::NAN);
        table.add_floats(TOLERANCE, Role::Setting, lines.iter().map(tolerance))?;
    }
    Ok(())
}

/// Of the masks' volumes and of their centroids.
fn add_differences(scores: &mut Scores) -> Result<()> {
    let surplus = |row: &Measured| row.voxels[0] as f64 - row.voxels[1] as f64;
    let volume = |&(_, item, row): &Line| surplus(row) * item.spacing.voxel_volume();
    scores.table.add_floats("volume_difference", Role::Score, scores.lines.iter().map(volume))?;
    let relative = |row: &Measured| surplus(row) / row.voxels[1] as f64;
    scores.add("relative_volume_difference", |_, row| relative(row), |_| 0.0, |_, row, _| relative(row))?;
    let apart = |item: &Item, row: &Measured, _: &[Directed; 2]| {
        let (pred, reference) = (row.centroid(0), row.centroid(1));
        Metric::Euclidean.distance(std::array::from_fn(|axis| pred[axis] - reference[axis]), item.spacing.steps())
    };
    scores.add("centroid_distance", |item, _| item.miss, |_| 0.0, apart)
}

pub(super) fn points(comparison: &Comparison, stage: Stage, items: &mut [Item]) -> Result<Table> {
    for directed in items.iter_mut().flat_map(|item| &mut item.rows).flat_map(|row| &mut row.directed).flatten() {
        sort_by(stage.part(0.0, 0.0), &mut directed.points, |a, b| a.index.cmp(&b.index))?;
    }
    let lines = lines(items)?;
    let points = lines.iter().flat_map(|&line| {
        let sides = SIDES.into_iter().zip(line.2.directed.iter().flatten());
        sides.flat_map(move |(side, directed)| directed.points.iter().map(move |point| (line, side, point)))
    });
    let column = |share: f64| stage.report_if_due(share).map(|()| points.clone());
    let mut table = keyed(comparison, column(0.5)?.map(|entry| entry.0))?;
    table.add_text("side", Role::Key, column(0.6)?.map(|entry| entry.1))?;
    for axis in 0..comparison.axes {
        let indices = column(0.7)?.map(|entry| i64::from(entry.2.index[3 - comparison.axes + axis]));
        table.add_ints(&format!("index_{axis}"), Role::Index, indices)?;
    }
    table.add_floats("distance", Role::Score, column(0.8)?.map(|entry| entry.2.distance))?;
    table.add_floats("weight", Role::Score, column(0.9)?.map(|(line, _, point)| point.weight as f64 * line.1.unit))?;
    Ok(table)
}
