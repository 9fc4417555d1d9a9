//! Connected components: what is asked for, and the record that both back ends return.

use bytemuck::{Pod, Zeroable};

use super::selection::Selection;
use crate::model::sort::sort_by;
use crate::model::{DType, Result, Stage, View};
use crate::{ensure, error};

/// What two voxels must share to be neighbours. The discriminant is the most axes on which their indices may differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Connectivity {
    /// 6 neighbours, or 4 in 2D.
    Face = 1,
    /// 18 neighbours, or 8 in 2D.
    Edge = 2,
    /// 26 neighbours, or 8 in 2D.
    #[default]
    Corner = 3,
}

impl Connectivity {
    /// From a voxel's number of neighbours. 0 means all of them.
    pub fn new(axes: usize, neighbours: i32) -> Result<Self> {
        match (axes, neighbours) {
            (2, 4) | (3, 6) => Ok(Self::Face),
            (3, 18) => Ok(Self::Edge),
            (_, 0) | (2, 8) | (3, 26) => Ok(Self::Corner),
            (2, _) => Err(error!(Argument, "connectivity is {neighbours}, but in 2D must be 4 or 8")),
            _ => Err(error!(Argument, "connectivity is {neighbours}, but in 3D must be 6, 18 or 26")),
        }
    }

    /// The inverse of [`Self::new`].
    pub fn neighbours(self, axes: usize) -> i64 {
        let counts = if axes == 2 { [4, 8, 8] } else { [6, 18, 26] };
        counts[self as usize - 1]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub connectivity: Connectivity,
    /// Whether label 0 has components too.
    pub background: bool,
    /// A label whose voxels belong to no component.
    pub ignore: Option<i64>,
}

impl Options {
    /// `neighbours` is as for [`Connectivity::new`].
    pub fn new(axes: usize, neighbours: i32, background: bool, selection: Selection) -> Result<Self> {
        Ok(Self { connectivity: Connectivity::new(axes, neighbours)?, background, ignore: selection.ignore })
    }

    /// The labels that have no components, where there are any. The two may be equal.
    pub fn skipped(&self) -> Option<[i64; 2]> {
        let zero = (!self.background).then_some(0);
        Some([zero.or(self.ignore)?, self.ignore.or(zero)?])
    }
}

/// One component, or a part of one, in the array taken as 3D: a 2D array has a first axis of length 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Component {
    pub label: i64,
    pub count: u64,
    /// The lowest C-order index among its voxels.
    pub first: u64,
    pub start: [u64; 3],
    /// Exclusive.
    pub stop: [u64; 3],
}

impl Component {
    pub fn empty(label: i64) -> Self {
        Self { label, count: 0, first: u64::MAX, start: [u64::MAX; 3], stop: [0; 3] }
    }

    /// Whether it reaches the border of an array of `shape`, which has 2 or 3 axes.
    pub fn is_at_border(&self, shape: &[usize]) -> bool {
        let mut axes = shape.iter().zip(3 - shape.len()..);
        axes.any(|(&length, axis)| self.start[axis] == 0 || self.stop[axis] == length as u64)
    }

    #[inline(always)]
    pub fn absorb(&mut self, part: &Self) {
        self.count += part.count;
        self.first = self.first.min(part.first);
        for axis in 0..3 {
            self.start[axis] = self.start[axis].min(part.start[axis]);
            self.stop[axis] = self.stop[axis].max(part.stop[axis]);
        }
    }
}

/// The order in which a back end walks a 3D array. Components are gathered in the walk's axes.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    /// Axis `i` of the walk is axis `order[i]` of the array.
    pub order: [usize; 3],
    /// What a step along each axis of the walk adds to the array's C-order index.
    pub weights: [u64; 3],
}

impl Walk {
    pub fn new(shape: &[usize], order: [usize; 3]) -> Self {
        Self { order, weights: order.map(|axis| shape[axis + 1..].iter().product::<usize>() as u64) }
    }

    /// Puts the boxes in the array's axes and the components in the order of their first voxels.
    /// Returns the number, from 1, of the component that was at each position.
    pub fn finish(&self, stage: Stage, components: &mut Vec<Component>) -> Result<Vec<u64>> {
        if self.order != [0, 1, 2] {
            for component in components.iter_mut() {
                let walked = *component;
                for (from, &to) in self.order.iter().enumerate() {
                    (component.start[to], component.stop[to]) = (walked.start[from], walked.stop[from]);
                }
            }
        }
        let (count, preparing) = (components.len(), stage.part(0.0, 0.0));
        let mut numbers = preparing.collect(count, 1..=count as u64)?;
        if !components.is_sorted_by_key(|component| component.first) {
            let mut keys =
                preparing.collect(count, components.iter().map(|component| component.first).zip(0usize..))?;
            sort_by(stage.part(0.0, 0.7), &mut keys, |a, b| a.0.cmp(&b.0))?;
            keys.iter().zip(1..).for_each(|(key, number)| numbers[key.1] = number);
            *components = stage.part(0.7, 1.0).collect(count, keys.iter().map(|key| components[key.1]))?;
        }
        Ok(numbers)
    }
}

/// Fails unless the elements of `map` can hold the numbers up to `count`.
pub fn ensure_map_holds(map: &View, count: usize) -> Result<()> {
    ensure_integers_hold(map, count, format_args!("{count} components"))
}

/// `what` says where the numbers up to `most` come from.
pub fn ensure_integers_hold(map: &View, most: usize, what: std::fmt::Arguments) -> Result<()> {
    let (name, dtype) = (map.name(), map.dtype());
    let is_integer = !dtype.is_float() && dtype != DType::Bool;
    ensure!(is_integer, Type, "{name} has the type {}, but must have an integer type", dtype.name());
    let fits = most as i128 <= dtype.whole_range()[1];
    ensure!(fits, Overflow, "{name} has the type {}, too narrow for {what}", dtype.name());
    Ok(())
}
