"""Bytes from plain or gzipped files, straight into arrays."""

from __future__ import annotations

import importlib
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ._volume import Refused

# ISA-L inflates scans two to four times as fast as zlib, and has the same interface. It lacks wheels for some machines.
gzip, zlib = map(importlib.import_module, ("isal.igzip", "isal.isal_zlib") if find_spec("isal") else ("gzip", "zlib"))

CHUNK = 1 << 20


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, inflated if it is gzipped, whatever its name says."""
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"\x1f\x8b":
            yield file
            return
        with gzip.open(file) as inflated:
            yield inflated


def cut_short(found: int, wanted: int) -> Refused:
    return Refused(f"it is cut short: it holds {found} of the {wanted} bytes of its voxels")


def read_array(stream: Any, shape: Sequence[int], dtype: np.dtype[Any]) -> NDArray[Any]:
    """The next voxels, as a Fortran-order array."""
    data = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
    done = 0
    while done < len(data):
        if not (count := stream.readinto(data.data[done : done + CHUNK])):
            raise cut_short(done, len(data))
        done += count
    stream.read(1)  # Only a read past the end makes gzip test its checksum.
    return data.view(dtype).reshape(shape, order="F")
