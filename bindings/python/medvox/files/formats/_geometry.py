"""Brings the files of a case onto one grid, by views where it can, and refuses those that really differ."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import nibabel
import numpy as np

from ..._errors import ArgumentError
from ..._native import convert
from ._read import blaming, split_name
from ._volume import MAX_VOXELS, Affine, FileError, Volume, checked_count, figures

MISMATCHES = ("fail", "resample", "ignore")

# Two grids are the same within these, in voxels: the difference in a step, and the shift of the best and worst corner.
_STEP, _BEST_CORNER, _WORST_CORNER = 0.002, 0.1, 0.5

_affines: Any = nibabel.affines
_orientations: Any = nibabel.orientations


@dataclass(frozen=True)
class Reading:
    """How a run reads its files and reconciles them."""

    spacing: Any = None
    mismatch: str = "fail"
    argmax: bool = False
    max_voxels: int = MAX_VOXELS
    #: With "ignore", the most voxels by which an axis is stretched or shrunk to fit.
    allowed_shape_difference: int = 0

    def __post_init__(self) -> None:
        convert.choice("mismatch", self.mismatch, dict.fromkeys(MISMATCHES))
        convert.integer("max_voxels", self.max_voxels, least=1)
        convert.integer("allowed_shape_difference", self.allowed_shape_difference, least=0)
        if self.spacing is not None:
            steps = tuple(convert.number("spacing", step) for step in convert.listed(self.spacing))
            if not 1 <= len(steps) <= 3 or not all(0 < step < math.inf for step in steps):
                raise ArgumentError(f"spacing is {steps}, but must be 1 to 3 finite numbers above 0", "spacing")
            object.__setattr__(self, "spacing", steps)


def describe(volume: Volume) -> str:
    text = f"{volume.path} has shape {figures(volume.shape[: volume.rank])}"
    if volume.spaced:
        text += f", spacing {figures(volume.spacing[: volume.rank])} mm"
    if volume.placed:
        text += f", axes {''.join(_orientations.aff2axcodes(volume.affine))}"
        if (tilt := np.degrees(_affines.obliquity(volume.affine).max())) > 0.01:
            text += f" tilted by {tilt:.3g} degrees"
        text += f", origin ({figures(volume.affine[:3, 3].tolist(), ', ')})"
    return text


def turned(volume: Volume, frame: Affine) -> Volume:
    """A view whose axes are permuted and flipped to run as nearly as they can along those of `frame`."""
    turn = _orientations.io_orientation(np.linalg.solve(frame, volume.affine))
    order = np.argsort(turn[:, 0]).tolist()
    flipped = np.flip(volume.voxels, tuple(axis + 1 for axis in range(3) if turn[axis, 1] < 0))
    return replace(
        volume,
        voxels=flipped.transpose(0, *(axis + 1 for axis in order)),
        affine=volume.affine @ _orientations.inv_ornt_aff(turn, volume.shape),
        spacing=tuple(volume.spacing[axis] for axis in order),
    )


def to_ras(volume: Volume) -> Volume:
    return turned(volume, np.eye(4))


def _offset(volume: Volume, anchor: Volume) -> list[int] | None:
    """Where the volume starts among the anchor's voxels, if both lie on one lattice with their axes alike."""
    error = (np.linalg.solve(anchor.affine, volume.affine) - np.eye(4))[:3]
    for axis in range(3):
        if volume.shape[axis] == anchor.shape[axis] == 1:
            error[:, axis] = 0  # The thickness of a lone slice changes nothing,
            if 2 in (volume.rank, anchor.rank):
                error[axis, 3] = 0  # and a 2D file cannot say where its slice lies.
    start = np.rint(error[:, 3])
    corners = np.array([(*corner, 1) for corner in itertools.product(*((0, n - 1) for n in volume.shape))])
    shifts = np.abs(corners @ error.T - start).max(axis=1)
    alike = np.abs(error[:, :3]).max() <= _STEP and shifts.min() <= _BEST_CORNER and shifts.max() < _WORST_CORNER
    return [int(index) for index in start] if alike else None


def _padded(volume: Volume, start: Sequence[int], shape: Sequence[int], max_voxels: int) -> Volume:
    """The volume at `start` in a grid of zeros."""
    if tuple(shape) == volume.shape:
        return volume
    with blaming(volume.path):
        checked_count((len(volume.voxels), *shape), max_voxels)
    voxels = np.zeros_like(volume.voxels, shape=(len(volume.voxels), *shape))
    i, j, k = (slice(first, first + n) for first, n in zip(start, volume.shape, strict=True))
    voxels[:, i, j, k] = volume.voxels
    affine = volume.affine.copy()
    affine[:3, 3] -= affine[:3, :3] @ start
    return replace(volume, voxels=voxels, affine=affine)


def _uncropped(anchor: Volume, volume: Volume, max_voxels: int) -> tuple[Volume, Volume]:
    """Slicer may save only the box around its segments. The zeros that it left out are put back."""
    if (start := _offset(volume, anchor)) is None:
        return anchor, volume
    low, high = np.minimum(start, 0), np.maximum(np.add(start, volume.shape), anchor.shape)
    shape = tuple((high - low).tolist())
    if all(each.segments or each.shape == shape for each in (anchor, volume)):
        return _padded(anchor, (-low).tolist(), shape, max_voxels), _padded(
            volume, (start - low).tolist(), shape, max_voxels
        )
    return anchor, volume


def _resampled(volume: Volume, anchor: Volume) -> Volume:
    """The nearest voxel in the scanner's space, and 0 outside the volume."""
    matrix = np.linalg.solve(volume.affine, anchor.affine)
    voxels = np.zeros((len(volume.voxels), *anchor.shape), volume.voxels.dtype, order="F")
    i, j = np.indices(anchor.shape[:2], sparse=True)
    for k in range(anchor.shape[2]):
        source = [np.floor(a * i + b * j + (c * k + d + 0.5)).astype(np.intp) for a, b, c, d in matrix[:3]]
        inside = np.all([(index >= 0) & (index < n) for index, n in zip(source, volume.shape, strict=True)], axis=0)
        voxels[..., k][:, inside] = volume.voxels[(..., *(index[inside] for index in source))]
    return replace(volume, voxels=voxels)


def _stretched(volume: Volume, anchor: Volume) -> Volume:
    """The nearest voxel, with the two arrays laid edge to edge. A tie goes to the right, the front or the head."""
    sources = []
    for old, new, (_, sense) in zip(
        volume.shape, anchor.shape, _orientations.io_orientation(anchor.affine), strict=True
    ):
        sources.append(((2 * np.arange(new) + 1) * old - int(sense < 0)) // (2 * new))
    i, j, k = np.ix_(*sources)
    return replace(volume, voxels=volume.voxels[:, i, j, k])


def _reads_both_ways(volume: Volume) -> bool:
    """Whether an array saved as (z, y, x) would pass for (x, y, z)."""
    return volume.shape[: volume.rank] == volume.shape[: volume.rank][::-1]


def _fitted(anchor: Volume, stored: Volume, reading: Reading) -> tuple[Volume, Volume]:
    """The anchor, enlarged if it is a cropped segmentation, and the other file's voxels on its grid."""
    volume, placed = stored, anchor.placed and stored.placed
    if placed:
        volume = turned(stored, anchor.affine)
        anchor, volume = _uncropped(anchor, volume, reading.max_voxels)
        alike = _offset(volume, anchor) == [0, 0, 0]
    else:
        if {split_name(each.path)[1] for each in (anchor, stored)} == {"png", "npy"}:  # (x, y) against (row, column)
            volume = replace(stored, voxels=stored.voxels.swapaxes(1, 2))
        elif split_name(stored.path)[1] == "npy" and anchor.spaced and _reads_both_ways(stored):
            volume = stored.warned(f"its axes are taken as those of {anchor.path}, x first; its shape cannot tell")
        steps = zip(anchor.spacing, volume.spacing, anchor.shape, strict=True)
        alike = not volume.spaced or all(n == 1 or math.isclose(a, b, rel_tol=_STEP) for a, b, n in steps)
    if alike and volume.shape == anchor.shape:
        return anchor, volume

    both = f"{describe(stored)}, but {describe(anchor)}"
    if reading.mismatch == "resample" and placed:
        return anchor, _resampled(volume, anchor).warned(f"resampled to the nearest voxels of {anchor.path}")
    if reading.mismatch == "ignore":
        if volume.shape == anchor.shape:
            return anchor, replace(volume, warnings=(*volume.warnings, f"the geometry is ignored: {both}"))
        if np.abs(np.subtract(volume.shape, anchor.shape)).max() <= reading.allowed_shape_difference:
            message = f"the label with shape {volume.shape} was resized to match the image with shape {anchor.shape}"
            return anchor, _stretched(volume, anchor).warned(message)
    raise FileError(f"the geometry differs: {both}", "shape")


def _respaced(volume: Volume, given: tuple[float, ...]) -> Volume:
    steps = list(given * 3 if len(given) == 1 else given)
    if len(steps) == 2:
        if (flat := volume.flat_axis) is None:
            raise FileError(f"--spacing has 2 values, but {describe(volume)}", "spacing")
        steps.insert(flat, volume.spacing[flat])
    if volume.spaced and not np.allclose(steps[: volume.rank], volume.spacing[: volume.rank], _STEP, 0):
        volume = volume.warned(f"--spacing replaces its own spacing of {figures(volume.spacing[: volume.rank])} mm")
    affine = volume.affine * [*np.divide(steps, volume.spacing), 1]
    return replace(volume, affine=affine, spacing=tuple(steps), spaced=True)


def on_one_grid(volumes: Sequence[Volume], reading: Reading) -> list[Volume]:
    """All on the grid of the first, or of the first that says where it lies, and in that file's axis order."""
    lead = max(range(len(volumes)), key=lambda i: (volumes[i].placed, volumes[i].spaced))
    fitted = list(volumes)
    for index, volume in enumerate(volumes):
        if index != lead:
            fitted[lead], fitted[index] = _fitted(fitted[lead], volume, reading)
    if reading.spacing is not None:
        fitted[lead] = _respaced(fitted[lead], reading.spacing)
    grid = {name: getattr(fitted[lead], name) for name in ("affine", "spacing", "rank", "placed", "spaced")}
    return [replace(volume, **grid) for volume in fitted]
