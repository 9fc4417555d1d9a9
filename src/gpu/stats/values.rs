//! Blocks and histograms of values that lie one after another on the device.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::{STRIP, THREADS};
use crate::gpu::{Ptr, Session, Span};
use crate::model::stats::moments::{self, Frame, MOST_TERMS, Sums};
use crate::model::stats::{Bins, Blocks, Extent, Found, Tally};
use crate::model::{DType, Result, alloc};

/// As in `cuda/stats_measure.cu`.
const FIRST_BITS: usize = 13;
const LATER_BITS: usize = 9;
const RANKS: usize = 1 << (FIRST_BITS - LATER_BITS);
type Search = [u64; 51];

/// The most values of a group that a warp takes, and of one that a block takes.
const TINY: u64 = 256;
const SMALL: u64 = 1 << 16;
/// The values in each task of a larger group.
const TASK: u64 = 1 << 15;
const _: () = assert!(SMALL as usize / THREADS + 2 * STRIP <= MOST_TERMS && TASK <= SMALL);

/// As `Values` in `cuda/stats_values.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Values {
    data: Ptr<u8>,
    dtype: DType,
    element_bytes: i32,
    flip: u64,
    negative_flip: u64,
    finite: [u64; 2],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Task {
    range: [u64; 2],
    group: u32,
    search: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Measured {
    extent: Extent,
    centre: f64,
    scale: f64,
    sums: [[i64; 2]; 4],
    keys: [u64; 2],
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct MeasureParams {
    values: Values,
    tasks: Ptr<Task>,
    task_count: i64,
    percentiles: Ptr<f64>,
    rank_count: i32,
    first_rank: i32,
    measured: Ptr<Measured>,
    ranked: Ptr<f64>,
    searches: Ptr<Search>,
    counts: Ptr<u64>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct TallyParams {
    values: Values,
    range: [u64; 2],
    edges: Ptr<f64>,
    density: f64,
    bins: u64,
    counts: Ptr<u64>,
}

/// The tasks of tiny groups, of small ones, of whole large ones, and of their parts.
fn plan(ranges: &[[u64; 2]]) -> Result<[Vec<Task>; 4]> {
    let [mut tiny, mut small, mut large, mut parts] = [const { Vec::new() }; 4];
    for (group, &range @ [start, stop]) in (0..).zip(ranges) {
        let task = Task { range, group, search: large.len() as u32 };
        match stop - start {
            ..=TINY => alloc::push(&mut tiny, task)?,
            count if count <= SMALL => alloc::push(&mut small, task)?,
            _ => {
                alloc::push(&mut large, task)?;
                for from in (start..stop).step_by(TASK as usize) {
                    alloc::push(&mut parts, Task { range: [from, stop.min(from + TASK)], ..task })?;
                }
            }
        }
    }
    Ok([tiny, small, large, parts])
}

impl Values {
    pub fn new(data: Ptr<u8>, dtype: DType) -> Self {
        let (sign, all) = (1 << (8 * dtype.size() - 1), u64::MAX >> (64 - 8 * dtype.size()));
        let float = |infinity: u64| (sign, all, [sign - infinity, sign + infinity - 1]);
        let (flip, negative_flip, finite) = match dtype {
            DType::F16 => float(half::f16::INFINITY.to_bits().into()),
            DType::BF16 => float(half::bf16::INFINITY.to_bits().into()),
            DType::F32 => float(f32::INFINITY.to_bits().into()),
            DType::F64 => float(f64::INFINITY.to_bits()),
            DType::I8 | DType::I16 | DType::I32 | DType::I64 => (sign, sign, [0, all]),
            _ => (0, 0, [0, all]),
        };
        Self { data, dtype, element_bytes: dtype.size() as i32, flip, negative_flip, finite }
    }

    /// The launches depend only on the type and on the number of percentiles, and there is one wait.
    pub fn measure(self, session: &Session, ranges: &[[u64; 2]], percentiles: &[f64]) -> Result<(Blocks, Vec<Extent>)> {
        let (lists, rank_count) = (plan(ranges)?, 1 + 2 * percentiles.len());
        let (tasks, mut end) = (session.upload(&alloc::collect(lists.iter().flatten().copied())?)?, 0);
        let [tiny, small, large, parts] = lists.map(|list| {
            end += list.len();
            tasks.slice(end - list.len()..end)
        });
        let (measured, ranked) = (session.zeroed(ranges.len())?, session.zeroed(ranges.len() * rank_count)?);
        let (searches, counts) = (session.zeroed(large.len())?, session.zeroed(large.len() << FIRST_BITS)?);
        let listed = session.upload(percentiles)?;
        let launch = |kernel, tasks: Span<Task>, threads_each: usize, first_rank: usize| {
            let params = MeasureParams {
                values: self,
                tasks: tasks.ptr(),
                task_count: tasks.len() as i64,
                percentiles: listed.ptr(),
                rank_count: rank_count as i32,
                first_rank: first_rank as i32,
                measured: measured.ptr(),
                ranked: ranked.ptr(),
                searches: searches.ptr(),
                counts: counts.ptr(),
            };
            let blocks =
                (tasks.len() * threads_each).div_ceil(THREADS).clamp(1, 4 * session.grid_for(usize::MAX, THREADS));
            session.launch_named("stats_measure", kernel, blocks, THREADS, &params)
        };
        launch("measure_tiny", tiny, 32, 0)?;
        launch("measure_small", small, THREADS, 0)?;
        launch("large_extent", parts, THREADS, 0)?;
        for first_rank in (0..rank_count).step_by(RANKS) {
            launch("large_start", large, THREADS, first_rank)?;
            for _ in 0..=(8 * self.dtype.size()).saturating_sub(FIRST_BITS).div_ceil(LATER_BITS) {
                launch("large_count", parts, THREADS, first_rank)?;
                launch("large_narrow", large, THREADS, first_rank)?;
            }
        }
        if !moments::is_narrow(self.dtype) {
            launch("large_moments", parts, THREADS, 0)?;
        }
        let (measured, ranked) = session.download((&measured, &ranked))?;
        let mut blocks = Blocks::new(ranges.len(), percentiles.len())?;
        let extents = measured.iter().zip(ranked.chunks(rank_count)).enumerate().map(|(row, (group, ranked))| {
            let (extent, moments) = self.finish(group);
            Found { extent, moments, ranked }.finish(percentiles, blocks.row_mut(row));
            extent
        });
        let extents = alloc::collect(extents)?;
        Ok((blocks, extents))
    }

    fn finish(&self, group: &Measured) -> (Extent, (f64, f64)) {
        let Measured { extent, centre, scale, .. } = *group;
        if extent.finite == 0 {
            return (Extent { nan: extent.nan, infinite: extent.infinite, ..Extent::NOTHING }, (f64::NAN, f64::NAN));
        }
        let sums = group.sums.map(|[low, high]| i128::from(low) + (i128::from(high) << 32));
        let moments = match moments::is_narrow(self.dtype) {
            true => moments::of_integers(-(self.flip as i64), extent.finite, sums[0] as u64, sums[1] as u128),
            false => Frame { centre, scale }.finish(&Sums(sums), extent.finite),
        };
        (extent.join(&Extent::NOTHING), moments)
    }

    pub fn tally(self, session: &Session, range: [u64; 2], bins: &Bins) -> Result<Tally> {
        let (edges, counts) = (session.upload(&bins.edges)?, session.zeroed(bins.count() + 1)?);
        let (density, size) = (bins.density, (range[1] - range[0]) as usize);
        let params = TallyParams {
            values: self,
            range,
            edges: edges.ptr(),
            density,
            bins: bins.count() as u64,
            counts: counts.ptr(),
        };
        // A block counts in 32 bits.
        let blocks = session.grid_for(size.div_ceil(8 * STRIP), THREADS).max(size.div_ceil(1 << 31));
        session.launch_named("stats_tally", "tally", blocks, THREADS, &params)?;
        let mut counts = session.download(&counts)?;
        Ok(Tally { off_edge: counts.pop() == Some(1), counts })
    }
}
