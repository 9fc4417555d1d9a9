//! Extraction that changes the values. Each row of a tile is read, scaled and stored while it is in the cache.
//! `cuda/patches_convert.cu` repeats this arithmetic to the last bit.

use std::ops::{Div, Sub};

use half::slice::HalfFloatSliceExt;
use half::{bf16, f16};

use super::pieces::converted;
use super::tiles::{Buffer, TASK_BYTES, spread, tiles};
use super::windows::Reader;
use crate::cpu::Workers;
use crate::model::line::LineMut;
use crate::model::patches::convert::{Conversion, Scaling};
use crate::model::patches::patch::{self, Windows, size_of_view};
use crate::model::{DType, Element, Result, View, ViewMut, alloc};
use crate::{vectorised, with_element};

const TILE_ELEMENTS: usize = 32768;

trait Real: Element + Sub<Output = Self> + Div<Output = Self> {}
impl Real for f32 {}
impl Real for f64 {}

/// `out` has an axis for the windows, and then the four of `image`.
pub fn extract(workers: Workers, image: &View, windows: &Windows, conversion: &Conversion, out: ViewMut) -> Result<()> {
    let run = if conversion.is_wide { run::<f64> } else { run::<f32> };
    run(workers, image, windows, conversion, out)
}

fn run<W: Real>(
    workers: Workers,
    image: &View,
    windows: &Windows,
    conversion: &Conversion,
    out: ViewMut,
) -> Result<()> {
    let (dtype, order) = (image.dtype(), conversion.channels_first(out.view().index(0, 0).memory_order()));
    let reader = Reader::new(image, windows, order);
    let tile = patch::tile(order.map(|axis| windows.size[axis]), [0, 1, 2, 3], TILE_ELEMENTS);
    let group = (TASK_BYTES / 4 / tile.iter().product::<usize>()).max(1);
    let workers = workers.at_most(out.view().len().div_ceil(TASK_BYTES / 8));
    let tasks = tiles(out.permuted(&patch::within_stack(order)), [group, tile[0], tile[1], tile[2], tile[3]]);
    let scratch = || Ok((Buffer::new(tile, dtype)?, alloc::zeroed::<W>(tile[3])?));
    let work = |(buffer, row): &mut (Buffer, Vec<W>), ([first, corner @ ..], mut part): ([usize; 5], ViewMut)| {
        let scalings = &conversion.scalings[corner[0]..];
        for window in 0..part.view().shape()[0] {
            let mut out = part.reborrow().index(0, window);
            let size = size_of_view(&out.view());
            match reader.in_place(first + window, corner, size).filter(|source| source.strides()[3] == 1) {
                Some(source) => convert_tile(&source, scalings, row, &mut out),
                None => {
                    let mut staged = buffer.view(size, dtype)?;
                    reader.read(first + window, corner, &mut staged)?;
                    convert_tile(&staged.view(), scalings, row, &mut out);
                    reader.fill_padding(first + window, corner, &mut out)?;
                }
            }
        }
        Ok(())
    };
    workers.fold(spread(tasks, workers.threads())?, scratch, work).map(drop)
}

/// The first axis has the channels.
fn convert_tile<W: Real>(source: &View, scalings: &[Scaling], buffer: &mut [W], out: &mut ViewMut) {
    let ([channels, planes, rows, _], dtype) = (size_of_view(source), out.view().dtype());
    for (channel, scaling) in scalings[..channels].iter().enumerate() {
        let [low, high, subtract, divide] =
            [scaling.low, scaling.high, scaling.subtract, scaling.divide].map(W::from_f64);
        for j in 0..planes {
            let plane = source.index(0, channel).index(0, j);
            for k in 0..rows {
                let row = converted(&plane, k, buffer);
                vectorised!(_ => {
                    for value in row.iter_mut() {
                        // NaN passes both tests, and stays.
                        let raised = if *value < low { low } else { *value };
                        *value = (if raised > high { high } else { raised } - subtract) / divide;
                    }
                });
                match dtype {
                    DType::F16 => store_halves(row, out.line([channel, j, k]), f16::from_f32),
                    DType::BF16 => store_halves(row, out.line([channel, j, k]), bf16::from_f32),
                    _ => with_element!(dtype, T => store(row, out.line([channel, j, k]), T::from_f64)),
                }
            }
        }
    }
}

#[inline(always)]
fn store<W: Real, T: Element>(row: &[W], mut line: LineMut<T>, encode: impl Fn(f64) -> T) {
    match line.as_mut_slice() {
        Some(out) => out.iter_mut().zip(row).for_each(|(slot, value)| *slot = encode(value.to_f64())),
        None => row.iter().enumerate().for_each(|(position, value)| line.set(position, encode(value.to_f64()))),
    }
}

/// By way of `f32`, which the processor converts eight at a time.
fn store_halves<W: Real, T: Element>(row: &[W], mut line: LineMut<T>, encode: fn(f32) -> T)
where
    [T]: HalfFloatSliceExt,
{
    match line.as_mut_slice() {
        Some(out) if W::DTYPE == DType::F32 => out.convert_from_f32_slice(bytemuck::cast_slice(row)),
        _ => store(row, line, |value| encode(value as f32)),
    }
}
