//! The figures of many sets of voxels at once. `cuda/stats_measure.cu` explains the passes.

use super::params::{
    self, BINS, Entry, MEASURE_THREADS, MeasureParams, RANKS, RankSearch, STRIP, TINY, TINY_THREADS, Task, Values,
    WHOLE_BITS,
};
use crate::ensure;
use crate::gpu::{Buffer, Download, Kernel, Ptr, Session, Span};
use crate::model::stats::moments::{self, Frame, MOST_TERMS, Sums};
use crate::model::stats::{Blocks, ByValue, Extent, Found, Measured};
use crate::model::{Result, alloc};

crate::kernels!("stats_measure");
crate::kernels!("stats_tiny");

/// The entries of a task. Fewer do not pay for a block's own counts, and more would overflow a thread's sums.
const LEAST_SHARE: usize = 2048;
const MOST_SHARE: usize = 16384;
const _: () = assert!(MOST_SHARE * STRIP as usize / MEASURE_THREADS as usize <= MOST_TERMS);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Label,
    Foreground,
    Box,
}

#[derive(Clone, Copy)]
pub struct Set<'b> {
    pub entries: Span<'b, Entry>,
    /// At least 1.
    pub voxels: u64,
    kind: Kind,
}

impl<'b> Set<'b> {
    pub fn label(entries: Span<'b, Entry>, voxels: u64) -> Self {
        Self { entries, voxels, kind: Kind::Label }
    }

    pub fn boxed(entries: Span<'b, Entry>, voxels: u64) -> Self {
        Self { entries, voxels, kind: Kind::Box }
    }

    pub fn foreground(self) -> Self {
        Self { kind: Kind::Foreground, ..self }
    }

    /// A small box may still have many entries, which are empty.
    fn is_tiny(&self) -> bool {
        self.kind == Kind::Label && self.voxels <= TINY.into()
    }

    /// The foreground's counts come back to the host.
    fn has_pool(&self, share: usize) -> bool {
        self.kind == Kind::Foreground || self.entries.len() > share
    }
}

/// The device's memory for measuring some sets.
struct Plan<'s> {
    /// Those of the tiny sets come first.
    tasks: Buffer<'s, Task>,
    tiny: usize,
    measured: Buffer<'s, params::Measured>,
    ranked: Buffer<'s, f64>,
    pools: Buffer<'s, u64>,
    /// Its first count, if there is a foreground.
    foreground_pool: Option<usize>,
    _searches: Buffer<'s, RankSearch>,
}

/// The address of one element.
fn at<T>(buffer: &Buffer<T>, index: usize) -> Ptr<T> {
    buffer.slice(index..index + 1).ptr()
}

impl<'s> Plan<'s> {
    fn new(session: &'s Session, sets: &[Set], rank_count: usize) -> Result<Self> {
        let searched = || sets.iter().filter(|set| !set.is_tiny());
        let total: usize = searched().map(|set| set.entries.len()).sum();
        let share = (total / session.grid_for(usize::MAX, MEASURE_THREADS as usize)).clamp(LEAST_SHARE, MOST_SHARE);
        let (measured, ranked) = (session.zeroed(sets.len())?, session.zeroed(sets.len() * rank_count)?);
        let searches = session.zeroed(searched().count())?;
        let pools = session.zeroed(searched().filter(|set| set.has_pool(share)).count() * BINS as usize)?;

        let (mut tasks, mut next_search, mut next_pool, mut foreground_pool) = (Vec::new(), 0, 0, None);
        for (row, set) in sets.iter().enumerate() {
            let (entries, parts) = (set.entries.len(), set.entries.len().div_ceil(share));
            let (mut search, mut pool) = (Ptr::NULL, Ptr::NULL);
            if !set.is_tiny() {
                search = at(&searches, next_search);
                next_search += 1;
            }
            if set.kind == Kind::Foreground {
                foreground_pool = Some(next_pool);
            }
            if set.has_pool(share) {
                pool = at(&pools, next_pool);
                next_pool += BINS as usize;
            }
            for part in 0..parts {
                let entries = set.entries.slice(entries * part / parts..entries * (part + 1) / parts);
                let task = Task {
                    entries: entries.ptr(),
                    entry_count: entries.len() as u32,
                    task_count: parts as u32,
                    voxels: set.voxels,
                    measured: at(&measured, row),
                    ranked: at(&ranked, row * rank_count),
                    search,
                    pool,
                };
                alloc::push(&mut tasks, task)?;
            }
        }
        // The foreground's tasks go beside those of its labels, so that they share their reads in the cache.
        tasks.sort_unstable_by_key(|task| (task.search.address() != 0, task.entries.address()));
        let (tiny, tasks) = (sets.len() - searches.len(), session.upload(&tasks)?);
        Ok(Self { tasks, tiny, measured, ranked, pools, foreground_pool, _searches: searches })
    }
}

/// The passes after the first that any set can need: those of each round of ranks, and one for the sums.
fn most_later_passes(values: &Values, rank_count: usize, window_bits: usize) -> usize {
    let dtype = values.array.dtype;
    let each_round = 1 + (8 * dtype.size()).saturating_sub(WHOLE_BITS as usize).div_ceil(window_bits);
    // The first pass always serves a float's first round, but may be wasted on an integer.
    rank_count.div_ceil(RANKS) * each_round - usize::from(dtype.is_float()) + usize::from(!moments::is_narrow(dtype))
}

/// A block for each set. `also` comes back with the first wait, which is the only one unless the type is a 16-bit
/// integer and a set spans more values than a pass has bins.
pub fn measure<D: Download>(
    session: &Session,
    values: Values,
    sets: &[Set],
    percentiles: &[f64],
    also: D,
) -> Result<(Measured, D::Host)> {
    let rank_count = 1 + 2 * percentiles.len();
    let window_bits = (BINS as usize / rank_count.min(RANKS)).ilog2() as usize;
    let (plan, listed) = (Plan::new(session, sets, rank_count)?, session.upload(percentiles)?);
    let (tiny, shared) = (plan.tasks.slice(0..plan.tiny), plan.tasks.slice(plan.tiny..plan.tasks.len()));
    // The launches are the same for any labels, even if one has no task.
    let launch = |kernel: Kernel<MeasureParams>, tasks: Span<Task>, blocks: usize| {
        let params = MeasureParams {
            values,
            tasks: tasks.ptr(),
            task_count: tasks.len() as u64,
            percentiles: listed.ptr(),
            rank_count: rank_count as i32,
            window_bits: window_bits as i32,
        };
        session.launch(kernel, blocks.max(1), &params)
    };
    let first = values
        .choose([FIRST_INT8, FIRST_INT16, FIRST_INT32, FIRST_INT64], [FIRST_FLOAT16, FIRST_FLOAT32, FIRST_FLOAT64]);
    // No set of 8-bit integers is left pending.
    let later = values
        .choose([LATER_INT16, LATER_INT16, LATER_INT32, LATER_INT64], [LATER_FLOAT16, LATER_FLOAT32, LATER_FLOAT64]);
    let later_passes = || {
        (0..most_later_passes(&values, rank_count, window_bits)).try_for_each(|_| launch(later, shared, shared.len()))
    };
    let is_narrow = moments::is_narrow(values.array.dtype);

    launch(MEASURE_TINY, tiny, session.grid_for(32 * tiny.len(), TINY_THREADS as usize))?;
    launch(first, shared, shared.len())?;
    if !is_narrow {
        later_passes()?;
    }
    let pool = plan.foreground_pool.filter(|_| is_narrow).map_or(0..0, |first| first..first + (1 << WHOLE_BITS));
    let (mut found, mut ranked, pool, also) =
        session.download((&plan.measured, &plan.ranked, plan.pools.slice(pool), also))?;
    let is_pending = |found: &[params::Measured]| found.iter().any(|set| set.is_pending != 0);
    if is_narrow && is_pending(&found) {
        later_passes()?;
        (found, ranked) = session.download((&plan.measured, &plan.ranked))?;
    }
    ensure!(!is_pending(&found), Internal, "the search for ranks did not end");

    let mut measured = Measured::new(Blocks::new(sets.len(), percentiles.len())?);
    for (row, (set, ranked)) in sets.iter().zip(ranked.chunks(rank_count)).enumerate() {
        let (extent, moments) = finish(&values, set.voxels, &found[row]);
        Found { extent, moments, ranked }.finish(percentiles, measured.blocks.row_mut(row));
        if set.kind == Kind::Foreground {
            (measured.foreground, measured.by_value) = (extent, by_value(&values, &extent, &pool)?);
        }
    }
    Ok((measured, also))
}

fn finish(values: &Values, voxels: u64, found: &params::Measured) -> (Extent, (f64, f64)) {
    let params::Measured { others: [nan, below, above], low, high, centre, scale, .. } = *found;
    let extent = Extent { finite: voxels - nan - below - above, nan, infinite: [below, above], ..Extent::NOTHING };
    if extent.finite == 0 {
        return (extent, (f64::NAN, f64::NAN));
    }
    let half = |index: usize| i128::from(found.sums[index] as i64);
    let sums = [0, 1, 2, 3].map(|limb| half(2 * limb) + (half(2 * limb + 1) << 32));
    let moments = match moments::is_narrow(values.array.dtype) {
        true => moments::of_integers(-(values.flip as i64), extent.finite, sums[0] as u64, sums[1] as u128),
        false => Frame { centre, scale }.finish(&Sums(sums), extent.finite),
    };
    (Extent { low, high, ..extent }.join(&Extent::NOTHING), moments)
}

/// From the pool of the first pass, if that came back and no two values shared a bin.
fn by_value(values: &Values, extent: &Extent, pool: &[u64]) -> Result<Option<ByValue>> {
    if extent.high - extent.low >= pool.len() as f64 || pool.is_empty() {
        return Ok(None);
    }
    let (least, most) = (extent.low as i64, extent.high as i64);
    let counts = (least..=most).map(|value| pool[(value + values.flip as i64) as usize % pool.len()]);
    Ok(Some(ByValue { least, counts: alloc::collect(counts)? }))
}
