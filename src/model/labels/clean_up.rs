//! Cleaning a label map. Each rule gives some components another label; a back end finds them and rewrites them.

use bytemuck::{Pod, Zeroable};

use super::components::{Component, Connectivity};
use crate::model::patches::fill::Fill;
use crate::model::sort::sort_by;
use crate::model::{DType, Result, Stage, alloc};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// So many of each label.
    KeepLargest(usize),
    RemoveSmall {
        min_volume: f64,
        voxel_volume: f64,
    },
    FillHoles,
}

pub struct CleanUp<'a> {
    pub rule: Rule,
    pub connectivity: Connectivity,
    /// The labels that are cleaned, ascending. `None` for all.
    pub labels: Option<&'a [i64]>,
    /// Of the map as the caller has it, with 2 or 3 axes.
    pub shape: &'a [usize],
    pub dtype: DType,
}

/// The least and the greatest label but 0 that a component touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Touched {
    pub least: i64,
    pub most: i64,
}

impl Touched {
    pub const NOTHING: Self = Self { least: i64::MAX, most: i64::MIN };

    pub fn add(&mut self, label: i64) {
        *self = Self { least: self.least.min(label), most: self.most.max(label) };
    }
}

/// What becomes of a component's voxels.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Fate {
    /// 1 if they are rewritten.
    pub changes: u64,
    /// An element of the map's type, in the low bits.
    pub bits: u64,
}

impl Fate {
    const STAYS: Self = Self { changes: 0, bits: 0 };
    const REMOVED: Self = Self { changes: 1, bits: 0 };
}

impl CleanUp<'_> {
    pub fn is_hole(&self, component: &Component) -> bool {
        component.label == 0 && !component.is_at_border(self.shape)
    }

    fn cleans(&self, label: i64) -> bool {
        self.labels.is_none_or(|labels| labels.binary_search(&label).is_ok())
    }

    /// One for each of `components`, which are in the order of their first voxels. `touched` is asked only if holes are
    /// filled. It gives an entry for each component, which is `NOTHING` for all but the holes.
    pub fn fates(
        &self,
        stage: Stage,
        components: &[Component],
        touched: impl FnOnce() -> Result<Vec<Touched>>,
    ) -> Result<Vec<Fate>> {
        let mut fates = alloc::filled(components.len(), Fate::STAYS)?;
        let cleaned = (0..components.len()).filter(|&place| self.cleans(components[place].label));
        match self.rule {
            Rule::KeepLargest(count) => {
                let key = |place: usize| (components[place].label, std::cmp::Reverse(components[place].count), place);
                let mut keys = stage.part(0.0, 0.0).collect(components.len(), cleaned.map(key))?;
                sort_by(stage, &mut keys, Ord::cmp)?;
                for of_label in keys.chunk_by(|a, b| a.0 == b.0) {
                    of_label.iter().skip(count).for_each(|key| fates[key.2] = Fate::REMOVED);
                }
            }
            Rule::RemoveSmall { min_volume, voxel_volume } => {
                let small = cleaned.filter(|&place| components[place].count as f64 * voxel_volume < min_volume);
                small.for_each(|place| fates[place] = Fate::REMOVED);
            }
            Rule::FillHoles => {
                for (fate, Touched { least, most }) in fates.iter_mut().zip(touched()?) {
                    if least == most && self.cleans(least) {
                        *fate = Fate { changes: 1, bits: Fill::from(least).bits(self.dtype)? };
                    }
                }
            }
        }
        Ok(fates)
    }
}
