"""Scores one case on disk."""

from __future__ import annotations

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._distances import compare as arrays
from ..._table import Table, roles_of, with_roles
from ..formats import _segments
from ..formats._formats import printable
from ..formats._geometry import Reading, on_one_grid
from ..formats._grids import to_ras
from ..formats._numbering import Numbering, doubts_of_export, named
from ..formats._volume import FileError, Volume
from ..layouts._cases import Case
from ..layouts._dataset_json import Naming, shown
from ..reports._slices import Picture, worst_slices
from ._label_files import read_label_source
from ._run import together


class Scores(NamedTuple):
    table: Table
    names: dict[int, str]
    pictures: list[Picture]

    def stored(self) -> dict[str, Any]:
        """In what JSON can hold."""
        columns = self.table.to_dict().items()
        return {
            "columns": {name: [self.table.role(name), values.dtype.str, values.tolist()] for name, values in columns},
            "names": list(self.names.items()),
            "pictures": [each._asdict() | {"pixels": base64.b64encode(each.pixels).decode()} for each in self.pictures],
        }

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Scores:
        columns = {name: np.array(values, dtype) for name, (_, dtype, values) in stored["columns"].items()}
        roles = {name: role for name, (role, _, _) in stored["columns"].items()}
        pictures = [Picture(**each | {"pixels": base64.b64decode(each["pixels"])}) for each in stored["pictures"]]
        return cls(with_roles(columns, roles), dict(stored["names"]), pictures)


def no_rows(options: Mapping[str, Any]) -> Table:
    """The columns that these options give. Bad options raise here, once, and not in every case."""
    voxel = np.zeros((1, 1, 1), np.uint8)
    table = arrays.compare(voxel, voxel, 1, **options)
    return with_roles({name: column[:0] for name, column in table.to_dict().items()}, roles_of(table))


class _Pair:
    """The two maps of a case in RAS order, in 2D if they have one slice."""

    def __init__(self, pred: Volume, ref: Volume, options: Mapping[str, Any]) -> None:
        self.volumes, self.options = (to_ras(pred), to_ras(ref)), options
        self.flat = self.volumes[1].flat_axis
        self.spacing = self.volumes[1].squeezed(self.flat)[1]

    def members(self, label: int) -> Sequence[int]:
        """The labels that make up a row."""
        regions = self.options.get("regions")
        return [label] if regions is None else list(regions.values())[label]

    def _of_overlapping(self) -> Table:
        """Overlapping segments fit no label map. Their combinations do, and each row is then a region of those."""
        regions, ignore = self.options.get("regions"), self.options.get("ignore")
        labels: Any = self.options.get("labels")
        if regions is None and labels is None:
            labels = sorted(set().union(*map(_segments.present, self.volumes)) - {ignore})
        rows = {label: [label] for label in labels} if regions is None else regions
        if not rows:
            return no_rows(self.options)
        maps, combinations = _segments.by_combination(self.volumes, set().union(*rows.values()))
        absent, ignored = len(combinations), len(combinations) + 1
        if ignore is not None:
            maps[1][_segments.mask(self.volumes[1], [ignore])] = ignored
        coded = {
            key: [place for place, held in enumerate(combinations) if not held.isdisjoint(members)] or [absent]
            for key, members in rows.items()
        }
        if isinstance(tolerance := self.options.get("tolerance"), Mapping):
            # A tolerance may be for a label that has no row, but not for such a region. These rows are cut off below.
            coded |= {key: [absent] for key in tolerance if key not in coded}
        pred, ref = maps if self.flat is None else (values.squeeze(self.flat) for values in maps)
        options: dict[str, Any] = {
            **self.options,
            "labels": None,
            "regions": coded,
            "ignore": None if ignore is None else ignored,
        }
        table = arrays.compare(pred, ref, self.spacing, **options)
        if regions is not None:
            return table
        columns = {name: values[: len(rows)] for name, values in table.to_dict().items() if name != "region"}
        return with_roles({**columns, "label": list(rows)}, roles_of(table) | {"label": "key"})

    def scores(self) -> Table:
        if any(map(_segments.has_overlap, self.volumes)):
            return self._of_overlapping()
        pred, ref = (_segments.flattened(volume).squeezed(self.flat)[0][0] for volume in self.volumes)
        return arrays.compare(pred, ref, self.spacing, **self.options)


def _doubts_of_names(pred: Volume, ref: Volume, numbering: Numbering) -> list[str]:
    """A folder of structures has no numbers of its own, so its partner needs names."""
    notes = []
    for volume, partner in (pred, ref), (ref, pred):
        ours, theirs = named(volume.segments), named(partner.segments)
        if not numbering.declared:
            notes += doubts_of_export(volume, partner)
        if not volume.path.is_dir():
            continue
        if len(numbering.labels) > 1 and ours and not theirs and not ours.keys() <= set(numbering.declared):
            raise FileError(
                f"{volume.path} has a file for each structure, but nothing says which labels of {partner.path} those "
                "are: name them in a --dataset-json"
            )
        if absent := [segment.name for key, segment in theirs.items() if key not in ours]:
            notes.append(f"{volume.path} has no file for {', '.join(absent)}; that is taken as empty")
    return notes


@dataclass(frozen=True)
class Scorer:
    reading: Reading
    naming: Naming
    numbering: Numbering
    options: Mapping[str, Any]
    draws: bool

    def _read(self, case: Case) -> tuple[Volume, Volume, list[str]]:
        calls = [partial(read_label_source, path, case.name, self.reading, self.numbering) for path in case.paths]
        ref, *others = together(calls)
        if not others:
            (ref,) = on_one_grid(self.numbering.applied([ref]), self.reading)
            return replace(ref, voxels=np.zeros_like(ref.voxels), warnings=()), ref, []
        notes = _doubts_of_names(others[0], ref, self.numbering)
        ref, pred = on_one_grid(self.numbering.applied([ref, *others]), self.reading)
        return pred, ref, notes

    def _doubts_of_values(self, pred: Volume, ref: Volume, table: Table) -> list[str]:
        some_label_is_shared = ((table["pred_count"] > 0) & (table["ref_count"] > 0)).any()
        if some_label_is_shared and not self.naming.source:
            return []
        ours, theirs = (_segments.present(volume) - {self.options.get("ignore")} for volume in (pred, ref))
        notes = self.naming.doubts_of_labels(pred.path, ours) + self.naming.doubts_of_labels(ref.path, theirs)
        if ours and theirs and not some_label_is_shared and ours.isdisjoint(theirs):
            notes.append(
                f"no label is in both files: {pred.path} holds {shown(ours)}, and {ref.path} {shown(theirs)}; if they "
                f"mean the same, join them, as with --region mask={min(ours)},{min(theirs)}"
            )
        return notes + ["neither file holds a label, so the case has no rows"] * (not len(table))

    def __call__(self, case: Case) -> tuple[dict[str, Any], list[str]]:
        pred, ref, notes = self._read(case)
        if not ref.spaced:
            message = f"neither {pred.path} nor {ref.path} holds a spacing: give it in mm with --spacing"
            raise FileError(message, "spacing")
        pair = _Pair(pred, ref, self.options)
        table = pair.scores()
        notes = [*pred.warnings, *ref.warnings, *notes, *self._doubts_of_values(pred, ref, table)]
        names = {s.label: printable(s.name) for volume in (pred, ref) for s in volume.segments if s.name}
        pictures = worst_slices(pair.volumes, table, pair.members, self.options.get("ignore")) if self.draws else []
        return Scores(table, names, pictures).stored(), notes
