//! Reading and making tables.

use std::ffi::{c_char, c_void};

use super::args;
use super::status::{medvox_error, medvox_status};
use crate::model::table::Column;
use crate::model::{Result, Role, Table, alloc};
use crate::{ensure, error, export};

/// The values are `int64_t`.
pub const MEDVOX_COLUMN_INT64: i32 = 0;
/// The values are `double`.
pub const MEDVOX_COLUMN_FLOAT64: i32 = 1;
/// The values are `const char *`, in UTF-8.
pub const MEDVOX_COLUMN_TEXT: i32 = 2;

/// The caller made the column, and gave it no role.
pub const MEDVOX_ROLE_NONE: i32 = 0;
/// Names what its row is about, such as a `label` or a `region`.
pub const MEDVOX_ROLE_KEY: i32 = 1;
/// A position counted from 0, with -1 for none, such as `channel` or `centroid_0`. It may also tell rows apart.
pub const MEDVOX_ROLE_INDEX: i32 = 2;
/// What was found for the row: a figure, a count or a `status`.
pub const MEDVOX_ROLE_SCORE: i32 = 3;
/// An option that the scores depend on, such as `metric`.
pub const MEDVOX_ROLE_SETTING: i32 = 4;

fn role_code(role: Option<Role>) -> i32 {
    match role {
        None => MEDVOX_ROLE_NONE,
        Some(Role::Key) => MEDVOX_ROLE_KEY,
        Some(Role::Index) => MEDVOX_ROLE_INDEX,
        Some(Role::Score) => MEDVOX_ROLE_SCORE,
        Some(Role::Setting) => MEDVOX_ROLE_SETTING,
    }
}

fn role_of(name: &str, code: i32) -> Result<Option<Role>> {
    match code {
        MEDVOX_ROLE_NONE => Ok(None),
        MEDVOX_ROLE_KEY => Ok(Some(Role::Key)),
        MEDVOX_ROLE_INDEX => Ok(Some(Role::Index)),
        MEDVOX_ROLE_SCORE => Ok(Some(Role::Score)),
        MEDVOX_ROLE_SETTING => Ok(Some(Role::Setting)),
        _ => Err(error!(Argument, "the column {name:?} has the unknown role {code}")),
    }
}

/// Named columns of equal length, in host memory. It never changes, so threads may share it. Later versions may add
/// columns anywhere: find them by name.
pub struct medvox_table(pub(super) Table);

/// One column. In a table's own column, the pointers are valid until the table is freed.
#[repr(C)]
pub struct medvox_column {
    pub name: *const c_char,
    /// One value for each row.
    pub values: *const c_void,
    /// A `MEDVOX_COLUMN_` value.
    pub kind: i32,
    /// Must be 0.
    pub reserved: i32,
}

/// Makes a table from copies of `column_count` columns of `rows` values, such as one that was stored or sent.
/// They have no roles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_new(
    columns: *const medvox_column,
    column_count: usize,
    rows: usize,
    table: *mut *mut medvox_table,
    error: *mut medvox_error,
) -> medvox_status {
    // SAFETY: passed on from the caller.
    unsafe { medvox_table_new_with_roles(columns, std::ptr::null(), column_count, rows, table, error) }
}

/// As `medvox_table_new`, where `roles` is NULL or has a `MEDVOX_ROLE_` value for each column.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_new_with_roles(
    columns: *const medvox_column,
    roles: *const i32,
    column_count: usize,
    rows: usize,
    table: *mut *mut medvox_table,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("table", table)?;
        let roles = args::nullable_list("roles", roles, column_count)?;
        let mut table = Table::new(rows);
        for (index, column) in args::list("columns", columns, column_count)?.iter().enumerate() {
            let (name, values) = (args::text("a column's name", column.name)?, column.values);
            args::reserved(name, column.reserved)?;
            let role = role_of(name, roles.map_or(MEDVOX_ROLE_NONE, |roles| roles[index]))?;
            match column.kind {
                MEDVOX_COLUMN_INT64 => {
                    table.add_ints(name, role, args::list(name, values.cast(), rows)?.iter().copied())
                }
                MEDVOX_COLUMN_FLOAT64 => {
                    table.add_floats(name, role, args::list(name, values.cast(), rows)?.iter().copied())
                }
                MEDVOX_COLUMN_TEXT => {
                    let words = args::list(name, values.cast(), rows)?.iter().map(|&word| args::text(name, word));
                    table.add_text(name, role, alloc::try_collect(words)?)
                }
                kind => Err(error!(Type, "the column {name:?} has the unknown kind {kind}")),
            }?;
        }
        args::give(place, medvox_table(table));
        Ok(())
    })
}

/// Frees a table that the caller owns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_free(table: *mut medvox_table) {
    // SAFETY: null, or a handle that the caller gives up.
    unsafe { args::free(table) }
}

/// The number of rows; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_row_count(table: *const medvox_table) -> usize {
    // SAFETY: null or a live handle.
    unsafe { table.as_ref() }.map_or(0, |table| table.0.rows())
}

/// The number of columns; 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_column_count(table: *const medvox_table) -> usize {
    // SAFETY: null or a live handle.
    unsafe { table.as_ref() }.map_or(0, |table| table.0.columns().len())
}

/// Describes the column at `index`, for code that walks all of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_column(
    table: *const medvox_table,
    index: usize,
    column: *mut medvox_column,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let mut columns = args::required("table", table)?.0.columns();
        let count = columns.len();
        let (name, found) = columns
            .nth(index)
            .ok_or_else(|| error!(Argument, "index is {index}, but the table has {count} columns"))?;
        let (kind, values) = match found {
            Column::Int(values) => (MEDVOX_COLUMN_INT64, values.as_ptr().cast()),
            Column::Float(values) => (MEDVOX_COLUMN_FLOAT64, values.as_ptr().cast()),
            Column::Text(text) => (MEDVOX_COLUMN_TEXT, text.addresses().as_ptr().cast()),
        };
        args::output("column", column)?.write(medvox_column { name: name.as_ptr(), values, kind, reserved: 0 });
        Ok(())
    })
}

/// Writes a `MEDVOX_ROLE_` value for each column, in order, into `roles`, which has room for `capacity` of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_roles(
    table: *const medvox_table,
    roles: *mut i32,
    capacity: usize,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let known = args::required("table", table)?.0.roles();
        let count = known.len();
        ensure!(count <= capacity, Argument, "capacity is {capacity}, but the table has {count} columns");
        for (index, &role) in known.iter().enumerate() {
            args::output("roles", roles.wrapping_add(index))?.write(role_code(role));
        }
        Ok(())
    })
}

unsafe fn lend<T>(
    table: *const medvox_table,
    name: *const c_char,
    values: *mut *const T,
    error: *mut medvox_error,
    find: impl Fn(&Table, &str) -> Result<*const T>,
) -> medvox_status {
    export!(error, {
        let place = args::output("values", values)?.write(std::ptr::null());
        *place = find(&args::required("table", table)?.0, args::text("name", name)?)?;
        Ok(())
    })
}

/// Points `values` at the integer column `name`. They are valid until the table is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_int64(
    table: *const medvox_table,
    name: *const c_char,
    values: *mut *const i64,
    error: *mut medvox_error,
) -> medvox_status {
    // SAFETY: passed on from the caller.
    unsafe { lend(table, name, values, error, |table, name| Ok(table.ints(name)?.as_ptr())) }
}

/// Points `values` at the floating-point column `name`. They are valid until the table is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_float64(
    table: *const medvox_table,
    name: *const c_char,
    values: *mut *const f64,
    error: *mut medvox_error,
) -> medvox_status {
    // SAFETY: passed on from the caller.
    unsafe { lend(table, name, values, error, |table, name| Ok(table.floats(name)?.as_ptr())) }
}

/// Points `values` at the text column `name`. They are valid until the table is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_table_text(
    table: *const medvox_table,
    name: *const c_char,
    values: *mut *const *const c_char,
    error: *mut medvox_error,
) -> medvox_status {
    // SAFETY: passed on from the caller.
    unsafe { lend(table, name, values, error, |table, name| Ok(table.text(name)?.addresses().as_ptr().cast())) }
}
