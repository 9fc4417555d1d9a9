//! What lies outside an image: a fill value, or an image voxel found by index mapping.

use bytemuck::NoUninit;

use crate::error;
use crate::model::Result;
use crate::model::choice::Choice;
use crate::model::options;

/// The modes that take each voxel outside the image from the fill, or from a voxel inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, NoUninit)]
#[repr(i32)]
pub enum Pad {
    Constant = 0,
    Edge = 1,
    Wrap = 2,
    Reflect = 3,
    Symmetric = 4,
}

/// The modes that compute new values from each line of the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Computed {
    Minimum,
    Maximum,
    Mean,
    Median,
    LinearRamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Mapped(Pad),
    Computed(Computed),
}

impl Mode {
    pub fn of(pad: options::Pad) -> Self {
        match pad {
            options::Pad::Constant => Self::Mapped(Pad::Constant),
            options::Pad::Edge => Self::Mapped(Pad::Edge),
            options::Pad::Wrap => Self::Mapped(Pad::Wrap),
            options::Pad::Reflect => Self::Mapped(Pad::Reflect),
            options::Pad::Symmetric => Self::Mapped(Pad::Symmetric),
            options::Pad::Minimum => Self::Computed(Computed::Minimum),
            options::Pad::Maximum => Self::Computed(Computed::Maximum),
            options::Pad::Mean => Self::Computed(Computed::Mean),
            options::Pad::Median => Self::Computed(Computed::Median),
            options::Pad::LinearRamp => Self::Computed(Computed::LinearRamp),
        }
    }
}

/// A stretch of one axis: position `to + i` of the output takes position `from + i * step` of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub to: usize,
    pub from: usize,
    pub step: isize,
    pub length: usize,
}

impl Run {
    pub fn forward(to: usize, from: usize, length: usize) -> Self {
        Self { to, from, step: 1, length }
    }

    /// Repeats position 0.
    pub fn repeat(to: usize, length: usize) -> Self {
        Self { to, from: 0, step: 0, length }
    }
}

impl Pad {
    /// For patches, which take no mode that computes its values.
    pub fn of(pad: options::Pad) -> Result<Self> {
        match Mode::of(pad) {
            Mode::Mapped(pad) => Ok(pad),
            Mode::Computed(_) => Err(error!(Argument, "pad is {}, which only medvox_pad offers", pad.name())),
        }
    }

    /// The longest run that fills an output from `to` until `size`, where the output's position 0 lies at `start` on an
    /// axis of `length` voxels. Also whether it comes from the image, and not from the fill.
    #[inline]
    pub fn run(self, start: i64, to: usize, size: usize, length: usize) -> (Run, bool) {
        let (index, n) = (start + to as i64, length as i64);
        let inside = (0..n).contains(&index);
        // A mirrored axis has the period `2n - 2` if its ends are not repeated, else `2n`.
        let mirrored = |period: i64, turn: i64| match index.rem_euclid(period) {
            phase if phase < n => (phase, 1, n - phase),
            phase => (turn - phase, -1, period - phase),
        };
        let (from, step, most) = match self {
            _ if inside => (index, 1, n - index),
            Self::Wrap => (index.rem_euclid(n), 1, n - index.rem_euclid(n)),
            Self::Reflect if n > 1 => mirrored(2 * n - 2, 2 * n - 2),
            Self::Symmetric => mirrored(2 * n, 2 * n - 1),
            _ if index < 0 => (0, 0, -index),
            _ => (n - 1, 0, i64::MAX),
        };
        let run = Run { to, from: from.max(0) as usize, step, length: (most as usize).min(size - to) };
        (run, inside || self != Self::Constant)
    }
}
