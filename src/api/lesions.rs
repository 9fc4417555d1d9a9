//! Overlaps of labels, and scores for each lesion.

use ndarray::{ArrayView, Dimension};

use super::array::{Element, input};
use super::context::Call;
use super::distances::with_comparison;
use super::error::Result;
use super::table::Table;
use crate::model::options::{CompareOptions, LesionOptions, OverlapsOptions};
use crate::ops::distances;

/// Counts the voxels of each pair of labels in two maps of one shape, with any number of axes.
///
/// There is a row for each pair that occurs, 0 included, ascending: `pred_label`, `ref_label` and `count`.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let (pred, reference) = (array![0u8, 7, 7, 7], array![0i64, 0, 2, 2]);
/// let pairs = medvox::overlaps(&Context::default(), pred.view(), reference.view(), &Default::default())?;
/// assert_eq!(pairs.int64("ref_label")?, [0, 0, 2]);
/// assert_eq!(pairs.int64("count")?, [1, 1, 2]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn overlaps<'c, D: Dimension>(
    call: impl Into<Call<'c>>,
    pred: ArrayView<'_, impl Element, D>,
    reference: ArrayView<'_, impl Element, D>,
    options: &OverlapsOptions,
) -> Result<Table> {
    call.into().run(|call| {
        distances::overlaps::table(call, [input("pred", pred)?, input("reference", reference)?], options)
            .map(Table::new)
    })
}

/// What [`compare_lesions`] gives. `docs/lesions.md` defines the columns.
#[derive(Debug)]
#[non_exhaustive]
pub struct LesionComparison {
    /// A row for each lesion of the reference and each false positive: its `outcome`, ids, box, centroid and scores.
    pub lesions: Table,
    /// A row for each label or region, or one for instances: `tp`, `fp`, `fn`, `f1`, `pq`, `lesionwise_dice` and more.
    pub scores: Table,
}

/// Scores `pred` against `reference` lesion by lesion. `scoring` is as for [`compare`](super::compare).
///
/// ```
/// use medvox::{Context, LesionOptions, Matching, ndarray::array};
///
/// let (pred, reference) = (array![[1u8, 0, 0, 0, 0]], array![[1u8, 1, 1, 0, 1]]);
/// let (context, options) = (Context::default(), LesionOptions::default().matching(Matching::Zones));
/// let found = medvox::compare_lesions(&context, pred.view(), reference.view(), &[1.0, 1.0], &options, &Default::default())?;
/// assert_eq!(found.lesions.text("outcome")?, ["found", "missed"]);
/// assert_eq!(found.scores.float64("lesionwise_dice")?, [0.25]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn compare_lesions<'c, D: Dimension>(
    call: impl Into<Call<'c>>,
    pred: ArrayView<'_, impl Element, D>,
    reference: ArrayView<'_, impl Element, D>,
    spacing: &[f64],
    options: &LesionOptions,
    scoring: &CompareOptions,
) -> Result<LesionComparison> {
    call.into().run(|call| {
        let maps = [input("pred", pred)?, input("reference", reference)?];
        let [lesions, scores] =
            with_comparison(maps, spacing, scoring, |comparison| comparison.lesions(call, options))?;
        Ok(LesionComparison { lesions: Table::new(lesions), scores: Table::new(scores) })
    })
}
