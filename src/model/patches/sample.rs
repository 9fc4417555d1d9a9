//! Drawing voxels by class. A back end counts each class in each plane, which tells the plane of a class's k-th voxel,
//! and then finds it there. So no list of voxels is made. Planes lie across the first axis.

use bytemuck::{Pod, Zeroable};

use super::random::Random;
use crate::ensure;
use crate::model::labels::selection::ensure_distinct;
use crate::model::options::SampleOptions;
use crate::model::{Result, Stage, alloc};

/// A class for each of some labels, and a last one for all the others.
pub struct Classes {
    /// Ascending.
    pub labels: Vec<i64>,
    weights: Vec<f64>,
}

/// The voxel of a class that `rank` others precede in its plane, in C order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct Pick {
    pub plane: u64,
    pub class_number: u64,
    pub rank: u64,
}

impl Classes {
    pub fn new(options: &SampleOptions) -> Result<Self> {
        let (labels, weights) = match (&options.weights, &options.weight_labels) {
            (None, None) => return Ok(Self { labels: vec![0], weights: vec![1.0, 1.0] }),
            (weights, labels) => (labels.as_deref().unwrap_or_default(), weights.as_deref().unwrap_or_default()),
        };
        let (given, wanted) = (labels.len(), weights.len());
        ensure!(given == wanted, Argument, "weight_labels has {given} values, but weights has {wanted}");
        ensure_distinct("weights", labels)?;
        let mut pairs = alloc::collect(labels.iter().copied().zip(weights.iter().copied()))?;
        pairs.sort_unstable_by_key(|pair| pair.0);
        for &(label, weight) in &pairs {
            let is_valid = (0.0..=1e300 / pairs.len() as f64).contains(&weight);
            ensure!(is_valid, Argument, "weights gives label {label} {weight:?}, but must be finite and not negative");
        }
        Ok(Self {
            labels: alloc::collect(pairs.iter().map(|pair| pair.0))?,
            weights: alloc::collect(pairs.iter().map(|pair| pair.1).chain([0.0]))?,
        })
    }

    pub fn count(&self) -> usize {
        self.labels.len() + 1
    }

    #[inline]
    pub fn of(&self, label: i64) -> usize {
        self.labels.binary_search(&label).unwrap_or(self.labels.len())
    }

    /// `counts` has a row for each class, with its voxels in each plane. Each draw takes a class, and then its voxel.
    pub fn draw(&self, stage: Stage, mut counts: Vec<u64>, draws: usize, seed: u64) -> Result<Vec<Pick>> {
        let planes = counts.len() / self.count();
        let (mut present, mut total_weight) = (Vec::new(), 0.0);
        for (class, row) in counts.chunks_mut(planes).enumerate() {
            (1..planes).for_each(|plane| row[plane] += row[plane - 1]);
            if row[planes - 1] > 0 && self.weights[class] > 0.0 {
                total_weight += self.weights[class];
                alloc::push(&mut present, (total_weight, class, &*row))?;
            }
        }
        let weighted = || self.labels.iter().zip(&self.weights).filter(|pair| *pair.1 > 0.0).map(|pair| pair.0);
        ensure!(
            !present.is_empty(),
            Argument,
            "no label that is present has a weight above 0: weights gives one to {:?}",
            weighted().take(20).collect::<Vec<_>>()
        );
        let mut random = Random::new(seed);
        let picks = (0..draws).map(|_| {
            let share = random.share() * total_weight;
            let (_, class, so_far) = present[present.partition_point(|class| class.0 <= share).min(present.len() - 1)];
            let rank = random.below(so_far[planes - 1]);
            let plane = so_far.partition_point(|&count| count <= rank);
            let before = so_far[..plane].last().unwrap_or(&0);
            Pick { plane: plane as u64, class_number: class as u64, rank: rank - before }
        });
        stage.collect(draws, picks)
    }
}
