//! Moving memory: prefetches, stores that pass the cache by, and small transpositions.
//!
//! These use SSE2, which every x86-64 has, so nothing is chosen at run time. Memory sets their pace, and wider vectors
//! would gain nothing. Other processors get plain copies.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// The bytes of a vector.
pub const VECTOR: usize = 16;
/// The bytes of a cache line.
pub const LINE: usize = 64;

/// Asks for the element `ahead` places after `from` to be brought into the cache. The address need not be valid.
#[inline(always)]
pub fn prefetch<T>(from: *const T, ahead: usize) {
    prefetch_into(Level::First, from.wrapping_add(ahead));
}

/// As [`prefetch`], but only into the second level, which suits what is needed thousands of elements later. On Zen 4 that
/// gains about 1.1 times on stitching and extraction, and 1.3 times on the distances of two organs in a large map.
#[inline(always)]
pub fn prefetch_far<T>(from: *const T, ahead: usize) {
    prefetch_into(Level::Second, from.wrapping_add(ahead));
}

/// Of the cache.
enum Level {
    First,
    Second,
}

#[inline(always)]
fn prefetch_into<T>(level: Level, address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch of any address is harmless.
    unsafe {
        match level {
            Level::First => _mm_prefetch::<_MM_HINT_T0>(address.cast()),
            Level::Second => _mm_prefetch::<_MM_HINT_T1>(address.cast()),
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (level, address);
}

/// As [`prefetch_far`], for the first KiB of a row, which is not empty.
#[inline(always)]
pub fn prefetch_row<T>(row: *const T, length: usize) {
    let bytes = (length * size_of::<T>()).min(1024);
    (0..bytes + LINE - 1).step_by(LINE).for_each(|byte| prefetch_far(row.cast::<u8>(), byte.min(bytes - 1)));
}

/// Orders this thread's streamed stores before any later store, such as the one that tells another thread of them.
pub fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE.
    unsafe {
        _mm_sfence();
    }
}

/// Copies `bytes`, and streams the whole cache lines among them past the cache.
///
/// # Safety
/// `bytes` must be readable at `from` and writable at `to`, and the two ranges must not overlap. This thread must call
/// [`fence`] before anything else reads or writes the output.
#[inline(always)]
pub unsafe fn stream(from: *const u8, to: *mut u8, bytes: usize) {
    let head = (to.addr().wrapping_neg() % LINE).min(bytes);
    let tail = head + (bytes - head) / LINE * LINE;
    // SAFETY: the three parts make up the caller's ranges. The middle one is empty, or whole lines of the output.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        stream_vectors(from.add(head), to.add(head), tail - head);
        to.add(tail).copy_from_nonoverlapping(from.add(tail), bytes - tail);
    }
}

/// Streams all of `bytes` past the cache.
///
/// # Safety
/// As [`stream`]. Unless `bytes` is 0, both it and the address `to` must be multiples of [`VECTOR`].
#[inline(always)]
pub unsafe fn stream_vectors(from: *const u8, to: *mut u8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        // SAFETY: every vector lies in the caller's ranges. The store is aligned, and the load need not be.
        let vector = |at: usize| unsafe { _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast())) };
        let (lines, per_line) = (bytes / LINE, LINE / VECTOR);
        (0..lines).for_each(|line| (0..per_line).for_each(|i| vector(LINE * line + VECTOR * i)));
        (lines * per_line..bytes / VECTOR).for_each(|i| vector(VECTOR * i));
    }
    #[cfg(not(target_arch = "x86_64"))]
    // SAFETY: the caller's ranges are valid and apart.
    unsafe {
        to.copy_from_nonoverlapping(from, bytes);
    }
}

/// Transposes a square whose rows are one vector each. Strides count elements, from a row to the next.
///
/// # Safety
/// `T` must be plain data of 1, 2, 4 or 8 bytes. With `n = VECTOR / size_of::<T>()`, `n` rows of `n` aligned elements
/// must be readable from `from` and writable from `to`, and the two squares must not overlap.
#[inline(always)]
pub unsafe fn transpose_square<T: Copy>(from: *const T, from_stride: isize, to: *mut T, to_stride: isize) {
    let lanes = VECTOR / size_of::<T>();
    #[cfg(target_arch = "x86_64")]
    // SAFETY: each load and store is one of the caller's rows, and none needs a vector's alignment.
    unsafe {
        let mut rows = [_mm_setzero_si128(); VECTOR];
        (0..lanes).for_each(|i| rows[i] = _mm_loadu_si128(from.offset(i as isize * from_stride).cast()));
        // Interleaving the two halves rotates the bits of an element's row and column by one. Half a turn swaps them.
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
    #[cfg(not(target_arch = "x86_64"))]
    for i in 0..lanes as isize {
        for j in 0..lanes as isize {
            // SAFETY: both elements lie in the caller's squares.
            unsafe { *to.offset(i * to_stride + j) = *from.offset(j * from_stride + i) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn streaming_writes_its_range_and_no_more_at_any_alignment() {
        let from: Vec<u8> = (1..=200).collect();
        for (start, bytes) in (0..LINE).flat_map(|start| [0, 1, 63, 64, 130, 200].map(|bytes| (start, bytes))) {
            let (mut to, mut expected) = ([0; 300], [0; 300]);
            // SAFETY: both ranges lie in their own arrays, and the fence follows.
            unsafe { stream(from.as_ptr(), to[start..].as_mut_ptr(), bytes) };
            fence();
            expected[start..][..bytes].copy_from_slice(&from[..bytes]);
            assert_eq!(to, expected);
        }
    }
}
