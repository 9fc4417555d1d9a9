//! Reading both maps into bricks.

use super::params::{Bricks, COMPARE_THREADS, Choice, IgnoreParams, KeySet, ReadParams, RowName, TILE_BYTES, Tiles};
use super::{Batch, numbered};
use crate::gpu::{Buffer, Divisor, Kernel, Ptr, Session, Volume, WARP};
use crate::model::distances::compare::{Request, Row};
use crate::model::{Result, View, alloc};

crate::kernels!("distances_compare_read");

/// By the logarithm of the bytes in an element.
const MARK_IGNORED: [Kernel<IgnoreParams>; 4] = [MARK_IGNORED_8, MARK_IGNORED_16, MARK_IGNORED_32, MARK_IGNORED_64];
const READ_MAP: [Kernel<ReadParams>; 4] = [READ_MAP_8, READ_MAP_16, READ_MAP_32, READ_MAP_64];

impl RowName {
    /// Each chosen row, with the name that the kernels know it by.
    pub fn of_chosen<'a>(request: &Request<'a>) -> impl Iterator<Item = (&'a Row, i64)> {
        request.rows.unwrap_or_default().iter().zip(1..)
    }

    /// Among the chosen rows.
    pub fn position(&self) -> usize {
        self.name as usize - 1
    }

    pub fn id(&self, request: &Request) -> i64 {
        request.rows.map_or(self.name, |chosen| chosen[self.position()].id)
    }
}

/// The places of 8 x 8 x 8 voxels in one channel of all the items.
pub fn places(batch: &Batch) -> usize {
    batch.items() * batch.maps[0].shape()[2..].iter().map(|length| length.div_ceil(8)).product::<usize>()
}

impl Tiles {
    fn new(map: View, bricks: &Bricks, side: usize) -> Result<Self> {
        let [z, y, x] = bricks.packing.axes.map(|axis| axis as usize + 2);
        let map = map.permuted(&[0, 1, z, y, x]);
        let (shape, strides, element) = (map.shape(), map.strides(), map.dtype().size());
        let width = (TILE_BYTES as usize / element).max(8);
        let counts = [shape[0], shape[1], shape[2].div_ceil(8), shape[3].div_ceil(8), shape[4].div_ceil(width)];
        let count = numbered(counts.iter().product::<usize>() as u64, "tiles")?;
        let keeps_alignment = |axis: usize| shape[axis] == 1 || (strides[axis] * element as isize) % 8 == 0;
        let is_aligned = strides[4] == 1 && (map.data() as usize).is_multiple_of(8) && (0..4).all(keeps_alignment);
        Ok(Self {
            map: Volume {
                span: [map.span().start as u64, map.span().end as u64],
                ..Volume::of(&map.index(0, 0).index(0, 0))
            },
            item_stride: strides[0] as i64,
            channel_stride: strides[1] as i64,
            along_x: Divisor::new(counts[4]),
            along_y: Divisor::new(counts[3]),
            along_z: Divisor::new(counts[2]),
            channels: Divisor::new(counts[1]),
            count,
            is_aligned: is_aligned.into(),
            side: side as u64,
            census: bricks.census,
        })
    }

    /// Launches the one of `kernels` that suits the elements, with a warp for each tile.
    fn launch<P: bytemuck::NoUninit>(&self, session: &Session, kernels: [Kernel<P>; 4], params: &P) -> Result<()> {
        session.launch_for(kernels[self.map.element_bytes.ilog2() as usize], self.count as usize * WARP, params)
    }
}

/// Enqueues the reading. `names` and `rows` are empty tables.
pub fn enqueue(session: &Session, batch: &Batch, bricks: Bricks, names: KeySet, rows: KeySet) -> Result<()> {
    let request = batch.request();
    let sources =
        RowName::of_chosen(request).flat_map(|(row, name)| row.sources.iter().map(move |&key| Choice { key, name }));
    let mut choices = alloc::collect(sources)?;
    choices.sort_unstable_by_key(|choice| choice.key);
    let wants_zero = !request.channels && choices.iter().any(|choice| choice.key == 0);
    let choices = session.upload(&choices)?;
    let ignored = (!request.ignore.is_empty()).then(|| mark_ignored(session, batch, &bricks)).transpose()?;

    for (side, map) in batch.maps.into_iter().enumerate() {
        let params = ReadParams {
            tiles: Tiles::new(map, &bricks, side)?,
            bricks,
            names,
            rows,
            ignored: ignored.as_ref().map_or(Ptr::NULL, Buffer::ptr),
            choices: choices.ptr(),
            choice_count: numbered(choices.len() as u64, "chosen labels")?,
            has_choices: request.rows.is_some().into(),
            has_channels: request.channels.into(),
            wants_zero: wants_zero.into(),
        };
        params.tiles.launch(session, READ_MAP, &params)?;
    }
    Ok(())
}

/// The voxels in which the reference holds an ignored source, as [`IgnoreParams::ignored`].
fn mark_ignored<'s>(session: &'s Session, batch: &Batch, bricks: &Bricks) -> Result<Buffer<'s, u16>> {
    let (has_channels, reference) = (batch.request().channels, batch.maps[1]);
    let ignored = session.zeroed(places(batch) * WARP)?;
    for &source in batch.request().ignore {
        let map = if has_channels { reference.slice(1, source as usize..source as usize + 1) } else { reference };
        let tiles = Tiles::new(map, bricks, 1)?;
        let params = IgnoreParams { tiles, has_channels: has_channels.into(), label: source, ignored: ignored.ptr() };
        tiles.launch(session, MARK_IGNORED, &params)?;
    }
    Ok(ignored)
}
