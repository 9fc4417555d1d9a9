//! One row for each label, over the comparisons of many cases.
//!
//! Roles decide what becomes of a column: float scores are reduced, settings must agree, and the rest are left out. A
//! caller's own column may have no role. It is then reduced if it holds floats, and carried if it has a name that
//! `compare` gives to a setting.

use std::fmt::Debug;

use super::lesions::{self, COUNTS};
use super::presence::{ON_BOTH_EMPTY, Presence};
use super::scores::{LATER_COLUMNS, TOLERANCE};
use crate::model::choice::Choice;
use crate::model::options::{AggregateOptions, BothEmpty, Statistic};
use crate::model::percentile::Position;
use crate::model::table::Column;
use crate::model::{Result, Role, Table, alloc};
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
    status: Presence,
    /// Whether its table scores two empty masks as perfect.
    scores_both_empty: bool,
    /// Whether it scores lesions, and none of them was found.
    has_no_match: bool,
}

impl Entry {
    fn is_kept(&self, options: &AggregateOptions) -> bool {
        match self.status {
            Presence::Both => !(self.has_no_match && options.skip_misses),
            Presence::PredEmpty | Presence::RefEmpty => !options.skip_misses,
            Presence::BothEmpty => self.scores_both_empty,
        }
    }
}

fn entries(tables: &[&Table]) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for (table, scores) in tables.iter().enumerate() {
        let (statuses, rules) =
            (scores.text("status")?, scores.find(ON_BOTH_EMPTY).map(|_| scores.text(ON_BOTH_EMPTY)).transpose()?);
        let found = scores.ints(COUNTS[0]).ok();
        for (row, &label) in scores.ints("label")?.iter().enumerate() {
            let word = statuses.get(row);
            let status = Presence::named(word);
            let status = status.ok_or_else(|| error!(Argument, "tables[{table}] has the unknown status {word:?}"))?;
            let scores_both_empty = rules.is_some_and(|rules| rules.get(row) == BothEmpty::Perfect.name());
            let has_no_match = found.is_some_and(|found| found[row] == 0) && status != Presence::BothEmpty;
            alloc::push(&mut entries, Entry { label, table, row, status, scores_both_empty, has_no_match })?;
        }
    }
    entries.sort_unstable_by_key(|entry| (entry.label, entry.table, entry.row));
    Ok(entries)
}

/// The tables, and their rows grouped by label.
struct Cases<'a> {
    tables: &'a [&'a Table],
    groups: Vec<&'a [Entry]>,
}

impl Cases<'_> {
    /// The role that the tables give a column. One that states none goes along with the others.
    fn role(&self, name: &str) -> Result<Option<Role>> {
        let mut stated = self.tables.iter().filter_map(|table| table.role(name));
        let Some(first) = stated.next() else { return Ok(None) };
        match stated.find(|&other| other != first) {
            Some(other) => Err(error!(Argument, "the tables mix the roles {first:?} and {other:?} for {name}")),
            None => Ok(Some(first)),
        }
    }

    /// Whether a column is left out, since it is newer than some of the tables.
    fn is_too_new(&self, name: &str) -> bool {
        LATER_COLUMNS.contains(&name) && self.tables.iter().any(|table| table.find(name).is_none())
    }

    /// Adds the sum of `value` over each label's rows.
    fn total(&self, result: &mut Table, name: &str, value: impl Fn(&Entry) -> i64) -> Result<()> {
        let total = |group: &&[Entry]| group.iter().map(&value).fold(0, i64::saturating_add);
        result.add_ints(name, Role::Score, self.groups.iter().map(total))
    }

    /// Adds the statistic of a float column.
    fn reduce(&self, result: &mut Table, name: &str, options: &AggregateOptions) -> Result<()> {
        let columns = alloc::try_collect(self.tables.iter().map(|table| table.floats(name)))?;
        let mut values = alloc::with_capacity(self.groups.iter().map(|group| group.len()).max().unwrap_or(0))?;
        // A case in which no lesion was found has no mean over those. Leaving it out would reward the miss.
        let twin = lesions::counting_misses(name);
        let of_miss =
            |entry: &Entry| self.tables[entry.table].floats(twin.as_deref().filter(|_| entry.has_no_match)?).ok();
        let statistic = |group: &&[Entry]| {
            let kept = group.iter().filter(|entry| entry.is_kept(options));
            values.clear();
            values.extend(kept.map(|entry| of_miss(entry).unwrap_or(columns[entry.table])[entry.row]));
            options.statistic.of(&mut values)
        };
        result.add_floats(name, self.role(name)?, self.groups.iter().map(statistic))
    }

    /// Copies a column in which all the cases of a label must agree, if any table has it.
    fn carry(&self, result: &mut Table, name: &str, role: Role) -> Result<()> {
        let tables = self.tables;
        // Without a role, only text and the tolerance are carried: other numbers are refused as the wrong type.
        match (tables.iter().find_map(|table| table.find(name)), self.role(name)?) {
            (None, _) => Ok(()),
            (Some(Column::Int(_)), Some(_)) => {
                result.add_ints(name, role, self.agreed(name, |at| Ok(tables[at.table].ints(name)?[at.row]))?)
            }
            (Some(Column::Float(_)), stated) if stated.is_some() || name == TOLERANCE => {
                result.add_floats(name, role, self.agreed(name, |at| Ok(tables[at.table].floats(name)?[at.row]))?)
            }
            _ => result.add_text(name, role, self.agreed(name, |at| Ok(tables[at.table].text(name)?.get(at.row)))?),
        }
    }

    /// For each label, the value that all its rows have. NaN agrees with NaN.
    fn agreed<T: PartialOrd + Debug>(&self, name: &str, value: impl Fn(&Entry) -> Result<T>) -> Result<Vec<T>> {
        let is_nan = |value: &T| value.partial_cmp(value).is_none();
        alloc::try_collect(self.groups.iter().map(|group| {
            let first = value(&group[0])?;
            for entry in *group {
                let (other, label) = (value(entry)?, entry.label);
                let agrees = other == first || (is_nan(&other) && is_nan(&first));
                ensure!(agrees, Argument, "the tables mix {name} {first:?} and {other:?} for label {label}");
            }
            Ok(first)
        }))
    }
}

pub fn aggregate(tables: &[&Table], options: &AggregateOptions) -> Result<Table> {
    let scoring_both_empty = tables.iter().filter(|table| table.find(ON_BOTH_EMPTY).is_some()).count();
    let is_unmixed = scoring_both_empty == 0 || scoring_both_empty == tables.len();
    ensure!(is_unmixed, Argument, "the tables mix both_empty \"nan\" and \"perfect\"");
    let entries = entries(tables)?;
    let cases = Cases { tables, groups: alloc::collect(entries.chunk_by(|a, b| a.label == b.label))? };
    let mut result = Table::new(cases.groups.len());

    // Channels may be pooled with the labels that they stand for, and are then no longer positions.
    let are_positions = !tables.is_empty() && tables.iter().all(|table| table.role("label") == Some(Role::Index));
    let label_role = if are_positions { Role::Index } else { Role::Key };
    result.add_ints("label", label_role, cases.groups.iter().map(|group| group[0].label))?;
    cases.carry(&mut result, "region", Role::Key)?;

    cases.total(&mut result, "cases", |_| 1)?;
    cases.total(&mut result, "misses", |entry| entry.status.is_miss().into())?;
    for presence in Presence::ALL {
        cases.total(&mut result, presence.name(), |entry| (entry.status == presence).into())?;
    }

    let columns = || tables.iter().flat_map(|table| table.columns().zip(table.roles()));
    for ((name, _), _) in columns().filter(|((_, column), _)| matches!(column, Column::Float(_))) {
        let name = &*name.to_string_lossy();
        let is_score = name != TOLERANCE && matches!(cases.role(name)?, Some(Role::Score) | None);
        if is_score && result.find(name).is_none() && !cases.is_too_new(name) {
            cases.reduce(&mut result, name, options)?;
        }
    }
    let stated =
        columns().filter(|(_, role)| **role == Some(Role::Setting)).map(|((name, _), _)| name.to_string_lossy());
    for name in ["convention", "metric", ON_BOTH_EMPTY, TOLERANCE].map(Into::into).into_iter().chain(stated) {
        if result.find(&name).is_none() && !cases.is_too_new(&name) {
            cases.carry(&mut result, &name, Role::Setting)?;
        }
    }
    cases.total(&mut result, "scored", |entry| entry.is_kept(options).into())?;
    for name in
        COUNTS.into_iter().filter(|name| !tables.is_empty() && tables.iter().all(|table| table.ints(name).is_ok()))
    {
        let columns = alloc::try_collect(tables.iter().map(|table| table.ints(name)))?;
        cases.total(&mut result, name, |entry| columns[entry.table][entry.row])?;
    }
    Ok(result)
}
