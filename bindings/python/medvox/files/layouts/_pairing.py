"""Pairs images or predictions with their labels, by the names of their cases."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path

from .._results import Problem
from ..formats._formats import case_name, family_by_name, split_name
from ..formats._volume import FileError, PathLike
from ._case_folders import labels_in, structures_in
from ._cases import Case, Plan, absolute, natural
from ._channels import Groups, by_channel
from ._listing import Files, is_pattern, listing, matching, may_be_clutter
from ._words import Affix, pairing_affixes, without_channel

MISSING = ("fail", "empty", "skip")

_PATTERN_HINT = "a pattern such as 'ref/{case}/segmentation.nii.gz' says which files are meant"


def _no_scans(folder: Path) -> FileError:
    return FileError(f"{folder} holds no NIfTI, NRRD, DICOM or other scan, and no folder of a case; {_PATTERN_HINT}")


def _are_subfolders(where: PathLike, entries: Files) -> bool:
    return not is_pattern(where) and all(paths[0].is_dir() for paths in entries.values())


def _holds_scans(folder: Path) -> bool:
    found = listing(folder)
    return found.has_series or any(not may_be_clutter(paths[0]) for paths in found.scans.values())


def _entries(where: PathLike, plan: Plan) -> Files:
    """A folder's scans, or if it has none, its subfolders."""
    if is_pattern(where):
        return matching(where)
    found = listing(folder := absolute(where))
    if found.has_series:
        plan.warn(f"the DICOM series in {folder} is passed over: it lies among other scans")
    only_clutter = all(may_be_clutter(paths[0]) for paths in found.scans.values())
    folders = {name: paths for name, paths in found.folders.items() if only_clutter and _holds_scans(paths[0])}
    if not found.scans or len(folders) >= len(found.scans):
        if not found.folders:
            raise _no_scans(folder)
        return found.folders
    return found.scans


def _drop_clutter(files: Files, partners: Collection[str], plan: Plan) -> None:
    """Among scans of another kind, a file of these kinds that has no partner is a plot, a cache or a source."""
    kinds = {name: family_by_name(paths[0]) for name, paths in files.items() if may_be_clutter(paths[0])}
    usual = Counter(kinds.values()).most_common(1)[0][0] if kinds and len(kinds) == len(files) else None
    for name, kind in kinds.items():
        if kind != usual and name not in partners and without_channel(name) not in partners:
            plan.warn(
                f"{files.pop(name)[0]} is passed over: it has no partner, and lies among other kinds of scan", name
            )


def _without_affix(files: Files, affix: Affix) -> Files:
    renamed: Files = defaultdict(list)
    for name, paths in files.items():
        renamed[affix.removed(name)] += paths
    return dict(renamed)


def _named_alike(files: Files, labels: Files, channels: bool, plan: Plan) -> tuple[Files, Files]:
    affixes = pairing_affixes(files.keys(), labels.keys(), channels)
    if any(affix != Affix() and not affix.is_telling for affix in affixes):
        plan.warn(f"no two names are the same, so {affixes[0]} is paired with {affixes[1]}")
    return _without_affix(files, affixes[0]), _without_affix(labels, affixes[1])


def _apart(files: Files, labels: Files) -> tuple[Files, Files]:
    """'{case}.nii' also matches what '{case}_gt.nii' does. The narrower pattern keeps such files."""
    ours, theirs = ({paths[0] for paths in each.values()} for each in (files, labels))
    if theirs < ours:
        return {name: paths for name, paths in files.items() if paths[0] not in theirs}, labels
    if ours < theirs:
        return files, {name: paths for name, paths in labels.items() if paths[0] not in ours}
    return files, labels


def _open_label_folders(sides: list[tuple[Files, bool]]) -> None:
    """Replaces each case's folder by its labels. A lone file is a label map, unless other cases have several."""
    lone = []
    has_structures = False
    for files, predicted in sides:
        for name in [name for name, paths in files.items() if paths[0].is_dir()]:
            files[name] = labels_in(files[name][0], name, predicted)
            if not files[name]:
                del files[name]
            elif len(files[name]) == 1 and files[name][0].is_dir():
                structures = list(structures_in(files[name][0], name).values())
                has_structures |= len(structures) > 1
                lone += [(files, name, structures[0])] if len(structures) == 1 else []
    for files, name, paths in () if has_structures else lone:
        files[name] = paths


def _add_case(name: str, group: dict[int, list[Path]], partner: list[Path], fault: str | None, plan: Plan) -> None:
    if rivals := next((paths for paths in (*group.values(), partner) if len(paths) > 1), None):
        fault = f"several files have this case name: {', '.join(map(str, rivals))}; {_PATTERN_HINT}"
    if fault is None:
        plan.cases.append(Case(name, tuple(group[c][0] for c in sorted(group)), partner[0] if partner else None))
    else:
        plan.failed.append(Problem(name, fault))


def _from_many(first: PathLike, second: PathLike | None, channels: bool, missing: str) -> Plan:
    plan, roles = Plan(), ("image", "label file") if channels else ("prediction", "reference")
    files, labels = _entries(first, plan), {} if second is None else _entries(second, plan)
    by_folder = [
        where for where, found in ((first, files), (second, labels)) if where and _are_subfolders(where, found)
    ]
    plan.inputs += [path for each in (files, labels) for paths in each.values() for path in paths]
    if second is not None:
        files, labels = _apart(files, labels) if is_pattern(first) or is_pattern(second) else (files, labels)
        files, labels = _named_alike(files, labels, channels, plan)
    _drop_clutter(files, labels, plan)
    _drop_clutter(labels, {*files, *map(without_channel, files)}, plan)
    _open_label_folders([(labels, False)] if channels else [(labels, False), (files, True)])
    groups: Groups = {name: {-1: paths} for name, paths in files.items()}
    faults: dict[str, str] = {}
    if channels:
        groups, faults = by_channel(files, None if second is None else labels, plan)
    # Any folder has subfolders. They are taken for cases only if that gives some.
    if by_folder and not (groups if second is None else groups.keys() & labels.keys()):
        raise _no_scans(absolute(by_folder[0]))
    hint = "" if groups.keys() & labels.keys() else f"; {_PATTERN_HINT}"

    for name in sorted(groups.keys() | labels.keys(), key=natural):
        group, partner, fault = groups.get(name, {}), labels.get(name, []), faults.get(name)
        if not group:
            fault = f"no partner: {partner[0]} has no {roles[0]} in {absolute(first)}"
            if missing == "skip":
                plan.skipped.append(name)
                plan.warn(f"{fault}, so it is skipped", name)
                continue
            if missing == "empty":
                plan.warn(f"{fault}, so that is taken as empty", name)
            fault = None if missing == "empty" else fault + hint
        elif second is not None and not partner:
            fault = f"no partner: {group[min(group)][0]} has no {roles[1]} in {absolute(second)}{hint}"
        _add_case(name, group, partner, fault, plan)
    return plan


def _is_one_scan(where: PathLike, beside_a_file: bool) -> bool:
    if is_pattern(where) or not Path(where).is_dir():
        return not is_pattern(where)
    found = listing(absolute(where))
    return found.has_series and (beside_a_file or all(may_be_clutter(paths[0]) for paths in found.scans.values()))


def _ensure_exists(where: PathLike) -> None:
    if not is_pattern(where) and not Path(where).exists():
        raise FileError(f"{absolute(where)} does not exist")


def _name_of(scan: Path) -> str:
    return case_name(scan.resolve().name) if scan.is_dir() else split_name(scan)[0]


def labels_alone(where: PathLike) -> Plan:
    """The cases of one file, folder or pattern of labels."""
    _ensure_exists(where)
    if _is_one_scan(where, beside_a_file=False):
        return Plan([Case(_name_of(absolute(where)), (), absolute(where))])
    plan = Plan()
    labels = _entries(where, plan)
    plan.inputs += [path for paths in labels.values() for path in paths]
    _drop_clutter(labels, (), plan)
    _open_label_folders([(labels, False)])
    if not labels:
        raise _no_scans(absolute(where))
    for name in sorted(labels, key=natural):
        _add_case(name, {}, labels[name], None, plan)
    return plan


def match(first: PathLike, second: PathLike | None, channels: bool = False, missing: str = "fail") -> Plan:
    """The cases of two folders or patterns. Two scans are one case, whatever their names.

    `first` holds images if they may have `channels`, else predictions.
    """
    given = [where for where in (first, second) if where is not None]
    for where in given:
        _ensure_exists(where)
    has_file = any(Path(where).is_file() for where in given)
    single = {_is_one_scan(where, has_file) for where in given}
    if len(single) > 1:
        raise FileError(f"{' and '.join(str(absolute(where)) for where in given)} must be two files or two folders")
    if single == {False}:
        return _from_many(first, second, channels, missing)
    one, other = absolute(first), None if second is None else absolute(second)
    return Plan([Case(_name_of(one if channels or other is None else other), (one,), other)])
