"""The text files that describe a dataset: MONAI's datalist and nnU-Net's dataset.json."""

from __future__ import annotations

import codecs
import json
import os
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from .._results import Problem
from ..formats._read import blaming, printable, split_name
from ..formats._volume import FileError, PathLike, Refused
from ._cases import Case, Plan, absolute


def _decoded(data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:  # as older Windows programs save it
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252")


def _document(path: Path) -> Any:
    with blaming(path):
        text = _decoded(path.read_bytes()).rstrip("\x1a")
        try:
            return yaml.safe_load(text) if path.suffix.lower() in (".yaml", ".yml") else json.loads(text)
        except json.JSONDecodeError as error:
            cause = f"{error}, at {text[error.pos : error.pos + 20]!r}; JSON allows no comments or trailing commas"
            raise Refused(f"it is not JSON: {cause}" if text.strip() else "it is empty") from None
        except yaml.YAMLError as error:
            raise Refused(f"it is not YAML: {' '.join(str(error).split())}") from None


def _located(root: Path, name: str) -> Path:
    """The path as written, or failing that, as the same name may be spelled on another system."""
    slashed = name.strip().replace("\\", "/")
    spellings = [name, slashed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)]
    return next((root / spelling for spelling in spellings if os.path.exists(root / spelling)), root / name)


def datalist_items(datalist: PathLike | Mapping[str, Any], key: str) -> list[Any]:
    """The entries under `key`, without those of fold -1, which MONAI leaves out too."""
    document = datalist if isinstance(datalist, Mapping) else _document(Path(datalist))
    where = "the datalist" if isinstance(datalist, Mapping) else str(datalist)
    items = document.get(key) if isinstance(document, Mapping) else document
    if not isinstance(items, list | tuple):
        keys = f"; its keys are {', '.join(map(str, document))}" if isinstance(document, Mapping) else ""
        raise FileError(f"{where} has no list of cases under {key!r}{keys}")
    items = [item for item in items if not (isinstance(item, Mapping) and item.get("fold") in (-1, "-1"))]
    if not items:
        raise FileError(f"{where} lists no cases under {key!r}")
    return items


def _names(value: Any) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [os.fspath(name) for name in values] if all(n and isinstance(n, str | os.PathLike) for n in values) else []


def from_datalist(
    datalist: PathLike | Mapping[str, Any], root: PathLike | None, key: str, image_key: str, label_key: str | None
) -> Plan:
    """Paths count from `root`, by default the datalist's folder. If no entry has labels, none needs them."""
    if root is None:
        root = "." if isinstance(datalist, Mapping) else Path(datalist).parent
    items: list[Any] = [
        item if isinstance(item, Mapping) else {image_key: item} for item in datalist_items(datalist, key)
    ]
    labelled, plan = any(item.get(label_key) for item in items), Plan()
    for number, item in enumerate(items, 1):
        images, labels = (
            [_located(absolute(root), name) for name in _names(item.get(each))] for each in (image_key, label_key)
        )
        name = split_name(images[0])[0] if images else f"entry {number}"
        if not images:
            plan.failed.append(Problem(name, f"the datalist's entry {item!r} gives no path under {image_key!r}"))
        elif labelled and len(labels) != 1:
            plan.failed.append(Problem(name, f"no partner: the entry {item!r} needs one path under {label_key!r}"))
        else:
            plan.cases.append(Case(name, tuple(images), labels[0] if labelled else None))
    names = [case.name for case in plan.cases]
    if len({*zip(names, (case.files for case in plan.cases), strict=True)}) > len(set(names)):
        # A folder per case, with the same file names in each.
        plan.cases = [c._replace(name=printable(f"{c.files[0].parent.name}/{c.name}")) for c in plan.cases]
    return plan


@dataclass
class Naming:
    """What a dataset.json says of its labels."""

    names: dict[int, str] = field(default_factory=dict)
    #: Every entry but background and ignore, if any of them is a union of labels.
    regions: dict[str, list[int]] | None = None
    ignore: int | None = None


def _whole(value: Any) -> int | None:
    try:
        return int(float(value)) if float(value).is_integer() else None
    except (TypeError, ValueError):
        return None


def read_naming(path: Path) -> Naming:
    """nnU-Net 2 maps names to labels. nnU-Net 1 and the Decathlon map labels to names."""
    document = _document(path)
    entries = document.get("labels") if isinstance(document, Mapping) else None
    if not isinstance(entries, Mapping):
        raise FileError(f"{path} has no mapping under 'labels'")
    inverted = all(_whole(key) is not None and isinstance(value, str) for key, value in entries.items())
    naming, groups = Naming(), {}
    for name, value in (entry[::-1] if inverted else entry for entry in entries.items()):
        given = [_whole(item) for item in (value if isinstance(value, list) else [value])]
        labels = [label for label in given if label is not None]
        if not labels or labels != given:
            raise FileError(f"{path} gives {value!r} for the label {name!r}, but must give whole numbers")
        if len(labels) == 1:
            naming.names[labels[0]] = printable(name)
        if name == "ignore":
            naming.ignore = labels[0]
        elif labels != [0]:
            groups[printable(name)] = labels
    naming.regions = groups if any(len(labels) > 1 for labels in groups.values()) else None
    return naming


def naming_for(dataset_json: PathLike | None, inputs: Iterable[PathLike | None], plan: Plan) -> Naming:
    """The file that was asked for, else only the names from one that lies in or beside an input folder."""
    if dataset_json is not None:
        return read_naming(Path(dataset_json))
    folders = [absolute(path) for path in inputs if path is not None and Path(path).is_dir()]
    for path in (place / "dataset.json" for folder in folders for place in (folder, folder.parent)):
        if os.path.isfile(path):
            try:
                return Naming(read_naming(path).names)
            except FileError as error:
                plan.warnings.append(Problem("", f"no label names are taken from it: {error}"))
    return Naming()
