//! The best matching of a large and sparse cluster, by shortest augmenting paths.
//!
//! Each object has a price. The two prices of a candidate add up to at least its score, and exactly to it if it is
//! matched; what they exceed it by is its slack. An object that is not matched has the price 0. A matching with such
//! prices is the best. Predicted objects join one at a time, each along the path of least slack that ends at a free
//! lesion, or at a predicted object that gives up its own. A search stops there, so it seldom goes far.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::matching::Candidate;
use crate::model::{Result, Stage, alloc};

/// Where a search can go. Among equally near steps, those that end it come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    ToFree { lesion: usize, from: usize },
    GiveUp { pred: usize },
    ToTaken { lesion: usize, from: usize, holder: usize },
}

struct Market<'a> {
    candidates: &'a [Candidate],
    /// By side and object.
    prices: [Vec<f64>; 2],
    partners: [Vec<Option<usize>>; 2],
    /// For each lesion that this search has passed, the predicted object from which it came.
    came_from: Vec<Option<usize>>,
    /// The steps, by the bits of their distance.
    open: BinaryHeap<Reverse<(u64, Step)>>,
    /// Each predicted object that this search has reached, with its distance.
    reached: Vec<(usize, f64)>,
}

/// `candidates` are in the order of their ends, of which each side has `sizes`.
pub fn best_pairs(stage: Stage, candidates: &[Candidate], sizes: [usize; 2]) -> Result<Vec<[usize; 2]>> {
    let mut market = Market {
        candidates,
        prices: [alloc::zeroed(sizes[0])?, alloc::zeroed(sizes[1])?],
        partners: [alloc::filled(sizes[0], None)?, alloc::filled(sizes[1], None)?],
        came_from: alloc::filled(sizes[1], None)?,
        open: BinaryHeap::new(),
        reached: Vec::new(),
    };
    for pred in 0..sizes[0] {
        stage.report_if_due(pred as f64 / sizes[0] as f64)?;
        market.join(pred)?;
    }
    alloc::collect(market.partners[0].iter().enumerate().filter_map(|(pred, lesion)| Some([pred, (*lesion)?])))
}

impl<'a> Market<'a> {
    fn candidates_of(&self, pred: usize) -> &'a [Candidate] {
        let before = |pred: usize| self.candidates.partition_point(|candidate| candidate.ends[0] < pred);
        &self.candidates[before(pred)..before(pred + 1)]
    }

    fn join(&mut self, pred: usize) -> Result<()> {
        let gains =
            self.candidates_of(pred).iter().map(|candidate| candidate.score - self.prices[1][candidate.ends[1]]);
        self.prices[0][pred] = gains.fold(0.0, f64::max);
        self.open.clear();
        self.reached.clear();
        self.reach(pred, 0.0)?;
        while let Some(Reverse((bits, step))) = self.open.pop() {
            let distance = f64::from_bits(bits);
            match step {
                Step::ToTaken { lesion, .. } if self.came_from[lesion].is_some() => continue,
                Step::ToTaken { lesion, from, holder } => {
                    self.came_from[lesion] = Some(from);
                    self.reach(holder, distance)?;
                    continue;
                }
                Step::ToFree { lesion, from } => self.settle(distance, from, Some(lesion)),
                Step::GiveUp { pred } => self.settle(distance, pred, None),
            }
            break;
        }
        Ok(())
    }

    /// Opens the steps from a predicted object.
    fn reach(&mut self, pred: usize, distance: f64) -> Result<()> {
        alloc::push(&mut self.reached, (pred, distance))?;
        let (candidates, price) = (self.candidates_of(pred), self.prices[0][pred]);
        self.open
            .try_reserve(candidates.len() + 1)
            .map_err(|_| alloc::exhausted::<(u64, Step)>(2 * self.open.len()))?;
        // Rounding can make a slack of 0 negative.
        let after = |slack: f64| (distance + if slack > 0.0 { slack } else { 0.0 }).to_bits();
        self.open.push(Reverse((after(price), Step::GiveUp { pred })));
        for &Candidate { ends: [from, lesion], score } in candidates {
            let step = match self.partners[1][lesion] {
                Some(holder) => Step::ToTaken { lesion, from, holder },
                None => Step::ToFree { lesion, from },
            };
            self.open.push(Reverse((after(price + self.prices[1][lesion] - score), step)));
        }
        Ok(())
    }

    /// Ends a search whose path has this length, and in which `pred` takes `lesion` or nothing.
    fn settle(&mut self, length: f64, mut pred: usize, mut lesion: Option<usize>) {
        for &(reached, distance) in &self.reached {
            self.prices[0][reached] -= length - distance;
            if let Some(held) = self.partners[0][reached] {
                self.prices[1][held] += length - distance;
            }
        }
        // Each object on the path hands its lesion to the one before.
        loop {
            if let Some(lesion) = lesion {
                self.partners[1][lesion] = Some(pred);
            }
            lesion = std::mem::replace(&mut self.partners[0][pred], lesion);
            let Some(earlier) = lesion.and_then(|handed| self.came_from[handed].take()) else { break };
            pred = earlier;
        }
        for held in self.reached.iter().filter_map(|entry| self.partners[0][entry.0]) {
            self.came_from[held] = None;
        }
    }
}
