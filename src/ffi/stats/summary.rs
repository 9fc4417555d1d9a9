//! The summary of a dataset.

use std::ffi::{c_char, c_void};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::case::{medvox_case, write_bytes};
use crate::ffi::args;
use crate::ffi::context::{self, medvox_call};
use crate::ffi::status::{medvox_error, medvox_status};
use crate::ffi::table::medvox_table;
use crate::model::Result;
use crate::model::stats::summary::Summary;
use crate::model::stats::summary::format::{self, Kind};
use crate::{export, ops};

/// The statistics of many cases, in host memory. Its tables and bytes do not depend on the order in which cases were
/// added or summaries merged. It has a lock, so threads may share it even while they add to it.
pub struct medvox_summary(Mutex<Summary>);

unsafe fn lock<'a>(name: &str, summary: *const medvox_summary) -> Result<MutexGuard<'a, Summary>> {
    // SAFETY: null or a live handle.
    Ok(unsafe { args::required(name, summary) }?.0.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Makes a summary of no cases, to be freed with `medvox_summary_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_summary_new(
    summary: *mut *mut medvox_summary,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        args::give(args::handle_output("summary", summary)?, medvox_summary(Mutex::default()));
        Ok(())
    })
}

/// Frees a summary. Its tables stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_summary_free(summary: *mut medvox_summary) {
    // SAFETY: null, or a handle that the caller gives up.
    unsafe { args::free(summary) }
}

/// Adds a case, which stays the caller's. All cases need the same percentiles and number of spatial axes, and the
/// same histogram bins where they have any. Their channels and labels may differ. A failure changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_summary_add(
    summary: *mut medvox_summary,
    stats: *const medvox_case,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, { lock("summary", summary)?.merge(&args::required("stats", stats)?.0) })
}

/// Adds every case of `other`, as `medvox_summary_add` would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_summary_merge(
    summary: *mut medvox_summary,
    other: *const medvox_summary,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        // Through a copy, so that no thread holds two locks.
        let mut copy = Summary::default();
        copy.merge(&*lock("other", other)?)?;
        lock("summary", summary)?.merge(&copy)
    })
}

/// Makes the table `name`, to be freed with `medvox_table_free`. -1 in `channel` means all channels together, and in
/// `axis` that the field has no axes.
///
/// "counts"          One row: `cases`, `labelled_cases`, and `empty_cases` (labelled, but without foreground).
/// "crop", "foreground"
///                   By `channel`: the least `min`, the greatest `max`, and the mean over cases of `mean`, `stdev`,
///                   `median` and `p<q>`; the total `count` and `nan_count`. `cases` are averaged; `empty_cases` had no
///                   voxel to measure and are left out.
/// "labels"          The same by `label` and `channel`, over the `cases` that hold the label.
/// "pooled"          By `channel`: the intensities of all foreground voxels of all cases together. The median and the
///                   percentiles are within `percentile_error`, which is 0 if each case holds whole numbers that
///                   span up to 2^16 values.
/// "geometry"        By `field` (channels, spacing, size, shape, cropped_shape), `channel` and `axis`: the `min`, `max`,
///                   `mean`, `stdev`, `median` (between the two middles) and `p<q>` of `count` values.
/// "label_geometry"  The same by `label`, `field` (count, volume, fraction, components, component_shape) and `axis`.
/// "histogram"       The sum of the histograms of `cases` cases.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_summary_table(
    summary: *const medvox_summary,
    name: *const c_char,
    table: *mut *mut medvox_table,
    error: *mut medvox_error,
) -> medvox_status {
    // SAFETY: passed on from the caller.
    unsafe { medvox_summary_table_with(summary, name, table, std::ptr::null(), error) }
}

/// As `medvox_summary_table`, with progress. Millions of components take seconds. The call's stream is not used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_summary_table_with(
    summary: *const medvox_summary,
    name: *const c_char,
    table: *mut *mut medvox_table,
    call: *const medvox_call,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let (place, progress) = (args::handle_output("table", table)?, context::progress(call)?);
        let (held, name) = (lock("summary", summary)?, args::text("name", name)?);
        let made = if progress.is_watched() {
            // The callback may use the summary, so it must not run under the lock. A copy shares the cases' records.
            let mut copy = Summary::default();
            copy.merge(&held)?;
            drop(held);
            ops::stats::summary::table(progress.stage(), &copy, name)
        } else {
            ops::stats::summary::table(progress.stage(), &held, name)
        };
        args::give(place, medvox_table(progress.ending(made)?));
        Ok(())
    })
}

/// Sets `*size` to the length of the stored form, and writes it to `bytes` unless that is NULL. It fails if `capacity`
/// is less. The form carries a format version and a checksum, and every later medvox reads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_summary_to_bytes(
    summary: *const medvox_summary,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, { write_bytes(&format::encode(&*lock("summary", summary)?, Kind::Summary)?, bytes, capacity, size) })
}

/// Restores a summary. Bytes that are damaged, or of a later format, give `MEDVOX_ERROR_FORMAT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn medvox_summary_from_bytes(
    bytes: *const c_void,
    size: usize,
    summary: *mut *mut medvox_summary,
    error: *mut medvox_error,
) -> medvox_status {
    export!(error, {
        let place = args::handle_output("summary", summary)?;
        let restored = format::decode(args::list("bytes", bytes.cast(), size)?, Kind::Summary)?;
        args::give(place, medvox_summary(Mutex::new(restored)));
        Ok(())
    })
}
