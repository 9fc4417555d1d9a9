//! How many voxels each pair of labels shares.

use bytemuck::{Pod, Zeroable};

use crate::model::sort::sort_by;
use crate::model::{Result, Stage};

/// The voxels that hold `labels[0]` in one map and `labels[1]` in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Overlap {
    pub labels: [i64; 2],
    pub count: u64,
}

/// Each pair that has voxels once, ascending, with the sum of its counts.
pub fn merged(stage: Stage, mut overlaps: Vec<Overlap>) -> Result<Vec<Overlap>> {
    overlaps.retain(|overlap| overlap.count > 0);
    sort_by(stage, &mut overlaps, |a, b| a.labels.cmp(&b.labels))?;
    overlaps.dedup_by(|later, earlier| {
        let is_same = later.labels == earlier.labels;
        earlier.count += if is_same { later.count } else { 0 };
        is_same
    });
    Ok(overlaps)
}
