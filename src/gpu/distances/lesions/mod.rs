//! Lesions on the GPU. Each map's components are painted into a map of numbers, which the kernels for overlaps and
//! distances then read as labels. Only the lists of components and of their overlaps go to the host.

mod params;

use params::{ChooseParams, Chosen, DilateParams, LESION_THREADS};

use super::compare::{self, Batch};
use super::overlaps;
use crate::error;
use crate::gpu::labels::components;
use crate::gpu::{Buffer, Ptr, Session, Temporary, Volume, WARP, ensure_labels};
use crate::model::distances::compare::{Measured, Request, Row, Tolerances};
use crate::model::distances::lesions::{Engine, Layer, Survey};
use crate::model::distances::overlaps::{Overlap, merged};
use crate::model::labels::components::{Component, Connectivity, Options};
use crate::model::{DType, Result, Stage, View, alloc};

crate::kernels!("distances_lesions");

pub struct Lesions<'a> {
    session: &'a Session<'a>,
    /// Its maps have passed through [`Session::input`].
    request: Request<'a>,
    options: Options,
    /// The last survey's maps of component numbers.
    numbered: Option<[Temporary<'a>; 2]>,
}

impl<'a> Lesions<'a> {
    pub fn new(session: &'a Session<'a>, request: Request<'a>, connectivity: Connectivity) -> Self {
        Self { session, request, options: Options { connectivity, ..Options::default() }, numbered: None }
    }

    /// The first channel.
    fn map(&self, side: usize) -> View<'a> {
        self.request.maps[side].index(0, 0)
    }

    fn chosen(&self, side: usize, order: &[usize; 3], sources: &Buffer<i64>, bad: Ptr<u64>) -> Chosen {
        let all = &self.request.maps[side];
        Chosen {
            map: Volume { span: [all.span().start as u64, all.span().end as u64], ..walked(&self.map(side), order) },
            channel_stride: all.strides()[0] as i64,
            has_channels: self.request.channels.into(),
            sources: sources.ptr(),
            source_count: sources.len() as u64,
            bad,
        }
    }

    /// A map of the layer's labels, or `None` if the request's own will do.
    fn layer(&self, side: usize, layer: Layer) -> Result<Option<Temporary<'a>>> {
        let (session, map) = (self.session, self.map(side));
        let (sources, dtype) = match layer {
            Layer::Labels if self.request.ignore.is_empty() => return Ok(None),
            Layer::Labels => (&[][..], map.dtype()),
            Layer::Union(sources) => (sources, DType::U8),
        };
        let (out, bad, order) = (session.temporary(&map, dtype)?, session.zeroed(2)?, map.memory_order());
        let (sources, ignored) = (session.upload(sources)?, session.upload(self.request.ignore)?);
        let params = ChooseParams {
            chosen: self.chosen(side, &order, &sources, bad.slice(side..side + 1).ptr()),
            ignored: self.chosen(1, &order, &ignored, bad.slice(1..2).ptr()),
            keeps_labels: matches!(layer, Layer::Labels).into(),
            out: walked(&out.view(), &order),
        };
        session.launch_for(CHOOSE_VOXELS, a_warp_a_line(&params.out), &params)?;
        self.request.maps.iter().zip(session.download(&bad)?).try_for_each(|(map, bad)| ensure_labels(map, bad))?;
        Ok(Some(out))
    }

    /// The components of `labels`, and the map of their numbers.
    fn number(&self, stage: Stage, labels: &View, last_number: usize) -> Result<(Vec<Component>, Temporary<'a>)> {
        let mut map = self.session.temporary(labels, DType::U32)?;
        let found = components::find(self.session, stage, labels, &self.options, Some(map.view_mut()?), last_number)?;
        Ok((found, map))
    }

    fn dilated(&self, stage: Stage, mut mask: Temporary<'a>, dilations: usize) -> Result<Temporary<'a>> {
        let (mut out, order) = (self.session.temporary(&mask.view(), DType::U8)?, mask.view().memory_order());
        for step in 0..dilations {
            stage.report_if_due(step as f64 / dilations as f64)?;
            let params = DilateParams { mask: walked(&mask.view(), &order), out: walked(&out.view(), &order) };
            self.session.launch_for(DILATE, a_warp_a_line(&params.out), &params)?;
            std::mem::swap(&mut mask, &mut out);
        }
        Ok(mask)
    }

    /// Of the numbers in each of `maps` with those in `other`. All of them have about `labels` numbers.
    fn overlaps(&self, stage: Stage, maps: &[Temporary], other: &Temporary, labels: usize) -> Result<Vec<Overlap>> {
        let each = alloc::try_collect(
            maps.iter().map(|map| overlaps::count(self.session, [map.view(), other.view()], labels)),
        )?;
        merged(stage, alloc::collect(each.into_iter().flatten().filter(|overlap| !overlap.labels.contains(&0)))?)
    }
}

impl Engine for Lesions<'_> {
    fn survey(&mut self, stage: Stage, layer: Layer, dilations: usize) -> Result<Survey> {
        self.numbered = None;
        let number_side = |side: usize, last_number: usize| {
            let mask = self.layer(side, layer)?;
            let labels = mask.as_ref().map_or(self.map(side), Temporary::view);
            let (components, numbers) = self.number(stage.items(side, side + 1, 4), &labels, last_number)?;
            Ok((components, numbers, mask))
        };
        let (pred, pred_numbers, _) = number_side(0, 0)?;
        let (reference, reference_numbers, mask) = number_side(1, pred.len())?;
        let (numbered, labels) = ([pred_numbers, reference_numbers], pred.len() + reference.len());
        let overlaps = self.overlaps(stage.part(0.5, 0.6), &numbered[..1], &numbered[1], labels)?;
        let mut survey = Survey { components: [pred, reference], overlaps, zones: Vec::new() };
        if let Some(mask) = mask.filter(|_| dilations > 0) {
            let grown = self.dilated(stage.part(0.6, 0.8), mask, dilations)?;
            let (_, zones) = self.number(stage.part(0.8, 0.9), &grown.view(), 0)?;
            survey.zones = self.overlaps(stage.part(0.9, 1.0), &numbered, &zones, labels)?;
        }
        self.numbered = Some(numbered);
        Ok(survey)
    }

    fn measure(&mut self, stage: Stage, rows: &[Row], tolerances: &Tolerances) -> Result<Vec<Measured>> {
        stage.report(0.0)?;
        let numbered =
            self.numbered.as_ref().ok_or_else(|| error!(Internal, "lesions were measured before a survey"))?;
        let maps = numbered.each_ref().map(|map| map.view().with_rank(4));
        let request = Request { maps, channels: false, rows: Some(rows), ignore: &[], tolerances, ..self.request };
        let batch = Batch { maps: maps.map(|map| map.with_rank(5)), requests: &[request] };
        Ok(compare::measure(self.session, &batch)?.pop().unwrap_or_default())
    }
}

fn walked(map: &View, order: &[usize; 3]) -> Volume {
    Volume::of(&map.permuted(order))
}

/// The threads that `for_each_voxel` has work for.
fn a_warp_a_line(volume: &Volume) -> usize {
    (volume.shape[0] * volume.shape[1]) as usize * WARP
}
