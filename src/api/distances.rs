//! Distances: between surfaces, to a mask, and in dilations.

use ndarray::{Array, ArrayView, Dimension};

use super::array::{Element, input, order_like, output, zeros};
use super::context::Call;
use super::error::{Result, guard};
use super::spacing::spacing_of;
use super::table::Table;
use crate::ensure;
use crate::model::options::{
    AggregateOptions, CompareOptions, DistanceTransformOptions, MorphologicalHausdorffOptions,
};
use crate::model::{self, Spacing, View, ViewMut, alloc};
use crate::ops::distances::compare::{Comparison, item_count};
use crate::ops::{self, distances};

/// Scores `pred` against `reference`, two label maps of one shape, with a row for each label.
///
/// The columns include `label`, `status`, `dice`, the Hausdorff distance `hd`, its percentile `hd95`, the average
/// symmetric surface distance `assd`, and with a tolerance the surface Dice `nsd`. `docs/distances.md` defines them
/// all.
///
/// With [`CompareOptions::spacing_per_item`], `spacing` holds the steps of each item of the batch in turn.
///
/// ```
/// use medvox::{CompareOptions, Context, Region, ndarray::array};
///
/// let (pred, reference) = (array![[1u8, 2, 0, 0]], array![[2i32, 2, 1, 1]]);
/// let options = CompareOptions::default().regions([Region::new("whole", [1, 2])]).tolerances([1.0]);
/// let scores = medvox::compare(&Context::default(), pred.view(), reference.view(), &[1.0, 0.75], &options)?;
/// assert_eq!(scores.text("region")?, ["whole"]);
/// assert_eq!(scores.float64("hd")?, [1.5]);
/// assert_eq!(scores.float64("nsd")?, [5.0 / 6.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn compare<'c, D: Dimension>(
    call: impl Into<Call<'c>>,
    pred: ArrayView<'_, impl Element, D>,
    reference: ArrayView<'_, impl Element, D>,
    spacing: &[f64],
    options: &CompareOptions,
) -> Result<Table> {
    call.into().run(|call| {
        let maps = [input("pred", pred)?, input("reference", reference)?];
        with_comparison(maps, spacing, options, |comparison| comparison.scores(call)).map(Table::new)
    })
}

/// Lists every point that [`compare`] measures with the same arguments, by label, then side, then in C order.
///
/// The columns are `label`, `side` ("pred" or "ref"), `index_0` and so on, `distance`, and `weight` (a surface
/// element's area, else 1). A label with an empty mask has no points.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let (a, b) = (array![[true, false, false]], array![[false, true, true]]);
/// let points = medvox::surface_points(&Context::default(), a.view(), b.view(), &[1.0, 1.0], &Default::default())?;
/// assert_eq!(points.text("side")?, ["pred", "ref", "ref"]);
/// assert_eq!(points.float64("distance")?, [1.0, 1.0, 2.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn surface_points<'c, D: Dimension>(
    call: impl Into<Call<'c>>,
    pred: ArrayView<'_, impl Element, D>,
    reference: ArrayView<'_, impl Element, D>,
    spacing: &[f64],
    options: &CompareOptions,
) -> Result<Table> {
    call.into().run(|call| {
        let maps = [input("pred", pred)?, input("reference", reference)?];
        with_comparison(maps, spacing, options, |comparison| comparison.points(call)).map(Table::new)
    })
}

pub(super) fn with_comparison<T>(
    maps: [View; 2],
    steps: &[f64],
    options: &CompareOptions,
    finish: impl FnOnce(&Comparison) -> model::Result<T>,
) -> model::Result<T> {
    let (axes, spacings) = match options.spacing_per_item {
        true => spacing_of_each_item(&maps, steps, options)?,
        false => (steps.len(), vec![spacing_of(steps)?]),
    };
    finish(&Comparison::new(maps, axes, &spacings, options)?)
}

/// Also gives the number of spatial axes, which the length of `steps` does not state here.
fn spacing_of_each_item(
    maps: &[View; 2],
    steps: &[f64],
    options: &CompareOptions,
) -> model::Result<(usize, Vec<Spacing>)> {
    let axes = spatial_axes(&maps[0], usize::from(options.batch) + usize::from(options.channels))?;
    let (items, given) = (item_count(maps, axes, options)?, steps.len());
    let fits = items.checked_mul(axes) == Some(given);
    ensure!(fits, Shape, "spacing has {given} values, but needs {axes} for each of {items} items");
    Ok((axes, alloc::try_collect(steps.chunks(axes).map(spacing_of))?))
}

/// The number of axes of `map` after its `leading` ones.
fn spatial_axes(map: &View, leading: usize) -> model::Result<usize> {
    let (name, shape, axes) = (map.name(), map.shape(), map.rank().saturating_sub(leading));
    ensure!(matches!(axes, 2 | 3), Shape, "{name} has shape {shape:?} with {axes} spatial axes, but needs 2 or 3");
    Ok(axes)
}

/// Reduces tables from [`compare`] to a row for each label, ascending.
///
/// The columns are `cases`, `misses`, a count for each status, and the statistic of each score under its own name. Rows
/// with both masks empty are counted and left out. Tables that differ in their scores or settings are refused.
///
/// ```
/// use medvox::{AggregateOptions, Context, ndarray::array};
///
/// let (context, reference) = (Context::default(), array![[1u8, 0, 0, 0]]);
/// let mut cases = Vec::new();
/// for pred in [array![[0u8, 1, 0, 0]], array![[0, 0, 0, 1]]] {
///     cases.push(medvox::compare(&context, pred.view(), reference.view(), &[1.0, 1.0], &Default::default())?);
/// }
/// let means = medvox::aggregate(&cases, &AggregateOptions::default())?;
/// assert_eq!(means.int64("cases")?, [2]);
/// assert_eq!(means.float64("hd")?, [2.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn aggregate<'t>(tables: impl IntoIterator<Item = &'t Table>, options: &AggregateOptions) -> Result<Table> {
    // The caller's iterator runs outside the guard, since its panics are not ours.
    let tables = alloc::collect(tables.into_iter().map(Table::inner));
    guard(|| distances::compare::aggregate::aggregate(&tables?, options).map(Table::new))
}

/// Each voxel's exact distance to the nearest voxel outside a mask, between centres and in the spacing's unit.
///
/// Voxels outside the mask get 0. Only the array's own voxels count: with none to reach, every distance is infinity.
/// `O` is `f32` or `f64`; the arithmetic is in `f64` either way.
///
/// ```
/// use medvox::{Context, ndarray::{Array2, array}};
///
/// let mask = array![[0u8, 1], [1, 1]];
/// let distances: Array2<f32> =
///     medvox::distance_transform(&Context::default(), mask.view(), &[3.0, 4.0], &Default::default())?;
/// assert_eq!(distances, array![[0.0, 4.0], [3.0, 5.0]]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn distance_transform<'c, O: Element, D: Dimension>(
    call: impl Into<Call<'c>>,
    labels: ArrayView<'_, impl Element, D>,
    spacing: &[f64],
    options: &DistanceTransformOptions,
) -> Result<Array<O, D>> {
    call.into().run(|call| {
        let (labels, spacing) = (input("labels", labels)?, spacing_of(spacing)?);
        let mut out = zeros("out", labels.shape(), order_like(&labels))?;
        distances::transform::run(call, &labels, &spacing, options, output("out", out.view_mut(), &[])?)?;
        Ok(out)
    })
}

/// Counts the face-neighbour dilations after which each of two masks covers the other, or a share of it.
///
/// This is a city-block count of voxels, so it takes no spacing. `a` and `b` have 2 or 3 axes. The one row has
/// `status`, `distance_a_to_b`, `distance_b_to_a`, the larger as `distance`, and more that `docs/distances.md` defines.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let (a, b) = (array![[1u8, 0, 0], [0, 0, 0]], array![[1u8, 0, 0], [0, 0, 1]]);
/// let table = medvox::morphological_hausdorff(&Context::default(), a.view(), b.view(), &Default::default())?;
/// assert_eq!(table.float64("distance")?, [3.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn morphological_hausdorff<'c, D: Dimension>(
    call: impl Into<Call<'c>>,
    a: ArrayView<'_, impl Element, D>,
    b: ArrayView<'_, impl Element, D>,
    options: &MorphologicalHausdorffOptions,
) -> Result<Table> {
    call.into().run(|call| dilations(call, [input("a", a)?, input("b", b)?], options, None))
}

/// As [`morphological_hausdorff`], with a map of the dilation that reaches each voxel which only one mask holds.
///
/// `O` is `i32` or `f32`. Such a voxel gets -1 or infinity if the other mask is empty. All other voxels get 0.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let (context, a, b) = (Context::default(), array![[1u8, 0, 0]], array![[1u8, 1, 1]]);
/// let (_, map) = medvox::morphological_hausdorff_map::<i32, _>(&context, a.view(), b.view(), &Default::default())?;
/// assert_eq!(map, array![[0, 1, 2]]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn morphological_hausdorff_map<'c, O: Element, D: Dimension>(
    call: impl Into<Call<'c>>,
    a: ArrayView<'_, impl Element, D>,
    b: ArrayView<'_, impl Element, D>,
    options: &MorphologicalHausdorffOptions,
) -> Result<(Table, Array<O, D>)> {
    call.into().run(|call| {
        let (a, b) = (input("a", a)?, input("b", b)?);
        let mut map = zeros("map", a.shape(), order_like(&a))?;
        let table = dilations(call, [a, b], options, Some(output("map", map.view_mut(), &[])?))?;
        Ok((table, map))
    })
}

fn dilations(
    call: &ops::Call,
    masks: [View; 2],
    options: &MorphologicalHausdorffOptions,
    map: Option<ViewMut>,
) -> model::Result<Table> {
    distances::morphological::table(call, masks, spatial_axes(&masks[0], 0)?, options, map).map(Table::new)
}
