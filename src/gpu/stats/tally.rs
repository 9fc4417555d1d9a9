//! Counting values between edges, and finding the box of those above 0.

use bytemuck::Zeroable;

use super::params::{Entry, Reach, Shape, TALLY_THREADS, TallyParams, Values};
use crate::gpu::{Ptr, Session, Span};
use crate::model::stats::bins::{Bins, Tally, fits_f32};
use crate::model::{DType, Result, alloc};

crate::kernels!("stats_tally");

/// Fewer entries do not pay for a block's own counts.
const LEAST_SHARE: usize = 1024;

pub enum Source<'b> {
    /// Every voxel. The box in `positive` is widened too.
    Whole { shape: Shape, positive: Span<'b, Reach> },
    /// None of the entries is empty.
    Listed(Span<'b, Entry>),
}

/// The length of the counts that [`start`] adds to.
pub fn words(bins: Option<&Bins>) -> usize {
    bins.map_or(0, Bins::count) + 1
}

/// The least float32 that is not below `edge`, which float32 values pass just when they pass `edge`.
fn rounded_up(edge: f64) -> f32 {
    match edge as f32 {
        // The least finite value must not seem to lie on such an edge.
        _ if edge < f32::MIN.into() => f32::NEG_INFINITY,
        nearest if f64::from(nearest) < edge => nearest.next_up(),
        nearest => nearest,
    }
}

/// The bytes of [`TallyParams::limits`].
fn limits(dtype: DType, Bins { edges, density }: &Bins) -> Result<Vec<u8>> {
    let (low, high, edges) = (edges[0], edges[edges.len() - 1], edges.iter().copied());
    if fits_f32(dtype) {
        let head = [rounded_up(low).max(f32::MIN), (-rounded_up(-high)).min(f32::MAX), *density as f32];
        alloc::collect(head.into_iter().chain(edges.map(rounded_up)).flat_map(f32::to_ne_bytes))
    } else {
        let head = [low.max(f64::MIN), high.min(f64::MAX), *density];
        alloc::collect(head.into_iter().chain(edges).flat_map(f64::to_ne_bytes))
    }
}

/// Enqueues the pass. `counts` is zero.
pub fn start(session: &Session, values: Values, source: Source, bins: Option<&Bins>, counts: Span<u64>) -> Result<()> {
    let (shape, positive, entries, entry_count) = match source {
        Source::Whole { shape, positive } => (shape, positive.ptr(), Ptr::NULL, values.array.strips()),
        Source::Listed(entries) => (Shape::zeroed(), Ptr::NULL, entries.ptr(), entries.len()),
    };
    let limits = session.upload(&bins.map_or(Ok(Vec::new()), |bins| limits(values.array.dtype, bins))?)?;
    let share = entry_count.div_ceil(session.grid_for(usize::MAX, TALLY_THREADS as usize)).clamp(LEAST_SHARE, 1 << 26);
    let params = TallyParams {
        values,
        shape,
        entries,
        entry_count: entry_count as u64,
        share: share as u32,
        bins: counts.len() as u32 - 1,
        limits: limits.ptr(),
        counts: counts.ptr(),
        positive,
    };
    let kernel = values
        .choose([TALLY_INT8, TALLY_INT16, TALLY_INT32, TALLY_INT64], [TALLY_FLOAT16, TALLY_FLOAT32, TALLY_FLOAT64]);
    session.launch(kernel, entry_count.div_ceil(share), &params)
}

/// From the counts that [`start`] left.
pub fn finish(words: &[u64]) -> Result<Tally> {
    let (counts, off_edge) = words.split_at(words.len() - 1);
    Ok(Tally { counts: alloc::copied(counts)?, off_edge: off_edge[0] != 0 })
}
