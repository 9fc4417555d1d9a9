//! The largest channel of each voxel.

use super::THREADS;
use super::params::{ArgmaxParams, Loops, PATCH_THREADS, Tensor};
use crate::gpu::Session;
use crate::model::patches::patch::size_of_view;
use crate::model::{Result, View, ViewMut};

crate::kernels!("patches_argmax");

/// `logits` has four axes, with the channels first, and `labels` the other three. Neither is empty.
pub fn argmax(session: &Session, logits: &View, labels: ViewMut) -> Result<()> {
    let (logits, labels) = (session.input(logits)?, session.output(labels)?);
    let first_channel = logits.view().slice(0, 0..1);
    let voxels = Loops::new(size_of_view(&first_channel), [1; 4], first_channel.memory_order());
    let params = ArgmaxParams { logits: Tensor::of(&logits.view()), labels: Tensor::of(&labels.view()), voxels };
    session.launch(ARGMAX, first_channel.len().div_ceil(THREADS), &params)?;
    labels.finish()
}
