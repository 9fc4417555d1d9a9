//! The borrowed array that every call takes.

use std::ffi::c_void;

use super::args;
use crate::model::view::MAX_RANK;
use crate::model::{DType, Place, Result, View, ViewMut};
use crate::{ensure, error};

/// Ordinary host memory.
pub const MEDVOX_MEMORY_HOST: i32 = 1;
/// Memory of the GPU `device_id`.
pub const MEDVOX_MEMORY_CUDA: i32 = 2;
/// Pinned memory, treated as host memory.
pub const MEDVOX_MEMORY_CUDA_HOST: i32 = 3;
/// Managed memory, treated as memory of the GPU `device_id`.
pub const MEDVOX_MEMORY_CUDA_MANAGED: i32 = 13;

/// Signed integers of 8, 16, 32 or 64 bits.
pub const MEDVOX_TYPE_INT: u8 = 0;
/// Unsigned integers of 8, 16, 32 or 64 bits.
pub const MEDVOX_TYPE_UINT: u8 = 1;
/// IEEE floats of 16, 32 or 64 bits.
pub const MEDVOX_TYPE_FLOAT: u8 = 2;
/// bfloat16, with 16 bits.
pub const MEDVOX_TYPE_BFLOAT: u8 = 4;
/// One byte, with 8 bits. Any byte but 0 is true, and counts as 1.
pub const MEDVOX_TYPE_BOOL: u8 = 6;

/// Where a tensor's elements are. Laid out as DLPack's `DLDevice`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct medvox_memory {
    /// A `MEDVOX_MEMORY_` value.
    pub device_type: i32,
    /// The GPU's number; ignored for host memory.
    pub device_id: i32,
}

/// An element type, in native byte order. Laid out as DLPack's `DLDataType`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct medvox_dtype {
    /// A `MEDVOX_TYPE_` value.
    pub code: u8,
    pub bits: u8,
    /// Always 1.
    pub lanes: u16,
}

/// A borrowed array. Laid out as DLPack's `DLTensor`, so a pointer to one can be cast to the other.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct medvox_tensor {
    /// With `byte_offset`, the address of the element at index 0, aligned to the element's size.
    pub data: *mut c_void,
    pub device: medvox_memory,
    /// The number of axes, at most 8.
    pub ndim: i32,
    pub dtype: medvox_dtype,
    /// `ndim` lengths, in host memory.
    pub shape: *const i64,
    /// `ndim` steps in elements, of any sign, in host memory. NULL means C order.
    pub strides: *const i64,
    pub byte_offset: u64,
}

fn element_type(name: &str, medvox_dtype { code, bits, lanes }: medvox_dtype) -> Result<DType> {
    Ok(match (code, bits, lanes) {
        (MEDVOX_TYPE_BOOL, 8, 1) => DType::Bool,
        (MEDVOX_TYPE_UINT, 8, 1) => DType::U8,
        (MEDVOX_TYPE_UINT, 16, 1) => DType::U16,
        (MEDVOX_TYPE_UINT, 32, 1) => DType::U32,
        (MEDVOX_TYPE_UINT, 64, 1) => DType::U64,
        (MEDVOX_TYPE_INT, 8, 1) => DType::I8,
        (MEDVOX_TYPE_INT, 16, 1) => DType::I16,
        (MEDVOX_TYPE_INT, 32, 1) => DType::I32,
        (MEDVOX_TYPE_INT, 64, 1) => DType::I64,
        (MEDVOX_TYPE_FLOAT, 16, 1) => DType::F16,
        (MEDVOX_TYPE_FLOAT, 32, 1) => DType::F32,
        (MEDVOX_TYPE_FLOAT, 64, 1) => DType::F64,
        (MEDVOX_TYPE_BFLOAT, 16, 1) => DType::BF16,
        _ => return Err(error!(Type, "{name} has an unsupported type: code {code}, {bits} bits, {lanes} lanes")),
    })
}

fn place(name: &str, medvox_memory { device_type, device_id }: medvox_memory) -> Result<Place> {
    match device_type {
        MEDVOX_MEMORY_HOST | MEDVOX_MEMORY_CUDA_HOST => Ok(Place::Host),
        MEDVOX_MEMORY_CUDA | MEDVOX_MEMORY_CUDA_MANAGED if device_id >= 0 => Ok(Place::Cuda(device_id)),
        _ => Err(error!(Device, "{name} is on an unsupported device: type {device_type}, id {device_id}")),
    }
}

pub unsafe fn input<'a>(name: &'static str, tensor: *const medvox_tensor) -> Result<View<'a>> {
    // SAFETY: the descriptor, its two lists and the elements that it describes are valid for the call.
    unsafe {
        let tensor = args::required(name, tensor)?;
        let rank = tensor.ndim as usize;
        ensure!(rank <= MAX_RANK, Shape, "{name}.ndim is {}, but must lie in 0..{MAX_RANK}", tensor.ndim);
        ensure!(rank == 0 || !tensor.shape.is_null(), NullPointer, "{name}.shape is null");
        let lengths = args::list(name, tensor.shape, rank)?;
        ensure!(lengths.iter().all(|&length| length >= 0), Shape, "{name} has the negative shape {lengths:?}");
        let steps = args::nullable_list(name, tensor.strides, rank)?;
        let address = (tensor.data as u64).checked_add(tensor.byte_offset);
        ensure!(address.is_some(), Overflow, "{name}.byte_offset is {}, which overflows", tensor.byte_offset);
        let offset = if tensor.data.is_null() { 0 } else { tensor.byte_offset as usize };
        View::new(
            name,
            tensor.data.cast::<u8>().wrapping_add(offset),
            element_type(name, tensor.dtype)?,
            place(name, tensor.device)?,
            bytemuck::cast_slice(lengths),
            steps.map(bytemuck::cast_slice),
        )
    }
}

pub unsafe fn optional_input<'a>(name: &'static str, tensor: *const medvox_tensor) -> Result<Option<View<'a>>> {
    // SAFETY: passed on from the caller.
    (!tensor.is_null()).then(|| unsafe { input(name, tensor) }).transpose()
}

/// `others` are all the call's other tensors, which the output must not overlap.
pub unsafe fn output<'a>(name: &'static str, tensor: *const medvox_tensor, others: &[&View]) -> Result<ViewMut<'a>> {
    // SAFETY: an output's elements are writable, and the caller leaves them alone during the call.
    unsafe { ViewMut::new(input(name, tensor)?, others) }
}

pub unsafe fn optional_output<'a>(
    name: &'static str,
    tensor: *const medvox_tensor,
    others: &[&View],
) -> Result<Option<ViewMut<'a>>> {
    // SAFETY: passed on from the caller.
    (!tensor.is_null()).then(|| unsafe { output(name, tensor, others) }).transpose()
}
