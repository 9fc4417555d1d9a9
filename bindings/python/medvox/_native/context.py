"""One C context for each choice of device, thread count and scratch cap, kept for the life of the process."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._errors import ArgumentError, Error
from . import options
from .convert import integer
from .library import Handle, checked, lib

_contexts: dict[tuple[str, int, int, int], Handle] = {}


def parse_device(device: object) -> tuple[str, int | None]:
    """ "auto", "cpu" or "cuda", and the GPU's number if it is given. A `torch.device` is read by its name."""
    if device is None:
        return "auto", None
    match = re.fullmatch(r"cpu|(cuda)(?::([0-9]{1,6}))?", str(device))
    if not match:
        raise ArgumentError(f"device is {device!r}, but must be None, 'cpu', 'cuda' or 'cuda:N'")
    return "cuda" if match[1] else "cpu", int(match[2]) if match[2] else None


def context(choice: str, number: int, threads: int | None = None, max_device_bytes: int | None = None) -> Handle:
    count = 0 if threads is None else integer("threads", threads, least=0)
    cap = 0 if max_device_bytes is None else integer("max_device_bytes", max_device_bytes, least=0)
    key = choice, number, count, cap
    if key not in _contexts:
        made = Handle("context")
        wanted = options.CONTEXT_OPTIONS.pack(device=choice, device_id=number, threads=count, max_device_bytes=cap)
        checked("medvox_context_new", wanted, made.pointer)
        _contexts.setdefault(key, made)
    return _contexts[key]


def _usable_gpus() -> Iterator[int]:
    """The count may include a GPU for which the library has no kernels. A context for that one is refused."""
    for number in range(lib.medvox_gpu_count()):
        try:
            context("cuda", number)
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
