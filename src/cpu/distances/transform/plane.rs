//! The transform along the last two axes, one plane at a time in `f64`.
//!
//! A *key* orders distances without their last step: for the Euclidean metric it is the square. Columns are gathered a
//! tile at a time, so that `envelope` always works on adjacent keys.

use super::envelope::{Envelope, any_positive};
use crate::cpu::distances::rows::{load, store};
use crate::cpu::threads::ranges;
use crate::model::distances::metric::Metric;
use crate::model::distances::transform::FAR;
use crate::model::{DType, Result, ViewMut, alloc};
use crate::vectorised;

/// Columns that are gathered together: two cache lines of each row.
const TILE: usize = 16;

/// One thread's scratch for the last two axes.
pub struct Plane {
    keys: Vec<f64>,
    /// The rows that hold more than sites. Passing over the others gains about 1.4 times inside one organ.
    open: Vec<bool>,
    columns: Vec<f64>,
    envelope: Envelope,
}

impl Plane {
    pub fn new(rows: usize, width: usize) -> Result<Self> {
        Ok(Self {
            keys: alloc::zeroed_dense(rows * width)?,
            open: alloc::zeroed(rows)?,
            columns: alloc::zeroed(TILE.min(width) * rows)?,
            envelope: Envelope::new(rows.max(width))?,
        })
    }

    /// Turns a plane of counts into distances.
    pub fn transform(&mut self, metric: Metric, steps: [f64; 3], mut plane: ViewMut) {
        let (width, is_f32) = (plane.view().shape()[1], plane.view().dtype() == DType::F32);
        let key = |count: u32| {
            let way = if count == FAR { f64::INFINITY } else { f64::from(count as i32) * steps[0] };
            if metric == Metric::Euclidean { Metric::Euclidean.key([way, 0.0, 0.0]) } else { way }
        };
        vectorised!(_ => for (j, keys) in self.keys.chunks_exact_mut(width).enumerate() {
            match is_f32 {
                true => load(&plane.view(), j, keys, key),
                false => load(&plane.view(), j, keys, |count: u64| key(count as u32)),
            }
            self.open[j] = any_positive(keys);
        });
        if self.open.len() > 1 {
            self.lower_columns(metric, steps[1], width);
        }
        // A count of 0 has the bits of the distance 0, so a row of sites is finished already.
        for (j, keys) in self.keys.chunks_exact_mut(width).enumerate().filter(|(j, _)| self.open[*j]) {
            self.envelope.lower(metric, steps[2], keys);
            vectorised!(_ => match is_f32 {
                true => store(plane.reborrow(), j, keys, |key| metric.finish(key) as f32),
                false => store(plane.reborrow(), j, keys, |key| metric.finish(key)),
            });
        }
    }

    /// Only the open rows can change, and the row of sites on each side of them hides all that lies beyond.
    fn lower_columns(&mut self, metric: Metric, step: f64, width: usize) {
        let Some(first) = self.open.iter().position(|&open| open) else { return };
        let last = self.open.iter().rposition(|&open| open).unwrap_or(first);
        let rows = first.saturating_sub(1)..self.open.len().min(last + 2);
        let (keys, height) = (&mut self.keys[rows.start * width..rows.end * width], rows.len());
        for tile in ranges(width, TILE) {
            // Passing over tiles of sites gains about 15% inside a spine.
            if !keys.chunks_exact(width).any(|row| any_positive(&row[tile.clone()])) {
                continue;
            }
            let columns = &mut self.columns[..tile.len() * height];
            for (j, row) in keys.chunks_exact(width).enumerate() {
                row[tile.clone()].iter().enumerate().for_each(|(k, &key)| columns[k * height + j] = key);
            }
            for column in columns.chunks_exact_mut(height) {
                self.envelope.lower(metric, step, column);
            }
            for (j, row) in keys.chunks_exact_mut(width).enumerate() {
                row[tile.clone()].iter_mut().enumerate().for_each(|(k, key)| *key = columns[k * height + j]);
            }
        }
    }
}
