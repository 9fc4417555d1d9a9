//! Tables as text, for every language: aligned for reading, or as CSV.
//!
//! Both take `numerals`, which says of each column whether its text spells numbers. That lets a caller write numbers
//! that a table cannot hold, or spell them as its language does. Columns beyond its end do not.

mod aligned;
mod csv;
mod numbers;

pub use aligned::{Limits, aligned};
pub use csv::csv;

use crate::model::{Result, alloc};

/// `push_str`, with a failure to allocate as an error.
fn append(out: &mut String, text: &str) -> Result<()> {
    out.try_reserve(text.len()).map_err(|_| alloc::exhausted::<u8>(out.len() + text.len()))?;
    out.push_str(text);
    Ok(())
}
