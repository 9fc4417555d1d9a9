"""The spacing of a TIFF file, which each program keeps in a place of its own."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from ._units import in_mm
from ._volume import Refused, figures

#: In mm as (x, y, z), or None; and the warnings.
Found = tuple[list[float] | None, list[str]]

_RESOLUTION_UNITS = {2: "inch", 3: "cm", 4: "mm", 5: "um"}
_SCREEN_DPI = 1, 72, 96  # what programs write that know no resolution


def tiff_companions(path: Path) -> list[Path]:
    """nnU-Net's JSON file, which serves all channels of a case."""
    names = dict.fromkeys((path.stem, re.sub("_[0-9]{4}$", "", path.stem)))
    return [sidecar for name in names if (sidecar := path.with_name(f"{name}.json")).is_file()]


def _of_sidecar(sidecar: Path, rank: int) -> list[float] | None:
    try:
        document = json.loads(sidecar.read_bytes())
        if not (isinstance(document, dict) and "spacing" in document):
            return None
        steps = [float(step) for step in reversed(document["spacing"])]
    except (TypeError, ValueError) as error:
        raise Refused(f"{sidecar} is no JSON file with a list of numbers under 'spacing' ({error})") from None
    if len(steps) < rank or not all(0 < step < np.inf for step in steps):
        raise Refused(f"{sidecar} gives the spacing {document['spacing']}, but needs {rank} numbers above 0")
    return steps[:rank]


def _converted(steps: list[float], units: list[str]) -> Found:
    mm, notes = in_mm(units)
    return np.multiply(steps, mm).tolist(), notes


def _of_ome(xml: str, axes: str) -> Found:
    pixels = ElementTree.fromstring(xml).find(".//{*}Pixels")
    if pixels is None or any(f"PhysicalSize{axis}" not in pixels.attrib for axis in axes):
        return None, []
    steps = [float(pixels.attrib[f"PhysicalSize{axis}"]) for axis in axes]
    return _converted(steps, [pixels.get(f"PhysicalSize{axis}Unit", "um") for axis in axes])


def _of_imagej(fields: dict[str, Any], in_plane: list[float], rank: int) -> Found:
    if (unit := str(fields.get("unit", ""))) in ("", "pixel", "pixels"):
        return None, []
    units = [unit, str(fields.get("yunit", unit)), str(fields.get("zunit", unit))]
    steps, notes = _converted([*in_plane, float(fields.get("spacing", 1))][:rank], units[:rank])
    if rank == 3 and "spacing" not in fields:
        notes.append(f"it states no spacing between slices, so 1 {units[2]} is taken, as ImageJ does")
    return steps, notes


def _of_tags(unit: int, in_plane: list[float], rank: int) -> Found:
    """The tags say nothing of slices, and are as often meant for a printer."""
    if rank == 3 or unit not in _RESOLUTION_UNITS or any(np.isclose(1 / dpi, in_plane[0], 1e-3) for dpi in _SCREEN_DPI):
        return None, []
    steps, _ = _converted(in_plane, [_RESOLUTION_UNITS[unit]] * 2)
    note = f"its resolution tags give a spacing of {figures(steps or ())} mm, which may be meant for printing"
    return steps, [f"{note} (--spacing overrides it)"]


def _of_file(file: Any, rank: int) -> Found:
    if file.is_ome:
        return _of_ome(file.ome_metadata, "XYZ"[:rank])
    if file.is_lsm:
        return _converted([file.lsm_metadata[f"VoxelSize{axis}"] for axis in "XYZ"[:rank]], ["m"] * rank)
    page = file.pages.first
    ratios = [page.tags.valueof(f"{axis}Resolution", (0, 0)) for axis in "XY"]
    if not np.all(ratios):
        return None, []
    in_plane = [length / pixels for pixels, length in ratios]
    if file.is_imagej:
        return _of_imagej(file.imagej_metadata, in_plane, rank)
    return _of_tags(page.resolutionunit, in_plane, rank)


def spacing_of(path: Path, file: Any, rank: int) -> Found:
    own, notes = _of_file(file, rank)
    for sidecar in tiff_companions(path):
        if (steps := _of_sidecar(sidecar, rank)) is not None:
            differs = own is not None and not np.allclose(steps, own, 1e-3, 0)
            return steps, [f"{sidecar.name} replaces its own spacing of {figures(own or ())} mm"] * differs
    return own, notes
