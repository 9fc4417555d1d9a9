//! A target's bricks, gathered into ever larger boxes, so that a cell of the far search reads only those near it.

use std::ops::Range;

use super::axes::Axes;
use super::brick::{self, Brick, Key};
use super::cloud::{At, Cloud};
use crate::model::{Result, alloc};

/// The most boxes at the top level.
const TOP: usize = 128;
/// Along each axis, the boxes of one level that make a box of the next.
const GROWTH: u32 = 4;
/// A side in bricks that spans every axis. Its voxels are still whole numbers in `f32`.
pub const LONGEST_SIDE: u32 = 1 << 20;

/// Boxes of one size.
pub struct Level {
    /// From a box's first voxel to its last.
    pub span: At,
    /// Each with its own position, for [`position`].
    pub origins: Cloud<4>,
    /// For each box, its boxes in the level below. At level 0 it is one brick of the target.
    contents: Vec<Range<u32>>,
}

impl Level {
    pub fn len(&self) -> usize {
        self.contents.len()
    }

    #[inline(always)]
    pub fn contents(&self, of: usize) -> Range<usize> {
        self.contents[of].start as usize..self.contents[of].end as usize
    }

    fn new(axes: Axes, side: [u32; 3], nodes: &[Node]) -> Result<Self> {
        let mut origins = Cloud::default();
        origins.make_room(nodes.len())?;
        for (i, node) in nodes.iter().enumerate() {
            let [a, b, c] = axes.origin(node.corner).map(|start| start as f32);
            origins.set(i, [a, b, c, f32::from_bits(i as u32)]);
        }
        let mut span = side.map(|bricks| (8 * bricks - 1) as f32);
        if axes.flat {
            span[0] = 0.0;
        }
        let contents = alloc::collect(nodes.iter().map(|node| node.contents.clone()))?;
        Ok(Self { span: axes.to_caller(span), origins, contents })
    }
}

/// The position in its level of box `i` of some that were copied from there.
#[inline(always)]
pub fn position(origins: &Cloud<4>, i: usize) -> usize {
    origins.array(3)[i].to_bits() as usize
}

/// A box while its level is built.
struct Node {
    /// The keys of its first brick, and of its parent's.
    corner: Key,
    parent: Key,
    contents: Range<u32>,
}

/// The key of the first brick of the box that holds `key`, among boxes of `side` bricks.
pub fn corner(key: Key, side: [u32; 3]) -> Key {
    let position = brick::position(key);
    brick::key([0, 1, 2].map(|axis| (position[axis] - position[axis] % side[axis]) as usize))
}

pub struct Tree<'a> {
    /// The boxes of level 0.
    pub bricks: Vec<Brick<'a>>,
    /// From the bricks upwards.
    pub levels: Vec<Level>,
}

impl<'a> Tree<'a> {
    /// The boxes above the bricks start at `first_side` bricks. With `None`, the bricks are the only level.
    pub fn new(axes: Axes, target: &'a [Brick<'a>], first_side: Option<[u32; 3]>) -> Result<Self> {
        let leaf = |(brick, i): (&Brick, u32)| Node { corner: brick.key, parent: 0, contents: i..i + 1 };
        let mut nodes = alloc::collect(target.iter().zip(0..).map(leaf))?;
        let (mut levels, mut side, mut next_side) = (Vec::new(), [1; 3], first_side);
        while let Some(parent_side) = next_side.filter(|_| nodes.len() > TOP) {
            nodes.iter_mut().for_each(|node| node.parent = corner(node.corner, parent_side));
            nodes.sort_unstable_by_key(|node| node.parent);
            levels.push(Level::new(axes, side, &nodes)?);
            let mut end = 0;
            nodes = alloc::collect(nodes.chunk_by(|a, b| a.parent == b.parent).map(|children| {
                end += children.len() as u32;
                Node { corner: children[0].parent, parent: 0, contents: end - children.len() as u32..end }
            }))?;
            (side, next_side) = (parent_side, Some(parent_side.map(|bricks| LONGEST_SIDE.min(GROWTH * bricks))));
        }
        levels.push(Level::new(axes, side, &nodes)?);
        let bricks = alloc::collect(levels[0].contents.iter().map(|brick| target[brick.start as usize]))?;
        Ok(Self { bricks, levels })
    }
}
