//! Walks a 3D array in C order. A row is cut into stretches, and a share is the stretches that a thread takes at a
//! time.

use std::ops::Range;

use super::pieces::{LONGEST_RUN, TURN};
use crate::cpu::threads::ranges;
use crate::model::View;

/// A 3D array in shares of about `voxels` each, or of one turn if that is more. A share
/// counts stretches of rows, in C order.
pub fn shares(array: &View, voxels: usize) -> impl Iterator<Item = Range<usize>> + Send + use<> {
    let width = array.shape()[2];
    ranges(array.len() / width * width.div_ceil(LONGEST_RUN), voxels.max(2 * TURN) / width.min(LONGEST_RUN))
}

/// The row and the columns of each stretch in a share.
#[inline(always)]
pub fn stretches(shape: &[usize], share: Range<usize>) -> impl Iterator<Item = ([usize; 2], Range<usize>)> {
    bands(shape, share, 1).map(|(z, rows, columns)| ([z, rows.start], columns))
}

/// The slice, rows and columns of up to `most` stretches at a time. Over 1, stretches must be whole rows.
#[inline(always)]
pub fn bands(
    shape: &[usize],
    share: Range<usize>,
    most: usize,
) -> impl Iterator<Item = (usize, Range<usize>, Range<usize>)> {
    let (row, mut x) = (share.start / shape[2].div_ceil(LONGEST_RUN), share.start % shape[2].div_ceil(LONGEST_RUN));
    let (mut z, mut y, mut left) = (row / shape[1], row % shape[1], share.len());
    // `x` counts stretches along the row.
    std::iter::from_fn(move || {
        let (rows, columns) =
            (y..shape[1].min(y + most.min(left)), x * LONGEST_RUN..shape[2].min((x + 1) * LONGEST_RUN));
        let band = (left > 0).then(|| (z, rows.clone(), columns.clone()))?;
        left -= rows.len();
        (z, y, x) = match (rows.end < shape[1], columns.end < shape[2]) {
            (_, true) => (z, y, x + 1),
            (true, _) => (z, rows.end, 0),
            _ => (z + 1, 0, 0),
        };
        Some(band)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn shares_visit_each_voxel_once_in_order() {
        for (shape, most) in [([3, 5, 7], 1), ([40, 50, 90], 16), ([2, 80, 2 * LONGEST_RUN + 1], 1)] {
            let values = vec![0u8; shape.iter().product()];
            let mut next = 0;
            for share in shares(&View::from_slice("array", &values, &shape).unwrap(), 0) {
                for (z, rows, columns) in bands(&shape, share, most) {
                    assert!(rows.len() <= most && columns.len() <= LONGEST_RUN);
                    assert_eq!((z * shape[1] + rows.start) * shape[2] + columns.start, next);
                    next += rows.len() * columns.len();
                }
            }
            assert_eq!(next, values.len());
        }
    }
}
