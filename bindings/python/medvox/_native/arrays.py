"""Arrays as borrowed C tensors: element types, strides, and the descriptor."""

from __future__ import annotations

import ctypes
import importlib
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from .._errors import ArgumentError
from . import abi

# By name: DLPack's type code and the number of bits.
TYPES = {
    "bool": (abi.MEDVOX_TYPE_BOOL, 8),
    **{f"int{bits}": (abi.MEDVOX_TYPE_INT, bits) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (abi.MEDVOX_TYPE_UINT, bits) for bits in (8, 16, 32, 64)},
    **{f"float{bits}": (abi.MEDVOX_TYPE_FLOAT, bits) for bits in (16, 32, 64)},
    "bfloat16": (abi.MEDVOX_TYPE_BFLOAT, 16),
}
_C_TYPES = {name: abi.medvox_dtype(code, bits, 1) for name, (code, bits) in TYPES.items()}
_HOST = abi.medvox_memory(abi.MEDVOX_MEMORY_HOST, 0)
# `dtype.name` takes microseconds, so the usual types are looked up.
_NATIVE_NAMES = {np.dtype(name): name for name in TYPES if name != "bfloat16"}

DEFAULT_STREAM = 0

Kind = Literal["numpy", "torch", "cupy", "other"]


def unsupported_type(name: str, dtype: object) -> ArgumentError:
    return ArgumentError(f"{name} has the unsupported type {dtype}", "type")


def type_name(name: str, dtype: np.dtype[Any]) -> str:
    found = _NATIVE_NAMES.get(dtype) or dtype.name
    if found not in TYPES:
        raise unsupported_type(name, dtype)
    return found


def item_size(dtype: str) -> int:
    return TYPES[dtype][1] // 8


def numpy_type(dtype: str) -> np.dtype[Any]:
    if dtype == "bfloat16":
        try:
            importlib.import_module("ml_dtypes")
        except ImportError:
            raise ArgumentError("NumPy can hold bfloat16 only with the package ml_dtypes", "type") from None
    return np.dtype(dtype)


def dense_strides(shape: Sequence[int], order: Sequence[int] | None = None) -> tuple[int, ...]:
    """Strides in elements, without gaps. `order` lists the axes from slowest to fastest; C order by default."""
    strides, step = [0] * len(shape), 1
    for axis in reversed(range(len(shape)) if order is None else order):
        strides[axis] = step
        step *= max(shape[axis], 1)
    return tuple(strides)


def element_strides(name: str, shape: Sequence[int], byte_strides: Sequence[int], size: int) -> tuple[int, ...]:
    if 0 not in shape and any(stride % size and length > 1 for length, stride in zip(shape, byte_strides, strict=True)):
        raise ArgumentError(f"{name} has the strides {tuple(byte_strides)}, which split its elements", "layout")
    return tuple(stride // size for stride in byte_strides)


class Tensor:
    """An array on loan to the library. Pass it wherever C takes a `medvox_tensor *`.

    `dtype` is a name such as "float32", "bool" or "bfloat16". `strides` count elements. `gpu` is None in host memory.
    """

    kind: Kind = "other"
    # The stream on which the array's owner has queued, and will queue, its own work on it. None: nothing is queued.
    stream: int | None = None
    # The owner cannot be told about queued work, so that work has to end before the loan does.
    must_wait = False
    # Whatever else keeps the memory alive.
    loan: object = None

    def __init__(
        self, array: Any, address: int, gpu: int | None, dtype: str, shape: Sequence[int], strides: Sequence[int]
    ) -> None:
        self.array, self.address, self.gpu, self.dtype = array, address, gpu, dtype
        self.source = array  # what the caller gave, even if that had to be converted
        self.shape, self.strides = tuple(shape), tuple(strides)
        lengths = ctypes.c_int64 * len(shape)
        memory = _HOST if gpu is None else abi.medvox_memory(abi.MEDVOX_MEMORY_CUDA, gpu)
        self.descriptor = abi.medvox_tensor(
            address, memory, len(shape), _C_TYPES[dtype], lengths(*shape), lengths(*strides)
        )
        self._as_parameter_ = ctypes.byref(self.descriptor)

    @property
    def order(self) -> tuple[int, ...]:
        """The axes from slowest to fastest in memory."""
        steps = [abs(stride) if length > 1 else 0 for length, stride in zip(self.shape, self.strides, strict=True)]
        return tuple(sorted(range(len(steps)), key=lambda axis: (steps[axis] > 0, -steps[axis])))

    @property
    def flipped(self) -> bool:
        """Whether the elements run backwards in memory along some axis."""
        return self.span()[0] > 0

    def span(self) -> tuple[int, int]:
        """The bytes from the lowest element up to the one at index 0, and up to the end of the highest."""
        if 0 in self.shape:
            return 0, 0
        size = item_size(self.dtype)
        reaches = [(length - 1) * stride * size for length, stride in zip(self.shape, self.strides, strict=True)]
        return -sum(reach for reach in reaches if reach < 0), sum(map(abs, reaches)) + size
