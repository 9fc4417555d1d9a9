//! Device memory that a handle keeps from call to call. It is no scratch, so a context's cap does not count it.

use super::memory;
use super::session::Session;
use crate::model::{DType, Place, Result, View, ViewMut, alloc};

/// An uninitialised array in C order. Dropping it waits for the work that medvox has enqueued on it.
pub struct Resident {
    address: usize,
    device: i32,
    dtype: DType,
    shape: [usize; 4],
}

impl Resident {
    pub fn new(session: &Session, name: &str, dtype: DType, shape: [usize; 4]) -> Result<Self> {
        let bytes = alloc::product(name, &[alloc::product(name, &shape)?, dtype.size()])?;
        let address = memory::allocate(session.device(), bytes)? as usize;
        Ok(Self { address, device: session.device(), dtype, shape })
    }

    pub fn view_mut(&mut self, name: &'static str) -> Result<ViewMut<'_>> {
        // SAFETY: a device view is never read on the host, its extent was allocated, and `self` is borrowed uniquely.
        unsafe {
            let view = View::new(name, self.address as _, self.dtype, Place::Cuda(self.device), &self.shape, None)?;
            ViewMut::new(view, &[])
        }
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        // It fails only once the device is lost, and its memory with it.
        drop(memory::free(self.address as _));
    }
}
