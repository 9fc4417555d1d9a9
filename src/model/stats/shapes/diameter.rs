//! The largest distance between the vertices of a structure's mesh, in space and within a slice.
//!
//! A vertex lies half a step from a voxel's centre along one axis. So the farthest two belong to voxels on the convex
//! hull, and lie beyond them along the same axis. Each slice's hull thins the tips out. A tree of boxes over what is
//! left then skips each pair of boxes that cannot beat the best so far, which leaves few pairs to try.

use std::ops::Range;

use super::Tip;
use crate::model::{Result, alloc};

const LEAF_POINTS: usize = 4;

type Point = [u32; 3];

/// What is measured.
#[derive(Clone, Copy)]
pub struct Ruler {
    pub steps: [f64; 3],
    /// Slices lie across it. In 2D it is the added axis.
    pub slice_axis: usize,
    pub in_space: bool,
    pub in_slice: bool,
}

impl Ruler {
    /// The order in which [`Self::diameters`] needs the tips.
    pub fn key(&self, tip: &Tip) -> (i64, Point) {
        (tip.label, self.turned(tip.at))
    }

    fn turned<T: Copy>(&self, values: [T; 3]) -> [T; 3] {
        match self.slice_axis {
            0 => values,
            1 => [values[1], values[0], values[2]],
            _ => [values[2], values[0], values[1]],
        }
    }

    /// In space and within a slice, for all the tips of one structure. One that is not wanted is 0.
    pub fn diameters(&self, tips: &[Tip]) -> Result<[f64; 2]> {
        let (mut corners, mut search) =
            (Vec::new(), Search { steps: self.turned(self.steps), first_axis: 1, best: 0.0 });
        for slice in tips.chunk_by(|a, b| a.at[self.slice_axis] == b.at[self.slice_axis]) {
            let before = corners.len();
            let points = slice.iter().map(|tip| self.turned(tip.at));
            append_half_hull(&mut corners, points.clone())?;
            append_half_hull(&mut corners, points.rev())?;
            if self.in_slice {
                search.run(&mut corners[before..])?;
            }
        }
        let in_slice = std::mem::take(&mut search.best);
        if self.in_space {
            search.first_axis = 0;
            search.run(&mut corners)?;
        }
        Ok([search.best.sqrt(), in_slice.sqrt()])
    }
}

/// One side of Andrew's monotone chain, for sorted points of one slice.
fn append_half_hull(hull: &mut Vec<Point>, points: impl Iterator<Item = Point>) -> Result<()> {
    let before = hull.len();
    for point in points {
        while let [.., a, b] = hull[before..] {
            let from_a = |to: Point, axis: usize| i64::from(to[axis]) - i64::from(a[axis]);
            if from_a(b, 1) * from_a(point, 2) > from_a(b, 2) * from_a(point, 1) {
                break;
            }
            hull.pop();
        }
        alloc::push(hull, point)?;
    }
    Ok(())
}

struct Node {
    low: Point,
    high: Point,
    points: Range<usize>,
    /// The first child follows its parent. A leaf has none.
    second_child: Option<usize>,
}

struct Search {
    steps: [f64; 3],
    /// The vertices lie off the centres along this axis and the later ones.
    first_axis: usize,
    /// Squared.
    best: f64,
}

impl Search {
    fn run(&mut self, points: &mut [Point]) -> Result<()> {
        let mut nodes = alloc::with_capacity(2 * points.len())?;
        self.build(&mut nodes, points, 0);
        self.visit(&nodes, points, [0, 0]);
        Ok(())
    }

    /// The squared distance between the farthest vertices of two voxels. It never falls as they move apart, even as
    /// rounded, so it also bounds two boxes exactly.
    fn reach(&self, apart: Point) -> f64 {
        let squared = |beyond: usize| {
            (0..3).map(|axis| (f64::from(apart[axis] + u32::from(axis == beyond)) * self.steps[axis]).powi(2)).sum()
        };
        (self.first_axis..3).map(squared).fold(0.0, f64::max)
    }

    fn bound(&self, a: &Node, b: &Node) -> f64 {
        self.reach(std::array::from_fn(|axis| {
            a.high[axis].abs_diff(b.low[axis]).max(b.high[axis].abs_diff(a.low[axis]))
        }))
    }

    fn build(&self, nodes: &mut Vec<Node>, points: &mut [Point], first: usize) {
        let ends =
            |axis: usize| points.iter().fold([u32::MAX, 0], |[low, high], at| [low.min(at[axis]), high.max(at[axis])]);
        let (ends, place) = ([0, 1, 2].map(ends), nodes.len());
        let (low, high) = (ends.map(|ends| ends[0]), ends.map(|ends| ends[1]));
        nodes.push(Node { low, high, points: first..first + points.len(), second_child: None });
        if points.len() > LEAF_POINTS {
            let length = |axis: usize| f64::from(high[axis] - low[axis]) * self.steps[axis];
            let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
            let half = points.len() / 2;
            points.select_nth_unstable_by_key(half, |point| point[longest]);
            self.build(nodes, &mut points[..half], first);
            nodes[place].second_child = Some(nodes.len());
            self.build(nodes, &mut points[half..], first + half);
        }
    }

    fn visit(&mut self, nodes: &[Node], points: &[Point], pair: [usize; 2]) {
        let [larger, other] =
            if nodes[pair[0]].points.len() >= nodes[pair[1]].points.len() { pair } else { [pair[1], pair[0]] };
        let Some(second) = nodes[larger].second_child else {
            for a in &points[nodes[larger].points.clone()] {
                for b in &points[nodes[other].points.clone()] {
                    self.best = self.best.max(self.reach(std::array::from_fn(|axis| a[axis].abs_diff(b[axis]))));
                }
            }
            return;
        };
        let first = larger + 1;
        let pairs: &[_] = match larger == other {
            true => &[[first, second], [first, first], [second, second]],
            false => &[[first, other], [second, other]],
        };
        // The most promising pair goes first, so that the others are likely to be skipped.
        let mut bounded = [(0.0, [0; 2]); 3];
        bounded
            .iter_mut()
            .zip(pairs)
            .for_each(|(slot, &pair)| *slot = (self.bound(&nodes[pair[0]], &nodes[pair[1]]), pair));
        bounded.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (bound, pair) in bounded {
            if bound > self.best {
                self.visit(nodes, points, pair);
            }
        }
    }
}
