"""Which faults of a case are drawn: what was missed or made up, and then the worst Hausdorff points."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._labels.components import components
from ..._stats.datastats import Row, per_axis
from ..._table import Table
from ..formats._segments import mask
from ..formats._volume import Volume

SIDES = ("pred", "ref")
#: The kinds of fault, in the order in which they are shown.
KINDS = ("missed", "false_positive", "worst")

_PER_CASE = 6  # of each kind
_SAME_POINT = 10.0  # mm: the worst points of nested regions lie on different shells of one fault


class Scene(NamedTuple):
    #: The prediction and the reference, in RAS order.
    volumes: tuple[Volume, Volume]
    #: The labels that make up a row.
    members: Callable[[int], Sequence[int]]
    ignore: Sequence[int]

    def masks(self, label: int, box: Sequence[slice]) -> NDArray[np.bool_]:
        """A row's voxels in a box, in the prediction and in the reference."""
        pred, ref = (replace(volume, voxels=volume.voxels[(slice(None), *box)]) for volume in self.volumes)
        return np.array([mask(volume, self.members(label)) for volume in (pred, ref)]) & ~mask(ref, self.ignore)

    def in_3d(self, values: Sequence[float], filler: float) -> NDArray[np.float64]:
        """Puts back the axis that the tables of a 2D case lack."""
        flat = self.volumes[1].flat_axis
        return np.array(values, float) if flat is None else np.insert(np.array(values, float), flat, filler)


@dataclass
class Fault:
    """Positions are in voxels from the image's corner, so the first voxel's centre is at 0.5."""

    kind: str
    label: int
    #: The map that has what the other lacks: 0 for the prediction.
    side: int
    #: The two corners of a lesion's box. Or the worst point, and the nearest of the other surface.
    points: NDArray[np.float64]
    #: A lesion's volume, or the distance.
    size: float
    #: Other rows that have the same fault.
    also: list[int] = field(default_factory=list)


def corner_shift(convention: str) -> float:
    """Surface elements sit on voxel corners, which lie half a voxel before the centres of the same index."""
    return -0.5 if "deepmind" in convention or "elements" in convention else 0.0


def _lesion(scene: Scene, kind: str, label: int, box: Row, volume: float) -> Fault:
    corners = np.array([scene.in_3d(per_axis(box, "start"), 0), scene.in_3d(per_axis(box, "stop"), 1)])
    return Fault(kind, label, int(kind == "missed"), corners, volume)


def _missed_masks(scene: Scene, masks: Table) -> Iterator[Fault]:
    """For the largest masks that only one map has, their largest part."""
    rows = [row for row in masks if row["status"] in ("pred_empty", "ref_empty")]
    for row in sorted(rows, key=lambda row: (row["ref_count"] == 0, -row["ref_count"] - row["pred_count"]))[
        : 2 * _PER_CASE
    ]:
        side = int(row["ref_count"] > 0)
        whole = replace(scene.volumes[1], voxels=scene.masks(row["label"], [slice(None)] * 3)[side][None])
        parts = components(whole.squeezed(whole.flat_axis)[0][0])
        largest = parts[int(np.argmax(parts["count"]))]
        yield _lesion(scene, KINDS[1 - side], row["label"], largest, row[f"{SIDES[side]}_volume"])


def _lesions(scene: Scene, lesions: Table) -> Iterator[Fault]:
    for kind, size in ("missed", "ref_volume"), ("false_positive", "pred_volume"):
        own = lesions[lesions["outcome"] == kind]
        # Enough that nested regions, whose lesions are drawn once, still fill the pictures.
        for row in own[np.argsort(-own[size], kind="stable")[: 10 * _PER_CASE]]:
            yield _lesion(scene, kind, row["label"], row, row[size])


def _worst_points(scene: Scene, masks: Table) -> Iterator[Fault]:
    for row in sorted((row for row in masks if row["status"] == "ok" and row["hd"] > 0), key=lambda row: -row["hd"]):
        side = int(row["hd_pred_to_ref"] < row["hd_ref_to_pred"])
        ends: list[Any] = [np.add(per_axis(row, f"worst_{SIDES[each]}"), 0.5) for each in (side, 1 - side)]
        points = [scene.in_3d(end + corner_shift(row["convention"]), 0.5) for end in ends]
        yield Fault("worst", row["label"], side, np.array(points), row["hd"])


def _shows(scene: Scene, earlier: Fault, later: Fault) -> bool:
    """Whether the picture of an earlier fault has the later one in it, as happens with nested regions."""
    if earlier.side != later.side or set(scene.members(earlier.label)).isdisjoint(scene.members(later.label)):
        return False
    if earlier.kind == "worst":
        gap = np.linalg.norm((earlier.points[0] - later.points[0]) * scene.volumes[1].spacing)
        return bool(gap <= min(later.size, _SAME_POINT))
    if later.kind != "worst" and later.label == earlier.label:
        return False
    where = later.points[0] if later.kind == "worst" else later.points.mean(axis=0)
    return bool(((earlier.points[0] <= where) & (where <= earlier.points[1])).all())


def faults(scene: Scene, masks: Table, lesions: Table | None) -> list[Fault]:
    """The few gravest of each kind, each once. Without `lesions`, only whole masks can be missed."""
    absent = _missed_masks(scene, masks) if lesions is None else _lesions(scene, lesions)
    chosen: list[Fault] = []
    for fault in (*absent, *_worst_points(scene, masks)):
        if (same := next((earlier for earlier in chosen if _shows(scene, earlier, fault)), None)) is not None:
            is_news = same.kind == fault.kind and fault.label not in (same.label, *same.also)
            same.also += [fault.label] * is_news
        elif sum(earlier.kind == fault.kind for earlier in chosen) < _PER_CASE:
            chosen.append(fault)
    return chosen
