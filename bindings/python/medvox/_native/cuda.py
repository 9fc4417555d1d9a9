"""Device memory and streams, through the library's own calls. A stream is its handle as an integer."""

from __future__ import annotations

import ctypes
import weakref

from .._errors import ArgumentError
from . import abi
from .arrays import DEFAULT_STREAM
from .convert import integer, options
from .library import checked, lib
from .room import with_room

# DLPack and the CUDA array interface forbid 0, and write the legacy default stream as CUDA's other handle for it.
LEGACY_STREAM = 1


class Allocation:
    """Device memory, freed with the last reference to it."""

    def __init__(self, gpu: int, size: int) -> None:
        address = ctypes.c_void_p()
        # At exit the driver frees everything, and may already be shutting down.
        weakref.finalize(self, lib.medvox_device_free, address, None).atexit = False
        with_room(gpu, lambda: checked("medvox_device_alloc", gpu, size, address))
        self.address = address.value or 0


def copy(to: int, source: int, size: int) -> None:
    """Copies on the default stream, and waits for it unless both ends are on the GPU."""
    checked("medvox_device_copy", to, source, size, None)


def holder(name: str, address: int) -> int:
    """The number of the GPU whose device or managed memory holds an address."""
    memory = abi.medvox_memory()
    checked("medvox_device_locate", address, memory)
    if memory.device_type != abi.MEDVOX_MEMORY_CUDA:
        raise ArgumentError(f"{name} claims to be on a GPU, but its address {address:#x} is not", "device")
    return int(memory.device_id)


def from_protocol(stream: int) -> int:
    return DEFAULT_STREAM if stream == LEGACY_STREAM else stream


def stream_handle(stream: object) -> int:
    """Of a `torch.cuda.Stream`, a `cupy.cuda.Stream`, or a handle."""
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if isinstance(handle, bool) or not hasattr(handle, "__index__"):
        raise ArgumentError(f"stream is {stream!r}, but must be a CUDA stream's handle, or a stream of torch or CuPy")
    return from_protocol(integer("stream", handle, 0, 2**64 - 1))


def follow(gpu: int, stream: int, earlier: int) -> None:
    """Makes later work on `stream` wait for what is queued on `earlier` now. The host does not wait."""
    if stream != earlier:
        checked("medvox_device_order_streams", gpu, earlier, stream)


def synchronize(gpu: int, stream: int) -> None:
    checked("medvox_device_synchronize", gpu, options(abi.medvox_call, stream=stream))
