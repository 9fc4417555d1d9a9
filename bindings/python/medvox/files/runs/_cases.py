"""Which files make up which case."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._results import Problem
from ..formats._read import blaming, split_name
from ..formats._volume import FileError, PathLike

_CHANNEL = re.compile(r"(?s)(.+)_([0-9]{4})")
_PRECEDENCE = {"npy": 1, "png": 2}  # beside a scan of the same name, these are its cache or its preview

Files = dict[str, list[Path]]


class Case(NamedTuple):
    name: str
    #: The prediction, or the files of the image's channels.
    files: tuple[Path, ...]
    #: The reference, or the labels.
    labels: Path | None


@dataclass
class Plan:
    """The cases to run, and those that failed before any file was read."""

    cases: list[Case] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def absolute(path: PathLike) -> Path:
    """Workers may have another working folder."""
    return Path(path).absolute()


def _natural(name: str) -> tuple[list[str | int], str]:
    """Sorts case_2 before case_10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", name))], name


def _scans(folder: Path) -> Files:
    found: Files = defaultdict(list)
    with blaming(folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$")) and not path.is_dir())
    for path in paths:
        name, extension = split_name(path)
        if extension and not extension.startswith("img"):  # an .img is reached through its .hdr
            found[name].append(path)
    if not found:
        raise FileError(f"{folder} holds no NIfTI, NRRD, MetaImage, .npy or PNG file")
    for name, rivals in found.items():
        ranks = [_PRECEDENCE.get(split_name(path)[1], 0) for path in rivals]
        found[name] = [path for path, rank in zip(rivals, ranks, strict=True) if rank == min(ranks)]
    return dict(found)


def _drop_pictures(files: Files, partners: Files, plan: Plan) -> None:
    """Among scans of other formats, a PNG with no partner is a screenshot or a plot."""
    pictures = [name for name, paths in files.items() if split_name(paths[0])[1] == "png"]
    if len(pictures) < len(files):
        for name in pictures:
            if name not in partners:
                plan.warnings.append(Problem(name, f"{files.pop(name)[0]} is passed over: a picture among scans"))


def _by_channel(images: Files, labels: Files | None) -> dict[str, dict[int, list[Path]]]:
    """Groups nnU-Net's case_0000, case_0001. Cases that are merely numbered so have labels of their full names."""
    matches = {name: match for name in images if (match := _CHANNEL.fullmatch(name)) and name not in (labels or ())}
    firsts = {match[1] for match in matches.values() if match[2] == "0000"}
    if labels is None:
        # One series alone, scan_0000 to scan_0009, is far more often ten cases than ten channels.
        stems = firsts if len(firsts) > 1 or len(matches) == 1 else set()
    else:
        numbered = {match[1] for name in labels if name in images and (match := _CHANNEL.fullmatch(name))}
        stems = (firsts - numbered) | labels.keys()
    groups: dict[str, dict[int, list[Path]]] = defaultdict(dict)
    for name, paths in images.items():
        match = matches.get(name)
        if match and match[1] in stems and match[1] not in images:
            groups[match[1]][int(match[2])] = paths
        else:
            groups[name][-1] = paths
    return dict(groups)


def _from_folders(first: Path, second: Path | None, roles: tuple[str, str], channels: bool) -> Plan:
    plan, files = Plan(), _scans(first)
    labels = None if second is None else _scans(second)
    _drop_pictures(files, labels or {}, plan)
    _drop_pictures(labels or {}, files, plan)
    groups = _by_channel(files, labels) if channels else {name: {-1: paths} for name, paths in files.items()}
    # The number of channels that most cases have, so that one stray file fails no other case.
    lasts = Counter(max(group) for group in groups.values() if -1 not in group)
    count = 1 + max(lasts, key=lambda last: (lasts[last], last), default=-1)

    for name in sorted(groups.keys() | (labels or {}).keys(), key=_natural):
        group, partner = groups.get(name, {}), (labels or {}).get(name, [])
        rivals = next((paths for paths in (*group.values(), partner) if len(paths) > 1), None)
        wanted = range(0 if -1 in group else max(count, len(group)))
        absent = [f"{name}_{channel:04}" for channel in wanted if channel not in group]
        if not group:
            cause = f"no partner: {partner[0]} has no {roles[0]} in {first}"
        elif labels is not None and not partner:
            cause = f"no partner: {group[min(group)][0]} has no {roles[1]} in {second}"
        elif rivals:
            cause = f"several files have this case name: {', '.join(map(str, rivals))}"
        elif absent:
            cause = f"{first} lacks the channel {absent[0]}"
        else:
            plan.cases.append(Case(name, tuple(group[c][0] for c in sorted(group)), partner[0] if partner else None))
            continue
        plan.failed.append(Problem(name, cause))
    return plan


def match(first: PathLike, second: PathLike | None, roles: tuple[str, str], channels: bool = False) -> Plan:
    """The cases of two files or two folders. Two files are one case, whatever their names, and take the second's."""
    one, other = absolute(first), None if second is None else absolute(second)
    for path in one, other:
        if path is not None and not path.exists():
            raise FileError(f"{path} does not exist")
    if other is not None and one.is_dir() != other.is_dir():
        raise FileError(f"{one} and {other} must be two files or two folders")
    if one.is_dir():
        return _from_folders(one, other, roles, channels)
    return Plan([Case(split_name(one if channels or other is None else other)[0], (one,), other)])
