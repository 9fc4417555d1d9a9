//! What a back end is asked when two segmentations are compared, and what it answers.
//!
//! A mask is reduced to points. Each point has a whole-number weight, and its distance to the nearest target point of
//! the other mask. Wherever two values stand side by side, index 0 is the prediction's and 1 the reference's.

pub mod convention;
pub mod elements;
pub mod offsets;

pub use convention::Convention;

pub use crate::model::labels::selection::Row;
pub use crate::model::options::{PercentileRule, Pooling, Surface};

use super::metric::Metric;
use crate::model::{Spacing, View};

/// The longest axis. Coordinates, and the points half-way between them, are then exact in `f32`.
pub const LONGEST_AXIS: usize = 1 << 22;

#[derive(Clone, Debug)]
pub enum Tolerances {
    All(Option<f64>),
    /// By row id, ascending. Other rows have none.
    Each(Vec<(i64, f64)>),
}

impl Tolerances {
    pub fn of(&self, id: i64) -> Option<f64> {
        match self {
            Self::All(tolerance) => *tolerance,
            Self::Each(list) => list.binary_search_by_key(&id, |entry| entry.0).ok().map(|found| list[found].1),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// Of one shape: channels, then three spatial axes. No axis is empty. In 2D the first spatial axis has length 1.
    pub maps: [View<'a>; 2],
    /// Whether a source is a channel, which holds its non-zero voxels, or a label value in the only channel. Either
    /// way a value that is no whole number is an error.
    pub channels: bool,
    /// `None`: a row for each non-zero label that either map holds outside `ignore`, ascending. Never so with channels.
    pub rows: Option<&'a [Row]>,
    /// The sources of the reference whose voxels belong to no mask of either map, ascending.
    pub ignore: &'a [i64],
    pub spacing: Spacing,
    pub metric: Metric,
    pub convention: Convention,
    /// The weight of a surface element by its code. Other kinds of point weigh 1.
    pub weights: &'a elements::Weights,
    pub percentiles: &'a [f64],
    pub tolerances: &'a Tolerances,
    /// Whether to fill [`Directed::points`].
    pub keep_points: bool,
}

impl Request<'_> {
    /// The limit of a row that has no tolerance: no distance is within it.
    pub const NO_LIMIT: f64 = -1.0;

    /// The ranks whose distances the percentiles need, among sorted points that take up `weight` ranks each. Two for
    /// each percentile, in no order and perhaps equal. `total` is the points' weight, at least 1.
    pub fn ranks(&self, total: u64) -> impl Iterator<Item = u64> {
        self.percentiles.iter().flat_map(move |&q| {
            let position = self.convention.rule.position(q, total);
            [position.low, position.high]
        })
    }

    /// The largest distance that counts as within the row's tolerance.
    pub fn limit(&self, id: i64) -> f64 {
        self.tolerances.of(id).map_or(Self::NO_LIMIT, |tolerance| self.convention.limit(tolerance))
    }
}

/// An index along the three spatial axes, in the caller's order. The derived order is C order.
pub type Index = [u32; 3];

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub index: Index,
    pub weight: u64,
    pub distance: f64,
}

/// The distances from one mask's points to the other mask.
#[derive(Clone, Debug, Default)]
pub struct Directed {
    /// The points' total weight.
    pub weight: u64,
    /// Of distance times weight.
    pub sum: f64,
    /// The weight of the points no farther than [`Request::limit`].
    pub within: u64,
    pub max: f64,
    /// The first point in C order at the distance `max`.
    pub worst: Index,
    /// The first target point in C order that is nearest to `worst`; `worst` itself where `max` is 0.
    pub partner: Index,
    /// The distances at [`Request::ranks`] of `weight`.
    pub ranked: Vec<f64>,
    /// Every point, in any order.
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, Default)]
pub struct Measured {
    pub id: i64,
    pub voxels: [u64; 2],
    /// For each mask and each of the caller's axes, the sum of its voxels' indices.
    pub index_sums: [[u64; 3]; 2],
    /// The voxels in both masks.
    pub overlap: u64,
    /// `None` where either mask is empty.
    pub directed: Option<[Directed; 2]>,
    /// With [`Pooling::Pooled`], the distances at [`Request::ranks`] among the points of both directions.
    pub pooled: Vec<f64>,
}

impl Measured {
    /// A row that neither map has.
    pub fn absent(id: i64) -> Self {
        Self { id, ..Self::default() }
    }

    /// The mean index of one mask's voxels.
    pub fn centroid(&self, side: usize) -> [f64; 3] {
        self.index_sums[side].map(|sum| sum as f64 / self.voxels[side] as f64)
    }
}
