//! Statistics on the CPU.

mod crop;
mod keys;
mod narrow;
mod runs;
mod select;
mod singles;
mod source;
mod wide;

use std::ops::Range;

use self::narrow::{Counts, Totals};
use self::runs::{Parts, Piece};
use self::source::{Batch, Source};
use super::Workers;
use crate::model::stats::moments::is_narrow;
use crate::model::stats::{self, Bins, Blocks, Bounds, Extent, Extras, Measured, Overview, Region, Survey, Tally};
use crate::model::{Element, Result, View, alloc};
use crate::with_element;

/// A group of up to this many voxels is left to one thread.
const SMALL_GROUP: usize = 1 << 18;
/// Counting takes no memory for each voxel, so a thread may take this many if the others have work enough.
const COUNTED_ALONE: usize = 1 << 22;
/// Fewer voxels do not pay for a walk over the counts of all their values.
const WORTH_COUNTING: usize = 512;
/// The group of a selected box.
const THE_BOX: Range<usize> = 0..1;

pub struct Engine<'a> {
    workers: Workers<'a>,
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

fn voxels(pieces: &[Piece]) -> usize {
    pieces.iter().map(|piece| piece.voxels).sum()
}

/// The threads that share one group.
struct Team<'a> {
    workers: Workers<'a>,
    source: Source<'a>,
    pieces: &'a [Piece],
}

impl Team<'_> {
    /// Works the bytes of each batch into a state for each thread.
    fn fold<S: Send>(
        &self,
        start: impl Fn() -> Result<S> + Sync,
        work: impl Fn(&mut S, &[u8]) + Sync,
    ) -> Result<Vec<S>> {
        self.fold_pieces(start, |state, source, piece, batch| {
            source.read(piece, batch, &mut |bytes| work(state, bytes))
        })
    }

    /// As [`Self::fold`], by pieces. No state gets 2^32 voxels.
    fn fold_pieces<S: Send>(
        &self,
        start: impl Fn() -> Result<S> + Sync,
        add: impl Fn(&mut S, &Source, &Piece, &mut Batch) + Sync,
    ) -> Result<Vec<S>> {
        let (source, mut all) = (self.source, Vec::new());
        for pieces in self.pieces.chunks(1 << 15) {
            let read = |(batch, state): &mut (Batch, S), piece| {
                add(state, &source, piece, batch);
                Ok(())
            };
            all.extend(
                self.workers
                    .fold(pieces.iter(), || Ok((Batch::new()?, start()?)), read)?
                    .into_iter()
                    .map(|state| state.1),
            );
        }
        Ok(all)
    }

    fn totals(&self) -> Result<Totals> {
        let dtype = self.source.image.dtype();
        Totals::take(&mut self.fold_pieces(|| Counts::new(dtype), Counts::add)?)
    }

    fn measure(&self, percentiles: &[f64], block: &mut [f64]) -> Result<Extent> {
        match self.source.image.dtype() {
            dtype if is_narrow(dtype) => Ok(self.totals()?.finish(percentiles, block)),
            dtype if keys::needs_wide_keys(dtype) => wide::measure_large::<i64>(self, percentiles, block),
            _ => wide::measure_large::<i32>(self, percentiles, block),
        }
    }
}

/// What a thread keeps from one small group to the next.
struct Scratch {
    batch: Batch,
    room: Vec<u64>,
    counts: Option<Counts>,
}

impl Scratch {
    fn measure(&mut self, source: &Source, pieces: &[Piece], percentiles: &[f64], block: &mut [f64]) -> Result<Extent> {
        let (dtype, buffers) = (source.image.dtype(), (&mut self.batch, &mut self.room));
        if keys::needs_wide_keys(dtype) {
            return wide::measure_small::<i64>(source, pieces, buffers, percentiles, block);
        }
        if !is_narrow(dtype) || voxels(pieces) < WORTH_COUNTING {
            return wide::measure_small::<i32>(source, pieces, buffers, percentiles, block);
        }
        let counts = match &mut self.counts {
            Some(counts) => counts,
            empty => empty.insert(Counts::new(dtype)?),
        };
        pieces.iter().for_each(|piece| counts.add(source, piece, &mut self.batch));
        Ok(Totals::take(std::slice::from_mut(counts))?.finish(percentiles, block))
    }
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
        for (row, group) in groups.iter().enumerate().filter(|(_, group)| size(group) > small) {
            let stage = (done as f64 / total as f64, (done + size(group)) as f64 / total as f64);
            extents[row] = self.team(group, stage).measure(percentiles, blocks.row_mut(row))?;
            done += size(group);
        }
        // Many tiny groups go in turns of several, so that threads do not queue for them.
        let (width, turn) = (blocks.width, 1 + groups.len() / 1024);
        let turns = groups.chunks(turn).zip(blocks.figures.chunks_mut(turn * width).zip(extents.chunks_mut(turn)));
        let workers = self.workers().stage(done as f64 / total.max(1) as f64, 1.0);
        workers.at_most(2 * (total - done) / SMALL_GROUP).fold(
            turns,
            || Ok(Scratch { batch: Batch::new()?, room: Vec::new(), counts: None }),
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

    fn tally_group(&self, group: Range<usize>, bins: &Bins) -> Result<Tally> {
        let (mut team, dtype) = (self.team(&group, (0.0, 1.0)), self.image.dtype());
        if is_narrow(dtype) {
            return team.totals()?.0.tally(bins);
        }
        let mut total = Tally::new(bins)?;
        team.workers = team.workers.at_most(voxels(team.pieces) / (4 * bins.count()));
        let add_batch = |tally: &mut Tally, bytes: &[u8]| with_element!(dtype, T => bytemuck::cast_slice::<_, T>(bytes).iter().for_each(|v| tally.add(bins, v.to_f64(), 1)));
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
            (self.by_label, self.regions) = Parts::of_labels(self.workers(), &labels, ignore)?;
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

    fn take_regions(&mut self) -> Result<Vec<Region>> {
        let mut regions = std::mem::take(&mut self.regions);
        regions.iter_mut().for_each(|region| *region = region.unpermuted(self.order));
        Ok(regions)
    }
}
