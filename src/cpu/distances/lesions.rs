//! Lesions on the CPU. Each label map is read once, into segments. Regions, dilation, components and overlaps then work
//! on those lists, so their cost follows the lesions' surfaces, and there is no map of components.

use super::compare::{measure_segments, memory_order};
use super::overlaps::Counts;
use crate::cpu::Workers;
use crate::cpu::labels::components::number;
use crate::cpu::labels::masks::{dilated, joined, union};
use crate::cpu::labels::segments::{self, Segment, for_each_crossing, without};
use crate::model::distances::compare::{Measured, Request, Row, Tolerances};
use crate::model::distances::lesions::{Engine, Layer, Survey};
use crate::model::distances::overlaps::{Overlap, merged};
use crate::model::labels::components::{Connectivity, Walk};
use crate::model::{Result, Stage, View, alloc};

pub struct Lesions<'a> {
    workers: Workers<'a>,
    request: Request<'a>,
    connectivity: Connectivity,
    walk: Walk,
    /// The segments of each label map. Channels are read when a layer needs them.
    labelled: [Vec<Segment>; 2],
    ignored: Vec<Segment>,
    /// The last survey's segments, labelled by component.
    numbered: [Vec<Segment>; 2],
}

impl<'a> Lesions<'a> {
    /// Reads the maps.
    pub fn new(workers: Workers<'a>, request: Request<'a>, connectivity: Connectivity) -> Result<Self> {
        let walk = Walk::new(&request.maps[0].shape()[1..], memory_order(&request));
        let (labelled, ignored, numbered) = Default::default();
        let mut lesions = Self { workers, request, connectivity, walk, labelled, ignored, numbered };
        if !request.channels {
            let sources = request.rows.unwrap_or_default().iter().flat_map(|row| &row.sources);
            let needs_zero = sources.chain(request.ignore).any(|&source| source == 0);
            for side in 0..2 {
                let workers = workers.reporting_to(workers.progress.items(side, side + 1, 2));
                lesions.labelled[side] = segments::read(workers, &lesions.channel(side, 0), needs_zero)?;
            }
        }
        lesions.ignored = lesions.mask(workers.progress.part(1.0, 1.0), 1, request.ignore)?;
        Ok(lesions)
    }

    /// In the axes of the walk.
    fn channel(&self, side: usize, channel: usize) -> View<'a> {
        self.request.maps[side].index(0, channel).permuted(&self.walk.order)
    }

    fn mask(&self, stage: Stage, side: usize, sources: &[i64]) -> Result<Vec<Segment>> {
        if !self.request.channels {
            let is_chosen = |segment: &&Segment| sources.binary_search(&segment.label).is_ok();
            return joined(self.labelled[side].iter().filter(is_chosen).copied());
        }
        sources.iter().try_fold(Vec::new(), |mask, &channel| {
            let channel = self.channel(side, channel as usize);
            union(&mask, &segments::read(self.workers.reporting_to(stage), &channel, false)?)
        })
    }

    fn segments(&self, stage: Stage, side: usize, layer: Layer) -> Result<Vec<Segment>> {
        match layer {
            Layer::Union(sources) => without(&self.mask(stage, side, sources)?, &self.ignored),
            Layer::Labels => without(&self.labelled[side], &self.ignored).map(|mut kept| {
                kept.retain(|segment| segment.label != 0);
                kept
            }),
        }
    }
}

impl Engine for Lesions<'_> {
    fn survey(&mut self, stage: Stage, layer: Layer, dilations: usize) -> Result<Survey> {
        let shape = self.walk.order.map(|axis| self.request.maps[0].shape()[axis + 1] as u32);
        let (mut survey, grid) = (Survey::default(), (&self.walk, shape));
        for side in 0..2 {
            let (stage, last_number) = (stage.items(side, side + 1, 4), survey.components[0].len());
            let mut segments = self.segments(stage.part(0.0, 0.0), side, layer)?;
            let workers = self.workers.reporting_to(stage);
            survey.components[side] = number(workers, &mut segments, grid, self.connectivity, last_number)?;
            self.numbered[side] = segments;
        }
        survey.overlaps = overlaps(stage.part(0.5, 0.6), &self.numbered[..1], &self.numbered[1])?;
        if dilations > 0 {
            let mut zones = joined(self.numbered[1].iter().copied())?;
            for step in 0..dilations {
                stage.part(0.6, 0.8).report_if_due(step as f64 / dilations as f64)?;
                zones = dilated(&zones, shape)?;
            }
            number(self.workers.reporting_to(stage.part(0.8, 0.9)), &mut zones, grid, self.connectivity, 0)?;
            survey.zones = overlaps(stage.part(0.9, 1.0), &self.numbered, &zones)?;
        }
        Ok(survey)
    }

    fn measure(&mut self, stage: Stage, rows: &[Row], tolerances: &Tolerances) -> Result<Vec<Measured>> {
        let request = Request { rows: Some(rows), tolerances, ..self.request };
        measure_segments(self.workers.reporting_to(stage), &request, &self.numbered)
    }
}

/// Of the labels of each of `maps` with those of `other`.
fn overlaps(stage: Stage, maps: &[Vec<Segment>], other: &[Segment]) -> Result<Vec<Overlap>> {
    let mut counts = Counts::default();
    for segments in maps {
        stage.report_if_due(0.0)?;
        for_each_crossing(segments, other, |labels, count| counts.add(labels, count))?;
    }
    merged(stage, alloc::collect(counts.into_overlaps())?)
}
