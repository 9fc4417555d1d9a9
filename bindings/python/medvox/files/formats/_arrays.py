"""NumPy's .npy and .npz."""

from __future__ import annotations

import math
import zipfile
from pathlib import Path
from typing import IO

from numpy.lib import format as npy

from ._streams import check_end, cut_short
from ._volume import Refused, Volume, channels_first, checked_count, unplaced


def _read(path: Path, stream: IO[bytes], size: int, max_voxels: int) -> Volume:
    """Axes stay in the array's order. Of four, the first is for channels, as in the array functions."""
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    checked_count(shape, max_voxels)
    if dtype.kind not in "biuf":
        raise Refused(f"it holds {dtype}, but voxels must be real numbers")
    if size - stream.tell() < (wanted := math.prod(shape) * dtype.itemsize):
        raise cut_short(wanted)
    stream.seek(0)
    array = npy.read_array(stream, allow_pickle=False)
    check_end(stream, wanted)
    while array.ndim > 3 and array.shape[-1] == 1:
        array = array[..., 0]
    spatial = range(array.ndim)[-3:]
    return unplaced(path, channels_first(array, spatial), len(spatial))


def read_npy(path: Path, max_voxels: int) -> Volume:
    with path.open("rb") as file:
        return _read(path, file, path.stat().st_size, max_voxels)


def read_npz(path: Path, max_voxels: int) -> Volume:
    with zipfile.ZipFile(path) as archive:
        if len(members := archive.infolist()) != 1:
            names = ", ".join(member.filename.removesuffix(".npy") for member in members)
            raise Refused(f"it holds {len(members)} arrays ({names}), and nothing says which is meant: save one alone")
        with archive.open(members[0]) as stream:
            return _read(path, stream, members[0].file_size, max_voxels)
