//! Each label's list of entries. `cuda/stats_labels.cu` explains how they are made.

use std::ops::Range;

use super::measure::Set;
use super::params::{
    CELLS, Cell, DIRECT_SLOTS, Dense, Discovered, Entry, LABELS_THREADS, ListParams, Location, Shape, Slot,
    SurveyParams, UNLISTED,
};
use super::voxels::{self, Room};
use crate::gpu::{Buffer, Download, Kernel, Session, ensure_labels};
use crate::model::{DType, Result, View, alloc};
use crate::{ensure, error};

crate::kernels!("stats_labels");

const SURVEYS: [Kernel<SurveyParams>; 4] = [SURVEY_8, SURVEY_16, SURVEY_32, SURVEY_64];
const LISTS: [Kernel<ListParams>; 4] = [LIST_8, LIST_16, LIST_32, LIST_64];
const THREADS: usize = LABELS_THREADS as usize;

/// The hashed ids that the first survey has room for. Its whole table comes back, so it is kept small.
const FIRST_ROOM: usize = 3072;
const MOST_IDS: usize = (1 << 31) - 1;

/// A survey that has been enqueued.
struct Census<'s> {
    params: SurveyParams,
    blocks: usize,
    ids: Buffer<'s, u64>,
    slots: Buffer<'s, Slot>,
    discovered: Buffer<'s, Discovered>,
    _notes: (Buffer<'s, Cell>, Buffer<'s, u16>),
}

impl<'s> Census<'s> {
    /// With room for `room` hashed ids. Without `has_slots`, it only counts them.
    fn start(session: &'s Session, labels: Dense, room: usize, has_slots: bool) -> Result<Self> {
        let strips = labels.strips();
        // So many blocks run at once for all but the widest labels, and those then take two even turns.
        let share = strips.div_ceil(4 * session.multiprocessors()).next_multiple_of(THREADS).min(1 << 26);
        let (blocks, places) = (strips.div_ceil(share), (4 * room).div_ceil(3));
        let (ids, discovered) = (session.zeroed(places)?, session.zeroed(1)?);
        let slots = session.zeroed(if has_slots { DIRECT_SLOTS as usize + places } else { 0 })?;
        let (cells, fillers) = (session.uninit(blocks * CELLS as usize)?, session.uninit(strips)?);
        let params = SurveyParams {
            labels,
            share: share as u32,
            plain: match labels.dtype {
                DType::I8 => 128,
                dtype if dtype.is_float() => 1,
                _ => DIRECT_SLOTS,
            },
            ids: ids.ptr(),
            places: places as u32,
            room: room as u32,
            discovered: discovered.ptr(),
            slots: slots.ptr(),
            cells: cells.ptr(),
            fillers: fillers.ptr(),
        };
        session.launch(SURVEYS[labels.width_index()], blocks, &params)?;
        Ok(Self { params, blocks, ids, slots, discovered, _notes: (cells, fillers) })
    }
}

/// The most ids that can be hashed.
fn most_hashed(labels: Dense) -> usize {
    let possible = match labels.dtype {
        DType::Bool | DType::U8 => 0,
        dtype => 1 << (8 * dtype.size()).min(32),
    };
    possible.min(labels.count as usize).min(MOST_IDS)
}

/// How many ids are hashed. A set of ids alone is small, so it can be generous.
fn count_hashed(session: &Session, labels: Dense) -> Result<usize> {
    let most = most_hashed(labels);
    // The first room is enough unless the result is about as large as the second.
    for room in [most.min((labels.count as usize / 32).max(1 << 17)), most] {
        let count = session.download(&Census::start(session, labels, room, false)?.discovered)?[0].count as usize;
        if count <= room {
            return Ok(count);
        }
    }
    Err(error!(Overflow, "labels holds more than {MOST_IDS} labels, which is the most that a GPU takes"))
}

/// The lists of the labels, one after another by ascending id.
pub struct Lists<'s> {
    ids: Vec<i64>,
    /// For each label and for the end: how many entries come before it, and how many voxels.
    starts: Vec<u64>,
    voxels_before: Vec<u64>,
    entries: Buffer<'s, Entry>,
}

impl<'s> Lists<'s> {
    pub fn empty(session: &'s Session) -> Result<Self> {
        Ok(Self { ids: Vec::new(), starts: vec![0], voxels_before: vec![0], entries: session.uninit(0)? })
    }

    /// `also` comes back with the first wait, which is the only one unless there are thousands of ids.
    pub fn new<D: Download>(
        session: &'s Session,
        view: &View,
        ignore: Option<i64>,
        also: D,
    ) -> Result<(Self, D::Host)> {
        let mut room = Room::new(session);
        let labels = room.dense(view)?;
        let mut census = Census::start(session, labels, most_hashed(labels).min(FIRST_ROOM), true)?;
        let (mut discovered, mut ids, mut slots, also) =
            session.download((&census.discovered, &census.ids, &census.slots, also))?;
        ensure_labels(view, discovered[0].bad)?;
        if discovered[0].count > census.params.room.into() {
            drop(census);
            census = Census::start(session, labels, count_hashed(session, labels)?, true)?;
            (discovered, ids, slots) = session.download((&census.discovered, &census.ids, &census.slots))?;
            ensure!(discovered[0].count <= census.params.room.into(), Internal, "labels changed during the call");
        }
        let slot_ids = (0..DIRECT_SLOTS.into()).chain(ids.into_iter().map(|id| id as i64));
        let present =
            slot_ids.zip(0..).filter(|&(id, slot): &(i64, usize)| slots[slot].voxels > 0 && Some(id) != ignore);
        Ok((Self::fill(session, &census, &slots, alloc::collect(present)?)?, also))
    }

    /// `labels` has the id and the slot of each label that gets a list.
    fn fill(session: &'s Session, census: &Census, slots: &[Slot], mut labels: Vec<(i64, usize)>) -> Result<Self> {
        labels.sort_unstable();
        let (mut lists, mut by_slot) = (Self::empty(session)?, alloc::filled(slots.len(), UNLISTED)?);
        let (mut entries, mut voxels) = (0, 0);
        for (id, slot) in labels {
            by_slot[slot] = entries;
            entries += u64::from(slots[slot].reserved + slots[slot].loose);
            voxels += slots[slot].voxels;
            alloc::push(&mut lists.ids, id)?;
            alloc::push(&mut lists.starts, entries)?;
            alloc::push(&mut lists.voxels_before, voxels)?;
        }
        lists.entries = session.uninit(entries as usize)?;
        let starts = session.upload(&by_slot)?;
        let params = ListParams { survey: census.params, starts: starts.ptr(), entries: lists.entries.ptr() };
        session.launch(LISTS[census.params.labels.width_index()], census.blocks, &params).map(|()| lists)
    }

    pub fn ids(&self) -> &[i64] {
        &self.ids
    }

    /// The voxels of the labels at these places among [`Self::ids`].
    pub fn set(&self, Range { start, end }: Range<usize>) -> Set<'_> {
        let entries = self.entries.slice(self.starts[start] as usize..self.starts[end] as usize);
        Set::label(entries, self.voxels_before[end] - self.voxels_before[start])
    }

    pub fn locate(&self, session: &'s Session, shape: Shape) -> Result<Buffer<'s, Location>> {
        voxels::locate(session, shape, (&self.entries).into(), &self.starts)
    }
}
