//! The pad modes that compute their values. Axes are padded in order, so corners derive from earlier padding.

use std::ops::Range;

use super::tiles::tiles;
use crate::cpu::Workers;
use crate::model::dtype::from_bits;
use crate::model::line::LineMut;
use crate::model::patches::pad::Computed;
use crate::model::view::MAX_RANK;
use crate::model::{DType, Element, Result, ViewMut, alloc};
use crate::with_element;

const OUTER: usize = MAX_RANK - 1;
const TASK_ELEMENTS: usize = 1 << 16;

/// `out` holds the image in the ranges `inside`, none of them empty. `end` is the ramp's last element, as bits.
pub fn extend(workers: Workers, mut out: ViewMut, inside: &[Range<usize>], mode: Computed, end: u64) -> Result<()> {
    let (rank, dtype) = (inside.len(), out.view().dtype());
    for axis in 0..rank {
        let length = out.view().shape()[axis];
        if inside[axis].len() == length {
            continue;
        }
        let known = (axis + 1..rank).fold(out.reborrow(), |known, later| known.slice(later, inside[later].clone()));
        let order: Vec<_> = (0..rank).filter(|&other| other != axis).chain([axis]).collect();
        let lines = known.permuted(&order).with_rank(MAX_RANK);
        let (mut tile, mut room) = ([length; MAX_RANK], TASK_ELEMENTS / length);
        for outer in (0..OUTER).rev() {
            tile[outer] = room.clamp(1, lines.view().shape()[outer]);
            room /= tile[outer];
        }
        let stage = workers.stage(axis as f64 / rank as f64, (axis + 1) as f64 / rank as f64);
        let work = |values: &mut Vec<u64>, (_, mut part): (_, ViewMut)| {
            for mut rest in 0..part.view().len() / length {
                let mut index = [0; OUTER];
                for (position, &size) in index.iter_mut().zip(part.view().shape()).rev() {
                    (*position, rest) = (rest % size, rest / size);
                }
                with_element!(dtype, T => {
                    let values = &mut bytemuck::cast_slice_mut(values)[..inside[axis].len()];
                    extend_line::<T>(part.line(index), inside[axis].clone(), values, mode, from_bits(end));
                });
            }
            Ok(())
        };
        stage.fold(tiles(lines, tile), || alloc::zeroed((inside[axis].len() * dtype.size()).div_ceil(8)), work)?;
    }
    Ok(())
}

/// Fills `line` on both sides of `inside`. `values` is room for what lies inside.
fn extend_line<T: Element>(mut line: LineMut<T>, inside: Range<usize>, values: &mut [T], mode: Computed, end: T) {
    let length = line.as_line().len();
    // Integers are rounded as NumPy rounds them.
    let is_integer = !T::DTYPE.is_float() && T::DTYPE != DType::Bool;
    let store = |value: f64, round: fn(f64) -> f64| T::from_f64(if is_integer { round(value) } else { value });
    if mode == Computed::LinearRamp {
        let ramp = |edge: T, width: usize, from_outside: usize| match from_outside {
            0 => end,
            _ => {
                store(from_outside as f64 * ((edge.to_f64() - end.to_f64()) / width as f64) + end.to_f64(), f64::floor)
            }
        };
        let (first, last) = (line.as_line().get(inside.start), line.as_line().get(inside.end - 1));
        (0..inside.start).for_each(|i| line.set(i, ramp(first, inside.start, i)));
        (inside.end..length).for_each(|i| line.set(i, ramp(last, length - inside.end, length - 1 - i)));
        return;
    }
    line.as_line().slice(inside.clone()).copy_to(values);
    let mean = |values: &[T]| {
        store(values.iter().map(|value| value.to_f64()).sum::<f64>() / values.len() as f64, f64::round_ties_even)
    };
    let highest = |values: &[T]| values.iter().fold(values[0], |best, &value| if value > best { value } else { best });
    let value = match (values.iter().find(|value| value.partial_cmp(value).is_none()), mode) {
        (Some(&nan), _) => nan,
        (_, Computed::Minimum) => values.iter().fold(values[0], |best, &value| if value < best { value } else { best }),
        (_, Computed::Maximum) => highest(values),
        (_, Computed::Median) => {
            let (even, middle) = (values.len().is_multiple_of(2), values.len() / 2);
            let (lower, &mut upper, _) =
                values.select_nth_unstable_by(middle, |a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
            if even { mean(&[highest(lower), upper]) } else { upper }
        }
        _ => mean(values),
    };
    line.slice(0..inside.start).fill(value);
    line.slice(inside.end..length).fill(value);
}
