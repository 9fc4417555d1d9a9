"""Reads one file, or one DICOM series, as an image or as labels."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._drawn import as_image
from ._formats import blaming, format_of
from ._labels import as_labels
from ._segments import flattened
from ._volume import MAX_VOXELS, PathLike, Refused, Volume

_SHEAR = 1e-4  # the cosine between two axes, above which rounding cannot be the cause


class Scan(NamedTuple):
    """A file's voxels in its own axis order (x, y, z), with a channel axis in front if it has several."""

    array: NDArray[Any]
    #: In mm; None if the file gives none.
    spacing: tuple[float, ...] | None
    #: From indices to RAS in mm; None if the file gives no position.
    affine: NDArray[np.float64] | None
    warnings: tuple[str, ...]


def _usable(voxels: NDArray[Any]) -> NDArray[Any]:
    if voxels.dtype.kind not in "biuf" or voxels.itemsize > 8:
        raise Refused(f"it holds {voxels.dtype}, but voxels must be real numbers of up to 64 bits")
    if not voxels.dtype.isnative:
        voxels = voxels.byteswap(inplace=voxels.flags.writeable).view(voxels.dtype.newbyteorder())
    return voxels


def _as_stored(path: Path, max_voxels: int) -> Volume:
    if not path.is_dir() and path.stat().st_size == 0:
        raise Refused("it is empty")
    kind = format_of(path)
    volume = kind.read(path, max_voxels)
    volume = replace(volume, voxels=_usable(volume.voxels), family=kind.family)
    directions = volume.affine[:3, :3] / np.linalg.norm(volume.affine[:3, :3], axis=0)
    if (shear := np.abs(directions.T @ directions - np.eye(3)).max()) > _SHEAR:
        field = {"NIfTI": "sform", "DICOM": "tilted stack"}.get(kind.family, "direction matrix")
        return volume.warned(
            f"its {field} has a shear of {shear:.2g}; the {field}'s step lengths are used, as if at right angles"
        )
    return volume


def read_image(path: Path, max_voxels: int, in_colour: bool = False) -> Volume:
    with blaming(path):
        return as_image(_as_stored(path, max_voxels), in_colour)


def read_labels(path: Path, max_voxels: int, argmax: bool = False) -> Volume:
    """One channel of whole numbers, or layers with their segments."""
    with blaming(path):
        return as_labels(_as_stored(path, max_voxels), argmax)


def read(path: PathLike, *, labels: bool = False, max_voxels: int = MAX_VOXELS) -> Scan:
    """Reads one file, or the folder of a DICOM series, as the runs do.

    With `labels`, it must be a label map, and its values become integers.
    """
    volume = flattened(read_labels(Path(path), max_voxels)) if labels else read_image(Path(path), max_voxels)
    voxels, spacing = volume.squeezed(2 if volume.rank == 2 else None)
    return Scan(
        voxels[0] if len(voxels) == 1 else voxels,
        spacing if volume.spaced else None,
        volume.affine if volume.placed else None,
        volume.warnings,
    )
