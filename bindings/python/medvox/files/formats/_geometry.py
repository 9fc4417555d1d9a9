"""Brings the files of a case onto one grid, and refuses those that really differ."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._errors import ArgumentError
from ..._native import convert
from ._grids import STEP, describe, offset, padded, reach, resampled, roughly_coincide, stretched, turned
from ._segments import no_structures
from ._volume import MAX_VOXELS, FileError, Volume, figures

MISMATCHES = ("fail", "resample", "ignore")


@dataclass(frozen=True)
class Reading:
    """How a run reads its files and reconciles them."""

    spacing: Any = None
    mismatch: str = "fail"
    argmax: bool = False
    max_voxels: int = MAX_VOXELS
    #: With "ignore", the most voxels by which an axis is stretched or shrunk to fit.
    allowed_shape_difference: int = 0
    #: With "ignore", whether files are first turned alike wherever they lie, as MONAI turns them.
    always_turn: bool = False
    #: Whether grey pictures get three channels, since others of the run have colour.
    in_colour: bool = False

    def __post_init__(self) -> None:
        convert.choice("mismatch", self.mismatch, dict.fromkeys(MISMATCHES))
        convert.integer("max_voxels", self.max_voxels, least=1)
        convert.integer("allowed_shape_difference", self.allowed_shape_difference, least=0)
        if self.spacing is not None:
            steps = tuple(convert.number("spacing", step) for step in convert.listed(self.spacing))
            if not 1 <= len(steps) <= 3 or not all(0 < step < math.inf for step in steps):
                raise ArgumentError(f"spacing is {steps}, but must be 1 to 3 finite numbers above 0", "spacing")
            object.__setattr__(self, "spacing", steps)


def _is_blank(volume: Volume) -> bool:
    """Slicer saves a segmentation with nothing drawn as one voxel, on a grid that means nothing."""
    return volume.cropped and volume.shape == (1, 1, 1) and not volume.voxels.any()


def _uncropped(anchor: Volume, volume: Volume, max_voxels: int) -> tuple[Volume, Volume]:
    """A file may hold only the box around its segments. The zeros that it left out are put back."""
    if (start := offset(volume, anchor)) is None:
        return anchor, volume
    low, high = np.minimum(start, 0), np.maximum(np.add(start, volume.shape), anchor.shape)
    if high[2] - low[2] == 1 and anchor.cropped and volume.cropped and "DICOM" in (anchor.family, volume.family):
        high[2] += 1  # Segments that fill one slice of a scan are not 2D.
    shape = tuple((high - low).tolist())
    if not all(each.cropped or each.shape == shape for each in (anchor, volume)):
        return anchor, volume
    return padded(anchor, (-low).tolist(), shape, max_voxels), padded(volume, (start - low).tolist(), shape, max_voxels)


def _with_axes_of(anchor: Volume, stored: Volume) -> Volume:
    """An array does not name its axes. Beside a picture or a TIFF stack it is (z, y, x), as their libraries give it."""
    families = {anchor.family, stored.family}
    backwards = replace(stored, voxels=stored.voxels.swapaxes(1, stored.rank))
    if families == {"array", "picture"} or (families == {"array", "TIFF"} and backwards.shape == anchor.shape):
        return backwards
    if stored.family == "array" and anchor.spaced and backwards.shape == stored.shape:
        return stored.warned(f"its axes are taken as those of {anchor.path}, x first; its shape cannot tell")
    return stored


def _resampled(anchor: Volume, volume: Volume, max_voxels: int) -> tuple[Volume, Volume]:
    """A reference that does not cover the prediction grows, so that no false positive is cut off."""
    note = f"resampled to the nearest voxels of {anchor.path}"
    low, high = reach(volume, anchor) if volume.is_labels else ((0, 0, 0), anchor.shape)
    if (shape := tuple(np.subtract(high, low).tolist())) == anchor.shape:
        return anchor, resampled(volume, anchor).warned(note)
    if not anchor.is_labels:
        return anchor, resampled(volume, anchor).warned(f"{note}; any labels that lie outside that file are lost")
    grown = padded(anchor, np.negative(low).tolist(), shape, max_voxels)
    whole, within = resampled(volume, grown), tuple(slice(-a, n - a) for a, n in zip(low, anchor.shape, strict=True))
    inner = whole.voxels[(slice(None), *within)]
    if np.count_nonzero(inner) == np.count_nonzero(whole.voxels):
        return anchor, replace(whole, voxels=inner).warned(note)
    return grown, whole.warned(f"{note}, which is taken as background where it does not reach")


def _laid_over(anchor: Volume, stored: Volume, aligned: Volume, reading: Reading, both: str) -> Volume | None:
    """With the geometry ignored. Headers that put two files far apart are not trusted for their directions either."""
    trusted = reading.always_turn or not (anchor.placed and stored.placed) or roughly_coincide(aligned, anchor)
    for volume in (aligned,) if trusted else (stored, aligned):
        if volume.shape == anchor.shape:
            how = "the arrays are laid on each other " + ("as stored" if volume is stored else "once turned alike")
            return replace(volume, warnings=(*volume.warnings, f"the geometry is ignored, and {how}: {both}"))
    if np.abs(np.subtract(aligned.shape, anchor.shape)).max() <= reading.allowed_shape_difference:
        message = f"the label with shape {aligned.shape} was resized to match the image with shape {anchor.shape}"
        return stretched(aligned, anchor).warned(message)
    return None


def _fitted(anchor: Volume, stored: Volume, reading: Reading) -> tuple[Volume, Volume]:
    """The anchor, enlarged if it has to be, and the other file's voxels on its grid."""
    if _is_blank(stored):
        return anchor, replace(stored, voxels=no_structures(anchor.shape, layers=len(stored.voxels)))
    if placed := anchor.placed and stored.placed:
        anchor, volume = _uncropped(anchor, turned(stored, anchor.affine), reading.max_voxels)
        alike = offset(volume, anchor) == [0, 0, 0]
    else:
        volume = _with_axes_of(anchor, stored)
        steps = zip(anchor.spacing, volume.spacing, anchor.shape, strict=True)
        alike = not volume.spaced or all(n == 1 or math.isclose(a, b, rel_tol=STEP) for a, b, n in steps)
    if alike and volume.shape == anchor.shape:
        return anchor, volume

    both = f"{describe(stored)}, but {describe(anchor)}"
    if reading.mismatch == "resample" and placed:
        return _resampled(anchor, volume, reading.max_voxels)
    if reading.mismatch == "ignore" and (laid := _laid_over(anchor, stored, volume, reading, both)) is not None:
        return anchor, laid
    raise FileError(f"the geometry differs: {both}", "shape")


def _respaced(volume: Volume, given: tuple[float, ...]) -> Volume:
    steps = list(given * 3 if len(given) == 1 else given)
    if len(steps) == 2:
        if (flat := volume.flat_axis) is None:
            raise FileError(f"--spacing has 2 values, but {describe(volume)}", "spacing")
        steps.insert(flat, volume.spacing[flat])
    if volume.spaced and not np.allclose(steps[: volume.rank], volume.spacing[: volume.rank], STEP, 0):
        volume = volume.warned(f"--spacing replaces its own spacing of {figures(volume.spacing[: volume.rank])} mm")
    affine = volume.affine * [*np.divide(steps, volume.spacing), 1]
    return replace(volume, affine=affine, spacing=tuple(steps), spaced=True)


def on_one_grid(volumes: Sequence[Volume], reading: Reading) -> list[Volume]:
    """All on the grid of the first, or of the first that says where it lies, and in that file's axis order."""
    lead = max(range(len(volumes)), key=lambda i: (not _is_blank(volumes[i]), volumes[i].placed, volumes[i].spaced))
    fitted = list(volumes)
    for index, volume in enumerate(volumes):
        if index != lead:
            fitted[lead], fitted[index] = _fitted(fitted[lead], volume, reading)
    if reading.spacing is not None:
        fitted[lead] = _respaced(fitted[lead], reading.spacing)
    grid = {name: getattr(fitted[lead], name) for name in ("affine", "spacing", "rank", "placed", "spaced")}
    return [replace(volume, **grid) for volume in fitted]
