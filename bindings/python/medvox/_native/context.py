"""One C context for each choice of device and thread count, kept for the life of the process."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._errors import ArgumentError, Error
from . import abi
from .convert import integer, options
from .library import Handle, checked, lib

_contexts: dict[tuple[int, int, int], Handle] = {}


def parse_device(device: object) -> tuple[int, int | None]:
    """The C device choice, and the GPU's number if it is given. A `torch.device` is read by its name."""
    if device is None:
        return abi.MEDVOX_DEVICE_AUTO, None
    match = re.fullmatch(r"cpu|(cuda)(?::([0-9]{1,6}))?", str(device))
    if not match:
        raise ArgumentError(f"device is {device!r}, but must be None, 'cpu', 'cuda' or 'cuda:N'")
    return abi.MEDVOX_DEVICE_CUDA if match[1] else abi.MEDVOX_DEVICE_CPU, int(match[2]) if match[2] else None


def context(choice: int, number: int, threads: int | None) -> Handle:
    key = choice, number, 0 if threads is None else integer("threads", threads, least=0)
    if key not in _contexts:
        made = Handle("context")
        wanted = options(abi.medvox_context_options, device=choice, device_id=number, threads=key[2])
        checked("medvox_context_new", wanted, made.pointer)
        _contexts.setdefault(key, made)
    return _contexts[key]


def _usable_gpus() -> Iterator[int]:
    """The count may include a GPU for which the library has no kernels. A context for that one is refused."""
    for number in range(lib.medvox_gpu_count()):
        try:
            context(abi.MEDVOX_DEVICE_CUDA, number, None)
        except Error:
            continue
        yield number


def default_gpu() -> int:
    """The GPU that a plain "cuda" means. If none is usable it is 0, whose use then gives the reason."""
    return next(_usable_gpus(), 0)


def devices() -> list[str]:
    """The values that `device=` can take here: "cpu", then "cuda:N" for each GPU that can run the kernels."""
    return ["cpu", *(f"cuda:{number}" for number in _usable_gpus())]


def device_bytes() -> int:
    """The bytes of device memory that the library holds now, as scratch for later calls."""
    return sum(lib.medvox_context_device_bytes(held) for held in list(_contexts.values()))


def release_memory() -> None:
    """Gives back the device memory that no running call uses."""
    for held in list(_contexts.values()):
        checked("medvox_context_release_memory", held)
