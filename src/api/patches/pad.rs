//! Padding a whole array.

use ndarray::{Array, ArrayView, Dimension};

use crate::api::array::{Element, input, order_like, output, zeros};
use crate::api::context::Call;
use crate::api::error::Result;
use crate::model::options::PadOptions;
use crate::model::patches::grid::ensure_in_range;
use crate::model::{self, alloc};
use crate::{ensure, error, ops};

/// Pads a whole array of up to 8 axes, as `numpy.pad` does, at any width.
///
/// `before` and `after` have a width for each axis. A negative one crops, except in the modes that compute their
/// values.
///
/// ```
/// use medvox::{Context, Pad, PadOptions, ndarray::array};
///
/// let options = PadOptions::default().pad(Pad::Reflect);
/// let padded = medvox::pad(&Context::default(), array![1, 2, 3].view(), &[2], &[1], &options)?;
/// assert_eq!(padded, array![3, 2, 1, 2, 3, 2]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn pad<'c, T: Element, D: Dimension>(
    call: impl Into<Call<'c>>,
    image: ArrayView<'_, T, D>,
    before: &[i64],
    after: &[i64],
    options: &PadOptions,
) -> Result<Array<T, D>> {
    call.into().run(|call| {
        let image = input("image", image)?;
        let mut out = zeros("out", &padded_shape(image.shape(), before, after)?, order_like(&image))?;
        ops::patches::pad::pad(call, &image, before, options, output("out", out.view_mut(), &[])?)?;
        Ok(out)
    })
}

fn padded_shape(shape: &[usize], before: &[i64], after: &[i64]) -> model::Result<Vec<usize>> {
    let rank = shape.len();
    for (name, widths) in [("before", before), ("after", after)] {
        ensure!(widths.len() == rank, Shape, "{name} has {} values, but image has {rank} axes", widths.len());
        ensure_in_range(name, widths)?;
    }
    alloc::try_collect((0..rank).map(|axis| {
        let length = shape[axis] as i128 + i128::from(before[axis] + after[axis]);
        usize::try_from(length).map_err(|_| error!(Shape, "before and after leave axis {axis} a length of {length}"))
    }))
}
