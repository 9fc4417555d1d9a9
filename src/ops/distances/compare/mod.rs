//! Comparing two segmentations: checks the arguments, and measures each item of a batch.

pub mod aggregate;
mod scores;

use crate::model::distances::compare::elements::Weights;
use crate::model::distances::compare::{Convention, LONGEST_AXIS, Measured, Request, Row, Surface, Tolerances};
use crate::model::distances::metric::Metric;
use crate::model::{Result, Spacing, Table, View, alloc, percentile};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, error, gpu};

/// The distance of a row in which exactly one mask is empty.
#[derive(Clone, Copy, Debug)]
pub enum Miss {
    Diagonal,
    Constant(f64),
}

pub struct Options<'a> {
    pub convention: Convention,
    pub metric: Metric,
    pub miss: Miss,
    pub ignore: Option<i64>,
    pub labels: Option<&'a [i64]>,
    /// Cuts `labels` into regions.
    pub region_sizes: Option<&'a [usize]>,
    pub region_names: Option<Vec<&'a str>>,
    pub percentiles: &'a [f64],
    pub tolerances: &'a [f64],
    pub tolerance_labels: Option<&'a [i64]>,
    pub channels: bool,
    pub batch: bool,
}

/// One item of a batch, measured.
struct Item {
    spacing: Spacing,
    /// What a weight of 1 stands for.
    unit: f64,
    miss: f64,
    rows: Vec<Measured>,
}

/// A checked call.
pub struct Comparison<'a> {
    /// Batch, channels, and three spatial axes.
    maps: [View<'a>; 2],
    axes: usize,
    /// One for all items, or one for each.
    spacings: &'a [Spacing],
    options: &'a Options<'a>,
    rows: Option<Vec<Row>>,
    tolerances: Tolerances,
}

/// Checks that the maps agree with each other and with the stated axes, and gives the number of items.
pub fn item_count([pred, reference]: &[View; 2], axes: usize, options: &Options) -> Result<usize> {
    reference.ensure_shape(pred.shape(), "pred has shape")?;
    let rank = axes + usize::from(options.batch) + usize::from(options.channels);
    ensure!(
        pred.rank() == rank,
        Shape,
        "pred has shape {:?}, but {axes} spatial axes {} a batch axis and {} channels make {rank} axes",
        pred.shape(),
        if options.batch { "with" } else { "without" },
        if options.channels { "with" } else { "without" },
    );
    let spatial = &pred.shape()[rank - axes..];
    ensure!(
        spatial.iter().all(|&length| length <= LONGEST_AXIS),
        Overflow,
        "pred has shape {spatial:?}, but distances take axes of at most {LONGEST_AXIS} voxels"
    );
    Ok(if options.batch { pred.shape()[0] } else { 1 })
}

impl<'a> Comparison<'a> {
    pub fn new(maps: [View<'a>; 2], axes: usize, spacings: &'a [Spacing], options: &'a Options<'a>) -> Result<Self> {
        item_count(&maps, axes, options)?;
        percentile::validate(options.percentiles)?;
        if let Miss::Constant(value) = options.miss {
            ensure!(value >= 0.0 || value.is_nan(), Argument, "empty is {value}, but a distance cannot be negative");
        }
        let maps = maps.map(|map| {
            // `with_rank` puts the missing axes first; each then moves to its place.
            let present = [options.batch, options.channels, axes == 3, true, true];
            let (mut added, mut kept) = (0.., 5 - map.rank()..);
            let order = present.map(|present| if present { kept.next() } else { added.next() }.unwrap_or(0));
            map.with_rank(5).permuted(&order)
        });
        let rows = rows(options, maps[0].shape()[1])?;
        let tolerances = tolerances(options, rows.as_deref())?;
        Ok(Self { maps, axes, spacings, options, rows, tolerances })
    }

    pub fn scores(&self, call: &Call) -> Result<Table> {
        scores::table(self, &self.measure(call, false)?)
    }

    pub fn points(&self, call: &Call) -> Result<Table> {
        scores::points(self, &mut self.measure(call, true)?)
    }

    fn measure(&self, call: &Call, keep_points: bool) -> Result<Vec<Item>> {
        let shape = &self.maps[0].shape()[2..];
        let weights = alloc::collect(self.spacings.iter().map(|spacing| match self.options.convention.surface {
            Surface::Elements => Weights::new(spacing, &shape[3 - self.axes..]),
            _ => Weights::NONE,
        }))?;
        let extent = std::array::from_fn(|axis| if axis + self.axes < 3 { 0.0 } else { shape[axis] as f64 });
        let rows = self.rows_of_each_item(call, &weights, keep_points)?;
        alloc::collect(rows.into_iter().enumerate().map(|(item, rows)| {
            let (spacing, weights) = (self.spacings[item % self.spacings.len()], &weights[item % weights.len()]);
            let miss = match self.options.miss {
                Miss::Diagonal => self.options.metric.distance(extent, spacing.steps()),
                Miss::Constant(value) => value,
            };
            Item { spacing, unit: weights.unit, miss, rows }
        }))
    }

    /// `weights` has an entry for each spacing.
    fn rows_of_each_item(&self, call: &Call, weights: &[Weights], keep_points: bool) -> Result<Vec<Vec<Measured>>> {
        let Options { convention, metric, ignore, percentiles, channels, .. } = *self.options;
        let backend = call.backend(&[&self.maps[0], &self.maps[1]])?;
        let staged = match &backend {
            Backend::Gpu(session) => Some([session.input(&self.maps[0])?, session.input(&self.maps[1])?]),
            Backend::Cpu(_) => None,
        };
        let maps = staged.as_ref().map_or(self.maps, |staged| staged.each_ref().map(gpu::Input::view));
        let request = |item: usize| Request {
            maps: maps.map(|map| map.index(0, item)),
            channels,
            rows: self.rows.as_deref(),
            ignore,
            spacing: self.spacings[item % self.spacings.len()],
            metric,
            convention,
            weights: &weights[item % weights.len()],
            percentiles,
            tolerances: &self.tolerances,
            keep_points,
        };
        let count = self.maps[0].shape()[0];
        match &backend {
            _ if self.maps[0].is_empty() => {
                let absent = || alloc::collect(self.rows.iter().flatten().map(|row| Measured::absent(row.id)));
                alloc::try_collect((0..count).map(|_| absent()))
            }
            Backend::Cpu(workers) => alloc::try_collect((0..count).map(|item| {
                let share = |item: usize| item as f64 / count as f64;
                cpu::distances::compare::measure(workers.stage(share(item), share(item + 1)), &request(item))
            })),
            Backend::Gpu(session) => {
                call.progress.report(0.0)?;
                let requests = alloc::collect((0..self.spacings.len()).map(request))?;
                gpu::distances::compare::measure(session, &gpu::distances::compare::Batch { maps, requests: &requests })
            }
        }
    }
}

fn ensure_distinct(name: &str, sorted: impl Iterator<Item = i64> + Clone) -> Result<()> {
    match sorted.clone().zip(sorted.skip(1)).find(|pair| pair.0 == pair.1) {
        Some((label, _)) => Err(error!(Argument, "{name} lists {label} twice")),
        None => Ok(()),
    }
}

fn rows(options: &Options, channels: usize) -> Result<Option<Vec<Row>>> {
    let single = |id: i64| Ok(Row { id, sources: alloc::copied(&[id])? });
    if options.channels {
        let named = options.labels.unwrap_or_default().iter().map(|label| ("labels", label));
        for (name, &channel) in named.chain(options.ignore.iter().map(|label| ("ignore", label))) {
            ensure!(
                (channel as usize) < channels,
                Argument,
                "{name} names channel {channel}, but there are {channels}"
            );
        }
    }
    match (options.labels, options.region_sizes) {
        (labels, Some(sizes)) => {
            let mut rest = labels.unwrap_or_default();
            let total = sizes.iter().fold(0usize, |total, &size| total.saturating_add(size));
            ensure!(total == rest.len(), Argument, "region_sizes add up to {total}, but labels has {}", rest.len());
            let regions = sizes.iter().zip(0..).map(|(&size, id)| {
                ensure!(size > 0, Argument, "region {id} has no labels");
                let mut sources = alloc::copied(rest.split_off(..size).unwrap_or_default())?;
                sources.sort_unstable();
                sources.dedup();
                Ok(Row { id, sources })
            });
            alloc::try_collect(regions).map(Some)
        }
        (Some(labels), None) => {
            let mut sorted = alloc::copied(labels)?;
            sorted.sort_unstable();
            ensure_distinct("labels", sorted.iter().copied())?;
            alloc::try_collect(labels.iter().copied().map(single)).map(Some)
        }
        (None, None) if options.channels => {
            let mut rows = alloc::try_collect((0..channels as i64).map(single))?;
            rows.retain(|row| Some(row.id) != options.ignore);
            Ok(Some(rows))
        }
        (None, None) => Ok(None),
    }
}

fn tolerances(options: &Options, rows: Option<&[Row]>) -> Result<Tolerances> {
    let values = options.tolerances;
    for &value in values {
        ensure!(value >= 0.0 && value.is_finite(), Argument, "tolerance is {value}, but must be finite and at least 0");
    }
    let mut list = match (options.tolerance_labels, rows) {
        (Some(labels), _) => alloc::collect(labels.iter().copied().zip(values.iter().copied()))?,
        _ if values.len() <= 1 => return Ok(Tolerances::All(values.first().copied())),
        (None, Some(rows)) if rows.len() == values.len() => {
            alloc::collect(rows.iter().map(|row| row.id).zip(values.iter().copied()))?
        }
        _ => {
            let count = values.len();
            return Err(error!(Argument, "tolerance has {count} values: give one, or choose as many labels"));
        }
    };
    list.sort_unstable_by_key(|entry| entry.0);
    ensure_distinct("tolerance_labels", list.iter().map(|entry| entry.0))?;
    Ok(Tolerances::Each(list))
}
