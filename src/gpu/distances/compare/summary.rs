//! From each direction's distinct distances to each row's results.

use super::bricks::Masks;
use super::params::{COMPARE_THREADS, Kept, Limit, Packing, RowName, SUMMARY_THREADS, Summary, SummaryParams};
use super::search::Searched;
use super::{Batch, numbered, scales};
use crate::gpu::Session;
use crate::model::distances::compare::{Directed, Measured, Point, Pooling, Request, Tolerances};
use crate::model::{Result, alloc};

crate::kernels!("distances_compare_summary");
crate::kernels!("distances_compare_partners");

/// The rows that have any voxel, in no fixed order. Waits for the stream.
pub fn finish(
    session: &Session,
    batch: &Batch,
    masks: &Masks,
    searched: &Searched,
) -> Result<Vec<(RowName, Measured)>> {
    let (request, search) = (batch.request(), searched.search);
    let samples = if request.convention.pooling == Pooling::Pooled { 3 } else { 2 };
    let ranks_in_row = samples * 2 * request.percentiles.len();
    let ranks = numbered(u64::from(masks.census.rows) * ranks_in_row as u64, "percentiles")?;
    let (limits, usual_limit) = limits(request)?;
    let (limits, percentiles) = (session.upload(&limits)?, session.upload(request.percentiles)?);
    let (summaries, ranked) = (session.uninit(search.directions as usize)?, session.uninit(ranks as usize)?);
    let params = SummaryParams {
        search,
        values: searched.values,
        limits: limits.ptr(),
        limit_count: limits.len() as u64,
        usual_limit,
        summaries: summaries.ptr(),
        percentiles: percentiles.ptr(),
        percentile_count: percentiles.len() as u32,
        rule: request.convention.rule,
        samples: samples as u64,
        ranked: ranked.ptr(),
    };
    session.launch_for(SUM_UP, summaries.len() * SUM_UP.threads, &params)?;
    session.launch_for(SELECT_RANKS, ranked.len() * SELECT_RANKS.threads, &params)?;
    session.launch_for(FIND_PARTNERS, 2 * search.brick_count as usize, &params)?;
    let (names, summaries, ranked, kept) =
        session.download((masks.row_names(), &summaries, &ranked, &searched.kept))?;

    let packing = &search.bricks.packing;
    let mut rows =
        alloc::try_collect(names.iter().zip(summaries.as_chunks().0).enumerate().map(|(row, (name, pair))| {
            let ranked = &ranked[row * ranks_in_row..][..ranks_in_row];
            Ok((*name, measured(request, packing, name.id(request), pair, ranked)?))
        }))?;
    add_points(batch, packing, &kept, &mut rows)?;
    Ok(rows)
}

/// As [`SummaryParams::limits`] and [`SummaryParams::usual_limit`].
fn limits(request: &Request) -> Result<(Vec<Limit>, f64)> {
    let Tolerances::Each(list) = request.tolerances else { return Ok((Vec::new(), request.limit(0))) };
    let limit = |id: i64, key: i64| Limit { key, distance: request.limit(id) };
    let limits = match request.rows {
        Some(_) => alloc::collect(RowName::of_chosen(request).map(|(row, name)| limit(row.id, name))),
        None => alloc::collect(list.iter().map(|&(id, _)| limit(id, id))),
    };
    Ok((limits?, Request::NO_LIMIT))
}

/// `ranked` has the row's samples in turn.
fn measured(request: &Request, packing: &Packing, id: i64, pair: &[Summary; 2], ranked: &[f64]) -> Result<Measured> {
    let voxels = pair.map(|summary| summary.voxels);
    let index_sums = pair.map(|summary| packing.to_caller(summary.index_sums));
    let mut row = Measured { voxels, index_sums, overlap: pair[0].overlap, ..Measured::absent(id) };
    if !voxels.contains(&0) {
        let in_sample = 2 * request.percentiles.len();
        let (from_pred, rest) = ranked.split_at(in_sample);
        let (from_reference, pooled) = rest.split_at(in_sample);
        row.directed = Some([directed(packing, &pair[0], from_pred)?, directed(packing, &pair[1], from_reference)?]);
        row.pooled = alloc::copied(pooled)?;
    }
    Ok(row)
}

fn directed(packing: &Packing, summary: &Summary, ranked: &[f64]) -> Result<Directed> {
    let &Summary { weight, within, sum, max, worst, partner, .. } = summary;
    Ok(Directed {
        weight,
        sum,
        within,
        max,
        worst: packing.with_precedence(worst),
        partner: packing.with_precedence(if max > 0.0 { partner } else { worst }),
        ranked: alloc::copied(ranked)?,
        points: Vec::new(),
    })
}

fn add_points(batch: &Batch, packing: &Packing, kept: &[Kept], rows: &mut [(RowName, Measured)]) -> Result<()> {
    for &Kept { index, distance, direction, code } in kept {
        let (name, row) = &mut rows[direction as usize / 2];
        if let Some(directed) = &mut row.directed {
            let weight = scales::weight(batch.request_of(name.item as usize), packing, code);
            let point = Point { index: packing.unpack(index), weight, distance };
            alloc::push(&mut directed[direction as usize % 2].points, point)?;
        }
    }
    Ok(())
}
