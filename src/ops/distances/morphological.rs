//! The morphological Hausdorff distance.

use crate::model::distances::morphological::{Histogram, Survey, dilations, mean};
use crate::model::distances::transform::{axis_order, ensure_measurable};
use crate::model::options::MorphologicalHausdorffOptions;
use crate::model::{DType, Result, Role, Table, View, ViewMut};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

/// One row for the masks of two label maps, and each uncovered voxel's count of dilations in `map`.
pub fn table(
    call: &Call,
    [a, b]: [View; 2],
    axes: usize,
    options: &MorphologicalHausdorffOptions,
    map: Option<ViewMut>,
) -> Result<Table> {
    let (mask, percent) = (options.selection().mask()?, options.percent);
    ensure!(percent > 0.0 && percent <= 1.0, Argument, "percent is {percent}, but must be above 0 and at most 1");
    ensure_measurable(&a, axes)?;
    b.ensure_shape(a.shape(), "a has shape")?;
    let backend = match map.as_ref().map(ViewMut::view) {
        Some(map) => {
            map.ensure_shape(a.shape(), "a has shape")?;
            let (name, dtype) = (map.name(), map.dtype());
            let known = matches!(dtype, DType::I32 | DType::F32);
            ensure!(known, Type, "{name} is {}, but must be int32 or float32", dtype.name());
            call.backend(&[&a, &b, &map])?
        }
        None => call.backend(&[&a, &b])?,
    };
    let order = axis_order(&a.with_rank(3));
    let labels = [a, b].map(|labels| labels.with_rank(3).permuted(&order));
    let map = map.map(|map| map.with_rank(3).permuted(&order));
    let (survey, histogram) = match &backend {
        _ if a.is_empty() => (Survey::EMPTY, Histogram::new()),
        Backend::Cpu(workers) => cpu::distances::morphological::run(*workers, labels, mask, map)?,
        Backend::Gpu(session) => gpu::distances::morphological::run(session, labels, mask, map)?,
    };
    finish(&survey, &histogram, percent)
}

fn finish(survey: &Survey, histogram: &Histogram, percent: f64) -> Result<Table> {
    let (status, instead) = match survey.counts {
        [0, 0] => ("both_empty", Some(f64::NAN)),
        [0, _] => ("a_empty", Some(f64::INFINITY)),
        [_, 0] => ("b_empty", Some(f64::INFINITY)),
        _ => ("ok", None),
    };
    let [a_to_b, b_to_a] = [0, 1].map(|side| dilations(histogram, side, percent));
    let distances = [
        ("distance", a_to_b.max(b_to_a)),
        ("distance_a_to_b", a_to_b),
        ("distance_b_to_a", b_to_a),
        ("mean", mean(histogram, 0..2)),
        ("mean_a_to_b", mean(histogram, 0..1)),
        ("mean_b_to_a", mean(histogram, 1..2)),
    ];
    let ([count_a, count_b], [uncovered_a, uncovered_b]) = (survey.counts, survey.uncovered());
    let counts =
        [("count_a", count_a), ("count_b", count_b), ("uncovered_a", uncovered_a), ("uncovered_b", uncovered_b)];

    let mut table = Table::new(1);
    table.add_text("status", Role::Score, [status])?;
    table.add_floats("percent", Role::Setting, [percent])?;
    distances
        .into_iter()
        .try_for_each(|(name, value)| table.add_floats(name, Role::Score, [instead.unwrap_or(value)]))?;
    counts.into_iter().try_for_each(|(name, count)| table.add_ints(name, Role::Score, [count as i64]))?;
    Ok(table)
}
