//! A shared library that is built as the shipped one is, with an export that panics. The shipped one has none.

use std::sync::Barrier;

use medvox::cpu::{Pool, Workers};
use medvox::ffi::status::{medvox_error, medvox_status};
use medvox::model::Progress;

/// Panics on the calling thread and on a helper.
///
/// # Safety
/// `error` is null or writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn probe_panic(error: *mut medvox_error) -> medvox_status {
    medvox::export!(error, {
        let (pool, progress, both_working) = (Pool::new(2), Progress::default(), Barrier::new(2));
        Workers::new(&pool, &progress).for_each(0..2, |_| {
            both_working.wait();
            panic!("as asked")
        })
    })
}
