//! A mask's edge voxels or surface elements, a brick at a time.

use std::array::from_fn;
use std::ops::Range;

use super::brick::{self, Bits, Brick, Frame, Key, STEP};
use super::neighbours::{Neighbours, Recent};
use crate::model::{Result, alloc};
use crate::vectorised;

/// Points in bricks, in order of key.
#[derive(Default)]
pub struct Points {
    pub bricks: Vec<(Key, Bits)>,
    /// For surface elements, the code of each point in order; else empty.
    pub codes: Vec<u8>,
}

/// The edge voxels of the bricks `part` of `mask`.
pub fn edges(frame: Frame, recent: &mut Recent, mask: &[Brick], part: Range<usize>) -> Result<Points> {
    let mut bricks = alloc::with_capacity(part.len())?;
    let mut around = Neighbours::new(mask, recent);
    vectorised!(_ => for &Brick { key, bits } in &mask[part.clone()] {
        around.move_to(key);
        let (left, right) = (around.get([1, 1, 0]), around.get([1, 1, 2]));
        let (front, back) = (around.get([1, 0, 1]), around.get([1, 2, 1]));
        let mut column = [!0; 10];
        if !frame.flat {
            column[0] = around.get([0, 1, 1])[7];
            column[1..9].copy_from_slice(bits);
            column[9] = around.get([2, 1, 1])[0];
        }
        let mut edge = *bits;
        for (z, word) in edge.iter_mut().enumerate() {
            let along_x = brick::from_lower_x(*word, left[z], 1) & brick::from_upper_x(*word, right[z], 1);
            let along_y = brick::from_lower_y(*word, front[z], 1) & brick::from_upper_y(*word, back[z], 1);
            *word &= !(along_x & along_y & column[z] & column[z + 2]);
        }
        if brick::any(&edge) {
            bricks.push((key, edge));
        }
    });
    Ok(Points { bricks, codes: Vec::new() })
}

/// The surface elements whose keys run from that of the brick `part.start` of `mask` up to that of `part.end`.
pub fn elements(frame: Frame, recent: &mut Recent, mask: &[Brick], part: Range<usize>) -> Result<Points> {
    // Voxel `v` of a corner lies one step back along each axis whose bit in `v` is set: 4 for z, 2 for y, 1 for x.
    let steps = |v: usize| [v >> 2, v >> 1 & 1, v & 1];
    let voxels = if frame.flat { 4 } else { 8 };
    let code_bits: [usize; 8] = from_fn(|v| frame.to_caller(steps(v)).iter().fold(0, |bit, step| 2 * bit + step));

    let (first, end) = (mask[part.start].key, mask.get(part.end).map_or(Key::MAX, |brick| brick.key));
    let before = |key: Key| mask.partition_point(|brick| brick.key < key);
    let mut keys = alloc::collect((0..voxels).flat_map(|v| {
        let step: Key = (0..3).map(|axis| steps(v)[axis] as Key * STEP[axis]).sum();
        mask[before(first - step)..before(end - step)].iter().map(move |brick| brick.key + step)
    }))?;
    keys.sort_unstable();
    keys.dedup();

    let mut points = Points::default();
    let mut around = Neighbours::new(mask, recent);
    vectorised!(_ => {
        for &key in &keys {
            around.move_to(key);
            let level = planes(&around, 1);
            let mut planes_back = level;
            if !frame.flat {
                for (back, below) in planes_back.iter_mut().zip(planes(&around, 0)) {
                    *back = from_fn(|z| if z == 0 { below[7] } else { back[z - 1] });
                }
            }
            let planes: [Bits; 8] = bytemuck::cast([level, planes_back]);
            let some = planes.iter().fold([0; 8], |some, plane| brick::combine(&some, plane, |a, b| a | b));
            let all = planes.iter().fold([!0; 8], |all, plane| brick::combine(&all, plane, |a, b| a & b));
            let surface = brick::combine(&some, &all, |some, all| some & !all);
            if brick::any(&surface) {
                alloc::push(&mut points.bricks, (key, surface))?;
                alloc::reserve(&mut points.codes, 512)?;
                brick::for_each_place(&surface, |place| {
                    let bit = |v: usize| (planes[v][place / 64] >> (place % 64) & 1) << code_bits[v];
                    points.codes.push((0..voxels).map(bit).sum::<u64>() as u8);
                });
            }
        }
        Ok(())
    })?;
    Ok(points)
}

/// The middle brick of the layer `z`; then with each voxel replaced by the one a step back along x, y, and both.
#[inline(always)]
fn planes(around: &Neighbours, z: usize) -> [Bits; 4] {
    let (own, left) = (around.get([z, 1, 1]), around.get([z, 1, 0]));
    let (front, corner) = (around.get([z, 0, 1]), around.get([z, 0, 0]));
    let back_x = |bits: &Bits, left: &Bits| brick::combine(bits, left, |a, b| brick::from_lower_x(a, b, 1));
    let back_y = |bits: &Bits, front: &Bits| brick::combine(bits, front, |a, b| brick::from_lower_y(a, b, 1));
    [*own, back_x(own, left), back_y(own, front), back_y(&back_x(own, left), &back_x(front, corner))]
}
