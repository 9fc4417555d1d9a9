"""MINC 1 and 2, through nibabel. Axes stay in the file's order, which is mostly (z, y, x)."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import nibabel
import numpy as np

from ._units import in_mm
from ._volume import Volume, channels_first, checked_count, placed_at


def read_minc(path: Path, max_voxels: int) -> Volume:
    image: Any = nibabel.load(path)
    checked_count(image.shape, max_voxels)
    # nibabel has no public way to the names and units of the axes.
    file = image.dataobj.minc_file
    spatial = [axis for axis, name in enumerate(file._dim_names) if name.endswith("space")]
    axes = [file._dims[axis] for axis in spatial]
    mm, notes = in_mm(bytes(getattr(axis, "units", b"")).decode("utf-8", "replace") for axis in axes)
    if not all(hasattr(axis, "step") for axis in axes):
        notes.append("an axis states no step, so 1 mm is taken, as MINC does (give it with --spacing)")
    steps = image.affine[:-1, :-1]
    origin = (steps * mm) @ np.linalg.solve(steps, image.affine[:-1, -1])  # each axis has its start in its own unit
    voxels = channels_first(np.asarray(image.dataobj), spatial)
    return placed_at(path, voxels, steps * mm, origin, np.eye(4)).warned(*notes)
