//! What the lesion kernels take. `make cuda-params` writes `cuda/distances_lesions_params.cuh` from this file.

use bytemuck::NoUninit;

use crate::gpu::{Ptr, Volume};

pub const LESION_THREADS: u32 = 256;

/// The voxels of a map that hold some labels, or that are set in some of its channels.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Chosen {
    /// The first channel.
    pub map: Volume,
    pub channel_stride: i64,
    pub has_channels: u64,
    /// Ascending.
    pub sources: Ptr<i64>,
    pub source_count: u64,
    /// As for `load_label`.
    pub bad: Ptr<u64>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct ChooseParams {
    pub chosen: Chosen,
    /// These get 0.
    pub ignored: Chosen,
    /// 1 if every other voxel keeps its element. Otherwise those that are chosen get 1, and the rest 0.
    pub keeps_labels: u64,
    pub out: Volume,
}

/// Two masks of bytes, with the same strides.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct DilateParams {
    pub mask: Volume,
    pub out: Volume,
}
