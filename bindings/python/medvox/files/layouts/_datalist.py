"""MONAI's datalist, of which the Decathlon's dataset.json is one."""

from __future__ import annotations

import itertools
import os
import unicodedata
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .._results import Problem
from ..formats._formats import printable, split_name
from ..formats._volume import FileError, PathLike
from ._cases import Case, Plan, absolute
from ._documents import read_document


class Keys(NamedTuple):
    cases: str
    image: str
    labels: str | None


def _located(root: Path, name: str) -> Path:
    """The path as written, or failing that, as the same name may be spelled on another system."""
    slashed = name.strip().replace("\\", "/")
    spellings = [name, slashed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)]
    return next((root / spelling for spelling in spellings if os.path.exists(root / spelling)), root / name)


def _with_channels(path: Path) -> list[Path]:
    """nnU-Net 1 lists case.nii.gz for the files case_0000.nii.gz, case_0001.nii.gz and so on."""
    if os.path.lexists(path) or not (extension := split_name(path)[1]):
        return [path]
    stem, ending = path.name[: -len(extension) - 1], path.name[-len(extension) - 1 :]
    channels = (path.with_name(f"{stem}_{number:04}{ending}") for number in itertools.count())
    return list(itertools.takewhile(os.path.exists, channels)) or [path]


def _items(document: Any, source: str, key: str) -> list[Any]:
    """The entries under `key`, without those of fold -1, which MONAI leaves out too."""
    items = document.get(key) if isinstance(document, Mapping) else document
    if not isinstance(items, list | tuple):
        keys = f"; its keys are {', '.join(map(str, document))}" if isinstance(document, Mapping) else ""
        raise FileError(f"{source} has no list of cases under {key!r}{keys}")
    items = [item for item in items if not (isinstance(item, Mapping) and item.get("fold") in (-1, "-1"))]
    if not items:
        raise FileError(f"{source} lists no cases under {key!r}")
    return items


def _names(value: Any) -> list[str]:
    values = value if isinstance(value, list | tuple) else [value]
    return [os.fspath(name) for name in values] if all(n and isinstance(n, str | os.PathLike) for n in values) else []


def _named_apart(cases: list[Case]) -> list[Case]:
    """Where files share a name, it gets as many of their folders in front as tell them apart, or else a number."""
    images = {case.files[0] for case in cases}
    for depth in range(max((len(path.parents) for path in images), default=1)):
        names = [Path(*case.files[0].parts[-1 - depth : -1], case.name).as_posix() for case in cases]
        if len(set(names)) >= len(images):
            break
    else:
        names = [case.name for case in cases]
    seen: Counter[str] = Counter()
    result = []
    for case, name in zip(cases, names, strict=True):
        seen[name] += 1
        result.append(case._replace(name=printable(name if seen[name] == 1 else f"{name} ({seen[name]})")))
    return result


def _without_repeats(cases: list[Case], source: str, plan: Plan, keep: bool) -> list[Case]:
    """Also warns of a file that two different entries share."""
    entries: set[tuple[str, ...]] = set()
    owners: dict[str, str] = {}
    kept = []
    for case in cases:
        paths = tuple(map(os.path.realpath, case.paths))
        if paths in entries:
            plan.warn(f"{source} lists it again; it is counted {'each time' if keep else 'once'}", case.name)
        elif shared := next((path for path in paths if path in owners), None):
            plan.warn(f"{source} gives {shared} for {owners[shared]} too", case.name)
        if keep or paths not in entries:
            kept.append(case)
        entries.add(paths)
        owners |= dict.fromkeys(paths, case.name)
    return kept


def from_datalist(
    datalist: PathLike | Mapping[str, Any], root: PathLike | None, keys: Keys, keep_repeats: bool = False
) -> tuple[Plan, Any]:
    """The plan and the document. Paths count from `root`, by default the datalist's folder.

    If no entry has labels, none needs them.
    """
    plan = Plan()
    if isinstance(datalist, Mapping):
        document, source, folder = datalist, "the datalist", Path()
    else:
        document, source, folder = read_document(Path(datalist), plan), str(datalist), Path(datalist).parent
    folder = absolute(folder if root is None else root)
    items: list[Any] = [
        item if isinstance(item, Mapping) else {keys.image: item} for item in _items(document, source, keys.cases)
    ]
    labelled, cases = any(item.get(keys.labels) for item in items), []
    for number, item in enumerate(items, 1):
        images, labels = ([_located(folder, name) for name in _names(item.get(key))] for key in keys[1:])
        name = split_name(images[0])[0] if images else f"entry {number}"
        images = [channel for path in images for channel in _with_channels(path)]
        plan.inputs += images + labels
        if not images:
            plan.failed.append(Problem(name, f"the datalist's entry {item!r} gives no path under {keys.image!r}"))
        elif labelled and len(labels) != 1:
            plan.failed.append(Problem(name, f"no partner: the entry {item!r} needs one path under {keys.labels!r}"))
        else:
            cases.append(Case(name, tuple(images), labels[0] if labelled else None))
    plan.cases = _named_apart(_without_repeats(cases, source, plan, keep_repeats))
    return plan, document
