"""Cuts the slice that shows a fault."""

from __future__ import annotations

import base64
import io
import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..formats._volume import Volume
from ._faults import SIDES, Fault, Scene

#: Of a picture's pixels. The third is any label of the reference.
BITS = {"ref": 2, "pred": 1, "other": 4}

_PLANES = ("sagittal", "coronal", "axial")
#: For each plane, the patient's sides that are on the picture's left and right, as radiologists read it.
_LETTERS = ("AP", "RL", "RL")
_MARGIN = 0.15  # of the drawn extent
_LEAST_EXTENT = 24  # voxels
_LESION_VIEW = 3  # times a lesion's extent
_WINDOW = (1, 99.5)  # percentiles
_SPREADS = 4  # interquartile ranges on each side of the median


class Picture(NamedTuple):
    """In what JSON can hold."""

    #: These four are the fault's.
    kind: str
    label: int
    also: list[int]
    size: float
    #: The plane and its index, such as "axial slice 12".
    plane: str
    #: Bytes of `shape` with `BITS`, deflated and in Base64.
    pixels: str
    shape: list[int]
    spacing: list[float]
    #: The fault's two points, in pixels from the picture's corner.
    points: list[list[float]]
    #: How far the second lies outside the slice, in mm.
    off_plane: float
    #: The side that has no voxel in the slice, and is drawn as it is in that of the second point; or "".
    elsewhere: str
    #: The patient's sides on the left and the right. With them, the first axis runs to the left and the second upwards.
    #: Without, both run as in a picture file.
    letters: str
    #: The scan as a PNG file in Base64, with the first axis across; or "".
    backdrop: str


class _Cut(NamedTuple):
    axis: int
    position: int
    bits: NDArray[np.uint8]
    elsewhere: str = ""


def _slice_box(axis: int, index: int) -> tuple[slice, ...]:
    return tuple(slice(index, index + 1) if each == axis else slice(None) for each in range(3))


def _bits(scene: Scene, label: int, axis: int, index: int) -> NDArray[np.uint8]:
    box = _slice_box(axis, index)
    pred, ref = scene.masks(label, box)
    labelled = scene.volumes[1].voxels[(slice(None), *box)].any(axis=0)
    return np.asarray((pred * BITS["pred"] + ref * BITS["ref"] + labelled * BITS["other"]).squeeze(axis), np.uint8)


def _voxel_at(scene: Scene, label: int, side: int, point: NDArray[np.float64]) -> NDArray[np.intp]:
    """A voxel of the mask that holds the point. A surface element touches eight, and not all are in the mask."""
    first = np.maximum(np.floor(point - 0.25), 0).astype(int)
    box = [slice(start, int(at) + 1) for start, at in zip(first, point, strict=True)]
    voxel: NDArray[np.intp] = first + np.argwhere(scene.masks(label, box)[side])[0]
    return voxel


def _through_worst_point(scene: Scene, fault: Fault) -> _Cut:
    """In the plane that has both masks if any has, and in which the line between the points is longest."""
    ref, other = scene.volumes[1], SIDES[1 - fault.side]
    worst, nearest = (
        _voxel_at(scene, fault.label, *end) for end in zip((fault.side, 1 - fault.side), fault.points, strict=True)
    )
    gaps = np.abs(fault.points[0] - fault.points[1]) * ref.spacing
    axes = range(3) if ref.flat_axis is None else [ref.flat_axis]
    cuts = [_Cut(axis, int(worst[axis]), _bits(scene, fault.label, axis, worst[axis])) for axis in axes]
    cut = max(cuts, key=lambda cut: (bool((cut.bits & BITS[other]).any()), -gaps[cut.axis], cut.axis))
    if (cut.bits & BITS[other]).any():
        return cut
    borrowed = _bits(scene, fault.label, cut.axis, nearest[cut.axis]) & BITS[other]
    return cut._replace(bits=(cut.bits | borrowed).astype(np.uint8), elsewhere=other)


def _through_lesion(scene: Scene, fault: Fault) -> _Cut:
    """The axial slice in which the lesion's box holds most of its mask."""
    axis = 2 if (flat := scene.volumes[1].flat_axis) is None else flat
    start, stop = fault.points.astype(int)
    inside = scene.masks(fault.label, list(map(slice, start, stop)))[fault.side]
    index = int(start[axis] + np.argmax(inside.sum(axis=tuple({0, 1, 2} - {axis}))))
    return _Cut(axis, index, _bits(scene, fault.label, axis, index))


def _window(values: NDArray[np.float64]) -> tuple[float, float]:
    """The values from black to white. Air or bone in view must not wash out the tissue in the middle."""
    middle = values[tuple(slice(length // 4, length - length // 4) for length in values.shape)]
    if not np.isfinite(middle).any():
        return 0.0, 1.0
    least, most = np.percentile(values[np.isfinite(values)], _WINDOW)
    first, median, third = np.percentile(middle[np.isfinite(middle)], (25, 50, 75))
    reach = _SPREADS * (third - first) or np.inf
    return max(least, median - reach), min(most, median + reach)


def _png(values: NDArray[Any]) -> str:
    values = values.astype(float)
    low, high = _window(values)
    shades = np.clip(np.nan_to_num((values - low) / ((high - low) or 1)), 0, 1)
    Image.fromarray(np.rint(255 * shades.T).astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return base64.b64encode(file.getvalue()).decode()


def picture(scene: Scene, fault: Fault, backdrop: Volume | None) -> Picture:
    """`backdrop` is on the scene's grid."""
    ref, is_point = scene.volumes[1], fault.kind == "worst"
    axis, index, bits, elsewhere = (_through_worst_point if is_point else _through_lesion)(scene, fault)
    points, spacing = np.delete(fault.points, axis, axis=1), np.delete(ref.spacing, axis)
    drawn = np.vstack([np.argwhere(bits & (BITS["pred"] | BITS["ref"])) + 0.5, points]) if is_point else points
    low, high = drawn.min(axis=0), drawn.max(axis=0)
    extent = ((high - low + 1) * spacing).max() * (1 + 2 * _MARGIN if is_point else _LESION_VIEW)
    reach = max(extent, _LEAST_EXTENT * spacing.min() * (1 if backdrop is None else 2)) / 2 / spacing
    start = np.maximum(np.floor((low + high) / 2 - reach), 0).astype(int)
    view = tuple(map(slice, start, np.ceil((low + high) / 2 + reach).astype(int)))
    plane = f"{_PLANES[axis]} slice {index}" if ref.placed else f"slice {index} of axis {axis}"
    return Picture(
        fault.kind,
        fault.label,
        fault.also,
        fault.size,
        plane if ref.flat_axis is None else "2D",
        base64.b64encode(zlib.compress(bits[view].tobytes(), 1)).decode(),
        list(bits[view].shape),
        spacing.tolist(),
        (points - start).tolist(),
        float(abs(fault.points[0, axis] - fault.points[1, axis]) * ref.spacing[axis]) if is_point else 0.0,
        elsewhere,
        _LETTERS[axis] if ref.placed else "",
        "" if backdrop is None else _png(backdrop.voxels[0][_slice_box(axis, index)].squeeze(axis)[view]),
    )
