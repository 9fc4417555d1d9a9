//! The shortest offsets between voxels, which the near searches try in turn.

use super::Request;

/// An offset with no negative part, which stands for its mirror images too.
#[derive(Clone, Copy)]
pub struct Offset {
    pub length: f64,
    /// In voxels, along the axes of the back end.
    pub by: [usize; 3],
}

/// Every offset below some length, in order of length and starting with 0.
///
/// That length is the greatest for which they number at most `most`, and none goes beyond `reach` on any axis.
/// `to_caller` puts the back end's axes in the caller's order. In 2D the back end's first axis is the missing one.
pub fn shortest(
    request: &Request,
    to_caller: impl Fn([f64; 3]) -> [f64; 3],
    reach: [usize; 3],
    most: usize,
) -> Vec<Offset> {
    let is_flat = request.spacing.axes() == 2;
    let offset = |by: [usize; 3]| Offset {
        length: request.metric.distance(to_caller(by.map(|n| n as f64)), request.spacing.steps()),
        by,
    };
    let beyond = |axis: usize| offset(std::array::from_fn(|other| if other == axis { reach[axis] + 1 } else { 0 }));
    let bound = (usize::from(is_flat)..3).map(|axis| beyond(axis).length).fold(f64::INFINITY, f64::min);
    let mut all = Vec::with_capacity(reach.iter().map(|reach| reach + 1).product());
    for z in 0..=if is_flat { 0 } else { reach[0] } {
        for y in 0..=reach[1] {
            all.extend((0..=reach[2]).map(|x| offset([z, y, x])).take_while(|offset| offset.length < bound));
        }
    }
    // Lengths are never negative, so their bits are in the same order.
    all.sort_unstable_by_key(|offset| offset.length.to_bits());
    if let Some(&first_left_out) = all.get(most) {
        all.retain(|offset| offset.length < first_left_out.length);
    }
    all
}
