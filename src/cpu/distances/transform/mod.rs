//! The exact distance transform, one axis at a time.
//!
//! The first axis needs only a count of voxels, which waits in the output's own elements. The other two are done plane
//! by plane in `f64`, so no scratch is as large as the volume.

mod envelope;
pub mod mask;

use self::envelope::{Winner, any_positive};
use self::mask::Reader;
use crate::cpu::Workers;
use crate::model::distances::metric::Metric;
use crate::model::distances::transform::{FAR, Options};
use crate::model::{DType, Result, View, ViewMut, alloc};
use crate::vectorised;

/// Voxels that are worth handing to a thread.
pub const TASK: usize = 1 << 15;
/// Columns that are gathered together: two cache lines of each row.
const TILE: usize = 16;

/// The views are 3D, not empty, and in [`axis_order`](crate::model::distances::transform::axis_order).
pub fn run(workers: Workers, labels: &View, steps: [f64; 3], options: &Options, mut out: ViewMut) -> Result<()> {
    let workers = workers.at_most(labels.len() / TASK);
    count_first_axis(workers.stage(0.0, 0.2), labels, Reader::new(labels, options.sites), out.reborrow())?;
    let (rows, width) = (labels.shape()[1], labels.shape()[2]);
    let slabs = out.chunks(0, TASK.div_ceil(rows * width));
    let finish = |plane: &mut Plane, (_, mut slab): (usize, ViewMut)| {
        for i in 0..slab.view().shape()[0] {
            plane.transform(options.metric, steps, slab.reborrow().index(0, i));
        }
        Ok(())
    };
    workers.stage(0.2, 1.0).fold(slabs, || Plane::new(rows, width), finish).map(drop)
}

/// Leaves in each element's bits the voxels to the nearest site along the first axis, or `FAR`.
fn count_first_axis(workers: Workers, labels: &View, sites: Reader, out: ViewMut) -> Result<()> {
    let &[planes, rows, width] = labels.shape() else { unreachable!("the views are 3D") };
    let (axis, size) = if rows > 1 { (1, TASK.div_ceil(planes * width)) } else { (2, (TASK / planes).max(256)) };
    let widest = if axis == 2 { width.min(size) } else { width };
    let scratch = || Ok((alloc::zeroed::<u8>(widest)?, alloc::zeroed_dense::<u32>((planes + 2) * widest)?));
    let count = |(flags, counts): &mut (Vec<u8>, Vec<u32>), (start, mut part): (usize, ViewMut)| {
        let labels = labels.slice(axis, start..start + part.view().shape()[axis]);
        let width = labels.shape()[2];
        // Plane `i` is row `i + 1`, between two rows with nothing to reach.
        let counts = &mut counts[..(planes + 2) * width];
        counts[..width].fill(FAR);
        counts[(planes + 1) * width..].fill(FAR);
        for j in 0..labels.shape()[1] {
            for i in 0..planes {
                mask::validate(&labels, [i, j])?;
                sites.read(&labels, [i, j], &mut flags[..width]);
                let (before, row) = counts[i * width..][..2 * width].split_at_mut(width);
                vectorised!(_ => for ((count, &before), &site) in row.iter_mut().zip(&*before).zip(&*flags) {
                    *count = if site != 0 { 0 } else { FAR.min(before.wrapping_add(1)) };
                });
            }
            for i in (0..planes).rev() {
                let (row, after) = counts[(i + 1) * width..][..2 * width].split_at_mut(width);
                vectorised!(_ => for (count, &after) in row.iter_mut().zip(&*after) {
                    *count = after.wrapping_add(1).min(*count);
                });
                match part.view().dtype() {
                    DType::F32 => part.line([i, j]).copy_from(row),
                    _ => store(part.reborrow().index(0, i), j, row, u64::from),
                }
            }
        }
        Ok(())
    };
    workers.fold(out.chunks(axis, size), scratch, count).map(drop)
}

/// Converts `values` into row `j` of a 2D view.
#[inline(always)]
pub fn store<S: Copy, T: bytemuck::Pod>(mut plane: ViewMut, j: usize, values: &[S], convert: impl Fn(S) -> T) {
    let mut line = plane.line([j]);
    match line.as_mut_slice() {
        Some(slots) => slots.iter_mut().zip(values).for_each(|(slot, &value)| *slot = convert(value)),
        None => values.iter().enumerate().for_each(|(k, &value)| line.set(k, convert(value))),
    }
}

#[inline(always)]
fn load<T: bytemuck::Pod>(plane: &View, j: usize, keys: &mut [f64], convert: impl Fn(T) -> f64) {
    let line = plane.line([j]);
    match line.as_slice() {
        Some(values) => keys.iter_mut().zip(values).for_each(|(key, &value)| *key = convert(value)),
        None => keys.iter_mut().zip(line.iter()).for_each(|(key, value)| *key = convert(value)),
    }
}

/// One thread's scratch for the last two axes.
struct Plane {
    keys: Vec<f64>,
    /// The rows that hold more than sites.
    open: Vec<bool>,
    columns: Vec<f64>,
    stack: Vec<Winner>,
}

impl Plane {
    fn new(rows: usize, width: usize) -> Result<Self> {
        Ok(Self {
            keys: alloc::zeroed_dense(rows * width)?,
            open: alloc::zeroed(rows)?,
            columns: alloc::zeroed(TILE.min(width) * Self::pitch(rows))?,
            stack: alloc::zeroed(rows.max(width))?,
        })
    }

    /// Columns a power of two apart would compete for the same cache sets.
    fn pitch(rows: usize) -> usize {
        rows.next_multiple_of(16) + 8
    }

    /// Turns a plane of counts into distances.
    fn transform(&mut self, metric: Metric, steps: [f64; 3], mut plane: ViewMut) {
        let (width, single) = (plane.view().shape()[1], plane.view().dtype() == DType::F32);
        let key = |count: u32| match count {
            FAR => f64::INFINITY,
            _ => metric.key([f64::from(count as i32) * steps[0], 0.0, 0.0]),
        };
        vectorised!(_ => for (j, keys) in self.keys.chunks_exact_mut(width).enumerate() {
            match single {
                true => load(&plane.view(), j, keys, key),
                false => load(&plane.view(), j, keys, |count: u64| key(count as u32)),
            }
            self.open[j] = any_positive(keys);
        });
        if self.open.len() > 1 {
            self.lower_columns(metric, steps[1], width);
        }
        // A count of 0 has the bits of the distance 0, so a row of sites is finished already.
        for (j, keys) in self.keys.chunks_exact_mut(width).enumerate().filter(|(j, _)| self.open[*j]) {
            envelope::lower(metric, steps[2], keys, &mut self.stack);
            vectorised!(_ => match single {
                true => store(plane.reborrow(), j, keys, |key| metric.finish(key) as f32),
                false => store(plane.reborrow(), j, keys, |key| metric.finish(key)),
            });
        }
    }

    fn lower_columns(&mut self, metric: Metric, step: f64, width: usize) {
        let Some(first) = self.open.iter().position(|&open| open) else { return };
        let last = self.open.iter().rposition(|&open| open).unwrap_or(first);
        let rows = first.saturating_sub(1)..self.open.len().min(last + 2);
        let (keys, pitch) = (&mut self.keys[rows.start * width..rows.end * width], Self::pitch(rows.len()));
        for tile in crate::cpu::threads::ranges(width, TILE) {
            if !keys.chunks_exact(width).any(|row| any_positive(&row[tile.clone()])) {
                continue;
            }
            let columns = &mut self.columns[..tile.len() * pitch];
            for (j, row) in keys.chunks_exact(width).enumerate() {
                row[tile.clone()].iter().enumerate().for_each(|(k, &key)| columns[k * pitch + j] = key);
            }
            for column in columns.chunks_exact_mut(pitch) {
                envelope::lower(metric, step, &mut column[..rows.len()], &mut self.stack);
            }
            for (j, row) in keys.chunks_exact_mut(width).enumerate() {
                row[tile.clone()].iter_mut().enumerate().for_each(|(k, key)| *key = columns[k * pitch + j]);
            }
        }
    }
}
