//! Tables as text.

use std::ffi::c_char;

use super::args;
use super::status::{medvox_error, medvox_status};
use super::table::medvox_table;
use crate::export;
use crate::model::{Result, Table, alloc};
use crate::ops::table_text::{Limits, aligned, csv};

unsafe fn write(
    table: *const medvox_table,
    numerals: *const i32,
    text: *mut *mut c_char,
    error: *mut medvox_error,
    spell: impl Fn(&Table, &[bool]) -> Result<String>,
) -> medvox_status {
    export!(error, {
        let (place, table) = (args::handle_output("text", text)?, &args::required("table", table)?.0);
        let flags = args::nullable_list("numerals", numerals, table.columns().len())?.unwrap_or_default();
        let numerals = alloc::try_collect(flags.iter().map(|&flag| args::flag("an entry of numerals", flag)))?;
        let spelled = spell(table, &numerals)?;
        // From `calloc`, so that freeing it does not depend on a length, which the caller could change by writing to it.
        let copy = libc::calloc(spelled.len() + 1, 1).cast::<u8>();
        if copy.is_null() {
            return Err(alloc::exhausted::<u8>(spelled.len() + 1));
        }
        copy.copy_from_nonoverlapping(spelled.as_ptr(), spelled.len());
        *place = copy.cast();
        Ok(())
    })
}

/// Writes the columns aligned under their names, with floats to six digits and control characters spelled out. Free
/// the UTF-8 `text` with `medvox_text_free`.
///
///   numerals   NULL, or for each column 1 if its text spells numbers, which are aligned to the right, else 0
///   end_rows   a table of more than twice as many rows shows only this many at each end; 0: every row
///   width      columns that pass this many characters go on in a block below, which repeats the first; 0: no limit
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_to_text(
    table: *const medvox_table,
    numerals: *const i32,
    end_rows: usize,
    width: usize,
    text: *mut *mut c_char,
    error: *mut medvox_error,
) -> medvox_status {
    let limits = Limits { end_rows: (end_rows > 0).then_some(end_rows), width: (width > 0).then_some(width) };
    // SAFETY: passed on from the caller.
    unsafe { write(table, numerals, text, error, |table, numerals| aligned(table, numerals, limits)) }
}

/// Writes the table as CSV. Numbers keep every digit, and may be `inf`, `-inf` or `nan`. Text that a spreadsheet would
/// run as a formula gets an apostrophe in front, unless it is a number in a column of `numerals`. That list and `text`
/// are as in `medvox_table_to_text`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_to_csv(
    table: *const medvox_table,
    numerals: *const i32,
    text: *mut *mut c_char,
    error: *mut medvox_error,
) -> medvox_status {
    // SAFETY: passed on from the caller.
    unsafe { write(table, numerals, text, error, csv) }
}

/// Frees text that the caller owns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_text_free(text: *mut c_char) {
    // SAFETY: null, or from `calloc` in `write`, and the caller gives it up.
    unsafe { libc::free(text.cast()) }
}
