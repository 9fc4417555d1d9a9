"""Holds the statistics of many cases in a temporary file. Those of a float image take a megabyte in memory."""

from __future__ import annotations

import os
import tempfile
import threading
import weakref
from pathlib import Path

from ..._stats.case import CaseStats, from_bytes
from ._journal import scratch_file
from ._save import writing


class Shelf:
    """The file lasts for as long as any of its cases."""

    def __init__(self) -> None:
        self._file, self._lock = scratch_file(), threading.Lock()
        weakref.finalize(self, self._file.close)

    def put(self, data: bytes) -> CaseStats:
        with self._lock, writing(Path(tempfile.gettempdir())):
            place = self._file.seek(0, os.SEEK_END)
            self._file.write(data)
            self._file.flush()
        return CaseStats(lambda: from_bytes("case", self._read(place, len(data))))

    def _read(self, place: int, size: int) -> bytes:
        with self._lock:
            if self._file.name is not None and hasattr(os, "pread"):  # A forked child shares the file's position.
                return os.pread(self._file.fileno(), size, place)
            self._file.seek(place)
            return self._file.read(size)
