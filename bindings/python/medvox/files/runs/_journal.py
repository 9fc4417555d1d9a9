"""Keeps each finished case on disk: so that memory does not grow with the cases, and so that a run can go on later.

docs/command-line.md gives the stored form.
"""

from __future__ import annotations

import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..._errors import ArgumentError
from ..._native.library import VERSION
from ..formats._formats import files_behind
from ..formats._volume import PathLike
from ..layouts._cases import Case, Plan
from ._save import is_stream, writing

_FORMAT = 1
_MOST_IN_MEMORY = 4 << 20
#: The options that change no result.
_MEANS = {"threads", "progress", "stream", "max_device_bytes"}


def digest(value: object) -> str:
    with np.printoptions(threshold=sys.maxsize, floatmode="unique"):
        return hashlib.sha256(ascii(value).encode()).hexdigest()


def state_of(paths: Iterable[Path]) -> list[tuple[int, int] | None]:
    """What changes when a file is written, and stays when it is renamed."""
    states: list[tuple[int, int] | None] = []
    for path in paths:
        try:
            status = path.stat()
            states.append((status.st_size, status.st_mtime_ns))
        except OSError:
            states.append(None)
    return states


def effective(options: dict[str, Any]) -> list[tuple[str, Any]]:
    return sorted((name, value) for name, value in options.items() if name not in _MEANS)


def scratch_file() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(_MOST_IN_MEMORY)


class Journal:
    """A line of JSON for each finished case. Without a path, it ends with the process."""

    def __init__(self, file: IO[bytes], path: Path | None) -> None:
        self._file, self._path = file, path
        self._places: dict[str, int] = {}
        #: Set by a run that has more to do.
        self.is_needed = False

    def key(self, case: Case, step: str) -> str:
        """It changes with any of the case's files."""
        files = [] if self._path is None else [file for path in case.paths for file in files_behind(path)]
        return digest((step, case, files, state_of(files)))

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def add(self, key: str, value: Any, warnings: Sequence[str]) -> None:
        self._places[key] = self._append({"key": key, "warnings": list(warnings), "value": value})

    def entry(self, key: str) -> tuple[Any, list[str]]:
        self._file.seek(self._places[key])
        entry = json.loads(self._file.readline())
        return entry["value"], entry["warnings"]

    def _append(self, entry: dict[str, Any]) -> int:
        with writing(self._path or Path(tempfile.gettempdir())):
            place = self._file.seek(0, os.SEEK_END)
            self._file.write(json.dumps(entry).encode() + b"\n")
            self._file.flush()
        return place

    def start(self, title: dict[str, Any]) -> bool:
        """Takes up the entries that the file has, if it has this title. The last may have been cut off by a kill."""
        end = 0
        with suppress(ValueError, KeyError, TypeError):
            for line in iter(self._file.readline, b""):
                entry = json.loads(line)
                if not line.endswith(b"\n") or (end == 0 and entry != title):
                    break
                if end > 0:
                    self._places[entry["key"]] = end
                end += len(line)
        self._file.truncate(end)
        if end == 0:
            self._append(title)
        return end > 0


def journal_path(outputs: Iterable[PathLike | None], resume: bool) -> Path | None:
    """Hidden, beside the first output that is a file."""
    path = next((Path(each) for each in outputs if each is not None and not is_stream(Path(each))), None)
    if path is None and resume:
        raise ArgumentError("resume needs an output file, since the finished cases are kept beside that")
    return None if path is None else path.with_name(f".{path.name[:60]}.resume")


@contextmanager
def journal_at(
    path: Path | None, settings: object, resume: bool, plan: Plan, discard: Callable[[], None] = lambda: None
) -> Iterator[Journal]:
    """The file stays only if the run is interrupted or killed. `discard` removes what goes with it."""
    if path is not None and not resume:
        path.unlink(missing_ok=True)
        discard()
    had_one = path is not None and path.exists()
    with writing(path or Path(tempfile.gettempdir())):
        file = scratch_file() if path is None else path.open("r+b" if had_one else "w+b")
    journal = Journal(file, path)
    try:
        if not journal.start({"format": _FORMAT, "medvox": VERSION, "settings": digest(settings)}) and had_one:
            plan.warn("the earlier run had other options or another version of medvox, so every case is run again")
        yield journal
    except KeyboardInterrupt:
        journal.is_needed = True
        raise
    finally:
        with suppress(OSError):  # On a full disk, closing repeats the error of the last write.
            file.close()
        if path is not None and not journal.is_needed:
            path.unlink(missing_ok=True)
            discard()
