//! The choice of metric.

use crate::ffi::args;
use crate::model::Result;
use crate::model::distances::metric::Metric;

/// The straight line.
pub const MEDVOX_METRIC_EUCLIDEAN: i32 = 0;
/// The sum of the distances along the axes, each in mm.
pub const MEDVOX_METRIC_TAXICAB: i32 = 1;
/// The largest of the distances along the axes, each in mm.
pub const MEDVOX_METRIC_CHESSBOARD: i32 = 2;

pub fn parse(metric: i32) -> Result<Metric> {
    let metrics = [
        (MEDVOX_METRIC_EUCLIDEAN, Metric::Euclidean),
        (MEDVOX_METRIC_TAXICAB, Metric::Taxicab),
        (MEDVOX_METRIC_CHESSBOARD, Metric::Chessboard),
    ];
    args::choice("metric", metric, &metrics)
}
