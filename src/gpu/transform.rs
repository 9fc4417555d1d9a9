//! Launches the exact distance transform of `cuda/transform.cu`.

use bytemuck::NoUninit;

use super::{Buffer, Ptr, Session, Volume, ensure_labels};
use crate::model::transform::{Mask, Options, needs_validation};
use crate::model::{Element, Result, View, ViewMut};

const THREADS: usize = 128;
pub(super) const WARP: usize = 32;
/// The lines in progress at once are as many as have their stacks in this many bytes.
const STACK_BYTES: usize = 1 << 30;

/// As `Mask` in `cuda/transform.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub(super) struct MaskParams {
    labels: Volume,
    label: i64,
    others: i64,
    bad: Ptr<u64>,
}

impl MaskParams {
    pub(super) fn new(labels: &View, mask: Mask, bad: Ptr<u64>) -> Self {
        Self { labels: Volume::of(labels), label: mask.label, others: mask.others.into(), bad }
    }
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct CountParams {
    sites: MaskParams,
    counts: Volume,
}

/// As large as `Winner` in `cuda/transform.cu`.
type Winner = [u64; 2];

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct LowerParams {
    out: Volume,
    keys: Volume,
    stacks: Ptr<Winner>,
    threads: i64,
    steps: [f64; 3],
    metric: i32,
    unused: i32,
}

/// A buffer as a C-order volume.
pub(super) fn packed<T: Element>(buffer: &Buffer<T>, shape: [usize; 3]) -> Volume {
    let shape = shape.map(|length| length as i64);
    let (dtype, element_bytes) = (T::DTYPE, size_of::<T>() as i32);
    let span = [0, buffer.len() * size_of::<T>()].map(|bytes| (buffer.ptr().address() + bytes) as u64);
    Volume { data: buffer.ptr().cast(), dtype, element_bytes, shape, stride: [shape[1] * shape[2], shape[2], 1], span }
}

/// Enqueues the count, for each voxel, of the voxels to the nearest site in its row.
pub(super) fn count_rows(session: &Session, sites: MaskParams, counts: Volume) -> Result<()> {
    let blocks = session.grid_for(((counts.shape[0] * counts.shape[1]) as usize).saturating_mul(WARP), THREADS);
    session.launch_named("transform", "count_rows", blocks, THREADS, &CountParams { sites, counts })
}

/// The views are 3D, not empty, and in [`axis_order`](crate::model::transform::axis_order).
pub fn run(session: &Session, labels: &View, steps: [f64; 3], options: &Options, out: ViewMut) -> Result<()> {
    let shape = [0, 1, 2].map(|axis| labels.shape()[axis]);
    let (staged, out, bad) = (session.input(labels)?, session.output(out)?, session.zeroed(1)?);
    let keys = session.uninit::<f64>(labels.len())?;
    let stack_bytes = STACK_BYTES.min(session.max_bytes() / 8);
    let threads = [0, 1].map(|axis| {
        let resident = session.grid_for(labels.len() / shape[axis], THREADS) * THREADS;
        (stack_bytes / size_of::<Winner>() / shape[axis]).clamp(1, resident.min(labels.len() / shape[axis]))
    });
    let stacks = session.uninit((threads[0] * shape[0]).max(threads[1] * shape[1]))?;

    count_rows(session, MaskParams::new(&staged.view(), options.sites, bad.ptr()), out.volume())?;
    for (kernel, threads) in [("counts_to_keys", threads[1]), ("keys_to_distances", threads[0])] {
        let params = LowerParams {
            out: out.volume(),
            keys: packed(&keys, shape),
            stacks: stacks.ptr(),
            threads: threads as i64,
            steps,
            metric: options.metric as i32,
            unused: 0,
        };
        session.launch_named("transform", kernel, threads.div_ceil(THREADS), THREADS, &params)?;
    }
    if needs_validation(labels.dtype()) {
        ensure_labels(labels, session.download(&bad)?[0])?;
    }
    out.finish()
}
