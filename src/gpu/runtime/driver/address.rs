//! What the driver knows about an address.

use std::ffi::c_void;

use cudarc::driver::sys::{CUmemorytype, CUpointer_attribute, CUresult};

use super::api::{api, check};
use super::current::Current;
use super::startup;
use crate::model::Result;

/// An address in device or managed memory.
pub struct Location {
    address: usize,
    pub device: i32,
    /// Managed memory is usable from every device.
    pub managed: bool,
    mapped: bool,
    /// The end of its allocation. For `cuMemMap` that is the end of the reserved addresses, mapped or not.
    reserved_end: usize,
}

/// `None` for host memory, and for anything that the driver does not know.
pub fn locate(address: usize) -> Result<Option<Location>> {
    use CUpointer_attribute::*;
    startup::gpus()?;
    let (mut kind, mut managed, mut mapped, mut device, mut start, mut size) = (0u32, 0u32, 0u32, 0i32, 0usize, 0usize);
    let questions: [(_, *mut c_void); 6] = [
        (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, &raw mut kind as _),
        (CU_POINTER_ATTRIBUTE_IS_MANAGED, &raw mut managed as _),
        (CU_POINTER_ATTRIBUTE_MAPPED, &raw mut mapped as _),
        (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, &raw mut device as _),
        (CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, &raw mut start as _),
        (CU_POINTER_ATTRIBUTE_RANGE_SIZE, &raw mut size as _),
    ];
    let (attributes, answers) = (questions.map(|question| question.0), questions.map(|question| question.1));
    // SAFETY: each answer has room for the type that its attribute documents. The address is only looked up.
    let code = unsafe {
        (api()?.cuPointerGetAttributes)(questions.len() as u32, attributes.as_ptr(), answers.as_ptr(), address as _)
    };
    // An address that the driver does not know gives zeros, or this error.
    if code != CUresult::CUDA_ERROR_INVALID_CONTEXT as u32 {
        check("cuPointerGetAttributes", code)?;
    }
    let (managed, mapped) = (managed != 0, mapped != 0);
    let on_device = managed || kind == CUmemorytype::CU_MEMORYTYPE_DEVICE as u32;
    Ok(on_device.then_some(Location { address, device, managed, mapped, reserved_end: start + size }))
}

impl Location {
    /// The end of the memory that backs the address, or `None` if the address is only reserved.
    pub fn mapped_end(&self, _: &Current) -> Result<Option<usize>> {
        const UNKNOWN_KIND: [CUresult; 3] =
            [CUresult::CUDA_ERROR_NOT_FOUND, CUresult::CUDA_ERROR_INVALID_VALUE, CUresult::CUDA_ERROR_INVALID_CONTEXT];
        let (mut start, mut size) = (0, 0);
        // SAFETY: the driver writes one value through each pointer. The address is only looked up.
        let code = unsafe { (api()?.cuMemGetAddressRange_v2)(&mut start, &mut size, self.address as _) };
        // That call is documented only for cuMemAlloc and cuMemMap. Other kinds of memory are mapped as a whole.
        if UNKNOWN_KIND.iter().any(|&refusal| refusal as u32 == code) {
            return Ok((self.mapped || self.managed).then_some(self.reserved_end));
        }
        check("cuMemGetAddressRange_v2", code).map(|()| Some(start as usize + size))
    }
}
