//! Stitching. Each tile of the output gathers from the patches that cover it, and is written once.
//!
//! ```text
//! for each tile of the output:
//!     for each patch that touches it, in order: blend the part that lies inside      (blend)
//!     copy the tile out
//! ```
//!
//! A tile stays in the cache while its patches join it, so each patch is read once and each voxel written once. No two
//! threads share a voxel, so there are no atomics, and the order of the patches is the same on any number of threads.
//! A later batch is joined to what the output holds (`join`).

use super::blend::{Nearest, Rule, Tile, Weighted};
use super::copy::{Store, copy, copy_all};
use super::join;
use super::pieces::{Job, Marks, Piece, Task, Tasks};
use super::tiles::{Buffer, spread, tiles};
use crate::cpu::Workers;
use crate::cpu::memory::prefetch_row;
use crate::model::dtype::from_bits;
use crate::model::patches::patch::{self, Size, size_of_view};
use crate::model::patches::stitch::{Blend, Region, Stitch};
use crate::model::{DType, Element, Result, View, ViewMut, alloc};
use crate::{vectorised, with_bits};

const TILE_ELEMENTS: usize = 16384;
/// Rows longer than this would leave a tile too few of them to follow a patch in memory.
const LONGEST_ROW: usize = 1024;
/// The voxels of a tile that is joined in place, whose marks are read again for each channel, and its most channels.
const JOINED_VOXELS: usize = 4096;
const JOINED_CHANNELS: usize = 64;

/// `out` is the part of the output in `region`.
pub fn stitch(workers: Workers, stitch: &Stitch, patches: &View, region: &Region, out: ViewMut) -> Result<()> {
    let (dtype, store) = (out.view().dtype(), Store::to(&out.view()));
    let (order, tile) = walk(stitch, size_of_view(&out.view()));
    let (out, patch) = (out.permuted(&order), size_of_view(patches));
    // With cells no smaller than a patch, each patch touches at most two on an axis.
    let cell = std::array::from_fn(|axis| patch[order[axis]].max(1).next_multiple_of(tile[axis]));
    let cover = stitch.cover(region, patch, order, cell)?;
    let job = Job::new(stitch, patches, order);
    let workers = workers.at_most((out.view().len() + patches.len()) / (8 * TILE_ELEMENTS));
    let changes = |(corner, members, out): &Task| {
        stitch.is_fresh || job.pieces(*corner, members, size_of_view(&out.view())).any(|piece| piece.slot.is_some())
    };
    let tasks = tiles(out, tile).map(|(corner, out)| (corner, cover.at(corner), out));
    let tasks = &mut spread(tasks.filter(changes), workers.threads())?;
    match stitch.blend {
        Blend::Last => workers.for_each(tasks, |(corner, members, mut out)| {
            for Piece { slot, runs } in job.pieces(corner, members, size_of_view(&out.view())) {
                slot.inspect(|&slot| copy(&job.patches.index(0, slot), &mut out, &runs, Store::Cached));
            }
            Ok(())
        }),
        Blend::Crop => with_bits!(dtype, T => run::<Nearest<T>>(workers, &job, tile, tasks, store)),
        _ if dtype == DType::F64 => run::<Weighted<f64>>(workers, &job, tile, tasks, store),
        _ => run::<Weighted<f32>>(workers, &job, tile, tasks, store),
    }
}

/// The order of the axes for an output of `size`, and a tile in that order.
fn walk(stitch: &Stitch, size: Size) -> ([usize; 4], Size) {
    let (mut order, channels) = (stitch.order, stitch.grid.channel_axis());
    let is_joined = !stitch.is_fresh && stitch.blend != Blend::Last;
    if is_joined {
        // A channel's weight is 1, so its place in the product changes no bit.
        order[..3].sort_by_key(|&axis| axis != channels);
    }
    let [first, b, c, row] = order.map(|axis| size[axis]);
    if !is_joined {
        return (order, patch::tile([first, b, c, row.min(LONGEST_ROW)], [0, 1, 2, 3], TILE_ELEMENTS));
    }
    let mut tile = patch::tile([1, b, c, row.min(LONGEST_ROW)], [0, 1, 2, 3], JOINED_VOXELS);
    tile[0] = if order[0] == channels { first.min(JOINED_CHANNELS) } else { 1 };
    (order, tile)
}

fn run<R: Rule>(workers: Workers, job: &Job, tile: Size, tasks: Tasks, store: Store) -> Result<()> {
    if !job.stitch.is_fresh {
        return join::run::<R>(workers, job, tile, tasks);
    }
    let (marks_of_patch, dtype, fill) = (job.marks::<R>()?, R::Value::DTYPE, from_bits(job.stitch.fill));
    let scratch = || {
        let (values, marks) = (Buffer::new(tile, dtype)?, Buffer::new(tile, R::Mark::DTYPE)?);
        let rows = Buffers::<R> { values: alloc::zeroed(tile[3])?, marks: alloc::zeroed(tile[3])? };
        Ok((values, marks, alloc::zeroed(tile[..3].iter().product())?, rows))
    };
    let work = |(values, marks, reached, rows): &mut (Buffer, Buffer, Vec<_>, Buffers<R>),
                (corner, members, mut out): Task| {
        let size = size_of_view(&out.view());
        reached.fill(0);
        let mut tile = Tile::<R> { size, values: values.values(size), marks: marks.values(size), reached, fill };
        let mut pieces = job.pieces(corner, members, size).peekable();
        while let Some(piece) = pieces.next() {
            let ahead = pieces.peek().map_or(0, |next| offset(job, next).wrapping_sub(offset(job, &piece)));
            vectorised!(_ => apply(job, &piece, ahead, &marks_of_patch, &mut tile, rows));
        }
        (0..size[..3].iter().product()).for_each(|row| tile.skip_to(row, size[3]));
        copy_all(&values.view(size, dtype)?.view(), &mut out, store);
        Ok(())
    };
    workers.fold(tasks, scratch, work).map(drop)
}

/// Room for a row of each.
struct Buffers<R: Rule> {
    values: Vec<R::Value>,
    marks: Vec<R::Mark>,
}

/// The bytes from the first patch to a piece.
fn offset(job: &Job, piece: &Piece) -> isize {
    let index = [piece.slot.unwrap_or(0)].into_iter().chain(piece.runs.map(|run| run.from));
    let elements: isize = index.zip(job.patches.strides()).map(|(index, stride)| index as isize * stride).sum();
    elements * job.patches.dtype().size() as isize
}

/// The next piece lies `ahead` bytes on, and is prefetched row by row meanwhile.
#[inline(always)]
fn apply<R: Rule>(job: &Job, piece: &Piece, ahead: isize, marks: &Marks<R>, tile: &mut Tile<R>, room: &mut Buffers<R>) {
    let ([a, b, c, row], slot) = (piece.runs, piece.slot.expect("no batch comes before a fresh one"));
    for (i, j) in (0..a.length).flat_map(|i| (0..b.length).map(move |j| (i, j))) {
        let (rows, first) =
            (job.plane(slot, piece, [i, j]), ((a.to + i) * tile.size[1] + b.to + j) * tile.size[2] + c.to);
        for k in 0..c.length {
            let (source, (inner, outer)) =
                (rows.read(k, &mut room.values), marks.row(piece, [i, j, k], &mut room.marks));
            prefetch_row(source.as_ptr().wrapping_byte_offset(ahead), source.len());
            tile.add(first + k, row.to, source, inner, outer);
        }
    }
}
