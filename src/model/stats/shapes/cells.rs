//! The marching-cubes mesh, without the mesh. A cell is the cube between the centres of eight voxels. Which of them a
//! structure holds decides the triangles there, and so what the cell adds to its area and its volume.

use bytemuck::{Pod, Zeroable};

use crate::model::Spacing;
use crate::model::distances::compare::elements::Weights;

/// Volumes count so many parts of a voxel.
pub const PARTS: u32 = 48;
/// What the mesh cuts off round so many corners of a cell that its edges link. Four that lie in a zigzag can be meshed
/// in two ways of equal area, and this is their mean.
const CUT_OFF: [u32; 5] = [0, 1, 6, 17, 24];
/// The same within a square, for marching squares.
const CUT_OFF_FLAT: [u32; 5] = [0, 6, 24, 42, 48];

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Cell {
    /// In the unit of the table.
    pub area: u64,
    /// The parts of a voxel that the mesh encloses here, less those that the voxels themselves fill. It wraps, and is 0
    /// inside a structure as well as outside.
    pub surplus: u64,
}

/// For a map in the order of its memory, with the axes z, y and x.
pub struct Cells {
    /// Bit `4 * dx + 2 * dz + dy` of a code is set if the structure holds the cell's voxel at that offset.
    pub by_code: [Cell; 256],
    pub area_unit: f64,
    /// Whether the map is 2D. A cell then has the one plane as both its layers.
    pub is_flat: bool,
}

impl Cells {
    /// Axis `i` of the walk is axis `order[i]` of the map as 3D. In 2D that starts with the added axis.
    pub fn new(spacing: &Spacing, shape: &[usize], order: [usize; 3]) -> Self {
        let (weights, is_flat) = (Weights::new(spacing, shape), spacing.axes() == 2);
        let by_code = std::array::from_fn(|walked| {
            let offsets = (0..8).filter(|bit| walked >> bit & 1 == 1).map(|bit| [bit >> 1 & 1, bit & 1, bit >> 2]);
            let corner = |offset: [usize; 3]| (0..3).map(|axis| offset[axis] << (2 - order[axis])).sum::<usize>();
            // As the weights number the corners.
            let code = offsets.fold(0u8, |code, offset| code | 128 >> corner(offset));
            let (code, enclosed, corners) = match is_flat {
                true => (code & 15, cut_off(code & 15, &CUT_OFF_FLAT), 4),
                false if code.count_ones() > 4 => (code, PARTS - cut_off(!code, &CUT_OFF), 8),
                false => (code, cut_off(code, &CUT_OFF), 8),
            };
            let filled = code.count_ones() * PARTS / corners;
            Cell { area: weights.by_code[usize::from(code)], surplus: u64::from(enclosed).wrapping_sub(filled.into()) }
        });
        Self { by_code, area_unit: weights.unit, is_flat }
    }
}

/// Adds up `by_size` over the groups of at most four corners that edges link.
fn cut_off(mut corners: u8, by_size: &[u32; 5]) -> u32 {
    let mut total = 0;
    while corners != 0 {
        let mut group = corners & corners.wrapping_neg();
        for _ in 0..3 {
            let members = (0..8).filter(|corner| group >> corner & 1 == 1);
            group = corners
                & members.fold(group, |near, corner| near | 1 << (corner ^ 1) | 1 << (corner ^ 2) | 1 << (corner ^ 4));
        }
        total += by_size[group.count_ones() as usize];
        corners &= !group;
    }
    total
}
