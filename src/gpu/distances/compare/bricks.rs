//! From the maps to every row's masks and surfaces.
//!
//! How many bricks the masks need is known only once the maps are read. So the first reading has room for as many as
//! anatomy needs, and maps that are denser with labels than that are read again.

use super::params::{Bricks, COMPARE_THREADS, Census, KeySet, Packing, RowName};
use super::{Batch, numbered, read};
use crate::gpu::{Buffer, Session, Span, WARP, ensure_labels};
use crate::model::Result;

crate::kernels!("distances_compare_surfaces");

impl KeySet {
    /// A table gives up on a key after this many slots, which first happens when it is about two thirds full.
    const PATIENCE: u32 = 128;

    /// `keys` are all 0, and fewer than 2^31.
    pub fn new(keys: Span<u64>) -> Self {
        Self { keys: keys.ptr(), slots: keys.len() as u32, patience: Self::PATIENCE }
    }
}

pub struct Masks<'s> {
    pub bricks: Bricks,
    pub census: Census,
    memory: Memory<'s>,
}

impl Masks<'_> {
    pub fn row_names(&self) -> Span<'_, RowName> {
        self.memory.row_names.slice(0..self.census.rows as usize)
    }
}

/// The arrays that [`Bricks`] points to.
struct Memory<'s> {
    slots: usize,
    /// The tables of bricks, names and rows. There are no more of the last two than bricks.
    keys: Buffer<'s, u64>,
    used: Buffer<'s, u32>,
    masks: Buffer<'s, u32>,
    surfaces: Buffer<'s, u32>,
    extents: Buffer<'s, u32>,
    row_numbers: Buffer<'s, u32>,
    row_names: Buffer<'s, RowName>,
    census: Buffer<'s, Census>,
}

impl<'s> Memory<'s> {
    fn new(session: &'s Session, slots: usize) -> Result<Self> {
        numbered(2 * slots as u64, "bricks")?;
        Ok(Self {
            slots,
            keys: session.zeroed(3 * slots)?,
            used: session.uninit(slots)?,
            masks: session.zeroed(WARP * (slots + 1))?,
            surfaces: session.uninit(WARP * (slots + 1))?,
            extents: session.uninit(2 * slots)?,
            row_numbers: session.uninit(slots)?,
            row_names: session.uninit(slots)?,
            census: session.zeroed(1)?,
        })
    }

    fn tables(&self) -> [KeySet; 3] {
        [0, 1, 2].map(|number| KeySet::new(self.keys.slice(number * self.slots..(number + 1) * self.slots)))
    }
}

/// Waits for the stream, once for each reading.
pub fn find<'s>(session: &'s Session, batch: &Batch) -> Result<Masks<'s>> {
    let mut slots = usual_slots(batch);
    loop {
        let masks = find_within(session, batch, slots)?;
        if masks.census.is_full == 0 {
            return Ok(masks);
        }
        // Where the maps agree at all, two pieces make a brick.
        let pieces = masks.census.pieces as usize;
        slots = (2 * slots).max(pieces + pieces / 8);
    }
}

/// Enough for a brick at every place, and in a small image for two. One-hot channels may have the background as well.
fn usual_slots(batch: &Batch) -> usize {
    const SMALL_IMAGE: usize = 1 << 16;
    const SPARE: usize = 4096;
    // A place of a 2D image has an eighth of the voxels, and scratch should stay in proportion to those.
    let whole_places = batch.maps[0].index(1, 0).len() / 512;
    let slots = (whole_places + whole_places / 2).max(read::places(batch).saturating_mul(3).min(SMALL_IMAGE));
    slots * if batch.request().channels { 2 } else { 1 } + SPARE
}

fn find_within<'s>(session: &'s Session, batch: &Batch, slots: usize) -> Result<Masks<'s>> {
    let packing = Packing::new(batch.request(), slots)?;
    let memory = Memory::new(session, slots)?;
    let [keys, names, rows] = memory.tables();
    let bricks = Bricks {
        packing,
        keys,
        used: memory.used.ptr(),
        masks: memory.masks.ptr(),
        surfaces: memory.surfaces.ptr(),
        extents: memory.extents.ptr(),
        row_numbers: memory.row_numbers.ptr(),
        row_names: memory.row_names.ptr(),
        census: memory.census.ptr(),
        surface: batch.request().convention.surface,
        unused: 0,
    };
    read::enqueue(session, batch, bricks, names, rows)?;
    session.launch_for(FIND_SURFACES, slots * WARP, &bricks)?;
    let census = session.download(&memory.census)?[0];
    batch.maps.iter().zip(census.bad).try_for_each(|(map, bad)| ensure_labels(map, bad))?;
    Ok(Masks { bricks, census, memory })
}
