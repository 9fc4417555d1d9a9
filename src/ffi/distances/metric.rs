//! The choice of metric.

/// The straight line.
pub const MEDVOX_METRIC_EUCLIDEAN: i32 = 0;
/// The sum of the distances along the axes, each in mm.
pub const MEDVOX_METRIC_TAXICAB: i32 = 1;
/// The largest of the distances along the axes, each in mm.
pub const MEDVOX_METRIC_CHESSBOARD: i32 = 2;
