//! Counting and finding the voxels of classes, from the runs of a 3D host map that is not empty.

use std::ops::Range;

use crate::cpu::Workers;
use crate::cpu::labels::runs::Plane;
use crate::cpu::labels::segments::{Tile, tiles};
use crate::cpu::simd::Isa;
use crate::model::patches::sample::{Classes, Pick};
use crate::model::sort::sort_by;
use crate::model::{DType, Result, View, alloc};
use crate::{error, vectorised, with_bits};

/// A row for each class, with its voxels in each plane. The map is read in the order of its memory.
pub fn count(workers: Workers, labels: &View, classes: &Classes) -> Result<Vec<u64>> {
    let (planes, order) = (labels.shape()[0], labels.memory_order::<3>());
    let (walked, cells) = (labels.permuted(&order), alloc::product("weights", &[classes.count(), planes + 1])?);
    // Each row holds the change from one plane's count to the next, so a run across the planes is two entries too.
    let start = || Ok((Plane::default(), alloc::zeroed::<i64>(cells)?));
    let add = |changes: &mut [i64], class: usize, across: Range<usize>, each: usize| {
        let row = &mut changes[class * (planes + 1)..];
        row[across.start] += each as i64;
        row[across.end] -= each as i64;
    };
    let work = |(plane, changes): &mut (Plane, Vec<i64>), tile: Tile| {
        for z in tile.planes {
            let lines = walked.index(0, z).slice(0, tile.lines.clone());
            if let Some(set) = (classes.labels == [0] && order[0] == 0).then(|| count_set(&lines)).flatten() {
                add(changes, 0, z..z + 1, lines.len() - set);
                add(changes, 1, z..z + 1, set);
                continue;
            }
            plane.read(&walked.slice(1, tile.lines.clone()), z, None)?;
            for (runs, y) in plane.rows().zip(tile.lines.clone()) {
                for run in runs {
                    let (across, each) = match order {
                        [0, _, _] => (z..z + 1, run.stop - run.start),
                        [_, 0, _] => (y..y + 1, run.stop - run.start),
                        _ => (run.start..run.stop, 1),
                    };
                    add(changes, classes.of(run.label), across, each);
                }
            }
        }
        Ok(())
    };
    let states = workers.at_most(labels.len() >> 18).fold(tiles(&walked), start, work)?;
    let (mut counts, mut count) = (alloc::with_capacity(cells)?, 0);
    for cell in 0..cells {
        count += states.iter().map(|state| state.1[cell]).sum::<i64>();
        counts.extend((cell % (planes + 1) < planes).then_some(count as u64));
    }
    Ok(counts)
}

/// The voxels that are not 0, if they are packed and any bits make a label. This takes a third of the runs' time.
fn count_set(lines: &View) -> Option<usize> {
    if lines.dtype().is_float() || lines.dtype() == DType::U64 {
        return None;
    }
    with_bits!(lines.dtype(), T => {
        let (blocks, rest) = lines.packed::<T>()?.as_chunks::<64>();
        let mut set = rest.iter().filter(|&&value| value != 0).count();
        vectorised!(isa => for block in blocks {
            set += isa.differ(block, &[0; 64]).count_ones() as usize;
        });
        Some(set)
    })
}

/// The C-order index of each pick within its plane. Each plane is read once, however many picks it has.
pub fn locate(workers: Workers, labels: &View, classes: &Classes, picks: &[Pick]) -> Result<Vec<u64>> {
    let mut sorted = alloc::collect(picks.iter().copied().zip(0usize..))?;
    sort_by(workers.progress.part(0.0, 0.2), &mut sorted, Ord::cmp)?;
    let of_planes = alloc::collect(sorted.chunk_by(|a, b| a.0.plane == b.0.plane))?;
    let work = |plane: &mut Plane, of_plane: &[(Pick, usize)]| {
        plane.read(labels, of_plane[0].0.plane as usize, None)?;
        let mut found = alloc::with_capacity(of_plane.len())?;
        for mut wanted in of_plane.chunk_by(|a, b| a.0.class_number == b.0.class_number) {
            let (class, mut passed) = (wanted[0].0.class_number as usize, 0);
            let runs = plane.rows().enumerate().flat_map(|(y, runs)| runs.iter().map(move |run| (y, run)));
            for (y, run) in runs.filter(|(_, run)| classes.of(run.label) == class) {
                let (first, length) = ((y * labels.shape()[2] + run.start) as u64, (run.stop - run.start) as u64);
                while let Some((pick, _)) = wanted.first().filter(|next| next.0.rank < passed + length) {
                    found.push(first + pick.rank - passed);
                    wanted = &wanted[1..];
                }
                passed += length;
            }
        }
        (found.len() == of_plane.len())
            .then_some(found)
            .ok_or_else(|| error!(Argument, "labels changed during the call"))
    };
    let found = workers.stage(0.2, 1.0).map_with(of_planes.into_iter(), || Ok(Plane::default()), work)?;
    let mut indices = alloc::zeroed(picks.len())?;
    sorted.iter().zip(found.into_iter().flatten()).for_each(|(pick, index)| indices[pick.1] = index);
    Ok(indices)
}
