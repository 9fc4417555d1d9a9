//! Named columns of equal length: how every per-label result reaches the caller.

use std::ffi::{CStr, CString};

use rustc_hash::FxHashMap;

use super::{Result, alloc};
use crate::{ensure, error};

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// Names what its row is about, such as a `label`, a `region` or a bin's edges. It is the same in every language.
    Key,
    /// A position, counted from 0, along an axis or in a list, with -1 for none: `item`, `channel`, `centroid_0`. A
    /// language that counts from 1 adds 1. Like a key, it may tell rows apart.
    Index,
    /// What was found for the row: a figure, a count or a `status`. A box's exclusive `stop_0` is one too, since it
    /// counts the voxels up to the box's end, from whichever number a language starts.
    Score,
    /// An option that the scores depend on, such as `metric`. Scores are comparable only where their settings agree.
    Setting,
}

/// Strings by row, stored once each.
#[derive(Debug)]
pub struct Text {
    /// In order of address.
    words: Vec<CString>,
    /// For each row, the address of its word, so that C reads the column as `const char *const *`.
    rows: Vec<usize>,
}

impl Text {
    pub fn addresses(&self) -> &[usize] {
        &self.rows
    }

    pub fn get(&self, row: usize) -> &str {
        let found = self.words.binary_search_by_key(&self.rows[row], |word| word.as_ptr().addr());
        found.ok().and_then(|word| self.words[word].to_str().ok()).unwrap_or_default()
    }
}

#[derive(Debug)]
pub enum Column {
    Int(Vec<i64>),
    Float(Vec<f64>),
    Text(Text),
}

#[derive(Debug, Default)]
pub struct Table {
    rows: usize,
    columns: Vec<(CString, Column)>,
    /// For each column. Only a caller's own column can lack one.
    roles: Vec<Option<Role>>,
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| error!(Argument, "the text {text:?} holds a zero byte"))
}

impl Table {
    pub fn new(rows: usize) -> Self {
        Self { rows, columns: Vec::new(), roles: Vec::new() }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&CStr, &Column)> {
        self.columns.iter().map(|(name, column)| (name.as_c_str(), column))
    }

    /// In the order of [`Self::columns`].
    pub fn roles(&self) -> &[Option<Role>] {
        &self.roles
    }

    /// `None` if there is no such column, or if a caller made it without a role.
    pub fn role(&self, name: &str) -> Option<Role> {
        self.roles[self.position(name)?]
    }

    pub fn add_ints(
        &mut self,
        name: &str,
        role: impl Into<Option<Role>>,
        values: impl IntoIterator<Item = i64>,
    ) -> Result<()> {
        let values = alloc::collect(values)?;
        self.add(name, role.into(), values.len(), Column::Int(values))
    }

    pub fn add_floats(
        &mut self,
        name: &str,
        role: impl Into<Option<Role>>,
        values: impl IntoIterator<Item = f64>,
    ) -> Result<()> {
        let values = alloc::collect(values)?;
        self.add(name, role.into(), values.len(), Column::Float(values))
    }

    pub fn add_text<'a>(
        &mut self,
        name: &str,
        role: impl Into<Option<Role>>,
        values: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        let mut text = Text { words: Vec::new(), rows: alloc::with_capacity(self.rows)? };
        let mut known = FxHashMap::default();
        for value in values {
            if !known.contains_key(value) {
                let word = c_string(value)?;
                alloc::reserve_key(&mut known)?;
                known.insert(value, word.as_ptr().expose_provenance());
                alloc::push(&mut text.words, word)?;
            }
            alloc::push(&mut text.rows, known[value])?;
        }
        text.words.sort_unstable_by_key(|word| word.as_ptr());
        self.add(name, role.into(), text.rows.len(), Column::Text(text))
    }

    fn add(&mut self, name: &str, role: Option<Role>, rows: usize, column: Column) -> Result<()> {
        ensure!(rows == self.rows, Internal, "the column {name:?} has {rows} rows in a table of {}", self.rows);
        ensure!(self.find(name).is_none(), Argument, "the column {name:?} is given twice");
        alloc::reserve(&mut self.roles, 1)?;
        alloc::push(&mut self.columns, (c_string(name)?, column))?;
        self.roles.push(role);
        Ok(())
    }

    pub fn find(&self, name: &str) -> Option<&Column> {
        Some(&self.columns[self.position(name)?].1)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.columns().position(|(known, _)| known.to_bytes() == name.as_bytes())
    }

    fn typed<'a, T>(&'a self, name: &str, kind: &str, pick: impl Fn(&'a Column) -> Option<T>) -> Result<T> {
        let column = self.find(name).ok_or_else(|| {
            let names: Vec<_> = self.columns().map(|(known, _)| known.to_string_lossy()).collect();
            error!(Argument, "the table has no column {name:?}; it has {}", names.join(", "))
        })?;
        pick(column).ok_or_else(|| error!(Type, "the column {name:?} does not hold {kind}"))
    }

    pub fn ints(&self, name: &str) -> Result<&[i64]> {
        self.typed(name, "int64", |column| if let Column::Int(values) = column { Some(&values[..]) } else { None })
    }

    pub fn floats(&self, name: &str) -> Result<&[f64]> {
        self.typed(name, "float64", |column| if let Column::Float(values) = column { Some(&values[..]) } else { None })
    }

    pub fn text(&self, name: &str) -> Result<&Text> {
        self.typed(name, "text", |column| if let Column::Text(text) = column { Some(text) } else { None })
    }
}
