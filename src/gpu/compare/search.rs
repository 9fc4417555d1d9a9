//! The distance of each listed point.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::bricks::{Bricks, brick_grid, numbered};
use super::points::{PackedPoint, Plan, Points};
use crate::gpu::{Buffer, Ptr, Session};
use crate::model::Result;
use crate::model::compare::Request;

const MODULE: &str = "compare_search";
const SEARCH_THREADS: usize = 128;
/// Points differ widely in cost. Many short blocks let the GPU even that out.
const POINTS_PER_THREAD: usize = 2;
const MOST_BLOCKS: usize = 1 << 20;

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Ruler {
    steps: [f64; 3],
    metric: i32,
    last: i32,
}

/// As `Found` in `cuda/compare_search.cuh`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Found {
    pub max: f64,
    pub worst: u64,
    pub partner: u64,
    pub weight: u64,
    pub values: u64,
    pub within: u64,
    pub sum: [u64; 2],
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Search {
    pub bricks: Bricks,
    ruler: Ruler,
    plans: Ptr<Plan>,
    points: Ptr<PackedPoint>,
    point_count: u64,
    distances: Ptr<f64>,
    found: Ptr<Found>,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct TreeParams {
    search: Search,
    children: Ptr<u32>,
    added: Ptr<u64>,
    roots: u64,
}

pub struct Searched<'s> {
    pub search: Search,
    /// For each direction. Only `max` is set.
    pub found: Buffer<'s, Found>,
    _distances: Buffer<'s, f64>,
}

pub fn run<'s>(session: &'s Session, request: &Request, bricks: Bricks, points: &Points) -> Result<Searched<'s>> {
    let (directions, count, axes) = (points.plans.len(), points.list.len(), bricks.frame.axes);
    let (distances, found) = (session.uninit(count)?, session.zeroed(directions)?);
    let search = Search {
        bricks,
        ruler: Ruler {
            steps: axes.map(|axis| request.spacing.steps()[axis as usize]),
            metric: request.metric as i32,
            last: axes.iter().take_while(|&&axis| axis != 2).count() as i32,
        },
        plans: points.device_plans.ptr(),
        points: points.list.ptr(),
        point_count: count as u64,
        distances: distances.ptr(),
        found: found.ptr(),
    };

    // A level has no more nodes than leaves, nor than cells. Each leaf may also waste one node in a race.
    let grid = brick_grid(request);
    let cells = |level: u32| grid.iter().map(|length| length.div_ceil(1 << level) as u64).product::<u64>();
    let most_nodes = |leaves: u64| leaves + (1..bricks.frame.levels).map(|level| cells(level).min(leaves)).sum::<u64>();
    let targets = (0..directions).filter(|direction| points.plans[direction ^ 1].points > 0);
    let nodes = directions as u64 + targets.map(|target| most_nodes(points.counts[target].bricks)).sum::<u64>();
    // The count of added nodes follows the last node.
    let end = 8 * numbered(nodes, "tree nodes")?;
    let children = session.zeroed::<u32>(end + 2)?;
    let added = children.slice(end..end + 2).ptr().cast();
    let trees = TreeParams { search, children: children.ptr(), added, roots: directions as u64 };
    session.launch_named_for(MODULE, "grow_trees", bricks.halves as usize, &trees)?;
    let blocks = count.div_ceil(SEARCH_THREADS * POINTS_PER_THREAD).min(MOST_BLOCKS);
    session.launch_named(MODULE, "find_distances", blocks, SEARCH_THREADS, &trees)?;
    Ok(Searched { search, found, _distances: distances })
}
