//! From a value for each class to a label map.

use ndarray::{Array, ArrayView, Dimension};

use crate::api::array::{Element, input, order_like, output, zeros};
use crate::api::context::Call;
use crate::api::error::Result;
use crate::ops;

/// The number of each voxel's largest channel. The first wins a tie, and NaN counts as the largest.
///
/// `logits` has a channel axis, and then 1 to 3 more. `O` is an integer type that holds the last channel's number.
///
/// ```
/// use medvox::{Context, ndarray::{Array1, array}};
///
/// let labels: Array1<u8> = medvox::argmax(&Context::default(), array![[0.2f32, 0.5], [0.8, 0.5]].view())?;
/// assert_eq!(labels, array![1, 0]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn argmax<'c, O: Element, D: Dimension>(
    call: impl Into<Call<'c>>,
    logits: ArrayView<'_, impl Element, D>,
) -> Result<Array<O, D::Smaller>> {
    call.into().run(|call| {
        let logits = input("logits", logits)?;
        let mut labels = zeros("labels", logits.shape().get(1..).unwrap_or_default(), order_like(&logits))?;
        ops::patches::argmax::argmax(call, &logits, output("labels", labels.view_mut(), &[])?)?;
        Ok(labels)
    })
}
