//! Stitching to labels. Logits are blended in a ring of planes, and each plane becomes labels once it is finished.

use std::ops::Range;

use crate::cpu::Workers;
use crate::cpu::patches::strips::Strips;
use crate::model::patches::grid::Grid;
use crate::model::patches::patch::{Size, size_of_view};
use crate::model::patches::slabs::Slabs;
use crate::model::patches::stitch::{Blend, Stitch};
use crate::model::{DType, Result, Stage, View, ViewMut};
use crate::ops::Backend;
use crate::ops::held::Held;
use crate::ops::patches::argmax::largest;
use crate::ops::patches::stitch::{put_region, within};

enum Logits {
    /// An ordinary array, for any back end, type and blend.
    Array(Held),
    /// A faster layout for the usual case on the CPU. It knows which voxels no patch has reached.
    Strips(Strips),
}

pub struct Ring {
    logits: Logits,
    slabs: Slabs,
    /// Of all the logits, which are never held.
    shape: Size,
    /// The one that the planes lie across.
    axis: usize,
    /// How many planes have become labels.
    labelled: usize,
    /// Whether the planes that are not begun hold 0, where that matters.
    is_cleared: bool,
}

/// One batch on its way through the ring. `patches` has five axes.
pub struct Passage<'a, 'b> {
    pub backend: &'b Backend<'a>,
    pub stitch: &'b Stitch<'b>,
    pub patches: &'b View<'b>,
}

impl<'a> Passage<'a, '_> {
    fn workers(&self, stage: Stage<'a>) -> Workers<'a> {
        let Backend::Cpu(workers) = self.backend else { unreachable!("every batch runs where the first did") };
        workers.reporting_to(stage)
    }
}

impl Ring {
    /// `order` is that of the axes in memory.
    pub fn new(
        backend: &Backend,
        stage: Stage,
        grid: &Grid,
        channels: usize,
        blend: Blend,
        dtype: DType,
        order: [usize; 4],
    ) -> Result<Self> {
        let (slabs, axis) = (Slabs::new(stage, grid)?, grid.channel_axis() + 1);
        let mut shape = [1; 4];
        shape[axis - 1] = channels;
        shape[axis..].copy_from_slice(grid.shape());
        let mut held = shape;
        held[axis] = slabs.depth;
        // Each plane of the strips looks at every patch of a batch, so a patch should reach most of them.
        let is_usual =
            grid.shape().len() == 3 && slabs.depth <= grid.patch()[0] && dtype == DType::F32 && blend != Blend::Crop;
        let logits = match backend {
            Backend::Cpu(_) if is_usual && Strips::suit(held, order) => Logits::Strips(Strips::new(held, order)?),
            _ => Logits::Array(Held::new(backend, "the stitcher's logits", dtype, held, order)?),
        };
        Ok(Self { logits, shape, axis, labelled: 0, is_cleared: !slabs.has_gaps, slabs })
    }

    pub fn dtype(&self) -> DType {
        match &self.logits {
            Logits::Array(logits) => logits.dtype(),
            Logits::Strips(_) => DType::F32,
        }
    }

    /// `labels` has the grid's shape, with three axes.
    pub fn pass<'a>(&mut self, passage: &Passage<'a, '_>, stage: Stage<'a>, mut labels: ViewMut) -> Result<()> {
        let (batch, idle) = (passage.stitch.batch.clone(), stage.part(0.0, 0.0));
        if self.shape.contains(&0) {
            return Ok(());
        }
        if !self.is_cleared {
            self.clear(passage, idle, 0..self.slabs.depth)?;
            self.is_cleared = true;
        }
        self.label_until(passage, idle, self.slabs.finished(batch.start), &mut labels)?;
        let mut next = batch.start;
        while next < batch.end {
            let stop = self.slabs.next_mark(next).map_or(batch.end, |mark| mark.min(batch.end));
            let slots = next - batch.start..stop - batch.start;
            let stage = stage.items(slots.start, slots.end, batch.len());
            let stitch = Stitch { batch: next..stop, is_fresh: false, ..*passage.stitch };
            let part = Passage { stitch: &stitch, patches: &passage.patches.slice(0, slots), ..*passage };
            self.blend(&part, stage.part(0.0, 0.8))?;
            self.label_until(passage, stage.part(0.8, 1.0), self.slabs.finished(stop), &mut labels)?;
            next = stop;
        }
        Ok(())
    }

    fn blend<'a>(&mut self, passage: &Passage<'a, '_>, stage: Stage<'a>) -> Result<()> {
        let Some(region) = passage.stitch.region(self.shape, size_of_view(passage.patches)) else { return Ok(()) };
        for (planes, places) in self.slabs.in_ring(region[self.axis].clone()) {
            match &mut self.logits {
                Logits::Strips(strips) => {
                    strips.blend(passage.workers(stage), passage.stitch, passage.patches, planes, places)?
                }
                Logits::Array(logits) => {
                    let (mut part, mut in_ring) = (region.clone(), region.clone());
                    (part[self.axis], in_ring[self.axis]) = (planes, places);
                    let out = within(logits.view_mut()?, &in_ring);
                    put_region(passage.backend, stage, passage.stitch, passage.patches, &part, out)?;
                }
            }
        }
        Ok(())
    }

    fn label_until<'a>(
        &mut self,
        passage: &Passage<'a, '_>,
        stage: Stage<'a>,
        end: usize,
        labels: &mut ViewMut,
    ) -> Result<()> {
        let mut channels_first = [0, 1, 2, 3];
        channels_first[..self.axis].rotate_right(1);
        for (planes, places) in self.slabs.in_ring(self.labelled..end) {
            let labels = labels.reborrow().slice(self.axis - 1, planes);
            match &mut self.logits {
                Logits::Strips(strips) => strips.label(passage.workers(stage), places.clone(), labels)?,
                Logits::Array(logits) => {
                    let logits = logits.view_mut()?.slice(self.axis, places.clone()).permuted(&channels_first);
                    largest(passage.backend, stage, &logits.view(), labels)?;
                }
            }
            if self.slabs.has_gaps {
                self.clear(passage, stage, places)?;
            }
        }
        self.labelled = end;
        Ok(())
    }

    /// A fresh stitch of no patches writes the fill.
    fn clear<'a>(&mut self, passage: &Passage<'a, '_>, stage: Stage<'a>, places: Range<usize>) -> Result<()> {
        let Logits::Array(logits) = &mut self.logits else { return Ok(()) };
        let nothing =
            Stitch { batch: 0..0, is_fresh: true, blend: Blend::Crop, weights: None, fill: 0, ..*passage.stitch };
        let mut region = self.shape.map(|length| 0..length);
        region[self.axis] = places;
        let out = within(logits.view_mut()?, &region);
        put_region(passage.backend, stage, &nothing, &passage.patches.slice(0, 0..0), &region, out)
    }
}
