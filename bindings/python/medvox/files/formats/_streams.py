"""Voxels that lie end to end in a plain or inflated stream, and the proof that the stream ends with them."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

import nibabel
import numpy as np
from numpy.typing import NDArray

from ._volume import Refused

# ISA-L inflates scans two to four times as fast as zlib, and has the same interface. It lacks wheels for some machines.
gzip, zlib = map(importlib.import_module, ("isal.igzip", "isal.isal_zlib") if find_spec("isal") else ("gzip", "zlib"))

CHUNK = 1 << 20
_MOST_PADDING = 512  # Some programs fill a file's last block.

_proxy: Any = nibabel.arrayproxy.ArrayProxy


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, inflated if it is gzipped. Browsers and archivers leave many under the other kind of name."""
    with path.open("rb") as file:
        if file.peek(2)[:2] != b"\x1f\x8b":
            yield file
            return
        with gzip.open(file) as inflated:
            yield inflated


def cut_short(wanted: int) -> Refused:
    return Refused(f"it is cut short: it holds less than the {wanted} bytes of voxels that its header describes")


def too_long(wanted: int) -> Refused:
    return Refused(
        f"it is damaged, or its header is wrong: its data is too long for the {wanted} bytes of voxels that the header "
        "describes"
    )


def most_padding(wanted: int) -> int:
    """Too little to be the result of a wrong type or shape."""
    return min(_MOST_PADDING, wanted // 8)


def check_end(stream: IO[bytes], wanted: int, may_be_padded: bool = False) -> list[str]:
    """Call it after the `wanted` bytes of voxels. It is also what makes a compressed stream test its checksum.

    Zeros can follow because the voxels were read from too early a place, so padding has a warning, which is returned.
    """
    if (surplus := stream.read(_MOST_PADDING + 1)) in (b"", b"\n", b"\r\n"):
        return []
    if not may_be_padded or len(surplus) > most_padding(wanted) or any(surplus):
        raise too_long(wanted)
    return [f"{len(surplus)} bytes of 0 follow its voxels, and are taken as padding"]


def read_into(voxels: NDArray[Any], stream: IO[bytes], offset: int) -> None:
    """Fills a flat array. Asked for all at once, nibabel would hold an inflated scan twice."""
    stored, step = _proxy(stream, (voxels.shape, voxels.dtype, offset), mmap=False), CHUNK // voxels.itemsize
    try:
        for start in range(0, len(voxels), step):
            voxels[start : start + step] = stored[start : start + step]
    except (OSError, ValueError) as error:
        # nibabel reports a short read with one of these two. The stream's own errors have a subclass or a number.
        if type(error) in (OSError, ValueError) and getattr(error, "errno", None) is None:
            raise cut_short(voxels.nbytes) from None
        raise


def read_voxels(stream: IO[bytes], shape: tuple[int, ...], dtype: np.dtype[Any], offset: int) -> NDArray[Any]:
    """An array whose first axis is the fastest."""
    voxels = np.empty(shape, dtype, order="F")
    read_into(voxels.reshape(-1, order="F"), stream, offset)
    return voxels
