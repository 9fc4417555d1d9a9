//! What a back end is asked when lesions are compared, and what it answers.
//!
//! It first surveys a layer: it finds both maps' components and how they overlap. The host matches those, and the back
//! end then measures all the lesions at once.

use super::compare::{Measured, Row, Tolerances};
use super::overlaps::Overlap;
use crate::model::labels::components::Component;
use crate::model::{Result, Stage};

/// Masks that share no voxel, and so can be taken in one pass.
#[derive(Clone, Copy, Debug)]
pub enum Layer<'a> {
    /// Each label but 0. Not for channels.
    Labels,
    /// One mask, of these labels or channels. They are ascending.
    Union(&'a [i64]),
}

/// Components are numbered from 1 in the order of `components`: the prediction's, and on through the reference's.
#[derive(Debug, Default)]
pub struct Survey {
    /// Each in the order of their first voxels.
    pub components: [Vec<Component>; 2],
    /// Of a predicted component and one of the reference, ascending.
    pub overlaps: Vec<Overlap>,
    /// Of a component of either map and a zone, ascending. A zone is a component of the dilated reference. There are
    /// none without dilation.
    pub zones: Vec<Overlap>,
}

/// Works on the maps of one [`Request`](super::compare::Request), less what that ignores.
pub trait Engine {
    /// A dilation adds each voxel's 18 neighbours. Only a [`Layer::Union`] is dilated.
    fn survey(&mut self, stage: Stage, layer: Layer, dilations: usize) -> Result<Survey>;

    /// Measures rows whose sources are the numbers of the last survey's components.
    fn measure(&mut self, stage: Stage, rows: &[Row], tolerances: &Tolerances) -> Result<Vec<Measured>>;
}
