//! How shapes, sizes and counts are spread over the cases.

use rustc_hash::FxHashMap;

use super::{ALL, sorted_by};
use crate::model::percentile::Position;
use crate::model::sort::sort_by;
use crate::model::stats::blocks::{COUNT, MAX, MEAN, MEDIAN, MIN, PERCENTILES, STDEV};
use crate::model::stats::summary::{Record, Summary};
use crate::model::stats::{Blocks, moments};
use crate::model::{Result, Role, Stage, Table, alloc};

/// Rows that each describe a list of numbers.
struct Spreads<'a> {
    percentiles: &'a [f64],
    /// Each row's field, its channel or label, and its axis.
    keys: Vec<(&'static str, i64, i64)>,
    blocks: Blocks,
    stage: Stage<'a>,
}

impl<'a> Spreads<'a> {
    fn new(stage: Stage<'a>, summary: &'a Summary) -> Result<Self> {
        Ok(Self {
            percentiles: &summary.percentiles,
            keys: Vec::new(),
            stage,
            blocks: Blocks::new(0, summary.percentiles.len())?,
        })
    }

    fn push(&mut self, key: (&'static str, i64, i64), values: &mut dyn Iterator<Item = f64>) -> Result<()> {
        self.push_counted(key, &mut values.map(|value| (value, 1)))
    }

    /// Each value comes with how often it occurs.
    fn push_counted(
        &mut self,
        key: (&'static str, i64, i64),
        values: &mut dyn Iterator<Item = (f64, u64)>,
    ) -> Result<()> {
        alloc::push(&mut self.keys, key)?;
        let (mut values, block) = (alloc::collect(values)?, self.blocks.push()?);
        self.stage.report_if_due(0.0)?;
        sort_by(self.stage.part(0.0, 0.0), &mut values, |a, b| a.0.total_cmp(&b.0))?;
        (block[MEAN], block[STDEV]) = moments::of_weighted(values.iter().copied());
        // From here on, each value comes with the rank at which it ends.
        (1..values.len()).for_each(|i| values[i].1 += values[i - 1].1);
        let (Some(&(least, _)), Some(&(greatest, count))) = (values.first(), values.last()) else { return Ok(()) };
        let at = |rank: u64| values[values.partition_point(|value| value.1 <= rank)].0;
        let percentile = |q: f64| {
            let place = Position::new(q, count);
            place.between(at(place.low), at(place.high))
        };
        (block[COUNT], block[MIN], block[MAX], block[MEDIAN]) = (count as f64, least, greatest, percentile(50.0));
        block[PERCENTILES..].iter_mut().zip(self.percentiles).for_each(|(figure, &q)| *figure = percentile(q));
        Ok(())
    }

    fn table(self, owner: &str, owner_role: Role) -> Result<Table> {
        let mut table = Table::new(self.keys.len());
        table.add_text("field", Role::Key, self.keys.iter().map(|key| key.0))?;
        table.add_ints(owner, owner_role, self.keys.iter().map(|key| key.1))?;
        table.add_ints("axis", Role::Index, self.keys.iter().map(|key| key.2))?;
        table.add_ints("count", Role::Score, self.blocks.rows().map(|block| block[COUNT] as i64))?;
        self.blocks.add_figures(&mut table, self.percentiles).map(|()| table)
    }
}

/// Each axis as columns number it, and as records do.
fn axes(summary: &Summary) -> impl Iterator<Item = (i64, usize)> {
    (0..).zip(summary.records.first().map_or(0..0, |record| record.geometry.axes()))
}

pub fn geometry(stage: Stage, summary: &Summary) -> Result<Table> {
    let mut spreads = Spreads::new(stage, summary)?;
    if summary.records.is_empty() {
        return spreads.table("channel", Role::Index);
    }
    let cases = || summary.records.iter().map(|record| &record.geometry);
    spreads.push(("channels", ALL, ALL), &mut cases().map(|case| case.channels as f64))?;
    for (shown, axis) in axes(summary) {
        spreads.push(("spacing", ALL, shown), &mut cases().map(|case| case.spacing.steps()[axis]))?;
    }
    for (shown, axis) in axes(summary) {
        spreads.push(("size", ALL, shown), &mut cases().map(|case| case.size(axis)))?;
    }
    type Length = fn(&Record, usize, usize) -> Option<usize>;
    let shape: Length = |record, _, axis| Some(record.geometry.shape[axis]);
    let cropped: Length = |record, channel, axis| Some(record.crop_boxes[channel].range(axis).len()).filter(|&n| n > 0);
    let channels = sorted_by(stage.part(0.0, 0.5), summary, |record| record.geometry.channels, |_, channel| channel)?;
    for (field, length) in [("shape", shape), ("cropped_shape", cropped)] {
        let each = channels.chunk_by(|a, b| a.0 == b.0).map(|group| (group[0].0 as i64, group));
        for (channel, group) in std::iter::once((ALL, &channels[..])).chain(each) {
            for (shown, axis) in axes(summary) {
                let lengths = group.iter().filter_map(|&(channel, record, _)| length(record, channel, axis));
                spreads.push((field, channel, shown), &mut lengths.map(|length| length as f64))?;
            }
        }
    }
    spreads.table("channel", Role::Index)
}

/// The components of one label in one case whose boxes have one shape.
#[derive(Clone, Copy)]
struct Alike {
    label: i64,
    case: usize,
    shape: [u64; 3],
    count: u64,
}

/// In order of label and case. Noise has millions of components, but few shapes.
fn component_shapes(stage: Stage, summary: &Summary) -> Result<Vec<Alike>> {
    let (mut all, mut counts) = (Vec::new(), FxHashMap::default());
    for (case, record) in summary.records.iter().enumerate() {
        let stage = stage.part(0.0, 0.8).items(case, case + 1, summary.records.len());
        for (done, component) in record.components.iter().enumerate() {
            stage.passing(done, record.components.len())?;
            let shape = [0, 1, 2].map(|axis| component.stop[axis] - component.start[axis]);
            alloc::reserve_key(&mut counts)?;
            *counts.entry((component.label, shape)).or_default() += 1;
        }
        alloc::reserve(&mut all, counts.len())?;
        all.extend(counts.drain().map(|((label, shape), count)| Alike { label, case, shape, count }));
    }
    sort_by(stage.part(0.8, 1.0), &mut all, |a, b| (a.label, a.case).cmp(&(b.label, b.case)))?;
    Ok(all)
}

pub fn label_geometry(stage: Stage, summary: &Summary) -> Result<Table> {
    let regions = sorted_by(
        stage.part(0.0, 0.1),
        summary,
        |record| record.regions.len(),
        |record, index| record.regions[index].label,
    )?;
    let components = component_shapes(stage.part(0.1, 0.6), summary)?;
    stage.report(0.6)?;
    let (mut spreads, mut later) = (Spreads::new(stage.part(0.6, 1.0), summary)?, &components[..]);
    for group in regions.chunk_by(|a, b| a.0 == b.0) {
        let (label, cases) = (group[0].0, || group.iter().map(|&(_, of, index)| (of, of.regions[index].count)));
        spreads.push(("count", label, ALL), &mut cases().map(|(_, count)| count as f64))?;
        spreads.push(("volume", label, ALL), &mut cases().map(|(of, count)| of.geometry.volume(count)))?;
        spreads.push(("fraction", label, ALL), &mut cases().map(|(of, count)| of.geometry.fraction(count)))?;
        let parts;
        (parts, later) = later.split_at(later.partition_point(|part| part.label == label));
        if parts.is_empty() {
            continue;
        }
        let per_case =
            parts.chunk_by(|a, b| a.case == b.case).map(|case| case.iter().map(|part| part.count).sum::<u64>());
        spreads.push(("components", label, ALL), &mut per_case.map(|count| count as f64))?;
        for (shown, axis) in axes(summary) {
            let mut lengths = parts.iter().map(|part| (part.shape[axis] as f64, part.count));
            spreads.push_counted(("component_shape", label, shown), &mut lengths)?;
        }
    }
    spreads.table("label", Role::Key)
}
