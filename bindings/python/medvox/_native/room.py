"""Sharing a GPU's memory with the frameworks in the process, each of which keeps a cache of its own."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TypeVar

from .._errors import OutOfMemoryError
from .context import release_memory

T = TypeVar("T")


def with_room(gpu: int, attempt: Callable[[], T]) -> T:
    """`attempt()`, and if memory runs out, once more after every cache has been freed."""
    try:
        return attempt()
    except OutOfMemoryError:
        _free_caches(gpu)
    return attempt()


def _free_caches(gpu: int) -> None:
    release_memory()
    if (torch := sys.modules.get("torch")) is not None:
        torch.cuda.empty_cache()  # of every GPU; it does nothing if torch has used none
    if (cupy := sys.modules.get("cupy")) is not None:
        with cupy.cuda.Device(gpu):
            cupy.get_default_memory_pool().free_all_blocks()
