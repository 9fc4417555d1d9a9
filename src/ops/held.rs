//! An array of medvox's own, in the memory of a back end.

use crate::model::patches::patch::Size;
use crate::model::{DType, Result, ViewMut, alloc};
use crate::ops::Backend;
use crate::{gpu, with_element};

enum Memory {
    Host(Vec<u64>),
    Device(gpu::Resident),
}

pub struct Held {
    name: &'static str,
    memory: Memory,
    dtype: DType,
    /// With the axes as they lie in memory.
    stored: Size,
    /// Where each axis is among those.
    places: [usize; 4],
}

impl Held {
    /// `order` has the axes from the slowest in memory to the fastest. The content is arbitrary.
    pub fn new(backend: &Backend, name: &'static str, dtype: DType, shape: Size, order: [usize; 4]) -> Result<Self> {
        let stored = order.map(|axis| shape[axis]);
        let memory = match backend {
            Backend::Cpu(_) => {
                Memory::Host(alloc::zeroed_dense(alloc::product(name, &shape)?.div_ceil(8 / dtype.size()))?)
            }
            Backend::Gpu(session) => Memory::Device(gpu::Resident::new(session, name, dtype, stored)?),
        };
        let mut places = [0; 4];
        (0..4).for_each(|place| places[order[place]] = place);
        Ok(Self { name, memory, dtype, stored, places })
    }

    pub fn dtype(&self) -> DType {
        self.dtype
    }

    pub fn view_mut(&mut self) -> Result<ViewMut<'_>> {
        let stored = match &mut self.memory {
            Memory::Host(words) => with_element!(self.dtype, T => {
                let values = &mut bytemuck::cast_slice_mut::<u64, T>(words)[..self.stored.iter().product()];
                ViewMut::from_slice(self.name, values, &self.stored)
            }),
            Memory::Device(resident) => resident.view_mut(self.name),
        };
        Ok(stored?.permuted(&self.places))
    }
}
