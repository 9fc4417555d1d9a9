"""A slice through a label's worst Hausdorff point, and its drawing."""

from __future__ import annotations

import math
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._stats.datastats import per_axis
from ..._table import Table
from ..formats._segments import mask
from ..formats._volume import Volume

_PER_CASE = 6
_BITS = {"ref": 2, "pred": 1}
_PLANES = ("sagittal", "coronal", "axial")
_MARGIN = 0.15  # of the drawn extent
_LEAST_EXTENT = 24  # voxels


class Picture(NamedTuple):
    label: int
    #: The plane and its index, such as "axial slice 12".
    plane: str
    #: Deflated bytes of `shape`: bit 0 is the prediction, bit 1 the reference, bit 2 any label of the reference.
    pixels: bytes
    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    #: The worst point and the nearest of the other surface, in pixels from the picture's corner.
    points: list[list[float]]
    #: How far the second lies outside the slice, in mm.
    off_plane: float
    #: The side that has no voxel in the slice, and is drawn as it is in that of the second point; or "".
    elsewhere: str
    #: Whether the first axis runs to the right and the second upwards, and not as in a picture file.
    anatomical: bool


def _slab(volumes: Sequence[Volume], axis: int, index: int, labels: Sequence[int], ignore: int | None) -> NDArray[Any]:
    where = (slice(None),) * (axis + 1) + (slice(index, index + 1),)
    pred, ref = (replace(volume, voxels=volume.voxels[where]) for volume in volumes)
    bits = mask(pred, labels) + 2 * mask(ref, labels) + 4 * ref.voxels.any(axis=0)
    if ignore is not None:
        bits[mask(ref, [ignore])] = 0
    return np.asarray(bits.squeeze(axis), np.uint8)


def _picture(volumes: Sequence[Volume], row: Mapping[str, Any], labels: Sequence[int], ignore: int | None) -> Picture:
    ref, flat = volumes[1], volumes[1].flat_axis
    sides = ("pred", "ref") if row["hd_pred_to_ref"] >= row["hd_ref_to_pred"] else ("ref", "pred")
    points = np.array([per_axis(row, f"worst_{side}") for side in sides], float)
    # Surface elements sit on voxel corners, which lie half a voxel before the centres of the same index.
    points += 0.0 if "deepmind" in row["convention"] or "elements" in row["convention"] else 0.5
    if flat is not None:
        points = np.insert(points, flat, 0.5, axis=1)

    def slabs(point: NDArray[np.float64], axis: int) -> Iterator[tuple[int, NDArray[Any]]]:
        """The slice of a voxel, or the two that meet at a corner."""
        for index in {min(max(math.floor(point[axis] + nudge), 0), ref.shape[axis] - 1) for nudge in (-0.25, 0)}:
            yield index, _slab(volumes, axis, index, labels, ignore)

    gaps = np.abs(points[0] - points[1]) * ref.spacing
    best: tuple[Any, ...] = max(
        (*(bool((slab & _BITS[side]).any()) for side in sides), -gaps[axis], axis, index, slab)
        for axis in (range(3) if flat is None else [flat])
        for index, slab in slabs(points[0], axis)
    )
    _, has_both, _, axis, index, slab = best
    if not has_both:
        for _, other in slabs(points[1], axis):
            slab |= other & _BITS[sides[1]]
    points, spacing = np.delete(points, axis, axis=1), np.delete(ref.spacing, axis)
    drawn = np.vstack([np.argwhere(slab & 3) + 0.5, points])
    low, high = drawn.min(axis=0), drawn.max(axis=0)
    reach = max(((high - low + 1) * spacing).max() * (0.5 + _MARGIN), _LEAST_EXTENT / 2 * spacing.min()) / spacing
    start = np.maximum(np.floor((low + high) / 2 - reach), 0).astype(int)
    stop = np.ceil((low + high) / 2 + reach).astype(int)
    slab = slab[start[0] : stop[0], start[1] : stop[1]]
    plane = f"{_PLANES[axis]} slice {index}" if ref.placed else f"slice {index} of axis {axis}"
    return Picture(
        row["label"],
        plane if flat is None else "2D",
        zlib.compress(slab.tobytes(), 1),
        slab.shape,
        tuple(spacing.tolist()),
        (points - start).tolist(),
        float(gaps[axis]),
        "" if has_both else sides[1],
        ref.placed,
    )


def worst_slices(
    volumes: Sequence[Volume], table: Table, members: Callable[[int], Sequence[int]], ignore: int | None
) -> list[Picture]:
    """For the few labels with the largest Hausdorff distances. `volumes` are the two maps that gave `table`."""
    rows = sorted((row for row in table if row["status"] == "ok" and row["hd"] > 0), key=lambda row: -row["hd"])
    return [_picture(volumes, row, members(row["label"]), ignore) for row in rows[:_PER_CASE]]


def _runs(rows: NDArray[np.bool_]) -> Iterator[tuple[int, int, int]]:
    """The row, start and length of each run of true values."""
    row, place = np.nonzero(np.diff(rows, axis=1, prepend=False, append=False))
    return zip(row[::2].tolist(), place[::2].tolist(), (place[1::2] - place[::2]).tolist(), strict=True)


def _area(inside: NDArray[np.bool_]) -> str:
    return "".join(f"M{x} {y}v{length}h1v-{length}z" for x, y, length in _runs(inside))


def _outline(inside: NDArray[np.bool_]) -> str:
    across, down = (np.diff(inside, axis=axis, prepend=False, append=False) for axis in (0, 1))
    upright = "".join(f"M{x} {y}v{length}" for x, y, length in _runs(across))
    return upright + "".join(f"M{x} {y}h{length}" for y, x, length in _runs(down.T))


def drawing(picture: Picture) -> str:
    """An SVG in mm, with a scale bar."""
    bits = np.frombuffer(zlib.decompress(picture.pixels), np.uint8).reshape(picture.shape)
    (dx, dy), (width, height) = picture.spacing, np.multiply(picture.shape, picture.spacing).tolist()
    side = max(width, height)
    left, top = (side - width) / 2, (side - height) / 2
    top, dy = (top + height, -dy) if picture.anatomical else (top, dy)
    (x1, y1), (x2, y2) = ((left + x * dx, top + y * dy) for x, y in picture.points)
    bar = max(step * 10.0 ** math.floor(math.log10(side / 4)) for step in (1, 2, 5) if step <= _leading(side / 4))
    unit = side / 100
    shapes = f'<path class="other" d="{_area(bits & 4 > 0)}"/>'
    for side_name, bit in _BITS.items():
        name = f"{side_name} elsewhere" if side_name == picture.elsewhere else side_name
        shapes += f'<path class="{name} area" d="{_area(bits & bit > 0)}"/>'
        shapes += f'<path class="{name} edge" d="{_outline(bits & bit > 0)}"/>'
    return (
        f'<svg class="slice" viewBox="0 0 {side:g} {side:g}" role="img" aria-label="Both contours at the worst point">'
        f'<g transform="translate({left:g} {top:g}) scale({dx:g} {dy:g})">{shapes}</g>'
        f'<path class="gap" d="M{x1:g} {y1:g}L{x2:g} {y2:g}"/>'
        f'<circle class="gap" cx="{x1:g}" cy="{y1:g}" r="{2.5 * unit:g}"/>'
        f'<g transform="scale({unit:g})"><path class="bar" d="M4 96h{bar / unit:g}"/>'
        f'<text x="4" y="93.5">{bar:g} mm</text></g></svg>'
    )


def _leading(value: float) -> float:
    return float(value / 10.0 ** math.floor(math.log10(value)))
