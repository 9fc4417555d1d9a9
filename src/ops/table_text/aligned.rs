//! Columns under their names, with numbers to the right and text to the left.

use super::{append, numbers};
use crate::model::table::Column;
use crate::model::{Result, Table, alloc};

const GAP: &str = "  ";

/// What keeps a large table readable.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// Show only this many rows at each end of a longer table, with a line of dots between.
    pub end_rows: Option<usize>,
    /// In characters. Columns that pass it go on in a block below, which repeats the first column.
    pub width: Option<usize>,
}

/// Each line ends in a line feed. A table with no columns has no lines.
pub fn aligned(table: &Table, numerals: &[bool], limits: Limits) -> Result<String> {
    let columns = alloc::try_collect(table.columns().enumerate().map(|(index, (name, column))| {
        let rows = shown_rows(table.rows(), limits.end_rows);
        Cells::new(&name.to_string_lossy(), column, numerals.get(index) == Some(&true), rows)
    }))?;
    let mut out = String::new();
    let Some((first, mut rest)) = columns.split_first() else { return Ok(out) };
    loop {
        let block;
        (block, rest) = rest.split_at(fitting(first, rest, limits.width));
        for line in 0..first.ends.len() {
            let start = out.len();
            first.append_padded(&mut out, line)?;
            for cells in block {
                append(&mut out, GAP)?;
                cells.append_padded(&mut out, line)?;
            }
            out.truncate(start + out[start..].trim_end().len());
            append(&mut out, "\n")?;
        }
        if rest.is_empty() {
            return Ok(out);
        }
        append(&mut out, "\n")?;
    }
}

/// `None` stands for the rows that are left out.
fn shown_rows(rows: usize, end_rows: Option<usize>) -> impl Iterator<Item = Option<usize>> {
    let (head, tail) = match end_rows {
        Some(end) if rows > end.saturating_mul(2) => (0..end, rows - end..rows),
        _ => (0..rows, rows..rows),
    };
    let dots = (head.end < tail.start).then_some(None);
    head.map(Some).chain(dots).chain(tail.map(Some))
}

/// How many of `rest` fit beside `first`: at least one, if there is one.
fn fitting(first: &Cells, rest: &[Cells], width: Option<usize>) -> usize {
    let mut used = first.width;
    for (count, cells) in rest.iter().enumerate() {
        used += GAP.len() + cells.width;
        if count > 0 && width.is_some_and(|width| used > width) {
            return count;
        }
    }
    rest.len()
}

/// One column's heading and rows, spelled out.
struct Cells {
    /// All of them, end to end.
    text: String,
    ends: Vec<usize>,
    /// Of the widest, in characters.
    width: usize,
    to_the_right: bool,
}

impl Cells {
    fn new(name: &str, column: &Column, numerals: bool, rows: impl Iterator<Item = Option<usize>>) -> Result<Self> {
        let to_the_right = numerals || !matches!(column, Column::Text(_));
        let mut cells = Self { text: String::new(), ends: Vec::new(), width: 0, to_the_right };
        cells.push(name)?;
        for row in rows {
            match (row, column) {
                (None, _) => cells.push("..."),
                (Some(row), Column::Int(values)) => cells.push(&values[row].to_string()),
                (Some(row), Column::Float(values)) => cells.push(&numbers::brief(values[row])),
                (Some(row), Column::Text(text)) => cells.push(text.get(row)),
            }?;
        }
        Ok(cells)
    }

    fn push(&mut self, cell: &str) -> Result<()> {
        let start = self.text.len();
        if cell.chars().all(is_printable) {
            append(&mut self.text, cell)
        } else {
            append_quoted(&mut self.text, cell)
        }?;
        self.width = self.width.max(self.text[start..].chars().count());
        alloc::push(&mut self.ends, self.text.len())
    }

    fn append_padded(&self, out: &mut String, line: usize) -> Result<()> {
        let start = if line == 0 { 0 } else { self.ends[line - 1] };
        let cell = &self.text[start..self.ends[line]];
        let (before, after) = if self.to_the_right { ("", cell) } else { (cell, "") };
        append(out, before)?;
        (cell.chars().count()..self.width).try_for_each(|_| append(out, " "))?;
        append(out, after)
    }
}

fn is_printable(c: char) -> bool {
    if c.is_ascii() {
        return !c.is_ascii_control();
    }
    // The standard library shows its table only through escaping. After a letter, it leaves accents alone.
    format!("a{c}").escape_debug().count() == 2
}

/// Text from a file may hold control characters, which a terminal would obey. It is shown as Python's `repr` shows it.
fn append_quoted(out: &mut String, text: &str) -> Result<()> {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    append(out, &quote.to_string())?;
    for c in text.chars() {
        let spelled = match c {
            '\t' | '\n' | '\r' => c.escape_default().to_string(),
            _ if c == quote || c == '\\' => format!("\\{c}"),
            _ if is_printable(c) => c.to_string(),
            '\0'..='\u{ff}' => format!("\\x{:02x}", u32::from(c)),
            '\u{100}'..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
            _ => format!("\\U{:08x}", u32::from(c)),
        };
        append(out, &spelled)?;
    }
    append(out, &quote.to_string())
}
