//! The three ways to measure the distance between two voxels.

pub use crate::model::options::Metric;

impl Metric {
    /// A number that orders offsets as their distance does. `offset` is in mm, in the caller's axis order: the order of
    /// the additions is fixed, so that every layout and back end gets the same bits.
    #[inline(always)]
    pub(crate) fn key(self, [a, b, c]: [f64; 3]) -> f64 {
        match self {
            Self::Euclidean => a * a + b * b + c * c,
            Self::Taxicab => a.abs() + b.abs() + c.abs(),
            Self::Chessboard => a.abs().max(b.abs()).max(c.abs()),
        }
    }

    /// The distance that a [`Self::key`] stands for.
    #[inline(always)]
    pub(crate) fn finish(self, key: f64) -> f64 {
        if self == Self::Euclidean { key.sqrt() } else { key }
    }

    /// The length of an offset in voxels of size `steps`.
    #[inline(always)]
    pub(crate) fn distance(self, offset: [f64; 3], steps: [f64; 3]) -> f64 {
        self.finish(self.key([offset[0] * steps[0], offset[1] * steps[1], offset[2] * steps[2]]))
    }
}
