//! Everything about one case, in one call.

use std::sync::Arc;

use super::{Inputs, place_channel};
use crate::ensure;
use crate::model::labels::components;
use crate::model::options::{CaseStatsOptions, NanPolicy};
use crate::model::stats::summary::{Histogram, Record, Sketch, Summary};
use crate::model::stats::{Blocks, Bounds, Engine, Extras, Measured, Survey};
use crate::model::{Result, Spacing, View, alloc, percentile};
use crate::ops::{self, Call};

const DEFAULT_RANGE: [f64; 2] = [-500.0, 500.0];

/// A summary with one record.
pub fn case_stats(
    call: &Call,
    image: View,
    labels: Option<View>,
    spacing: Spacing,
    options: &CaseStatsOptions,
) -> Result<Summary> {
    let percentiles = &options.percentiles;
    let wanted = components::Options::new(spacing.axes(), options.connectivity, true, options.selection())?;
    percentile::validate(percentiles)?;
    ensure!(labels.is_some() || !options.components, Argument, "components is set, but there are no labels");
    let inputs = Inputs::new(image, labels, spacing)?;
    let (geometry, channels) = (inputs.geometry, inputs.geometry.channels);
    let labelled = if labels.is_some() { channels } else { 0 };
    let mut case = Summary {
        percentiles: percentiles.iter().map(|q| q + 0.0).collect(),
        records: Vec::new(),
        sketches: alloc::try_collect((0..labelled).map(|_| Sketch::NOTHING.join(Sketch::NOTHING)))?,
        histograms: empty_histograms(&inputs, options)?,
    };
    let mut record = Record {
        geometry,
        propagate_nan: options.nan == NanPolicy::Propagate,
        has_components: options.components,
        crop_boxes: alloc::zeroed(channels)?,
        crop: Blocks::new(channels, percentiles.len())?,
        foreground: Blocks::new(labelled, percentiles.len())?,
        regions: Vec::new(),
        labels: Blocks::new(0, percentiles.len())?,
        components: Vec::new(),
    };
    let backend = inputs.backend(call)?;
    inputs.with_engine(call, &backend, |engine, labels| {
        let steps = 1 + 4 * channels + labelled + usize::from(record.has_components);
        let mut work = Work { engine, options, record: &mut record, step: 0, steps };
        let survey = work.survey(&mut case.histograms)?;
        (0..channels).try_for_each(|channel| work.measure(channel, &survey, case.sketches.get_mut(channel)))?;
        record.regions = work.engine.take_regions()?;
        if let Some(labels) = labels.filter(|_| options.components) {
            let stage = call.progress.stage().items(steps - 1, steps, steps);
            record.components = ops::labels::components::find(&backend, stage, &labels, &wanted, None)?;
        }
        Ok(())
    })?;
    if record.propagate_nan {
        [&mut record.crop, &mut record.foreground, &mut record.labels].into_iter().for_each(Blocks::propagate_nan);
    }
    case.records.push(Arc::new(record));
    Ok(case)
}

fn empty_histograms(inputs: &Inputs, options: &CaseStatsOptions) -> Result<Vec<Histogram>> {
    let (given, channels) = (options.histogram_bins.len(), inputs.geometry.channels);
    ensure!(
        given <= 1 || given == channels,
        Argument,
        "histogram_bins has {given} entries, but must have one, or one for each of the {channels} channels"
    );
    let ranges = options.histogram_ranges.as_deref();
    let count = ranges.map_or(given, <[_]>::len);
    ensure!(count == given, Argument, "histogram_ranges has {count} entries, but histogram_bins has {given}");
    alloc::try_collect((0..if given == 0 { 0 } else { channels }).map(|channel| {
        let range = ranges.map_or(DEFAULT_RANGE, |ranges| ranges[channel % given]);
        Histogram::new(options.histogram_bins[channel % given], range, inputs.image.dtype())
    }))
}

struct Work<'a> {
    engine: &'a mut dyn Engine,
    options: &'a CaseStatsOptions,
    record: &'a mut Record,
    step: usize,
    steps: usize,
}

impl Work<'_> {
    fn take_steps(&mut self, count: usize) -> Result<()> {
        self.step += count;
        self.engine.stage((self.step - count) as f64 / self.steps as f64, self.step as f64 / self.steps as f64)
    }

    /// Fills in the histograms, of which there is one for each channel or none.
    fn survey(&mut self, histograms: &mut [Histogram]) -> Result<Survey> {
        let channels = self.record.geometry.channels;
        self.take_steps(1 + 2 * channels)?;
        let bins = (0..channels).map(|channel| histograms.get(channel).map(Histogram::bins).transpose());
        let mut survey = self.engine.survey(self.options.selection().ignore, &alloc::try_collect(bins)?)?;
        for (histogram, channel) in histograms.iter_mut().zip(&mut survey.channels) {
            histogram.counts = std::mem::take(&mut channel.histogram);
        }
        Ok(survey)
    }

    fn crop_box(&self, mut positive: Bounds) -> Option<Bounds> {
        if positive.is_empty() {
            return None;
        }
        if self.options.keep_first_axis {
            let first = self.record.geometry.axes().start;
            (positive.start[first], positive.stop[first]) = (0, self.record.geometry.shape[first] as u32);
        }
        Some(positive)
    }

    /// There is a sketch if there are labels.
    fn measure(&mut self, channel: usize, survey: &Survey, sketch: Option<&mut Sketch>) -> Result<()> {
        let labels = survey.labels.len();
        let above_zero = survey.labels.partition_point(|&label| label <= 0)..labels;
        let extras = Extras {
            foreground: Some(above_zero.clone()).filter(|labels| !labels.is_empty()),
            crop: self.crop_box(survey.channels[channel].positive),
        };
        self.take_steps(2)?;
        let Measured { mut blocks, foreground, by_value } =
            self.engine.measure(channel, &extras, &self.options.percentiles)?;
        if extras.foreground.is_some() {
            self.record.foreground.row_mut(channel).copy_from_slice(blocks.row(labels));
        }
        if let Some(bounds) = extras.crop {
            self.record.crop.row_mut(channel).copy_from_slice(blocks.row(blocks.rows().len() - 1));
            self.record.crop_boxes[channel] = bounds;
        }
        blocks.figures.truncate(labels * blocks.width);
        place_channel(&mut self.record.labels, blocks, channel, self.record.geometry.channels)?;
        if let Some(sketch) = sketch {
            self.take_steps(1)?;
            *sketch = match (self.engine.few_values(channel, above_zero.clone())?, by_value) {
                (Some(mut values), _) => Sketch::of_values(foreground, &mut values),
                (None, Some(counted)) => Sketch::new(foreground, |bins| counted.tally(bins)),
                (None, None) => Sketch::new(foreground, |bins| self.engine.tally(channel, above_zero.clone(), bins)),
            }?;
        }
        Ok(())
    }
}
