//! The exact distance transform.

use crate::model::distances::transform::{Options, axis_order, ensure_measurable};
use crate::model::options::DistanceTransformOptions;
use crate::model::{DType, Result, Spacing, View, ViewMut};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

/// Writes each voxel's distance to the nearest site.
pub fn run(
    call: &Call,
    labels: &View,
    spacing: &Spacing,
    options: &DistanceTransformOptions,
    out: ViewMut,
) -> Result<()> {
    let mask = options.selection().mask()?;
    let options = &Options { sites: if options.to_mask { mask } else { mask.complement() }, metric: options.metric };
    ensure_measurable(labels, spacing.axes())?;
    out.view().ensure_shape(labels.shape(), "labels has shape")?;
    let dtype = out.view().dtype();
    ensure!(matches!(dtype, DType::F32 | DType::F64), Type, "out is {}, but must be float32 or float64", dtype.name());
    let backend = call.backend(&[labels, &out.view()])?;
    if labels.is_empty() {
        return Ok(());
    }
    let order = axis_order(&out.view().with_rank(3));
    let (labels, out) = (labels.with_rank(3).permuted(&order), out.with_rank(3).permuted(&order));
    let steps = order.map(|axis| spacing.steps()[axis]);
    match &backend {
        Backend::Cpu(workers) => cpu::distances::transform::run(*workers, &labels, steps, options, out),
        Backend::Gpu(session) => gpu::distances::transform::run(session, &labels, steps, options, out),
    }
}
