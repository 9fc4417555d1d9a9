"""Where a NRRD file lies, and the segments that 3D Slicer lists in its header."""

from __future__ import annotations

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._nrrd_data import read_array, read_header
from ._units import in_mm
from ._volume import Refused, Segment, Volume, channels_first, placed_at, unplaced

_SPATIAL_KINDS = {"domain", "space", "???", "none"}
_COLOUR_KINDS = {"rgb-color", "rgba-color", "3-color", "4-color"}


def _spatial_axes(header: dict[str, Any]) -> list[int]:
    if "space directions" in header:
        is_spatial = [step is not None and np.isfinite(step).all() for step in header["space directions"]]
    else:
        is_spatial = [kind.lower() in _SPATIAL_KINDS for kind in header.get("kinds", ["domain"] * header["dimension"])]
    return [axis for axis, spatial in enumerate(is_spatial) if spatial][:3]


def _segments(header: dict[str, Any]) -> tuple[Segment, ...]:
    """A segment's label is its value, or the next free number where an earlier layer has taken that."""
    found, layers = [], int(np.delete(header["sizes"], _spatial_axes(header)).prod())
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


def _in_space(path: Path, voxels: NDArray[Any], header: dict[str, Any], spatial: list[int]) -> Volume:
    """Each of the space's axes has a unit of its own."""
    steps = np.column_stack([np.asarray(header["space directions"][axis], float)[:3] for axis in spatial])
    units = header.get("space units") or [""]
    mm, notes = in_mm((units + units[-1:] * 2)[: len(steps)])
    origin = header.get("space origin", np.zeros(3))[: len(steps)]
    return placed_at(path, voxels, (steps.T * mm).T, origin * mm, _to_ras(header.get("space", ""))).warned(*notes)


def _by_axis(path: Path, voxels: NDArray[Any], header: dict[str, Any], spatial: list[int]) -> Volume:
    if "spacings" not in header:
        return unplaced(path, voxels, len(spatial))
    mm, notes = in_mm(header["units"][axis] if "units" in header else "" for axis in spatial)
    return unplaced(path, voxels, len(spatial), header["spacings"][spatial] * mm).warned(*notes)


def read_nrrd(path: Path, max_voxels: int) -> Volume:
    header = read_header(path)
    array, fields = read_array(header, max_voxels), header.fields
    spatial, segments = _spatial_axes(fields), _segments(fields)
    volume = (_in_space if "space directions" in fields else _by_axis)(
        path, channels_first(array, spatial), fields, spatial
    )
    colours = any(kind.lower() in _COLOUR_KINDS for kind in fields.get("kinds", ()))
    # A Slicer segmentation may have no segment at all.
    cropped = bool(segments) or any(name.startswith("Segmentation_") for name in fields)
    return replace(volume, segments=segments, cropped=cropped, colours=colours)


def nrrd_segments(path: Path) -> tuple[Segment, ...]:
    return _segments(read_header(path).fields)


def nrrd_companions(path: Path) -> list[Path]:
    return read_header(path).files
