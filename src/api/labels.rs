//! What reads a label map alone.

use ndarray::{Array, ArrayView, ArrayViewMut, Dimension};

use super::array::{Element, input, order_like, output, zeros};
use super::context::Call;
use super::error::Result;
use super::spacing::spacing_of;
use super::table::Table;
use crate::model::options::{CleanUpOptions, ComponentsOptions};
use crate::model::{self, spacing};
use crate::ops::labels::clean_up::{self, Maps};
use crate::ops::labels::components::table;

/// Finds the connected components of every label: the largest sets of voxels of one label that neighbours link.
///
/// There is a row for each, in the C order of their first voxels. The columns are `label`, `component` (the row's
/// number, from 1), `count`, `volume`, and the box as `start_0`, `stop_0` and so on, with the stops exclusive.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let labels = array![[5u8, 5, 0, 5], [0, 0, 0, 9]];
/// let table = medvox::components(&Context::default(), labels.view(), &[2.0, 1.0], &Default::default())?;
/// assert_eq!(table.int64("label")?, [5, 5, 9]);
/// assert_eq!(table.float64("volume")?, [4.0, 2.0, 2.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn components<'c>(
    call: impl Into<Call<'c>>,
    labels: ArrayView<'_, impl Element, impl Dimension>,
    spacing: &[f64],
    options: &ComponentsOptions,
) -> Result<Table> {
    call.into().run(|call| table(call, &input("labels", labels)?, &spacing_of(spacing)?, options, None).map(Table::new))
}

/// As [`components`], with a map of each voxel's `component`, or 0 if it is in none.
///
/// `O` is an integer type. The call fails if that cannot hold the last number.
///
/// ```
/// use medvox::{ComponentsOptions, Context, ndarray::array};
///
/// let (labels, options) = (array![[true, false], [false, true]], ComponentsOptions::default().connectivity(4));
/// let (_, map) = medvox::components_map::<u32, _>(&Context::default(), labels.view(), &[1.0, 1.0], &options)?;
/// assert_eq!(map, array![[1, 0], [0, 2]]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn components_map<'c, O: Element, D: Dimension>(
    call: impl Into<Call<'c>>,
    labels: ArrayView<'_, impl Element, D>,
    spacing: &[f64],
    options: &ComponentsOptions,
) -> Result<(Table, Array<O, D>)> {
    call.into().run(|call| {
        let (labels, spacing) = (input("labels", labels)?, spacing_of(spacing)?);
        let mut map = zeros("map", labels.shape(), order_like(&labels))?;
        let rows = table(call, &labels, &spacing, options, Some(output("map", map.view_mut(), &[])?))?;
        Ok((Table::new(rows), map))
    })
}

/// Keeps the `count` largest components of each label of a 2D or 3D map, in place. Among equals the first stays.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let mut labels = array![[1u8, 1, 0, 1, 2]];
/// medvox::keep_largest(&Context::default(), labels.view_mut(), 1, &Default::default())?;
/// assert_eq!(labels, array![[1, 1, 0, 0, 2]]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn keep_largest<'c>(
    call: impl Into<Call<'c>>,
    segmentation: ArrayViewMut<'_, impl Element, impl Dimension>,
    count: usize,
    options: &CleanUpOptions,
) -> Result<()> {
    call.into().run(|call| {
        let axes = spacing::spatial_axes(segmentation.ndim() as i32)?;
        clean_up::keep_largest(call, in_place(segmentation)?, axes, count, options)
    })
}

/// Sets each component whose volume is below `min_volume` to 0, in place. With steps of 1, that counts voxels.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let mut labels = array![[1u8, 1, 0, 1, 2]];
/// medvox::remove_small(&Context::default(), labels.view_mut(), &[1.0, 1.0], 2.0, &Default::default())?;
/// assert_eq!(labels, array![[1, 1, 0, 0, 0]]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn remove_small<'c>(
    call: impl Into<Call<'c>>,
    segmentation: ArrayViewMut<'_, impl Element, impl Dimension>,
    spacing: &[f64],
    min_volume: f64,
    options: &CleanUpOptions,
) -> Result<()> {
    call.into()
        .run(|call| clean_up::remove_small(call, in_place(segmentation)?, &spacing_of(spacing)?, min_volume, options))
}

/// Fills each component of 0 that does not reach the border and touches one label alone, in place.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let mut labels = array![[0u8, 4, 0], [4, 0, 4], [0, 4, 0]];
/// medvox::fill_holes(&Context::default(), labels.view_mut(), &Default::default())?;
/// assert_eq!(labels, array![[0, 4, 0], [4, 4, 4], [0, 4, 0]]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn fill_holes<'c>(
    call: impl Into<Call<'c>>,
    segmentation: ArrayViewMut<'_, impl Element, impl Dimension>,
    options: &CleanUpOptions,
) -> Result<()> {
    call.into().run(|call| {
        let axes = spacing::spatial_axes(segmentation.ndim() as i32)?;
        clean_up::fill_holes(call, in_place(segmentation)?, axes, options)
    })
}

fn in_place(segmentation: ArrayViewMut<'_, impl Element, impl Dimension>) -> model::Result<Maps<'_>> {
    Ok(Maps { segmentation: None, out: output("segmentation", segmentation, &[])? })
}
