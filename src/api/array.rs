//! Between ndarray's arrays and the model's views.

use bytemuck::Zeroable;
use half::{bf16, f16};
use ndarray::{Array, ArrayView, ArrayViewMut, Dimension, IxDyn, Order, ShapeBuilder};

use crate::error;
use crate::model::{DType, Place, Result, View, ViewMut, alloc};

/// The type of a voxel: `bool`, an integer of 8 to 64 bits, [`struct@f16`], [`bf16`], `f32` or `f64`.
///
/// Each serves for images and for label maps. A label must be a whole number that fits an `i64`.
#[expect(private_bounds, reason = "it seals the trait, and hides the model's types")]
pub trait Element: Copy + Send + Sync + 'static + Sealed {}

pub(super) trait Sealed: Zeroable {
    const DTYPE: DType;
}

macro_rules! elements {
    ($($type:ty = $dtype:ident),+) => {$(
        impl Element for $type {}

        impl Sealed for $type {
            const DTYPE: DType = DType::$dtype;
        }
    )+};
}

elements!(bool = Bool, u8 = U8, i8 = I8, u16 = U16, i16 = I16, u32 = U32, i32 = I32, u64 = U64, i64 = I64);
elements!(f16 = F16, bf16 = BF16, f32 = F32, f64 = F64);

pub(super) fn input<'a, T: Element, D: Dimension>(name: &'static str, array: ArrayView<'a, T, D>) -> Result<View<'a>> {
    let data = array.as_ptr().cast_mut().cast();
    // SAFETY: the array borrows these elements for `'a`, and no element type has interior mutability.
    unsafe { View::new(name, data, T::DTYPE, Place::Host, array.shape(), Some(array.strides())) }
}

/// The borrow checker keeps the elements of `inputs` apart from the array's, but their address ranges may still
/// interleave, which no operation allows for.
pub(super) fn output<'a, T: Element, D: Dimension>(
    name: &'static str,
    mut array: ArrayViewMut<'a, T, D>,
    inputs: &[&View],
) -> Result<ViewMut<'a>> {
    let data = array.as_mut_ptr().cast();
    // SAFETY: the array borrows these elements uniquely for `'a`. Any bits make a valid element, except for `bool`. An
    // operation writes to that only the elements of a `bool` input, a fill that it has checked, a value between two
    // such, or one that `Truth` has made, and these are all 0 or 1.
    unsafe { ViewMut::new(View::new(name, data, T::DTYPE, Place::Host, array.shape(), Some(array.strides()))?, inputs) }
}

/// The order for a result that goes voxel by voxel with `input`. Operations are fastest when the two agree.
pub(super) fn order_like(input: &View) -> Order {
    let mut steps = input.strides().iter().map(|stride| stride.unsigned_abs()).filter(|&step| step > 0);
    match (steps.next(), steps.next_back()) {
        (Some(first), Some(last)) if first < last => Order::ColumnMajor,
        _ => Order::RowMajor,
    }
}

/// As `Array::zeros`, which panics or aborts where this fails.
pub(super) fn zeros<T: Element, D: Dimension>(name: &str, shape: &[usize], order: Order) -> Result<Array<T, D>> {
    let values = alloc::zeroed_dense(alloc::product(name, shape)?)?;
    Array::from_shape_vec(IxDyn(shape).set_f(order.is_column_major()), values)
        .and_then(Array::into_dimensionality)
        .map_err(|cause| error!(Internal, "{name} cannot have the shape {shape:?}: {cause}"))
}
