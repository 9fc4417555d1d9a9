//! Statistics on the CPU: sort the voxels by label once, then measure one group of labels at a time.
//!
//! `census` lists each label's runs (`pieces`), and `source` reads the image through them. A group's *block* is its row
//! of figures. How its ranks are found depends on the type and the size:
//!
//! | group | file | method |
//! |---|---|---|
//! | Integers of up to 16 bits | `by_value` | One pass counts each value |
//! | Any other type, small | `small_group` | One thread copies the values as `keys`, and selects among those |
//! | Any other type, large | `large_group` | All threads count keys in bins, and then look inside a few bins |
//!
//! No values are sorted. Every figure comes from counts and from sums of integers, so no result depends on how the
//! groups are shared out, although that does follow the number of threads.

mod by_value;
mod census;
mod coarse;
mod counting;
mod crop;
mod float32;
mod keys;
mod large_group;
mod narrowing;
mod pieces;
mod ranks;
mod select;
pub mod shapes;
mod small_group;
mod source;
mod stretches;
mod team;

use std::ops::Range;

use self::by_value::Totals;
use self::pieces::{Parts, voxels};
use self::small_group::Scratch;
use self::source::Source;
use self::team::{SMALL_GROUP, Team};
use super::Workers;
use crate::model::stats::moments::is_narrow;
use crate::model::stats::{self, Bins, Blocks, Bounds, Extent, Extras, Measured, Overview, Region, Survey, Tally};
use crate::model::{Element, Result, View, alloc};
use crate::with_element;

/// Counting takes no memory for each voxel, so a thread may take this many if the others have work enough.
const COUNTED_ALONE: usize = 1 << 22;
/// Sorting this many values costs about as much as filling and reading the bins of a sketch.
const FEW_VALUES: usize = 1 << 13;
/// The group of a selected box.
const THE_BOX: Range<usize> = 0..1;

pub struct Engine<'a> {
    workers: Workers<'a>,
    /// The part of the call's progress that the work in hand covers.
    stage: (f64, f64),
    /// Both views have their spatial axes permuted by `order`, so that rows lie along the image's memory.
    image: View<'a>,
    labels: Option<View<'a>>,
    order: [usize; 3],
    by_label: Parts,
    regions: Vec<Region>,
    /// The selected box, if labels are not selected.
    boxed: Option<Parts>,
    channel: usize,
}

impl<'a> Engine<'a> {
    pub fn new(workers: Workers<'a>, image: View<'a>, labels: Option<View<'a>>) -> Self {
        let (image, labels, order) = stats::along_memory(image, labels);
        let (by_label, regions) = (Parts::default(), Vec::new());
        Self { workers, stage: (0.0, 1.0), image, labels, order, by_label, regions, boxed: None, channel: 0 }
    }

    fn workers(&self) -> Workers<'a> {
        self.workers.stage(self.stage.0, self.stage.1)
    }

    fn selected(&self) -> (&Parts, Source<'a>) {
        let parts = self.boxed.as_ref().unwrap_or(&self.by_label);
        (parts, Source { image: self.image.index(0, self.channel) })
    }

    /// As many threads as a group is worth, reporting progress in the part `stage` of this stage.
    fn team(&self, group: &Range<usize>, stage: (f64, f64)) -> Team<'_> {
        let (parts, source) = self.selected();
        let pieces = parts.pieces(group);
        let workers = self.workers().stage(stage.0, stage.1).at_most(2 * voxels(pieces) / SMALL_GROUP);
        Team { workers, source, pieces }
    }

    /// Moves on to one of `steps` equal parts of the stage `whole`.
    fn step(&mut self, whole: (f64, f64), step: usize, steps: usize) {
        let at = |step: usize| whole.0 + (whole.1 - whole.0) * step as f64 / steps as f64;
        self.stage = (at(step), at(step + 1));
    }

    /// Selects a box as the only part, or else a part for each label.
    fn select(&mut self, channel: usize, bounds: Option<Bounds>) -> Result<()> {
        let of_box =
            |bounds: Bounds| Parts::of_box(&self.image.shape()[1..], self.order.map(|axis| bounds.range(axis)));
        (self.channel, self.boxed) = (channel, bounds.map(of_box).transpose()?);
        Ok(())
    }

    /// A block and an extent for each group, which is a range of the selected parts.
    fn measure_groups(&self, groups: &[Range<usize>], percentiles: &[f64]) -> Result<(Blocks, Vec<Extent>)> {
        let (parts, source) = self.selected();
        let size = |group: &Range<usize>| voxels(parts.pieces(group));
        let (mut blocks, mut extents) =
            (Blocks::new(groups.len(), percentiles.len())?, alloc::filled(groups.len(), Extent::NOTHING)?);
        let (total, mut done) = (groups.iter().map(size).sum::<usize>(), 0);
        let small = match is_narrow(source.image.dtype()) {
            true => (total / (16 * self.workers.threads())).clamp(SMALL_GROUP, COUNTED_ALONE),
            false => SMALL_GROUP,
        };
        // Large groups come first, each with all the threads.
        for (row, group) in groups.iter().enumerate().filter(|(_, group)| size(group) > small) {
            let stage = (done as f64 / total as f64, (done + size(group)) as f64 / total as f64);
            extents[row] = large_group::measure(&self.team(group, stage), percentiles, blocks.row_mut(row))?;
            done += size(group);
        }
        // Many tiny groups go in turns of several, so that threads do not queue for them.
        let (width, turn) = (blocks.width, 1 + groups.len() / 1024);
        let turns = groups.chunks(turn).zip(blocks.figures.chunks_mut(turn * width).zip(extents.chunks_mut(turn)));
        let workers = self.workers().stage(done as f64 / total.max(1) as f64, 1.0);
        workers.at_most(2 * (total - done) / SMALL_GROUP).fold(
            turns,
            Scratch::new,
            |scratch, (groups, (figures, extents))| {
                for (group, (block, extent)) in groups.iter().zip(figures.chunks_mut(width).zip(extents)) {
                    if size(group) <= small {
                        *extent = scratch.measure(&source, parts.pieces(group), percentiles, block)?;
                    }
                }
                Ok(())
            },
        )?;
        Ok((blocks, extents))
    }

    /// The histogram of a group.
    fn tally_group(&self, group: Range<usize>, bins: &Bins) -> Result<Tally> {
        let (mut team, dtype) = (self.team(&group, (0.0, 1.0)), self.image.dtype());
        if is_narrow(dtype) {
            return Totals::of(&team)?.0.tally(bins);
        }
        let mut total = Tally::new(bins)?;
        team.workers = team.workers.at_most(team.voxels() / (4 * bins.count()));
        let add_batch = |tally: &mut Tally, bytes: &[u8]| {
            with_element!(dtype, T => for value in bytemuck::cast_slice::<_, T>(bytes) {
                tally.add(bins, value.to_f64(), 1);
            })
        };
        for tally in team.fold(|| Tally::new(bins), add_batch)? {
            total.counts.iter_mut().zip(tally.counts).for_each(|(sum, count)| *sum += count);
            total.off_edge |= tally.off_edge;
        }
        Ok(total)
    }
}

impl stats::Engine for Engine<'_> {
    fn stage(&mut self, from: f64, to: f64) -> Result<()> {
        self.stage = (from, to);
        self.workers.report(from)
    }

    fn survey(&mut self, ignore: Option<i64>, histograms: &[Option<Bins>]) -> Result<Survey> {
        let (stage, steps) = (self.stage, 1 + 2 * histograms.len());
        if let Some(labels) = self.labels {
            self.step(stage, 0, steps);
            (self.by_label, self.regions) = census::take(self.workers(), &labels, ignore)?;
        }
        let whole = Bounds::whole(&self.image.shape()[1..]).unpermuted(self.order);
        let channels = alloc::try_collect(histograms.iter().enumerate().map(|(channel, bins)| {
            self.step(stage, 1 + 2 * channel, steps);
            let positive = crop::positive_box(self.workers(), &self.image.index(0, channel))?.unpermuted(self.order);
            let Some(bins) = bins else { return Ok(Overview { positive, histogram: Vec::new() }) };
            self.step(stage, 2 + 2 * channel, steps);
            self.select(channel, Some(whole))?;
            Ok(Overview { positive, histogram: self.tally_group(THE_BOX, bins)?.counts })
        }))?;
        Ok(Survey { labels: alloc::collect(self.regions.iter().map(|region| region.label))?, channels })
    }

    fn measure(&mut self, channel: usize, extras: &Extras, percentiles: &[f64]) -> Result<Measured> {
        let (stage, steps, labels) = (self.stage, 1 + usize::from(extras.crop.is_some()), self.regions.len());
        let mut groups = alloc::with_capacity(labels + 1)?;
        groups.extend((0..labels).map(|part| part..part + 1).chain(extras.foreground.clone()));
        self.step(stage, 0, steps);
        self.select(channel, None)?;
        let (blocks, extents) = self.measure_groups(&groups, percentiles)?;
        let mut measured = Measured::new(blocks);
        measured.foreground = extents.get(labels).copied().unwrap_or(Extent::NOTHING);
        if extras.crop.is_some() {
            self.step(stage, 1, steps);
            self.select(channel, extras.crop)?;
            measured.blocks.push()?.copy_from_slice(self.measure_groups(&[THE_BOX], percentiles)?.0.row(0));
        }
        Ok(measured)
    }

    fn tally(&mut self, channel: usize, labels: Range<usize>, bins: &Bins) -> Result<Tally> {
        self.select(channel, None)?;
        self.tally_group(labels, bins)
    }

    fn few_values(&mut self, channel: usize, labels: Range<usize>) -> Result<Option<Vec<f64>>> {
        self.select(channel, None)?;
        let (team, dtype) = (self.team(&labels, (0.0, 1.0)), self.image.dtype());
        let count = team.voxels();
        if count > FEW_VALUES {
            return Ok(None);
        }
        let list = |values: &mut Vec<f64>, bytes: &[u8]| {
            with_element!(dtype, T => {
                let batch = bytemuck::cast_slice::<_, T>(bytes).iter().map(|value| value.to_f64());
                values.extend(batch.filter(|value| value.is_finite()));
            })
        };
        alloc::collect(team.fold(|| alloc::with_capacity(count), list)?.into_iter().flatten()).map(Some)
    }

    fn take_regions(&mut self) -> Result<Vec<Region>> {
        let mut regions = std::mem::take(&mut self.regions);
        regions.iter_mut().for_each(|region| *region = region.unpermuted(self.order));
        Ok(regions)
    }
}
