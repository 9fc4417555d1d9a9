//! Scores. Windows are read a tile at a time, in place where they can be, so none is ever held whole.

use super::copy::AHEAD;
use super::tiles::{Buffer, TASK_BYTES};
use super::windows::Reader;
use crate::cpu::Workers;
use crate::cpu::memory::prefetch_row;
use crate::model::patches::patch::{self, Score, Size, Total, Windows, size_of_view};
use crate::model::{DType, Element, Result, View, alloc};
use crate::{vectorised, with_bits, with_element};

/// A row's 16-bit values add up within 32 bits, and its count within 16.
const TILE_ELEMENTS: usize = 16384;
/// The tiles that make one total.
const PART_TILES: usize = 8;
const LANES: usize = 16;

/// The totals of each window in turn. The order of the additions depends on the windows' size and the image's layout
/// alone, so equal windows score the same.
pub fn totals(workers: Workers, image: &View, windows: &Windows, score: Score) -> Result<Vec<Total>> {
    let (dtype, order) = (image.dtype(), image.memory_order());
    let reader = Reader::new(image, windows, order);
    let size = order.map(|axis| windows.size[axis]);
    let tile = patch::tile(size, [0, 1, 2, 3], TILE_ELEMENTS);
    let counts = patch::tile_counts(size, tile);
    let tiles: usize = counts.iter().product();
    let parts = tiles.div_ceil(PART_TILES);
    let long_rows = tile[3] >= LANES && image.strides()[order[3]] == 1;

    // Windows that are near each other in memory take turns tile by tile, so that what they share is read once.
    let place = |window| (windows.start)(window).map(|start| order.map(|axis| start[axis]));
    let mut sorted = alloc::collect((0..windows.count).map(|window| (place(window), window)))?;
    sorted.sort_unstable();
    let sorted = alloc::collect(sorted.into_iter().map(|entry| entry.1))?;
    let mut totals = patch::totals(windows.count, parts)?;
    let group = (2 * TASK_BYTES / (tile.iter().product::<usize>() * dtype.size())).min(4096);
    let groups = alloc::collect(sorted.chunks(group))?;
    let tasks = (0..groups.len() * parts).map(|task| (groups[task / parts], task % parts));
    let work = |buffer: &mut Buffer, (group, part): (&[usize], usize)| {
        let mut totals = patch::totals(group.len(), 1)?;
        for index in (0..tiles).skip(part * PART_TILES).take(PART_TILES).map(|index| patch::unravel(index, counts)) {
            let corner: Size = std::array::from_fn(|axis| index[axis] * tile[axis]);
            let extent = std::array::from_fn(|axis| tile[axis].min(size[axis] - corner[axis]));
            for (&window, total) in group.iter().zip(&mut totals) {
                // Reading in place gains about 1.4 times on the body's 96^3 windows.
                if let Some(rows) = long_rows.then(|| reader.in_place(window, corner, extent)).flatten() {
                    add(&rows, dtype, score, total);
                    continue;
                }
                reader.read(window, corner, &mut buffer.view(extent, dtype)?)?;
                let rows = if long_rows { extent } else { [1, 1, 1, extent.iter().product()] };
                add(&buffer.view(rows, dtype)?.view(), dtype, score, total);
            }
        }
        Ok(totals)
    };
    let found = workers.map_with(tasks.clone(), || Buffer::new(tile, dtype), work)?;
    for ((group, part), found) in tasks.zip(found) {
        group.iter().zip(found).for_each(|(window, total)| totals[window * parts + part] = total);
    }
    Ok(totals)
}

/// The rows of `tile` are contiguous.
fn add(tile: &View, dtype: DType, score: Score, total: &mut Total) {
    match score {
        Score::Sum => with_element!(dtype, T => match T::DTYPE.is_float() {
            true => total.real += vectorised!(_ => sum_floats::<T>(tile)),
            false => total.whole += vectorised!(_ => sum_integers::<T>(tile)),
        }),
        Score::Foreground => with_bits!(dtype, T => {
            // Without its sign bit, -0 is 0.
            let magnitude = T::MAX >> u32::from(dtype.is_float());
            each_row::<T>(tile, |row| {
                let count = row.iter().fold(0u16, |count, value| count.wrapping_add(u16::from(value & magnitude != 0)));
                total.whole += i128::from(count);
            });
        }),
    }
}

#[inline(always)]
fn each_row<T: Element>(tile: &View, mut visit: impl FnMut(&[T])) {
    let ([a, b, c, _], ahead) = (size_of_view(tile), AHEAD.wrapping_mul(tile.strides()[2]));
    for (i, j) in (0..a).flat_map(|i| (0..b).map(move |j| (i, j))) {
        for k in 0..c {
            let row = tile.line::<T, 3>([i, j, k]).as_slice().expect("a contiguous row");
            prefetch_row(row.as_ptr().wrapping_offset(ahead), row.len());
            visit(row);
        }
    }
}

#[inline(always)]
fn sum_integers<T: Element>(tile: &View) -> i128 {
    let mut sum = 0;
    each_row::<T>(
        tile,
        #[inline(always)]
        |row| {
            let values = row.iter().map(|value| value.to_label().unwrap_or(0));
            sum += match size_of::<T>() {
                1 | 2 => values.fold(0i32, |sum, value| sum.wrapping_add(value as i32)).into(),
                4 => values.fold(0, i64::wrapping_add).into(),
                _ if T::DTYPE == DType::I64 => values.map(i128::from).sum::<i128>(),
                _ => bytemuck::cast_slice::<T, u64>(row).iter().map(|&value| i128::from(value)).sum(),
            };
        },
    );
    sum
}

/// Sums in [`LANES`] independent lanes, which vectorises and fixes the order of the additions on any processor.
#[inline(always)]
fn sum_floats<T: Element>(tile: &View) -> f64 {
    let (mut lanes, mut rest) = ([0.0; LANES], 0.0);
    each_row::<T>(
        tile,
        #[inline(always)]
        |row| {
            let (vectors, tail) = row.as_chunks::<LANES>();
            for vector in vectors {
                for lane in 0..LANES {
                    lanes[lane] += vector[lane].to_f64();
                }
            }
            rest += tail.iter().map(|value| value.to_f64()).sum::<f64>();
        },
    );
    lanes.into_iter().sum::<f64>() + rest
}
