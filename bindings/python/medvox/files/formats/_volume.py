"""What every reader returns: voxels and where they lie."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._errors import Error

PathLike = str | os.PathLike[str]
Affine = NDArray[np.float64]

MAX_VOXELS = 2**31
LPS_TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


class FileError(Error):
    """A file cannot be read or written, or does not fit its partner. The message names it."""

    def __init__(self, message: str, status: str = "file") -> None:
        super().__init__(message, status)


class Refused(Exception):
    """Why a file cannot be used, for the caller to put its name in front."""


class Segment(NamedTuple):
    """One structure that a file lists: the voxels of one layer that hold one value."""

    label: int
    name: str
    layer: int
    value: int


@dataclass(frozen=True, eq=False)
class Volume:
    path: Path
    #: (channel, i, j, k), as a view of what was read. A 2D file has one slice.
    voxels: NDArray[Any]
    #: From indices to RAS in mm. Its columns have the lengths in `spacing`, but for rounding.
    affine: Affine
    spacing: tuple[float, ...]
    #: The number of spatial axes that the file stores.
    rank: int = 3
    #: Whether the file gives an origin and directions, and whether it gives a spacing.
    placed: bool = True
    spaced: bool = True
    #: The gap between values that the file's scaled integers can hold, else 0.
    quantum: float = 0.0
    #: The structures that the file lists. With any, the channels are layers, each a label map.
    segments: tuple[Segment, ...] = ()
    #: Whether the channels are grey, or red, green and blue, and perhaps alpha, by the file's own word.
    colours: bool = False
    #: Whether the format may leave out the empty voxels around its segments, as Slicer and DICOM-SEG do.
    cropped: bool = False
    #: Whether it was read as labels, so that 0 is background and may be added around it.
    is_labels: bool = False
    #: Whether its compression changes values, as JPEG's does.
    lossy: bool = False
    #: The family of its format, such as "NIfTI", "picture" or "array".
    family: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.voxels.shape[1:])

    @property
    def flat_axis(self) -> int | None:
        """The axis to drop from a file of one slice."""
        return next((axis for axis in (2, 1, 0) if self.shape[axis] == 1), None)

    def squeezed(self, axis: int | None) -> tuple[NDArray[Any], tuple[float, ...]]:
        """The voxels and spacing without one spatial axis of length 1."""
        if axis is None:
            return self.voxels, self.spacing
        return self.voxels.squeeze(axis + 1), self.spacing[:axis] + self.spacing[axis + 1 :]

    def warned(self, *messages: str) -> Volume:
        return replace(self, warnings=(*self.warnings, *(f"{self.path}: {message}" for message in messages)))


def figures(values: Iterable[float], between: str = " x ") -> str:
    return between.join(str(value) if isinstance(value, int) else f"{value + 0.0:.6g}" for value in values)


def integer_type(least: int, most: int) -> np.dtype[Any]:
    for kind in np.uint8, np.int16, np.uint16, np.int32, np.int64:
        if np.iinfo(kind).min <= least and most <= np.iinfo(kind).max:
            return np.dtype(kind)
    raise Refused(f"it holds values from {least:g} to {most:g}, which cannot be labels")


def checked_count(shape: Iterable[Any], max_voxels: int) -> int:
    """The number of voxels that a header claims, if it is allowed."""
    lengths = [int(length) for length in shape]
    if not lengths or min(lengths) < 1:
        raise Refused(f"its header gives the shape {figures(lengths)}, which holds no voxels")
    if (count := math.prod(lengths)) > max_voxels:
        raise Refused(
            f"its header claims {figures(lengths)} = {count} voxels, more than the limit of {max_voxels} "
            "(raise it with --max-voxels)"
        )
    return count


def channels_first(array: NDArray[Any], spatial: Sequence[int]) -> NDArray[Any]:
    """A view as (channel, i, j, k), given which axes are spatial."""
    others = [axis for axis in range(array.ndim) if axis not in spatial]
    if len(spatial) < 2 or sum(array.shape[axis] > 1 for axis in others) > 1:
        raise Refused(f"it has the shape {figures(array.shape)}, but needs 2 or 3 spatial axes and at most one more")
    lengths = [array.shape[axis] for axis in spatial]
    return array.transpose(*others, *spatial).reshape(-1, *lengths, *[1] * (3 - len(spatial)))


def step_lengths(affine: Affine) -> tuple[float, ...]:
    return tuple(np.linalg.norm(affine[:3, :3], axis=0).tolist())


def is_invertible(affine: Affine) -> bool:
    steps = step_lengths(affine)
    return bool(np.isfinite(affine).all() and min(steps) > 0 and abs(np.linalg.det(affine[:3, :3] / steps)) > 1e-3)


def placed_at(path: Path, voxels: NDArray[Any], steps: Affine, origin: Sequence[float], to_ras: Affine) -> Volume:
    """A volume whose 2 or 3 axes advance by the columns of `steps`, in a space of 2 or 3 dimensions."""
    affine, (space, rank) = np.eye(4), steps.shape
    affine[:space, :rank], affine[: len(origin), 3] = steps, origin
    if rank == 2 and np.linalg.norm(normal := np.cross(affine[:3, 0], affine[:3, 1])) > 0:
        affine[:3, 2] = normal / np.linalg.norm(normal)
    if not is_invertible(affine):
        raise Refused(f"its axes have no valid spacing and direction: {affine[:3].tolist()}")
    return Volume(path, voxels, to_ras @ affine, step_lengths(affine), rank)


def unplaced(path: Path, voxels: NDArray[Any], rank: int, spacing: Sequence[float] | None = None) -> Volume:
    """A volume of unknown origin and directions. A spacing that is not finite and above 0 counts as none."""
    steps = [abs(float(step)) for step in (() if spacing is None else spacing)][:rank]
    spaced = len(steps) == rank and all(0 < step < math.inf for step in steps)
    steps = [*steps, 1.0][:3] if spaced else [1.0] * 3
    return Volume(path, voxels, np.diag([*steps, 1.0]), tuple(steps), rank, placed=False, spaced=spaced)
