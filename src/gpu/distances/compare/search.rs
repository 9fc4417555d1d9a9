//! From the surfaces to each direction's distinct distances. Nothing here waits for the stream.

use super::bricks::Masks;
use super::packing::brick_grid;
use super::params::{
    COMPARE_THREADS, FarParams, FarPoint, Findings, Kept, KeySet, Lengths, NearCounts, NearParams, Packet, Search,
    Surface, TallyParams, Value, Values,
};
use super::scales::{self, Scales};
use super::{Batch, numbered};
use crate::gpu::{Buffer, Metric, Session, WARP};
use crate::model::Result;
use crate::model::distances::compare::Request;

crate::kernels!("distances_compare_near");
crate::kernels!("distances_compare_far");
crate::kernels!("distances_compare_tally");

pub struct Searched<'s> {
    pub search: Search,
    pub values: Values,
    /// Every point, if the request keeps them.
    pub kept: Buffer<'s, Kept>,
    _memory: Memory<'s>,
}

/// The arrays that [`Search`] and [`Values`] point to.
struct Memory<'s> {
    scales: Scales<'s>,
    near_counts: Buffer<'s, NearCounts>,
    findings: Buffer<'s, Findings>,
    lengths: Buffer<'s, Lengths>,
    points: Buffer<'s, FarPoint>,
    distances: Buffer<'s, f64>,
    packets: Buffer<'s, Packet>,
    value_table: Buffer<'s, Value>,
    used_values: Buffer<'s, u32>,
}

impl<'s> Memory<'s> {
    /// Has room for every point that the near search may leave, though it seldom leaves many.
    fn new(session: &'s Session, batch: &Batch, masks: &Masks) -> Result<Self> {
        let census = &masks.census;
        let points = if batch.request().keep_points { census.points } else { census.apart };
        // As `value_slots` in `cuda/distances_compare_search.cuh`.
        let value_slots = numbered(points + points / 4, "distances")? as usize;
        let (points, directions) = (points as usize, 2 * census.rows as usize);
        // Each side of a brick may end in a packet that is not full.
        let packets = points.min(points / WARP + 2 * census.bricks as usize);
        // The fewer the directions, the more warps meet in each.
        let copies = (1024 / directions).clamp(1, 32);
        Ok(Self {
            scales: scales::upload(session, batch, &masks.bricks.packing)?,
            near_counts: session.zeroed(copies * directions)?,
            findings: session.zeroed(directions)?,
            lengths: session.zeroed(1)?,
            points: session.uninit(points)?,
            distances: session.uninit(points)?,
            packets: session.uninit(packets)?,
            value_table: session.uninit(value_slots)?,
            used_values: session.uninit(value_slots)?,
        })
    }
}

/// There must be at least one row.
pub fn run<'s>(session: &'s Session, batch: &Batch, masks: &Masks) -> Result<Searched<'s>> {
    let request = batch.request();
    let memory = Memory::new(session, batch, masks)?;
    let search = Search {
        bricks: masks.bricks,
        brick_count: masks.census.bricks,
        directions: memory.findings.len() as u32,
        metric: request.metric,
        scale_count: memory.scales.scales.len() as u32,
        scales: memory.scales.scales.ptr(),
        weights: memory.scales.weights.ptr(),
        near_counts: memory.near_counts.ptr(),
        copies: (memory.near_counts.len() / memory.findings.len()) as u64,
        findings: memory.findings.ptr(),
        points: memory.points.ptr(),
        distances: memory.distances.ptr(),
        packets: memory.packets.ptr(),
        lengths: memory.lengths.ptr(),
    };
    let near = match request.convention.surface {
        Surface::Elements => SEARCH_NEAR_ELEMENTS,
        Surface::Edges | Surface::Solid => SEARCH_NEAR_VOXELS,
    };
    let params = NearParams { search, moves: memory.scales.moves.ptr(), lists_all: request.keep_points.into() };
    session.launch_for(near, search.brick_count as usize * WARP, &params)?;

    let values = Values { table: memory.value_table.ptr(), used: memory.used_values.ptr() };
    let kept = session.uninit(if request.keep_points { memory.points.len() } else { 0 })?;
    if !memory.packets.is_empty() {
        search_far(session, request, search, memory.packets.len())?;
        let params = TallyParams { search, values, kept: kept.ptr() };
        session.launch_for(PREPARE_VALUES, memory.value_table.len(), &params)?;
        session.launch_for(TALLY_FAR, memory.packets.len() * WARP, &params)?;
    }
    Ok(Searched { search, values, kept, _memory: memory })
}

fn search_far(session: &Session, request: &Request, search: Search, most_packets: usize) -> Result<()> {
    // A level of the trees has no more nodes than there are bricks, nor than it has cells.
    let (grid, bricks, rows) = (brick_grid(request), u64::from(search.brick_count), u64::from(search.directions / 2));
    let cells = |level: u32| grid.iter().map(|length| length.div_ceil(1 << (2 * level)) as u64).product::<u64>();
    let nodes: u64 =
        (1..=search.bricks.packing.levels).map(|level| bricks.min(cells(level).saturating_mul(rows))).sum();
    let slots = numbered(nodes + nodes / 2 + 1, "tree nodes")?;
    let (keys, children) = (session.zeroed(slots as usize)?, session.zeroed(2 * slots as usize)?);
    let nodes = KeySet { keys: keys.ptr(), slots, patience: slots };
    let params = FarParams { search, nodes, children: children.ptr() };
    session.launch_for(GROW_TREES, 2 * search.brick_count as usize, &params)?;
    let kernel = match request.metric {
        Metric::Euclidean => SEARCH_FAR_EUCLIDEAN,
        Metric::Taxicab => SEARCH_FAR_TAXICAB,
        Metric::Chessboard => SEARCH_FAR_CHESSBOARD,
    };
    session.launch_for(kernel, most_packets * WARP, &params)
}
