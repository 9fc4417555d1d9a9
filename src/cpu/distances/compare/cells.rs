//! Groups the points that the near search left into cubic cells, each an item of work for the far search.

use super::axes::Axes;
use super::brick::{self, Bits, Brick, Key};
use super::cloud::Cloud;
use super::near::Near;
use crate::model::{Result, alloc};

/// A cell's side, in bricks.
const CELL: u32 = 4;

/// The points of one brick that are still to be measured.
pub struct CellBrick<'a> {
    cell: [u32; 3],
    pub key: Key,
    pub bits: &'a Bits,
    /// Its points' codes come first.
    pub codes: &'a [u8],
}

/// The points of one direction that the near search left, by cell, and the origins of the target's bricks.
pub struct Plan<'a> {
    bricks: Vec<CellBrick<'a>>,
    pub target: &'a [Brick<'a>],
    pub origins: Cloud,
}

impl<'a> Plan<'a> {
    pub fn new(axes: Axes, near: &'a [Near], target: &'a [Brick<'a>]) -> Result<Self> {
        let mut plan = Self { bricks: Vec::new(), target, origins: Cloud::default() };
        for near in near {
            let mut codes = &near.far.codes[..];
            for (key, bits) in &near.far.bricks {
                let cell = brick::position(*key).map(|position| position / CELL);
                alloc::push(&mut plan.bricks, CellBrick { cell, key: *key, bits, codes })?;
                if !codes.is_empty() {
                    codes = &codes[brick::count(bits) as usize..];
                }
            }
        }
        if !plan.bricks.is_empty() {
            plan.bricks.sort_unstable_by_key(|brick| (brick.cell, brick.key));
            plan.origins.make_room(target.len())?;
            for (i, brick) in target.iter().enumerate() {
                plan.origins.set(i, axes.origin(brick.key).map(|start| start as f32));
            }
        }
        Ok(plan)
    }

    pub fn cells(&self) -> impl Iterator<Item = &[CellBrick<'a>]> {
        self.bricks.chunk_by(|a, b| a.cell == b.cell)
    }
}
