//! A spacing as a slice, whose length states the number of spatial axes.

use crate::ensure;
use crate::model::{Result, Spacing};

pub(super) fn spacing_of(steps: &[f64]) -> Result<Spacing> {
    let axes = steps.len();
    ensure!(matches!(axes, 2 | 3), Shape, "spacing has {axes} values, but needs one for each of 2 or 3 spatial axes");
    Spacing::new(axes, Some(steps))
}
