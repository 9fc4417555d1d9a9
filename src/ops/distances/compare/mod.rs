//! Comparing two segmentations: checks the arguments, and measures each item of a batch.

pub mod aggregate;
pub mod lesions;
mod presence;
mod scores;

use crate::model::distances::compare::elements::Weights;
use crate::model::distances::compare::{Convention, LONGEST_AXIS, Measured, Request, Row, Surface, Tolerances};
use crate::model::labels::selection::ensure_distinct;
use crate::model::options::{CompareOptions, Empty};
use crate::model::{Result, Spacing, Table, View, alloc, percentile};
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, error, gpu};

/// The share of `surface_points` that goes to measuring. Sorting the points and making their table takes the rest.
const MEASURING_POINTS: f64 = 0.5;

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
    options: &'a CompareOptions,
    convention: Convention,
    rows: Option<Vec<Row>>,
    ignored: Vec<i64>,
    tolerances: Tolerances,
}

/// Checks that the maps agree with each other and with the stated axes, and gives the number of items.
pub fn item_count([pred, reference]: &[View; 2], axes: usize, options: &CompareOptions) -> Result<usize> {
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
    pub fn new(maps: [View<'a>; 2], axes: usize, spacings: &'a [Spacing], options: &'a CompareOptions) -> Result<Self> {
        item_count(&maps, axes, options)?;
        percentile::validate(&options.percentiles)?;
        if options.empty == Empty::Constant {
            let value = options.empty_value;
            ensure!(value >= 0.0 || value.is_nan(), Argument, "empty is {value}, but a distance cannot be negative");
        }
        let maps = maps.map(|map| with_all_axes(map, [options.batch, options.channels, axes == 3, true, true]));
        let selection = options.selection();
        let rows =
            if options.channels { Some(selection.channel_rows(maps[0].shape()[1])?) } else { selection.rows()? };
        let tolerances = tolerances(options, rows.as_deref())?;
        let (convention, ignored) = (Convention::of(options), selection.ignored()?);
        Ok(Self { maps, axes, spacings, options, convention, rows, ignored, tolerances })
    }

    pub fn scores(&self, call: &Call) -> Result<Table> {
        scores::table(self, &self.measure(call, false)?)
    }

    pub fn points(&self, call: &Call) -> Result<Table> {
        scores::points(self, call.progress.stage().part(MEASURING_POINTS, 1.0), &mut self.measure(call, true)?)
    }

    fn measure(&self, call: &Call, keep_points: bool) -> Result<Vec<Item>> {
        let weights = self.weights()?;
        let rows = self.rows_of_each_item(call, &weights, keep_points)?;
        alloc::collect(rows.into_iter().enumerate().map(|(item, rows)| self.item(item, &weights, rows)))
    }

    /// For each spacing.
    fn weights(&self) -> Result<Vec<Weights>> {
        let shape = &self.maps[0].shape()[5 - self.axes..];
        alloc::collect(self.spacings.iter().map(|spacing| match self.convention.surface {
            Surface::Elements => Weights::new(spacing, shape),
            _ => Weights::NONE,
        }))
    }

    fn item(&self, item: usize, weights: &[Weights], rows: Vec<Measured>) -> Item {
        let (spacing, shape) = (self.spacings[item % self.spacings.len()], &self.maps[0].shape()[2..]);
        let extent = std::array::from_fn(|axis| if axis + self.axes < 3 { 0.0 } else { shape[axis] as f64 });
        let miss = match self.options.empty {
            Empty::Inf => f64::INFINITY,
            Empty::Nan => f64::NAN,
            Empty::Diagonal => self.options.metric.distance(extent, spacing.steps()),
            Empty::Constant => self.options.empty_value,
        };
        Item { spacing, unit: weights[item % weights.len()].unit, miss, rows }
    }

    /// The maps on the device, if the back end is a GPU.
    fn staged<'s>(&self, backend: &'s Backend) -> Result<Option<[gpu::Input<'s>; 2]>> {
        let Backend::Gpu(session) = backend else { return Ok(None) };
        Ok(Some([session.input(&self.maps[0])?, session.input(&self.maps[1])?]))
    }

    /// `maps` are where the back end reads them.
    fn request<'r>(&'r self, maps: [View<'r>; 2], item: usize, weights: &'r [Weights]) -> Request<'r> {
        Request {
            maps: maps.map(|map| map.index(0, item)),
            channels: self.options.channels,
            rows: self.rows.as_deref(),
            ignore: &self.ignored,
            spacing: self.spacings[item % self.spacings.len()],
            metric: self.options.metric,
            convention: self.convention,
            weights: &weights[item % weights.len()],
            percentiles: &self.options.percentiles,
            tolerances: &self.tolerances,
            keep_points: false,
        }
    }

    fn rows_of_each_item(&self, call: &Call, weights: &[Weights], keep_points: bool) -> Result<Vec<Vec<Measured>>> {
        let backend = call.backend(&[&self.maps[0], &self.maps[1]])?;
        let staged = self.staged(&backend)?;
        let maps = staged.as_ref().map_or(self.maps, |staged| staged.each_ref().map(gpu::Input::view));
        let request = |item: usize| Request { keep_points, ..self.request(maps, item, weights) };
        let count = self.maps[0].shape()[0];
        match &backend {
            _ if self.maps[0].is_empty() => {
                let absent = || alloc::collect(self.rows.iter().flatten().map(|row| Measured::absent(row.id)));
                alloc::try_collect((0..count).map(|_| absent()))
            }
            Backend::Cpu(workers) => alloc::try_collect((0..count).map(|item| {
                let share = |item: usize| item as f64 / count as f64 * if keep_points { MEASURING_POINTS } else { 1.0 };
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

/// Inserts an axis of length 1 for each of the five that `map` lacks.
fn with_all_axes(map: View<'_>, present: [bool; 5]) -> View<'_> {
    // `with_rank` puts the added axes first.
    let (mut next_added, mut next_own) = (0, 5 - map.rank());
    let order = present.map(|is_present| {
        let next = if is_present { &mut next_own } else { &mut next_added };
        *next += 1;
        *next - 1
    });
    map.with_rank(5).permuted(&order)
}

fn tolerances(options: &CompareOptions, rows: Option<&[Row]>) -> Result<Tolerances> {
    let values = &options.tolerances[..];
    for &value in values {
        ensure!(value >= 0.0 && value.is_finite(), Argument, "tolerance is {value}, but must be finite and at least 0");
    }
    let mut list = match (&options.tolerance_labels, rows) {
        (Some(labels), _) => {
            let (named, given) = (labels.len(), values.len());
            ensure!(named == given, Argument, "tolerance_labels has {named} entries, but tolerances has {given}");
            ensure_distinct("tolerance_labels", labels)?;
            alloc::collect(labels.iter().copied().zip(values.iter().copied()))?
        }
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
    Ok(Tolerances::Each(list))
}
