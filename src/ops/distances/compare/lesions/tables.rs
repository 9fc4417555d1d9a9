//! The table of the lesions, and that of each label's scores.

use std::iter::repeat_n;
use std::ops::Range;

use super::super::presence::Presence;
use super::super::scores::{self, Line};
use super::super::{Comparison, Item};
use super::matching::{Lesion, Outcome};
use super::{Findings, Rules};
use crate::model::choice::Choice;
use crate::model::distances::compare::Measured;
use crate::model::distances::compare::elements::Weights;
use crate::model::options::Matching;
use crate::model::table::Column;
use crate::model::{Result, Role, Table, alloc};

/// The columns that count found lesions, false positives and misses.
pub const COUNTS: [&str; 3] = ["tp", "fp", "fn"];
const COUNTED: [Outcome; 3] = [Outcome::Found, Outcome::FalsePositive, Outcome::Missed];
const MATCHED: &str = "matched_";
const LESIONWISE: &str = "lesionwise_";

/// If a column is a mean over the found lesions, the one that also takes in misses and false positives.
pub fn counting_misses(name: &str) -> Option<String> {
    if name == "sq" {
        Some("pq".into())
    } else {
        name.strip_prefix(MATCHED).map(|score| format!("{LESIONWISE}{score}"))
    }
}

/// `items` has the findings of each item of the batch.
pub fn tables(
    comparison: &Comparison,
    rules: &Rules,
    weights: &[Weights],
    items: Vec<Vec<Findings>>,
) -> Result<[Table; 2]> {
    let (mut lesions, mut rows) = (Vec::new(), Vec::new());
    // To `compare`'s tables, each lesion is a row. So is each label, as if neither map had it.
    let (mut measured, mut absent) = (Vec::<Item>::new(), Vec::<Item>::new());
    for (item, findings) in items.into_iter().enumerate() {
        let empty_rows = alloc::collect(findings.iter().map(|findings| Measured::absent(findings.row)))?;
        alloc::push(&mut absent, comparison.item(item, weights, empty_rows))?;
        let mut figures = Vec::new();
        for Findings { lesions: of_row, .. } in findings {
            alloc::push(&mut rows, lesions.len()..lesions.len() + of_row.len())?;
            for (lesion, own) in of_row {
                alloc::push(&mut lesions, lesion)?;
                alloc::push(&mut figures, own)?;
            }
        }
        alloc::push(&mut measured, comparison.item(item, weights, figures))?;
    }
    let each = lesion_table(comparison, &lesions, scores::lines(&measured)?)?;
    let totals = Totals { lesions: &lesions, rows: &rows, each: &each, empty: &scores::table(comparison, &absent)? };
    let totals = totals.table(comparison, rules, &scores::lines(&absent)?)?;
    Ok([each, totals])
}

fn lesion_table(comparison: &Comparison, lesions: &[Lesion], lines: Vec<Line>) -> Result<Table> {
    let mut table = scores::keyed(comparison, lines.iter().copied())?;
    table.add_text("outcome", Role::Score, lesions.iter().map(|lesion| lesion.outcome.name()))?;
    table.add_ints("ref_id", Role::Key, lesions.iter().map(|lesion| lesion.ids[1]))?;
    table.add_ints("pred_id", Role::Key, lesions.iter().map(|lesion| lesion.ids[0]))?;
    table.add_ints("pred_objects", Role::Score, lesions.iter().map(|lesion| lesion.predicted_objects as i64))?;
    let axes = || (3 - comparison.axes..3).enumerate();
    for (name, axis) in axes() {
        table.add_ints(
            &format!("start_{name}"),
            Role::Index,
            lesions.iter().map(|lesion| lesion.whole.start[axis] as i64),
        )?;
    }
    for (name, axis) in axes() {
        table.add_ints(
            &format!("stop_{name}"),
            Role::Score,
            lesions.iter().map(|lesion| lesion.whole.stop[axis] as i64),
        )?;
    }
    for (name, axis) in axes() {
        let centroid = |&(_, _, figures): &Line| figures.centroid(usize::from(figures.voxels[1] > 0))[axis];
        table.add_floats(&format!("centroid_{name}"), Role::Index, lines.iter().map(centroid))?;
    }
    scores::with_scores(table, comparison, lines)
}

struct Totals<'a> {
    lesions: &'a [Lesion],
    /// Each row's part of `lesions`, and of the rows of `each`.
    rows: &'a [Range<usize>],
    each: &'a Table,
    /// For each row, the scores of two empty masks.
    empty: &'a Table,
}

impl Totals<'_> {
    /// The positions of a row's lesions that have one of some outcomes.
    fn among(&self, row: usize, outcomes: &[Outcome]) -> impl Iterator<Item = usize> {
        self.rows[row].clone().filter(move |&position| outcomes.contains(&self.lesions[position].outcome))
    }

    /// As [`COUNTS`].
    fn counts(&self, row: usize) -> [u64; 3] {
        COUNTED.map(|outcome| self.among(row, &[outcome]).count() as u64)
    }

    /// Adds `value` of each row. One with no lesion that counts gets the score `like` of two empty masks.
    fn add(&self, table: &mut Table, name: &str, like: &str, value: impl Fn(usize) -> f64) -> Result<()> {
        let empty = self.empty.floats(like)?;
        let or_empty = |row: usize| if self.among(row, &COUNTED).next().is_some() { value(row) } else { empty[row] };
        table.add_floats(name, Role::Score, (0..self.rows.len()).map(or_empty))
    }

    fn sum(&self, row: usize, values: &[f64], outcomes: &[Outcome]) -> f64 {
        self.among(row, outcomes).fold(0.0, |sum, position| sum + values[position])
    }

    fn add_mean(&self, table: &mut Table, name: &str, score: &str, outcomes: &[Outcome]) -> Result<()> {
        let values = self.each.floats(score)?;
        self.add(table, name, score, |row| self.sum(row, values, outcomes) / self.among(row, outcomes).count() as f64)
    }

    fn table(&self, comparison: &Comparison, rules: &Rules, lines: &[Line]) -> Result<Table> {
        let mut table = scores::keyed(comparison, lines.iter().copied())?;
        let counts = alloc::collect((0..self.rows.len()).map(|row| self.counts(row)))?;
        let status =
            |&[found, false_positives, missed]: &[u64; 3]| Presence::of([found + false_positives, found + missed]);
        table.add_text("status", Role::Score, counts.iter().map(|counts| status(counts).name()))?;
        for (position, name) in COUNTS.into_iter().enumerate() {
            table.add_ints(name, Role::Score, counts.iter().map(|counts| counts[position] as i64))?;
        }
        let weight = |row: usize| counts[row][0] as f64 + (counts[row][1] + counts[row][2]) as f64 / 2.0;
        let ious = self.each.floats("iou")?;
        self.add(&mut table, "f1", "iou", |row| counts[row][0] as f64 / weight(row))?;
        self.add_mean(&mut table, "sq", "iou", &[Outcome::Found])?;
        self.add(&mut table, "pq", "iou", |row| self.sum(row, ious, &[Outcome::Found]) / weight(row))?;
        for (name, volume, outcome) in
            [("fp_volume", "pred_volume", Outcome::FalsePositive), ("fn_volume", "ref_volume", Outcome::Missed)]
        {
            let volumes = self.each.floats(volume)?;
            table.add_floats(name, Role::Score, (0..self.rows.len()).map(|row| self.sum(row, volumes, &[outcome])))?;
        }
        for (prefix, outcomes) in [(LESIONWISE, &COUNTED[..]), (MATCHED, &[Outcome::Found])] {
            for ((score, column), role) in self.empty.columns().zip(self.empty.roles()) {
                let score = score.to_string_lossy();
                if matches!((column, role), (Column::Float(_), Some(Role::Score))) && !score.ends_with("_volume") {
                    self.add_mean(&mut table, &format!("{prefix}{score}"), &score, outcomes)?;
                }
            }
        }
        scores::add_settings(&mut table, comparison, lines)?;
        add_rules(&mut table, comparison, rules)?;
        Ok(table)
    }
}

/// A setting that had no part in the result is "", NaN or 0.
fn add_rules(table: &mut Table, comparison: &Comparison, rules: &Rules) -> Result<()> {
    let (options, rows) = (rules.options, table.rows());
    let (score, threshold) = match options.matching {
        Matching::Zones => ("", f64::NAN),
        _ => (options.score.name(), rules.threshold),
    };
    let neighbours = if options.instances { 0 } else { rules.connectivity.neighbours(comparison.axes) };
    table.add_text("matching", Role::Setting, repeat_n(options.matching.name(), rows))?;
    table.add_text("match_score", Role::Setting, repeat_n(score, rows))?;
    table.add_floats("threshold", Role::Setting, repeat_n(threshold, rows))?;
    table.add_ints("connectivity", Role::Setting, repeat_n(neighbours, rows))?;
    table.add_ints("dilation", Role::Setting, repeat_n(options.dilation.into(), rows))?;
    table.add_floats("min_volume", Role::Setting, repeat_n(options.min_volume, rows))
}
