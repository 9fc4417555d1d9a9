//! Blending a batch into one plane of strips.
//!
//! ```text
//! for each patch, in order, some rows at a time:
//!     work out the weights of those rows
//!     blend each channel into its means, and meanwhile prefetch the next
//!     add the weights to the totals
//! ```

use super::layout::{Cell, Layout, Span};
use crate::cpu::memory::prefetch_far;
use crate::cpu::patches::blend::{Rule, Weighted};
use crate::cpu::patches::pieces::{Job, Marks, Piece};
use crate::cpu::threads::ranges;
use crate::model::patches::pad::Run;
use crate::model::patches::patch::size_of_view;
use crate::model::{Result, alloc};
use crate::vectorised;

/// So many weights stay in the cache while the channels pass.
const PIECE_VOXELS: usize = 4096;

type Mean = Weighted<f32>;

/// One for each thread.
pub struct Blender<'a> {
    job: &'a Job<'a>,
    marks: &'a Marks<'a, Mean>,
    layout: Layout,
    /// Of each voxel of the piece at hand.
    weights: Vec<f32>,
    /// Room for a row of a patch.
    row: Vec<f32>,
}

impl<'a> Blender<'a> {
    pub fn new(job: &'a Job<'a>, marks: &'a Marks<'a, Mean>, layout: Layout) -> Result<Self> {
        let row = size_of_view(&job.patches)[3];
        Ok(Self { job, marks, layout, weights: alloc::zeroed(PIECE_VOXELS.max(row))?, row: alloc::zeroed(row)? })
    }

    /// `plane` holds plane `z` of the image.
    pub fn add_batch(&mut self, z: usize, plane: &mut [Cell]) {
        let (job, size) = (self.job, [self.layout.channels, 1, self.layout.rows, self.layout.columns]);
        for (slot, position) in job.stitch.batch.clone().enumerate() {
            let Some(mut start) = job.stitch.grid.start(position) else { continue };
            start[1] -= z as i64;
            let Some([channels, planes, rows, columns]) = job.runs(job.order.map(|axis| start[axis]), size) else {
                continue;
            };
            for part in ranges(rows.length, (PIECE_VOXELS / columns.length).max(1)) {
                let rows = Run::forward(rows.to + part.start, rows.from + part.start, part.len());
                let piece = Piece { slot: Some(slot), runs: [channels, planes, rows, columns] };
                vectorised!(_ => {
                    self.weigh(&piece);
                    for channel in 0..channels.length {
                        self.blend(slot, &piece, channel, plane);
                    }
                    self.add_to_totals(&piece, plane);
                });
            }
        }
    }

    #[inline(always)]
    fn weigh(&mut self, piece: &Piece) {
        let [_, _, rows, columns] = piece.runs;
        for (k, weights) in (0..rows.length).zip(self.weights.chunks_mut(columns.length)) {
            self.marks.write_row(piece, [0, 0, k], &mut self.row, weights);
        }
    }

    #[inline(always)]
    fn blend(&mut self, slot: usize, piece: &Piece, channel: usize, plane: &mut [Cell]) {
        let ([_, _, rows, columns], layout) = (piece.runs, self.layout);
        let (given, next_channel) = (self.job.plane(slot, piece, [channel, 0]), self.job.patches.strides()[1] as usize);
        for (k, weights) in (0..rows.length).zip(self.weights.chunks(columns.length)) {
            let values = given.read(k, &mut self.row);
            let (means, totals) = (layout.means(channel, rows.to + k), layout.totals(rows.to + k));
            layout.for_each_span(
                columns.to,
                columns.length,
                #[inline(always)]
                |Span { strip, lanes, of_run }| {
                    prefetch_far(&plane[strip + means], layout.rows);
                    prefetch_far(&values[of_run.start], next_channel);
                    // Copies, so that the compiler knows them to be apart.
                    let (mut cell, totals) = (plane[strip + means], plane[strip + totals]);
                    blend_lanes(&mut cell[lanes.clone()], &totals[lanes], &values[of_run.clone()], &weights[of_run]);
                    plane[strip + means] = cell;
                },
            );
        }
    }

    #[inline(always)]
    fn add_to_totals(&self, piece: &Piece, plane: &mut [Cell]) {
        let ([_, _, rows, columns], layout) = (piece.runs, self.layout);
        for (k, weights) in (0..rows.length).zip(self.weights.chunks(columns.length)) {
            layout.for_each_span(columns.to, columns.length, |Span { strip, lanes, of_run }| {
                let totals = &mut plane[strip + layout.totals(rows.to + k)][lanes];
                for (total, &weight) in totals.iter_mut().zip(&weights[of_run]) {
                    *total = Mean::step((0.0, *total), 0.0, weight).1;
                }
            });
        }
    }
}

#[inline(always)]
fn blend_lanes(means: &mut [f32], totals: &[f32], values: &[f32], weights: &[f32]) {
    for ((mean, &total), (&value, &weight)) in means.iter_mut().zip(totals).zip(values.iter().zip(weights)) {
        *mean = Mean::step((*mean, total), value, weight).0;
    }
}
