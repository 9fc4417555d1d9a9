//! A mask's edge voxels or surface elements, a brick at a time.
//!
//! An edge voxel lacks one of its six face neighbours, so the edge is the mask less the AND of its six moved copies. A
//! surface element is a corner at which some of the eight voxels are in the mask, but not all: the OR of eight moved
//! copies less their AND. Both take a few dozen word operations for 512 voxels, and no voxel is visited on its own
//! until an element needs its code.

use std::array::from_fn;
use std::ops::Range;

use super::axes::Axes;
use super::brick::{self, Bits, Brick, Key, STEP};
use super::neighbours::{AFTER, BEFORE, LEVEL, Neighbours, Recent};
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
pub fn edges(axes: Axes, recent: &mut Recent, mask: &[Brick], part: Range<usize>) -> Result<Points> {
    let mut bricks = alloc::with_capacity(part.len())?;
    let mut around = Neighbours::new(mask, recent);
    vectorised!(_ => for &Brick { key, bits } in &mask[part.clone()] {
        around.move_to(key);
        let (left, right) = (around.get([LEVEL, LEVEL, BEFORE]), around.get([LEVEL, LEVEL, AFTER]));
        let (front, back) = (around.get([LEVEL, BEFORE, LEVEL]), around.get([LEVEL, AFTER, LEVEL]));
        // The words from one below the brick to one above. In 2D nothing is missing along z.
        let mut column = [!0; 10];
        if !axes.flat {
            column[0] = around.get([BEFORE, LEVEL, LEVEL])[7];
            column[1..9].copy_from_slice(bits);
            column[9] = around.get([AFTER, LEVEL, LEVEL])[0];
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
pub fn elements(axes: Axes, recent: &mut Recent, mask: &[Brick], part: Range<usize>) -> Result<Points> {
    // Voxel `v` of a corner lies one step back along each axis whose bit in `v` is set: 4 for z, 2 for y, 1 for x.
    let steps = |v: usize| [v >> 2, v >> 1 & 1, v & 1];
    let voxels = if axes.flat { 4 } else { 8 };
    let code_bits: [usize; 8] = from_fn(|v| axes.to_caller(steps(v)).iter().fold(0, |bit, step| 2 * bit + step));

    // A brick of the mask has corners in itself, and in the bricks one step on along any axes.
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
            let level = planes(&around, LEVEL);
            let mut planes_back = level;
            if !axes.flat {
                for (back, below) in planes_back.iter_mut().zip(planes(&around, BEFORE)) {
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
    let (own, left) = (around.get([z, LEVEL, LEVEL]), around.get([z, LEVEL, BEFORE]));
    let (front, corner) = (around.get([z, BEFORE, LEVEL]), around.get([z, BEFORE, BEFORE]));
    let back_x = |bits: &Bits, left: &Bits| brick::combine(bits, left, |a, b| brick::from_lower_x(a, b, 1));
    let back_y = |bits: &Bits, front: &Bits| brick::combine(bits, front, |a, b| brick::from_lower_y(a, b, 1));
    [*own, back_x(own, left), back_y(own, front), back_y(&back_x(own, left), &back_x(front, corner))]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    /// Eight bricks in a cube, mostly full so that some voxels are inside.
    fn cube() -> Vec<(Key, Bits)> {
        let mut noise = Noise::default();
        let mut dense = || noise.bits() | noise.bits() | noise.bits();
        (0..8).map(|i| (brick::key([i / 4, i / 2 % 2, i % 2]), from_fn(|_| dense()))).collect()
    }

    fn holds(bricks: &[(Key, Bits)], voxel: [i32; 3]) -> bool {
        let [z, y, x] = voxel.map(|at| at as usize);
        voxel.iter().all(|&at| at >= 0)
            && bricks.iter().any(|(key, bits)| {
                *key == brick::key([z / 8, y / 8, x / 8]) && bits[z % 8] >> (y % 8 * 8 + x % 8) & 1 == 1
            })
    }

    #[test]
    fn points_match_their_definitions() {
        let (cube, axes) = (cube(), Axes::new([0, 1, 2], &[16; 3], false));
        let mask: Vec<_> = cube.iter().map(|(key, bits)| Brick { key: *key, bits }).collect();
        let mut recent = Recent::new(16).unwrap();
        let edges = edges(axes, &mut recent, &mask, 0..8).unwrap();
        let elements = elements(axes, &mut recent, &mask, 0..8).unwrap();
        for [z, y, x] in (0..18 * 18 * 18).map(|i| [i / 324, i / 18 % 18, i % 18]) {
            let faces = [[z - 1, y, x], [z + 1, y, x], [z, y - 1, x], [z, y + 1, x], [z, y, x - 1], [z, y, x + 1]];
            let is_edge = holds(&cube, [z, y, x]) && !faces.iter().all(|&face| holds(&cube, face));
            assert_eq!(holds(&edges.bricks, [z, y, x]), is_edge);
            let round_corner = (0..8).filter(|v| holds(&cube, [z - v / 4, y - v / 2 % 2, x - v % 2])).count();
            assert_eq!(holds(&elements.bricks, [z, y, x]), (1..8).contains(&round_corner));
        }
    }
}
