"""Each kind of array as a `Tensor`. A framework is recognised only if its user has imported it."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from .._errors import ArgumentError
from . import cuda, dlpack
from .arrays import TYPES, Tensor, dense_strides, element_strides, type_name, unsupported_type


def _is(array: object, module: str, kind: str) -> bool:
    return isinstance(array, getattr(sys.modules.get(module), kind, ()))


def is_immutable(array: object) -> bool:
    """JAX forbids writing, but its DLPack export does not say so."""
    return _is(array, "jax", "Array")


def borrow(name: str, array: Any, writable: bool = False) -> Tensor:
    """An input is copied only where the library could not read it in place. An output is never copied."""
    if isinstance(array, np.ndarray):
        return _numpy(name, array, writable)
    if _is(array, "torch", "Tensor"):
        return _torch(name, array, writable)
    if _is(array, "cupy", "ndarray"):
        return _cupy(name, array)
    if writable and is_immutable(array):
        raise ArgumentError(f"{name} is a JAX array, which cannot be written to", "layout")
    if hasattr(array, "__dlpack__"):
        return dlpack.borrow(name, array, writable)
    if (interface := getattr(array, "__cuda_array_interface__", None)) is not None:
        return _cuda_interface(name, array, interface, writable)
    if writable:
        raise ArgumentError(f"{name} is a {type(array).__name__}, but must be an array that can be written to", "type")
    if hasattr(array, "dataobj"):
        raise ArgumentError(
            f"{name} is a nibabel image: pass its dataobj, and header.get_zooms() as the spacing", "type"
        )
    try:
        converted = np.asarray(array)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ArgumentError(f"{name} cannot be read as an array: {error}", "type") from error
    tensor = _numpy(name, converted, writable)
    tensor.source = array
    return tensor


def _numpy(name: str, array: np.ndarray[Any, Any], writable: bool) -> Tensor:
    dtype = type_name(name, array.dtype)
    if type(array) is not np.ndarray and np.ma.is_masked(array):
        raise ArgumentError(f"{name} has masked elements: fill them first", "type")
    if writable and not array.flags.writeable:
        raise ArgumentError(f"{name} is read-only", "layout")
    if not (array.dtype.isnative and array.flags.aligned):
        if writable:
            raise ArgumentError(f"{name} must be aligned and in native byte order", "layout")
        array = array.astype(array.dtype.newbyteorder("="))
    size = array.itemsize
    tensor = Tensor(array, array.ctypes.data, None, dtype, array.shape, [stride // size for stride in array.strides])
    tensor.kind = "numpy"
    return tensor


def _torch(name: str, array: Any, writable: bool) -> Tensor:
    """Reads the pointer directly: torch's DLPack export refuses gradients and any GPU but the current one."""
    torch = sys.modules["torch"]
    if array.layout != torch.strided or array.is_nested:
        raise ArgumentError(f"{name} is sparse or nested, but must be a dense tensor", "layout")
    # A subclass such as MetaTensor would intercept each attribute below.
    plain = array if type(array) is torch.Tensor else array.as_subclass(torch.Tensor)
    device, dtype = plain.device, str(plain.dtype).removeprefix("torch.")
    if dtype not in TYPES:
        raise unsupported_type(name, plain.dtype)
    if device.type not in ("cpu", "cuda"):
        raise ArgumentError(f"{name} is on {device}, but must be on the CPU or a CUDA GPU", "device")
    if writable:
        if plain.requires_grad or plain.is_neg():
            raise ArgumentError(f"{name} needs gradients or is a negated view, so it cannot be written to", "layout")
        if not plain.is_inference():
            # Autograd then notices if it had saved the old values.
            torch.autograd.graph.increment_version(plain)
    elif plain.is_neg():
        plain = plain.resolve_neg()
    gpu = device.index if device.type == "cuda" else None
    tensor = Tensor(array, plain.data_ptr(), gpu, dtype, plain.shape, plain.stride())
    tensor.kind, tensor.loan = "torch", plain
    if gpu is not None:
        tensor.stream = torch.cuda.current_stream(device).cuda_stream
    return tensor


def _cupy(name: str, array: Any) -> Tensor:
    dtype = _device_type(name, array.dtype)
    strides = element_strides(name, array.shape, array.strides, array.dtype.itemsize)
    tensor = Tensor(array, array.data.ptr, array.device.id, dtype, array.shape, strides)
    with array.device:
        tensor.kind, tensor.stream = "cupy", cuda.from_protocol(sys.modules["cupy"].cuda.get_current_stream().ptr)
    return tensor


def _device_type(name: str, dtype: np.dtype[Any]) -> str:
    if not dtype.isnative:
        raise ArgumentError(f"{name} is in device memory, so it must be in native byte order", "layout")
    return type_name(name, dtype)


def _cuda_interface(name: str, array: Any, interface: Any, writable: bool) -> Tensor:
    """Versions 0 to 3 of `__cuda_array_interface__`."""
    try:
        shape, dtype = [int(length) for length in interface["shape"]], np.dtype(interface["typestr"])
        address, read_only = interface["data"]
        strides, stream = interface.get("strides"), interface.get("stream")
        if strides is not None and len(strides) != len(shape):
            raise ValueError(f"the strides {strides} do not match the shape {shape}")
        if stream is not None and stream <= 0:
            raise ValueError(f"the stream {stream} is not allowed")
    except (KeyError, TypeError, ValueError) as error:
        raise ArgumentError(f"{name} has a faulty __cuda_array_interface__: {error}") from error
    if interface.get("mask") is not None:
        raise ArgumentError(f"{name} has a mask: fill the masked elements first", "type")
    if writable and read_only:
        raise ArgumentError(f"{name} is read-only", "layout")
    steps = dense_strides(shape) if strides is None else element_strides(name, shape, strides, dtype.itemsize)
    address = 0 if 0 in shape else address or 0
    gpu = cuda.holder(name, address) if address else None
    tensor = Tensor(array, address, gpu, _device_type(name, dtype), shape, steps)
    tensor.stream, tensor.must_wait = stream and cuda.from_protocol(stream), stream is None
    return tensor
