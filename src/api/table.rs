//! Reading tables.

use std::fmt;
use std::sync::Arc;

use super::error::{Result, guard};
use crate::model::table::{self, Text};
use crate::model::{self, Role, alloc};
use crate::ops::table_text::{Limits, aligned, csv};

/// Named columns of equal length. It never changes, and a clone shares its memory.
///
/// Later versions may add columns anywhere, so find them by name. `Display` writes all the rows, aligned under the
/// names, with floats to six digits.
///
/// ```
/// use medvox::{Column, Context, Role, ndarray::array};
///
/// let labels = array![[3u8, 3, 0, 7]];
/// let table = medvox::compare(&Context::default(), labels.view(), labels.view(), &[1.0, 1.0], &Default::default())?;
/// assert_eq!((table.len(), table.is_empty()), (2, false));
/// assert_eq!(table.int64("label")?, [3, 7]);
/// assert_eq!(table.float64("dice")?, [1.0, 1.0]);
/// assert_eq!(table.text("status")?, ["ok", "ok"]);
/// assert_eq!(table.role("label"), Some(Role::Key));
/// assert!(table.to_csv()?.starts_with("label,"));
/// for name in table.names() {
///     if let Column::Float64(values) = table.column(name)? {
///         assert_eq!(values.len(), 2);
///     }
/// }
/// assert_eq!(table.to_string().lines().count(), 3);
/// # Ok::<(), medvox::Error>(())
/// ```
#[derive(Clone)]
pub struct Table(Arc<model::Table>);

/// The values of a column, one for each row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Column<'a> {
    /// Labels, counts and indices.
    Int64(&'a [i64]),
    /// Measurements.
    Float64(&'a [f64]),
    /// Names and statuses.
    Text(Vec<&'a str>),
}

impl Table {
    pub(super) fn new(table: model::Table) -> Self {
        Self(Arc::new(table))
    }

    pub(super) fn inner(&self) -> &model::Table {
        &self.0
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.0.rows()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The columns' names, in order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        // Each name was made from a `str`.
        self.0.columns().map(|(name, _)| name.to_str().unwrap_or_default())
    }

    /// A column of any type. Fails if there is none of that name.
    pub fn column(&self, name: &str) -> Result<Column<'_>> {
        guard(|| match self.0.find(name) {
            Some(table::Column::Int(values)) => Ok(Column::Int64(values)),
            Some(table::Column::Float(values)) => Ok(Column::Float64(values)),
            // For a column that is missing, this gives the error that lists the others.
            _ => self.words(self.0.text(name)?).map(Column::Text),
        })
    }

    /// An integer column. Fails if it is missing or of another type.
    pub fn int64(&self, name: &str) -> Result<&[i64]> {
        guard(|| self.0.ints(name))
    }

    /// A floating-point column. Fails if it is missing or of another type.
    pub fn float64(&self, name: &str) -> Result<&[f64]> {
        guard(|| self.0.floats(name))
    }

    /// A text column. Fails if it is missing or of another type.
    pub fn text(&self, name: &str) -> Result<Vec<&str>> {
        guard(|| self.words(self.0.text(name)?))
    }

    /// What a column is for, or `None` if there is none of that name.
    pub fn role(&self, name: &str) -> Option<Role> {
        self.0.role(name)
    }

    /// A line of names and a line for each row, as the other languages write them.
    pub fn to_csv(&self) -> Result<String> {
        guard(|| csv(&self.0, &[]))
    }

    fn words<'a>(&self, text: &'a Text) -> model::Result<Vec<&'a str>> {
        alloc::collect((0..self.len()).map(|row| text.get(row)))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match guard(|| aligned(&self.0, &[], Limits::default())) {
            Ok(text) => f.write_str(text.strip_suffix('\n').unwrap_or(&text)),
            // `to_string` would panic on a `fmt::Error`.
            Err(error) => write!(f, "a table of {} rows, which cannot be shown: {error}", self.len()),
        }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.names().filter_map(|name| Some((name, self.column(name).ok()?)))).finish()
    }
}
