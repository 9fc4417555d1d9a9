//! The mask of a region.

use super::runs::Plane;
use crate::cpu::Workers;
use crate::model::{Result, View, ViewMut};

const TASK_VOXELS: usize = 1 << 18;

/// Writes 1 to the bytes of `mask` where a 3D map that is not empty holds one of `labels`, which ascend, and else 0.
pub fn paint(workers: Workers, map: &View, labels: &[i64], mask: ViewMut) -> Result<()> {
    let mut order: [usize; 3] = map.memory_order();
    // The rows of a 2D map are its planes.
    if map.shape()[order[0]] == 1 {
        order.swap(0, 1);
    }
    let map = map.permuted(&order);
    let tasks = mask.permuted(&order).chunks(0, TASK_VOXELS.div_ceil(map.len() / map.shape()[0]));
    let work = |plane: &mut Plane, (first, mut part): (usize, ViewMut)| {
        for z in 0..part.view().shape()[0] {
            plane.read(&map, first + z, None)?;
            for (y, runs) in plane.rows().enumerate() {
                let mut line = part.line::<u8, 2>([z, y]);
                runs.iter().for_each(|run| {
                    line.slice(run.start..run.stop).fill(labels.binary_search(&run.label).is_ok().into())
                });
            }
        }
        Ok(())
    };
    workers.fold(tasks, || Ok(Plane::default()), work).map(drop)
}
