//! The box of the voxels above 0.

use std::ops::Range;

use super::pieces::LONGEST_RUN;
use super::stretches::{shares, stretches};
use crate::cpu::Workers;
use crate::model::stats::Bounds;
use crate::model::{Element, Result, View};
use crate::with_element;

pub fn positive_box(workers: Workers, image: &View) -> Result<Bounds> {
    let grow = |bounds: &mut Bounds, share| {
        with_element!(image.dtype(), T => grow::<T>(bounds, image, share));
        Ok(())
    };
    let boxes = workers.at_most(image.len() >> 18).fold(shares(image, 0), || Ok(Bounds::NOTHING), grow)?;
    Ok(boxes.into_iter().fold(Bounds::NOTHING, Bounds::join))
}

/// Reads only the voxels outside the box so far. That gains about 10% on the body's case statistics.
fn grow<T: Element>(bounds: &mut Bounds, image: &View, share: Range<usize>) {
    let mut buffer = [T::zeroed(); LONGEST_RUN];
    for ([z, y], columns) in stretches(image.shape(), share) {
        let known = match bounds.range(0).contains(&z) && bounds.range(1).contains(&y) {
            true => bounds.range(2),
            false => 0..0,
        };
        for part in [columns.start..columns.end.min(known.start), columns.start.max(known.end)..columns.end] {
            if part.is_empty() {
                continue;
            }
            let values = image.line::<T, 2>([z, y]).slice(part.clone()).read(&mut buffer);
            let positive = |value: &T| *value > T::zeroed();
            // The test without an early exit is vectorised.
            if values.iter().fold(false, |any, value| any | positive(value))
                && let (Some(first), Some(last)) = (values.iter().position(positive), values.iter().rposition(positive))
            {
                let (start, stop) = ([z, y, part.start + first], [z + 1, y + 1, part.start + last + 1]);
                *bounds = bounds.join(Bounds { start: start.map(|i| i as u32), stop: stop.map(|i| i as u32) });
            }
        }
    }
}
