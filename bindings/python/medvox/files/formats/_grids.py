"""Moves a volume from one grid to another: by a view where that can be, else by padding or by the nearest voxel."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import nibabel
import numpy as np
from numpy.typing import NDArray

from ._formats import blaming
from ._volume import Affine, Volume, checked_count, figures

# Two grids are the same within these, in voxels: the difference in a step, and the shift of the best and worst corner.
STEP, _BEST_CORNER, _WORST_CORNER = 0.002, 0.1, 0.5

_affines: Any = nibabel.affines
_orientations: Any = nibabel.orientations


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


def offset(volume: Volume, anchor: Volume) -> list[int] | None:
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
    alike = np.abs(error[:, :3]).max() <= STEP and shifts.min() <= _BEST_CORNER and shifts.max() < _WORST_CORNER
    return [int(index) for index in start] if alike else None


def padded(volume: Volume, start: Sequence[int], shape: Sequence[int], max_voxels: int) -> Volume:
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


def resampled(volume: Volume, anchor: Volume) -> Volume:
    """The nearest voxel in the scanner's space, and 0 outside the volume."""
    matrix = np.linalg.solve(volume.affine, anchor.affine)
    voxels = np.zeros((len(volume.voxels), *anchor.shape), volume.voxels.dtype, order="F")
    i, j = np.indices(anchor.shape[:2], sparse=True)
    for k in range(anchor.shape[2]):
        source = [np.floor(a * i + b * j + (c * k + d + 0.5)).astype(np.intp) for a, b, c, d in matrix[:3]]
        inside = np.all([(index >= 0) & (index < n) for index, n in zip(source, volume.shape, strict=True)], axis=0)
        voxels[..., k][:, inside] = volume.voxels[(..., *(index[inside] for index in source))]
    return replace(volume, voxels=voxels)


def stretched(volume: Volume, anchor: Volume) -> Volume:
    """The nearest voxel, with the two arrays laid edge to edge. A tie goes to the right, the front or the head."""
    sources = []
    for old, new, (_, sense) in zip(
        volume.shape, anchor.shape, _orientations.io_orientation(anchor.affine), strict=True
    ):
        sources.append(((2 * np.arange(new) + 1) * old - int(sense < 0)) // (2 * new))
    i, j, k = np.ix_(*sources)
    return replace(volume, voxels=volume.voxels[:, i, j, k])


def reach(volume: Volume, anchor: Volume) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The start and stop, in the anchor's voxels, of the least box that holds the anchor and the volume's labels."""
    filled = [np.flatnonzero(volume.voxels.any(axis=tuple({0, 1, 2, 3} - {axis}))) for axis in (1, 2, 3)]
    low, high = np.zeros(3, np.int64), np.array(anchor.shape, np.int64)
    if not len(filled[0]):
        return low, high
    edges = np.array(list(itertools.product(*((each[0] - 0.5, each[-1] + 0.5) for each in filled))))
    corners = _affines.apply_affine(np.linalg.solve(anchor.affine, volume.affine), edges)
    first, last = np.ceil(corners.min(axis=0)).astype(np.int64), np.floor(corners.max(axis=0)).astype(np.int64)
    return np.minimum(low, first), np.maximum(high, last + 1)


def roughly_coincide(volume: Volume, anchor: Volume) -> bool:
    """Whether the headers of two volumes, turned alike, put them in about the same place."""
    matrix = np.linalg.solve(anchor.affine, volume.affine)
    ends = np.array([[-0.5] * 3, np.subtract(volume.shape, 0.5)])
    return bool((np.abs(_affines.apply_affine(matrix, ends) - ends) <= np.maximum(np.divide(anchor.shape, 4), 1)).all())
