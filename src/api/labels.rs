//! What reads a label map alone.

use ndarray::{Array, ArrayView, Dimension};

use super::array::{Element, input, order_like, output, zeros};
use super::context::Call;
use super::error::Result;
use super::spacing::spacing_of;
use super::table::Table;
use crate::model::options::ComponentsOptions;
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
