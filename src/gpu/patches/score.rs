//! Scores. The kernel adds up each turn of each window, and nothing but those sums comes back to the host.

use super::params::{Loops, PACK_BYTES, PACK_ROWS, PATCH_THREADS, Schedule, ScoreParams, Source, Subtotal, Tensor};
use super::source::Axes;
use super::{THREADS, WARP};
use crate::gpu::Session;
use crate::model::patches::patch::{Score, Total, Windows, row_order};
use crate::model::{Result, View, alloc};

crate::kernels!("patches_score");

/// The tasks of a turn, which read up to 128 KiB.
const TURN_TASKS: usize = 8 * THREADS;

/// The totals of each window in turn. The order of the additions depends on the windows' size and the image's layout
/// alone, so equal windows score the same.
pub fn totals(session: &Session, image: &View, windows: &Windows, score: Score) -> Result<Vec<Total>> {
    let image = session.input(image)?;
    let folded = Axes::with_long_rows(image.view().memory_order(), windows, &[Tensor::of(&image.view())]);
    let axes = if folded.interleaved > 1 { folded } else { Axes::plain(row_order(&image.view())) };
    let (source, _starts) = Source::new(session, &image.view(), windows, axes, PACK_BYTES)?;
    let tasks = Loops::new(axes.size(windows.size), [1, 1, PACK_ROWS, source.pack_elements as usize], [0, 1, 2, 3]);
    let team = if tasks.iterations as usize > 2 * THREADS { THREADS } else { WARP };
    let schedule = Schedule::new(tasks, windows.count, TURN_TASKS, team);

    let subtotals = session.uninit(alloc::product("scores", &[windows.count, schedule.turns()])?)?;
    let params = ScoreParams {
        source,
        schedule,
        subtotals: subtotals.ptr(),
        turns: schedule.turns() as i64,
        by_block: (team == THREADS).into(),
        counts_non_zero: (score == Score::Foreground).into(),
    };
    session.launch(ADD_TURNS, subtotals.len().div_ceil(THREADS / team), &params)?;
    let join = |Subtotal { low, high, real }| Total { whole: (i128::from(high) << 32) + i128::from(low), real };
    alloc::collect(session.download(&subtotals)?.into_iter().map(join))
}
