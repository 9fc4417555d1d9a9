//! The sums of each structure's shape, in a hash table. A map that has more labels than it holds is read again.

mod params;

use params::{SHAPE_ROWS, SHAPE_THREADS, SumParams, Sums, Tip, TipParams};

use crate::gpu::distances::compare::{KeySet, numbered};
use crate::gpu::labels::LabelMap;
use crate::gpu::{Ptr, Session, ensure_labels};
use crate::model::stats::shapes::cells::Cells;
use crate::model::stats::shapes::{Request, Surveyed};
use crate::model::{Result, View, alloc};

crate::kernels!("stats_shapes");

const FIRST_SLOTS: usize = 1024;

/// `map` has passed through [`Session::input`]. Waits for the stream.
pub fn survey(session: &Session, map: &View, request: &Request) -> Result<Surveyed> {
    let mut slots = FIRST_SLOTS;
    let sums = loop {
        match sums_within(session, map, request.cells, slots)? {
            Some(sums) => break sums,
            None => slots *= 8,
        }
    };
    let tips = request.tip_axes.map(|axes| tips(session, map, axes)).transpose()?;
    Ok(Surveyed { sums, tips: tips.unwrap_or_default() })
}

fn sums_within(session: &Session, map: &View, cells: &Cells, slots: usize) -> Result<Option<Vec<(i64, Sums)>>> {
    numbered(slots as u64, "places for labels")?;
    let (keys, sums, table) = (session.zeroed(slots)?, session.zeroed(slots)?, session.upload(&cells.by_code)?);
    let (bad, is_full) = (session.zeroed(1)?, session.zeroed::<u64>(1)?);
    let params = SumParams {
        map: LabelMap::new(map, bad.ptr()),
        planes: map.shape()[0] as u64 + u64::from(!cells.is_flat),
        bands: (map.shape()[1] as u64 + 1).div_ceil(SHAPE_ROWS.into()),
        is_flat: cells.is_flat.into(),
        cells: table.ptr(),
        labels: KeySet::new(keys.slice(0..slots)),
        sums: sums.ptr(),
        is_full: is_full.ptr(),
    };
    for kernel in [SUM_VOXELS, SUM_CELLS] {
        session.launch_for(kernel, (params.planes * params.bands * params.map.strips_per_row) as usize, &params)?;
    }
    let (keys, sums, bad, is_full) = session.download((&keys, &sums, &bad, &is_full))?;
    ensure_labels(map, bad[0])?;
    let found = keys.into_iter().map(|key| key as i64).zip(sums).filter(|entry| entry.0 != 0);
    (is_full[0] == 0).then(|| alloc::collect(found)).transpose()
}

/// They are counted first, and then listed in any order.
fn tips(session: &Session, map: &View, axes: [bool; 3]) -> Result<Vec<Tip>> {
    // The labels have been checked.
    let (map, count) = (LabelMap { validates: 0, ..LabelMap::new(map, Ptr::NULL) }, session.zeroed(1)?);
    let params = TipParams { map, axes: axes.map(u64::from), tips: Ptr::NULL, room: 0, count: count.ptr() };
    session.launch_for(LIST_TIPS, map.strips as usize, &params)?;
    let room = session.download(&count)?[0];
    let tips = session.uninit(room as usize)?;
    session.fill(&count, 0)?;
    session.launch_for(LIST_TIPS, map.strips as usize, &TipParams { tips: tips.ptr(), room, ..params })?;
    session.download(&tips)
}
