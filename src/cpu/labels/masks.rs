//! Unions and dilations of masks that are lists of segments. A mask's label is 1, and its segments do not touch.

use super::segments::Segment;
use crate::model::{Result, alloc};

/// The mask of some segments, which are in the order of their beginnings and may overlap.
pub fn joined(segments: impl Iterator<Item = Segment>) -> Result<Vec<Segment>> {
    let mut mask: Vec<Segment> = alloc::with_capacity(segments.size_hint().0)?;
    for segment in segments {
        match mask.last_mut() {
            Some(last) if segment.beginning() <= last.end() => last.stop = last.stop.max(segment.stop),
            _ => alloc::push(&mut mask, Segment { label: 1, ..segment })?,
        }
    }
    Ok(mask)
}

pub fn union<'a>(mut a: &'a [Segment], mut b: &'a [Segment]) -> Result<Vec<Segment>> {
    joined((0..a.len() + b.len()).map(|_| {
        let from_a = b.is_empty() || (!a.is_empty() && a[0].beginning() <= b[0].beginning());
        let earlier = if from_a { &mut a } else { &mut b };
        let segment = earlier[0];
        *earlier = &earlier[1..];
        segment
    }))
}

/// Adds each voxel's 18 neighbours, within `shape`. Those lie in the three squares of 3 x 3 round it.
pub fn dilated(mask: &[Segment], shape: [u32; 3]) -> Result<Vec<Segment>> {
    let wider = |segment: &Segment| Segment {
        start: segment.start.saturating_sub(1),
        stop: shape[2].min(segment.stop + 1),
        ..*segment
    };
    let along_x = joined(mask.iter().map(wider))?;
    let in_plane = spread(&along_x, 1, shape)?;
    let cross = union(&along_x, &spread(mask, 1, shape)?)?;
    union(&in_plane, &spread(&cross, 0, shape)?)
}

/// Adds each voxel's two neighbours along z or y.
fn spread(mask: &[Segment], axis: usize, shape: [u32; 3]) -> Result<Vec<Segment>> {
    let moved = |by: i32| {
        let mut moved = alloc::copied(mask)?;
        moved.retain_mut(|segment| {
            segment.line[axis] = segment.line[axis].wrapping_add_signed(by);
            segment.line[axis] < shape[axis]
        });
        Ok(moved)
    };
    union(&union(&moved(-1)?, mask)?, &moved(1)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_voxel_grows_by_its_neighbours_within_the_image() {
        let grown = |line, start| dilated(&[Segment { line, start, stop: start + 1, label: 1 }], [3, 3, 3]).unwrap();
        let voxels = |mask: Vec<Segment>| mask.iter().map(|segment| segment.stop - segment.start).sum::<u32>();
        assert_eq!([grown([1, 1], 1), grown([0, 0], 0), grown([2, 2], 2)].map(voxels), [19, 7, 7]);
    }
}
