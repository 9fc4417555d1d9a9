//! The weights of MONAI's and nnU-Net's blends. Both change the product of their axes' Gaussians, so they are tables.

use half::f16;

use super::patch::Size;
use super::stitch::gaussian;
use crate::model::{Result, alloc};

const MONAI_FLOOR: f32 = 1e-3;
const NNUNET_PEAK: f64 = 10.0;

/// Sigma is a share of the patch's size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Weights {
    Monai(f64),
    Nnunet(f64),
}

impl Weights {
    /// The weight of each voxel of a patch of `size`, in C order. None is 0.
    pub fn table(self, size: Size) -> Result<Vec<f32>> {
        let [a, b, c, d] = size.map(|length| alloc::collect((0..length).map(|position| self.along(position, length))));
        let (a, b, c, d) = (a?, b?, c?, d?);
        let mut table = alloc::with_capacity(alloc::product("patch", &size)?)?;
        for plane in a.iter().flat_map(|a| b.iter().map(move |b| a * b)) {
            for row in c.iter().map(|c| plane * c) {
                table.extend(d.iter().map(|d| self.rounded(row * d)));
            }
        }
        let floor = match self {
            Self::Monai(_) => MONAI_FLOOR,
            Self::Nnunet(_) => table.iter().copied().filter(|&weight| weight > 0.0).fold(f32::INFINITY, f32::min),
        };
        table.iter_mut().for_each(|weight| *weight = weight.max(floor));
        Ok(table)
    }

    fn along(self, position: usize, length: usize) -> f64 {
        let (centre, sigma) = match self {
            Self::Monai(sigma) => ((length - 1) as f64 / 2.0, sigma),
            Self::Nnunet(sigma) => ((length / 2) as f64, sigma),
        };
        gaussian(position as f64 - centre, sigma * length as f64)
    }

    fn rounded(self, product: f64) -> f32 {
        match self {
            Self::Monai(_) => product as f32,
            // torch rounds a double to a float first, too.
            Self::Nnunet(_) => f16::from_f32((NNUNET_PEAK * product) as f32).to_f32(),
        }
    }
}
