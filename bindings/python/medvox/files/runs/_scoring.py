"""Scores one case on disk: its reference, and the prediction of each method."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._table import Table
from ..formats import _segments
from ..formats._formats import printable
from ..formats._geometry import Reading, on_one_grid
from ..formats._grids import resampled, to_ras
from ..formats._numbering import Numbering, doubts_of_export, named
from ..formats._read import read_image
from ..formats._volume import FileError, Volume
from ..layouts._cases import Case
from ..layouts._dataset_json import Naming, shown
from ..reports._faults import faults
from ..reports._slices import Picture, picture
from ._label_files import read_label_source
from ._pair import Pair, Tables
from ._rules import Rules
from ._run import together
from ._tables import restored_table, stored_table


class Scores(NamedTuple):
    """Of one prediction."""

    tables: Tables
    names: dict[int, str]
    pictures: list[Picture]

    def stored(self) -> dict[str, Any]:
        """In what JSON can hold."""
        return {
            "tables": [None if table is None else stored_table(table) for table in self.tables],
            "names": list(self.names.items()),
            "pictures": [each._asdict() for each in self.pictures],
        }

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> Scores:
        masks, *others = stored["tables"]
        tables = Tables(restored_table(masks), *(None if table is None else restored_table(table) for table in others))
        return cls(tables, dict(stored["names"]), [Picture(**each) for each in stored["pictures"]])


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
    rules: Rules
    draws: bool
    #: Their names, if there are several.
    methods: tuple[str, ...] = ()

    def _read(self, case: Case) -> Iterator[tuple[Volume | None, Volume]]:
        """Each method's prediction, or None if it has none, with the reference. That is read once."""
        read = partial(read_label_source, case=case.name, reading=self.reading, numbering=self.numbering)
        paths: list[Path | None] = list(case.files)
        for position in case.absent:
            paths.insert(position, None)
        first, *others = paths or [None]
        ref, *pred = together([partial(read, path) for path in (case.labels, first) if path is not None])
        yield pred.pop() if pred else None, ref
        for path in others:
            yield None if path is None else read(path), ref

    def _aligned(self, pred: Volume | None, ref: Volume) -> tuple[Volume, Volume, list[str]]:
        if pred is None:
            (ref,) = on_one_grid(self.numbering.applied([ref]), self.reading)
            return replace(ref, voxels=np.zeros_like(ref.voxels), warnings=()), ref, []
        notes = _doubts_of_names(pred, ref, self.numbering)
        ref, pred = on_one_grid(self.numbering.applied([ref, pred]), self.reading)
        return pred, ref, notes

    def _refuse_other_labels(self, volume: Volume) -> None:
        """Another numbering, such as that of BraTS before 2023, would give scores that look right."""
        if (preset := self.rules.preset) is None:
            return
        expected = set().union(*preset.regions.values(), preset.other_labels, self.rules.options["ignore"])
        if others := _segments.present(volume) - expected:
            held = f"label{'s' * (len(others) > 1)} {shown(others)}"
            raise FileError(f"{volume.path} holds the {held}, but the preset {preset.name} expects {shown(expected)}")

    def _doubts_of_values(self, pred: Volume, ref: Volume, table: Table) -> list[str]:
        some_label_is_shared = ((table["pred_count"] > 0) & (table["ref_count"] > 0)).any()
        if self.rules.has_instances or (some_label_is_shared and not self.naming.source):
            return []
        ours, theirs = (_segments.present(volume).difference(self.rules.options["ignore"]) for volume in (pred, ref))
        notes = self.naming.doubts_of_labels(pred.path, ours) + self.naming.doubts_of_labels(ref.path, theirs)
        if ours and theirs and not some_label_is_shared and ours.isdisjoint(theirs):
            notes.append(
                f"no label is in both files: {pred.path} holds {shown(ours)}, and {ref.path} {shown(theirs)}; if they "
                f"mean the same, join them, as with --region mask={min(ours)},{min(theirs)}"
            )
        return notes + ["neither file holds a label, so the case has no rows"] * (not len(table))

    def _backdrop(self, image: Volume, ref: Volume) -> Volume:
        """The scan on the reference's grid, in RAS order."""
        fitted = on_one_grid([ref, image], replace(self.reading, spacing=None))[1]
        if fitted.shape != ref.shape:  # The reference holds only the box round its segments.
            fitted = resampled(image, ref)
        return to_ras(replace(ref, voxels=fitted.voxels[:1]))

    def __call__(self, case: Case) -> tuple[list[dict[str, Any]], list[str]]:
        """The stored scores of each method, and the warnings."""
        stored, notes, image = [], [], cache(partial(read_image, max_voxels=self.reading.max_voxels))
        for method, (prediction, reference) in zip(self.methods or [""], self._read(case), strict=True):
            pred, ref, doubts = self._aligned(prediction, reference)
            if not ref.spaced:
                message = f"neither {pred.path} nor {ref.path} holds a spacing: give it in mm with --spacing"
                raise FileError(message, "spacing")
            self._refuse_other_labels(ref)
            self._refuse_other_labels(pred)
            pair, pictures = Pair(pred, ref, self.rules), []
            tables = pair.tables()
            notes += [*pred.warnings, *ref.warnings]
            doubts += self._doubts_of_values(pred, ref, tables.masks)
            notes += [f"method {method}: {doubt}" if method else doubt for doubt in doubts]
            if self.draws and (found := faults(scene := pair.scene(), tables.masks, tables.lesions)):
                try:
                    backdrop = None if case.backdrop is None else self._backdrop(image(case.backdrop), ref)
                except FileError as error:
                    backdrop, notes = None, [*notes, f"it is drawn without its scan: {error}"]
                pictures = [picture(scene, fault, backdrop) for fault in found]
            segments = () if self.rules.has_instances else (*pred.segments, *ref.segments)
            stored.append(Scores(tables, {s.label: printable(s.name) for s in segments if s.name}, pictures).stored())
        return stored, list(dict.fromkeys(notes))
