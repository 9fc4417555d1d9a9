"""FreeSurfer's MGH and MGZ, through nibabel."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from nibabel.freesurfer import mghformat

from ._streams import CHUNK, opened, read_voxels, too_long
from ._volume import Refused, Volume, channels_first, checked_count, placed_at, unplaced

_mgh: Any = mghformat
_MOST_TAG_CHUNKS = 64  # The voxels are followed by tags, such as the commands that made the file.


def read_mgh(path: Path, max_voxels: int) -> Volume:
    with opened(path) as stream:
        if len(block := stream.read(_mgh.header_dtype.itemsize)) < _mgh.header_dtype.itemsize:
            raise Refused("it is cut short within its header")
        (stored,) = np.frombuffer(block, _mgh.header_dtype)
        if stored["version"] != 1:
            raise Refused("it is not an MGH file")
        header = _mgh.MGHHeader(block, check=False)
        shape = tuple(map(int, header.get_data_shape()))
        checked_count(shape, max_voxels)
        array = read_voxels(stream, shape, header.get_data_dtype(), header.get_data_offset())
        if all(stream.read(CHUNK) for _ in range(_MOST_TAG_CHUNKS)):  # reads on to the checksum
            raise too_long(array.nbytes)
    voxels = channels_first(array, range(3))
    if stored["goodRASFlag"] <= 0:
        return unplaced(path, voxels, 3)
    affine = header.get_affine().astype(np.float64)
    volume = placed_at(path, voxels, affine[:3, :3], affine[:3, 3], np.eye(4))
    if np.allclose(volume.spacing, stored["delta"], 1e-4, 0):  # which is free of the rounding of an oblique matrix
        return replace(volume, spacing=tuple(stored["delta"].tolist()))
    return volume
