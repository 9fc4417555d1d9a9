//! One row for each label, over the comparisons of many cases.

use super::scores::STATUSES;
use crate::model::options::{AggregateOptions, Statistic};
use crate::model::percentile::Position;
use crate::model::table::Column;
use crate::model::{Result, Table, alloc};
use crate::{ensure, error};

impl Statistic {
    /// Sorts first, so that the order of the cases cannot matter.
    fn of(self, values: &mut [f64]) -> f64 {
        if values.is_empty() || values.iter().any(|value| value.is_nan()) {
            return f64::NAN;
        }
        values.sort_unstable_by(f64::total_cmp);
        let q = match self {
            Self::Mean => return values.iter().sum::<f64>() / values.len() as f64,
            Self::Median => 50.0,
            Self::Min => 0.0,
            Self::Max => 100.0,
        };
        let position = Position::new(q, values.len() as u64);
        position.between(values[position.low as usize], values[position.high as usize])
    }
}

struct Entry {
    label: i64,
    table: usize,
    row: usize,
    /// An index into [`STATUSES`].
    status: usize,
}

fn entries(tables: &[&Table]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (table, scores) in tables.iter().enumerate() {
        let statuses = scores.text("status")?;
        for (row, &label) in scores.ints("label")?.iter().enumerate() {
            let word = statuses.get(row);
            let status = STATUSES.iter().position(|&known| known == word);
            let status = status.ok_or_else(|| error!(Argument, "tables[{table}] has the unknown status {word:?}"))?;
            alloc::push(&mut entries, Entry { label, table, row, status })?;
        }
    }
    entries.sort_unstable_by_key(|entry| (entry.label, entry.table, entry.row));
    Ok(entries)
}

/// Copies a text column in which all the cases of a label must agree.
fn carry(result: &mut Table, name: &str, tables: &[&Table], groups: &[&[Entry]]) -> Result<()> {
    if tables.iter().all(|table| table.find(name).is_none()) {
        return Ok(());
    }
    let word = |entry: &Entry| Ok(tables[entry.table].text(name)?.get(entry.row));
    let words = groups.iter().map(|group| {
        let first = word(&group[0])?;
        for entry in *group {
            let (other, label) = (word(entry)?, entry.label);
            ensure!(other == first, Argument, "the tables mix {name} {first:?} and {other:?} for label {label}");
        }
        Ok(first)
    });
    result.add_text(name, alloc::try_collect(words)?)
}

pub fn aggregate(tables: &[&Table], options: &AggregateOptions) -> Result<Table> {
    let entries = entries(tables)?;
    let groups = alloc::collect(entries.chunk_by(|a, b| a.label == b.label))?;
    let mut result = Table::new(groups.len());
    result.add_ints("label", groups.iter().map(|group| group[0].label))?;
    carry(&mut result, "region", tables, &groups)?;
    let single = STATUSES.into_iter().enumerate().map(|(status, name)| (name, status..=status));
    for (name, statuses) in [("cases", 0..=3), ("misses", 1..=2)].into_iter().chain(single) {
        let count = |group: &&[Entry]| group.iter().filter(|entry| statuses.contains(&entry.status)).count() as i64;
        result.add_ints(name, groups.iter().map(count))?;
    }

    let counted = if options.skip_misses { 0..=0 } else { 0..=2 };
    let mut values = alloc::with_capacity(entries.len())?;
    let columns = tables.iter().flat_map(|table| table.columns());
    for name in columns.filter(|column| matches!(column.1, Column::Float(_))).map(|column| column.0.to_string_lossy()) {
        if result.find(&name).is_some() {
            continue;
        }
        let columns = alloc::try_collect(tables.iter().map(|table| table.floats(&name)))?;
        let reduce = |group: &&[Entry]| {
            let kept = group.iter().filter(|entry| counted.contains(&entry.status));
            values.clear();
            values.extend(kept.map(|entry| columns[entry.table][entry.row]));
            options.statistic.of(&mut values)
        };
        result.add_floats(&name, groups.iter().map(reduce))?;
    }
    carry(&mut result, "convention", tables, &groups)?;
    carry(&mut result, "metric", tables, &groups)?;
    Ok(result)
}
