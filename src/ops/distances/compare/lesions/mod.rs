//! Comparing two segmentations lesion by lesion.
//!
//! | step | where | gives |
//! |---|---|---|
//! | Survey | the back end | Both maps' components, and their overlaps |
//! | Group | `objects` | The predicted objects and the reference's lesions, each made of components |
//! | Match | `matching`, `assignment` | Which objects stand for which lesion |
//! | Measure | the back end | `compare`'s figures, for all lesions at once |
//! | Sum up | `tables` | The two tables |
//!
//! All labels go through these steps together. Regions and channels may overlap, and so may dilated labels, so those
//! take turns.

mod assignment;
mod augmenting;
mod matching;
mod objects;
mod tables;

use self::matching::Lesion;
pub use self::tables::{COUNTS, counting_misses};
use super::Comparison;
use crate::model::distances::compare::{Measured, Request, Row, Tolerances};
use crate::model::distances::lesions::{Engine, Layer};
use crate::model::labels::components::Connectivity;
use crate::model::labels::selection::ascending;
use crate::model::options::{LesionOptions, Matching};
use crate::model::{Result, Stage, Table, alloc};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

/// The `label` of the one row of instance maps.
const ALL_INSTANCES: i64 = 1;
const USUAL_THRESHOLD: f64 = 0.5;
/// The share of the work on the CPU that goes to reading the maps.
const READING: f64 = 0.2;

/// Checked options.
struct Rules<'a> {
    options: &'a LesionOptions,
    connectivity: Connectivity,
    threshold: f64,
    /// No more than fill the image.
    dilations: usize,
}

/// The lesions of one label or region, each with its figures.
struct Findings {
    row: i64,
    lesions: Vec<(Lesion, Measured)>,
}

impl<'a> Rules<'a> {
    fn new(options: &'a LesionOptions, comparison: &Comparison) -> Result<Self> {
        let (threshold, dilation) = (options.threshold.unwrap_or(USUAL_THRESHOLD), options.dilation);
        ensure!((0.0..=1.0).contains(&threshold), Argument, "threshold is {threshold}, but must be from 0 to 1");
        ensure!(dilation >= 0, Argument, "dilation is {dilation}, but cannot be negative");
        let least = options.min_volume;
        ensure!(
            least >= 0.0 && least.is_finite(),
            Argument,
            "min_volume is {least}, but must be finite and at least 0"
        );
        ensure!(
            dilation == 0 || (options.matching == Matching::Zones && !options.instances),
            Argument,
            "dilation is {dilation}, but it joins components into zones: it needs matching \"zones\", and no instances"
        );
        ensure!(
            !options.instances || comparison.rows.is_none(),
            Argument,
            "with instances, each id is a lesion, so labels, regions and channels cannot be given"
        );
        let connectivity = Connectivity::new(comparison.axes, options.connectivity)?;
        let dilations = (dilation as usize).min(comparison.maps[0].shape()[2..].iter().sum());
        Ok(Self { options, connectivity, threshold, dilations })
    }
}

impl Comparison<'_> {
    /// A table of the lesions, and one of the scores of each label or region.
    pub fn lesions(&self, call: &Call, options: &LesionOptions) -> Result<[Table; 2]> {
        let (rules, weights) = (Rules::new(options, self)?, self.weights()?);
        let backend = call.backend(&[&self.maps[0], &self.maps[1]])?;
        let staged = self.staged(&backend)?;
        let maps = staged.as_ref().map_or(self.maps, |staged| staged.each_ref().map(gpu::Input::view));
        let count = self.maps[0].shape()[0];
        let items = alloc::try_collect((0..count).map(|item| {
            let (request, stage) =
                (self.request(maps, item, &weights), call.progress.stage().items(item, item + 1, count));
            let found = match &backend {
                _ if self.maps[0].is_empty() => Vec::new(),
                Backend::Cpu(workers) => {
                    let reading = workers.reporting_to(stage.part(0.0, READING));
                    let engine = &mut cpu::distances::lesions::Lesions::new(reading, request, rules.connectivity)?;
                    find(engine, stage.part(READING, 1.0), &request, &rules)?
                }
                Backend::Gpu(session) => {
                    let engine = &mut gpu::distances::lesions::Lesions::new(session, request, rules.connectivity);
                    find(engine, stage, &request, &rules)?
                }
            };
            in_rows(found, &request, &rules)
        }))?;
        tables::tables(self, &rules, &weights, items)
    }
}

/// The findings of the rows that have any lesion, in no order.
fn find(engine: &mut dyn Engine, stage: Stage, request: &Request, rules: &Rules) -> Result<Vec<Findings>> {
    let is_plain_label = |row: &Row| row.sources == [row.id] && row.id != 0;
    let are_labels = !request.channels && request.rows.unwrap_or_default().iter().all(is_plain_label);
    if are_labels && rules.dilations == 0 {
        return find_in_layer(engine, stage, request, rules, None);
    }
    let present;
    let rows = match request.rows {
        Some(rows) => rows,
        None => {
            let components = engine.survey(stage.part(0.0, 0.0), Layer::Labels, 0)?.components;
            let labels = ascending(components.iter().flatten().map(|component| component.label))?;
            present = alloc::collect(labels.into_iter().map(|id| Row { id, sources: vec![id] }))?;
            &present
        }
    };
    let each = rows.iter().enumerate().map(|(position, row)| {
        find_in_layer(engine, stage.items(position, position + 1, rows.len()), request, rules, Some(row))
    });
    alloc::collect(alloc::try_collect(each)?.into_iter().flatten())
}

/// For one row, or else for all the labels of the request.
fn find_in_layer(
    engine: &mut dyn Engine,
    stage: Stage,
    request: &Request,
    rules: &Rules,
    row: Option<&Row>,
) -> Result<Vec<Findings>> {
    let layer = row.map_or(Layer::Labels, |row| Layer::Union(&row.sources));
    let survey = engine.survey(stage.part(0.0, 0.4), layer, rules.dilations)?;
    let chosen = request.rows.map(|rows| ascending(rows.iter().map(|row| row.id))).transpose()?;
    let row_of = |label: i64| match (row, &chosen) {
        (Some(row), _) => Some(row.id),
        (None, _) if rules.options.instances => Some(ALL_INSTANCES),
        (None, Some(chosen)) => chosen.binary_search(&label).is_ok().then_some(label),
        (None, None) => Some(label),
    };
    let objects = objects::group(stage.part(0.4, 0.45), &survey, rules, row_of)?;
    let (lesions, masks) = matching::lesions(stage.part(0.45, 0.5), &objects, rules, request.spacing.voxel_volume())?;

    let tolerance = |(mask, lesion): (&Row, &Lesion)| Some((mask.id, request.tolerances.of(lesion.row)?));
    let tolerances = Tolerances::Each(alloc::collect(masks.iter().zip(&lesions).filter_map(tolerance))?);
    let measured =
        if masks.is_empty() { Vec::new() } else { engine.measure(stage.part(0.5, 1.0), &masks, &tolerances)? };

    let mut measured = measured.into_iter();
    alloc::try_collect(lesions.chunk_by(|a, b| a.row == b.row).map(|of_row| {
        let row = of_row[0].row;
        let figures = measured.by_ref().map(|figures| Measured { id: row, ..figures });
        Ok(Findings { row, lesions: alloc::collect(of_row.iter().copied().zip(figures))? })
    }))
}

/// Puts findings in the order of the result's rows, and adds the chosen rows that have none.
fn in_rows(mut found: Vec<Findings>, request: &Request, rules: &Rules) -> Result<Vec<Findings>> {
    found.sort_unstable_by_key(|findings| findings.row);
    let rows = match request.rows {
        Some(rows) => alloc::collect(rows.iter().map(|row| row.id))?,
        None if rules.options.instances => vec![ALL_INSTANCES],
        None => return Ok(found),
    };
    alloc::collect(rows.into_iter().map(|row| {
        let position = found.binary_search_by_key(&row, |findings| findings.row);
        Findings { row, lesions: position.map_or(Vec::new(), |at| std::mem::take(&mut found[at].lesions)) }
    }))
}
