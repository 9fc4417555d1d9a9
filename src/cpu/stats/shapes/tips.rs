//! The voxels at which a structure may reach farthest. Each row is compared with its two neighbours, 64 voxels at a
//! time, and only the voxels that differ from one of them are looked at.

use crate::cpu::Workers;
use crate::cpu::labels::segments::{Tile, tiles};
use crate::cpu::simd::{Bits, Isa, ones};
use crate::model::stats::shapes::Tip;
use crate::model::{Result, View, alloc};
use crate::{vectorised, with_bits};

/// Labels are compared by their bits. A label that has two forms, as a true bool may, only gives more tips.
pub fn find(workers: Workers, map: &View, axes: [bool; 3]) -> Result<Vec<Tip>> {
    let parts = with_bits!(map.dtype(), B => {
        // Padded to whole blocks.
        let scratch = || alloc::try_collect((0..3).map(|_| alloc::zeroed::<B>(map.shape()[2].next_multiple_of(64))));
        workers.at_most(map.len() >> 18).map_with(tiles(map), scratch, |rows, tile| vectorised!(isa => of_tile(isa, map, axes, &tile, rows)))
    })?;
    let mut tips = alloc::with_capacity(parts.iter().map(Vec::len).sum())?;
    parts.into_iter().for_each(|part| tips.extend(part));
    Ok(tips)
}

#[inline(always)]
fn of_tile<B: Bits>(isa: impl Isa, map: &View, axes: [bool; 3], tile: &Tile, rows: &mut [Vec<B>]) -> Result<Vec<Tip>> {
    let (across, width, mut tips) = (usize::from(axes[1]), map.shape()[2], Vec::new());
    for line in tile.planes.clone().flat_map(|z| tile.lines.clone().map(move |y| [z, y])) {
        let is_outermost = line[across] == 0 || line[across] + 1 == map.shape()[across];
        for (row, step) in rows.iter_mut().zip([0, -1, 1]) {
            let mut beside = line;
            beside[across] = line[across].wrapping_add_signed(step);
            // A row at the border has the background beside it.
            match step == 0 || !is_outermost {
                true => map.line::<B, 2>(beside).copy_to(&mut row[..width]),
                false => row.fill(B::zeroed()),
            }
        }
        let [own, before, after] = [0, 1, 2].map(|row| rows[row].as_chunks::<64>().0);
        for (block, voxels) in own.iter().enumerate() {
            let exposed = isa.differ(voxels, &before[block]) | isa.differ(voxels, &after[block]);
            for offset in ones(exposed & isa.differ(voxels, &[B::zeroed(); 64])) {
                let at = [line[0], line[1], 64 * block + offset];
                if (0..3).any(|axis| axes[axis] && axis != across && is_enclosed(map, at, axis, voxels[offset])) {
                    continue;
                }
                let mut label = [0];
                map.read_labels(line, at[2], &mut label)?;
                if label != [0] {
                    alloc::push(&mut tips, Tip { label: label[0], at: at.map(|index| index as u32), unused: 0 })?;
                }
            }
        }
    }
    Ok(tips)
}

#[inline(always)]
fn is_enclosed<B: Bits>(map: &View, at: [usize; 3], axis: usize, bits: B) -> bool {
    [-1, 1].into_iter().all(|step| {
        let mut beside = at;
        beside[axis] = at[axis].wrapping_add_signed(step);
        beside[axis] < map.shape()[axis] && map.line::<B, 2>([beside[0], beside[1]]).get(beside[2]) == bits
    })
}
