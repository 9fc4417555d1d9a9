//! Stitching and write-back: the choice of a kernel and of its bands, and the tables that it needs.

use bytemuck::Zeroable;

use super::geometry::nest_near;
use super::params::{Cells, Loops, Member, PATCH_THREADS, Profile, RUN_VOXELS, Radix, Steps, StitchParams, Tensor};
use super::{THREADS, WARP, repeats};
use crate::gpu::{Buffer, Kernel, Session};
use crate::model::patches::patch::{Size, size_of_view, tile_counts};
use crate::model::patches::stitch::{Blend, Region, Stitch};
use crate::model::{Element, Result, View, ViewMut, alloc};

crate::kernels!("patches_stitch");

/// A patch this long has cells of half its length, in which a thread passes fewer patches that miss it.
const HALVED_LENGTH: usize = 64;
/// Bounds the table of cells. A patch that is halved on three axes touches 27.
const CELLS_FOR_A_PATCH: usize = 32;
/// Squared distances are multiples of 1/4, so an `f32` holds each one below this exactly.
const EXACT_DISTANCES: f64 = (1 << 22) as f64;

/// `out` is the part of the output in `region`.
pub fn stitch(session: &Session, stitch: &Stitch, patches: &View, region: &Region, out: ViewMut) -> Result<()> {
    let (patch, patches) = (size_of_view(patches), session.input(patches)?);
    let out = if stitch.is_fresh { session.output(out) } else { session.update(out) }?;
    let patches_fastest = fastest_axis(&patches.view());
    let axes = band_axis_first(stitch, patch, patches_fastest, &out.view());
    let width = Width::choose(stitch, patch, axes[0], &out.view());
    let mut step = [1; 4];
    step[stitch.grid.channel_axis()] = if width == Width::Pairs { 2 } else { 1 };

    // A regular kernel goes through a voxel's earlier patches too, which write-back has no use for.
    let steps = Steps::of(stitch.grid, patch, region.clone().map(|range| range.start))
        .filter(|_| stitch.blend != Blend::Last || stitch.batch.start == 0);
    let listed = steps.is_none().then(|| Listed::upload(session, stitch, region, patch)).transpose()?;
    let profiles = match stitch.blend {
        Blend::Mean | Blend::Table(_) | Blend::Last => None,
        _ if width == Width::Wide => Some(upload_profiles::<f64>(session, stitch, patch, axes)?),
        _ => Some(upload_profiles::<f32>(session, stitch, patch, axes)?),
    };
    let weights = stitch.weights.map(|weights| session.input(&weights)).transpose()?;
    let params = StitchParams {
        weights: Tensor::of(&weights.as_ref().unwrap_or(&patches).view()),
        patches: Tensor::of(&patches.view()),
        out: Tensor::of(&out.view()),
        bands: bands(session, &out.view(), step, axes[0], patches_fastest),
        steps: steps.unwrap_or_else(Zeroable::zeroed),
        batch: steps.map_or([0; 2], |_| [stitch.batch.start as i32, stitch.batch.end as i32]),
        cells: listed.as_ref().map_or_else(Cells::zeroed, |listed| listed.cells),
        profiles: profiles.as_ref().map_or_else(Zeroable::zeroed, |(profiles, _)| *profiles),
        fill: stitch.fill,
        along: axes[0] as i32,
        channel_axis: stitch.grid.channel_axis() as i32,
        is_fresh: stitch.is_fresh.into(),
        unused: 0,
    };
    let [regular, list] = width.kernels(stitch.blend);
    let blocks = (params.bands.iterations as usize).div_ceil(THREADS);
    session.launch(if steps.is_some() { regular } else { list }, blocks, &params)?;
    out.finish()
}

/// What a thread holds for each voxel of a run.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    /// A value and a weight or distance, of 32 bits each.
    Narrow,
    /// The same with the values of two channels.
    Pairs,
    /// 64 bits each.
    Wide,
}

impl Width {
    fn choose(stitch: &Stitch, patch: Size, along: usize, out: &View) -> Self {
        let channels = stitch.grid.channel_axis();
        // Channels that lie side by side go to neighbouring lanes instead.
        let can_pair = patch[channels] > 1 && channels != along && channels != out.memory_order::<4>()[3];
        match stitch.blend {
            _ if out.dtype().size() == 8 => Self::Wide,
            Blend::Crop if farthest(stitch, patch) >= EXACT_DISTANCES => Self::Wide,
            Blend::Mean | Blend::Gaussian(_) | Blend::Table(_) if can_pair => Self::Pairs,
            _ => Self::Narrow,
        }
    }

    /// For a regular grid and for a listed one.
    fn kernels(self, blend: Blend) -> [Kernel<StitchParams>; 2] {
        match (blend, self) {
            (Blend::Mean, Self::Narrow) => [REGULAR_MEAN_32, LISTED_MEAN_32],
            (Blend::Mean, Self::Pairs) => [REGULAR_MEAN_PAIRS, LISTED_MEAN_PAIRS],
            (Blend::Mean, Self::Wide) => [REGULAR_MEAN_64, LISTED_MEAN_64],
            (Blend::Gaussian(_), Self::Narrow) => [REGULAR_GAUSSIAN_32, LISTED_GAUSSIAN_32],
            (Blend::Gaussian(_), Self::Pairs) => [REGULAR_GAUSSIAN_PAIRS, LISTED_GAUSSIAN_PAIRS],
            (Blend::Gaussian(_), Self::Wide) => [REGULAR_GAUSSIAN_64, LISTED_GAUSSIAN_64],
            (Blend::Table(_), Self::Narrow) => [REGULAR_TABLE_32, LISTED_TABLE_32],
            (Blend::Table(_), Self::Pairs) => [REGULAR_TABLE_PAIRS, LISTED_TABLE_PAIRS],
            (Blend::Table(_), Self::Wide) => [REGULAR_TABLE_64, LISTED_TABLE_64],
            (Blend::Crop, Self::Wide) => [REGULAR_NEAREST_64, LISTED_NEAREST_64],
            (Blend::Crop, _) => [REGULAR_NEAREST_32, LISTED_NEAREST_32],
            (Blend::Last, _) => [REGULAR_LAST, LISTED_LAST],
        }
    }
}

/// Within a patch of a stack.
fn fastest_axis(patches: &View) -> usize {
    let order = patches.memory_order::<5>();
    (if order[4] == 0 { order[3] } else { order[4] }) - 1
}

/// The squared distance from a patch's centre to its corner.
fn farthest(stitch: &Stitch, patch: Size) -> f64 {
    (0..4).filter_map(|axis| stitch.profile(axis, patch[axis]).next()).sum()
}

/// Axes 1 to 3 in an order in which their weights may multiply, with the best axis for bands first. Only the first
/// two of the output's order can trade places without changing how the product rounds.
fn band_axis_first(stitch: &Stitch, patch: Size, patches_fastest: usize, out: &View) -> [usize; 3] {
    let mut order = stitch.order;
    order.sort_by_key(|&axis| axis != 0);
    let [_, outer, middle, inner] = order;
    let merit = |axis: usize| {
        let run = patch[axis].min(out.shape()[axis]).min(RUN_VOXELS);
        // Along the patches' fastest axis, a thread uses the whole of each sector, which its neighbours then do not.
        let suits_reads = axis == patches_fastest;
        let suits_writes = out.strides()[axis].unsigned_abs() >= WARP;
        (run, suits_reads, suits_writes)
    };
    if merit(outer) > merit(middle) { [outer, middle, inner] } else { [middle, outer, inner] }
}

/// `step` is what a thread takes on the axes but `along`.
fn bands(session: &Session, out: &View, mut step: Size, along: usize, patches_fastest: usize) -> Loops {
    let (mut size, nesting) = (size_of_view(out), nest_near(out.memory_order(), patches_fastest));
    step[along] = RUN_VOXELS * repeats(session, out.len() / (RUN_VOXELS * step.iter().product::<usize>()));
    // A warp that went on into the next row would have two sets of patches to go through.
    if nesting[3] != along && size[nesting[3]] >= 4 * WARP {
        size[nesting[3]] = size[nesting[3]].next_multiple_of(WARP);
    }
    Loops::new(size, step, nesting)
}

/// The patches of each cell of the output. It must be kept until the launch.
struct Listed<'s> {
    cells: Cells,
    _offsets: Buffer<'s, usize>,
    _members: Buffer<'s, Member>,
}

impl<'s> Listed<'s> {
    fn upload(session: &'s Session, stitch: &Stitch, region: &Region, patch: Size) -> Result<Self> {
        let cell = cell_size(
            region.clone().map(|range| range.len()),
            patch,
            if stitch.blend == Blend::Last { stitch.batch.len() } else { stitch.batch.end },
        );
        let cover = stitch.cover(region, patch, [0, 1, 2, 3], cell)?;
        let (offsets, members) = (session.upload(&cover.offsets)?, session.upload(&cover.members)?);
        let cells = Cells {
            size: cell.map(Radix::new),
            stride: std::array::from_fn(|axis| cover.cells[axis + 1..].iter().product::<usize>() as i64),
            offsets: offsets.ptr().cast(),
            members: members.ptr(),
        };
        Ok(Self { cells, _offsets: offsets, _members: members })
    }
}

/// About a patch, but larger where a few `patches` would otherwise need a long table.
fn cell_size(region: Size, patch: Size, patches: usize) -> Size {
    let mut cell = std::array::from_fn(|axis| match patch[axis] {
        length if length >= HALVED_LENGTH && length < region[axis] => length.div_ceil(2),
        length => length,
    });
    loop {
        let counts = tile_counts(region, cell);
        if counts.iter().product::<usize>() <= (patches + 1).saturating_mul(CELLS_FOR_A_PATCH) {
            return cell;
        }
        let most_cut = (1..4).max_by_key(|&axis| counts[axis]).expect("there are axes");
        cell[most_cut] *= 2;
    }
}

/// The buffer must be kept until the launch.
fn upload_profiles<'s, T: Element>(
    session: &'s Session,
    stitch: &Stitch,
    patch: Size,
    axes: [usize; 3],
) -> Result<([Profile; 3], Buffer<'s, u8>)> {
    let values = axes.into_iter().flat_map(|axis| stitch.profile(axis, patch[axis])).chain([0.0; RUN_VOXELS]);
    let table = session.upload(bytemuck::cast_slice::<T, u8>(&alloc::collect(values.map(T::from_f64))?))?;
    let profiles = std::array::from_fn(|place| {
        let before: usize = axes[..place].iter().map(|&axis| patch[axis] * size_of::<T>()).sum();
        Profile { values: table.slice(before..table.len()).ptr(), axis: axes[place] as i32, unused: 0 }
    });
    Ok((profiles, table))
}
