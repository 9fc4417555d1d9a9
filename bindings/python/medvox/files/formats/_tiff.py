"""TIFF pictures and stacks, through tifffile. Axes are (x, y, z), and values are the stored ones."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from ._tiff_spacing import spacing_of
from ._volume import Refused, Volume, channels_first, checked_count, unplaced

_LOSSY = {tifffile.COMPRESSION.JPEG, tifffile.COMPRESSION.OJPEG}


class _Complaints(logging.Filter):
    """tifffile logs a broken chain of pages, and goes on with those that it has. This takes such records from it."""

    def __init__(self) -> None:
        super().__init__()
        self._thread = threading.local()

    def filter(self, record: logging.LogRecord) -> bool:
        records = getattr(self._thread, "records", None)
        if records is not None:
            records.append(record)
        return records is None

    @contextmanager
    def taken(self) -> Iterator[list[logging.LogRecord]]:
        self._thread.records = []
        try:
            yield self._thread.records
        finally:
            self._thread.records = None


_COMPLAINTS = _Complaints()
logging.getLogger("tifffile").addFilter(_COMPLAINTS)


def _check_whole(file: Any, records: list[logging.LogRecord]) -> None:
    for page in file.pages:
        ends = np.add(page.dataoffsets, page.databytecounts)
        if len(ends) and ends.max() > file.filehandle.size:
            raise Refused("it is cut short: the voxels of a page lie past its end")
    if errors := [record.getMessage() for record in records if record.levelno >= logging.ERROR]:
        raise Refused(f"it is cut short or damaged ({errors[0]})")


def _stack(file: Any, max_voxels: int) -> tuple[NDArray[Any], str]:
    """The voxels, and a letter for each axis. Slices that were appended one by one are each a series."""
    first, *others = (series for series in file.series if not series.keyframe.is_reduced)
    if any((each.shape, each.dtype) != (first.shape, first.dtype) or set(each.axes) - set("YXS") for each in others):
        raise Refused(f"it holds {1 + len(others)} separate images: save the one that is meant by itself")
    checked_count((*[1 + len(others)] * bool(others), *first.shape), max_voxels)
    if others:
        return np.stack([series.asarray() for series in (first, *others)]), "Z" + first.axes
    return first.asarray(), first.axes


def _spatial_axes(letters: str, shape: tuple[int, ...]) -> list[int]:
    """Where the file does not say what its pages are, the last such axis is for slices."""
    slices = [axis for kinds in ("QI", "Z") for axis, kind in enumerate(letters) if kind in kinds and shape[axis] > 1]
    return [letters.index("X"), letters.index("Y"), *slices[-1:]]


def read_tiff(path: Path, max_voxels: int) -> Volume:
    with _COMPLAINTS.taken() as records, tifffile.TiffFile(path) as file:
        _check_whole(file, records)
        if not file.pages:
            raise Refused("it is cut short: it has no page")
        array, letters = _stack(file, max_voxels)
        _check_whole(file, records)
        spatial, page = _spatial_axes(letters, array.shape), file.pages.first
        spacing, notes = spacing_of(path, file, len(spatial))
    notes += [f"tifffile reports: {record.getMessage()}" for record in records[:1]]
    colours = "S" in letters and page.photometric in (tifffile.PHOTOMETRIC.RGB, tifffile.PHOTOMETRIC.YCBCR)
    if len(spatial) == 2 and array.size > array.shape[spatial[0]] * array.shape[spatial[1]] and "S" not in letters:
        notes.append(f"it calls its pages channels or times ({letters}), so they are not taken as slices")
    volume = unplaced(path, channels_first(array, spatial), len(spatial), spacing).warned(*notes)
    return replace(volume, colours=colours, lossy=page.compression in _LOSSY)
