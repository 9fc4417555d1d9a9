//! What the component kernels take. `make cuda-params` writes `cuda/labels_components_params.cuh` from this file.

use bytemuck::{NoUninit, Pod, Zeroable};

use crate::gpu::labels::{LabelBits, LabelMap};
use crate::gpu::{Ptr, Volume};
pub use crate::model::labels::components::Component;

pub const COMPONENT_THREADS: u32 = 256;
/// The strips whose bits share a word of `Runs`.
pub const STRIPS_PER_WORD: u32 = 4;

/// The runs of a label map in the walk's axes, numbered in the order of their voxels.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Runs {
    pub labels: LabelMap,
    /// The length of each array below: the strips, padded to a whole number of warps.
    pub words: u64,
    /// A bit for each voxel that starts a run.
    pub starts: Ptr<u64>,
    /// A bit for each voxel in a run.
    pub inside: Ptr<u64>,
    /// How many runs start in earlier words.
    pub before: Ptr<u64>,
    /// The most axes on which two neighbours differ.
    pub steps: i64,
}

/// What the kernels count, from 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ComponentCounts {
    /// Runs that may touch no earlier one. Each component's first run is among them.
    pub seeds: u64,
    pub components: u64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct MarkParams {
    pub runs: Runs,
    /// The labels that have no runs.
    pub skipped: [LabelBits; 2],
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct SeedParams {
    pub runs: Runs,
    pub run_count: Ptr<u64>,
    pub counts: Ptr<ComponentCounts>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ForestParams {
    pub runs: Runs,
    pub run_count: u64,
    /// One for each run, from 0: see `Forest`.
    pub links: Ptr<u64>,
    pub counts: Ptr<ComponentCounts>,
    /// A slot for each seed.
    pub components: Ptr<Component>,
    /// As in `Walk`.
    pub weights: [u64; 3],
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct PaintParams {
    pub runs: Runs,
    pub links: Ptr<u64>,
    /// By slot.
    pub numbers: Ptr<u64>,
    /// In the walk's axes.
    pub map: Volume,
}
