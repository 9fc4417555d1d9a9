"""NRRD through pynrrd, and the segments that 3D Slicer lists in its header."""

from __future__ import annotations

import io
import itertools
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import nrrd
import numpy as np
from numpy.typing import NDArray

from ._streams import gzip, read_array
from ._volume import Refused, Segment, Volume, channels_first, checked_count, placed_at, unplaced

Header = dict[str, Any]

_MM_PER_UNIT = {"m": 1e3, "cm": 10.0, "nm": 1e-6} | dict.fromkeys(
    ("um", "\N{MICRO SIGN}m", "\N{GREEK SMALL LETTER MU}m", "micron", "microns", "micrometer", "micrometre"), 1e-3
)
_SPATIAL_KINDS = {"domain", "space", "???", "none"}
_DETOURS = {"data file", "datafile", "line skip", "lineskip", "byte skip", "byteskip"}


def _array(path: Path, file: IO[bytes], header: Header) -> NDArray[Any]:
    if header.keys() & _DETOURS or header["encoding"] not in ("raw", "gzip", "gz"):
        try:
            array: NDArray[Any] = nrrd.read_data(header, file, str(path))
        except (nrrd.NRRDError, ValueError) as error:
            raise Refused(f"it is cut short or damaged ({error})") from None
        return array
    # pynrrd would copy the voxels twice and skip gzip's checksum, so it only names the type, by reading one voxel.
    one_voxel = {**header, "encoding": "raw", "dimension": 1, "sizes": np.array([1])}
    dtype = nrrd.read_data(one_voxel, io.BytesIO(bytes(8))).dtype
    return read_array(file if header["encoding"] == "raw" else gzip.open(file), header["sizes"].tolist(), dtype)


def _segments(header: Header, layers: int) -> tuple[Segment, ...]:
    """A segment's label is its value, or the next free number where an earlier layer has taken that."""
    found = []
    for number in itertools.takewhile(
        lambda n: f"Segment{n}_ID" in header or f"Segment{n}_Name" in header, range(2**31)
    ):
        # Before Slicer 4.11 each segment had a layer of its own.
        layer = int(header.get(f"Segment{number}_Layer", number if layers > 1 else 0))
        if not 0 <= layer < layers:
            raise Refused(f"segment {number} is in layer {layer}, but there are {layers} layers")
        value = int(header.get(f"Segment{number}_LabelValue", 1))
        found.append(Segment(value, header.get(f"Segment{number}_Name", ""), layer, value))
    free, taken = itertools.count(max((segment.value for segment in found), default=0) + 1), set()
    for place, segment in enumerate(found):
        if segment.value in taken:
            found[place] = segment._replace(label=next(free))
        taken.add(segment.value)
    return tuple(found)


def _to_ras(space: str) -> NDArray[np.float64]:
    """ITK, which writes most of these files, takes a space with no anatomical name for LPS."""
    space = space.lower()
    letters = "".join(word[:1] for word in space.split("-")) if "-" in space else space
    letters = letters[:3] if letters[:3] in ("ras", "las") else "lps"
    return np.diag([1.0 if letter in "ras" else -1.0 for letter in letters] + [1.0])


def read_nrrd(path: Path, max_voxels: int) -> Volume:
    with path.open("rb") as file:
        # Given bytes, pynrrd drops every accent from the names of segments and data files.
        header = nrrd.read_header(line.decode("utf-8", "surrogateescape") for line in file)
        if missing := {"sizes", "dimension", "type", "encoding"} - header.keys():
            raise Refused(f"it is cut short or damaged: its header lacks {', '.join(sorted(missing))}")
        checked_count(header["sizes"], max_voxels)
        array = _array(path, file, header)

    if "space directions" in header:
        steps = {
            axis: np.asarray(step, float)
            for axis, step in enumerate(header["space directions"])
            if step is not None and np.isfinite(step).all()
        }
        spatial = list(steps)[:3]
        voxels = channels_first(array, spatial)
        scale = _MM_PER_UNIT.get(header.get("space units", [""])[0].strip('"').lower(), 1.0)
        matrix = np.column_stack([steps[axis][:3] for axis in spatial]) * scale
        origin = header.get("space origin", np.zeros(3))[:3] * scale
        volume = placed_at(path, voxels, matrix, origin, _to_ras(header.get("space", "")))
    else:
        kinds = header.get("kinds", ["domain"] * array.ndim)
        spatial = [axis for axis, kind in enumerate(kinds) if kind.lower() in _SPATIAL_KINDS][:3]
        units = header.get("units", [""] * array.ndim)
        spacing = None
        if "spacings" in header:
            spacing = [header["spacings"][a] * _MM_PER_UNIT.get(units[a].strip('"').lower(), 1.0) for a in spatial]
        volume = unplaced(path, channels_first(array, spatial), len(spatial), spacing)
    return replace(volume, segments=_segments(header, len(volume.voxels)))
