//! Statistics: of each label, of a case, and of a dataset.

use std::fmt;
use std::sync::Arc;

use ndarray::{ArrayView, Dimension};

use super::array::{Element, input};
use super::context::Call;
use super::error::{Result, guard};
use super::spacing::spacing_of;
use super::table::Table;
use crate::model::Progress;
use crate::model::options::{CaseStatsOptions, LabelShapesOptions, LabelStatsOptions};
use crate::model::stats::summary;
use crate::model::stats::summary::format::{Kind, decode, encode};
use crate::ops::stats;

/// Measures `image` under each label of `labels`, 0 included.
///
/// `image` has the shape of `labels`, or one more axis of channels in front. There is a row for each label that is
/// present and each channel. The columns include `label`, `channel`, `count`, `min`, `max`, `mean`, `stdev`, `median`,
/// one such as `p99.5` for each percentile, and `volume`. `docs/statistics.md` defines them all.
///
/// ```
/// use medvox::{Context, ndarray::array};
///
/// let (image, labels) = (array![[10i16, 20], [30, -5]], array![[1u8, 1], [1, 0]]);
/// let table = medvox::label_stats(&Context::default(), image.view(), labels.view(), &[1.0; 2], &Default::default())?;
/// assert_eq!(table.int64("label")?, [0, 1]);
/// assert_eq!(table.float64("mean")?, [-5.0, 20.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn label_stats<'c>(
    call: impl Into<Call<'c>>,
    image: ArrayView<'_, impl Element, impl Dimension>,
    labels: ArrayView<'_, impl Element, impl Dimension>,
    spacing: &[f64],
    options: &LabelStatsOptions,
) -> Result<Table> {
    call.into().run(|call| {
        let (image, labels) = (input("image", image)?, input("labels", labels)?);
        stats::label_stats::table(call, image, labels, spacing_of(spacing)?, options).map(Table::new)
    })
}

/// The size and shape of each label but 0, or of each region or component.
///
/// The columns include `volume`, `area`, `sphericity`, the principal axes, and on request `diameter` and
/// `slice_diameter`. `docs/shapes.md` defines them all.
///
/// ```
/// use medvox::{Context, LabelShapesOptions, ndarray::array};
///
/// let (labels, options) = (array![[5u8, 5, 5], [0, 0, 0]], LabelShapesOptions::default().diameter(true));
/// let table = medvox::label_shapes(&Context::default(), labels.view(), &[1.0, 2.0], &options)?;
/// assert_eq!((table.float64("volume")?, table.float64("diameter")?), (&[6.0][..], &[6.0][..]));
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn label_shapes<'c>(
    call: impl Into<Call<'c>>,
    labels: ArrayView<'_, impl Element, impl Dimension>,
    spacing: &[f64],
    options: &LabelShapesOptions,
) -> Result<Table> {
    call.into().run(|call| {
        stats::shapes::table(call, &input("labels", labels)?, spacing_of(spacing)?, options).map(Table::new)
    })
}

/// Measures one case: its geometry, the crop to the voxels above 0, the foreground (labels above 0), each label, and on
/// request components and histograms.
///
/// `image` may have an axis of channels in front. Without labels, pass `None` with any type.
///
/// ```
/// use medvox::{Context, ndarray::{ArrayView2, array}};
///
/// let (image, labels) = (array![[0.0f32, 2.0, 4.0, 0.0]], None::<ArrayView2<u8>>);
/// let case = medvox::case_stats(&Context::default(), image.view(), labels, &[1.0, 1.0], &Default::default())?;
/// assert_eq!(case.table("crop")?.float64("mean")?, [3.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
pub fn case_stats<'c>(
    call: impl Into<Call<'c>>,
    image: ArrayView<'_, impl Element, impl Dimension>,
    labels: Option<ArrayView<'_, impl Element, impl Dimension>>,
    spacing: &[f64],
    options: &CaseStatsOptions,
) -> Result<Case> {
    call.into().run(|call| {
        let (image, labels) = (input("image", image)?, labels.map(|labels| input("labels", labels)).transpose()?);
        stats::case::case_stats(call, image, labels, spacing_of(spacing)?, options).map(|case| Case(Arc::new(case)))
    })
}

/// The statistics of one image and its labels, from [`case_stats`]. It never changes, and a clone shares its memory.
///
/// ```
/// use medvox::{Case, Context, ndarray::array};
///
/// let (context, image, labels) = (Context::default(), array![[1u8, 3, 9]], array![[true, true, false]]);
/// let case = medvox::case_stats(&context, image.view(), Some(labels.view()), &[1.0, 1.0], &Default::default())?;
/// let restored = Case::from_bytes(&case.to_bytes()?)?;
/// assert_eq!(restored.table("foreground")?.float64("mean")?, [2.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
#[derive(Clone)]
pub struct Case(Arc<summary::Summary>);

impl Case {
    /// The table "geometry", "crop", "foreground", "labels", "components" or "histogram", as `docs/statistics.md`
    /// defines them. One of something that was not measured has no rows.
    pub fn table(&self, name: &str) -> Result<Table> {
        guard(|| stats::case_tables::table(&self.0, name).map(Table::new))
    }

    /// The stored form, which every language and every later version reads. It has a version and a checksum.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        guard(|| encode(&self.0, Kind::Case))
    }

    /// Restores a case. Bytes that are damaged, or of a later format, give [`Status::Format`](crate::Status::Format).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        guard(|| decode(bytes, Kind::Case).map(|case| Self(Arc::new(case))))
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Case").finish_non_exhaustive()
    }
}

/// The statistics of many cases. Its tables and bytes do not depend on the order in which those were added.
///
/// ```
/// use medvox::{Context, Summary, ndarray::array};
///
/// let (context, labels) = (Context::default(), array![[1u8, 1]]);
/// let (mut ours, mut theirs) = (Summary::new(), Summary::new());
/// for (summary, image) in [(&mut ours, array![[1i16, 3]]), (&mut theirs, array![[5, 7]])] {
///     summary.add(&medvox::case_stats(&context, image.view(), Some(labels.view()), &[1.0; 2], &Default::default())?)?;
/// }
/// ours.merge(&Summary::from_bytes(&theirs.to_bytes()?)?)?;
/// assert_eq!(ours.table("counts")?.int64("cases")?, [2]);
/// assert_eq!(ours.table("pooled")?.float64("mean")?, [4.0]);
/// # Ok::<(), medvox::Error>(())
/// ```
#[derive(Default)]
pub struct Summary(summary::Summary);

impl Summary {
    /// A summary of no cases.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a case. All cases need the same percentiles and number of spatial axes, and the same histogram bins where
    /// they have any. Their channels and labels may differ. A failure changes nothing.
    pub fn add(&mut self, case: &Case) -> Result<()> {
        guard(|| self.0.merge(&case.0))
    }

    /// Adds every case of `other`, as [`Self::add`] would.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        guard(|| self.0.merge(&other.0))
    }

    /// The table "counts", "geometry", "crop", "foreground", "pooled", "labels", "label_geometry" or "histogram", as
    /// `docs/statistics.md` defines them.
    pub fn table(&self, name: &str) -> Result<Table> {
        guard(|| stats::summary::table(Progress::default().stage(), &self.0, name).map(Table::new))
    }

    /// As [`Self::table`], with the progress of `call`.
    pub fn table_with(&self, call: Call, name: &str) -> Result<Table> {
        call.run(|call| stats::summary::table(call.progress.stage(), &self.0, name).map(Table::new))
    }

    /// The stored form, as for [`Case::to_bytes`].
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        guard(|| encode(&self.0, Kind::Summary))
    }

    /// Restores a summary, as [`Case::from_bytes`] does a case.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        guard(|| decode(bytes, Kind::Summary).map(Self))
    }
}

impl fmt::Debug for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Summary").field("cases", &self.0.records.len()).finish_non_exhaustive()
    }
}
