//! The transform along the first axis, which is a count of voxels: one sweep forwards and one back.
//!
//! Each step works on a whole row of the last axis, so the loops are vectorised and memory is read in order.

use crate::cpu::Workers;
use crate::cpu::distances::mask::{self, Reader};
use crate::cpu::distances::rows::{TASK, store};
use crate::model::distances::transform::FAR;
use crate::model::{DType, Result, View, ViewMut, alloc};
use crate::vectorised;

/// Leaves in each element's bits the voxels to the nearest site along the first axis, or `FAR`.
pub fn count(workers: Workers, labels: &View, sites: Reader, out: ViewMut) -> Result<()> {
    let &[planes, rows, width] = labels.shape() else { unreachable!("the views are 3D") };
    // Threads take bands of rows, or of columns where there is only one row.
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
