"""Scores one prediction against its reference, once both lie on one grid."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._distances.compare import compare
from ..._distances.lesions import compare_lesions
from ..._table import Table, roles_of, with_roles
from .._columns import counting_misses
from ..formats import _segments
from ..formats._grids import to_ras
from ..formats._volume import FileError, Volume, unplaced
from ..reports._faults import Scene, corner_shift
from ._rules import Rules
from ._tables import in_world

#: The `label` of the one row of instance maps.
_ALL_INSTANCES = 1


class Tables(NamedTuple):
    #: Of whole masks, with a row for each label.
    masks: Table
    #: The same rows' lesion-wise scores, and a row for each lesion. Both are None unless lesions are compared.
    totals: Table | None
    lesions: Table | None


class _Maps(NamedTuple):
    """What the library is given."""

    pred: NDArray[Any]
    ref: NDArray[Any]
    options: dict[str, Any]
    #: The label of each row, if labels were passed as regions.
    labels: list[int] | None = None

    def restored(self, table: Table) -> Table:
        if self.labels is None:
            return table
        table = table[table["label"] < len(self.labels)]
        columns = {name: values for name, values in table.to_dict().items() if name != "region"}
        labels = np.array(self.labels, np.int64)[table["label"]]
        return with_roles(columns | {"label": labels}, roles_of(table) | {"label": "key"})


class Pair:
    """The two maps of a case in RAS order, in 2D if they have one slice."""

    def __init__(self, pred: Volume, ref: Volume, rules: Rules) -> None:
        self._volumes, self._rules = (to_ras(pred), to_ras(ref)), rules
        self._flat = self._volumes[1].flat_axis
        self._spacing = self._volumes[1].squeezed(self._flat)[1]
        self._options = rules.options_at(self._spacing)

    def _members(self, label: int) -> Sequence[int]:
        """The labels that make up a row."""
        regions = self._options["regions"]
        return [label] if regions is None else list(regions.values())[label]

    def _of_overlapping(self) -> _Maps:
        """Overlapping segments fit no label map. Their combinations do, and each row is then a region of those."""
        regions, ignore = self._options["regions"], self._options["ignore"]
        labels: Any = self._options.get("labels")
        if regions is None and labels is None:
            labels = sorted(set().union(*map(_segments.present, self._volumes)).difference(ignore))
        rows = {label: [label] for label in labels} if regions is None else regions
        maps, combinations = _segments.by_combination(self._volumes, set().union(*rows.values()))
        absent, ignored = len(combinations), len(combinations) + 1
        maps[1][_segments.mask(self._volumes[1], ignore)] = ignored
        coded = {
            key: [place for place, held in enumerate(combinations) if not held.isdisjoint(members)] or [absent]
            for key, members in rows.items()
        }
        if isinstance(tolerance := self._options.get("tolerance"), Mapping):
            # A tolerance may be for a label that has no row, but not for such a region. These rows are cut off again.
            coded |= {key: [absent] for key in tolerance if key not in coded}
        pred, ref = maps if self._flat is None else (values.squeeze(self._flat) for values in maps)
        options = self._options | {"labels": None, "regions": coded or {"": [absent]}, "ignore": ignored}
        return _Maps(pred, ref, options, list(rows) if regions is None else None)

    def _maps(self) -> _Maps:
        overlapping = [volume.path for volume in self._volumes if _segments.has_overlap(volume)]
        if overlapping and self._rules.has_instances:
            raise FileError(f"{overlapping[0]} has segments that overlap, but instances may share no voxel")
        if overlapping:
            return self._of_overlapping()
        pred, ref = (_segments.flattened(volume).squeezed(self._flat)[0][0] for volume in self._volumes)
        return _Maps(pred, ref, self._options)

    def scene(self) -> Scene:
        """For drawing. Instances are drawn as one mask."""
        if not self._rules.has_instances:
            return Scene(self._volumes, self._members, self._options["ignore"])
        kept = ~_segments.mask(self._volumes[1], self._options["ignore"])
        pred, ref = (
            replace(each, voxels=(each.voxels.any(axis=0) & kept)[None], segments=()) for each in self._volumes
        )
        return Scene((pred, ref), self._members, [])

    def _with_worst_points(self, table: Table) -> Table:
        shift = corner_shift(table["convention"][0]) if len(table) else 0.0
        for point in "worst_pred", "worst_ref":
            table = in_world(table, point, self._volumes[1], self._flat, shift)
        return table

    def tables(self) -> Tables:
        maps = self._maps()
        if self._rules.has_instances:
            pred, ref = (volume.squeezed(self._flat)[0][0] for volume in self.scene().volumes)
            whole = _Maps(pred, ref, maps.options | {"labels": [_ALL_INSTANCES], "regions": None, "ignore": None})
        else:
            whole = maps
        masks = self._with_worst_points(maps.restored(compare(whole.pred, whole.ref, self._spacing, **whole.options)))
        if self._rules.lesions is None:
            return Tables(masks, None, None)
        found = compare_lesions(maps.pred, maps.ref, self._spacing, **maps.options, **self._rules.lesions)
        totals, lesions = maps.restored(found.scores), maps.restored(found.lesions)
        if self._rules.preset is not None and self._rules.preset.no_match_is_miss:
            columns = {
                name: np.where(totals["tp"] > 0, totals[name], totals[counting_misses(name)]) for name in totals.columns
            }
            totals = with_roles(columns, roles_of(totals))
        lesions = in_world(lesions, "centroid", self._volumes[1], self._flat)
        return Tables(masks, totals, self._with_worst_points(lesions))


def no_rows(rules: Rules) -> Tables:
    """The columns that these rules give. Bad options raise here, once, and not in every case."""
    is_2d = (rules.lesions or {}).get("connectivity") in (4, 8)
    blank = unplaced(Path(), np.zeros((1, 2, 2, 1 if is_2d else 2), np.uint8), 3)
    masks, totals, lesions = Pair(blank, blank, rules).tables()
    return Tables(masks[:0], None if totals is None else totals[:0], None if lesions is None else lesions[:0])
