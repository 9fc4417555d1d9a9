//! Padding a whole array: one window that is larger than the image.

use super::patch::{ensure_same_type, ensure_voxels, read_windows};
use crate::model::options::PadOptions;
use crate::model::patches::grid::{ensure_in_range, point};
use crate::model::patches::pad::{Mode, Pad};
use crate::model::patches::patch::{Windows, size_of_view};
use crate::model::{Result, View, ViewMut};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, error, with_element};

/// `before` has a width for each axis. What is left of `out` comes after the image.
pub fn pad(call: &Call, image: &View, before: &[i64], options: &PadOptions, mut out: ViewMut) -> Result<()> {
    let (rank, shape) = (image.rank(), out.view().shape().to_vec());
    ensure!(shape.len() == rank, Shape, "out has shape {shape:?}, but image has {rank} axes");
    ensure_same_type(image, &out.view())?;
    ensure_in_range("before", before)?;
    let fill = options.fill.bits(image.dtype())?;
    let backend = call.backend(&[image, &out.view()])?;
    if out.view().is_empty() {
        return Ok(());
    }
    let computed = match Mode::of(options.pad) {
        Mode::Mapped(pad) => {
            return ensure_voxels(image, pad).and_then(|()| map(&backend, image, before, pad, fill, out));
        }
        Mode::Computed(computed) => computed,
    };
    let Backend::Cpu(workers) = backend else {
        return Err(error!(Device, "the pad mode {computed:?} runs only on the CPU, but this call is on a GPU"));
    };
    ensure_voxels(image, Pad::Edge)?;
    let inside: Vec<_> =
        before.iter().zip(image.shape()).map(|(&at, n)| at.max(0) as usize..at.max(0) as usize + n).collect();
    ensure!(
        before.iter().all(|&width| width >= 0) && inside.iter().zip(&shape).all(|(range, &length)| range.end <= length),
        Argument,
        "before is {before:?} and out has shape {shape:?}, but the pad mode {computed:?} cannot crop"
    );
    let middle = inside.iter().enumerate().fold(out.reborrow(), |out, (axis, range)| out.slice(axis, range.clone()));
    map(&Backend::Cpu(workers.stage(0.0, 0.3)), image, &vec![0; rank], Pad::Constant, fill, middle)?;
    cpu::patches::pad::extend(workers.stage(0.3, 1.0), out, &inside, computed, fill)
}

/// The kernels take four axes; any before those are walked here.
fn map(backend: &Backend, image: &View, before: &[i64], pad: Pad, fill: u64, mut out: ViewMut) -> Result<()> {
    if image.rank() <= 4 {
        let (start, out) = (point(before).map(|width| -width), out.with_rank(5));
        let size = size_of_view(&out.view());
        let windows = Windows { count: 1, size, start: &|_| Some(start), grid: None, pad, fill };
        return read_windows(backend, &image.with_rank(4), &windows, out);
    }
    for position in 0..out.view().shape()[0] {
        let layer = match pad.run(-before[0], position, position + 1, image.shape()[0]) {
            (run, true) => image.index(0, run.from),
            // An empty image pads to nothing but the fill.
            _ => with_element!(image.dtype(), T => View::from_slice::<T>("image", &[], &vec![0; image.rank() - 1])?),
        };
        map(backend, &layer, &before[1..], pad, fill, out.reborrow().index(0, position))?;
    }
    Ok(())
}
