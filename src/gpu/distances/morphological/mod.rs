//! Launches the morphological distance of `cuda/distances_morphological.cu`.

mod params;

use params::{
    Field, MORPHOLOGICAL_THREADS, MapParams, MaskPair, NARROW_FAR, ReachParams, RowParams, SpreadParams, Survey,
    SurveyParams,
};

use crate::gpu::WARP;
use crate::gpu::labels::MaskedMap;
use crate::gpu::{Session, ensure_labels};
use crate::model::distances::morphological::Histogram;
use crate::model::distances::transform::Mask;
use crate::model::{Result, View, ViewMut};

crate::kernels!("distances_morphological");

/// Strips or voxels for each thread that make a block's closing reduction worth its cost.
const BATCH: usize = 8;

/// The views are 3D, not empty, and in [`axis_order`](crate::model::distances::transform::axis_order).
pub fn run(session: &Session, labels: [View; 2], mask: Mask, map: Option<ViewMut>) -> Result<(Survey, Histogram)> {
    let staged = [session.input(&labels[0])?, session.input(&labels[1])?];
    let map = map.map(|map| session.output(map)).transpose()?;
    let (survey, bad) = (session.upload(&[Survey::EMPTY])?, session.zeroed::<u64>(2)?);
    let masks_of = |views: [View; 2]| {
        let [a, b] = [0, 1].map(|side| MaskedMap::new(&views[side], mask, bad.slice(side..side + 1).ptr()));
        MaskPair { a, b }
    };
    let views = staged.each_ref().map(|staged| staged.view());

    let masks = masks_of(views);
    let threads = (masks.a.labels.strips as usize).div_ceil(BATCH);
    session.launch_for(SURVEY_MASKS, threads, &SurveyParams { masks, survey: survey.ptr() })?;
    let (survey, found) = session.download((&survey, &bad))?;
    (0..2).try_for_each(|side| ensure_labels(&labels[side], found[side]))?;
    let survey = survey[0];

    // An empty box skips every launch but the map's.
    let needed = survey.needs_distances(map.is_some());
    let shape = [0, 1, 2].map(|axis| if needed { survey.range(axis).len() } else { 0 });
    let voxels: usize = shape.iter().product();
    let count_bytes = if survey.bins() <= NARROW_FAR as usize { size_of::<u16>() } else { size_of::<u32>() };
    let steps = session.uninit(2 * count_bytes * voxels)?;
    let field = Field {
        steps: steps.ptr(),
        count_bytes: count_bytes as u64,
        start: [0, 1, 2].map(|axis| survey.range(axis).start as u64),
        shape: shape.map(|length| length as u64),
    };
    let masks = masks_of(views.map(|view| survey.crop(view)));
    session.launch_for(COUNT_ROWS, shape[0] * shape[1] * WARP, &RowParams { masks, field })?;
    for axis in (0..2).filter(|&axis| shape[axis] > 1) {
        session.launch_for(SPREAD_STEPS, voxels / shape[axis], &SpreadParams { field, axis: axis as u64 })?;
    }
    let histogram = session.zeroed::<[u64; 2]>(if needed { survey.bins() } else { 0 })?;
    session.launch_for(
        TALLY_STEPS,
        voxels.div_ceil(BATCH),
        &ReachParams { field, histogram: histogram.ptr().cast() },
    )?;
    if let Some(map) = map {
        let rows = labels[0].shape()[0] * labels[0].shape()[1];
        session.launch_for(PAINT_MAP, rows * WARP, &MapParams { field, map: map.volume() })?;
        map.finish()?;
    }
    Ok((survey, session.download(&histogram)?))
}
