//! The parts of a batch's patches that lie in a tile of the output: their rows, and what each voxel weighs.

use super::blend::Rule;
use crate::model::patches::grid::Point;
use crate::model::patches::pad::Run;
use crate::model::patches::patch::{self, Size, size_of_view};
use crate::model::patches::stitch::{Blend, Member, Stitch, clip};
use crate::model::{Element, Result, View, ViewMut, alloc};
use crate::with_element;

/// A tile's corner, the patches that may touch it, and its part of the output.
pub type Task<'a> = (Size, &'a [Member], ViewMut<'a>);
pub type Tasks<'a, 'b> = &'b mut (dyn Iterator<Item = Task<'a>> + Send);

/// A call with its axes in the order in which the output is walked.
pub struct Job<'a> {
    pub stitch: &'a Stitch<'a>,
    pub patches: View<'a>,
    pub order: [usize; 4],
}

/// The part of a tile that a patch covers.
pub struct Piece {
    /// The patch's position in this batch. `None` for a patch of an earlier one.
    pub slot: Option<usize>,
    pub runs: [Run; 4],
}

impl<'a> Job<'a> {
    pub fn new(stitch: &'a Stitch<'a>, patches: &View<'a>, order: [usize; 4]) -> Self {
        Self { stitch, patches: patches.permuted(&patch::within_stack(order)), order }
    }

    /// The pieces of the tile of `size` at `corner`.
    pub fn pieces(&self, corner: Size, members: &[Member], size: Size) -> impl Iterator<Item = Piece> {
        members.iter().filter_map(move |member| {
            let start = std::array::from_fn(|axis| member.start[axis] - corner[axis] as i64);
            Some(Piece { slot: member.slot.try_into().ok(), runs: self.runs(start, size)? })
        })
    }

    /// The part of a box of `size` that a patch at `start` covers, if any.
    #[inline(always)]
    pub fn runs(&self, start: Point, size: Size) -> Option<[Run; 4]> {
        let part = clip(start, size_of_view(&self.patches), size)?;
        Some(std::array::from_fn(|axis| {
            let part = &part[axis];
            Run::forward(part.start, (part.start as i64 - start[axis]) as usize, part.len())
        }))
    }

    /// The rows of a piece of patch `slot`, at `[i, j]` from its corner on the first two axes.
    #[inline(always)]
    pub fn plane(&self, slot: usize, piece: &Piece, [i, j]: [usize; 2]) -> Rows<'a> {
        let [a, b, c, row] = piece.runs;
        let plane = self.patches.index(0, slot).index(0, a.from + i).index(0, b.from + j);
        let plane = plane.slice(0, c.from..c.from + c.length).slice(1, row.from..row.from + row.length);
        Rows { plane, copies_bits: self.stitch.blend == Blend::Crop }
    }

    pub fn marks<R: Rule>(&self) -> Result<Marks<'a, R>> {
        let sizes = self.order.into_iter().zip(size_of_view(&self.patches));
        let profile = |(axis, size)| alloc::collect(self.stitch.profile(axis, size).map(R::Mark::from_f64));
        let table = self.stitch.weights.map(|table| table.permuted(&self.order));
        Ok(Marks { profiles: alloc::try_collect(sizes.map(profile))?, table })
    }
}

pub struct Rows<'a> {
    plane: View<'a>,
    copies_bits: bool,
}

impl<'a> Rows<'a> {
    /// Rows that need no conversion are read in place, which gains about 1.3 times on 96^3 patches.
    #[inline(always)]
    pub fn read<'b, T: Element>(&self, row: usize, buffer: &'b mut [T]) -> &'b [T]
    where
        'a: 'b,
    {
        let as_stored = self.copies_bits || self.plane.dtype() == T::DTYPE;
        if as_stored { self.plane.line([row]).read(buffer) } else { converted(&self.plane, row, buffer) }
    }
}

/// A row of `plane` as `T`, in `buffer`.
pub fn converted<'a, T: Element>(plane: &View, row: usize, buffer: &'a mut [T]) -> &'a mut [T] {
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

/// The mark of each voxel of a patch.
pub struct Marks<'a, R: Rule> {
    profiles: Vec<Vec<R::Mark>>,
    /// In place of the profiles. Its channel axis has length 1.
    table: Option<View<'a>>,
}

impl<R: Rule> Marks<'_, R> {
    /// For the row of a piece at `offset` from its corner: a mark for each voxel, and one to join with them all.
    #[inline(always)]
    pub fn row<'b>(&'b self, piece: &Piece, offset: [usize; 3], buffer: &'b mut [R::Mark]) -> (&'b [R::Mark], R::Mark) {
        let [a, b, c]: [usize; 3] = std::array::from_fn(|axis| piece.runs[axis].from + offset[axis]);
        let columns = piece.runs[3].from..piece.runs[3].from + piece.runs[3].length;
        let Some(table) = &self.table else {
            let outer = R::join(R::join(self.profiles[0][a], self.profiles[1][b]), self.profiles[2][c]);
            return (&self.profiles[3][columns], outer);
        };
        let index: [usize; 3] = std::array::from_fn(|axis| [a, b, c][axis].min(table.shape()[axis] - 1));
        let weights = table.line::<f32, 3>(index).as_slice().expect("the table lies in the output's order");
        if let [weight] = weights {
            return (&self.profiles[3][columns], R::Mark::from_f64((*weight).into()));
        }
        let row = &mut buffer[..columns.len()];
        row.iter_mut().zip(&weights[columns]).for_each(|(mark, &weight)| *mark = R::Mark::from_f64(weight.into()));
        (row, R::Mark::from_f64(1.0))
    }

    /// The same, joined, in `out`.
    #[inline(always)]
    pub fn write_row(&self, piece: &Piece, offset: [usize; 3], buffer: &mut [R::Mark], out: &mut [R::Mark]) {
        let (inner, outer) = self.row(piece, offset, buffer);
        out.iter_mut().zip(inner).for_each(|(mark, &inner)| *mark = R::join(outer, inner));
    }
}
