//! Intensities across cases: the mean of each case's figures, and the figures of all voxels together.

use super::{ALL, sorted_by};
use crate::model::stats::blocks::{COUNT, MAX, MEAN, MIN, NAN_COUNT, STDEV};
use crate::model::stats::summary::{Record, Summary};
use crate::model::stats::{Blocks, Found, moments};
use crate::model::{Result, Role, Stage, Table, alloc};

/// A block, and the case that it is from.
type Member<'a> = (&'a Record, &'a [f64]);

/// Whether a block has figures, or is NaN on request.
fn counts((record, block): &Member) -> bool {
    block[COUNT] > if record.propagate_nan { 0.0 } else { block[NAN_COUNT] }
}

/// Rows of the least minimum, the greatest maximum, and the plain mean of every other figure.
struct Means {
    blocks: Blocks,
    channels: Vec<i64>,
    cases: Vec<i64>,
}

impl Means {
    fn new(summary: &Summary) -> Result<Self> {
        Ok(Self { blocks: Blocks::new(0, summary.percentiles.len())?, channels: Vec::new(), cases: Vec::new() })
    }

    fn push<'a>(
        &mut self,
        channel: i64,
        cases: usize,
        members: impl Iterator<Item = Member<'a>> + Clone,
    ) -> Result<()> {
        let block = self.blocks.push()?;
        for place in [COUNT, NAN_COUNT] {
            block[place] = members.clone().map(|member| member.1[place] as u128).sum::<u128>() as f64;
        }
        for (place, figure) in block.iter_mut().enumerate().skip(MIN) {
            let values = members.clone().filter(counts).map(|member| member.1[place]);
            *figure = match place {
                _ if values.clone().any(f64::is_nan) => f64::NAN,
                MIN => values.fold(f64::NAN, f64::min),
                MAX => values.fold(f64::NAN, f64::max),
                _ => moments::of_weighted(values.map(|value| (value, 1))).0,
            };
        }
        alloc::push(&mut self.channels, channel)?;
        alloc::push(&mut self.cases, cases as i64)
    }

    /// A row for all channels together, and one for each. Each of `cases` lists its blocks by channel.
    fn push_channels<'a>(&mut self, cases: &mut [(&'a Record, &'a [f64])]) -> Result<()> {
        let width = self.blocks.width;
        let members = |&(record, figures): &(&'a Record, &'a [f64])| {
            figures.chunks_exact(width).map(move |block| (record, block))
        };
        let counted = cases.iter().filter(|case| members(case).any(|member| counts(&member))).count();
        self.push(ALL, counted, cases.iter().flat_map(members))?;
        cases.sort_unstable_by_key(|case| std::cmp::Reverse(case.1.len()));
        for channel in 0..cases.first().map_or(0, |case| case.1.len() / width) {
            let having = cases.iter().map_while(|case| Some((case.0, case.1.chunks_exact(width).nth(channel)?)));
            self.push(channel as i64, having.clone().filter(counts).count(), having)?;
        }
        Ok(())
    }

    fn add_columns(self, table: &mut Table, summary: &Summary) -> Result<()> {
        table.add_ints("channel", Role::Index, self.channels)?;
        table.add_ints("cases", Role::Score, self.cases)?;
        self.blocks.add_columns(table, &summary.percentiles)
    }
}

pub fn by_channel(summary: &Summary, pick: fn(&Record) -> &Blocks) -> Result<Table> {
    let cases = summary.records.iter().map(|record| (&**record, &pick(record).figures[..]));
    let (mut cases, mut means) = (alloc::collect(cases.filter(|case| !case.1.is_empty()))?, Means::new(summary)?);
    if !cases.is_empty() {
        means.push_channels(&mut cases)?;
    }
    // The cases are now sorted by falling number of channels.
    let having = |channel: i64| cases.partition_point(|case| case.0.geometry.channels as i64 > channel) as i64;
    let empty = alloc::collect(means.channels.iter().zip(&means.cases).map(|(&channel, used)| having(channel) - used))?;
    let mut table = Table::new(empty.len());
    means.add_columns(&mut table, summary)?;
    table.add_ints("empty_cases", Role::Score, empty).map(|()| table)
}

pub fn by_label(stage: Stage, summary: &Summary) -> Result<Table> {
    let regions = sorted_by(
        stage.part(0.0, 0.5),
        summary,
        |record| record.regions.len(),
        |record, index| record.regions[index].label,
    )?;
    let (mut means, mut labels) = (Means::new(summary)?, Vec::new());
    for group in regions.chunk_by(|a, b| a.0 == b.0) {
        let cases = group.iter().map(|&(_, record, index)| {
            let length = record.geometry.channels * record.labels.width;
            (record, &record.labels.figures[index * length..][..length])
        });
        means.push_channels(&mut alloc::collect(cases)?)?;
        (labels.len()..means.cases.len()).try_for_each(|_| alloc::push(&mut labels, group[0].0))?;
    }
    let mut table = Table::new(labels.len());
    table.add_ints("label", Role::Key, labels)?;
    means.add_columns(&mut table, summary).map(|()| table)
}

pub fn pooled(stage: Stage, summary: &Summary) -> Result<Table> {
    let (percentiles, sketches) = (&summary.percentiles, &summary.sketches);
    let (mut blocks, mut errors) = (Blocks::new(sketches.len(), percentiles.len())?, alloc::zeroed(sketches.len())?);
    let members =
        sorted_by(stage.part(0.0, 0.5), summary, |record| record.foreground.rows().len(), |_, channel| channel)?;
    for (group, sketch) in members.chunk_by(|a, b| a.0 == b.0).zip(sketches) {
        let members = group.iter().map(|&(channel, record, _)| (record, record.foreground.row(channel))).filter(counts);
        let over_voxels = |place: usize| {
            moments::of_weighted(
                members.clone().map(|(_, block)| (block[place], (block[COUNT] - block[NAN_COUNT]) as u64)),
            )
        };
        // The variance is that of the cases' means, plus the mean square of their deviations.
        let ((mean, between), (within, spread)) = (over_voxels(MEAN), over_voxels(STDEV));
        let estimates =
            if sketch.extent.finite == 0 { Vec::new() } else { sketch.values_at(sketch.extent.ranks(percentiles))? };
        let ranked = alloc::collect(estimates.iter().map(|estimate| estimate.value))?;
        errors[group[0].0] = estimates.iter().map(|estimate| estimate.error).fold(0.0, f64::max);
        let block = blocks.row_mut(group[0].0);
        Found { extent: sketch.extent, moments: (mean, between.hypot(within.hypot(spread))), ranked: &ranked }
            .finish(percentiles, block);
        if members.clone().any(|(record, block)| record.propagate_nan && block[NAN_COUNT] > 0.0) {
            block[MIN..].fill(f64::NAN);
        }
    }
    let mut table = Table::new(sketches.len());
    table.add_ints("channel", Role::Index, 0..sketches.len() as i64)?;
    blocks.add_columns(&mut table, percentiles)?;
    table.add_floats("percentile_error", Role::Score, errors).map(|()| table)
}
