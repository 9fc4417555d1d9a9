//! Chooses how to copy windows: in packs as wide as the output's rows allow, or transposed a square at a time.

use super::geometry::{Order, nest_near, renumbered};
use super::params::{
    ELEMENT_ROWS, ExtractParams, Loops, PACK_BYTES, PACK_ROWS, PATCH_THREADS, SQUARE_SIDE, Schedule, Source, Tensor,
};
use super::source::Axes;
use super::{THREADS, WARP, repeats};
use crate::gpu::{Kernel, Session};
use crate::model::patches::patch::{Size, Windows};
use crate::model::{Result, View, ViewMut};

crate::kernels!("patches_extract");

/// By the base-2 logarithm of an element's bytes.
const COPY: [Kernel<ExtractParams>; 4] = [COPY_U8, COPY_U16, COPY_U32, COPY_U64];
const TRANSPOSE: [Kernel<ExtractParams>; 4] = [TRANSPOSE_U8, TRANSPOSE_U16, TRANSPOSE_U32, TRANSPOSE_U64];

/// The threads of a window's turn, which copy 128 KiB in the widest packs.
const TURN_THREADS: usize = 1024;
/// With a shorter side than this, too few of a square's lanes would work.
const LEAST_SIDE: usize = 8;
/// Shorter rows are too little for one store of a warp.
const SHORT_ROW_BYTES: usize = 64;

struct Plan {
    kernel: Kernel<ExtractParams>,
    axes: Axes,
    pack_bytes: usize,
    /// The size of a task.
    step: Size,
    /// The threads that share a task.
    team: usize,
    /// Of the tasks, in the image's axes.
    nesting: Order,
}

pub fn extract(session: &Session, image: &View, windows: &Windows, out: ViewMut) -> Result<()> {
    let (image, out) = (session.input(image)?, session.output(out)?);
    let (order, fastest) = (out.view().index(0, 0).memory_order(), image.view().memory_order::<4>()[3]);
    let (from, to) = (Tensor::of(&image.view()), Tensor::of(&out.view()));
    let plan = if fastest != order[3] && windows.size[fastest].min(windows.size[order[3]]) >= LEAST_SIDE {
        Plan::transposed(from.element_bytes as usize, nest_near(order, fastest))
    } else {
        Plan::straight(session, from, to, windows, order, fastest)
    };

    let tasks = Loops::new(plan.axes.size(windows.size), plan.step, renumbered(plan.nesting, plan.axes.order));
    let (schedule, threads) = schedule(tasks, windows, plan.team);
    let (source, _starts) = Source::new(session, &image.view(), windows, plan.axes, plan.pack_bytes)?;
    let params = ExtractParams { source, out: plan.axes.tensor(to), schedule };
    session.launch(plan.kernel, threads.div_ceil(THREADS), &params)?;
    out.finish()
}

/// For `tasks` in each window, which `team` threads share. Also the threads that it takes in all.
pub(super) fn schedule(tasks: Loops, windows: &Windows, team: usize) -> (Schedule, usize) {
    let schedule = Schedule::new(tasks, windows.count, TURN_THREADS / team, WARP / team);
    (schedule, windows.count * schedule.turns() * schedule.turn.value as usize * team)
}

impl Plan {
    /// `nesting` ends with the image's fastest axis and the output's.
    fn transposed(element: usize, nesting: Order) -> Self {
        let [a, b, image_fastest, out_fastest] = nesting;
        Self {
            kernel: TRANSPOSE[element.ilog2() as usize],
            axes: Axes::plain([a, b, out_fastest, image_fastest]),
            pack_bytes: element,
            step: [1, 1, SQUARE_SIDE, SQUARE_SIDE],
            team: WARP,
            nesting,
        }
    }

    /// `order` is the output's, and `fastest` the image's fastest axis.
    fn straight(
        session: &Session,
        image: Tensor,
        out: Tensor,
        windows: &Windows,
        order: Order,
        fastest: usize,
    ) -> Self {
        let element = image.element_bytes as usize;
        let mut axes = Axes::with_long_rows(order, windows, &[image, out]);
        let nesting = nest_near(axes.order, if axes.interleaved > 1 { axes.order[3] } else { fastest });
        // A thread then goes from plane to plane, so that a warp takes whole stretches of adjacent short rows.
        let [_, planes, rows, columns] = axes.size(windows.size);
        if columns * element < SHORT_ROW_BYTES && planes >= rows.min(PACK_ROWS) {
            axes.order.swap(1, 2);
        }
        let pack_bytes = widest_pack(&axes.tensor(image), &axes.tensor(out));
        let (kernel, at_once) = match pack_bytes {
            _ if pack_bytes == element => (COPY[element.ilog2() as usize], ELEMENT_ROWS),
            4 => (COPY_PACKS_4, PACK_ROWS),
            8 => (COPY_PACKS_8, PACK_ROWS),
            _ => (COPY_PACKS_16, PACK_ROWS),
        };
        let packs = windows.count * windows.size.iter().product::<usize>() * element / pack_bytes;
        let reads = if pack_bytes < PACK_BYTES { repeats(session, packs / at_once) } else { 1 };
        Self { kernel, axes, pack_bytes, step: [1, 1, reads * at_once, pack_bytes / element], team: 1, nesting }
    }
}

/// The bytes of a pack: whole words that divide each row of `out` into aligned parts, or else one element.
fn widest_pack(image: &Tensor, out: &Tensor) -> usize {
    let row_bytes = out.shape[3] * i64::from(out.element_bytes);
    let offsets = [out.data.address() as i64, out.next, out.stride[0], out.stride[1], out.stride[2], row_bytes];
    let aligned = 1 << offsets.into_iter().fold(PACK_BYTES as i64, |bits, offset| bits | offset).trailing_zeros();
    if aligned >= 4 && image.has_dense_rows() && out.has_dense_rows() { aligned } else { out.element_bytes as usize }
}
