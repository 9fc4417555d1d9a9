//! Allocating and freeing device memory and pinned host memory.

use std::ptr::null_mut;

use cudarc::driver::sys::{
    CUdevice_attribute, CUmemAllocationHandleType, CUmemAllocationType, CUmemLocation, CUmemLocationType,
    CUmemPoolProps, CUmemoryPool,
};

use super::api::call;
use super::current::Current;
use super::queue::Queue;
use super::startup;
use crate::model::{Error, Result, Status};

/// Where device memory came from, which decides how it can be freed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Freeing it may wait for the whole device.
    Plain,
    /// The device's memory pool. Freeing it never waits, and can be enqueued.
    Pool,
}

impl Current {
    /// Memory of [`Origin::Plain`].
    pub fn allocate(&self, bytes: usize) -> Result<usize> {
        let mut address = 0;
        // SAFETY: the driver writes one address.
        let outcome = unsafe { call!(cuMemAlloc_v2(&mut address, bytes)) };
        outcome.map_err(|e| Error::new(e.status, format!("{e}, for {bytes} bytes on cuda:{}", self.device.number)))?;
        Ok(address as usize)
    }

    /// No pending work may use the memory: the driver does not promise to wait for it.
    pub fn free(&self, address: usize) -> Result<()> {
        // SAFETY: no host memory is involved, and the driver checks the address.
        unsafe { call!(cuMemFree_v2(address as _)) }
    }

    /// Host memory that every device can copy from and to without the host's help.
    pub fn allocate_pinned(&self, bytes: usize) -> Result<usize> {
        let mut address = null_mut();
        // SAFETY: the driver writes one address.
        unsafe { call!(cuMemAllocHost_v2(&mut address, bytes)) }.map(|()| address as usize)
    }

    /// # Safety
    /// `address` is from `allocate_pinned`, and neither the host nor pending work uses that memory.
    pub unsafe fn free_pinned(&self, address: usize) -> Result<()> {
        // SAFETY: passed on from the caller.
        unsafe { call!(cuMemFreeHost(address as _)) }
    }

    /// Lets others have what was freed into the memory pool, without waiting for the next synchronisation to do so.
    pub fn trim_memory_pool(&self) -> Result<()> {
        let Some(&pool) = self.device.memory_pool.get() else { return Ok(()) };
        // SAFETY: the pool is never destroyed.
        unsafe { call!(cuMemPoolTrimTo(pool as _, 0)) }
    }

    /// The pool is our own, since the default one's owner may have told it to keep freed memory. A new pool keeps
    /// none past a synchronisation. All contexts share it, as each pool reserves much address space.
    fn memory_pool(&self) -> Result<CUmemoryPool> {
        self.device.memory_pool.get_or_try_init(|| self.create_memory_pool()).map(|&pool| pool as _)
    }

    fn create_memory_pool(&self) -> Result<usize> {
        let properties = CUmemPoolProps {
            allocType: CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handleTypes: CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: CUmemLocation { type_: CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, id: self.device.number },
            win32SecurityAttributes: null_mut(),
            reserved: [0; 64],
        };
        let mut pool = null_mut();
        // SAFETY: the driver reads the properties, and writes one handle.
        unsafe { call!(cuMemPoolCreate(&mut pool, &properties)) }.map(|()| pool as usize)
    }
}

impl Queue {
    /// Memory for work that is enqueued here from now on, from the memory pool if the device can have one.
    pub fn allocate(&self, bytes: usize) -> Result<(usize, Origin)> {
        let device = self.current.device.handle;
        if startup::attribute(device, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0 {
            match self.allocate_from_pool(bytes) {
                // A pool grows in large steps and needs address space, so a plain allocation may still succeed.
                Err(error) if error.status == Status::OutOfMemory => {}
                outcome => return outcome.map(|address| (address, Origin::Pool)),
            }
        }
        Ok((self.current.allocate(bytes)?, Origin::Plain))
    }

    fn allocate_from_pool(&self, bytes: usize) -> Result<usize> {
        let (pool, mut address) = (self.current.memory_pool()?, 0);
        // SAFETY: the driver writes one address.
        unsafe { call!(cuMemAllocFromPoolAsync(&mut address, bytes, pool, self.handle())) }.map(|()| address as usize)
    }

    /// Frees memory of [`Origin::Pool`] when the stream gets here.
    pub fn free(&self, address: usize) -> Result<()> {
        // SAFETY: no host memory is involved, and the driver checks the address.
        unsafe { call!(cuMemFreeAsync(address as _, self.handle())) }
    }
}
