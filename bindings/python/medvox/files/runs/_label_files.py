"""Reads the labels of a case, from one file or from a file for each structure, and numbers them by their names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..formats._formats import format_of
from ..formats._geometry import Reading, on_one_grid
from ..formats._numbering import Numbering, name_key, named
from ..formats._read import read_labels
from ..formats._segments import mask, no_structures, present, with_structure
from ..formats._volume import FileError, Segment, Volume
from ..layouts._case_folders import structures_in
from ..layouts._cases import Plan
from ..layouts._dataset_json import Naming, shown


def _names_in(path: Path, case: str) -> list[Segment]:
    """From headers alone. A structure that has a file to itself has no label of its own."""
    with suppress(Exception):  # A damaged file fails its case when that is read.
        if not path.is_dir():
            return list(format_of(path).segments(path))
        return [
            Segment(0, each, 0, 0)
            for name, (file, *_) in structures_in(path, case).items()
            for each in [segment.name for segment in named(_names_in(file, case)).values()] or [name]
        ]
    return []


def numbering_for(plan: Plan, naming: Naming, predictions: bool) -> Numbering:
    """The references' numbers go before the predictions'."""

    def distinct(paths: Iterator[tuple[Path, str]]) -> list[tuple[Segment, ...]]:
        return list(dict.fromkeys(tuple(_names_in(path, case)) for path, case in paths))

    ours = distinct((case.labels, case.name) for case in plan.cases if case.labels is not None)
    theirs = distinct((path, case.name) for case in plan.cases for path in case.files if predictions)
    ref_names, pred_names = ({key for segments in side for key in named(segments)} for side in (ours, theirs))
    have_values = all(segment.label for segments in (*ours, *theirs) for segment in segments)
    if ref_names and pred_names and ref_names.isdisjoint(pred_names) and have_values:
        examples = f"{min(pred_names)!r} against {min(ref_names)!r}"
        plan.warn(f"the predictions share no name with the references ({examples}), so they are matched by value")
        theirs = []
    return Numbering.of(naming.names, [*ours, *theirs])


def _own_structures(member: Volume, name: str, numbering: Numbering) -> dict[int, tuple[str, set[int]]]:
    """By the run's label, the name and the file's own labels of each structure that a file adds."""
    if listed := named(member.segments):
        return {numbering.labels[key]: (segment.name, {segment.label}) for key, segment in listed.items()}
    if len(values := present(member)) > 1:
        raise FileError(
            f"{member.path} lies among files of one structure each, but holds the labels {shown(values)}; "
            "a pattern such as 'ref/{case}/segmentation.nii.gz' says which file is meant"
        )
    if key := name_key(name):
        return {numbering.labels[key]: (name, values)}
    return {int(re.sub("[^0-9]", "", name) or 1): ("", values)}  # as in label_3.nii.gz


def _read_structures(folder: Path, files: dict[str, list[Path]], reading: Reading, numbering: Numbering) -> Volume:
    whole: Volume | None = None
    for name, (path, *rivals) in files.items():
        if rivals:
            raise FileError(f"several files hold the structure {name!r}: {', '.join(map(str, (path, *rivals)))}")
        member = read_labels(path, reading.max_voxels, reading.argmax)
        if whole is None:
            whole = replace(member, voxels=no_structures(member.shape), segments=(), warnings=())
        whole, member = on_one_grid([whole, member], replace(reading, spacing=None))
        whole = replace(whole, cropped=whole.cropped and member.cropped, warnings=whole.warnings + member.warnings)
        for label, (title, values) in _own_structures(member, name, numbering).items():
            if any(segment.label == label for segment in whole.segments):
                raise FileError(f"{path} holds the structure {title or label!r}, which another file there holds too")
            voxels, layer = with_structure(whole.voxels, label, mask(member, values))
            whole = replace(whole, voxels=voxels, segments=(*whole.segments, Segment(label, title, layer, label)))
    assert whole is not None
    return replace(whole, path=folder)


def read_label_source(path: Path, case: str, reading: Reading, numbering: Numbering) -> Volume:
    if path.is_dir() and (files := structures_in(path, case)):
        return _read_structures(path, files, reading, numbering)
    return read_labels(path, reading.max_voxels, reading.argmax)
