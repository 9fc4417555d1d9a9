//! The SIMD copy between two strided boxes, from which extraction, padding and write-back are made.

use crate::cpu::simd::{prefetch, prefetch_row};
use crate::model::patches::pad::Run;
use crate::model::{Place, View, ViewMut};
use crate::with_bits;

/// How many rows ahead the source is prefetched. Rows are too short for the hardware to notice them in time.
pub const AHEAD: isize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    Cached,
    /// Past the cache, which saves reading each line before writing it. For outputs larger than the cache.
    Streamed,
}

impl Store {
    /// The better choice for writing all of `out`.
    pub fn to(out: &View) -> Self {
        if out.len() * out.dtype().size() >= 16 << 20 { Self::Streamed } else { Self::Cached }
    }
}

/// Strides count elements.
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
        match axes.get_mut(last) {
            _ if next.length == 1 => {}
            Some(inner) if (next.from, next.to) == (inner.from * inner.length, inner.to * inner.length) => {
                inner.length *= next.length;
            }
            _ => (axes[last - 1], last) = (next, last - 1),
        }
    }
    // SAFETY: both views are on the host, every run lies inside them, and `out` is borrowed uniquely.
    with_bits!(out.dtype(), T => unsafe {
        copy_box(source.data().cast::<T>().offset(from), out.data().cast::<T>().offset(to), axes, store);
    });
}

/// Whether the output is one block whose rows are whole aligned vectors. Streamed stores then join into whole cache
/// lines across the rows' ends.
fn fills_lines(address: usize, element: usize, axes: [Axis; 4]) -> bool {
    let mut outward = axes.iter().rev().filter(|axis| axis.length > 1);
    let is_block = outward.try_fold(1, |stride, axis| (axis.to == stride).then_some(stride * axis.length)).is_some();
    is_block && (address | (axes[3].length as usize * element)).is_multiple_of(16)
}

/// Whether streaming `source` straight to `out`, of the same shape, is quicker than by way of a buffer.
pub fn streams_directly(source: &View, out: &View) -> bool {
    let axis = |i: usize| Axis { length: out.shape()[i] as isize, from: source.strides()[i], to: out.strides()[i] };
    let (axes, element) = (std::array::from_fn(axis), out.dtype().size());
    axes[3].from == 1 && out.shape()[3] * element >= 64 && fills_lines(out.data().addr(), element, axes)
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

/// # Safety
/// `axes` must reach only readable elements from `from`, and only writable ones, apart from those, from `to`.
unsafe fn copy_box<T: Copy>(from: *const T, to: *mut T, mut axes: [Axis; 4], store: Store) {
    let lanes = (16 / size_of::<T>()) as isize;
    let across = (0..3).find(|&axis| axes[axis].from == 1 && axes[axis].length >= lanes);
    if axes[3].length < axes[2].length.min(5) {
        axes.swap(2, 3);
    } else if let Some(across) = across.filter(|_| axes[3].from.abs() > 1 && axes[3].to == 1 && axes[3].length >= lanes)
    {
        axes[across..3].rotate_left(1);
        // SAFETY: passed on from the caller.
        return unsafe { transpose(from, to, axes) };
    }
    let ([a, b, c, row], length) = (axes, axes[3].length as usize);
    // SAFETY: each branch touches only the elements of the rows that `each` visits.
    unsafe {
        match (row.from, row.to) {
            (1, 1) if store == Store::Streamed && fills_lines(to.addr(), size_of::<T>(), axes) => {
                each([a, b, c], |i, o| {
                    prefetch_row(from.wrapping_offset(i.wrapping_add(AHEAD.wrapping_mul(c.from))), length);
                    simd::stream_vectors(from.offset(i).cast(), to.offset(o).cast(), length * size_of::<T>())
                });
                simd::fence();
            }
            (1, 1) if store == Store::Streamed => {
                each([a, b, c], |i, o| {
                    // A line that the row only partly fills is read first, so it is asked for early.
                    let ahead = to.wrapping_offset(o.wrapping_add(AHEAD.wrapping_mul(c.to)));
                    for edge in
                        [ahead, ahead.wrapping_add(length)].into_iter().filter(|edge| !edge.addr().is_multiple_of(64))
                    {
                        prefetch(edge, 0);
                    }
                    simd::stream(from.offset(i).cast(), to.offset(o).cast(), length * size_of::<T>())
                });
                simd::fence();
            }
            (1, 1) => each([a, b, c], |i, o| {
                prefetch_row(from.wrapping_offset(i.wrapping_add(AHEAD.wrapping_mul(c.from))), length);
                to.offset(o).copy_from_nonoverlapping(from.offset(i), length);
            }),
            (0, 1) => {
                each([a, b, c], |i, o| std::slice::from_raw_parts_mut(to.offset(o), length).fill(*from.offset(i)))
            }
            (-1, 1) => each([a, b, c], |i, o| copy_row(from.offset(i), to.offset(o), Axis { from: -1, to: 1, ..row })),
            _ => each([a, b, c], |i, o| copy_row(from.offset(i), to.offset(o), row)),
        }
    }
}

#[inline(always)]
unsafe fn copy_row<T: Copy>(from: *const T, to: *mut T, row: Axis) {
    // SAFETY: the caller vouches for the row's elements.
    (0..row.length).for_each(|i| unsafe { *to.offset(i * row.to) = *from.offset(i * row.from) });
}

/// # Safety
/// As [`copy_box`]. The third axis is contiguous in the source and the fourth in the output; each holds 16 bytes or more.
unsafe fn transpose<T: Copy>(from: *const T, to: *mut T, [a, b, across, row]: [Axis; 4]) {
    let lanes = (16 / size_of::<T>()) as isize;
    // The last square of an axis overlaps the one before, which leaves no remainder.
    let squares = |length: isize| (0..(length + lanes - 1) / lanes).map(move |i| (i * lanes).min(length - lanes));
    each([Axis { length: 1, ..a }, a, b], |i, o| {
        for x in squares(row.length) {
            for lane in 0..lanes {
                let ahead = x + lane + 2 * AHEAD;
                let (plane, ahead) = if ahead < row.length { (i, ahead) } else { (i + b.from, ahead - row.length) };
                prefetch_row(
                    from.wrapping_offset(plane.wrapping_add(ahead.wrapping_mul(row.from))),
                    across.length as usize,
                );
            }
            for y in squares(across.length) {
                // SAFETY: the square lies inside the plane at `i` and `o`.
                unsafe {
                    simd::square(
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

/// SSE2, which every x86-64 has. Memory sets the pace here, so wider vectors would gain nothing.
#[cfg(target_arch = "x86_64")]
mod simd {
    use std::arch::x86_64::*;

    /// Orders the streamed stores before any later store, such as the one that tells another thread of them.
    pub fn fence() {
        // SAFETY: SSE is always present.
        unsafe { _mm_sfence() }
    }

    /// As `copy_nonoverlapping`, streaming the whole cache lines. [`fence`] must follow.
    #[inline(always)]
    pub unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
        let head = ((to as usize).wrapping_neg() % 64).min(bytes);
        let tail = head + (bytes - head) / 64 * 64;
        // SAFETY: the three parts make up the caller's range, and the middle one is aligned in the output.
        unsafe {
            to.copy_from_nonoverlapping(from, head);
            stream_vectors(from.add(head), to.add(head), tail - head);
            to.add(tail).copy_from_nonoverlapping(from.add(tail), bytes - tail);
        }
    }

    /// As [`stream`], where `to` and `bytes` are multiples of 16.
    #[inline(always)]
    pub unsafe fn stream_vectors(from: *const u8, to: *mut u8, bytes: usize) {
        // SAFETY: every vector lies in the caller's range, and is aligned in the output.
        let vector = |at: usize| unsafe { _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast())) };
        (0..bytes / 64).for_each(|line| (0..4).for_each(|i| vector(64 * line + 16 * i)));
        (bytes / 64 * 4..bytes / 16).for_each(|i| vector(16 * i));
    }

    /// Transposes a square whose rows hold 16 bytes. Interleaving its two halves log2(rows) times does that.
    #[inline(always)]
    pub unsafe fn square<T>(from: *const T, from_stride: isize, to: *mut T, to_stride: isize) {
        let lanes = 16 / size_of::<T>();
        // SAFETY: the caller vouches for `lanes` rows on each side, and the accesses are unaligned.
        unsafe {
            let mut rows = [_mm_setzero_si128(); 16];
            (0..lanes).for_each(|i| rows[i] = _mm_loadu_si128(from.offset(i as isize * from_stride).cast()));
            for _ in 0..lanes.ilog2() {
                let before = rows;
                for i in 0..lanes / 2 {
                    let (a, b) = (before[i], before[i + lanes / 2]);
                    (rows[2 * i], rows[2 * i + 1]) = match size_of::<T>() {
                        1 => (_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)),
                        2 => (_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)),
                        4 => (_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)),
                        _ => (_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)),
                    };
                }
            }
            (0..lanes).for_each(|i| _mm_storeu_si128(to.offset(i as isize * to_stride).cast(), rows[i]));
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod simd {
    pub fn fence() {}

    pub unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
        // SAFETY: passed on from the caller.
        unsafe { to.copy_from_nonoverlapping(from, bytes) }
    }

    pub use self::stream as stream_vectors;

    pub unsafe fn square<T: Copy>(from: *const T, from_stride: isize, to: *mut T, to_stride: isize) {
        let length = (16 / size_of::<T>()) as isize;
        let row = super::Axis { length, from: from_stride, to: 1 };
        // SAFETY: the caller vouches for `length` rows on each side.
        (0..length).for_each(|i| unsafe { super::copy_row(from.offset(i), to.offset(i * to_stride), row) });
    }
}
