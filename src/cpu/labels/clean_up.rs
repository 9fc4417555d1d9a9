//! Cleaning a label map in place. It is read once, into segments, and only the segments that change are written.

use super::components::number;
use super::segments::{self, Segment, on_lines};
use crate::cpu::Workers;
use crate::model::dtype::from_bits;
use crate::model::labels::clean_up::{CleanUp, Rule, Touched};
use crate::model::labels::components::{Component, Walk};
use crate::model::{Result, Stage, ViewMut, alloc};
use crate::with_bits;

/// For a 3D host map that is not empty, and whose axes fit 32 bits. A failure or a cancellation leaves it as it was.
pub fn clean(workers: Workers, clean_up: &CleanUp, map: ViewMut) -> Result<()> {
    let walk = Walk::new(map.view().shape(), map.view().memory_order());
    let (mut map, fills) = (map.permuted(&walk.order), clean_up.rule == Rule::FillHoles);
    let shape = [0, 1, 2].map(|axis| map.view().shape()[axis] as u32);
    let (mut segments, mut walls) = (segments::read(workers.stage(0.0, 0.4), &map.view(), fills)?, Vec::new());
    if fills {
        walls = alloc::collect(segments.iter().copied().filter(|segment| segment.label != 0))?;
        segments.retain(|segment| segment.label == 0);
    }
    let stage = workers.progress;
    let components = number(workers.stage(0.4, 0.8), &mut segments, (&walk, shape), clean_up.connectivity, 0)?;
    let touched = || touched(stage.part(0.8, 1.0), clean_up, &components, &segments, &walls);
    let fates = clean_up.fates(stage.part(0.8, 1.0), &components, touched)?;
    with_bits!(clean_up.dtype, T => {
        for &Segment { line, start, stop, label: number } in &segments {
            let fate = fates[number as usize - 1];
            if fate.changes == 1 {
                map.line::<T, 2>(line.map(|at| at as usize)).slice(start as usize..stop as usize).fill(from_bits(fate.bits));
            }
        }
    });
    Ok(())
}

/// `background` has the segments of 0, labelled with their components' numbers, and `walls` all the others.
fn touched(
    stage: Stage,
    clean_up: &CleanUp,
    components: &[Component],
    background: &[Segment],
    walls: &[Segment],
) -> Result<Vec<Touched>> {
    let mut touched = alloc::filled(components.len(), Touched::NOTHING)?;
    let most_steps = clean_up.connectivity as u32;
    for (done, segment) in background.iter().enumerate() {
        stage.passing(done, background.len())?;
        let place = segment.label as usize - 1;
        if !clean_up.is_hole(&components[place]) {
            continue;
        }
        for (dz, dy) in (-1..=1).flat_map(|dz: i32| (-1..=1).map(move |dy: i32| (dz, dy))) {
            let steps = dz.unsigned_abs() + dy.unsigned_abs();
            let line = segment.line[0].checked_add_signed(dz).zip(segment.line[1].checked_add_signed(dy));
            let Some((z, y)) = line.filter(|_| steps <= most_steps) else { continue };
            let (on_line, reach) = (on_lines(walls, [z, y]..[z, y + 1]), u32::from(steps < most_steps));
            let near = &on_line[on_line.partition_point(|wall| wall.stop + reach <= segment.start)..];
            near.iter()
                .take_while(|wall| wall.start < segment.stop + reach)
                .for_each(|wall| touched[place].add(wall.label));
        }
    }
    Ok(touched)
}
