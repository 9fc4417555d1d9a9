//! The prefix sum that the jobs share.

mod params;

use params::{SCAN_PER_THREAD, SCAN_THREADS, ScanParams};

use super::{Buffer, Kernel, Session, Span};
use crate::model::Result;

crate::kernels!("scan");

const THREADS: usize = SCAN_THREADS as usize;
const TILE: usize = SCAN_PER_THREAD as usize * THREADS;

pub trait Counter {
    const KERNELS: [Kernel<ScanParams>; 2];
}

impl Counter for u32 {
    const KERNELS: [Kernel<ScanParams>; 2] = [SUM_CHUNKS_U32, SCAN_CHUNKS_U32];
}

impl Counter for u64 {
    const KERNELS: [Kernel<ScanParams>; 2] = [SUM_CHUNKS_U64, SCAN_CHUNKS_U64];
}

/// Replaces each value with the sum of those before it, in two launches and without waiting.
///
/// Returns one element, the total. It has 64 bits, so it shows whether 32-bit sums wrapped.
pub fn exclusive_sum<'s, 'b, T: Counter>(
    session: &'s Session,
    values: impl Into<Span<'b, T>>,
) -> Result<Buffer<'s, u64>> {
    let values = values.into();
    let tiles = values.len().div_ceil(TILE).max(1);
    let blocks = session.grid_for(tiles * THREADS, THREADS);
    let (chunk_sums, total) = (session.uninit(blocks)?, session.uninit(1)?);
    let params = ScanParams {
        values: values.ptr().cast(),
        chunk_sums: chunk_sums.ptr(),
        total: total.ptr(),
        count: values.len() as i64,
        chunk: (tiles.div_ceil(blocks) * TILE) as i64,
    };
    T::KERNELS.into_iter().try_for_each(|kernel| session.launch(kernel, blocks, &params))?;
    Ok(total)
}
