//! The exact distance transform, one axis at a time.
//!
//! A *site* is a voxel at distance 0. Each metric is separable, so after each axis a voxel holds its distance to the
//! nearest site within the axes so far, and the whole takes linear time.
//!
//! The first axis needs only a count of voxels, which waits in the output's own elements. The other two are done plane
//! by plane in `f64`, so no scratch is as large as the volume.

mod envelope;
mod first_axis;
mod plane;
mod sieve;

use self::plane::Plane;
use super::mask::Reader;
use super::rows::TASK;
use crate::cpu::Workers;
use crate::model::distances::transform::Options;
use crate::model::{Result, View, ViewMut};

/// The views are 3D, not empty, and in [`axis_order`](crate::model::distances::transform::axis_order).
pub fn run(workers: Workers, labels: &View, steps: [f64; 3], options: &Options, mut out: ViewMut) -> Result<()> {
    let workers = workers.at_most(labels.len() / TASK);
    first_axis::count(workers.stage(0.0, 0.2), labels, Reader::new(labels, options.sites), out.reborrow())?;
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
