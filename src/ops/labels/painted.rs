//! Maps that one step of a call paints for the next: a region's mask, or each voxel's component.

use super::components;
use crate::model::labels::components::{Component, Options};
use crate::model::{DType, Result, Stage, View, ViewMut};
use crate::ops::Backend;
use crate::ops::held::Held;
use crate::{cpu, gpu};

/// Every map here has three axes, and is not empty.
pub enum Painted<'s> {
    Host(Held),
    Device(gpu::Temporary<'s>),
}

impl<'s> Painted<'s> {
    /// 1 where `map` holds one of `labels`, which ascend, and else 0.
    pub fn region<'a>(backend: &'s Backend<'a>, stage: Stage<'a>, map: &View, labels: &[i64]) -> Result<Self> {
        let mut mask = Self::like(backend, map, DType::U8)?;
        stage.report(0.0)?;
        match backend {
            Backend::Cpu(workers) => {
                cpu::labels::region::paint(workers.reporting_to(stage), map, labels, mask.view_mut()?)
            }
            Backend::Gpu(session) => gpu::labels::region::paint(session, map, labels, mask.view_mut()?),
        }?;
        Ok(mask)
    }

    /// Each voxel's component, from 1. They are found twice, so that the map can have the narrowest type.
    pub fn components<'a>(
        backend: &'s Backend<'a>,
        stage: Stage<'a>,
        map: &View,
        options: &Options,
    ) -> Result<(Self, Vec<Component>)> {
        let count = components::find(backend, stage.part(0.0, 0.3), map, options, None)?.len();
        let holds = |dtype: &DType| count as i128 <= dtype.whole_range()[1];
        let dtype = [DType::U8, DType::U16, DType::U32].into_iter().find(holds).unwrap_or(DType::U64);
        let mut numbers = Self::like(backend, map, dtype)?;
        let found = components::find(backend, stage.part(0.3, 1.0), map, options, Some(numbers.view_mut()?))?;
        Ok((numbers, found))
    }

    fn like(backend: &'s Backend, map: &View, dtype: DType) -> Result<Self> {
        let shape = [1, map.shape()[0], map.shape()[1], map.shape()[2]];
        match backend {
            Backend::Cpu(_) => {
                Held::new(backend, map.name(), dtype, shape, map.with_rank(4).memory_order()).map(Self::Host)
            }
            Backend::Gpu(session) => session.temporary(map, dtype).map(Self::Device),
        }
    }

    pub fn view_mut(&mut self) -> Result<ViewMut<'_>> {
        match self {
            Self::Host(held) => Ok(held.view_mut()?.index(0, 0)),
            Self::Device(temporary) => temporary.view_mut(),
        }
    }
}
