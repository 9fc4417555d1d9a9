//! Reads the rows of a label map as flags.

use crate::model::distances::transform::{LabelBits, Mask, needs_validation};
use crate::model::dtype::not_a_label;
use crate::model::line::Line;
use crate::model::{Element, Result, View};
use crate::{vectorised, with_bits, with_element};

/// A [`Mask`] as a test on the bits of one element type.
#[derive(Clone, Copy)]
pub struct Reader {
    label: LabelBits,
    others: bool,
}

impl Reader {
    pub fn new(labels: &View, mask: Mask) -> Self {
        let (label, others) = LabelBits::of_mask(labels.dtype(), mask);
        Self { label, others }
    }

    /// Sets `flags` to 1 in the mask and 0 elsewhere, along one row. Returns whether any is set.
    #[allow(clippy::unnecessary_cast)]
    pub fn read(&self, labels: &View, row: [usize; 2], flags: &mut [u8]) -> bool {
        with_bits!(labels.dtype(), T => {
            let (keep, wanted, others) = (self.label.keep as T, self.label.wanted as T, self.others);
            let line = labels.line::<T, 2>(row);
            match line.as_slice() {
                Some(values) => {
                    vectorised!(_ => mark(flags, values.iter().map(|bits| (bits & keep == wanted) != others)))
                }
                None => mark(flags, line.iter().map(|bits| (bits & keep == wanted) != others)),
            }
        })
    }
}

#[inline(always)]
fn mark(flags: &mut [u8], inside: impl Iterator<Item = bool>) -> bool {
    let mut any = 0;
    for (flag, inside) in flags.iter_mut().zip(inside) {
        *flag = u8::from(inside);
        any |= *flag;
    }
    any != 0
}

/// Fails if a row holds something that is no label.
pub fn validate(labels: &View, row: [usize; 2]) -> Result<()> {
    if !needs_validation(labels.dtype()) {
        return Ok(());
    }
    with_element!(labels.dtype(), T => validate_line::<T>(labels.name(), labels.line(row)))
}

fn validate_line<T: Element>(name: &str, line: Line<T>) -> Result<()> {
    let check = |value: T| value.to_label().map(drop).ok_or_else(|| not_a_label(name, value));
    let Some(values) = line.as_slice() else { return line.iter().try_for_each(check) };
    values.chunks(64).try_for_each(|chunk| {
        // Most of a label map is long runs, where one check serves for the whole chunk. That gains about 1.25 times on
        // the transform of the body's labels as float32.
        let uniform = chunk.iter().fold(true, |same, value| same & (*value == chunk[0]));
        chunk[..if uniform { 1 } else { chunk.len() }].iter().copied().try_for_each(check)
    })
}
