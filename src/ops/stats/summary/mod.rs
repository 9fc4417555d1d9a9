//! A dataset summary as tables. Each figure comes from sorted values or from sums in fixed point, so the order of
//! the cases cannot show.

mod intensities;
mod spreads;

use super::case_tables;
use crate::error;
use crate::model::sort::sort_by;
use crate::model::stats::blocks::COUNT;
use crate::model::stats::summary::{Record, Summary};
use crate::model::{Result, Role, Stage, Table};

/// In a `channel` or `axis` column: the row is not about one in particular.
const ALL: i64 = -1;

pub fn table(stage: Stage, summary: &Summary, name: &str) -> Result<Table> {
    stage.report(0.0)?;
    match name {
        "counts" => counts(summary),
        "geometry" => spreads::geometry(stage, summary),
        "crop" => intensities::by_channel(summary, |record| &record.crop),
        "foreground" => intensities::by_channel(summary, |record| &record.foreground),
        "pooled" => intensities::pooled(stage, summary),
        "labels" => intensities::by_label(stage, summary),
        "label_geometry" => spreads::label_geometry(stage, summary),
        "histogram" => histogram(summary),
        _ => Err(error!(
            Argument,
            "name is {name:?}, but a summary has counts, geometry, crop, foreground, pooled, labels, label_geometry \
             and histogram"
        )),
    }
}

fn counts(summary: &Summary) -> Result<Table> {
    let labelled = || summary.records.iter().filter(|record| record.has_labels());
    let mut table = Table::new(1);
    table.add_ints("cases", Role::Score, [summary.records.len() as i64])?;
    table.add_ints("labelled_cases", Role::Score, [labelled().count() as i64])?;
    table.add_ints(
        "empty_cases",
        Role::Score,
        [labelled().filter(|record| record.foreground.row(0)[COUNT] == 0.0).count() as i64],
    )?;
    Ok(table)
}

fn histogram(summary: &Summary) -> Result<Table> {
    let mut table = case_tables::histogram(&summary.histograms)?;
    let cases = summary.histograms.iter().flat_map(|of| std::iter::repeat_n(of.cases as i64, of.counts.len()));
    table.add_ints("cases", Role::Score, cases).map(|()| table)
}

/// Each record with each index below its `count`, sorted by `key`. Grouping so takes time in proportion to what the
/// records hold, however much they differ.
fn sorted_by<'s, K: Ord + Copy>(
    stage: Stage,
    summary: &'s Summary,
    count: impl Fn(&Record) -> usize,
    key: impl Fn(&Record, usize) -> K,
) -> Result<Vec<(K, &'s Record, usize)>> {
    let key = &key;
    let records = summary.records.iter().map(|record| &**record);
    let each = records.clone().flat_map(|of| (0..count(of)).map(move |index| (key(of, index), of, index)));
    let mut items = stage.part(0.0, 0.2).collect(records.map(&count).sum(), each)?;
    sort_by(stage.part(0.2, 1.0), &mut items, |a, b| a.0.cmp(&b.0))?;
    Ok(items)
}
