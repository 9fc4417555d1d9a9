//! From the distances that the searches found to one direction's result.

use super::brick::{self, Brick, Frame};
use super::near::{Ladder, Near};
use crate::model::distances::compare::{Directed, Index, Point, Request};
use crate::model::{Result, alloc};

/// The first point in C order among the farthest.
#[derive(Clone, Copy)]
pub struct Worst {
    pub distance: f64,
    pub index: Index,
}

impl Default for Worst {
    fn default() -> Self {
        Self { distance: f64::NEG_INFINITY, index: [0; 3] }
    }
}

impl Worst {
    #[inline(always)]
    pub fn beats(&self, other: &Self) -> bool {
        self.distance > other.distance || (self.distance == other.distance && self.index < other.index)
    }

    #[inline(always)]
    pub fn offer(&mut self, distance: f64, index: Index) {
        if (Self { distance, index }).beats(self) {
            *self = Self { distance, index };
        }
    }
}

/// A distance and the weight of some points at it.
pub type Value = (f64, u64);

#[derive(Default)]
pub struct Tally {
    /// How equal distances are grouped here depends on the thread, so only ranks and counts may come from it.
    pub values: Vec<Value>,
    pub sum: f64,
    pub worst: Worst,
    pub points: Vec<Point>,
}

/// All that was found for one direction.
#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub ladder: &'a Ladder,
    pub near: &'a [Near],
    pub far: &'a [Tally],
}

impl Findings<'_> {
    fn near_values(&self) -> impl Iterator<Item = Value> {
        let weight = |rung: usize| self.near.iter().map(|near| near.weights[rung]).sum();
        self.ladder
            .lengths
            .iter()
            .enumerate()
            .map(move |(rung, &length)| (length, weight(rung)))
            .filter(|value| value.1 > 0)
    }

    pub fn add_values(&self, values: &mut Vec<Value>) -> Result<()> {
        alloc::reserve(values, self.ladder.lengths.len() + self.far.iter().map(|far| far.values.len()).sum::<usize>())?;
        values.extend(self.near_values());
        self.far.iter().for_each(|far| values.extend_from_slice(&far.values));
        Ok(())
    }

    pub fn finish(&self, request: &Request, frame: Frame, limit: f64, target: &[Brick]) -> Result<Directed> {
        let mut values = Vec::new();
        self.add_values(&mut values)?;
        let mut worst = Worst::default();
        let contenders = self.near.iter().map(|near| near.worst).chain(self.far.iter().map(|far| far.worst));
        contenders.for_each(|other| worst.offer(other.distance, other.index));
        let near_sums = self.near_values().map(|(distance, weight)| distance * weight as f64);
        let points = self.near.iter().map(|near| &near.points).chain(self.far.iter().map(|far| &far.points));
        Ok(Directed {
            weight: weight(&values),
            sum: near_sums.chain(self.far.iter().map(|far| far.sum)).sum(),
            within: values.iter().map(|&(distance, weight)| if distance <= limit { weight } else { 0 }).sum(),
            max: worst.distance,
            worst: worst.index,
            partner: if worst.distance > 0.0 { partner(request, frame, worst, target) } else { worst.index },
            ranked: ranked(request, &mut values)?,
            points: alloc::collect(points.flatten().copied())?,
        })
    }
}

fn weight(values: &[Value]) -> u64 {
    values.iter().map(|value| value.1).sum()
}

/// The distances at [`Request::ranks`].
pub fn ranked(request: &Request, values: &mut [Value]) -> Result<Vec<f64>> {
    let mut wanted = alloc::collect(request.ranks(weight(values)).zip(0..))?;
    wanted.sort_unstable();
    let mut found = alloc::zeroed(wanted.len())?;
    select(values, 0, &wanted, &mut found);
    Ok(found)
}

/// `wanted` holds ascending ranks, each with its place in `found`. `values` take up the ranks from `first`.
fn select(values: &mut [Value], first: u64, wanted: &[(u64, usize)], found: &mut [f64]) {
    if wanted.is_empty() {
        return;
    }
    let (below, middle, above) = values.select_nth_unstable_by_key(values.len() / 2, |value| value.0.to_bits());
    let start = first + weight(below);
    let [before, through] = [start, start + middle.1].map(|rank| wanted.partition_point(|entry| entry.0 < rank));
    wanted[before..through].iter().for_each(|entry| found[entry.1] = middle.0);
    select(below, first, &wanted[..before], found);
    select(above, start + middle.1, &wanted[through..], found);
}

/// The first point of `target` in C order among those nearest to `worst`.
fn partner(request: &Request, frame: Frame, worst: Worst, target: &[Brick]) -> Index {
    let gap_to = |low: Index, size: u32| {
        let gap = |axis: usize| worst.index[axis].abs_diff(worst.index[axis].clamp(low[axis], low[axis] + size));
        request.metric.distance([gap(0).into(), gap(1).into(), gap(2).into()], request.spacing.steps())
    };
    // With its sign turned, the nearest is the worst.
    let mut nearest = Worst::default();
    for brick in target {
        let origin = frame.origin(brick.key);
        if gap_to(origin, 7) <= worst.distance {
            brick::for_each_place(brick.bits, |place| {
                let index = frame.index(origin, place);
                nearest.offer(-gap_to(index, 0), index);
            });
        }
    }
    nearest.index
}
