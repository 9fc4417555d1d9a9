//! Which predicted objects stand for which lesion, and what became of each.

use super::super::scores::{dice, iou};
use super::objects::{Contact, Object, Objects};
use super::{Rules, assignment};
use crate::model::distances::compare::Row;
use crate::model::labels::components::Component;
use crate::model::labels::selection::ascending;
use crate::model::options::{MatchScore, Matching};
use crate::model::sort::sort_by;
use crate::model::{Result, Stage, alloc};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found,
    Missed,
    FalsePositive,
    TooSmall,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Found => "found",
            Self::Missed => "missed",
            Self::FalsePositive => "false_positive",
            Self::TooSmall => "too_small",
        }
    }
}

/// A lesion of the reference, or a false positive.
#[derive(Clone, Copy, Debug)]
pub struct Lesion {
    pub row: i64,
    pub outcome: Outcome,
    /// Of its first predicted object, and its own in the reference. 0 stands for none.
    pub ids: [i64; 2],
    pub predicted_objects: usize,
    /// Its voxels in the reference, or those of the false positive.
    pub whole: Component,
}

/// A contact whose score reaches the threshold.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// As in [`Contact`].
    pub ends: [usize; 2],
    pub score: f64,
}

/// Each row's lesions and then its false positives, by id. Beside them, the components that each is measured on.
pub fn lesions(stage: Stage, objects: &Objects, rules: &Rules, voxel_volume: f64) -> Result<(Vec<Lesion>, Vec<Row>)> {
    let [predicted, reference] = &objects.sides;
    let mut pairs = pairs(stage, objects, rules)?;
    pairs.sort_unstable_by_key(|&[pred, lesion]| (lesion, pred));
    let mut is_used = alloc::filled(predicted.len(), false)?;
    pairs.iter().for_each(|pair| is_used[pair[0]] = true);

    let mut listed = alloc::with_capacity(reference.len() + is_used.iter().filter(|used| !**used).count())?;
    let mut rest = &pairs[..];
    for (position, object) in reference.iter().enumerate() {
        let own;
        (own, rest) = rest.split_at(rest.partition_point(|pair| pair[1] == position));
        let outcome = match own {
            _ if object.whole.count as f64 * voxel_volume <= rules.options.min_volume => Outcome::TooSmall,
            [] => Outcome::Missed,
            _ => Outcome::Found,
        };
        let ids = [own.first().map_or(0, |pair| predicted[pair[0]].id), object.id];
        let parts = own.iter().map(|pair| &predicted[pair[0]]).chain([object]);
        let components = ascending(parts.flat_map(|part| objects.components(part)).copied())?;
        listed.push((
            Lesion { row: object.row, outcome, ids, predicted_objects: own.len(), whole: object.whole },
            components,
        ));
        stage.part(1.0, 1.0).passing(position, reference.len())?;
    }
    for (object, _) in predicted.iter().zip(is_used).filter(|entry| !entry.1) {
        let &Object { row, id, whole, .. } = object;
        let lesion = Lesion { row, outcome: Outcome::FalsePositive, ids: [id, 0], predicted_objects: 1, whole };
        listed.push((lesion, alloc::copied(objects.components(object))?));
    }
    listed.sort_unstable_by_key(|(lesion, _)| {
        (lesion.row, lesion.outcome == Outcome::FalsePositive, lesion.ids[1], lesion.ids[0])
    });
    let lesions = alloc::collect(listed.iter().map(|entry| entry.0))?;
    Ok((lesions, alloc::collect(listed.into_iter().zip(0..).map(|((_, sources), id)| Row { id, sources }))?))
}

/// The ends of the contacts that are matched.
fn pairs(stage: Stage, objects: &Objects, rules: &Rules) -> Result<Vec<[usize; 2]>> {
    let sizes = objects.sides.each_ref().map(Vec::len);
    match rules.options.matching {
        Matching::Zones => alloc::collect(objects.contacts.iter().map(|contact| contact.ends)),
        Matching::Greedy => greedy(stage, candidates(objects, rules)?, sizes),
        Matching::Bipartite => assignment::best_pairs(stage, &candidates(objects, rules)?, sizes),
    }
}

/// In the order of their ends.
fn candidates(objects: &Objects, rules: &Rules) -> Result<Vec<Candidate>> {
    let formula = match rules.options.score {
        MatchScore::Iou => iou,
        MatchScore::Dice => dice,
    };
    let scored = objects.contacts.iter().map(|&Contact { ends, voxels }| {
        let sizes = [0, 1].map(|side| objects.sides[side][ends[side]].whole.count);
        Candidate { ends, score: formula(sizes, voxels) }
    });
    alloc::collect(scored.filter(|candidate| candidate.score >= rules.threshold))
}

fn greedy(stage: Stage, mut candidates: Vec<Candidate>, sizes: [usize; 2]) -> Result<Vec<[usize; 2]>> {
    sort_by(stage, &mut candidates, |a, b| b.score.total_cmp(&a.score).then(a.ends.cmp(&b.ends)))?;
    let (mut preds_taken, mut lesions_taken) = (alloc::filled(sizes[0], false)?, alloc::filled(sizes[1], false)?);
    let mut pairs = Vec::new();
    for Candidate { ends: [pred, lesion], .. } in candidates {
        if !preds_taken[pred] && !lesions_taken[lesion] {
            (preds_taken[pred], lesions_taken[lesion]) = (true, true);
            alloc::push(&mut pairs, [pred, lesion])?;
        }
    }
    Ok(pairs)
}
