//! The target bricks that matter to a box of points, found by pruning the [`Tree`] level by level.

use std::array::from_fn;
use std::ops::Range;

use super::axes::Axes;
use super::cloud::{At, Bounds, Cloud};
use super::prune::Pruner;
use super::tree::{Tree, position};
use crate::cpu::simd::Isa;
use crate::model::Result;

/// A stack of lists of boxes, each list from one level of a tree. One thread's scratch.
pub struct Shortlist {
    axes: Axes,
    origins: Cloud<4>,
    /// The points of the champion's brick.
    points: Cloud,
}

/// What a list is made for.
pub struct Search<'a> {
    pub tree: &'a Tree<'a>,
    pub pruner: &'a mut Pruner,
    pub bounds: Bounds,
}

impl Shortlist {
    pub fn new(axes: Axes) -> Self {
        Self { axes, origins: Cloud::default(), points: Cloud::default() }
    }

    /// The position at level 0 of an entry of a list of bricks.
    #[inline(always)]
    pub fn brick(&self, entry: usize) -> usize {
        position(&self.origins, entry)
    }

    /// Starts the stack again, with a list of bricks from the whole tree.
    #[inline(always)]
    pub fn of_tree(&mut self, isa: impl Isa, search: &mut Search) -> Result<Range<usize>> {
        let (levels, top) = (&search.tree.levels, search.tree.levels.len() - 1);
        let all = 0..levels[top].len();
        let nearest = search.nearest_box(isa, top, &levels[top].origins, &all)?;
        let mut champion = self.champion(isa, search, top, nearest)?;
        let mut list = 0..self.add(isa, search, 0, (top, all), champion)?;
        for level in (0..top).rev() {
            let mut end = list.end;
            for parent in list.clone() {
                let children = levels[level + 1].contents(position(&self.origins, parent));
                end = self.add(isa, search, end, (level, children), champion)?;
            }
            (list, champion) = self.narrow_at(isa, search, level, list.end..end, Some(champion))?;
        }
        Ok(list)
    }

    /// The part of a list of bricks that matters to a smaller box. It replaces all that was stacked on that list.
    #[inline(always)]
    pub fn narrow(&mut self, isa: impl Isa, search: &mut Search, list: Range<usize>) -> Result<Range<usize>> {
        Ok(self.narrow_at(isa, search, 0, list, None)?.0)
    }

    /// Prunes a list by a champion from among its boxes, unless that is the one that it was `pruned_by`.
    #[inline(always)]
    fn narrow_at(
        &mut self,
        isa: impl Isa,
        search: &mut Search,
        level: usize,
        list: Range<usize>,
        pruned_by: Option<At>,
    ) -> Result<(Range<usize>, At)> {
        let nearest = search.nearest_box(isa, level, &self.origins, &list)?;
        let champion = self.champion(isa, search, level, position(&self.origins, nearest))?;
        if pruned_by == Some(champion) {
            return Ok((list, champion));
        }
        let (contest, span) = (search.pruner.contest(champion, &search.bounds), search.tree.levels[level].span);
        Ok((
            self.origins.keep(
                isa,
                &list,
                #[inline(always)]
                |origins, _| contest.boxes(isa, origins, span),
            )?,
            champion,
        ))
    }

    /// Stacks from `end` those of a level's `boxes` that `champion` does not beat, and gives the new end.
    #[inline(always)]
    fn add(
        &mut self,
        isa: impl Isa,
        search: &Search,
        end: usize,
        (level, boxes): (usize, Range<usize>),
        champion: At,
    ) -> Result<usize> {
        let (contest, level) = (search.pruner.contest(champion, &search.bounds), &search.tree.levels[level]);
        self.origins.take(
            isa,
            end,
            (&level.origins, boxes),
            #[inline(always)]
            |origins, _| contest.boxes(isa, origins, level.span),
        )
    }

    /// A point near the centre of the search: from box `of` at `level`, each step goes to the nearest box within.
    #[inline(always)]
    fn champion(&mut self, isa: impl Isa, search: &mut Search, level: usize, mut of: usize) -> Result<At> {
        let levels = &search.tree.levels;
        for below in (0..level).rev() {
            of = search.nearest_box(isa, below, &levels[below].origins, &levels[below + 1].contents(of))?;
        }
        let end = self.points.list_brick(isa, self.axes, search.tree.bricks[of], 0)?;
        Ok(self.points.get(search.pruner.champion(isa, &self.points, &(0..end), search.bounds.centre())?))
    }
}

impl Search<'_> {
    /// The position in `range` of the box whose middle is nearest to the centre of the search.
    #[inline(always)]
    fn nearest_box(&mut self, isa: impl Isa, level: usize, origins: &Cloud<4>, range: &Range<usize>) -> Result<usize> {
        let (centre, span) = (self.bounds.centre(), self.tree.levels[level].span);
        self.pruner.champion(isa, origins, range, from_fn(|axis| centre[axis] - span[axis] / 2.0))
    }
}
