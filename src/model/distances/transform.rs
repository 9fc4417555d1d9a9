//! The distance transform: what is asked for, and the limits that both back ends share.

use bytemuck::{Pod, Zeroable, bytes_of, cast, pod_read_unaligned};

use super::metric::Metric;
pub use crate::model::labels::selection::Mask;
use crate::model::{DType, Element, Result, View};
use crate::{ensure, with_element};

/// A count of voxels that stands for "nothing to reach". One more still fits a `u32`.
pub const FAR: u32 = i32::MAX as u32;

/// A label as a test on the bits of one element type: it is where `bits & keep == wanted`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LabelBits {
    pub keep: u64,
    pub wanted: u64,
}

impl LabelBits {
    /// Matches no element.
    pub const NONE: Self = Self { keep: 0, wanted: 1 };

    /// The test for a mask, and whether the mask is where the test fails.
    pub fn of_mask(dtype: DType, mask: Mask) -> (Self, bool) {
        match (dtype, mask.label) {
            // True has 255 forms, and false has one.
            (DType::Bool, 1) => (Self::new(dtype, 0), !mask.others),
            _ => (Self::new(dtype, mask.label), mask.others),
        }
    }

    /// A bool must be 0 or 1 when it is tested for label 1.
    pub fn new(dtype: DType, label: i64) -> Self {
        with_element!(dtype, T => {
            let value: T = match dtype.is_float() {
                true => Element::from_f64(label as f64),
                false => pod_read_unaligned(&label.to_le_bytes()[..size_of::<T>()]),
            };
            let mut bits = [0; 8];
            bits[..size_of::<T>()].copy_from_slice(bytes_of(&value));
            match value.to_label() {
                // The sign is dropped, since -0.0 is label 0 too.
                Some(0) if label == 0 && dtype.is_float() => Self { keep: !(1 << (8 * dtype.size() - 1)), wanted: 0 },
                Some(held) if held == label => Self { keep: u64::MAX, wanted: cast(bits) },
                // The type cannot hold the label.
                _ => Self::NONE,
            }
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The voxels to which distances are measured.
    pub sites: Mask,
    pub metric: Metric,
}

/// Whether the type has values that are no label.
pub fn needs_validation(dtype: DType) -> bool {
    dtype.is_float() || dtype == DType::U64
}

/// Checks the number of axes, and that every path between two voxels is shorter than [`FAR`].
pub fn ensure_measurable(labels: &View, axes: usize) -> Result<()> {
    let (name, shape) = (labels.name(), labels.shape());
    ensure!(shape.len() == axes, Shape, "{name} has shape {shape:?}, but spatial_axes is {axes}");
    ensure!(
        labels.is_empty() || shape.iter().sum::<usize>() < FAR as usize,
        Overflow,
        "{name} has shape {shape:?}, but its lengths must add up to less than {FAR}"
    );
    Ok(())
}

/// The order in which to take the axes of a 3D view: the one that is adjacent in memory last, and the longer of the
/// other two first, so that there are many planes and each is small.
pub fn axis_order(view: &View) -> [usize; 3] {
    let [a, b, c] = view.memory_order();
    if view.shape()[a] < view.shape()[b] { [b, a, c] } else { [a, b, c] }
}
