"""Checks the outputs of a run before any work: their names, their folders, and that they replace nothing of value."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..formats._formats import files_behind, split_name
from ..formats._volume import FileError, PathLike
from ..layouts._cases import Plan
from ._save import is_stream, writing

_EXTENSIONS = {"CSV": {"csv"}, "JSON": {"json"}, "YAML": {"yaml", "yml"}, "HTML": {"html", "htm"}}
#: Other programs would open a file of these names in another format.
_TAKEN = {"xlsx", "xlsm", "xls", "ods", "tsv", "parquet", "feather", "h5", "hdf5", "pkl", "pickle", "mat", "xml", "pdf"}
_TAKEN |= {"docx", "svg", "tex", "md", "gz", "bz2", "xz", "zip", "db", "sqlite", "toml", "jsonl"}.union(
    *_EXTENSIONS.values()
)


def check_name(path: PathLike | None, *formats: str) -> None:
    """Refuses a name that promises something else than one of these formats."""
    if path is None:
        return
    if os.fspath(path).endswith(("/", os.sep)):
        raise FileError(f"cannot write {path}: it names a folder, but must name a file")
    if split_name(Path(path))[1]:
        raise FileError(f"cannot write {path}: it names a scan")
    extension = Path(path).suffix[1:].lower()
    if extension in _TAKEN.difference(*(_EXTENSIONS[name] for name in formats)):
        raise FileError(f"cannot write {path}: this output is {' or '.join(formats)}, not .{extension}")


def identity(path: Path) -> object:
    """Equal for two paths to one file, through whatever links and spellings."""
    try:
        status = path.stat()
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return status.st_dev, status.st_ino


def input_files(plan: Plan) -> Iterator[Path]:
    for path in dict.fromkeys((*plan.inputs, *(path for case in plan.cases for path in case.paths))):
        yield from files_behind(path)


def prepare(plan: Plan, *paths: PathLike | None) -> None:
    """Makes the folders of these outputs, once none is found to replace an input or another output."""
    files = [Path(path) for path in paths if path is not None and not is_stream(Path(path))]
    taken: dict[object, Path] = {}
    for path in files:
        if path.is_dir():
            raise FileError(f"cannot write {path}: it names a folder")
        if (key := identity(Path(os.path.realpath(path)))) in taken:
            raise FileError(f"cannot write {path}: two outputs have that name")
        taken[key] = path
    for source in input_files(plan) if any(path.exists() for path in files) else ():
        if (key := identity(source)) in taken:
            raise FileError(f"cannot write {taken[key]}: it would replace the input {source}")
    for path in files:
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.parent).close()
