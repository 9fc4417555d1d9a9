//! What the searches need to know of each spacing: the ladder of short distances, and the areas of surface elements.

use bytemuck::Zeroable;

use super::params::{MOST_RUNGS, Move, Packing, Scale, Surface, WINDOW_REACH, WINDOW_SLICE};
use super::{Batch, numbered};
use crate::gpu::{Buffer, Session};
use crate::model::distances::compare::Request;
use crate::model::distances::compare::offsets::{self, Offset};
use crate::model::{Result, alloc};

pub struct Scales<'s> {
    pub scales: Buffer<'s, Scale>,
    pub moves: Buffer<'s, Move>,
    /// As [`Search::weights`](super::params::Search::weights). Empty if each point weighs 1.
    pub weights: Buffer<'s, u64>,
}

pub fn upload<'s>(session: &'s Session, batch: &Batch, packing: &Packing) -> Result<Scales<'s>> {
    let mut moves = Vec::new();
    let scales = alloc::try_collect(batch.requests.iter().map(|request| scale(request, packing, &mut moves)))?;
    let weighted = batch.requests.iter().filter(|request| request.convention.surface == Surface::Elements);
    let weights = alloc::collect(weighted.flat_map(|request| (0..256).map(|code| weight(request, packing, code))))?;
    Ok(Scales { scales: session.upload(&scales)?, moves: session.upload(&moves)?, weights: session.upload(&weights)? })
}

/// Appends the moves of its rungs to `moves`.
fn scale(request: &Request, packing: &Packing, moves: &mut Vec<Move>) -> Result<Scale> {
    let steps = request.spacing.steps();
    // The first axis of a 2D image has no length to compare with.
    let longest = steps[3 - request.spacing.axes()..].iter().copied().fold(0.0, f64::max);
    let rough_steps = packing.axes.map(|axis| (steps[axis as usize] / longest).min(1.0) as f32);
    let mut scale = Scale { steps, rough_steps, ..Scale::zeroed() };

    let offsets = offsets::shortest(request, |by| packing.to_caller(by), [WINDOW_REACH as usize; 3], usize::MAX);
    let rungs = offsets.chunk_by(|a, b| a.length == b.length).take(MOST_RUNGS as usize);
    for (rung, offsets) in rungs.enumerate() {
        if rung > 0 {
            offsets.iter().try_for_each(|offset| alloc::push(moves, Move::along(offset)))?;
        }
        scale.rungs += 1;
        scale.rung_distances[rung] = offsets[0].length;
        scale.move_ends[rung] = numbered(moves.len() as u64, "offsets")?;
    }
    Ok(scale)
}

impl Move {
    fn along(offset: &Offset) -> Self {
        let [z, y, x] = offset.by.map(|voxels| voxels as i32);
        let slices = z * WINDOW_SLICE as i32;
        Self { z_plus_y: slices + y, z_minus_y: slices - y, x: x as u32, unused: 0 }
    }
}

/// Of a point with a code that `Window::corner_code` gave.
pub fn weight(request: &Request, packing: &Packing, code: u32) -> u64 {
    match request.convention.surface {
        Surface::Elements => request.weights.by_code[caller_code(packing, code)],
        _ => 1,
    }
}

/// Bit `n` of a kernel's code is the voxel that lies before the corner along z if `n` has 4, along y if it has 2, and
/// along x if it lacks 1. In the model's, 4, 2 and 1 each mean before, along the caller's axes.
fn caller_code(packing: &Packing, code: u32) -> usize {
    let caller_bit = |bit: u32| {
        let [a, b, c] = packing.to_caller([bit & 4 != 0, bit & 2 != 0, bit & 1 == 0]).map(usize::from);
        4 * a + 2 * b + c
    };
    (0..8).filter(|bit| code >> bit & 1 != 0).map(|bit| 1 << caller_bit(bit)).sum()
}
