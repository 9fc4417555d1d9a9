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

use std::ops::Range;

use super::blend::{Nearest, Rule, Tile, Weighted};
use super::copy::{Store, copy, copy_all};
use super::tiles::{Buffer, spread, tiles};
use crate::cpu::Workers;
use crate::cpu::memory::prefetch_row;
use crate::model::dtype::from_bits;
use crate::model::patches::pad::Run;
use crate::model::patches::patch::{self, Size, size_of_view};
use crate::model::patches::stitch::{Blend, Member, Region, Stitch, clip};
use crate::model::{DType, Element, Result, View, ViewMut, alloc};
use crate::{vectorised, with_bits, with_element};

const TILE_ELEMENTS: usize = 16384;
/// Rows longer than this would leave a tile too few of them to follow a patch in memory.
const LONGEST_ROW: usize = 1024;

/// A call with its axes in the order of the output's rows.
struct Job<'a> {
    stitch: &'a Stitch<'a>,
    patches: View<'a>,
    order: [usize; 4],
    tile: Size,
    store: Store,
}

/// The part of a tile that a patch covers.
struct Piece {
    /// The patch's position in this batch. `None` for a patch of an earlier one.
    slot: Option<usize>,
    runs: [Run; 4],
}

/// `out` is the part of the output in `region`.
pub fn stitch(workers: Workers, stitch: &Stitch, patches: &View, region: &Region, out: ViewMut) -> Result<()> {
    let (order, dtype) = (stitch.order, out.view().dtype());
    let out = out.permuted(&order);
    let mut bounded = size_of_view(&out.view());
    bounded[3] = bounded[3].min(LONGEST_ROW);
    let tile = patch::tile(bounded, [0, 1, 2, 3], TILE_ELEMENTS);
    let patch = size_of_view(patches);
    // With cells no smaller than a patch, each patch touches at most two on an axis.
    let cell = std::array::from_fn(|axis| patch[order[axis]].max(1).next_multiple_of(tile[axis]));
    let cover = stitch.cover(region, patch, order, cell)?;
    // A later batch reads its tiles first, which brings them into the cache anyway.
    let store = if stitch.is_fresh() { Store::to(&out.view()) } else { Store::Cached };
    let job = Job { stitch, patches: patches.permuted(&patch::within_stack(order)), order, tile, store };
    let workers = workers.at_most((out.view().len() + patches.len()) / (8 * TILE_ELEMENTS));
    let changes = |(corner, members, out): &Task| {
        stitch.is_fresh() || job.pieces(*corner, members, size_of_view(&out.view())).any(|piece| piece.slot.is_some())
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
        Blend::Crop => with_bits!(dtype, T => job.run::<Nearest<T>>(workers, tasks)),
        _ if dtype == DType::F64 => job.run::<Weighted<f64>>(workers, tasks),
        _ => job.run::<Weighted<f32>>(workers, tasks),
    }
}

/// A tile's corner, the patches that may touch it, and its part of the output.
type Task<'a> = (Size, &'a [Member], ViewMut<'a>);

impl Job<'_> {
    /// The pieces of the tile of `size` at `corner`.
    fn pieces(&self, corner: Size, members: &[Member], size: Size) -> impl Iterator<Item = Piece> {
        let patch = size_of_view(&self.patches);
        members.iter().filter_map(move |member| {
            let start = std::array::from_fn(|axis| member.start[axis] - corner[axis] as i64);
            let part = clip(start, patch, size)?;
            let run = |axis: usize, part: &Range<usize>| {
                Run::forward(part.start, (part.start as i64 - start[axis]) as usize, part.len())
            };
            Some(Piece { slot: member.slot.try_into().ok(), runs: std::array::from_fn(|axis| run(axis, &part[axis])) })
        })
    }

    fn run<R: Rule>(&self, workers: Workers, tasks: &mut (dyn Iterator<Item = Task> + Send)) -> Result<()> {
        let sizes = self.order.into_iter().zip(size_of_view(&self.patches));
        let profile = |(axis, size)| alloc::collect(self.stitch.profile(axis, size).map(R::Mark::from_f64));
        let profiles = alloc::try_collect(sizes.map(profile))?;
        let (dtype, fresh) = (R::Value::DTYPE, self.stitch.is_fresh());
        let scratch = || {
            let (values, marks) = (Buffer::new(self.tile, dtype)?, Buffer::new(self.tile, R::Mark::DTYPE)?);
            Ok((values, marks, alloc::zeroed(self.tile[..3].iter().product())?, alloc::zeroed(self.tile[3])?))
        };
        let work = |(values, marks, reached, row): &mut (Buffer, Buffer, Vec<_>, Vec<_>),
                    (corner, members, mut out): Task| {
            let size = size_of_view(&out.view());
            if !fresh {
                copy_all(&out.view(), &mut values.view(size, dtype)?, Store::Cached);
            }
            reached.fill(0);
            let fill = fresh.then(|| from_bits(self.stitch.fill));
            let mut tile = Tile::<R> { size, values: values.values(size), marks: marks.values(size), reached, fill };
            let mut pieces = self.pieces(corner, members, size).peekable();
            while let Some(piece) = pieces.next() {
                let ahead = pieces.peek().map_or(0, |next| self.offset(next).wrapping_sub(self.offset(&piece)));
                vectorised!(_ => self.apply(&piece, ahead, &profiles, &mut tile, row));
            }
            (0..size[..3].iter().product()).for_each(|row| tile.skip_to(row, size[3]));
            copy_all(&values.view(size, dtype)?.view(), &mut out, self.store);
            Ok(())
        };
        workers.fold(tasks, scratch, work).map(drop)
    }

    /// The bytes from the first patch to a piece.
    fn offset(&self, piece: &Piece) -> isize {
        let index = [piece.slot.unwrap_or(0)].into_iter().chain(piece.runs.map(|run| run.from));
        let elements: isize = index.zip(self.patches.strides()).map(|(index, stride)| index as isize * stride).sum();
        elements * self.patches.dtype().size() as isize
    }

    /// The next piece lies `ahead` bytes on, and is prefetched row by row meanwhile.
    #[inline(always)]
    fn apply<R: Rule>(
        &self,
        piece: &Piece,
        ahead: isize,
        profiles: &[Vec<R::Mark>],
        tile: &mut Tile<R>,
        buffer: &mut [R::Value],
    ) {
        let [a, b, c, row] = piece.runs;
        let (rows, columns) = (c.from..c.from + c.length, row.from..row.from + row.length);
        let profile = &profiles[3][columns.clone()];
        // Rows that need no conversion are read in place, which gains about 1.3 times on 96^3 patches.
        let as_stored = self.stitch.blend == Blend::Crop || self.patches.dtype() == R::Value::DTYPE;
        for (i, j) in (0..a.length).flat_map(|i| (0..b.length).map(move |j| (i, j))) {
            let outer = R::join(profiles[0][a.from + i], profiles[1][b.from + j]);
            let outers = profiles[2][rows.clone()].iter().map(|&middle| R::join(outer, middle)).enumerate();
            let first = ((a.to + i) * tile.size[1] + b.to + j) * tile.size[2] + c.to;
            let Some(slot) = piece.slot else {
                outers.for_each(|(k, outer)| tile.remember(first + k, row.to, profile, outer));
                continue;
            };
            let plane = self.patches.index(0, slot).index(0, a.from + i).index(0, b.from + j);
            let plane = plane.slice(0, rows.clone()).slice(1, columns.clone());
            for (k, outer) in outers {
                let source = if as_stored { plane.line([k]).read(buffer) } else { convert(&plane, k, buffer) };
                prefetch_row(source.as_ptr().wrapping_byte_offset(ahead), source.len());
                tile.add(first + k, row.to, source, profile, outer);
            }
        }
    }
}

/// A row of `plane` as `T`, in `buffer`.
fn convert<'a, T: Element>(plane: &View, row: usize, buffer: &'a mut [T]) -> &'a [T] {
    let out = &mut buffer[..plane.shape()[1]];
    with_element!(plane.dtype(), S => {
        let line = plane.line::<S, 1>([row]);
        match line.as_slice() {
            Some(values) => out.iter_mut().zip(values).for_each(|(slot, value)| *slot = T::from_f64(value.to_f64())),
            None => out.iter_mut().zip(line.iter()).for_each(|(slot, value)| *slot = T::from_f64(value.to_f64())),
        }
    });
    out
}
