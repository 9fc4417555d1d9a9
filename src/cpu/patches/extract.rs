//! Extraction, a tile of the output at a time.
//!
//! A task is the same tile of several neighbouring windows, so the source that they share is read from memory once. A
//! small output is written directly. A large one is streamed past the cache: straight from the image where its rows
//! fill whole cache lines, and otherwise from a buffer in which the tile is first put together.

use super::copy::{Store, copy_all, streams_directly};
use super::tiles::{Buffer, TASK_BYTES, spread, tiles};
use super::windows::Reader;
use crate::cpu::Workers;
use crate::model::patches::patch::{self, Size, Windows, size_of_view};
use crate::model::{Result, View, ViewMut};

/// A tile fits the L2 cache with room to spare.
const TILE_BYTES: usize = 64 << 10;
/// A tile that is transposed needs more room, to be read and written in long stretches. That and its shape
/// gain about 5 times on int16 patches in another order than their image.
const TURNED_TILE_BYTES: usize = 300 << 10;

/// A tile that is long both on the output's fastest axis, which is the last, and on the image's.
fn output_tile(size: Size, image: &View) -> Size {
    let across = image.memory_order::<4>()[3];
    let elements = if across == 3 { TILE_BYTES } else { TURNED_TILE_BYTES } / image.dtype().size();
    if across == 3 {
        return patch::tile(size, [0, 1, 2, 3], elements);
    }
    let mut order = [0, 1, 2, 3];
    order[across..3].rotate_left(1);
    let mut bounded = size;
    bounded[3] = size[3].min(elements / size[across].min(128));
    patch::tile(bounded, order, elements)
}

/// `out` has an axis for the windows, and then the four of `image`.
pub fn extract(workers: Workers, image: &View, windows: &Windows, mut out: ViewMut) -> Result<()> {
    let (dtype, order) = (image.dtype(), out.view().index(0, 0).memory_order());
    let reader = Reader::new(image, windows, order);
    let tile = output_tile(order.map(|axis| windows.size[axis]), &image.permuted(&order));
    let bytes = out.view().len() * dtype.size();
    let task_bytes = (bytes / (8 * workers.threads())).clamp(TASK_BYTES, 4 * TASK_BYTES);
    let group = task_bytes / (tile.iter().product::<usize>() * dtype.size());
    let streamed = Store::to(&out.view()) == Store::Streamed;
    let tasks =
        tiles(out.reborrow().permuted(&patch::within_stack(order)), [group, tile[0], tile[1], tile[2], tile[3]]);
    let buffer = || streamed.then(|| Buffer::new(tile, dtype)).transpose();
    let work = |buffer: &mut Option<Buffer>, ([first, corner @ ..], mut part): ([usize; 5], ViewMut)| {
        for window in 0..part.view().shape()[0] {
            let mut out = part.reborrow().index(0, window);
            let Some(buffer) = buffer else {
                reader.read(first + window, corner, &mut out)?;
                continue;
            };
            let size = size_of_view(&out.view());
            match reader.in_place(first + window, corner, size) {
                Some(source) if streams_directly(&source, &out.view()) => copy_all(&source, &mut out, Store::Streamed),
                _ => {
                    let mut staged = buffer.view(size, dtype)?;
                    reader.read(first + window, corner, &mut staged)?;
                    copy_all(&staged.view(), &mut out, Store::Streamed);
                }
            }
        }
        Ok(())
    };
    let workers = workers.at_most(bytes.div_ceil(TASK_BYTES / 2));
    workers.fold(spread(tasks, workers.threads())?, buffer, work).map(drop)
}
