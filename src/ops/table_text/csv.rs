//! CSV in which numbers keep every digit, and text stays text in a spreadsheet.

use super::{append, numbers};
use crate::model::table::Column;
use crate::model::{Result, Table};

/// A line of names, and a line for each row.
pub fn csv(table: &Table, numerals: &[bool]) -> Result<String> {
    let mut out = String::new();
    let separator = |index: usize| if index == 0 { "" } else { "," };
    for (index, (name, _)) in table.columns().enumerate() {
        append(&mut out, separator(index))?;
        append_text(&mut out, &name.to_string_lossy())?;
    }
    append(&mut out, "\n")?;
    // A table with no columns may still claim any number of rows.
    let rows = if table.columns().len() == 0 { 0 } else { table.rows() };
    for row in 0..rows {
        for (index, (_, column)) in table.columns().enumerate() {
            append(&mut out, separator(index))?;
            match column {
                Column::Int(values) => append(&mut out, &values[row].to_string()),
                Column::Float(values) => append(&mut out, &numbers::exact(values[row])),
                Column::Text(text) => {
                    let word = text.get(row);
                    let is_number = numerals.get(index) == Some(&true) && word.parse::<f64>().is_ok();
                    if is_number { append(&mut out, word) } else { append_text(&mut out, word) }
                }
            }?;
        }
        append(&mut out, "\n")?;
    }
    Ok(out)
}

/// Whether a spreadsheet might run this text. Importers may strip blanks and ASCII's four separators before they look.
fn may_be_formula(text: &str) -> bool {
    let stripped = text.trim_start_matches(|c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c));
    stripped.starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r', '\n'])
}

fn append_text(out: &mut String, text: &str) -> Result<()> {
    // Some locales split fields at a semicolon or a tab, so those are quoted too.
    let quote = if text.is_empty() || text.contains([',', ';', '\t', '"', '\r', '\n']) { "\"" } else { "" };
    append(out, quote)?;
    append(out, if may_be_formula(text) { "'" } else { "" })?;
    for part in text.split_inclusive('"') {
        append(out, part)?;
        append(out, if part.ends_with('"') { "\"" } else { "" })?;
    }
    append(out, quote)
}
