//! The copy between two strided boxes, from which extraction, padding and write-back are made.
//!
//! ```text
//! drop the axes of length 1, and merge those that continue one another on both sides
//! if the source is contiguous along another axis than the output: transpose, in squares of vectors
//! else copy row by row, with a loop chosen once for the rows' two strides
//! ```
//!
//! Memory sets the pace. So rows are made as long as they can be, the source is prefetched, and a large output is
//! written past the cache. [`copy`] checks every bound once, and the loops below it use raw pointers.

use crate::cpu::memory::{self, LINE, VECTOR, prefetch, prefetch_row};
use crate::model::patches::pad::Run;
use crate::model::patches::patch::size_of_view;
use crate::model::{Place, View, ViewMut};
use crate::with_bits;

/// How many rows ahead the source is prefetched. Rows are too short for the hardware to notice them in time.
pub const AHEAD: isize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    Cached,
    /// Past the cache, which saves reading each line before writing it. For outputs larger than the cache. It gains 1.2
    /// to 1.4 times on extracting the body's 96^3 patches.
    Streamed,
}

impl Store {
    /// The better choice for writing all of `out`.
    pub fn to(out: &View) -> Self {
        if out.len() * out.dtype().size() >= 16 << 20 { Self::Streamed } else { Self::Cached }
    }
}

/// One axis of a box, with its strides in the source and in the output. They count elements.
#[derive(Clone, Copy)]
struct Axis {
    length: isize,
    from: isize,
    to: isize,
}

/// Copies the product of `runs` between views of four axes. It is fastest with the output's fastest axis last.
pub fn copy(source: &View, out: &mut ViewMut, runs: &[Run; 4], store: Store) {
    let out = out.view();
    assert!(source.place() == Place::Host && out.place() == Place::Host && source.dtype().size() == out.dtype().size());
    assert!(source.rank() == 4 && out.rank() == 4);
    // `axes` is filled from the end, and `axes[last]` is the latest.
    let (mut axes, mut last) = ([Axis { length: 1, from: 1, to: 1 }; 4], 4);
    let (mut from, mut to) = (0, 0);
    for (axis, run) in runs.iter().enumerate().rev() {
        assert!(run.length > 0 && run.step.abs() <= 1 && run.length <= out.shape()[axis].saturating_sub(run.to));
        let end = run.from.wrapping_add_signed(run.step * (run.length as isize - 1));
        assert!(run.from.max(end) < source.shape()[axis]);
        let next =
            Axis { length: run.length as isize, from: run.step * source.strides()[axis], to: out.strides()[axis] };
        from += run.from as isize * source.strides()[axis];
        to += run.to as isize * next.to;
        // Merging gains about 5% on whole rows of 16 elements.
        match axes.get_mut(last) {
            _ if next.length == 1 => {}
            Some(inner) if (next.from, next.to) == (inner.from * inner.length, inner.to * inner.length) => {
                inner.length *= next.length;
            }
            _ => (axes[last - 1], last) = (next, last - 1),
        }
    }
    // SAFETY: both views are on the host, and so aligned, and `T` is an integer of their width. The assertions put
    // every run inside them. `out` is borrowed uniquely, so its elements are distinct and none is in `source`.
    with_bits!(out.dtype(), T => unsafe {
        copy_box(source.data().cast::<T>().offset(from), out.data().cast::<T>().offset(to), axes, store);
    });
}

/// Copies between views of four axes and one shape.
pub fn copy_all(source: &View, out: &mut ViewMut, store: Store) {
    copy(source, out, &size_of_view(source).map(|length| Run::forward(0, 0, length)), store);
}

/// Whether the output is one block whose rows are whole aligned vectors. Streamed stores then join into whole cache
/// lines across the rows' ends. That gains 1.1 to 1.2 times over streaming each row on its own.
fn fills_lines(address: usize, element: usize, axes: [Axis; 4]) -> bool {
    let mut outward = axes.iter().rev().filter(|axis| axis.length > 1);
    let is_block = outward.try_fold(1, |stride, axis| (axis.to == stride).then_some(stride * axis.length)).is_some();
    is_block && (address | (axes[3].length as usize * element)).is_multiple_of(VECTOR)
}

/// Whether streaming `source` straight to `out`, of the same shape, is quicker than by way of a buffer. It gains about
/// 1.2 times on 96^3 patches.
pub fn streams_directly(source: &View, out: &View) -> bool {
    let axis = |i: usize| Axis { length: out.shape()[i] as isize, from: source.strides()[i], to: out.strides()[i] };
    let (axes, element) = (std::array::from_fn(axis), out.dtype().size());
    axes[3].from == 1 && out.shape()[3] * element >= LINE && fills_lines(out.data().addr(), element, axes)
}

/// Calls `visit` with the offsets in the source and in the output of each position on `axes`.
#[inline(always)]
fn each([a, b, c]: [Axis; 3], mut visit: impl FnMut(isize, isize)) {
    for i in 0..a.length {
        for j in 0..b.length {
            for k in 0..c.length {
                visit(i * a.from + j * b.from + k * c.from, i * a.to + j * b.to + k * c.to);
            }
        }
    }
}

/// Chooses the order of the axes, and copies.
///
/// # Safety
/// `T` must be an integer type. `axes` must reach only aligned, readable elements from `from`. From `to` they must
/// reach only aligned, writable ones, which are distinct and which nothing else reaches during the call.
unsafe fn copy_box<T: Copy>(from: *const T, to: *mut T, mut axes: [Axis; 4], store: Store) {
    let lanes = (VECTOR / size_of::<T>()) as isize;
    let across = (0..3).find(|&axis| axes[axis].from == 1 && axes[axis].length >= lanes);
    if axes[3].length < axes[2].length.min(5) {
        // Very short rows change places with the next axis, which gains about 1.7 times on rows of 2.
        axes.swap(2, 3);
    } else if let Some(across) = across.filter(|_| axes[3].from.abs() > 1 && axes[3].to == 1 && axes[3].length >= lanes)
    {
        // Transposing gains about 1.8 times on int16 patches in another order than their image.
        axes[across..3].rotate_left(1);
        // SAFETY: the same axes in another order reach the same elements. `across` is now the third, and the conditions
        // above are the rest of what `transpose` needs.
        return unsafe { transpose(from, to, axes) };
    }
    // SAFETY: the same axes in another order reach the same elements.
    unsafe { copy_rows(from, to, axes, store) }
}

/// Copies along the last axis.
///
/// # Safety
/// As [`copy_box`].
#[inline(always)]
unsafe fn copy_rows<T: Copy>(from: *const T, to: *mut T, axes: [Axis; 4], store: Store) {
    let ([a, b, c, row], length) = (axes, axes[3].length as usize);
    // SAFETY: each arm touches only the elements of the rows that `each` visits, and its pattern says that they lie as
    // it assumes. `fills_lines` gives `stream_vectors` its alignment, and a fence ends both arms that stream.
    unsafe {
        match (row.from, row.to) {
            (1, 1) if store == Store::Streamed && fills_lines(to.addr(), size_of::<T>(), axes) => {
                each([a, b, c], |i, o| {
                    prefetch_row(from.wrapping_offset(i.wrapping_add(AHEAD.wrapping_mul(c.from))), length);
                    memory::stream_vectors(from.offset(i).cast(), to.offset(o).cast(), length * size_of::<T>())
                });
                memory::fence();
            }
            (1, 1) if store == Store::Streamed => {
                each([a, b, c], |i, o| {
                    // A line that the row only partly fills is read first, so it is asked for early.
                    let ahead = to.wrapping_offset(o.wrapping_add(AHEAD.wrapping_mul(c.to)));
                    for edge in
                        [ahead, ahead.wrapping_add(length)].into_iter().filter(|edge| !edge.addr().is_multiple_of(LINE))
                    {
                        prefetch(edge, 0);
                    }
                    memory::stream(from.offset(i).cast(), to.offset(o).cast(), length * size_of::<T>())
                });
                memory::fence();
            }
            (1, 1) => each([a, b, c], |i, o| {
                prefetch_row(from.wrapping_offset(i.wrapping_add(AHEAD.wrapping_mul(c.from))), length);
                to.offset(o).copy_from_nonoverlapping(from.offset(i), length);
            }),
            // A fill gains about 1.3 times over the general loop, on 96^3 patches of a padded grid.
            (0, 1) => {
                each([a, b, c], |i, o| std::slice::from_raw_parts_mut(to.offset(o), length).fill(*from.offset(i)))
            }
            // Constant strides let the loop be vectorised, which gains about 1.5 times on a flipped int16 image.
            (-1, 1) => each([a, b, c], |i, o| copy_row(from.offset(i), to.offset(o), Axis { from: -1, to: 1, ..row })),
            _ => each([a, b, c], |i, o| copy_row(from.offset(i), to.offset(o), row)),
        }
    }
}

/// # Safety
/// As [`copy_box`], with `row` as the only axis.
#[inline(always)]
unsafe fn copy_row<T: Copy>(from: *const T, to: *mut T, row: Axis) {
    // SAFETY: `row` reaches both elements.
    (0..row.length).for_each(|i| unsafe { *to.offset(i * row.to) = *from.offset(i * row.from) });
}

/// Copies each plane of `across` and `row` in squares, so that both sides are read and written in whole vectors.
///
/// # Safety
/// As [`copy_box`]. `across.from` and `row.to` must be 1, and both axes at least one vector long.
unsafe fn transpose<T: Copy>(from: *const T, to: *mut T, [a, b, across, row]: [Axis; 4]) {
    let lanes = (VECTOR / size_of::<T>()) as isize;
    // The last square of an axis overlaps the one before, which leaves no remainder.
    let squares = |length: isize| (0..(length + lanes - 1) / lanes).map(move |i| (i * lanes).min(length - lanes));
    each([Axis { length: 1, ..a }, a, b], |i, o| {
        for x in squares(row.length) {
            for lane in 0..lanes {
                // Past the end of this plane, the rows ahead are in the next.
                let ahead = x + lane + 2 * AHEAD;
                let (plane, ahead) = if ahead < row.length { (i, ahead) } else { (i + b.from, ahead - row.length) };
                prefetch_row(
                    from.wrapping_offset(plane.wrapping_add(ahead.wrapping_mul(row.from))),
                    across.length as usize,
                );
            }
            for y in squares(across.length) {
                // SAFETY: both axes hold a vector, so `squares` keeps the square inside the plane at `i` and `o`. Its
                // rows are contiguous along `across` in the source, and along `row` in the output.
                unsafe {
                    memory::transpose_square(
                        from.offset(i + x * row.from + y),
                        row.from,
                        to.offset(o + y * across.to + x),
                        across.to,
                    );
                }
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;
    use crate::model::Element;

    /// Copies arbitrary runs from each layout of a source, and compares with a loop over the elements.
    fn copies_as_a_plain_loop_does<T: Element + From<u8> + std::fmt::Debug>() {
        let (mut noise, shape) = (Noise::default(), [2, 3, 20, 32]);
        let values: Vec<T> = (0..shape.iter().product()).map(|_| T::from(1 + noise.below(255) as u8)).collect();
        for order in [[0, 1, 2, 3], [0, 1, 3, 2], [3, 1, 0, 2], [2, 3, 0, 1]] {
            let source = View::from_slice("source", &values, &shape).unwrap().permuted(&order);
            let size = order.map(|axis| shape[axis]);
            for store in [Store::Cached, Store::Streamed].repeat(40) {
                let runs = size.map(|whole| {
                    let length = if noise.below(2) == 0 { whole } else { 1 + noise.below(whole) };
                    let (to, first) = (noise.below(whole - length + 1), noise.below(whole - length + 1));
                    let step = [1, 1, 1, 0, -1][noise.below(5)];
                    Run { to, from: if step < 0 { first + length - 1 } else { first }, step, length }
                });
                let mut out = vec![T::from(0); values.len()];
                copy(&source, &mut ViewMut::from_slice("out", &mut out, &size).unwrap(), &runs, store);
                for (place, &value) in out.iter().enumerate() {
                    let taken = |axis: usize| {
                        let (at, run) = (place / size[axis + 1..].iter().product::<usize>() % size[axis], runs[axis]);
                        let i = at.checked_sub(run.to).filter(|&i| i < run.length)?;
                        run.from.checked_add_signed(run.step * i as isize)
                    };
                    let expected = || Some(source.line::<T, 3>([taken(0)?, taken(1)?, taken(2)?]).get(taken(3)?));
                    assert_eq!(value, expected().unwrap_or(T::from(0)), "{order:?} {runs:?} at {place}");
                }
            }
        }
    }

    #[test]
    fn copies_at_every_width() {
        copies_as_a_plain_loop_does::<u8>();
        copies_as_a_plain_loop_does::<u16>();
        copies_as_a_plain_loop_does::<u32>();
        copies_as_a_plain_loop_does::<u64>();
    }
}
