//! Launches the exact distance transform of `cuda/distances_transform_columns.cu` and `cuda/distances_transform_lower.cu`.

mod lattice;
mod params;

use lattice::{Arithmetic, Lattice};
use params::{COLUMN_BITS, COLUMN_THREADS, ColumnParams, LOWER_THREADS, LowerParams, Tables};

use crate::gpu::WARP;
use crate::gpu::labels::MaskedMap;
use crate::gpu::{Kernel, Session, ensure_labels};
use crate::model::distances::transform::{Options, needs_validation};
use crate::model::{Result, View, ViewMut};

crate::kernels!("distances_transform_columns");
crate::kernels!("distances_transform_lower");

/// The lines in progress at once are as many as have their stacks in this many bytes, or in one for each voxel.
const STACK_BYTES: usize = 256 << 20;
const WARPS_PER_BLOCK: usize = LOWER_THREADS as usize / WARP;

/// The pass along axis 1 or 2.
struct Pass {
    axis: usize,
    kernel: Kernel<LowerParams>,
    warps: usize,
    lanes: usize,
    stack_bytes: usize,
}

impl Pass {
    fn new(session: &Session, lattice: &Lattice, axis: usize) -> Self {
        let (kernels, word_bytes) = match lattice.arithmetic() {
            Arithmetic::Whole => ([LOWER_COLUMNS_WHOLE, LOWER_ROWS_WHOLE], size_of::<u32>()),
            Arithmetic::Estimated => ([LOWER_COLUMNS_ESTIMATED, LOWER_ROWS_ESTIMATED], size_of::<u32>()),
            Arithmetic::Wide => ([LOWER_COLUMNS_WIDE, LOWER_ROWS_WIDE], size_of::<u64>()),
        };
        let voxels: usize = lattice.shape.iter().product();
        let lines = voxels / lattice.shape[axis];
        let line_bytes = lattice.shape[axis] * word_bytes;
        let affordable = (STACK_BYTES.max(voxels).min(session.max_bytes() / 8) / line_bytes).max(1);
        let lanes = WARP.min(lines).min(affordable);
        let resident = session.grid_for(lines.div_ceil(lanes) * WARP, LOWER_THREADS as usize) * WARPS_PER_BLOCK;
        let warps = lines.div_ceil(lanes).min(resident).min(affordable / lanes);
        Self { axis, kernel: kernels[axis - 1], warps, lanes, stack_bytes: warps * lanes * line_bytes }
    }
}

/// The views are 3D, not empty, and in [`axis_order`](crate::model::distances::transform::axis_order).
pub fn run(session: &Session, labels: &View, steps: [f64; 3], options: &Options, out: ViewMut) -> Result<()> {
    let (shape, metric) = ([0, 1, 2].map(|axis| labels.shape()[axis]), options.metric);
    let lattice = Lattice { shape, steps, metric };
    let passes: Vec<Pass> = lattice.lowered_axes().map(|axis| Pass::new(session, &lattice, axis)).collect();
    let (staged, out, bad) = (session.input(labels)?, session.output(out)?, session.zeroed(1)?);
    let columns = session.uninit(shape[0].div_ceil(COLUMN_BITS as usize) * shape[1] * shape[2])?;
    let ways = [session.uninit(shape[0])?, session.uninit(shape[1])?, session.uninit(shape[2])?];
    let stacks = session.uninit(passes.iter().map(|pass| pass.stack_bytes).max().unwrap_or(0))?;
    let tables = Tables { columns: columns.ptr(), ways: ways.each_ref().map(|way| way.ptr()) };

    let sites = MaskedMap::new(&staged.view(), options.sites, bad.ptr());
    let threads = shape[0].max(shape[1] * shape[2]);
    session.launch_for(FIND_COLUMNS, threads, &ColumnParams { sites, tables, steps, metric, unused: 0 })?;
    for pass in passes {
        let params = LowerParams {
            out: out.volume(),
            tables,
            stacks: stacks.ptr(),
            warps: pass.warps as u32,
            lanes: pass.lanes as u32,
            whole: lattice.whole_keys(pass.axis),
            rounded: lattice.rounded_keys(pass.axis),
            metric,
            unused: 0,
        };
        session.launch(pass.kernel, pass.warps.div_ceil(WARPS_PER_BLOCK), &params)?;
    }
    if needs_validation(labels.dtype()) {
        ensure_labels(labels, session.download(&bad)?[0])?;
    }
    out.finish()
}
