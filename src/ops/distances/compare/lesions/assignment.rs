//! The one-to-one matching whose scores have the largest sum.
//!
//! Candidates that share an object form a cluster, and each cluster is solved alone. Lesions make small clusters, which
//! go to the crate `lsap`, a port of SciPy's solver. That needs a dense matrix, and touching cells can make one cluster
//! of a whole image, so a large cluster goes to `augmenting`, which needs only the candidates.

use super::augmenting;
use super::matching::Candidate;
use crate::error;
use crate::model::{Result, Stage, alloc};

/// The most entries of a dense matrix. `lsap` cannot report a failed allocation or be cancelled, so they stay few.
const MOST_DENSE: usize = 4096;

/// `candidates` are in the order of their ends, of which each side has `sizes`.
pub fn best_pairs(stage: Stage, candidates: &[Candidate], sizes: [usize; 2]) -> Result<Vec<[usize; 2]>> {
    let clusters = clusters(candidates, sizes)?;
    let mut sorted = alloc::copied(candidates)?;
    sorted.sort_unstable_by_key(|candidate| (clusters[candidate.ends[0]], candidate.ends));
    let (mut pairs, mut done) = (alloc::with_capacity(sizes[0].min(sizes[1]))?, 0);
    for cluster in sorted.chunk_by_mut(|a, b| clusters[a.ends[0]] == clusters[b.ends[0]]) {
        let stage = stage.items(done, done + cluster.len(), candidates.len());
        stage.report_if_due(0.0)?;
        done += cluster.len();
        let members = [renumber(cluster, 0)?, renumber(cluster, 1)?];
        let sizes = members.each_ref().map(Vec::len);
        let is_small = sizes[0].saturating_mul(sizes[1]) <= MOST_DENSE;
        let best = if is_small { dense(cluster, sizes)? } else { augmenting::best_pairs(stage, cluster, sizes)? };
        pairs.extend(best.into_iter().map(|[pred, lesion]| [members[0][pred], members[1][lesion]]));
    }
    Ok(pairs)
}

/// For each predicted object, the first one of its cluster.
fn clusters(candidates: &[Candidate], sizes: [usize; 2]) -> Result<Vec<usize>> {
    let (mut parents, mut first_suitors) = (alloc::collect(0..sizes[0])?, alloc::filled(sizes[1], None)?);
    for &Candidate { ends: [pred, lesion], .. } in candidates {
        let [a, b] = [pred, *first_suitors[lesion].get_or_insert(pred)].map(|mut object| {
            while parents[object] != object {
                parents[object] = parents[parents[object]];
                object = parents[object];
            }
            object
        });
        parents[a.max(b)] = a.min(b);
    }
    // A parent never comes after its child.
    (0..sizes[0]).for_each(|object| parents[object] = parents[parents[object]]);
    Ok(parents)
}

/// Numbers one side's ends from 0, and gives what each was.
fn renumber(cluster: &mut [Candidate], side: usize) -> Result<Vec<usize>> {
    let mut members = alloc::collect(cluster.iter().map(|candidate| candidate.ends[side]))?;
    members.sort_unstable();
    members.dedup();
    for candidate in cluster {
        candidate.ends[side] = members.partition_point(|&member| member < candidate.ends[side]);
    }
    Ok(members)
}

fn dense(cluster: &[Candidate], [rows, columns]: [usize; 2]) -> Result<Vec<[usize; 2]>> {
    let mut scores = alloc::zeroed(rows * columns)?;
    cluster.iter().for_each(|candidate| scores[candidate.ends[0] * columns + candidate.ends[1]] = candidate.score);
    let (preds, lesions) = lsap::solve(rows, columns, &scores, true)
        .map_err(|cause| error!(Internal, "the matching failed: {cause:?}"))?;
    // The solver also pairs objects that do not touch, at a score of 0.
    let pairs = preds.into_iter().zip(lesions).filter(|&(pred, lesion)| scores[pred * columns + lesion] > 0.0);
    alloc::collect(pairs.map(Into::into))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Progress;

    #[test]
    fn both_solvers_reach_the_same_sum() {
        let (progress, mut state) = (Progress::default(), 1u64);
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % limit
        };
        for round in 0..500 {
            let (sizes, levels) = ([1 + below(30), 1 + below(30)], [1, 4, 1000][round % 3]);
            let mut candidates = Vec::new();
            for ends in (0..sizes[0]).flat_map(|pred| (0..sizes[1]).map(move |lesion| [pred, lesion])) {
                let score = (1 + below(levels)) as f64 / levels as f64;
                candidates.extend((below(8) == 0).then_some(Candidate { ends, score }));
            }
            let sum = |pairs: Vec<[usize; 2]>| -> f64 {
                assert!(pairs.iter().all(|a| pairs.iter().all(|b| a == b || (a[0] != b[0] && a[1] != b[1]))));
                pairs.iter().map(|&ends| candidates.iter().find(|each| each.ends == ends).unwrap().score).sum()
            };
            let whole = sum(dense(&candidates, sizes).unwrap());
            assert!((sum(best_pairs(progress.stage(), &candidates, sizes).unwrap()) - whole).abs() < 1e-9);
            assert!((sum(augmenting::best_pairs(progress.stage(), &candidates, sizes).unwrap()) - whole).abs() < 1e-9);
        }
    }
}
