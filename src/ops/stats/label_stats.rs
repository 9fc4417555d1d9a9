//! The intensities under each label or region.

use bytemuck::Zeroable;

use super::{Inputs, place_channel};
use crate::model::labels::selection::{Row, Selection};
use crate::model::options::{LabelStatsOptions, NanPolicy};
use crate::model::stats::{Blocks, Extras, Region};
use crate::model::{Result, Spacing, Table, View, alloc, percentile};
use crate::ops::labels::painted::Painted;
use crate::ops::{Backend, Call};

/// Where each label lies, and its blocks: one for each channel.
struct Found {
    regions: Vec<Region>,
    blocks: Blocks,
}

struct Job<'a, 'b> {
    call: &'a Call<'a>,
    backend: &'b Backend<'a>,
    percentiles: &'b [f64],
}

/// One row for each label or region, and channel.
pub fn table(call: &Call, image: View, labels: View, spacing: Spacing, options: &LabelStatsOptions) -> Result<Table> {
    percentile::validate(&options.percentiles)?;
    let (inputs, selection) = (Inputs::new(image, Some(labels), spacing)?, options.selection());
    let rows = selection.rows()?;
    let job = Job { call, backend: &inputs.backend(call)?, percentiles: &options.percentiles };
    let Found { regions, mut blocks } = match rows {
        None => job.measure(&inputs, selection.ignore, [0.0, 1.0])?,
        Some(rows) => job.measure_rows(&inputs, &labels.with_rank(3), &selection, &rows)?,
    };
    if options.nan == NanPolicy::Propagate {
        blocks.propagate_nan();
    }
    inputs.geometry.labels(&regions, &blocks, &options.percentiles, &selection)
}

impl Job<'_, '_> {
    /// Of each label but `ignore`. `span` is its part of the call's progress.
    fn measure(&self, inputs: &Inputs, ignore: Option<i64>, span: [f64; 2]) -> Result<Found> {
        let channels = inputs.geometry.channels;
        let mut found = Found { regions: Vec::new(), blocks: Blocks::new(0, self.percentiles.len())? };
        inputs.with_engine(self.call, self.backend, |engine, _| {
            // The survey takes one step, and each channel three.
            let after = |steps: usize| span[0] + (span[1] - span[0]) * steps as f64 / (1 + 3 * channels) as f64;
            engine.stage(after(0), after(1))?;
            engine.survey(ignore, &[])?;
            for channel in 0..channels {
                engine.stage(after(1 + 3 * channel), after(4 + 3 * channel))?;
                let measured = engine.measure(channel, &Extras::default(), self.percentiles)?;
                place_channel(&mut found.blocks, measured.blocks, channel, channels)?;
            }
            found.regions = engine.take_regions()?;
            Ok(())
        })?;
        Ok(found)
    }

    /// Regions may overlap, so each is measured under a mask of its own.
    fn measure_rows(&self, inputs: &Inputs, labels: &View, selection: &Selection, rows: &[Row]) -> Result<Found> {
        let channels = inputs.geometry.channels;
        let mut chosen = Found {
            regions: alloc::collect(rows.iter().map(|row| Region { label: row.id, ..Region::zeroed() }))?,
            blocks: Blocks::new(alloc::product("the result", &[rows.len(), channels])?, self.percentiles.len())?,
        };
        let mut take = |place: usize, found: &Found, label: i64| {
            let Ok(from) = found.regions.binary_search_by_key(&label, |region| region.label) else { return };
            chosen.regions[place] = Region { label: rows[place].id, ..found.regions[from] };
            for channel in 0..channels {
                chosen
                    .blocks
                    .row_mut(place * channels + channel)
                    .copy_from_slice(found.blocks.row(from * channels + channel));
            }
        };
        if selection.regions.is_none() || labels.is_empty() {
            let found = self.measure(inputs, selection.ignore, [0.0, 1.0])?;
            rows.iter().enumerate().for_each(|(place, row)| take(place, &found, row.id));
            return Ok(chosen);
        }
        let staged = [self.backend.stage(&inputs.image)?, self.backend.stage(labels)?];
        let image = staged[0].as_ref().map_or(inputs.image, |staged| staged.view());
        let labels = staged[1].as_ref().map_or(*labels, |staged| staged.view());
        for (place, row) in rows.iter().enumerate() {
            let [start, painted, end] = [0.0, 0.3, 1.0].map(|share| (place as f64 + share) / rows.len() as f64);
            let members = alloc::collect(row.sources.iter().copied().filter(|&label| Some(label) != selection.ignore))?;
            let mut mask =
                Painted::region(self.backend, self.call.progress.stage().part(start, painted), &labels, &members)?;
            let mask = mask.view_mut()?;
            take(
                place,
                &self.measure(&Inputs { image, labels: Some(mask.view()), ..*inputs }, Some(0), [painted, end])?,
                1,
            );
        }
        Ok(chosen)
    }
}
