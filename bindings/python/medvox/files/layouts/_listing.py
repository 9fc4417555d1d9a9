"""The scans in a folder, or those that a pattern names."""

from __future__ import annotations

import glob
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ..formats._dicom import is_dicom, is_series
from ..formats._formats import blaming, case_name, family_by_name, split_name
from ..formats._volume import FileError, PathLike
from ._cases import absolute

#: By name. More than one path means that nothing says which is meant.
Files = dict[str, list[Path]]

PLACEHOLDER = "{case}"

# Of several files with one name, the others are taken for its caches, previews or sources.
_FIRST_CHOICES = "nii nii.gz hdr hdr.gz nrrd nhdr mha mhd", "npy", "png", "mgz mgh mgh.gz mnc mnc.gz"
_RANKS = {extension: rank for rank, extensions in enumerate(_FIRST_CHOICES) for extension in extensions.split()}


class Listing(NamedTuple):
    scans: Files
    #: Whether it holds the slices of a DICOM series. No DICOM file is then among the scans.
    has_series: bool
    folders: Files


def may_be_clutter(path: Path) -> bool:
    """Whether it is of a kind that also lies around among scans: a plot, a preview, a cache or a source."""
    return not path.is_dir() and (family_by_name(path) in ("picture", "TIFF", "DICOM", "") or path.suffix == ".npz")


def listing(folder: Path) -> Listing:
    with blaming(folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__MACOSX")))
    folders = [path for path in paths if path.is_dir()]
    files = sorted(set(paths).difference(folders))
    # An .img is reached through its .hdr.
    scans = [path for path in files if (extension := split_name(path)[1]) and not extension.startswith("img")]
    dicom = [p for p in files if family_by_name(p) in ("DICOM", "") and p.name != "DICOMDIR" and is_dicom(p)]
    has_series = is_series(dicom)

    found: Files = defaultdict(list)
    for path in sorted(set(scans).difference(dicom) if has_series else {*scans, *dicom}):
        # What follows the last dot of a DICOM file's name is often part of its number.
        found[case_name(path.name) if path.suffix[1:].isdigit() else split_name(path)[0]].append(path)
    for name, rivals in found.items():
        ranks = [_RANKS.get(split_name(path)[1], len(_FIRST_CHOICES)) for path in rivals]
        found[name] = [path for path, rank in zip(rivals, ranks, strict=True) if rank == min(ranks)]
    return Listing(dict(found), has_series, {case_name(path.name): [path] for path in folders})


def is_pattern(where: PathLike) -> bool:
    return PLACEHOLDER in os.fspath(where) and not os.path.exists(where)


def top_folder(where: PathLike) -> Path:
    """The path itself, or for a pattern, the last folder before the first placeholder."""
    path = absolute(where)
    return next(folder for folder in path.parents if PLACEHOLDER not in str(folder)) if is_pattern(where) else path


def matching(pattern: PathLike) -> Files:
    """The placeholder stands for a case's name, the same wherever it occurs."""
    first, second, *others = parts = str(absolute(pattern)).split(PLACEHOLDER)
    rule = re.compile(f"(?s){re.escape(first)}(.+)" + "(?:\\1)".join(map(re.escape, (second, *others))))
    found: Files = defaultdict(list)
    for path in sorted(glob.glob("*".join(map(glob.escape, parts)))):
        if match := rule.fullmatch(path):
            found[case_name(match[1])].append(Path(path))
    if not found:
        raise FileError(f"nothing matches {absolute(pattern)}")
    return dict(found)
