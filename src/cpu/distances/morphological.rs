//! The morphological distance, as the city-block transform of both masks in their common box.
//!
//! The number of dilations that it takes to reach a voxel is its city-block distance. So in place of dilating again and
//! again, two sweeps along each axis find all the counts, however far apart the masks are. The last sweep also fills
//! the histogram, while its rows are in the cache.

use super::mask::{self, Reader};
use super::rows::{TASK, store};
use crate::cpu::Workers;
use crate::cpu::threads::ranges;
use crate::model::distances::morphological::{Histogram, Survey, map_bits};
use crate::model::distances::transform::{FAR, Mask};
use crate::model::{Element, Result, View, ViewMut, alloc};
use crate::vectorised;

/// The views are 3D, not empty, and in [`axis_order`](crate::model::distances::transform::axis_order).
pub fn run(workers: Workers, labels: [View; 2], mask: Mask, mut map: Option<ViewMut>) -> Result<(Survey, Histogram)> {
    let readers = labels.map(|labels| Reader::new(&labels, mask));
    let workers = workers.at_most(labels[0].len() / (4 * TASK));
    let survey = survey(workers.stage(0.0, 0.2), &labels, &readers)?;
    if let Some(map) = &mut map {
        clear(workers.stage(0.2, 0.3), map.reborrow())?;
    }
    if !survey.needs_distances(map.is_some()) {
        return Ok((survey, Histogram::new()));
    }
    let labels = labels.map(|labels| survey.crop(labels));
    let map = map.map(|map| (0..3).fold(map, |map, axis| map.slice(axis, survey.range(axis))));
    let workers = workers.stage(0.3, 1.0).at_most(labels[0].len() / TASK);
    let measure = if survey.bins() < usize::from(u16::FAR) { measure::<u16> } else { measure::<u32> };
    Ok((survey, measure(workers, &labels, &readers, survey.bins(), map)?))
}

/// The masks' sizes, overlap and common box. Also checks that every voxel is a label.
fn survey(workers: Workers, labels: &[View; 2], readers: &[Reader; 2]) -> Result<Survey> {
    let &[planes, rows, width] = labels[0].shape() else { unreachable!("the views are 3D") };
    let start = || Ok((Survey::EMPTY, alloc::zeroed::<u8>(2 * width)?));
    let parts = workers.fold(ranges(planes, (4 * TASK).div_ceil(rows * width)), start, |(survey, flags), slab| {
        let (a, b) = flags.split_at_mut(width);
        for row in slab.flat_map(|i| (0..rows).map(move |j| [i, j])) {
            labels.iter().try_for_each(|labels| mask::validate(labels, row))?;
            if readers[0].read(&labels[0], row, a) | readers[1].read(&labels[1], row, b) {
                *survey = survey.merged(vectorised!(_ => survey_row(row, a, b)));
            }
        }
        Ok(())
    })?;
    Ok(parts.into_iter().fold(Survey::EMPTY, |survey, part| survey.merged(part.0)))
}

#[inline(always)]
fn survey_row([i, j]: [usize; 2], a: &[u8], b: &[u8]) -> Survey {
    let (mut counts, mut start, mut stop) = ([0u32; 3], u32::MAX, 0);
    for (k, (&a, &b)) in a.iter().zip(b).enumerate() {
        let (k, a, b) = (k as u32, u32::from(a), u32::from(b));
        counts = [counts[0].wrapping_add(a), counts[1].wrapping_add(b), counts[2].wrapping_add(a & b)];
        // All ones outside both masks, which moves neither end. A branch would not be vectorised.
        let outside = (a | b).wrapping_sub(1);
        (start, stop) = (start.min(k | outside), stop.max(k.wrapping_add(1) & !outside));
    }
    let ([a, b, shared], i, j) = (counts.map(u64::from), i as u64, j as u64);
    Survey { counts: [a, b], shared, start: [i, j, start.into()], stop: [i + 1, j + 1, stop.into()] }
}

fn clear(workers: Workers, map: ViewMut) -> Result<()> {
    let (rows, width) = (map.view().shape()[1], map.view().shape()[2]);
    workers.for_each(map.chunks(0, (4 * TASK).div_ceil(rows * width)), |(_, mut slab)| {
        for i in 0..slab.view().shape()[0] {
            (0..rows).for_each(|j| slab.line([i, j]).fill(0u32));
        }
        Ok(())
    })
}

/// A count of steps, in the narrowest type that the box allows. 16 bits halve the scratch, and gain about 10% on one
/// organ of the body.
trait Steps: Element + Ord + Into<u32> {
    /// Nothing to reach. One more still fits the type.
    const FAR: Self;
    const ZERO: Self;
    fn next(self) -> Self;
}

macro_rules! steps {
    ($($type:ty = $far:expr),+) => {$(
        impl Steps for $type {
            const FAR: Self = $far;
            const ZERO: Self = 0;
            #[inline(always)]
            fn next(self) -> Self {
                self.wrapping_add(1)
            }
        }
    )+};
}
steps!(u16 = u16::MAX - 1, u32 = FAR);

/// Each row of the scratch volume holds the steps to the first mask, and then those to the second.
fn measure<T: Steps>(
    workers: Workers,
    labels: &[View; 2],
    readers: &[Reader; 2],
    bins: usize,
    map: Option<ViewMut>,
) -> Result<Histogram> {
    let &[planes, rows, width] = labels[0].shape() else { unreachable!("the views are 3D") };
    let shape = [planes, rows, 2 * width];
    let mut steps = alloc::zeroed_dense::<T>(alloc::product("the masks' box", &shape)?)?;

    let (area, thickness) = (rows * 2 * width, TASK.div_ceil(rows * width));
    let slabs = steps.chunks_mut(thickness * area).enumerate();
    let within_planes = |flags: &mut Vec<u8>, (number, slab): (usize, &mut [T])| {
        for (i, plane) in (number * thickness..).zip(slab.chunks_exact_mut(area)) {
            for (j, both) in plane.chunks_exact_mut(2 * width).enumerate() {
                for (row, (reader, labels)) in both.chunks_exact_mut(width).zip(readers.iter().zip(labels)) {
                    // Rows without the mask need no sweep, which gains about 7% on one organ of the body.
                    match reader.read(labels, [i, j], flags) {
                        true => along_row(flags, row),
                        false => row.fill(T::FAR),
                    }
                }
            }
            across_rows(plane, 2 * width);
        }
        Ok(())
    };
    workers.stage(0.0, 0.6).fold(slabs, || alloc::zeroed(width), within_planes)?;

    let band = TASK.div_ceil(planes * width);
    let mut maps = map.map(|map| map.chunks(1, band));
    let bands = ViewMut::from_slice("steps", &mut steps, &shape)?.chunks(1, band);
    let bands = bands.map(|(_, steps)| (steps, maps.as_mut().and_then(Iterator::next).map(|map| map.1)));
    let start = || Ok((alloc::zeroed::<[u64; 2]>(bins)?, alloc::zeroed::<T>(2 * width)?));
    let parts = workers.stage(0.6, 1.0).fold(bands, start, |(histogram, carry), (mut steps, mut map)| {
        for j in 0..steps.view().shape()[1] {
            let mut advance = |i: usize, carry: &mut [T]| {
                let mut line = steps.line([i, j]);
                let row = line.as_mut_slice().expect("the scratch is in C order");
                relax(row, carry);
                carry.copy_from_slice(row);
            };
            carry.fill(T::FAR);
            (0..planes).for_each(|i| advance(i, carry));
            for i in (0..planes).rev() {
                advance(i, carry);
                tally(carry, histogram, map.as_mut().map(|map| (map.reborrow().index(0, i), j)));
            }
        }
        Ok(())
    })?;

    let mut histogram = alloc::zeroed::<[u64; 2]>(bins)?;
    for (part, _) in &parts {
        histogram.as_flattened_mut().iter_mut().zip(part.as_flattened()).for_each(|(sum, count)| *sum += count);
    }
    Ok(histogram)
}

/// The steps to the nearest flag within the row.
fn along_row<T: Steps>(flags: &[u8], row: &mut [T]) {
    let mut since = T::FAR;
    for (steps, &inside) in row.iter_mut().zip(flags) {
        since = if inside != 0 { T::ZERO } else { since.next().min(T::FAR) };
        *steps = since;
    }
    for steps in row.iter_mut().rev() {
        since = since.next().min(*steps);
        *steps = since;
    }
}

/// Extends the steps within rows to steps within the plane.
fn across_rows<T: Steps>(plane: &mut [T], width: usize) {
    let starts = (0..plane.len() - width).step_by(width);
    for start in starts.clone() {
        let (before, row) = plane[start..][..2 * width].split_at_mut(width);
        relax(row, before);
    }
    for start in starts.rev() {
        let (row, after) = plane[start..][..2 * width].split_at_mut(width);
        relax(row, after);
    }
}

/// Lets each voxel go by way of its neighbour.
fn relax<T: Steps>(row: &mut [T], neighbour: &[T]) {
    vectorised!(_ => for (steps, neighbour) in row.iter_mut().zip(neighbour) {
        *steps = neighbour.next().min(*steps);
    })
}

/// Counts the uncovered voxels of a finished row, and writes them to a row of the cleared map.
fn tally<T: Steps>(row: &[T], histogram: &mut [[u64; 2]], mut map: Option<(ViewMut, usize)>) {
    const CHUNK: usize = 32;
    let (to_a, to_b) = row.split_at(row.len() / 2);
    let uncovered = |a: T, b: T| (a == T::ZERO) != (b == T::ZERO);
    for (number, (to_a, to_b)) in to_a.chunks(CHUNK).zip(to_b.chunks(CHUNK)).enumerate() {
        let pairs = || to_a.iter().copied().zip(to_b.iter().copied());
        // Most chunks have nothing to count. Passing over them gains about 7% on one organ of the body.
        if !pairs().fold(false, |any, (a, b)| any | uncovered(a, b)) {
            continue;
        }
        let mut values = [0; CHUNK];
        for (value, (a, b)) in values.iter_mut().zip(pairs()).filter(|(_, (a, b))| uncovered(*a, *b)) {
            *value = if a.max(b) == T::FAR { FAR } else { a.max(b).into() };
            if *value != FAR {
                histogram[*value as usize][usize::from(b == T::ZERO)] += 1;
            }
        }
        if let Some((plane, j)) = &mut map {
            let (dtype, start) = (plane.view().dtype(), number * CHUNK);
            let part = plane.reborrow().slice(1, start..start + to_a.len());
            store(part, *j, &values[..to_a.len()], |steps| map_bits(dtype, steps));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::testing::Noise;

    #[test]
    fn sweeps_give_the_city_block_distance_within_a_plane() {
        let (mut noise, width) = (Noise::default(), 23);
        let flags: Vec<u8> = (0..17 * width).map(|_| u8::from(noise.below(60) == 0)).collect();
        let mut plane = vec![0u16; flags.len()];
        flags.chunks(width).zip(plane.chunks_mut(width)).for_each(|(flags, row)| along_row(flags, row));
        across_rows(&mut plane, width);
        for (at, &steps) in plane.iter().enumerate() {
            let to = |site: usize| (site / width).abs_diff(at / width) + (site % width).abs_diff(at % width);
            assert_eq!(Some(steps.into()), (0..flags.len()).filter(|&site| flags[site] == 1).map(to).min());
        }
    }
}
