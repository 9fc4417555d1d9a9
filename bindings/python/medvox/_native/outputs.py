"""New arrays for results, of an input's kind and on its device."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._errors import ArgumentError, OutOfMemoryError
from . import device_array
from .arrays import Tensor, dense_strides, item_size, numpy_type, unsupported_type
from .borrow import borrow
from .dlpack import HostExport
from .room import with_room

# JAX adopts host memory without a copy only at this alignment.
_ALIGNMENT = 64


def empty(like: Tensor, shape: Sequence[int], dtype: str, order: Sequence[int] | None) -> Tensor:
    """`like`'s framework allocates where medvox knows how to ask it. Otherwise `adopt` hands the memory over."""
    size = math.prod(max(length, 1) for length in shape) * item_size(dtype)
    if size > sys.maxsize - _ALIGNMENT:
        raise ArgumentError(f"a result of shape {tuple(shape)} overflows", "overflow")

    def attempt() -> Tensor:
        try:
            return _allocate(like, tuple(shape), dtype, order)
        except (MemoryError, RuntimeError) as error:  # torch reports a failed allocation as a RuntimeError
            if isinstance(error, OutOfMemoryError) or not (isinstance(error, MemoryError) or "memory" in str(error)):
                raise
            raise OutOfMemoryError(f"there is no room for a result of {size} bytes: {error}") from error

    # A DeviceArray makes room by itself.
    return with_room(like.gpu, attempt) if like.gpu is not None and like.kind in ("torch", "cupy") else attempt()


def _allocate(like: Tensor, shape: tuple[int, ...], dtype: str, order: Sequence[int] | None) -> Tensor:
    if like.kind == "torch":
        torch = sys.modules["torch"]
        if not hasattr(torch, dtype):
            raise unsupported_type("the result, in this version of torch,", dtype)
        device = "cpu" if like.gpu is None else f"cuda:{like.gpu}"
        array = torch.empty_strided(shape, dense_strides(shape, order), dtype=getattr(torch, dtype), device=device)
        return borrow("out", array)
    if like.kind == "cupy":
        with like.array.device:
            return borrow("out", _permuted(sys.modules["cupy"], shape, dtype, order))
    adopted = _from_dlpack(like) is not None
    if like.gpu is not None:
        # Not every framework can adopt another order.
        strides = dense_strides(shape, None if adopted else order)
        return device_array.lend(device_array.allocate(like.gpu, dtype, shape, strides))
    if not adopted:
        return borrow("out", _permuted(np, shape, dtype, order))
    memory = np.empty(math.prod(shape) * item_size(dtype) + _ALIGNMENT, np.uint8)
    address = memory.ctypes.data
    return Tensor(memory, address + -address % _ALIGNMENT, None, dtype, shape, dense_strides(shape))


def _permuted(module: Any, shape: tuple[int, ...], dtype: str, order: Sequence[int] | None) -> Any:
    if order is None or list(order) == sorted(order):
        return module.empty(shape, numpy_type(dtype))
    array = module.empty([shape[axis] for axis in order], numpy_type(dtype))
    return array.transpose([list(order).index(axis) for axis in range(len(shape))])


def _from_dlpack(like: Tensor) -> Any:
    """How a library that follows the array API standard, such as JAX, takes over memory. None for any other."""
    if like.kind != "other" or not hasattr(like.array, "__array_namespace__"):
        return None
    return getattr(like.array.__array_namespace__(), "from_dlpack", None)


def adopt(like: Tensor, output: Tensor) -> Any:
    """The array to return for a filled output of `empty`."""
    from_dlpack = _from_dlpack(like)
    if from_dlpack is None:
        return output.array
    return from_dlpack(HostExport(output) if output.gpu is None else output.array)
