"""Reads single-file NIfTI-1 and NIfTI-2 with NumPy alone: the voxels and their spacing, but no orientation."""

import gzip
import io
import math
import struct
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .results import Array

DATA_TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8"}
# By sizeof_hdr, the offset and format of datatype, dim, pixdim, and vox_offset with scl_slope and scl_inter.
FIELDS = {
    348: ((70, "h"), (40, "8h"), (76, "8f"), (108, "3f")),
    540: ((12, "h"), (16, "8q"), (104, "8d"), (168, "q2d")),
}


class Header(NamedTuple):
    path: Path
    shape: tuple[int, ...]  # (z, y, x)
    spacing: tuple[float, ...]
    dtype: str
    offset: int
    slope: float
    intercept: float


def _opened(path: Path) -> io.BufferedIOBase:
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")


def read_header(path: Path) -> Header:
    with _opened(path) as file:
        block = file.read(max(FIELDS)).ljust(max(FIELDS), b"\0")
    for order in "<>":
        if fields := FIELDS.get(struct.unpack_from(f"{order}i", block)[0]):
            break
    else:
        raise ValueError("it is not a NIfTI file")
    (code,), dim, pixdim, (offset, slope, intercept) = (struct.unpack_from(order + f, block, at) for at, f in fields)
    if dim[0] < 3 or min(dim[1:4]) < 2:
        raise ValueError("it is not a 3D volume")
    if code not in DATA_TYPES:
        raise ValueError(f"its data type, {code}, is not a real number")
    spacing = tuple(abs(step) if 0 < abs(step) < math.inf else 1.0 for step in pixdim[3:0:-1])
    if not (slope and math.isfinite(slope)):
        slope, intercept = 1.0, 0.0
    intercept = intercept if math.isfinite(intercept) else 0.0
    return Header(path, dim[3:0:-1], spacing, order + DATA_TYPES[code], int(offset), slope, intercept)


def read_voxels(header: Header) -> Array:
    """In C order. Of a file with more than three axes, the first volume."""
    dtype = np.dtype(header.dtype)
    size = math.prod(header.shape) * dtype.itemsize
    with _opened(header.path) as file:
        file.seek(header.offset)
        content = file.read(size)
    if len(content) < size:
        raise ValueError("it is cut short")
    voxels = np.frombuffer(content, dtype).reshape(header.shape).astype(dtype.newbyteorder("="))
    if (header.slope, header.intercept) == (1, 0):
        return voxels
    return np.asarray(voxels * header.slope + header.intercept, np.float32)
