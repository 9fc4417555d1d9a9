//! From each point's distance to each row's results.

use std::ops::Range;

use bytemuck::{NoUninit, Pod, Zeroable};

use super::points::{Plan, Points};
use super::search::{Found, Search, Searched};
use crate::gpu::{Buffer, Ptr, Session};
use crate::model::compare::{Directed, Measured, Point, Pooling, Request, Surface};
use crate::model::{Result, alloc};

const MODULE: &str = "compare_tally";
const SELECT_THREADS: usize = 512;
/// The most values among which one thread finds a rank alone.
const SHORT: u64 = 256;

/// The bits of a distance, and a weight.
type Value = [u64; 2];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Kept {
    index: [u32; 3],
    code: u32,
    distance: f64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct TallyParams {
    search: Search,
    weights: Ptr<u64>,
    table: Ptr<Value>,
    kept: Ptr<Kept>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Gather {
    next: u64,
    limit: f64,
    scale: f64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct GatherParams {
    table: Ptr<Value>,
    slots: u64,
    plans: Ptr<Plan>,
    directions: u64,
    gathers: Ptr<Gather>,
    found: Ptr<Found>,
    values: Ptr<Value>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Question {
    first: u64,
    count: u64,
    rank: u64,
    answer: u64,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct SelectParams {
    values: Ptr<Value>,
    questions: Ptr<Question>,
    long_count: u64,
    count: u64,
    answers: Ptr<f64>,
}

/// One direction, or both of a row, once its distinct distances are counted.
#[derive(Clone)]
struct Sample {
    values: Range<u64>,
    /// Of all its points, and of those that were not listed.
    weight: u64,
    unlisted: u64,
}

impl Sample {
    fn joined(&self, next: &Self) -> Self {
        let values = self.values.start..next.values.end;
        Self { values, weight: self.weight + next.weight, unlisted: self.unlisted + next.unlisted }
    }
}

fn is_measured(row: &Measured) -> bool {
    !row.voxels.contains(&0)
}

/// Adds the distances to `rows`, which are in the order of the directions and have their counts.
pub fn finish(
    session: &Session,
    request: &Request,
    points: &Points,
    searched: &Searched,
    rows: &mut [Measured],
) -> Result<()> {
    let (search, weighted) = (searched.search, request.convention.surface == Surface::Elements);
    let weights = session.upload(if weighted { &request.weights.by_code[..] } else { &[] })?;
    let table = session.zeroed(points.slots)?;
    let kept = session.uninit(if request.keep_points { points.list.len() } else { 0 })?;
    let tally = TallyParams { search, weights: weights.ptr(), table: table.ptr(), kept: kept.ptr() };
    session.launch_named_for(MODULE, "tally_distances", points.list.len(), &tally)?;
    session.launch_named_for(MODULE, "find_partners", search.bricks.halves as usize, &search)?;
    let found = session.download(&searched.found)?;

    let mut value_count = 0;
    let samples =
        alloc::collect(found.iter().zip(&points.counts).zip(&points.plans).map(|((found, counts), plan)| {
            value_count += found.values;
            let weight = if weighted { found.weight } else { plan.points + counts.unlisted() };
            Sample { values: value_count - found.values..value_count, weight, unlisted: counts.unlisted() }
        }))?;
    let gathers = alloc::collect(samples.iter().zip(&found).enumerate().map(|(direction, (sample, found))| {
        let bound = (found.max * sample.weight as f64).max(f64::MIN_POSITIVE.sqrt());
        let scale = 2f64.powi(62 - bound.log2().ceil() as i32);
        Gather { next: sample.values.start, limit: request.limit(rows[direction / 2].id), scale }
    }))?;
    let (values, device_gathers) = (session.uninit(value_count as usize)?, session.upload(&gathers)?);
    let gather = GatherParams {
        table: table.ptr(),
        slots: points.slots as u64,
        plans: points.device_plans.ptr(),
        directions: gathers.len() as u64,
        gathers: device_gathers.ptr(),
        found: searched.found.ptr(),
        values: values.ptr(),
    };
    session.launch_named_for(MODULE, "gather_values", points.slots, &gather)?;

    let pooled = request.convention.pooling == Pooling::Pooled;
    let pairs = rows.iter().zip(samples.as_chunks::<2>().0).filter(|(row, _)| is_measured(row));
    let asked = pairs.flat_map(|(_, [a, b])| [a.clone(), b.clone()].into_iter().chain(pooled.then(|| a.joined(b))));
    let answers = select(session, request, &values, asked)?;
    let (found, answers, kept) = session.download((&searched.found, &answers, &kept))?;

    let mut answers = &answers[..];
    let mut ranked = || alloc::copied(answers.split_off(..2 * request.percentiles.len()).unwrap_or_default());
    let directed = |direction: usize, ranked: Vec<f64>| -> Result<Directed> {
        let (found, sample, gather) = (&found[direction], &samples[direction], &gathers[direction]);
        let Plan { first_point, points: count, .. } = points.plans[direction];
        let own = kept.iter().skip(first_point as usize).take(count as usize);
        let weight_of = |code: u32| if weighted { request.weights.by_code[code as usize] } else { 1 };
        let partner = search.bricks.frame.index(!found.partner);
        Ok(Directed {
            weight: sample.weight,
            sum: (found.sum[0] as f64 + found.sum[1] as f64 / 2f64.powi(32)) / gather.scale,
            within: found.within + if gather.limit >= 0.0 { sample.unlisted } else { 0 },
            max: found.max,
            worst: if found.max > 0.0 { search.bricks.frame.index(!found.worst) } else { partner },
            partner,
            ranked,
            points: alloc::collect(own.map(|&Kept { index, code, distance }| Point {
                index,
                weight: weight_of(code),
                distance,
            }))?,
        })
    };
    for (i, row) in rows.iter_mut().enumerate().filter(|(_, row)| is_measured(row)) {
        row.directed = Some([directed(2 * i, ranked()?)?, directed(2 * i + 1, ranked()?)?]);
        if pooled {
            row.pooled = ranked()?;
        }
    }
    Ok(())
}

/// The distances at [`Request::ranks`] of each sample in turn.
fn select<'s>(
    session: &'s Session,
    request: &Request,
    values: &Buffer<Value>,
    samples: impl Iterator<Item = Sample>,
) -> Result<Buffer<'s, f64>> {
    let (mut questions, mut answer) = (Vec::new(), 0);
    for Sample { values, weight, unlisted } in samples {
        for rank in request.ranks(weight) {
            // The answer to a lower rank stays 0.
            if let Some(rank) = rank.checked_sub(unlisted) {
                let count = values.end - values.start;
                alloc::push(&mut questions, Question { first: values.start, count, rank, answer })?;
            }
            answer += 1;
        }
    }
    questions.sort_unstable_by_key(|question| std::cmp::Reverse(question.count));
    let long_count = questions.partition_point(|question| question.count > SHORT);
    let (answers, device_questions) = (session.zeroed(answer as usize)?, session.upload(&questions)?);
    let params = SelectParams {
        values: values.ptr(),
        questions: device_questions.ptr(),
        long_count: long_count as u64,
        count: questions.len() as u64,
        answers: answers.ptr(),
    };
    let blocks = session.grid_for(questions.len() * SELECT_THREADS, SELECT_THREADS);
    session.launch_named(MODULE, "select_ranks", blocks, SELECT_THREADS, &params)?;
    Ok(answers)
}
