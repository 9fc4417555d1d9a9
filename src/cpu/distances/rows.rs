//! What the distance maps share: the size of a task, and rows that are converted as they are read or written.

use crate::model::{View, ViewMut};

/// Voxels that are worth handing to a thread.
pub const TASK: usize = 1 << 15;

/// Converts `values` into row `j` of a 2D view.
#[inline(always)]
pub fn store<S: Copy, T: bytemuck::Pod>(mut plane: ViewMut, j: usize, values: &[S], convert: impl Fn(S) -> T) {
    let mut line = plane.line([j]);
    match line.as_mut_slice() {
        Some(slots) => slots.iter_mut().zip(values).for_each(|(slot, &value)| *slot = convert(value)),
        None => values.iter().enumerate().for_each(|(k, &value)| line.set(k, convert(value))),
    }
}

/// Converts row `j` of a 2D view into `keys`.
#[inline(always)]
pub fn load<T: bytemuck::Pod>(plane: &View, j: usize, keys: &mut [f64], convert: impl Fn(T) -> f64) {
    let line = plane.line([j]);
    match line.as_slice() {
        Some(values) => keys.iter_mut().zip(values).for_each(|(key, &value)| *key = convert(value)),
        None => keys.iter_mut().zip(line.iter()).for_each(|(key, value)| *key = convert(value)),
    }
}
