//! From masks to the list of points whose distances are searched for.

use bytemuck::{NoUninit, Pod, Zeroable};

use super::bricks::{Bricks, slots_for};
use super::masks::Masks;
use crate::gpu::{Buffer, Ptr, Session};
use crate::model::compare::{Request, Surface};
use crate::model::{Result, alloc};

const MODULE: &str = "compare_points";

/// A half of a brick, a place in it, and a code.
pub type PackedPoint = u64;

/// One direction's totals.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Counts {
    pub voxels: u64,
    /// Only in the direction that starts from the prediction.
    pub overlap: u64,
    /// Those that hold a part of its surface.
    pub bricks: u64,
    points: u64,
    listed: u64,
}

impl Counts {
    /// The points that were left off the list. They weigh 1, and are at distance 0.
    pub fn unlisted(&self) -> u64 {
        self.points - self.listed
    }
}

/// Where one direction's points are, and its part of the table of distances. Empty if either mask is.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Plan {
    pub first_point: u64,
    pub points: u64,
    first_slot: u64,
    slots: u64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct PointParams {
    bricks: Bricks,
    lists_all: i64,
    counts: Ptr<Counts>,
    offsets: Ptr<u64>,
    plans: Ptr<Plan>,
    points: Ptr<PackedPoint>,
}

pub struct Points<'s> {
    /// As [`Masks::names`].
    pub names: Vec<u64>,
    pub counts: Vec<Counts>,
    pub plans: Vec<Plan>,
    pub device_plans: Buffer<'s, Plan>,
    pub list: Buffer<'s, PackedPoint>,
    /// Of all directions together.
    pub slots: usize,
}

pub fn list<'s>(session: &'s Session, request: &Request, masks: &Masks) -> Result<Points<'s>> {
    let halves = masks.bricks.halves as usize;
    let (totals, offsets) = (session.zeroed(2 * masks.names.len())?, session.uninit(halves)?);
    let mut params = PointParams {
        bricks: masks.bricks,
        lists_all: (request.keep_points || request.convention.surface == Surface::Elements).into(),
        counts: totals.ptr(),
        offsets: offsets.ptr(),
        plans: Ptr::NULL,
        points: Ptr::NULL,
    };
    session.launch_named_for(MODULE, "find_surfaces", 8 * halves, &params)?;
    session.launch_named_for(MODULE, "count_points", halves, &params)?;
    let (counts, names) = session.download((&totals, &masks.names))?;

    let (mut first_point, mut first_slot) = (0, 0);
    let plans = alloc::collect((0..counts.len()).map(|direction| {
        let points = if counts[direction ^ 1].voxels > 0 { counts[direction].listed } else { 0 };
        let plan = Plan { first_point, points, first_slot, slots: slots_for(points as usize) as u64 };
        (first_point, first_slot) = (first_point + points, first_slot + plan.slots);
        plan
    }))?;
    let (device_plans, list) = (session.upload(&plans)?, session.uninit(first_point as usize)?);
    (params.plans, params.points) = (device_plans.ptr(), list.ptr());
    session.launch_named_for(MODULE, "list_points", 8 * halves, &params)?;
    Ok(Points { names, counts, plans, device_plans, list, slots: first_slot as usize })
}
