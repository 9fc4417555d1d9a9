"""nnU-Net's and the Decathlon's dataset.json, and its checks against itself and against the data."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal, InvalidOperation
from functools import partial
from pathlib import Path
from typing import Any

from ..formats._formats import printable
from ..formats._volume import FileError, PathLike, figures
from ._cases import Plan
from ._documents import read_document
from ._listing import top_folder

_MOST_SHOWN = 8


def shown(labels: Collection[int]) -> str:
    return figures(sorted(labels)[:_MOST_SHOWN], ", ") + ", ..." * (len(labels) > _MOST_SHOWN)


@dataclass(frozen=True)
class Naming:
    """What a dataset.json says."""

    source: str = ""
    names: dict[int, str] = field(default_factory=dict)
    #: Every entry but background and ignore, if any of them is a union of labels.
    regions: dict[str, list[int]] | None = None
    ignore: int | None = None
    #: Every label that any entry holds.
    declared: tuple[int, ...] = ()
    channels: int | None = None
    cases: int | None = None

    def doubts_of_labels(self, path: Path, present: Iterable[int]) -> list[str]:
        others = set(present).difference(self.declared, [0]) if self.source else ()
        return [f"{path} holds the labels {shown(others)}, which {self.source} does not declare"] if others else []

    def doubts_of_channels(self, count: int) -> list[str]:
        differs = self.channels is not None and self.channels != count
        return [f"it has {count} channels, but {self.source} names {self.channels}"] if differs else []

    def doubts_of_dataset(self, cases: int, present: Iterable[int]) -> list[str]:
        notes = []
        if self.cases is not None and self.cases != cases:
            notes.append(f"{self.source} gives numTraining as {self.cases}, but there are {cases} cases")
        if absent := set(self.declared).difference(present, [0, self.ignore]):
            notes.append(f"{self.source} declares the labels {shown(absent)}, which no case holds")
        return notes


def _whole(value: Any) -> int | None:
    """A float above 2^53 has lost its last digits already."""
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return None
    limit = 2**53 if isinstance(value, float) else 2**63
    return int(number) if number.is_finite() and abs(number) < limit and number == int(number) else None


def _groups(source: str, entries: Mapping[Any, Any]) -> list[tuple[str, list[int]]]:
    """nnU-Net 2 maps names to labels. nnU-Net 1 and the Decathlon map labels to names."""
    inverted = all(_whole(key) is not None and isinstance(value, str) for key, value in entries.items())
    groups = []
    for name, value in (entry[::-1] if inverted else entry for entry in entries.items()):
        given = [_whole(item) for item in (value if isinstance(value, list) else [value])]
        labels = [label for label in given if label is not None]
        if not labels or labels != given:
            raise FileError(f"{source} gives {value!r} for the label {name!r}, but must give exact whole numbers")
        groups.append((printable(name), labels))
    return groups


def _contradictions(document: Mapping[str, Any], groups: list[tuple[str, list[int]]], naming: Naming) -> list[str]:
    found = []
    for place, (name, labels) in enumerate(groups):
        for other, theirs in groups[:place]:
            if set(labels) == set(theirs):
                found.append(f"gives the same labels, {shown(labels)}, to {other!r} and {name!r}")
            elif name == other:
                found.append(f"gives the name {name!r} to {shown(theirs)} and to {shown(labels)}")
        if name.lower() == "background" and labels != [0]:
            found.append(f"gives {shown(labels)} for the background, but only 0 is taken as that")
        elif name.lower() != "background" and 0 in labels and len(labels) > 1:
            found.append(f"puts the background, 0, into {name!r}")
        if name == "ignore" and len(labels) > 1:
            found.append(f"gives several ignore labels, but only {labels[0]} is taken")
        elif name != "ignore" and naming.ignore in labels and len(labels) > 1:
            found.append(f"puts the ignore label, {naming.ignore}, into {name!r}")
    order, listed = document.get("regions_class_order"), document.get("training")
    if naming.regions and isinstance(order, list) and len(order) != len(naming.regions):
        found.append(f"has {len(naming.regions)} regions, but {len(order)} entries in regions_class_order")
    if isinstance(listed, list) and naming.cases not in (None, len(listed)):
        found.append(f"gives numTraining as {naming.cases}, but lists {len(listed)} cases")
    return found


def naming_in(document: Any, source: str, plan: Plan) -> Naming:
    entries = document.get("labels") if isinstance(document, Mapping) else None
    if not isinstance(entries, Mapping):
        raise FileError(f"{source} has no mapping under 'labels'")
    groups = _groups(source, entries)
    regions = {name: labels for name, labels in groups if name != "ignore" and labels != [0]}
    channels = document.get("channel_names") or document.get("modality")
    naming = Naming(
        source,
        names={labels[0]: name for name, labels in groups if len(labels) == 1},
        regions=regions if any(len(labels) > 1 for labels in regions.values()) else None,
        ignore=next((labels[0] for name, labels in groups if name == "ignore"), None),
        declared=tuple(label for _, labels in groups for label in labels),
        channels=len(channels) if isinstance(channels, Mapping | list) else None,
        cases=_whole(document.get("numTraining")),
    )
    for contradiction in _contradictions(document, groups, naming):
        plan.warn(f"{source} {contradiction}")
    return naming


def names_only(read: Callable[[], Any], source: str, plan: Plan, options: Mapping[str, Any]) -> Naming:
    """Of a file that nobody asked for. It warns of what is left unused, unless `options` has the user's own choice."""
    try:
        naming = naming_in(read(), source, plan)
    except FileError as error:
        plan.warn(f"no label names are taken from it: {error}")
        return Naming()
    unused = [f"the ignore label {naming.ignore}"] * (naming.ignore is not None and options.get("ignore") is None)
    if naming.regions and "regions" in options and options["regions"] is None and options.get("labels") is None:
        unused.append("regions")
    if unused:
        plan.warn(f"{source} declares {' and '.join(unused)}, but only its names are used: give it with --dataset-json")
    return replace(naming, regions=None, ignore=None)


def naming_for(
    dataset_json: PathLike | None, inputs: Iterable[PathLike | None], plan: Plan, options: Mapping[str, Any]
) -> Naming:
    """The file that was asked for, else only the names from one that lies in or beside an input folder."""
    if dataset_json is not None:
        return naming_in(read_document(Path(dataset_json), plan), str(dataset_json), plan)
    folders = [folder for where in inputs if where is not None and (folder := top_folder(where)).is_dir()]
    for path in (place / "dataset.json" for folder in folders for place in (folder, folder.parent)):
        if os.path.isfile(path):
            return names_only(partial(read_document, path, plan), str(path), plan, options)
    return Naming()
