//! The launcher for stitching and write-back. The host works out which patches cover which cell; the GPU does the rest.

use bytemuck::NoUninit;

use super::patch::{THREADS, Tensor, Tiling};
use super::{Ptr, Session};
use crate::model::patch::{self, Size, size_of_view};
use crate::model::stitch::{Blend, Member, Region, Stitch};
use crate::model::{DType, Result, View, ViewMut, alloc};

/// `kPerLane * kWarpSize` in `cuda/patch_stitch.cu`.
const LONGEST_ROW: usize = 128;
const TILE_ROWS: usize = 32;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct StitchParams {
    patches: Tensor,
    out: Tensor,
    tiling: Tiling,
    cell: Size,
    cells: Size,
    offsets: Ptr<usize>,
    members: Ptr<Member>,
    profiles: [Ptr<f64>; 4],
    fill: u64,
    is_fresh: i64,
}

/// `out` is the part of the output in `region`.
pub fn stitch(session: &Session, stitch: &Stitch, patches: &View, region: &Region, out: ViewMut) -> Result<()> {
    let (patch, patches) = (size_of_view(patches), session.input(patches)?);
    let out = if stitch.is_fresh() { session.output(out) } else { session.update(out) }?;
    let order = patch::row_order(&out.view());
    let size = order.map(|axis| region[axis].len());
    let mut tile = patch::tile([size[0], size[1], size[2], 1], [0, 1, 2, 3], TILE_ROWS);
    tile[3] = size[3].min(LONGEST_ROW);

    let cover = stitch.cover(region, patch, order, tile)?;
    let (offsets, members) = (session.upload(&cover.offsets)?, session.upload(&cover.members)?);
    let profiles = session.upload(&alloc::collect((0..4).flat_map(|axis| stitch.profile(axis, patch[axis])))?)?;
    let params = StitchParams {
        patches: Tensor::of(&patches.view(), order),
        out: Tensor::of(&out.view(), order),
        tiling: Tiling::new(1, size, tile)?,
        cell: cover.cell,
        cells: cover.cells,
        offsets: offsets.ptr(),
        members: members.ptr(),
        profiles: order.map(|axis| profiles.slice(patch[..axis].iter().sum()..profiles.len()).ptr()),
        fill: stitch.fill,
        is_fresh: stitch.is_fresh().into(),
    };
    let kernel = match stitch.blend {
        Blend::Last => "last",
        Blend::Crop => "nearest",
        _ if out.view().dtype() == DType::F64 => "weighted_f64",
        _ => "weighted_f32",
    };
    session.launch_named("patch_stitch", kernel, params.tiling.blocks(), THREADS, &params)?;
    out.finish()
}
