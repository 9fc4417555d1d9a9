//! Choosing patches by their scores, or at random.

use std::cmp::Ordering;

use super::grid::{FILLER, Grid};
use super::random::Random;
use crate::ensure;
use crate::model::options::{Order, SelectOptions};
use crate::model::sort::sort_by;
use crate::model::{Result, Stage, alloc};

impl SelectOptions {
    pub(crate) fn apply(&self, stage: Stage, grid: &Grid, scores: Option<&[f64]>) -> Result<Grid> {
        self.validate(grid, scores)?;
        stage.report(0.0)?;
        let scores = scores.unwrap_or_default();
        let ranked = matches!(self.order, Order::Lowest | Order::Highest);
        let passes = |&position: &usize| {
            grid.index(position) != FILLER
                && self.below.is_none_or(|limit| scores[position] < limit)
                && self.above.is_none_or(|limit| scores[position] > limit)
        };
        // Where every patch passes and none is ranked, a grid of any size is sampled without listing it.
        let listed = ranked || self.below.or(self.above).is_some() || grid.axes().is_none();
        let list = || stage.part(0.0, 0.1).collect(grid.count(), (0..grid.count()).filter(passes));
        let mut passed = listed.then(list).transpose()?;
        stage.report(0.1)?;
        let total = passed.as_ref().map_or(grid.count(), Vec::len);
        let count = self.count.map_or(total, |count| count.min(total));
        if let Some(passed) = passed.as_mut().filter(|_| ranked) {
            sort_by(stage.part(0.1, 0.8), passed, |&a, &b| self.rank(scores[a], scores[b]).then(a.cmp(&b)))?;
        }
        let places = match self.order {
            Order::Random => Random::new(self.seed).sample(stage.part(0.1, 0.8), count, total)?,
            _ => stage.part(0.8, 0.85).collect(count, 0..count)?,
        };
        let mut indices = alloc::filled(self.count.filter(|_| self.fill_up).unwrap_or(count), FILLER)?;
        for (done, place) in places.into_iter().enumerate() {
            indices[done] = passed.as_ref().map_or(place, |passed| passed[place]) as i64;
            stage.part(0.85, 0.9).passing(done, count)?;
        }
        grid.subset(stage.part(0.9, 1.0), &indices)
    }

    /// NaN comes last in either order.
    fn rank(&self, a: f64, b: f64) -> Ordering {
        let by_value = if self.order == Order::Lowest { a.partial_cmp(&b) } else { b.partial_cmp(&a) };
        by_value.unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
    }

    fn validate(&self, grid: &Grid, scores: Option<&[f64]>) -> Result<()> {
        for (name, limit) in [("below", self.below), ("above", self.above)] {
            ensure!(!limit.is_some_and(f64::is_nan), Argument, "{name} is NaN, but must be a number");
        }
        ensure!(!self.fill_up || self.count.is_some(), Argument, "fill_up is set, but count is not");
        let needed = self.below.or(self.above).is_some() || matches!(self.order, Order::Lowest | Order::Highest);
        let given = scores.map_or(0, <[f64]>::len);
        let fits = given == grid.count() || (scores.is_none() && !needed);
        ensure!(fits, Shape, "scores has {given} values, but the grid has {} patches", grid.count());
        Ok(())
    }
}
