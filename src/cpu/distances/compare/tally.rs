//! From the distances that the searches found to one direction's result.

use super::axes::Axes;
use super::brick::{self, Brick};
use super::far::Far;
use super::ladder::Ladder;
use super::near::Near;
use super::ranks::{Value, ranked, weight};
use super::worst::Worst;
use crate::model::distances::compare::{Directed, Index, Request};
use crate::model::{Result, alloc};

/// All that was found for one direction.
#[derive(Clone, Copy)]
pub struct Findings<'a> {
    pub ladder: &'a Ladder,
    pub near: &'a [Near],
    pub far: &'a [Far],
}

impl Findings<'_> {
    fn near_values(&self) -> impl Iterator<Item = Value> {
        let weight = |rung: usize| self.near.iter().map(|near| near.weights[rung]).sum();
        self.ladder
            .lengths
            .iter()
            .enumerate()
            .map(move |(rung, &length)| Value { distance: length, weight: weight(rung) })
            .filter(|value| value.weight > 0)
    }

    /// Appends every distance with its weight. A distance may appear more than once.
    pub fn add_values(&self, values: &mut Vec<Value>) -> Result<()> {
        alloc::reserve(values, self.ladder.lengths.len() + self.far.iter().map(|far| far.values.len()).sum::<usize>())?;
        values.extend(self.near_values());
        self.far.iter().for_each(|far| values.extend_from_slice(&far.values));
        Ok(())
    }

    /// `limit` is the tolerance of surface Dice. Sums are taken part by part, so no thread count changes them.
    pub fn finish(&self, request: &Request, axes: Axes, limit: f64, target: &[Brick]) -> Result<Directed> {
        let mut values = Vec::new();
        self.add_values(&mut values)?;
        let mut worst = Worst::default();
        let contenders = self.near.iter().map(|near| near.worst).chain(self.far.iter().map(|far| far.worst));
        contenders.for_each(|other| worst.offer(other.distance, other.index));
        let near_sums = self.near_values().map(|value| value.distance * value.weight as f64);
        let points = self.near.iter().map(|near| &near.points).chain(self.far.iter().map(|far| &far.points));
        Ok(Directed {
            weight: weight(&values),
            sum: near_sums.chain(self.far.iter().map(|far| far.sum)).sum(),
            within: values.iter().map(|value| if value.distance <= limit { value.weight } else { 0 }).sum(),
            max: worst.distance,
            worst: worst.index,
            partner: if worst.distance > 0.0 { partner(request, axes, worst, target) } else { worst.index },
            ranked: ranked(request, &mut values)?,
            points: alloc::collect(points.flatten().copied())?,
        })
    }
}

/// The first point of `target` in C order among those nearest to `worst`.
fn partner(request: &Request, axes: Axes, worst: Worst, target: &[Brick]) -> Index {
    // The distance to the box `low..=low + size`.
    let gap_to = |low: Index, size: u32| {
        let gap = |axis: usize| worst.index[axis].abs_diff(worst.index[axis].clamp(low[axis], low[axis] + size));
        request.metric.distance([gap(0).into(), gap(1).into(), gap(2).into()], request.spacing.steps())
    };
    let mut nearest = (f64::INFINITY, [0; 3]);
    for brick in target {
        let origin = axes.origin(brick.key);
        if gap_to(origin, 7) <= worst.distance {
            brick::for_each_place(brick.bits, |place| {
                let index = axes.index(origin, place);
                let candidate = (gap_to(index, 0), index);
                if candidate < nearest {
                    nearest = candidate;
                }
            });
        }
    }
    nearest.1
}
