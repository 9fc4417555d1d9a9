//! The options of each operation, and their choices.
// Generated from the `repr(C)` structs in `src/ffi` by `make header`. Do not edit.

use super::choice::Choice;
use super::labels::selection::{Region, Selection};
use super::patches::fill::Fill;

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Statistic {
    /// The mean over the cases.
    #[default]
    Mean = 0,
    /// The middle case, or the mean of the two middle ones.
    Median = 1,
    /// The smallest value.
    Min = 2,
    /// The largest value.
    Max = 3,
}

impl Choice for Statistic {
    const ALL: &[(Self, &str)] =
        &[(Self::Mean, "mean"), (Self::Median, "median"), (Self::Min, "min"), (Self::Max, "max")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum NanPolicy {
    /// NaN voxels are counted in `nan_count`, and left out of every figure.
    #[default]
    Omit = 0,
    /// NaN voxels are counted in `nan_count`, and make every intensity figure of their row NaN.
    Propagate = 1,
}

impl Choice for NanPolicy {
    const ALL: &[(Self, &str)] = &[(Self::Omit, "omit"), (Self::Propagate, "propagate")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Convention {
    /// MONAI's: edge voxels, the larger direction, linear percentiles.
    #[default]
    Monai = 0,
    /// MedPy's: edge voxels, both directions pooled, linear percentiles.
    Medpy = 1,
    /// DeepMind's surface-distance: surface elements, the larger direction, step percentiles.
    Deepmind = 2,
    /// ITK's: whole masks, the larger direction, linear percentiles.
    Itk = 3,
}

impl Choice for Convention {
    const ALL: &[(Self, &str)] =
        &[(Self::Monai, "monai"), (Self::Medpy, "medpy"), (Self::Deepmind, "deepmind"), (Self::Itk, "itk")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Surface {
    /// Voxels with a face neighbour outside the mask or the image.
    Edges = 1,
    /// Voxel corners on the mask's boundary, weighted by area.
    Elements = 2,
    /// Every voxel of the mask.
    Solid = 3,
}

impl Choice for Surface {
    const ALL: &[(Self, &str)] = &[(Self::Edges, "edges"), (Self::Elements, "elements"), (Self::Solid, "solid")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Pooling {
    /// A percentile of each direction, and then the larger.
    Larger = 1,
    /// One percentile of both directions' points together.
    Pooled = 2,
}

impl Choice for Pooling {
    const ALL: &[(Self, &str)] = &[(Self::Larger, "larger"), (Self::Pooled, "pooled")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum PercentileRule {
    /// Interpolate between the two nearest ranks.
    Linear = 1,
    /// Take the first distance whose share of the points reaches the percentile.
    Step = 2,
}

impl Choice for PercentileRule {
    const ALL: &[(Self, &str)] = &[(Self::Linear, "linear"), (Self::Step, "step")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Metric {
    /// The straight line.
    #[default]
    Euclidean = 0,
    /// The sum of the distances along the axes, each in mm.
    Taxicab = 1,
    /// The largest of the distances along the axes, each in mm.
    Chessboard = 2,
}

impl Choice for Metric {
    const ALL: &[(Self, &str)] =
        &[(Self::Euclidean, "euclidean"), (Self::Taxicab, "taxicab"), (Self::Chessboard, "chessboard")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Empty {
    /// Where one mask is empty, distances are infinite.
    #[default]
    Inf = 0,
    /// Where one mask is empty, distances are NaN.
    Nan = 1,
    /// Where one mask is empty, distances are the image's diagonal in the chosen metric.
    Diagonal = 2,
    /// Where one mask is empty, distances are `empty_value`.
    Constant = 3,
}

impl Choice for Empty {
    const ALL: &[(Self, &str)] =
        &[(Self::Inf, "inf"), (Self::Nan, "nan"), (Self::Diagonal, "diagonal"), (Self::Constant, "constant")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum BothEmpty {
    /// Where both masks are empty, every score is NaN, and `aggregate` leaves the row out.
    #[default]
    Nan = 0,
    /// Where both masks are empty, overlap scores are 1 and distances 0, and `aggregate` keeps the row.
    Perfect = 1,
}

impl Choice for BothEmpty {
    const ALL: &[(Self, &str)] = &[(Self::Nan, "nan"), (Self::Perfect, "perfect")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Device {
    /// Run on the GPU that holds any of a call's tensors, else on the CPU.
    #[default]
    Auto = 0,
    /// Run on the CPU. A device tensor is an error.
    Cpu = 1,
    /// Run on the GPU `device_id`. Host tensors are copied there for the call.
    Cuda = 2,
}

impl Choice for Device {
    const ALL: &[(Self, &str)] = &[(Self::Auto, "auto"), (Self::Cpu, "cpu"), (Self::Cuda, "cuda")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Pad {
    /// The fill.
    #[default]
    Constant = 0,
    /// The nearest voxel: `a a | a b c | c c`.
    Edge = 1,
    /// The image repeats: `b c | a b c | a b`.
    Wrap = 2,
    /// A mirror on the last voxel: `c b | a b c | b a`.
    Reflect = 3,
    /// A mirror after the last voxel: `b a | a b c | c b`.
    Symmetric = 4,
    /// The lowest value of each line. Only for padding a whole array on the CPU, as are the modes below.
    Minimum = 5,
    /// The highest value of each line.
    Maximum = 6,
    /// The mean of each line. Integers round half to even.
    Mean = 7,
    /// The median of each line. Integers round half to even.
    Median = 8,
    /// A straight line from the last voxel to the fill. Integers round down.
    LinearRamp = 9,
}

impl Choice for Pad {
    const ALL: &[(Self, &str)] = &[
        (Self::Constant, "constant"),
        (Self::Edge, "edge"),
        (Self::Wrap, "wrap"),
        (Self::Reflect, "reflect"),
        (Self::Symmetric, "symmetric"),
        (Self::Minimum, "minimum"),
        (Self::Maximum, "maximum"),
        (Self::Mean, "mean"),
        (Self::Median, "median"),
        (Self::LinearRamp, "linear_ramp"),
    ];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Border {
    /// The fewest patches that reach the end of the axis. The last may need padding.
    #[default]
    Pad = 0,
    /// Only patches that end inside the axis.
    Drop = 1,
    /// The last patch is moved back to end with the axis. A patch longer than its axis starts at 0 and is padded.
    Shift = 2,
    /// Every patch that starts before the end of the axis, as in MONAI with padding.
    Trailing = 3,
}

impl Choice for Border {
    const ALL: &[(Self, &str)] =
        &[(Self::Pad, "pad"), (Self::Drop, "drop"), (Self::Shift, "shift"), (Self::Trailing, "trailing")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Matching {
    /// One to one, by falling score. Ties go to the lower predicted id, and then the lower id in the reference.
    #[default]
    Greedy = 0,
    /// One to one, with the largest sum of scores.
    Bipartite = 1,
    /// Each lesion takes every predicted object that enters its zone, as in BraTS 2023.
    Zones = 2,
}

impl Choice for Matching {
    const ALL: &[(Self, &str)] = &[(Self::Greedy, "greedy"), (Self::Bipartite, "bipartite"), (Self::Zones, "zones")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum MatchScore {
    /// Overlap over union.
    #[default]
    Iou = 0,
    /// Twice the overlap, over the sum of both sizes.
    Dice = 1,
}

impl Choice for MatchScore {
    const ALL: &[(Self, &str)] = &[(Self::Iou, "iou"), (Self::Dice, "dice")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Score {
    /// The sum over all channels and voxels of the patch, padding included. Integers add up exactly, floats as doubles.
    #[default]
    Sum = 0,
    /// The share of the patch's elements that lie in the image and are not 0. The pad mode and fill play no part.
    Foreground = 1,
}

impl Choice for Score {
    const ALL: &[(Self, &str)] = &[(Self::Sum, "sum"), (Self::Foreground, "foreground")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Order {
    /// Keep the grid's order.
    #[default]
    Grid = 0,
    /// The lowest score first. Ties keep the grid's order, and NaN comes last.
    Lowest = 1,
    /// The highest score first. Ties keep the grid's order, and NaN comes last.
    Highest = 2,
    /// A shuffle that depends on `seed` alone.
    Random = 3,
}

impl Choice for Order {
    const ALL: &[(Self, &str)] =
        &[(Self::Grid, "grid"), (Self::Lowest, "lowest"), (Self::Highest, "highest"), (Self::Random, "random")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Blend {
    /// The mean of the patches that cover a voxel.
    #[default]
    Mean = 0,
    /// Their mean, weighted by a Gaussian round the centre of each.
    Gaussian = 1,
    /// The one whose centre is nearest, in voxels; the earliest of equals.
    Crop = 2,
    /// The Gaussian of MONAI's sliding windows, whose weights are at least 0.001.
    Monai = 3,
    /// The Gaussian of nnU-Net. Its peak is 10, at half the size rounded down. Its weights are rounded to float16, and
    /// those that become 0 take the least of the others.
    Nnunet = 4,
}

impl Choice for Blend {
    const ALL: &[(Self, &str)] = &[
        (Self::Mean, "mean"),
        (Self::Gaussian, "gaussian"),
        (Self::Crop, "crop"),
        (Self::Monai, "monai"),
        (Self::Nnunet, "nnunet"),
    ];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Stitched {
    /// The blend of the patches, as from `medvox_grid_stitch`.
    #[default]
    Values = 0,
    /// The largest channel of that blend, as from `medvox_argmax`. A voxel that no patch covers gets 0.
    Labels = 1,
}

impl Choice for Stitched {
    const ALL: &[(Self, &str)] = &[(Self::Values, "values"), (Self::Labels, "labels")];
}

/// A choice among the options.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::NoUninit)]
#[non_exhaustive]
#[repr(i32)]
pub enum Sliding {
    /// As MONAI: the stride is rounded down, and the last window is moved back to end with the axis.
    #[default]
    Monai = 0,
    /// As nnU-Net: the fewest windows that overlap by at least so much, spread evenly.
    Nnunet = 1,
}

impl Choice for Sliding {
    const ALL: &[(Self, &str)] = &[(Self::Monai, "monai"), (Self::Nnunet, "nnunet")];
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AggregateOptions {
    /// What each score is reduced to.
    pub statistic: Statistic,
    /// Whether to leave rows with one empty mask out of the statistic. They are counted either way.
    pub skip_misses: bool,
}

impl AggregateOptions {
    /// Sets `statistic`.
    #[must_use]
    pub fn statistic(mut self, value: Statistic) -> Self {
        self.statistic = value;
        self
    }

    /// Sets `skip_misses`.
    #[must_use]
    pub fn skip_misses(mut self, value: bool) -> Self {
        self.skip_misses = value;
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CaseStatsOptions {
    /// Each from 0 to 100 adds a column such as `p90`. Default: 0.5, 10, 90, 99.5.
    pub percentiles: Vec<f64>,
    /// A label that gets no row, no components and no part in the foreground.
    pub ignore: Option<i64>,
    /// What NaN voxels do to the figures.
    pub nan: NanPolicy,
    /// Whether to find the connected components of every label, 0 included.
    pub components: bool,
    /// For components, a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
    pub connectivity: i32,
    /// Whether to leave the first spatial axis uncropped, as MONAI does.
    pub keep_first_axis: bool,
    /// The number of bins in each histogram.
    pub histogram_bins: Vec<i64>,
    /// The lowest and the highest edge of each. If absent: -500 and 500.
    pub histogram_ranges: Option<Vec<[f64; 2]>>,
}

impl Default for CaseStatsOptions {
    fn default() -> Self {
        Self {
            percentiles: vec![0.5, 10.0, 90.0, 99.5],
            ignore: Default::default(),
            nan: Default::default(),
            components: Default::default(),
            connectivity: Default::default(),
            keep_first_axis: Default::default(),
            histogram_bins: Default::default(),
            histogram_ranges: Default::default(),
        }
    }
}

impl CaseStatsOptions {
    /// Sets `percentiles`.
    #[must_use]
    pub fn percentiles(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.percentiles = value.into();
        self
    }

    /// Sets `ignore`.
    #[must_use]
    pub fn ignore(mut self, value: i64) -> Self {
        self.ignore = Some(value);
        self
    }

    /// Sets `nan`.
    #[must_use]
    pub fn nan(mut self, value: NanPolicy) -> Self {
        self.nan = value;
        self
    }

    /// Sets `components`.
    #[must_use]
    pub fn components(mut self, value: bool) -> Self {
        self.components = value;
        self
    }

    /// Sets `connectivity`.
    #[must_use]
    pub fn connectivity(mut self, value: i32) -> Self {
        self.connectivity = value;
        self
    }

    /// Sets `keep_first_axis`.
    #[must_use]
    pub fn keep_first_axis(mut self, value: bool) -> Self {
        self.keep_first_axis = value;
        self
    }

    /// Sets `histogram_bins`.
    #[must_use]
    pub fn histogram_bins(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.histogram_bins = value.into();
        self
    }

    /// Sets `histogram_ranges`.
    #[must_use]
    pub fn histogram_ranges(mut self, value: impl Into<Vec<[f64; 2]>>) -> Self {
        self.histogram_ranges = Some(value.into());
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { ignore: self.ignore, ..Selection::default() }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CleanUpOptions {
    /// A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26, but for holes 4 or 6.
    pub connectivity: i32,
    /// The labels that are cleaned. If absent: every label.
    pub labels: Option<Vec<i64>>,
}

impl CleanUpOptions {
    /// Sets `connectivity`.
    #[must_use]
    pub fn connectivity(mut self, value: i32) -> Self {
        self.connectivity = value;
        self
    }

    /// Sets `labels`.
    #[must_use]
    pub fn labels(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.labels = Some(value.into());
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { ids: self.labels.as_deref(), ..Selection::default() }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompareOptions {
    /// It supplies `surface`, `pooling` and `percentile_rule` where those are not set.
    pub convention: Convention,
    /// Which points stand for a mask.
    pub surface: Option<Surface>,
    /// How the two directions make one percentile.
    pub pooling: Option<Pooling>,
    /// Which distance a percentile is.
    pub percentile_rule: Option<PercentileRule>,
    /// How a distance is measured.
    pub metric: Metric,
    /// The distances of a row in which one mask is empty.
    pub empty: Empty,
    /// Those distances, if `empty` asks for a constant.
    pub empty_value: f64,
    /// The rows, in order; 0 may be one. If absent: each non-zero label of either map, ascending, or each channel.
    pub labels: Option<Vec<i64>>,
    /// Each row is then the union of a region's labels, and its `label` is the region's position, from 0. If absent: no
    /// regions.
    pub regions: Option<Vec<Region>>,
    /// Each from 0 to 100 adds a column such as `hd95`. Default: 95.
    pub percentiles: Vec<f64>,
    /// For surface Dice, in mm: none, one for all rows, or one for each chosen row or entry of `tolerance_labels`.
    pub tolerances: Vec<f64>,
    /// The row's `label` for each tolerance. If absent: they go by position.
    pub tolerance_labels: Option<Vec<i64>>,
    /// Voxels where the reference holds this label (or has this channel set) are cleared in both maps.
    pub ignore: Option<i64>,
    /// Whether a channel axis precedes the spatial ones. A channel's mask is its non-zero voxels, and its number stands
    /// for a label. Channels may overlap.
    pub channels: bool,
    /// Whether the first axis counts separate cases. The table then starts with the column `item`.
    pub batch: bool,
    /// Whether `spacing` holds `spatial_axes` values for each item of the batch in turn.
    pub spacing_per_item: bool,
    /// The scores of a row in which both masks are empty.
    pub both_empty: BothEmpty,
    /// More labels or channels that are treated as `ignore` is.
    pub ignore_labels: Vec<i64>,
}

impl Default for CompareOptions {
    fn default() -> Self {
        Self {
            convention: Default::default(),
            surface: Default::default(),
            pooling: Default::default(),
            percentile_rule: Default::default(),
            metric: Default::default(),
            empty: Default::default(),
            empty_value: Default::default(),
            labels: Default::default(),
            regions: Default::default(),
            percentiles: vec![95.0],
            tolerances: Default::default(),
            tolerance_labels: Default::default(),
            ignore: Default::default(),
            channels: Default::default(),
            batch: Default::default(),
            spacing_per_item: Default::default(),
            both_empty: Default::default(),
            ignore_labels: Default::default(),
        }
    }
}

impl CompareOptions {
    /// Sets `convention`.
    #[must_use]
    pub fn convention(mut self, value: Convention) -> Self {
        self.convention = value;
        self
    }

    /// Sets `surface`.
    #[must_use]
    pub fn surface(mut self, value: Surface) -> Self {
        self.surface = Some(value);
        self
    }

    /// Sets `pooling`.
    #[must_use]
    pub fn pooling(mut self, value: Pooling) -> Self {
        self.pooling = Some(value);
        self
    }

    /// Sets `percentile_rule`.
    #[must_use]
    pub fn percentile_rule(mut self, value: PercentileRule) -> Self {
        self.percentile_rule = Some(value);
        self
    }

    /// Sets `metric`.
    #[must_use]
    pub fn metric(mut self, value: Metric) -> Self {
        self.metric = value;
        self
    }

    /// Sets `empty`.
    #[must_use]
    pub fn empty(mut self, value: Empty) -> Self {
        self.empty = value;
        self
    }

    /// Sets `empty_value`.
    #[must_use]
    pub fn empty_value(mut self, value: f64) -> Self {
        self.empty_value = value;
        self
    }

    /// Sets `labels`.
    #[must_use]
    pub fn labels(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.labels = Some(value.into());
        self
    }

    /// Sets `regions`.
    #[must_use]
    pub fn regions(mut self, value: impl Into<Vec<Region>>) -> Self {
        self.regions = Some(value.into());
        self
    }

    /// Sets `percentiles`.
    #[must_use]
    pub fn percentiles(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.percentiles = value.into();
        self
    }

    /// Sets `tolerances`.
    #[must_use]
    pub fn tolerances(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.tolerances = value.into();
        self
    }

    /// Sets `tolerance_labels`.
    #[must_use]
    pub fn tolerance_labels(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.tolerance_labels = Some(value.into());
        self
    }

    /// Sets `ignore`.
    #[must_use]
    pub fn ignore(mut self, value: i64) -> Self {
        self.ignore = Some(value);
        self
    }

    /// Sets `channels`.
    #[must_use]
    pub fn channels(mut self, value: bool) -> Self {
        self.channels = value;
        self
    }

    /// Sets `batch`.
    #[must_use]
    pub fn batch(mut self, value: bool) -> Self {
        self.batch = value;
        self
    }

    /// Sets `spacing_per_item`.
    #[must_use]
    pub fn spacing_per_item(mut self, value: bool) -> Self {
        self.spacing_per_item = value;
        self
    }

    /// Sets `both_empty`.
    #[must_use]
    pub fn both_empty(mut self, value: BothEmpty) -> Self {
        self.both_empty = value;
        self
    }

    /// Sets `ignore_labels`.
    #[must_use]
    pub fn ignore_labels(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.ignore_labels = value.into();
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection {
            ids: self.labels.as_deref(),
            regions: self.regions.as_deref(),
            ignore: self.ignore,
            ignore_labels: &self.ignore_labels,
        }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ComponentsOptions {
    /// A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
    pub connectivity: i32,
    /// Whether to give label 0 components too.
    pub background: bool,
    /// A label whose voxels belong to no component.
    pub ignore: Option<i64>,
}

impl ComponentsOptions {
    /// Sets `connectivity`.
    #[must_use]
    pub fn connectivity(mut self, value: i32) -> Self {
        self.connectivity = value;
        self
    }

    /// Sets `background`.
    #[must_use]
    pub fn background(mut self, value: bool) -> Self {
        self.background = value;
        self
    }

    /// Sets `ignore`.
    #[must_use]
    pub fn ignore(mut self, value: i64) -> Self {
        self.ignore = Some(value);
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { ignore: self.ignore, ..Selection::default() }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ContextOptions {
    /// Where calls run.
    pub device: Device,
    /// The GPU's number, if `device` asks for one.
    pub device_id: i32,
    /// CPU threads for a call, the calling one included. 0: every core that the process may use.
    pub threads: usize,
    /// The most device memory that the context may hold. 0: no cap.
    pub max_device_bytes: usize,
}

impl ContextOptions {
    /// Sets `device`.
    #[must_use]
    pub fn device(mut self, value: Device) -> Self {
        self.device = value;
        self
    }

    /// Sets `device_id`.
    #[must_use]
    pub fn device_id(mut self, value: i32) -> Self {
        self.device_id = value;
        self
    }

    /// Sets `threads`.
    #[must_use]
    pub fn threads(mut self, value: usize) -> Self {
        self.threads = value;
        self
    }

    /// Sets `max_device_bytes`.
    #[must_use]
    pub fn max_device_bytes(mut self, value: usize) -> Self {
        self.max_device_bytes = value;
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DistanceTransformOptions {
    /// How a distance is measured.
    pub metric: Metric,
    /// Whether to measure to the nearest voxel of the mask, rather than to the nearest outside it.
    pub to_mask: bool,
    /// The label whose voxels are the mask. Without one, it is every voxel that is not 0.
    pub label: Option<i64>,
}

impl DistanceTransformOptions {
    /// Sets `metric`.
    #[must_use]
    pub fn metric(mut self, value: Metric) -> Self {
        self.metric = value;
        self
    }

    /// Sets `to_mask`.
    #[must_use]
    pub fn to_mask(mut self, value: bool) -> Self {
        self.to_mask = value;
        self
    }

    /// Sets `label`.
    #[must_use]
    pub fn label(mut self, value: i64) -> Self {
        self.label = Some(value);
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { ids: self.label.as_ref().map(std::slice::from_ref), ..Selection::default() }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExtractOptions {
    /// What lies outside the image: any mode that does not compute its values.
    pub pad: Pad,
    /// Makes `patches` a batch: as many as it holds, from this index of the grid.
    pub first: Option<usize>,
    /// For constant padding and for fillers. It is not clipped or scaled.
    pub fill: Fill,
    /// Whether to let the patches have another type than the image.
    pub convert: bool,
    /// The lowest and highest value that a voxel keeps: none, one pair, or one for each channel.
    pub clip: Vec<[f64; 2]>,
    /// What is subtracted after that: nothing, one value, or one for each channel.
    pub subtract: Vec<f64>,
    /// What the rest is divided by: nothing, one value, or one for each channel.
    pub divide: Vec<f64>,
}

impl ExtractOptions {
    /// Sets `pad`.
    #[must_use]
    pub fn pad(mut self, value: Pad) -> Self {
        self.pad = value;
        self
    }

    /// Sets `first`.
    #[must_use]
    pub fn first(mut self, value: usize) -> Self {
        self.first = Some(value);
        self
    }

    /// Sets `fill`.
    #[must_use]
    pub fn fill(mut self, value: impl Into<Fill>) -> Self {
        self.fill = value.into();
        self
    }

    /// Sets `convert`.
    #[must_use]
    pub fn convert(mut self, value: bool) -> Self {
        self.convert = value;
        self
    }

    /// Sets `clip`.
    #[must_use]
    pub fn clip(mut self, value: impl Into<Vec<[f64; 2]>>) -> Self {
        self.clip = value.into();
        self
    }

    /// Sets `subtract`.
    #[must_use]
    pub fn subtract(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.subtract = value.into();
        self
    }

    /// Sets `divide`.
    #[must_use]
    pub fn divide(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.divide = value.into();
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GridOptions {
    /// How the patches meet the end of each axis.
    pub border: Border,
    /// One for each spatial axis. From one start to the next, at least 1. If absent: the patch's size less the overlap.
    pub stride: Option<Vec<i64>>,
    /// One for each spatial axis. In place of `stride`, which becomes `size * (1 - overlap_fraction)`, rounded half to
    /// even, less `overlap_voxels`. A share below 1 leaves a stride of at least 1, as does a patch of one voxel.
    pub overlap_fraction: Option<Vec<f64>>,
    /// One for each spatial axis. See `overlap_fraction`. A negative overlap leaves gaps.
    pub overlap_voxels: Option<Vec<i64>>,
    /// One for each spatial axis. The first start, which may be negative. If absent: 0.
    pub offset: Option<Vec<i64>>,
    /// One for each spatial axis. If given, each offset is drawn from `offset` to this, both included.
    pub max_offset: Option<Vec<i64>>,
    /// For `max_offset`. A seed gives the same draws on every platform and in every version.
    pub seed: u64,
}

impl GridOptions {
    /// Sets `border`.
    #[must_use]
    pub fn border(mut self, value: Border) -> Self {
        self.border = value;
        self
    }

    /// Sets `stride`.
    #[must_use]
    pub fn stride(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.stride = Some(value.into());
        self
    }

    /// Sets `overlap_fraction`.
    #[must_use]
    pub fn overlap_fraction(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.overlap_fraction = Some(value.into());
        self
    }

    /// Sets `overlap_voxels`.
    #[must_use]
    pub fn overlap_voxels(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.overlap_voxels = Some(value.into());
        self
    }

    /// Sets `offset`.
    #[must_use]
    pub fn offset(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.offset = Some(value.into());
        self
    }

    /// Sets `max_offset`.
    #[must_use]
    pub fn max_offset(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.max_offset = Some(value.into());
        self
    }

    /// Sets `seed`.
    #[must_use]
    pub fn seed(mut self, value: u64) -> Self {
        self.seed = value;
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LabelShapesOptions {
    /// The rows, in order, whether the map holds them or not. If absent: each label that it holds, but 0.
    pub labels: Option<Vec<i64>>,
    /// Each row is then the union of a region's labels, and its `label` is the region's position, from 0. If absent: no
    /// regions.
    pub regions: Option<Vec<Region>>,
    /// Whether to give a row to each connected component, in place of each label or region.
    pub components: bool,
    /// For components, a voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
    pub connectivity: i32,
    /// Whether to add the column `diameter`.
    pub diameter: bool,
    /// Adds the column `slice_diameter`, for the slices across this axis of a 3D map.
    pub slice_axis: Option<i32>,
}

impl LabelShapesOptions {
    /// Sets `labels`.
    #[must_use]
    pub fn labels(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.labels = Some(value.into());
        self
    }

    /// Sets `regions`.
    #[must_use]
    pub fn regions(mut self, value: impl Into<Vec<Region>>) -> Self {
        self.regions = Some(value.into());
        self
    }

    /// Sets `components`.
    #[must_use]
    pub fn components(mut self, value: bool) -> Self {
        self.components = value;
        self
    }

    /// Sets `connectivity`.
    #[must_use]
    pub fn connectivity(mut self, value: i32) -> Self {
        self.connectivity = value;
        self
    }

    /// Sets `diameter`.
    #[must_use]
    pub fn diameter(mut self, value: bool) -> Self {
        self.diameter = value;
        self
    }

    /// Sets `slice_axis`.
    #[must_use]
    pub fn slice_axis(mut self, value: i32) -> Self {
        self.slice_axis = Some(value);
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { ids: self.labels.as_deref(), regions: self.regions.as_deref(), ..Selection::default() }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LabelStatsOptions {
    /// Each from 0 to 100 adds a column such as `p90`. Default: 0.5, 10, 90, 99.5.
    pub percentiles: Vec<f64>,
    /// A label whose voxels count for nothing. It gets no row, unless `labels` asks for one.
    pub ignore: Option<i64>,
    /// What NaN voxels do to the figures.
    pub nan: NanPolicy,
    /// The rows, in order, whether the map holds them or not. If absent: each label that it holds.
    pub labels: Option<Vec<i64>>,
    /// Each row is then the union of a region's labels, and its `label` is the region's position, from 0. If absent: no
    /// regions.
    pub regions: Option<Vec<Region>>,
}

impl Default for LabelStatsOptions {
    fn default() -> Self {
        Self {
            percentiles: vec![0.5, 10.0, 90.0, 99.5],
            ignore: Default::default(),
            nan: Default::default(),
            labels: Default::default(),
            regions: Default::default(),
        }
    }
}

impl LabelStatsOptions {
    /// Sets `percentiles`.
    #[must_use]
    pub fn percentiles(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.percentiles = value.into();
        self
    }

    /// Sets `ignore`.
    #[must_use]
    pub fn ignore(mut self, value: i64) -> Self {
        self.ignore = Some(value);
        self
    }

    /// Sets `nan`.
    #[must_use]
    pub fn nan(mut self, value: NanPolicy) -> Self {
        self.nan = value;
        self
    }

    /// Sets `labels`.
    #[must_use]
    pub fn labels(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.labels = Some(value.into());
        self
    }

    /// Sets `regions`.
    #[must_use]
    pub fn regions(mut self, value: impl Into<Vec<Region>>) -> Self {
        self.regions = Some(value.into());
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection {
            ignore: self.ignore,
            ids: self.labels.as_deref(),
            regions: self.regions.as_deref(),
            ..Selection::default()
        }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LesionOptions {
    /// Whether each id is a lesion already. Otherwise the lesions are the components of each label or region.
    pub instances: bool,
    /// A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. 0 means 8 or 26.
    pub connectivity: i32,
    /// How predicted objects are paired with lesions.
    pub matching: Matching,
    /// What a one-to-one matching goes by.
    pub score: MatchScore,
    /// The least score of such a pair, from 0 to 1, and 0.5 if it is not given.
    pub threshold: Option<f64>,
    /// For matching by zones, how often the reference grows by its 18 neighbours. Each component of that is a zone.
    pub dilation: i32,
    /// Lesions of the reference of at most this volume, in cubic mm, count for nothing. Nor do their predictions.
    pub min_volume: f64,
}

impl LesionOptions {
    /// Sets `instances`.
    #[must_use]
    pub fn instances(mut self, value: bool) -> Self {
        self.instances = value;
        self
    }

    /// Sets `connectivity`.
    #[must_use]
    pub fn connectivity(mut self, value: i32) -> Self {
        self.connectivity = value;
        self
    }

    /// Sets `matching`.
    #[must_use]
    pub fn matching(mut self, value: Matching) -> Self {
        self.matching = value;
        self
    }

    /// Sets `score`.
    #[must_use]
    pub fn score(mut self, value: MatchScore) -> Self {
        self.score = value;
        self
    }

    /// Sets `threshold`.
    #[must_use]
    pub fn threshold(mut self, value: f64) -> Self {
        self.threshold = Some(value);
        self
    }

    /// Sets `dilation`.
    #[must_use]
    pub fn dilation(mut self, value: i32) -> Self {
        self.dilation = value;
        self
    }

    /// Sets `min_volume`.
    #[must_use]
    pub fn min_volume(mut self, value: f64) -> Self {
        self.min_volume = value;
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MorphologicalHausdorffOptions {
    /// The share of each mask's uncovered voxels to reach, above 0 and at most 1. Default: 1.
    pub percent: f64,
    /// The label whose voxels are the masks. Without one, they are every voxel that is not 0.
    pub label: Option<i64>,
}

impl Default for MorphologicalHausdorffOptions {
    fn default() -> Self {
        Self { percent: 1.0, label: Default::default() }
    }
}

impl MorphologicalHausdorffOptions {
    /// Sets `percent`.
    #[must_use]
    pub fn percent(mut self, value: f64) -> Self {
        self.percent = value;
        self
    }

    /// Sets `label`.
    #[must_use]
    pub fn label(mut self, value: i64) -> Self {
        self.label = Some(value);
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { ids: self.label.as_ref().map(std::slice::from_ref), ..Selection::default() }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct OverlapsOptions {
    /// Voxels where the reference holds one of these labels are not counted.
    pub ignore: Vec<i64>,
}

impl OverlapsOptions {
    /// Sets `ignore`.
    #[must_use]
    pub fn ignore(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.ignore = value.into();
        self
    }

    pub(crate) fn selection(&self) -> Selection<'_> {
        Selection { ignore_labels: &self.ignore, ..Selection::default() }
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PadOptions {
    /// What lies outside the image.
    pub pad: Pad,
    /// For constant padding, and the end of a ramp. A float type rounds it. It is an error if that overflows, or if an
    /// integer type cannot hold it exactly.
    pub fill: Fill,
}

impl PadOptions {
    /// Sets `pad`.
    #[must_use]
    pub fn pad(mut self, value: Pad) -> Self {
        self.pad = value;
        self
    }

    /// Sets `fill`.
    #[must_use]
    pub fn fill(mut self, value: impl Into<Fill>) -> Self {
        self.fill = value.into();
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SampleOptions {
    /// The weight of each of `weight_labels`; any other label is never drawn. If absent: there are two classes of equal
    /// weight, 0 and not 0.
    pub weights: Option<Vec<f64>>,
    /// The labels that have `weights`. If absent: there are no weights.
    pub weight_labels: Option<Vec<i64>>,
    /// A seed gives the same draws on every platform, on both back ends and in every version.
    pub seed: u64,
}

impl SampleOptions {
    /// Sets `weights`.
    #[must_use]
    pub fn weights(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.weights = Some(value.into());
        self
    }

    /// Sets `weight_labels`.
    #[must_use]
    pub fn weight_labels(mut self, value: impl Into<Vec<i64>>) -> Self {
        self.weight_labels = Some(value.into());
        self
    }

    /// Sets `seed`.
    #[must_use]
    pub fn seed(mut self, value: u64) -> Self {
        self.seed = value;
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// What is measured of each patch.
    pub score: Score,
    /// What lies outside the image: any mode that does not compute its values.
    pub pad: Pad,
    /// For constant padding and for fillers.
    pub fill: Fill,
}

impl ScoreOptions {
    /// Sets `score`.
    #[must_use]
    pub fn score(mut self, value: Score) -> Self {
        self.score = value;
        self
    }

    /// Sets `pad`.
    #[must_use]
    pub fn pad(mut self, value: Pad) -> Self {
        self.pad = value;
        self
    }

    /// Sets `fill`.
    #[must_use]
    pub fn fill(mut self, value: impl Into<Fill>) -> Self {
        self.fill = value.into();
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SelectOptions {
    /// Keeps only the scores that are strictly under this.
    pub below: Option<f64>,
    /// Keeps only the scores that are strictly over this.
    pub above: Option<f64>,
    /// The order of the patches that are kept.
    pub order: Order,
    /// Keeps only so many, the first in that order.
    pub count: Option<usize>,
    /// Whether to append fillers until there are `count` patches.
    pub fill_up: bool,
    /// For the random order. A seed gives the same draws on every platform and in every version.
    pub seed: u64,
}

impl SelectOptions {
    /// Sets `below`.
    #[must_use]
    pub fn below(mut self, value: f64) -> Self {
        self.below = Some(value);
        self
    }

    /// Sets `above`.
    #[must_use]
    pub fn above(mut self, value: f64) -> Self {
        self.above = Some(value);
        self
    }

    /// Sets `order`.
    #[must_use]
    pub fn order(mut self, value: Order) -> Self {
        self.order = value;
        self
    }

    /// Sets `count`.
    #[must_use]
    pub fn count(mut self, value: usize) -> Self {
        self.count = Some(value);
        self
    }

    /// Sets `fill_up`.
    #[must_use]
    pub fn fill_up(mut self, value: bool) -> Self {
        self.fill_up = value;
        self
    }

    /// Sets `seed`.
    #[must_use]
    pub fn seed(mut self, value: u64) -> Self {
        self.seed = value;
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StitchOptions {
    /// How the patches that cover a voxel make its value.
    pub blend: Blend,
    /// Makes `patches` a batch: as many as it holds, from this index of the grid.
    pub first: Option<usize>,
    /// The Gaussian's sigma, as a share of the patch's size on each axis. Default: 0.125.
    pub sigma: f64,
    /// For voxels that no patch covers.
    pub fill: Fill,
}

impl Default for StitchOptions {
    fn default() -> Self {
        Self { blend: Default::default(), first: Default::default(), sigma: 0.125, fill: Default::default() }
    }
}

impl StitchOptions {
    /// Sets `blend`.
    #[must_use]
    pub fn blend(mut self, value: Blend) -> Self {
        self.blend = value;
        self
    }

    /// Sets `first`.
    #[must_use]
    pub fn first(mut self, value: usize) -> Self {
        self.first = Some(value);
        self
    }

    /// Sets `sigma`.
    #[must_use]
    pub fn sigma(mut self, value: f64) -> Self {
        self.sigma = value;
        self
    }

    /// Sets `fill`.
    #[must_use]
    pub fn fill(mut self, value: impl Into<Fill>) -> Self {
        self.fill = value.into();
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StitcherOptions {
    /// How the patches that cover a voxel make its value.
    pub blend: Blend,
    /// What is made of them.
    pub output: Stitched,
    /// The Gaussian's sigma, as a share of the patch's size on each axis. Default: 0.125.
    pub sigma: f64,
    /// The value of voxels that no patch covers.
    pub fill: Fill,
}

impl Default for StitcherOptions {
    fn default() -> Self {
        Self { blend: Default::default(), output: Default::default(), sigma: 0.125, fill: Default::default() }
    }
}

impl StitcherOptions {
    /// Sets `blend`.
    #[must_use]
    pub fn blend(mut self, value: Blend) -> Self {
        self.blend = value;
        self
    }

    /// Sets `output`.
    #[must_use]
    pub fn output(mut self, value: Stitched) -> Self {
        self.output = value;
        self
    }

    /// Sets `sigma`.
    #[must_use]
    pub fn sigma(mut self, value: f64) -> Self {
        self.sigma = value;
        self
    }

    /// Sets `fill`.
    #[must_use]
    pub fn fill(mut self, value: impl Into<Fill>) -> Self {
        self.fill = value.into();
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WindowsOptions {
    /// Whose windows they are.
    pub convention: Sliding,
    /// One for each spatial axis. The share of a window that the next has too, from 0 to below 1. If absent: 0.5.
    pub overlap: Option<Vec<f64>>,
}

impl WindowsOptions {
    /// Sets `convention`.
    #[must_use]
    pub fn convention(mut self, value: Sliding) -> Self {
        self.convention = value;
        self
    }

    /// Sets `overlap`.
    #[must_use]
    pub fn overlap(mut self, value: impl Into<Vec<f64>>) -> Self {
        self.overlap = Some(value.into());
        self
    }
}

/// Start from `default()`, and set fields or chain the methods of the same names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteBackOptions {
    /// Makes `patches` a batch: as many as it holds, from this index of the grid.
    pub first: Option<usize>,
}

impl WriteBackOptions {
    /// Sets `first`.
    #[must_use]
    pub fn first(mut self, value: usize) -> Self {
        self.first = Some(value);
        self
    }
}
