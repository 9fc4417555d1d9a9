//! The three choices in which published surface distances differ.
//!
//! [`Surface`] says which points stand for a mask. Beyond the image is outside every mask, and in 2D the first axis has
//! no neighbours.
//!
//! | surface | points | measured to |
//! |---|---|---|
//! | `Edges` | The voxels with a face neighbour outside the mask | The other mask's |
//! | `Elements` | The voxel corners that touch both the mask and its outside, weighted by area. Corner `i` lies between voxels `i - 1` and `i`, so an axis of `n` voxels has `n + 1` | The other mask's |
//! | `Solid` | Every voxel | The other mask's edge voxels, or 0 inside it |

use crate::model::options::{self, CompareOptions, PercentileRule, Pooling, Surface};
use crate::model::percentile::Position;

impl PercentileRule {
    /// `rank_for` in `cuda/distances_compare_summary.cu` must give the same ranks.
    pub(crate) fn position(self, q: f64, total: u64) -> Position {
        match self {
            Self::Linear => Position::new(q, total),
            Self::Step => {
                // The slack lets a share that equals q reach it, however q / 100 was rounded.
                let needed = (q / 100.0 * total as f64 * (1.0 - 1e-14)).ceil() as u64;
                Position::at(needed.clamp(1, total) - 1)
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convention {
    pub surface: Surface,
    pub pooling: Pooling,
    pub rule: PercentileRule,
}

impl Convention {
    pub const MONAI: Self = Self { surface: Surface::Edges, pooling: Pooling::Larger, rule: PercentileRule::Linear };
    pub const MEDPY: Self = Self { pooling: Pooling::Pooled, ..Self::MONAI };
    pub const DEEPMIND: Self = Self { surface: Surface::Elements, rule: PercentileRule::Step, ..Self::MONAI };
    pub const ITK: Self = Self { surface: Surface::Solid, ..Self::MONAI };

    /// The named convention, with the parts that the options set by themselves.
    pub fn of(options: &CompareOptions) -> Self {
        let named = match options.convention {
            options::Convention::Monai => Self::MONAI,
            options::Convention::Medpy => Self::MEDPY,
            options::Convention::Deepmind => Self::DEEPMIND,
            options::Convention::Itk => Self::ITK,
        };
        Self {
            surface: options.surface.unwrap_or(named.surface),
            pooling: options.pooling.unwrap_or(named.pooling),
            rule: options.percentile_rule.unwrap_or(named.rule),
        }
    }

    /// The library's name, or for any other mix its three parts, as in "solid/pooled/step".
    pub fn name(self) -> String {
        match self {
            Self::MONAI => "monai".into(),
            Self::MEDPY => "medpy".into(),
            Self::DEEPMIND => "deepmind".into(),
            Self::ITK => "itk".into(),
            Self { surface, pooling, rule } => format!("{surface:?}/{pooling:?}/{rule:?}").to_lowercase(),
        }
    }

    /// The largest distance that is within `tolerance`. Voxel distances are compared as `f32`, as MONAI does.
    pub fn limit(self, tolerance: f64) -> f64 {
        let narrow = tolerance as f32;
        if self.surface == Surface::Elements || narrow >= f32::MAX {
            return tolerance;
        }
        let halfway = (f64::from(narrow) + f64::from(narrow.next_up())) / 2.0;
        if halfway as f32 <= narrow { halfway } else { halfway.next_down() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_the_last_distance_that_rounds_within() {
        for tolerance in [0.0, 0.3, 1.0, 1.000_000_1, 2.5, 1e9] {
            let limit = Convention::MONAI.limit(tolerance);
            assert!(limit as f32 <= tolerance as f32 && limit.next_up() as f32 > tolerance as f32);
        }
    }
}
