"""A plain array in GPU memory, for callers without a GPU framework."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._errors import ArgumentError
from . import abi, cuda, dlpack, interrupt
from .arrays import DEFAULT_STREAM, TYPES, Tensor, dense_strides, item_size, numpy_type, type_name, unsupported_type
from .borrow import borrow
from .context import context, default_gpu, parse_device
from .convert import int64s, integer, listed
from .room import with_room


def _gpu(device: object) -> int:
    choice, number = parse_device(device)
    if choice != "cuda":
        raise ArgumentError(f"device is {device!r}, but must be 'cuda' or 'cuda:N'", "device")
    return default_gpu() if number is None else number


class DeviceArray:
    """An array in GPU memory. Make one with `from_host` or `empty`.

    Its work is queued on the default stream. torch, CuPy and JAX can take it without a copy, through DLPack or
    `__cuda_array_interface__`, unless it has a negative stride: DLPack then gives a copy, and the interface calls it
    read-only. Its memory is the caller's, so `device_bytes` does not count it.
    """

    _tensor: Tensor

    def __init__(self) -> None:
        raise TypeError("make a DeviceArray with DeviceArray.from_host or DeviceArray.empty")

    @classmethod
    def from_host(cls, array: Any, device: object = "cuda") -> DeviceArray:
        """A copy of a host array with the same strides, and so with any gaps between its elements."""
        host = borrow("array", array)
        if host.gpu is not None:
            raise ArgumentError(f"array is on cuda:{host.gpu}, but must be in host memory", "device")
        return _upload(_gpu(device), host.dtype, host.shape, host.strides, host.address - host.span()[0])

    @classmethod
    def empty(cls, shape: int | Sequence[int], dtype: DTypeLike, device: object = "cuda") -> DeviceArray:
        """A C-order array whose values are not set, to pass as `out=`."""
        lengths = [integer("shape", length, least=0) for length in listed(shape)]
        try:
            name = dtype if isinstance(dtype, str) and dtype in TYPES else type_name("dtype", np.dtype(dtype))
        except TypeError:
            raise unsupported_type("dtype", dtype) from None
        return allocate(_gpu(device), name, lengths, dense_strides(lengths))

    def to_host(self) -> NDArray[Any]:
        """A NumPy copy with the same strides. It waits for the default stream."""
        return self._host_view(numpy_type(self._tensor.dtype))

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._tensor.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis in bytes, as in NumPy."""
        return tuple(stride * item_size(self._tensor.dtype) for stride in self._tensor.strides)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The element type. For bfloat16, NumPy needs the package ml_dtypes."""
        return numpy_type(self._tensor.dtype)

    @property
    def device(self) -> str:
        """The GPU, such as "cuda:0"."""
        return f"cuda:{self._tensor.gpu}"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array without axes has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self._tensor.dtype}, device={self.device!r})"

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a DeviceArray is in GPU memory: call to_host() for a NumPy copy")

    def __reduce__(self) -> tuple[Any, ...]:
        tensor = self._tensor
        return _unpickle, (tensor.gpu, tensor.dtype, tensor.shape, tensor.strides, self._download())

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        tensor = _without_idle_signs(self._tensor)
        if tensor.dtype == "bfloat16":
            raise AttributeError("__cuda_array_interface__ has no name for bfloat16: use DLPack")
        strides = tuple(stride * item_size(tensor.dtype) for stride in tensor.strides)
        return {
            "version": 3,
            "shape": tensor.shape,
            "typestr": self.dtype.str,
            # torch, which a negative stride would abort, refuses a read-only array. CuPy takes both.
            "data": (tensor.address, tensor.flipped),
            "strides": None if tensor.strides == dense_strides(tensor.shape) else strides,
            "stream": cuda.LEGACY_STREAM,
        }

    def __dlpack_device__(self) -> tuple[int, int]:
        return abi.MEDVOX_MEMORY_CUDA, self._tensor.descriptor.device.device_id

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        tensor, own = self._tensor, self.__dlpack_device__()
        if dl_device is not None and tuple(dl_device) != own:
            if dl_device[0] != abi.MEDVOX_MEMORY_HOST or copy is False:
                raise BufferError(f"a DeviceArray on {self.device} cannot be exported to the device {dl_device}")
            return dlpack.export(self._host_copy(), max_version, copied=True)
        if stream is not None and (stream == 0 or stream < -1):
            raise ArgumentError(f"stream is {stream}, but DLPack allows only None, -1 and handles above 0")
        # A negative stride aborts torch, and nothing tells one consumer from another.
        if tensor.flipped:
            can_be_told = max_version is not None and max_version[0] >= 1
            if copy is False or not (copy or can_be_told):
                raise BufferError("a DeviceArray with a negative stride is exported only as a copy: pass copy=True")
            tensor, copy = self._c_order_copy(), True
        elif copy:
            tensor = _upload(own[1], tensor.dtype, tensor.shape, tensor.strides, tensor.address)._tensor
        if stream is not None and stream != -1:
            cuda.follow(own[1], cuda.from_protocol(stream), DEFAULT_STREAM)
        return dlpack.export(_without_idle_signs(tensor), max_version, copied=bool(copy))

    def _c_order_copy(self) -> Tensor:
        """Padding by nothing is the library's strided copy."""
        own, gpu = self._tensor, self.__dlpack_device__()[1]
        copy = allocate(gpu, own.dtype, own.shape, dense_strides(own.shape))._tensor
        arguments = context("auto", 0), own, int64s("widths", [0] * self.ndim), None, copy
        try:
            with_room(gpu, lambda: interrupt.run("medvox_pad", arguments, DEFAULT_STREAM))
        except ArgumentError as error:
            raise BufferError(f"a DeviceArray with a negative stride cannot be copied for export: {error}") from error
        return copy

    def _host_copy(self) -> Tensor:
        """It has no negative stride."""
        dtype = self._tensor.dtype
        bits = self._host_view(np.dtype(f"u{item_size(dtype)}"))
        if min(bits.strides, default=0) < 0:
            bits = bits.copy()
        return Tensor(bits, bits.ctypes.data, None, dtype, bits.shape, [step // bits.itemsize for step in bits.strides])

    def _download(self) -> NDArray[np.uint8]:
        first, size = self._tensor.span()
        memory = np.empty(size, np.uint8)
        cuda.copy(memory.ctypes.data, self._tensor.address - first, size)
        return memory

    def _host_view(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        if not math.prod(self.shape):
            return np.empty(self.shape, dtype)
        return np.ndarray(self.shape, dtype, self._download(), self._tensor.span()[0], self.strides)


def _without_idle_signs(tensor: Tensor) -> Tensor:
    """The same elements. A negative stride that is never taken, as along an axis of length 1, loses its sign."""
    if tensor.flipped or min(tensor.strides, default=0) >= 0:
        return tensor
    return Tensor(tensor.array, tensor.address, tensor.gpu, tensor.dtype, tensor.shape, [*map(abs, tensor.strides)])


def allocate(gpu: int, dtype: str, shape: Sequence[int], strides: Sequence[int]) -> DeviceArray:
    first, size = Tensor(None, 0, gpu, dtype, shape, strides).span()
    memory = cuda.Allocation(gpu, integer("the array's size in bytes", size))
    array = object.__new__(DeviceArray)
    # The tensor holds the memory and not the array: a cycle would keep the memory until the next collection.
    array._tensor = Tensor(memory, memory.address + first, gpu, dtype, shape, strides)
    return array


def lend(array: DeviceArray) -> Tensor:
    own = array._tensor
    tensor = Tensor(array, own.address, own.gpu, own.dtype, own.shape, own.strides)
    tensor.stream = DEFAULT_STREAM
    return tensor


def _upload(gpu: int, dtype: str, shape: Sequence[int], strides: Sequence[int], lowest: int) -> DeviceArray:
    array = allocate(gpu, dtype, shape, strides)
    first, size = array._tensor.span()
    cuda.copy(array._tensor.address - first, lowest, size)
    return array


def _unpickle(
    gpu: int, dtype: str, shape: Sequence[int], strides: Sequence[int], memory: NDArray[np.uint8]
) -> DeviceArray:
    return _upload(gpu, dtype, shape, strides, memory.ctypes.data)
