"""DLPack capsules, read and written."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from .._errors import ArgumentError
from . import abi, cuda
from .arrays import DEFAULT_STREAM, TYPES, Tensor, dense_strides, item_size, unsupported_type

_VERSION = 1, 0
_READ_ONLY, _IS_COPIED = 1, 2
_HOST = abi.MEDVOX_MEMORY_HOST, abi.MEDVOX_MEMORY_CUDA_HOST
_DEVICE = abi.MEDVOX_MEMORY_CUDA, abi.MEDVOX_MEMORY_CUDA_MANAGED
_NAMES = {(*code_and_bits, 1): name for name, code_and_bits in TYPES.items()}

# Prototypes of our own: those on `ctypes.pythonapi` are shared with every other package.
_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Versioned(ctypes.Structure):
    """`DLManagedTensorVersioned`. The older `DLManagedTensor` starts with its tensor."""

    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", abi.medvox_tensor),
    )


def _open(capsule: object) -> tuple[abi.medvox_tensor, _Versioned | None]:
    name = _capsule_name(capsule)
    if name == b"dltensor":
        return abi.medvox_tensor.from_address(_capsule_pointer(capsule, name)), None
    if name != b"dltensor_versioned":
        raise BufferError(f"its capsule is named {name!r}")
    managed = _Versioned.from_address(_capsule_pointer(capsule, name))
    if managed.major != _VERSION[0]:
        raise BufferError(f"it uses DLPack {managed.major}.{managed.minor}, and medvox reads version {_VERSION[0]}")
    return managed.tensor, managed


def _request(array: Any, max_version: tuple[int, int] | None, **keywords: Any) -> Any:
    try:
        return array.__dlpack__(max_version=max_version, **keywords)
    except TypeError:  # a producer from before DLPack 1.0
        return array.__dlpack__(**keywords)


def borrow(name: str, array: Any, writable: bool) -> Tensor:
    """The capsule stays unconsumed, so its own destructor calls the producer's deleter when the loan ends."""
    try:
        device_type, device_id = map(int, array.__dlpack_device__())
        if device_type not in _HOST + _DEVICE:
            raise BufferError(f"its DLPack device ({device_type}, {device_id}) is neither the CPU nor a CUDA GPU")
        on_gpu = device_type in _DEVICE
        capsule = _request(array, _VERSION, **({"stream": cuda.LEGACY_STREAM} if on_gpu else {}))
        found, versioned = _open(capsule)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise ArgumentError(f"{name} cannot be borrowed through DLPack: {error}", "device") from error
    if writable and versioned is not None and versioned.flags & (_READ_ONLY | _IS_COPIED):
        raise ArgumentError(f"{name} is read-only, or was exported as a copy", "layout")
    code = found.dtype.code, found.dtype.bits, found.dtype.lanes
    if code not in _NAMES:
        raise unsupported_type(name, "of code {}, {} bits and {} lanes".format(*code))
    shape = found.shape[: found.ndim] if found.ndim else []
    strides = found.strides[: found.ndim] if found.strides else dense_strides(shape)
    address = found.data + found.byte_offset if found.data else 0
    if device_type == abi.MEDVOX_MEMORY_CUDA_MANAGED and address:
        device_id = cuda.holder(name, address)  # DLPack numbers all managed memory 0
    tensor = Tensor(array, address, device_id if on_gpu else None, _NAMES[code], shape, strides)
    tensor.loan, tensor.stream, tensor.must_wait = capsule, DEFAULT_STREAM, True
    return tensor


class _Disguise:
    """Shows NumPy a tensor as host memory of unsigned integers, and keeps it alive."""

    def __init__(self, tensor: Tensor) -> None:
        self.tensor, size = tensor, item_size(tensor.dtype)
        self.__array_interface__ = {
            "version": 3,
            "data": (tensor.address or size, False),  # NumPy takes no null pointer, even for no elements
            "typestr": np.dtype(f"u{size}").str,
            "shape": tensor.shape,
            "strides": tuple(stride * size for stride in tensor.strides),
        }


def export(tensor: Tensor, max_version: tuple[int, int] | None, copied: bool = False) -> Any:
    """A capsule for memory that `tensor` keeps alive.

    A deleter written in Python could not run safely while an exception is pending, or at exit. So NumPy, which reads
    no element for this, makes the capsule with its deleter in C, and the true device and type are filled in after.
    """
    capsule = _request(np.asarray(_Disguise(tensor)), max_version)
    described, versioned = _open(capsule)
    described.data, described.device, described.dtype = (
        tensor.address,
        tensor.descriptor.device,
        tensor.descriptor.dtype,
    )
    if copied and versioned is not None:
        versioned.flags |= _IS_COPIED
    return capsule


class HostExport:
    """Offers a host tensor to a framework's `from_dlpack`, which NumPy itself cannot do for bfloat16."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = tensor

    def __dlpack_device__(self) -> tuple[int, int]:
        return abi.MEDVOX_MEMORY_HOST, 0

    def __dlpack__(self, *, max_version: tuple[int, int] | None = None, **_: object) -> Any:
        return export(self._tensor, max_version)
