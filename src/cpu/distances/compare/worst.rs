//! The point at which a direction reaches its Hausdorff distance.

use crate::model::distances::compare::Index;

/// The first point in C order among the farthest.
#[derive(Clone, Copy)]
pub struct Worst {
    pub distance: f64,
    pub index: Index,
}

impl Default for Worst {
    fn default() -> Self {
        Self { distance: f64::NEG_INFINITY, index: [0; 3] }
    }
}

impl Worst {
    #[inline(always)]
    pub fn beats(&self, other: &Self) -> bool {
        self.distance > other.distance || (self.distance == other.distance && self.index < other.index)
    }

    #[inline(always)]
    pub fn offer(&mut self, distance: f64, index: Index) {
        if (Self { distance, index }).beats(self) {
            *self = Self { distance, index };
        }
    }
}
