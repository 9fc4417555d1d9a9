//! Extraction. A window is a few boxes, each a plain, mirrored or repeated part of the image, or the fill.

use super::copy::{Store, copy, streams_directly};
use crate::cpu::Workers;
use crate::model::patches::pad::{Run, from_bits};
use crate::model::patches::patch::{self, Size, Windows, size_of_view};
use crate::model::{DType, Result, View, ViewMut, alloc};
use crate::with_bits;

/// A tile fits the L2 cache with room to spare.
const TILE_BYTES: usize = 64 << 10;
/// A tile that is transposed needs more room, to be read and written in long stretches.
const TURNED_TILE_BYTES: usize = 300 << 10;
/// What a thread takes at a time: the same tile of neighbouring windows, which share much of their source.
pub const TASK_BYTES: usize = 1 << 20;

/// Reads tiles of windows, with the axes in a chosen order.
pub struct Reader<'a> {
    image: View<'a>,
    windows: &'a Windows<'a>,
    order: [usize; 4],
}

impl<'a> Reader<'a> {
    pub fn new(image: &View<'a>, windows: &'a Windows<'a>, order: [usize; 4]) -> Self {
        Self { image: image.permuted(&order), windows, order }
    }

    /// A part of a window where it lies, if it has no padding.
    pub fn in_place(&self, window: usize, corner: Size, size: Size) -> Option<View<'a>> {
        let start = (self.windows.start)(window)?;
        (0..4).try_fold(self.image, |view, axis| {
            let first = usize::try_from(start[self.order[axis]] + corner[axis] as i64).ok()?;
            (first + size[axis] <= view.shape()[axis]).then(|| view.slice(axis, first..first + size[axis]))
        })
    }

    /// Fills `out` with the part of a window that starts at `corner`.
    pub fn read(&self, window: usize, corner: Size, out: &mut ViewMut) -> Result<()> {
        let mut runs = size_of_view(&out.view()).map(|length| Run::repeat(0, length));
        match (self.windows.start)(window) {
            Some(start) => {
                let start = std::array::from_fn(|axis| start[self.order[axis]] + corner[axis] as i64);
                self.split(0, &start, &mut runs, out)
            }
            None => self.fill(&runs, out),
        }
    }

    /// `runs` holds the chosen run of each axis before `axis`, and the whole of the others.
    fn split(&self, axis: usize, start: &[i64; 4], runs: &mut [Run; 4], out: &mut ViewMut) -> Result<()> {
        let (whole, mut to) = (runs[axis], 0);
        while to < whole.length {
            let (run, mapped) = self.windows.pad.run(start[axis], to, whole.length, self.image.shape()[axis]);
            (runs[axis], to) = (run, to + run.length);
            match (mapped, axis) {
                (false, _) => self.fill(runs, out)?,
                (true, 3) => copy(&self.image, out, runs, Store::Cached),
                (true, _) => self.split(axis + 1, start, runs, out)?,
            }
        }
        runs[axis] = whole;
        Ok(())
    }

    fn fill(&self, runs: &[Run; 4], out: &mut ViewMut) -> Result<()> {
        with_bits!(self.image.dtype(), T => {
            let fill = [from_bits::<T>(self.windows.fill)];
            let runs = runs.map(|run| Run::repeat(run.to, run.length));
            copy(&View::from_slice("fill", &fill, &[1; 4])?, out, &runs, Store::Cached);
        });
        Ok(())
    }
}

/// A thread's room for one tile of any type, from the start of a cache line.
pub struct Buffer(Vec<u64>);

impl Buffer {
    pub fn new(tile: Size, dtype: DType) -> Result<Self> {
        alloc::zeroed((tile.iter().product::<usize>() * dtype.size()).div_ceil(8) + 8).map(Self)
    }

    pub fn values<T: bytemuck::Pod>(&mut self, size: Size) -> &mut [T] {
        let aligned = (self.0.as_ptr() as usize).wrapping_neg() % 64 / 8;
        &mut bytemuck::cast_slice_mut(&mut self.0[aligned..])[..size.iter().product()]
    }

    pub fn view(&mut self, size: Size, dtype: DType) -> Result<ViewMut<'_>> {
        with_bits!(dtype, T => ViewMut::from_slice("tile", self.values::<T>(size), &size))
    }
}

pub fn copy_all(source: &View, out: &mut ViewMut, store: Store) {
    copy(source, out, &size_of_view(source).map(|length| Run::forward(0, 0, length)), store);
}

/// The parts of a view in C order, each with its corner.
pub fn tiles<'a, const RANK: usize>(
    view: ViewMut<'a>,
    tile: [usize; RANK],
) -> impl Iterator<Item = ([usize; RANK], ViewMut<'a>)> + Send {
    let count: usize = view.view().shape().iter().zip(tile).map(|(length, step)| length.div_ceil(step)).product();
    let mut parts: Box<dyn Iterator<Item = _> + Send> = Box::new(std::iter::once(([0; RANK], view)));
    for (axis, step) in tile.into_iter().enumerate() {
        parts = Box::new(parts.flat_map(move |(mut corner, part): ([usize; RANK], ViewMut<'a>)| {
            part.chunks(axis, step).map(move |(start, part)| {
                corner[axis] = start;
                (corner, part)
            })
        }));
    }
    // The count tells the workers how far they are.
    (0..count).map_while(move |_| parts.next())
}

/// Deals out tasks from as many distant stretches as there are threads. Threads that first touch the same huge page
/// each clear it, so neighbouring tasks should not run at once.
pub fn spread<T: Send>(tasks: impl Iterator<Item = T>, threads: usize) -> Result<impl Iterator<Item = T> + Send> {
    let mut tasks = alloc::collect(tasks.map(Some))?;
    let stretch = tasks.len().div_ceil(threads);
    Ok((0..stretch * threads).filter_map(move |turn| tasks.get_mut(turn % threads * stretch + turn / threads)?.take()))
}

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

pub fn extract(workers: Workers, image: &View, windows: &Windows, mut out: ViewMut) -> Result<()> {
    let (dtype, order) = (image.dtype(), out.view().index(0, 0).memory_order());
    let reader = Reader::new(image, windows, order);
    let tile = output_tile(order.map(|axis| windows.size[axis]), &reader.image);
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
