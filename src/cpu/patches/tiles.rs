//! Cutting an output into tiles that fit the cache, and dealing them out to threads.

use crate::cpu::memory::LINE;
use crate::model::patches::patch::Size;
use crate::model::{DType, Result, ViewMut, alloc};
use crate::with_element;

/// What a thread takes at a time: the same tile of neighbouring windows, which share much of their source.
pub const TASK_BYTES: usize = 1 << 20;

/// A thread's room for one tile of any type, from the start of a cache line.
pub struct Buffer(Vec<u64>);

impl Buffer {
    pub fn new(tile: Size, dtype: DType) -> Result<Self> {
        alloc::zeroed_dense((tile.iter().product::<usize>() * dtype.size()).div_ceil(8) + LINE / 8).map(Self)
    }

    pub fn values<T: bytemuck::Pod>(&mut self, size: Size) -> &mut [T] {
        let aligned = (self.0.as_ptr() as usize).wrapping_neg() % LINE / 8;
        &mut bytemuck::cast_slice_mut(&mut self.0[aligned..])[..size.iter().product()]
    }

    pub fn view(&mut self, size: Size, dtype: DType) -> Result<ViewMut<'_>> {
        with_element!(dtype, T => ViewMut::from_slice("tile", self.values::<T>(size), &size))
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn tiles_cover_a_view_once_and_know_their_corners() {
        let mut values = [0u32; 7 * 10];
        for ([y, x], mut tile) in tiles(ViewMut::from_slice("view", &mut values, &[7, 10]).unwrap(), [3, 4]) {
            for row in 0..tile.view().shape()[0] {
                let mut line = tile.line::<u32, 1>([row]);
                (0..line.as_line().len())
                    .for_each(|i| line.set(i, line.as_line().get(i) + (10 * (y + row) + x + i + 1) as u32));
            }
        }
        assert!(values.into_iter().eq(1..=70));
    }

    #[test]
    fn spread_deals_each_task_once_from_distant_stretches() {
        assert_eq!(spread(0..8, 3).unwrap().collect::<Vec<_>>(), [0, 3, 6, 1, 4, 7, 2, 5]);
        assert_eq!(spread(0..0, 3).unwrap().count(), 0);
    }
}
