//! The stitcher's float32 logits, kept in strips that are one cache line wide.
//!
//! A window covers a short part of each row of an image, and the processor fetches the rest of the row as well. Down a
//! strip the window is one run of memory, so little is fetched in vain. Nobody else sees these logits, so there is also
//! room for each voxel's total weight, which `join` must work out again for every batch.
//!
//! That gains 1.2 to 2 times over `join`, on 2 to 105 channels in windows of 16^3 to 128^3. The arithmetic is the same.

mod blender;
mod layout;

use std::ops::Range;

use self::blender::Blender;
use self::layout::{Cell, Layout, WIDTH};
use super::argmax::{Contest, LOGITS_FOR_A_THREAD, store};
use super::pieces::Job;
use super::tiles::{Buffer, spread};
use crate::cpu::Workers;
use crate::cpu::threads::ranges;
use crate::model::patches::patch::Size;
use crate::model::patches::stitch::Stitch;
use crate::model::{DType, Result, View, ViewMut, alloc};

pub struct Strips {
    memory: Buffer,
    layout: Layout,
    depth: usize,
    /// The axes of the logits as the layout has them: channels, planes, rows and columns.
    order: [usize; 4],
}

impl Strips {
    /// Whether they suit logits of `size` that would otherwise lie in `order`. The planes must lie one after another,
    /// and the rows be so long that filling up the last strip costs little memory.
    pub fn suit(size: Size, order: [usize; 4]) -> bool {
        order[..2] == [0, 1] && size[order[3]] >= 4 * WIDTH && !size.contains(&0)
    }

    /// No patch has reached any voxel yet.
    pub fn new(size: Size, order: [usize; 4]) -> Result<Self> {
        let [channels, depth, rows, columns] = order.map(|axis| size[axis]);
        let layout = Layout { channels, rows, columns };
        let count = alloc::product("the stitcher's logits", &[depth, layout.strips(), channels + 1, rows, WIDTH])?;
        Ok(Self { memory: Buffer::new([1, 1, 1, count], DType::F32)?, layout, depth, order })
    }

    /// Blends a batch into the image's `planes`, which are held at `places`.
    pub fn blend(
        &mut self,
        workers: Workers,
        stitch: &Stitch,
        patches: &View,
        planes: Range<usize>,
        places: Range<usize>,
    ) -> Result<()> {
        let (layout, job) = (self.layout, Job::new(stitch, patches, self.order));
        let (marks, workers) = (job.marks()?, workers.at_most(patches.len() / LOGITS_FOR_A_THREAD));
        let tasks = spread(planes.zip(self.planes(places)), workers.threads())?;
        let work = |blender: &mut Blender, (z, plane)| {
            blender.add_batch(z, plane);
            Ok(())
        };
        workers.fold(tasks, || Blender::new(&job, &marks, layout), work).map(drop)
    }

    /// Turns the planes at `places` into labels. They are then as new.
    pub fn label(&mut self, workers: Workers, places: Range<usize>, labels: ViewMut) -> Result<()> {
        let layout = self.layout;
        let workers = workers.at_most(labels.view().len() * layout.channels / LOGITS_FOR_A_THREAD);
        let labels = labels.permuted(&[0, self.order[2] - 1, self.order[3] - 1]);
        let scratch = || Ok((Contest::new(layout.rows * WIDTH)?, alloc::zeroed(layout.rows * layout.columns)?));
        let work = |(contest, winners): &mut (Contest<f32>, Vec<u32>), (plane, (_, mut labels))| {
            finish_plane(layout, plane, contest, winners)?;
            store(winners, &mut labels);
            Ok(())
        };
        workers.fold(self.planes(places).zip(labels.chunks(0, 1)), scratch, work).map(drop)
    }

    fn planes(&mut self, places: Range<usize>) -> impl Iterator<Item = &mut [Cell]> + Send {
        let in_plane = self.layout.strips() * self.layout.cells_in_strip();
        let (cells, _) = self.memory.values([1, self.depth, in_plane, WIDTH]).as_chunks_mut();
        cells[places.start * in_plane..places.end * in_plane].chunks_mut(in_plane)
    }
}

/// Writes each voxel's largest channel to `winners` in C order, or 0 if no patch reached it, and clears the totals.
fn finish_plane(layout: Layout, plane: &mut [Cell], contest: &mut Contest<f32>, winners: &mut [u32]) -> Result<()> {
    for (strip, columns) in plane.chunks_mut(layout.cells_in_strip()).zip(ranges(layout.columns, WIDTH)) {
        let (means, totals) = strip.split_at_mut(layout.totals(0));
        let means = View::from_slice("logits", means.as_flattened(), &[layout.channels, 1, 1, layout.rows * WIDTH])?;
        let largest = contest.winners(&means);
        for (row, totals) in totals.iter_mut().enumerate() {
            let winners = &mut winners[row * layout.columns..][columns.clone()];
            for ((winner, &channel), &total) in winners.iter_mut().zip(&largest[row * WIDTH..]).zip(&*totals) {
                *winner = if total == 0.0 { 0 } else { channel };
            }
            totals.fill(0.0);
        }
    }
    Ok(())
}
