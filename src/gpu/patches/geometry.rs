//! Tensors, loops and regular grids as the kernels take them: the host's side of `cuda/patches.cuh`.

use super::params::{Loops, Radix, Steps, Tensor};
use crate::gpu::{Divisor, Ptr};
use crate::model::View;
use crate::model::patches::grid::Grid;
use crate::model::patches::patch::{Size, tile_counts};

/// A permutation of the four axes, from the slowest to the fastest.
pub type Order = [usize; 4];

/// Bounds the lengths, strides and offsets of [`Steps`], so that the kernels' sums of a few of them fit an `i32`.
const STEPS_LIMIT: u64 = 1 << 28;

impl Tensor {
    /// An image or a stack in device memory.
    pub fn of(view: &View) -> Self {
        let (stack, bytes) = (view.with_rank(5), view.dtype().size());
        let stride = |axis: usize| stack.strides()[axis] as i64 * bytes as i64;
        Self {
            data: Ptr::of(view),
            dtype: view.dtype(),
            element_bytes: bytes as i32,
            shape: std::array::from_fn(|axis| stack.shape()[axis + 1] as i64),
            stride: std::array::from_fn(|axis| stride(axis + 1)),
            next: stride(0),
        }
    }

    /// Axis `i` of the result is axis `order[i]` of this one.
    pub fn permuted(self, order: Order) -> Self {
        Self { shape: order.map(|axis| self.shape[axis]), stride: order.map(|axis| self.stride[axis]), ..self }
    }

    /// Whether the elements of a row are adjacent.
    pub fn has_dense_rows(&self) -> bool {
        self.stride[3] == self.element_bytes.into()
    }
}

impl Radix {
    pub fn new(value: usize) -> Self {
        // From 2^31 on, every divisor gives the quotient 0 for the dividends that `Divisor` serves.
        let Divisor { multiplier, shift, .. } = Divisor::new(value.min(1 << 31));
        Self { value: value as i64, multiplier, shift }
    }
}

impl Loops {
    /// Walks a box of `size`, which is not empty, by `step`.
    pub fn new(size: Size, step: Size, nesting: Order) -> Self {
        let (count, mut inner, mut iterations) = (tile_counts(size, step), [0; 4], 1);
        for axis in nesting.into_iter().rev() {
            inner[axis] = iterations;
            iterations *= count[axis];
        }
        Self {
            inner: inner.map(Radix::new),
            count: count.map(Radix::new),
            step: step.map(|step| step as i32),
            iterations: iterations as i64,
        }
    }
}

/// Moves the input's fastest axis next to the last of `nesting`, which is the output's. Threads that share the input's
/// cache lines then run at the same time.
pub fn nest_near(mut nesting: Order, input_fastest: usize) -> Order {
    nesting[..3].sort_by_key(|&axis| axis == input_fastest);
    nesting
}

/// `nesting` for a tensor that has been permuted by `order`.
pub fn renumbered(nesting: Order, order: Order) -> Order {
    nesting.map(|axis| order.iter().position(|&moved| moved == axis).expect("an order holds every axis"))
}

impl Steps {
    /// For patches of `size`, in coordinates that count from `corner`. An axis that is not the grid's has one patch.
    /// `None` if the grid is listed, empty, or too large for 32 bits.
    pub fn of(grid: &Grid, size: Size, corner: Size) -> Option<[Self; 4]> {
        let axes = grid.axes()?;
        let lengths = size.iter().chain(grid.shape()).map(|&length| length as u64);
        let steps = axes.iter().flat_map(|axis| [axis.offset, axis.stride]).map(i64::unsigned_abs);
        let fits = lengths.chain(steps).all(|number| number <= STEPS_LIMIT);
        (fits && (1..=i32::MAX as usize).contains(&grid.count())).then(|| {
            std::array::from_fn(|axis| {
                let (stride, offset, last, count) = match axis.checked_sub(4 - axes.len()).map(|own| axes[own]) {
                    Some(own) => (own.stride, own.offset, own.start(own.count - 1), own.count),
                    None => (1, 0, 0, 1),
                };
                let [offset, last] = [offset, last].map(|start| (start - corner[axis] as i64) as i32);
                Self { stride: Radix::new(stride as usize), offset, last, count: count as i32, size: size[axis] as i32 }
            })
        })
    }
}
