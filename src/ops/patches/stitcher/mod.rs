//! Stitching that keeps count of its batches, so that none can be left out or given twice.

mod ring;

use std::sync::Arc;

use self::ring::{Passage, Ring};
use super::argmax::ensure_holds_classes;
use super::stitch::{as_stack, ensure_types, put_batch, weights};
use crate::model::options::{Stitched, StitcherOptions};
use crate::model::patches::grid::Grid;
use crate::model::patches::patch::row_order;
use crate::model::patches::stitch::{Blend, Stitch};
use crate::model::view::Identity;
use crate::model::{DType, Error, Place, Result, Status, View, ViewMut};
use crate::ops::held::Held;
use crate::ops::{Backend, Call};
use crate::{ensure, error};

pub struct Stitcher {
    grid: Arc<Grid>,
    channels: usize,
    blend: Blend,
    options: StitcherOptions,
    added: usize,
    begun: Option<Begun>,
    /// The failure that left a batch half added.
    broken: Option<Error>,
}

/// What the first batch settles.
struct Begun {
    out: Identity,
    place: Place,
    order: [usize; 4],
    weights: Option<Held>,
    /// Only for labels, and only until they are finished.
    ring: Option<Ring>,
}

impl Stitcher {
    pub fn new(grid: Arc<Grid>, channels: usize, options: &StitcherOptions) -> Result<Self> {
        ensure!(channels > 0, Argument, "channels is 0, but must be at least 1");
        let blend = Blend::of(options.blend, options.sigma)?;
        Ok(Self { grid, channels, blend, options: options.clone(), added: 0, begun: None, broken: None })
    }

    pub fn out_shape(&self) -> Vec<usize> {
        let channels = (self.options.output == Stitched::Values).then_some(self.channels);
        channels.into_iter().chain(self.grid.shape().iter().copied()).collect()
    }

    /// Fails unless the output is complete, and then frees the logits and the weights.
    pub fn finish(&mut self) -> Result<()> {
        self.ensure_unbroken()?;
        let (added, count) = (self.added, self.grid.count());
        ensure!(added == count, Argument, "only {added} of the grid's {count} patches have been added");
        let unwritten = || error!(Argument, "the grid has no patches, so add an empty batch to have out written");
        let begun = self.begun.as_mut().ok_or_else(unwritten)?;
        (begun.ring, begun.weights) = (None, None);
        Ok(())
    }

    /// It ends the call's progress, so that a cancellation at the very end cannot pass for a batch that was refused.
    pub fn add(&mut self, call: &Call, patches: &View, out: ViewMut) -> Result<()> {
        self.ensure_fits(patches, &out.view())?;
        if self.begun.is_some() && patches.shape()[0] == 0 {
            return call.progress.report(1.0);
        }
        let (patches, backend) = (as_stack(patches), call.backend(&[patches, &out.view()])?);
        let mut begun = match self.begun.take_if(|begun| begun.place == backend.place()) {
            Some(begun) => begun,
            None if self.begun.is_some() => {
                return Err(error!(Device, "this batch would run on another device than the first"));
            }
            None => self.begin(call, &backend, &patches, &out.view())?,
        };
        let outcome = call.progress.ending(self.blend_in(call, &backend, &mut begun, &patches, out));
        match &outcome {
            Ok(()) => self.added += patches.shape()[0],
            // The first batch writes all that it needs afresh, so it can be given again.
            Err(_) if self.added == 0 => return outcome,
            // Values take one launch, which has its memory before it starts.
            Err(error) if error.status == Status::OutOfMemory && begun.place != Place::Host && begun.ring.is_none() => {
            }
            Err(error) => self.broken = Some(error.clone()),
        }
        self.begun = Some(begun);
        outcome
    }

    fn ensure_unbroken(&self) -> Result<()> {
        let lost =
            |cause: &Error| Error::new(cause.status, format!("a batch was left half added, so start again: {cause}"));
        self.broken.as_ref().map(lost).map_or(Ok(()), Err)
    }

    fn ensure_fits(&self, patches: &View, out: &View) -> Result<()> {
        self.ensure_unbroken()?;
        let (shape, channels, patch) = (patches.shape(), self.channels, self.grid.patch());
        let Some(&[count, given]) = shape.strip_suffix(patch) else {
            return Err(error!(
                Shape,
                "patches has shape {shape:?}, but needs a count, {channels} channels, and then {patch:?}"
            ));
        };
        ensure!(given == channels, Shape, "patches has {given} channels, but the stitcher was made for {channels}");
        let (added, all) = (self.added, self.grid.count());
        ensure!(count <= all - added, Argument, "too many patches: {count} more after {added}, but the grid has {all}");
        out.ensure_shape(&self.out_shape(), "the stitcher makes")?;
        let is_same_out = self.begun.as_ref().is_none_or(|begun| begun.out == out.identity());
        ensure!(is_same_out, Argument, "out is not the array that the first batch was added to");
        if self.options.output == Stitched::Values {
            return ensure_types(self.blend, patches, out).and(self.options.fill.bits(out.dtype()).map(drop));
        }
        let first_type = self.begun.as_ref().and_then(|begun| begun.ring.as_ref()).map_or(patches.dtype(), Ring::dtype);
        let is_alike = self.blend != Blend::Crop || first_type == patches.dtype();
        ensure!(
            is_alike,
            Type,
            "patches has type {}, but the first batch had {}",
            patches.dtype().name(),
            first_type.name()
        );
        ensure_holds_classes(out, channels)
    }

    fn begin<'a>(&self, call: &'a Call, backend: &Backend<'a>, patches: &View, out: &View) -> Result<Begun> {
        let (order, ring) = match self.options.output {
            Stitched::Values => (row_order(&out.with_rank(4)), None),
            Stitched::Labels => {
                // The channels come first, and the other axes lie as those of the patches do.
                let mut order = [0, 1, 2, 3];
                let step = |axis: usize| patches.strides()[axis + 1].unsigned_abs().wrapping_sub(1);
                order[self.grid.channel_axis() + 1..].sort_by_key(|&axis| std::cmp::Reverse(step(axis)));
                let keeps_type = self.blend == Blend::Crop || patches.dtype() == DType::F64;
                let dtype = if keeps_type { patches.dtype() } else { DType::F32 };
                let stage = call.progress.stage().part(0.0, 0.0);
                (order, Some(Ring::new(backend, stage, &self.grid, self.channels, self.blend, dtype, order)?))
            }
        };
        let weights = weights(call, backend, self.blend, self.grid.patch(), order)?;
        Ok(Begun { out: out.identity(), place: backend.place(), order, weights, ring })
    }

    fn blend_in<'a>(
        &self,
        call: &'a Call,
        backend: &Backend<'a>,
        begun: &mut Begun,
        patches: &View,
        out: ViewMut,
    ) -> Result<()> {
        let (batch, stage) = (self.added..self.added + patches.shape()[0], call.progress.stage());
        let table = begun.weights.as_mut().map(Held::view_mut).transpose()?;
        let (weights, is_fresh) = (table.as_ref().map(ViewMut::view), self.added == 0);
        let stitch =
            Stitch { grid: &self.grid, batch, is_fresh, blend: self.blend, weights, order: begun.order, fill: 0 };
        let Some(ring) = &mut begun.ring else {
            let fill = self.options.fill.bits(out.view().dtype())?;
            return put_batch(backend, stage, &Stitch { fill, ..stitch }, patches, out.with_rank(4));
        };
        // A host batch goes to a GPU once, however many slabs it reaches.
        let staged = backend.stage(patches)?;
        let patches = &staged.as_ref().map_or(*patches, |staged| staged.view());
        ring.pass(&Passage { backend, stitch: &stitch, patches }, stage, out.with_rank(3))
    }
}
