//! Launchers for extraction and scores. Each is one upload of the windows' starts and one launch.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::{Buffer, Ptr, Session};
use crate::model::grid::Point;
use crate::model::patch::{self, Score, Size, Total, Windows, size_of_view};
use crate::model::{Result, View, ViewMut, alloc};

pub(super) const THREADS: usize = 256;
/// The widest load or store.
const PACK_BYTES: usize = 16;
/// Enough for each thread to repay the divisions that find a tile.
const TILE_PACKS: usize = 8 * THREADS;
const SCORE_TILE_PACKS: usize = 64 * THREADS;
/// The longest side of a tile that is turned in shared memory.
const SQUARE: usize = 64;

/// As `Tensor` in `cuda/patch.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub(super) struct Tensor {
    data: Ptr<u8>,
    dtype: i32,
    element_bytes: i32,
    shape: Size,
    stride: [isize; 4],
    next: isize,
}

impl Tensor {
    /// An image or a stack in device memory, with its last four axes in `order`.
    pub(super) fn of(view: &View, order: [usize; 4]) -> Self {
        let stack = view.with_rank(5).permuted(&patch::within_stack(order));
        Self {
            data: Ptr::of(view),
            dtype: view.dtype() as i32,
            element_bytes: view.dtype().size() as i32,
            shape: size_of_view(&stack),
            stride: std::array::from_fn(|axis| stack.strides()[axis + 1]),
            next: stack.strides()[0],
        }
    }

    /// Whether each row is a run of aligned packs of `pack` elements.
    fn is_packed(&self, pack: usize) -> bool {
        let mut steps = self.stride[..3].iter().chain([&self.next]).map(|step| step.unsigned_abs());
        self.stride[3] == 1
            && self.shape[3].is_multiple_of(pack)
            && self.data.address().is_multiple_of(PACK_BYTES)
            && steps.all(|step| step.is_multiple_of(pack))
    }
}

/// As `Tiling` in `cuda/patch.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub(super) struct Tiling {
    size: Size,
    tile: Size,
    counts: Size,
    tasks: usize,
}

impl Tiling {
    pub(super) fn new(boxes: usize, size: Size, tile: Size) -> Result<Self> {
        let counts = patch::tile_counts(size, tile);
        Ok(Self { size, tile, counts, tasks: alloc::product("patches", &[boxes, counts.iter().product()])? })
    }

    /// Tiles of up to `packs` packs, each of `pack` elements of a row.
    fn of_packs(boxes: usize, size: Size, pack: usize, packs: usize) -> Result<Self> {
        let mut tile = patch::tile([size[0], size[1], size[2], size[3].div_ceil(pack)], [0, 1, 2, 3], packs);
        tile[3] *= pack;
        Self::new(boxes, size, tile)
    }

    /// A block for each tile, within the launch limit: the GPU balances them better than a fixed split would.
    pub(super) fn blocks(&self) -> usize {
        self.tasks.min(i32::MAX as usize)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Window {
    start: Point,
    is_filler: i64,
}

/// As `Source` in `cuda/patch.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Source {
    image: Tensor,
    windows: Ptr<Window>,
    fill: u64,
    pad: i32,
    unused: i32,
}

impl Source {
    /// The buffer must be kept until the launch.
    fn upload<'s>(
        session: &'s Session,
        image: &View,
        windows: &Windows,
        order: [usize; 4],
    ) -> Result<(Self, Buffer<'s, Window>)> {
        let listed = (0..windows.count).map(windows.start).map(|start| Window {
            start: order.map(|axis| start.unwrap_or_default()[axis]),
            is_filler: start.is_none().into(),
        });
        let buffer = session.upload(&alloc::collect(listed)?)?;
        let (image, fill, pad) = (Tensor::of(image, order), windows.fill, windows.pad as i32);
        Ok((Self { image, windows: buffer.ptr(), fill, pad, unused: 0 }, buffer))
    }
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct ExtractParams {
    source: Source,
    out: Tensor,
    tiling: Tiling,
}

pub fn extract(session: &Session, image: &View, windows: &Windows, out: ViewMut) -> Result<()> {
    let (image, out) = (session.input(image)?, session.output(out)?);
    let (element, fastest) = (image.view().dtype().size(), image.view().memory_order::<4>()[3]);
    let mut order = out.view().index(0, 0).memory_order();
    let turned = fastest != order[3] && windows.size[fastest].min(windows.size[order[3]]) >= 8;
    if turned {
        order[..3].sort_by_key(|&axis| axis == fastest);
    }
    let (target, pack) = (Tensor::of(&out.view(), order), PACK_BYTES / element);
    let (kernels, tiling) = if turned {
        let tile = std::array::from_fn(|axis| match target.shape[axis] {
            length if axis >= 2 => length.div_ceil(length.div_ceil(SQUARE)),
            _ => 1,
        });
        (["turned_u8", "turned_u16", "turned_u32", "turned_u64"], Tiling::new(windows.count, target.shape, tile)?)
    } else if target.is_packed(pack) {
        (
            ["wide_u8", "wide_u16", "wide_u32", "wide_u64"],
            Tiling::of_packs(windows.count, target.shape, pack, TILE_PACKS)?,
        )
    } else {
        let tiling = Tiling::of_packs(windows.count, target.shape, 1, 2 * TILE_PACKS)?;
        (["narrow_u8", "narrow_u16", "narrow_u32", "narrow_u64"], tiling)
    };
    let (source, _windows) = Source::upload(session, &image.view(), windows, order)?;
    let (blocks, params) = (tiling.blocks(), ExtractParams { source, out: target, tiling });
    session.launch_named("patch_extract", kernels[element.ilog2() as usize], blocks, THREADS, &params)?;
    out.finish()
}

/// As `Total` in `cuda/patch_score.cu`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Halves {
    low: i64,
    high: i64,
    real: f64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct ScoreParams {
    source: Source,
    tiling: Tiling,
    totals: Ptr<Halves>,
    count_non_zero: i64,
}

/// The totals of each window in turn, one for each 256 KiB of it. Nothing else comes back to the host.
pub fn totals(session: &Session, image: &View, windows: &Windows, score: Score) -> Result<Vec<Total>> {
    let image = session.input(image)?;
    let (element, order) = (image.view().dtype().size(), patch::row_order(&image.view()));
    let size = order.map(|axis| windows.size[axis]);
    let tiling = Tiling::of_packs(windows.count, size, PACK_BYTES / element, SCORE_TILE_PACKS)?;
    let (source, _windows) = Source::upload(session, &image.view(), windows, order)?;
    let (blocks, totals) = (tiling.blocks(), session.uninit(tiling.tasks)?);
    let params =
        ScoreParams { source, tiling, totals: totals.ptr(), count_non_zero: (score == Score::Foreground).into() };
    let kernel = ["add_u8", "add_u16", "add_u32", "add_u64"][element.ilog2() as usize];
    session.launch_named("patch_score", kernel, blocks, THREADS, &params)?;
    let join = |Halves { low, high, real }| Total { whole: (i128::from(high) << 32) + i128::from(low), real };
    alloc::collect(session.download(&totals)?.into_iter().map(join))
}
