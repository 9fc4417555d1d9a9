//! From two label maps to every row's bricks.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::bricks::{Bricks, Directory, DirectoryParams, Frame, brick_grid, numbered};
use crate::gpu::{Buffer, Ptr, Session, Volume, ensure_labels};
use crate::model::compare::{Request, Surface};
use crate::model::{Result, alloc};

const MODULE: &str = "compare_masks";

/// A name, a place and 64 voxels.
type Word = [u64; 3];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Choice {
    source: i64,
    name: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct ReadParams {
    maps: [Volume; 2],
    channel_strides: [i64; 2],
    channels: i64,
    has_ignore: i64,
    ignore: i64,
    has_choices: i64,
    choices: Ptr<Choice>,
    choice_count: u64,
    frame: Frame,
    words: Ptr<Word>,
    capacity: u64,
    count: Ptr<u64>,
    bad: Ptr<u64>,
}

// SAFETY: it has no padding.
unsafe impl NoUninit for ReadParams {}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct NameParams {
    words: Ptr<Word>,
    count: u64,
    rows: DirectoryParams,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct BrickParams {
    named: NameParams,
    bricks: Bricks,
}

/// The masks of the rows that have any voxel, in no fixed order. Their surfaces are still to be found.
pub struct Masks<'s> {
    pub bricks: Bricks,
    /// For each row, its label, or one more than its position among the chosen rows.
    pub names: Buffer<'s, u64>,
    _memory: (Directory<'s>, [Buffer<'s, u64>; 2], Buffer<'s, u32>),
}

/// `None` if every mask is empty.
pub fn find<'s>(session: &'s Session, request: &Request) -> Result<Option<Masks<'s>>> {
    let frame = Frame::new(request)?;
    let (words, count) = read_words(session, request, frame)?;
    if count == 0 {
        return Ok(None);
    }
    let rows = Directory::new(session, request.rows.map_or(count, <[_]>::len))?;
    let named = NameParams { words: words.ptr(), count: count as u64, rows: rows.params() };
    session.launch_named_for(MODULE, "number_rows", count, &named)?;
    let row_count = numbered(rows.count(session)?, "rows")?;
    frame.ensure_room(row_count)?;
    let names = session.uninit(row_count)?;
    session.copy(&names, rows.keys.slice(0..row_count))?;

    let model = request.convention.surface;
    let reached = count.saturating_mul(if model == Surface::Elements { 8 } else { 1 });
    let possible = brick_grid(request).into_iter().fold(row_count, usize::saturating_mul);
    let directory = Directory::new(session, reached.min(possible))?;
    let mut bricks = Bricks {
        frame,
        directory: directory.params(),
        halves: 0,
        model: model as i64,
        masks: Ptr::NULL,
        surfaces: Ptr::NULL,
        extents: Ptr::NULL,
    };
    session.launch_named_for(MODULE, "number_bricks", count, &BrickParams { named, bricks })?;
    let halves = numbered(2 * directory.count(session)?, "bricks")?;

    let (masks, surfaces, extents) =
        (session.zeroed(8 * halves)?, session.uninit(8 * halves)?, session.uninit(halves)?);
    bricks = Bricks {
        halves: halves as u64,
        masks: masks.ptr(),
        surfaces: surfaces.ptr(),
        extents: extents.ptr(),
        ..bricks
    };
    session.launch_named_for(MODULE, "fill_bricks", count, &BrickParams { named, bricks })?;
    Ok(Some(Masks { bricks, names, _memory: (directory, [masks, surfaces], extents) }))
}

/// The list of words, and how many of them are in use. The maps are read again if the first list proves too short.
fn read_words<'s>(session: &'s Session, request: &Request, frame: Frame) -> Result<(Buffer<'s, Word>, usize)> {
    let [z, y, x] = frame.axes.map(|axis| axis as usize + 1);
    let maps = request.maps.map(|map| map.permuted(&[0, z, y, x]));
    let sources = request.rows.unwrap_or_default().iter().zip(1..);
    let mut choices =
        alloc::collect(sources.flat_map(|(row, name)| row.sources.iter().map(move |&source| Choice { source, name })))?;
    choices.sort_unstable_by_key(|choice| choice.source);
    let choices = session.upload(&choices)?;

    let &[channels, depth, height, width] = maps[0].shape() else { unreachable!("a request's maps have four axes") };
    let places = depth * height.div_ceil(8) * width.div_ceil(8);
    // Most of a label map is background, which takes no room. One-hot channels may have it as a mask.
    let mut capacity = places * if request.channels { 3 } else { 1 } + 4096;
    loop {
        let (words, outcome) = (session.uninit(capacity)?, session.zeroed(3)?);
        let params = ReadParams {
            maps: maps.map(|map| Volume::of(&map.index(0, 0))),
            channel_strides: maps.map(|map| map.strides()[0] as i64),
            channels: if request.channels { channels as i64 } else { 0 },
            has_ignore: request.ignore.is_some().into(),
            ignore: request.ignore.unwrap_or(0),
            has_choices: request.rows.is_some().into(),
            choices: choices.ptr(),
            choice_count: choices.len() as u64,
            frame,
            words: words.ptr(),
            capacity: capacity as u64,
            count: outcome.slice(2..3).ptr(),
            bad: outcome.ptr(),
        };
        session.launch_named_for(MODULE, "read_words", channels * places, &params)?;
        let outcome = session.download(&outcome)?;
        maps.iter().zip(&outcome).try_for_each(|(map, &bad)| ensure_labels(map, bad))?;
        match outcome[2] as usize {
            count if count <= capacity => return Ok((words, count)),
            count => capacity = count,
        }
    }
}
