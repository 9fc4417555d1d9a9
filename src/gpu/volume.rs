//! Tensors as kernels read them: the host's side of `cuda/volume.cuh`.

use super::params::Volume;
use super::runtime::pointer::Ptr;
use super::runtime::staging::{Input, Output};
use crate::model::dtype::not_a_label;
use crate::model::{DType, Result, View};
use crate::with_element;

impl Volume {
    /// For an optional tensor that is absent.
    pub const NULL: Self =
        Self { data: Ptr::NULL, dtype: DType::U8, element_bytes: 1, shape: [0; 3], stride: [0; 3], span: [0; 2] };

    /// A view in device memory with at most three axes. Missing ones go in front, with length 1.
    pub fn of(view: &View) -> Self {
        let view = view.with_rank(3);
        Self {
            data: Ptr::of(&view),
            dtype: view.dtype(),
            element_bytes: view.dtype().size() as i32,
            shape: std::array::from_fn(|axis| view.shape()[axis] as i64),
            stride: std::array::from_fn(|axis| view.strides()[axis] as i64),
            span: [view.span().start as u64, view.span().end as u64],
        }
    }
}

impl Input<'_> {
    pub fn volume(&self) -> Volume {
        Volume::of(&self.view())
    }
}

impl Output<'_> {
    pub fn volume(&self) -> Volume {
        Volume::of(&self.view())
    }
}

/// Turns the word in which `load_label` reports a bad element of `labels` into the error.
pub fn ensure_labels(labels: &View, bad: u64) -> Result<()> {
    if bad == 0 {
        return Ok(());
    }
    with_element!(labels.dtype(), T => {
        Err(not_a_label(labels.name(), bytemuck::pod_read_unaligned::<T>(&bad.to_le_bytes()[..size_of::<T>()])))
    })
}
