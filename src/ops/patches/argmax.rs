//! From a value for each class to a label map.

use crate::model::labels::components::ensure_integers_hold;
use crate::model::patches::patch::stack_order;
use crate::model::{Result, Stage, View, ViewMut};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

pub fn argmax(call: &Call, logits: &View, labels: ViewMut) -> Result<()> {
    let shape = logits.shape();
    ensure!(
        (2..=4).contains(&shape.len()),
        Shape,
        "logits has shape {shape:?}, but needs channels and 1 to 3 more axes"
    );
    labels.view().ensure_shape(&shape[1..], "logits has channels of")?;
    ensure_holds_classes(&labels.view(), shape[0])?;
    let backend = call.backend(&[logits, &labels.view()])?;
    let channels_first = logits.with_rank(5).permuted(&stack_order(shape.len())).index(1, 0);
    largest(&backend, call.progress.stage(), &channels_first, labels.with_rank(3))
}

pub(super) fn ensure_holds_classes(labels: &View, channels: usize) -> Result<()> {
    ensure!(channels > 0, Shape, "there are no channels, so none is the largest");
    ensure!(channels <= i32::MAX as usize, Overflow, "there are {channels} channels, and the limit is 2^31 - 1");
    ensure_integers_hold(labels, channels - 1, format_args!("{channels} channels"))
}

/// `logits` has four axes, with the channels first, and `labels` the other three.
pub(super) fn largest<'a>(backend: &Backend<'a>, stage: Stage<'a>, logits: &View, labels: ViewMut) -> Result<()> {
    match backend {
        _ if logits.is_empty() => Ok(()),
        Backend::Cpu(workers) => cpu::patches::argmax::argmax(workers.reporting_to(stage), logits, labels),
        Backend::Gpu(session) => gpu::patches::argmax(session, logits, labels),
    }
}
