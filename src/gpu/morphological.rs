//! Launches the morphological distance of `cuda/morphological.cu`.

use bytemuck::NoUninit;

use super::transform::{MaskParams, WARP, count_rows, packed};
use super::{Output, Ptr, Session, Volume, ensure_labels};
use crate::model::morphological::{Histogram, Survey};
use crate::model::transform::Mask;
use crate::model::{Result, View, ViewMut};

const THREADS: usize = 256;
/// Rows for each warp, and voxels for each thread, that make a block's closing reduction worth its cost.
const BATCH: usize = 8;

#[derive(Clone, Copy)]
#[repr(C)]
struct SurveyParams {
    masks: [MaskParams; 2],
    survey: Ptr<Survey>,
}

// SAFETY: it has no padding.
unsafe impl NoUninit for SurveyParams {}

#[derive(Clone, Copy)]
#[repr(C)]
struct SpreadParams {
    steps: [Volume; 2],
    axis: i64,
}

// SAFETY: it has no padding.
unsafe impl NoUninit for SpreadParams {}

#[derive(Clone, Copy)]
#[repr(C)]
struct TallyParams {
    steps: [Volume; 2],
    map: Volume,
    start: [i64; 3],
    histogram: Ptr<[u64; 2]>,
}

// SAFETY: it has no padding.
unsafe impl NoUninit for TallyParams {}

/// The views are 3D, not empty, and in [`axis_order`](crate::model::transform::axis_order).
pub fn run(session: &Session, labels: [View; 2], mask: Mask, map: Option<ViewMut>) -> Result<(Survey, Histogram)> {
    let staged = [session.input(&labels[0])?, session.input(&labels[1])?];
    let map = map.map(|map| session.output(map)).transpose()?;
    let (survey, bad) = (session.upload(&[Survey::EMPTY])?, session.zeroed::<u64>(2)?);
    let masked = |side: usize, view: View| MaskParams::new(&view, mask, bad.slice(side..side + 1).ptr());
    let rows = labels[0].shape()[0] * labels[0].shape()[1];
    let row_blocks = session.grid_for(rows.div_ceil(BATCH).saturating_mul(WARP), THREADS);

    let params = SurveyParams { masks: [0, 1].map(|side| masked(side, staged[side].view())), survey: survey.ptr() };
    session.launch_named("morphological", "survey_masks", row_blocks, THREADS, &params)?;
    let (survey, found) = session.download((&survey, &bad))?;
    (0..2).try_for_each(|side| ensure_labels(&labels[side], found[side]))?;
    let survey = survey[0];

    // An empty box skips every launch but the map's.
    let needed = survey.needs_distances(map.is_some());
    let shape = [0, 1, 2].map(|axis| if needed { survey.range(axis).len() } else { 0 });
    let voxels = shape.iter().product();
    let buffers = [session.uninit::<u32>(voxels)?, session.uninit(voxels)?];
    let steps = buffers.each_ref().map(|buffer| packed(buffer, shape));
    for side in 0..2 {
        count_rows(session, masked(side, survey.crop(staged[side].view())), steps[side])?;
    }
    for axis in (0..2).filter(|&axis| shape[axis] > 1) {
        let grid = [session.grid_for(voxels / shape[axis], THREADS), 2];
        session.launch_named(
            "morphological",
            "spread_steps",
            grid,
            THREADS,
            &SpreadParams { steps, axis: axis as i64 },
        )?;
    }
    let histogram = session.zeroed(if needed { survey.bins() } else { 0 })?;
    let params = TallyParams {
        steps,
        map: map.as_ref().map_or(Volume::NULL, Output::volume),
        start: [0, 1, 2].map(|axis| survey.range(axis).start as i64),
        histogram: histogram.ptr(),
    };
    let blocks = session.grid_for(voxels.div_ceil(BATCH), THREADS);
    session.launch_named("morphological", "tally_steps", blocks, THREADS, &params)?;
    if let Some(map) = map {
        session.launch_named("morphological", "paint_map", row_blocks, THREADS, &params)?;
        map.finish()?;
    }
    Ok((survey, session.download(&histogram)?))
}
