"""Measures each structure of one case, once its image and labels lie on one grid."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._labels.components import components
from ..._stats.per_label import label_stats
from ..._stats.shapes import label_shapes
from ..._table import Table, roles_of, with_roles
from ..formats import _segments
from ..formats._grids import to_ras
from ..formats._volume import Volume, unplaced
from ._tables import concatenated, in_world

#: In RAS order, axial slices lie across this axis.
_UPWARDS = 2
#: For `touches_edge`, if the file may be cut to the box round its segments.
UNKNOWN = -1
_PLACES = ("start_", "stop_", "centroid_")
_NO_INTENSITY = ("label", "channel", "count", "volume", "fraction", *_PLACES)


@dataclass(frozen=True)
class Wanted:
    """Which rows, and what they hold. The names are those of `measure`."""

    components: bool
    connectivity: int | None
    ids: Sequence[int] | None
    regions: Mapping[str, Sequence[int]] | None
    ignore: Sequence[int]
    percentiles: Sequence[float]
    nan: str


class Structures:
    """A case in RAS order, in 2D if it has one slice. `where` has the keywords that say where the library runs."""

    def __init__(self, image: Volume | None, labels: Volume, wanted: Wanted, where: Mapping[str, Any]) -> None:
        self._labels, self._wanted, self._where = to_ras(labels), wanted, where
        # Such a box says nothing of the scan: neither where it ends, nor that it has one slice.
        self._is_a_box = image is None and labels.cropped
        self._flat = None if self._is_a_box else self._labels.flat_axis
        self._spacing = self._labels.squeezed(self._flat)[1]
        self._image = None if image is None else to_ras(image).squeezed(self._flat)[0]

    def table(self, present: set[int]) -> Table:
        """`present` has the labels that hold a voxel."""
        wanted, parts = self._wanted, []
        for values, ids, labels in self._maps(present):
            values = values if self._flat is None else values.squeeze(self._flat)
            parts.append((self._by_component if wanted.components else self._by_label)(values, ids, labels))
        return in_world(concatenated(parts), "centroid", self._labels, self._flat)

    def _maps(self, present: set[int]) -> Iterator[tuple[NDArray[Any], list[int], list[int]]]:
        """Maps in which no rows overlap. With each, the values that get rows, and the `label` of each of those."""
        wanted = self._wanted
        ids = sorted(present.difference(wanted.ignore)) if wanted.ids is None else list(wanted.ids)
        rows = {label: [label] for label in ids} if wanted.regions is None else dict(enumerate(wanted.regions.values()))
        if not rows or (wanted.regions is None and not _segments.has_overlap(self._labels)):
            yield _segments.flattened(self._labels).voxels[0], list(rows), list(rows)
            return
        for label, members in rows.items():
            kept = members if wanted.regions is None else set(members).difference(wanted.ignore)
            yield _segments.mask(self._labels, kept), [1], [label]

    def _by_label(self, values: NDArray[Any], ids: list[int], labels: list[int]) -> Table:
        return self._measured(values, ids, {"label": np.array(labels, np.int64)})

    def _by_component(self, values: NDArray[Any], ids: list[int], labels: list[int]) -> Table:
        """Each label's are numbered from 1, the largest first."""
        numbers = np.empty_like(values, np.int32)
        found = components(values, self._wanted.connectivity, out=numbers, **self._where)
        places = {value: place for place, value in enumerate(ids)}
        found = found[np.isin(found["label"], ids)]
        rows = np.array([places[value] for value in found["label"].tolist()], np.int64)
        order = np.lexsort((-found["count"], rows))
        rows = rows[order]
        keys = {
            "label": np.array(labels, np.int64)[rows],
            "component": np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows),
        }
        return self._measured(numbers, found["component"][order].tolist(), keys)

    def _measured(self, values: NDArray[Any], ids: list[int], keys: dict[str, NDArray[Any]]) -> Table:
        across = _UPWARDS if self._flat is None else None
        shapes = label_shapes(values, self._spacing, diameter=True, slice_axis=across, ids=ids, **self._where)
        roles = roles_of(shapes) | dict.fromkeys(keys, "key") | {"spatial_axes": "setting"}
        sizes = {name: shapes[name] for name in shapes.columns if name != "label" and not name.startswith(_PLACES)}
        sizes.setdefault("slice_diameter", shapes["diameter"])
        columns = keys | sizes | {"touches_edge": self._touches_edge(shapes, values.shape)}
        columns |= self._intensities(values, ids) | {"spatial_axes": np.full(len(ids), values.ndim)}
        columns |= {name: shapes[name] for name in shapes.columns if name.startswith(_PLACES)}
        return with_roles(columns, dict.fromkeys(columns, "score") | roles)

    def _touches_edge(self, shapes: Table, shape: Sequence[int]) -> NDArray[np.int64]:
        ends = [(shapes[f"start_{axis}"] == 0) | (shapes[f"stop_{axis}"] == n) for axis, n in enumerate(shape)]
        return np.where(np.any(ends, axis=0) & (shapes["count"] > 0), UNKNOWN if self._is_a_box else 1, 0)

    def _intensities(self, values: NDArray[Any], ids: list[int]) -> dict[str, NDArray[Any]]:
        if self._image is None:
            return {}
        # The background is most of a scan, and is measured only if it is asked for.
        options: dict[str, Any] = {"ignore": None if 0 in ids else 0, "ids": ids, "nan": self._wanted.nan}
        stats = label_stats(self._image, values, None, self._wanted.percentiles, **options, **self._where)
        channels = len(self._image)
        return {
            name if channels == 1 else f"{name}_channel_{channel}": stats[name][channel::channels]
            for channel in range(channels)
            for name in stats.columns
            if not name.startswith(_NO_INTENSITY)
        }


def no_rows(wanted: Wanted, where: Mapping[str, Any], has_image: bool) -> Table:
    """The columns that these options give. Bad ones raise here, once, and not in every case."""
    is_2d = wanted.connectivity in (4, 8)
    blank = unplaced(Path(), np.zeros((1, 2, 2, 1 if is_2d else 2), np.uint8), 3)
    # The library checks the lists of labels, and what an image would need.
    voxels = blank.voxels[0]
    label_stats(voxels, voxels, None, wanted.percentiles, ids=wanted.ids, regions=wanted.regions, nan=wanted.nan)
    return Structures(blank if has_image else None, blank, wanted, where).table(set())[:0]
