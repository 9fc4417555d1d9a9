"""What is what in the folder of one case."""

from __future__ import annotations

from pathlib import Path

from ..formats._dicom import dicom_files, holds_segmentation, is_dicom
from ..formats._formats import blaming
from . import _words
from ._cases import natural
from ._listing import Files, Listing, listing, may_be_clutter

_ANY_LABELS = _words.LABELS | _words.REFERENCE | _words.PREDICTION
_MOST_DEPTH = 4  # as in study/series, and against a link that leads back


def _parts(files: Files, case: str) -> Files:
    parts = {_words.own_part(name, case): paths for name, paths in files.items()}
    return {name: parts[name] for name in sorted(parts, key=natural)}


def _called(files: Files, words: set[str]) -> Files:
    return {name: paths for name, paths in files.items() if _words.letters(name) in words}


def _without(files: Files, words: set[str]) -> Files:
    return {name: paths for name, paths in files.items() if _words.letters(name) not in words}


def _scans(found: Listing, case: str) -> Files:
    """Without the previews and caches that lie beside real scans."""
    scans = _parts(found.scans, case)
    real = {name: paths for name, paths in scans.items() if not may_be_clutter(paths[0]) or is_dicom(paths[0])}
    return real if real or found.has_series else scans


def _is_segmentation(path: Path) -> bool:
    with blaming(path):
        return is_dicom(path) and holds_segmentation(path)


def structures_in(folder: Path, case: str) -> Files:
    """The files that may each hold a structure, by its name."""
    found = listing(folder)
    scans = _without(_scans(found, case), _words.IMAGE)
    if found.has_series and not scans:
        return {path.stem: [path] for path in dicom_files(folder) if _is_segmentation(path)}
    return scans


def labels_in(folder: Path, case: str, predicted: bool, depth: int = 0) -> list[Path]:
    """The file or folder that is called labels, else the folder itself. Several if nothing says which is meant."""
    found = listing(folder)
    entries = _parts(found.folders, case) | _parts(found.scans, case)
    called = _called(entries, _words.PREDICTION if predicted else _words.REFERENCE) or _called(entries, _words.LABELS)
    if not called and (found.has_series or structures_in(folder, case)):
        return [folder]
    paths = [path for paths in (called or _without(found.folders, _words.IMAGE)).values() for path in paths]
    if len(paths) == 1 and paths[0].is_dir() and depth < _MOST_DEPTH:
        return labels_in(paths[0], case, predicted, depth + 1)
    return paths


def channels_in(folder: Path, case: str, depth: int = 0) -> Files:
    """The images, by the name of their channel: those that are called images, else all that are not called labels."""
    found = listing(folder)
    if found.has_series:
        return {"": [folder]}
    scans = {name: p for name, p in _without(_scans(found, case), _ANY_LABELS).items() if not _is_segmentation(p[0])}
    folders = _without(_parts(found.folders, case), _ANY_LABELS)
    if images := _called(scans, _words.IMAGE) or (not _called(folders, _words.IMAGE) and scans):
        return images
    paths = [path for paths in (_called(folders, _words.IMAGE) or folders).values() for path in paths]
    if len(paths) == 1 and depth < _MOST_DEPTH:
        return channels_in(paths[0], case, depth + 1)
    return {"": paths} if paths else {}
