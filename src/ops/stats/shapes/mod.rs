//! The shape of each label, region or component.

mod columns;

use bytemuck::Zeroable;

use crate::model::labels::components::{self, Connectivity};
use crate::model::labels::selection::Row;
use crate::model::options::LabelShapesOptions;
use crate::model::sort::sort_by;
use crate::model::stats::shapes::cells::Cells;
use crate::model::stats::shapes::diameter::Ruler;
use crate::model::stats::shapes::{Request, Shape, Sums, Surveyed, Tip};
use crate::model::stats::{Geometry, unpermuted};
use crate::model::{Result, Spacing, Stage, Table, View, alloc};
use crate::ops::labels::painted::Painted;
use crate::ops::{Backend, Call};
use crate::{cpu, ensure, gpu};

#[derive(Clone, Copy)]
struct Structure {
    /// Its label, or the position of its region.
    id: i64,
    /// From 1, if it is a component.
    component: i64,
    sums: Sums,
    shape: Shape,
    /// In space, and within a slice.
    diameters: [f64; 2],
}

struct Job<'a, 'b> {
    call: &'a Call<'a>,
    backend: &'b Backend<'a>,
    spacing: Spacing,
    /// As the caller has it.
    shape: &'b [usize],
    /// `None` if whole labels are measured.
    connectivity: Option<Connectivity>,
    ruler: Ruler,
}

pub fn table(call: &Call, labels: &View, spacing: Spacing, options: &LabelShapesOptions) -> Result<Table> {
    let (axes, shape) = (spacing.axes(), labels.shape());
    ensure!(shape.len() == axes, Shape, "labels has shape {shape:?}, but spatial_axes is {axes}");
    let (geometry, rows) = (Geometry::new(1, shape, spacing)?, options.selection().rows()?);
    let connectivity = options.components.then_some(Connectivity::new(axes, options.connectivity)?);
    let ruler = ruler(&spacing, options)?;
    let job = Job { call, backend: &call.backend(&[labels])?, spacing, shape, connectivity, ruler };
    let (staged, stage) = (job.backend.stage(labels)?, call.progress.stage().part(0.0, 0.95));
    let map = staged.as_ref().map_or(*labels, |staged| staged.view()).with_rank(3);
    let structures = match rows {
        None => job.structures(stage, &map)?,
        Some(rows) => job.of_rows(stage, &map, &rows)?,
    };
    columns::table(call.progress.stage().part(0.95, 1.0), &geometry, options, &structures)
}

fn ruler(spacing: &Spacing, options: &LabelShapesOptions) -> Result<Ruler> {
    let is_flat = spacing.axes() == 2;
    if let Some(axis) = options.slice_axis {
        ensure!(!is_flat, Argument, "slice_axis is given, but a 2D map is one slice: ask for its diameter");
        ensure!((0..3).contains(&axis), Argument, "slice_axis is {axis}, but must be 0, 1 or 2");
    }
    Ok(Ruler {
        steps: spacing.steps(),
        slice_axis: options.slice_axis.unwrap_or(0) as usize,
        in_space: options.diameter && !is_flat,
        in_slice: options.slice_axis.is_some() || (options.diameter && is_flat),
    })
}

impl<'a> Job<'a, '_> {
    /// A row of one label but 0 is picked from a single survey of the map. Any other is measured on its own mask.
    fn of_rows(&self, stage: Stage<'a>, map: &View, rows: &[Row]) -> Result<Vec<Structure>> {
        let is_plain = |row: &Row| map.is_empty() || matches!(row.sources[..], [label] if label != 0);
        let passes = rows.iter().filter(|row| !is_plain(row)).count() + 1;
        let mut stages = (0..passes).map(|pass| stage.items(pass, pass + 1, passes));
        let mut next_stage = || stages.next().unwrap_or(stage);
        let mut plain = if rows.iter().any(is_plain) { self.structures(next_stage(), map)? } else { Vec::new() };
        plain.sort_unstable_by_key(|structure| (structure.id, structure.component));

        let mut chosen = Vec::new();
        for row in rows {
            let mut own = if is_plain(row) {
                let [start, stop] = [0, 1]
                    .map(|past| plain.partition_point(|each| i128::from(each.id) < i128::from(row.sources[0]) + past));
                alloc::copied(&plain[start..stop])?
            } else {
                let stage = next_stage();
                let mut mask = Painted::region(self.backend, stage.part(0.0, 0.3), map, &row.sources)?;
                self.structures(stage.part(0.3, 1.0), &mask.view_mut()?.view())?
            };
            if own.is_empty() && self.connectivity.is_none() {
                own.push(self.structure(row.id, Sums::zeroed(), 0.0)?);
            }
            alloc::reserve(&mut chosen, own.len())?;
            chosen.extend(own.into_iter().zip(1..).map(|(structure, component)| Structure {
                id: row.id,
                component,
                ..structure
            }));
        }
        Ok(chosen)
    }

    /// Each label but 0, ascending, or each component in the order of its first voxel.
    fn structures(&self, stage: Stage<'a>, map: &View) -> Result<Vec<Structure>> {
        let Some(connectivity) = self.connectivity.filter(|_| !map.is_empty()) else { return self.labels(stage, map) };
        let options = components::Options { connectivity, ..Default::default() };
        let (mut numbers, components) = Painted::components(self.backend, stage.part(0.0, 0.4), map, &options)?;
        let mut structures = self.labels(stage.part(0.4, 1.0), &numbers.view_mut()?.view())?;
        for (structure, component) in structures.iter_mut().zip(components) {
            (structure.id, structure.component) = (component.label, structure.id);
        }
        Ok(structures)
    }

    fn labels(&self, stage: Stage<'a>, map: &View) -> Result<Vec<Structure>> {
        if map.is_empty() {
            return Ok(Vec::new());
        }
        // The added axis of a 2D map stays first, as every axis of length 1 does.
        let (order, Ruler { slice_axis, in_space, in_slice, .. }) = (map.memory_order::<3>(), self.ruler);
        let tip_axes = (in_space || in_slice).then(|| order.map(|axis| !in_slice || axis != slice_axis));
        let request = Request { cells: &Cells::new(&self.spacing, self.shape, order), tip_axes };
        stage.report(0.0)?;
        let Surveyed { mut sums, mut tips } = match self.backend {
            Backend::Cpu(workers) => {
                cpu::stats::shapes::survey(workers.reporting_to(stage.part(0.0, 0.6)), &map.permuted(&order), &request)
            }
            Backend::Gpu(session) => gpu::stats::shapes::survey(session, &map.permuted(&order), &request),
        }?;

        sort_by(stage.part(0.6, 0.6), &mut sums, |a, b| a.0.cmp(&b.0))?;
        let mut structures = alloc::try_collect(sums.chunk_by(|a, b| a.0 == b.0).enumerate().map(|(done, parts)| {
            stage.part(0.6, 0.7).passing(done, sums.len())?;
            let mut whole = Sums::zeroed();
            parts.iter().for_each(|part| whole.join(&part.1));
            self.structure(parts[0].0, whole.unpermuted(order), request.cells.area_unit)
        }))?;
        tips.iter_mut().for_each(|tip| tip.at = unpermuted(tip.at, order));
        self.add_diameters(stage.part(0.7, 1.0), &mut structures, tips)?;
        Ok(structures)
    }

    fn structure(&self, id: i64, sums: Sums, area_unit: f64) -> Result<Structure> {
        let shape = Shape::new(&sums, &self.spacing, area_unit)?;
        Ok(Structure { id, component: 0, sums, shape, diameters: [f64::NAN; 2] })
    }

    /// On the host, for either back end. If there are tips, every structure has some.
    fn add_diameters(&self, stage: Stage<'a>, structures: &mut [Structure], mut tips: Vec<Tip>) -> Result<()> {
        let (ruler, is_flat) = (self.ruler, self.spacing.axes() == 2);
        sort_by(stage.part(0.0, 0.3), &mut tips, |a, b| a.label.cmp(&b.label))?;
        let jobs = structures.iter_mut().zip(tips.chunk_by_mut(|a, b| a.label == b.label));
        self.call.workers().reporting_to(stage.part(0.3, 1.0)).for_each(jobs, |(structure, tips)| {
            tips.sort_unstable_by_key(|tip| ruler.key(tip));
            let [in_space, in_slice] = ruler.diameters(tips)?;
            structure.diameters = [if is_flat { in_slice } else { in_space }, in_slice];
            Ok(())
        })
    }
}
