//! Groups the points that the near search left into cubic cells, each an item of work for the far search.

use super::axes::Axes;
use super::brick::{self, Bits, Brick, Key};
use super::near::Near;
use super::tree::{LONGEST_SIDE, Tree, corner};
use crate::model::{Result, alloc};

/// About the bricks in a cell.
const BRICKS_IN_CELL: f64 = 64.0;
/// For up to this many cells, it is cheaper for each to read all of the target's bricks than to sort those.
const FEW_CELLS: usize = 32;

/// The points of one brick that are still to be measured.
pub struct CellBrick<'a> {
    cell: Key,
    pub key: Key,
    pub bits: &'a Bits,
    /// Its points' codes come first.
    pub codes: &'a [u8],
}

/// A cell's sides in bricks. It is about a cube in mm, since the targets that matter to a box reach as far on every
/// axis as its longest side does.
pub fn cell_sides(axes: Axes, steps: [f64; 3]) -> [u32; 3] {
    let steps = axes.to_memory(steps);
    let real = &steps[usize::from(axes.flat)..];
    let volume = BRICKS_IN_CELL * real.iter().product::<f64>();
    // A search, since roots round differently from one system to the next, and the cells fix the order of the sums.
    let mut side = real.iter().copied().fold(0.0, f64::max);
    while real.iter().map(|_| side).product::<f64>() < volume {
        side *= 1.0625;
    }
    steps.map(|step| ((side / step).round() as u32).clamp(1, LONGEST_SIDE))
}

/// The points of one direction that the near search left, by cell, and the target's bricks.
pub struct Plan<'a> {
    bricks: Vec<CellBrick<'a>>,
    pub tree: Tree<'a>,
}

impl<'a> Plan<'a> {
    pub fn new(axes: Axes, sides: [u32; 3], near: &'a [Near], target: &'a [Brick<'a>]) -> Result<Self> {
        let mut bricks = alloc::with_capacity(near.iter().map(|near| near.far.bricks.len()).sum())?;
        for near in near {
            let mut codes = &near.far.codes[..];
            for (key, bits) in &near.far.bricks {
                bricks.push(CellBrick { cell: corner(*key, sides), key: *key, bits, codes });
                if !codes.is_empty() {
                    codes = &codes[brick::count(bits) as usize..];
                }
            }
        }
        bricks.sort_unstable_by_key(|brick| (brick.cell, brick.key));
        let cell_count = cells(&bricks).count();
        let tree =
            Tree::new(axes, if cell_count == 0 { &[] } else { target }, (cell_count > FEW_CELLS).then_some(sides))?;
        Ok(Self { bricks, tree })
    }

    pub fn cells(&self) -> impl Iterator<Item = &[CellBrick<'a>]> {
        cells(&self.bricks)
    }
}

fn cells<'a, 'b>(bricks: &'b [CellBrick<'a>]) -> impl Iterator<Item = &'b [CellBrick<'a>]> {
    bricks.chunk_by(|a, b| a.cell == b.cell)
}
