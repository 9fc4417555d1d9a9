"""NIfTI-1, NIfTI-2 and Analyze, through nibabel."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

import nibabel
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ._nifti_space import located
from ._scaling import scaled
from ._streams import check_end, opened, read_voxels
from ._volume import Refused, Segment, Volume, channels_first, checked_count

_HALF = re.compile(r"(?i)\.(hdr|img)(\.gz)?$")
_MOST_EXTENSION_BYTES = 16 << 20

_extensions: Any = nibabel.nifti1.Nifti1Extensions


def _half(path: Path, extension: str) -> Path:
    """One half of a .hdr and .img pair. A .nii file is both."""
    if not _HALF.search(path.name):
        return path
    stem = _HALF.sub("", path.name)
    for ending in extension, extension + ".gz", extension.upper(), extension.upper() + ".GZ":
        if (other := path.with_name(stem + ending)).exists():
            return other
    raise Refused(f"its other half, {stem}{extension}, is missing")


def _header(stream: IO[bytes]) -> Any:
    """Unchecked, since nibabel's checks print, and replace a spacing of 0 by 1."""
    block = stream.read(540)
    kinds: tuple[Any, ...] = nibabel.Nifti2Header, nibabel.Nifti1Header, nibabel.Spm2AnalyzeHeader
    for kind in kinds:
        if kind.may_contain_header(block):
            return kind(block[: kind.sizeof_hdr], check=False)
    sizes = {int.from_bytes(block[:4], "little"), int.from_bytes(block[:4], "big")}
    raise Refused("it is cut short within its header" if sizes & {348, 540} else "it is not a NIfTI file")


def _label_table(stream: IO[bytes], header: Any) -> tuple[Segment, ...]:
    """The names in the Caret extension, which TotalSegmentator and Connectome Workbench write."""
    size = int(header["vox_offset"]) - header.sizeof_hdr - 4
    if not (isinstance(header, nibabel.Nifti1Header) and 0 < size <= _MOST_EXTENSION_BYTES):
        return ()
    stream.seek(header.sizeof_hdr)
    if stream.read(4)[:1] == b"\0":
        return ()
    try:
        extensions = _extensions.from_fileobj(stream, size, header.endianness != nibabel.volumeutils.native_code)
    except nibabel.spatialimages.HeaderDataError:
        return ()  # nifti1.h has readers pass over extensions that are badly formed
    texts = [text for each in extensions if b"<LabelTable" in (text := each.content)]
    try:
        entries = ElementTree.fromstring(texts[0]).findall(".//LabelTable[1]/Label") if texts else []
        names = {int(entry.attrib["Key"]): (entry.text or "").strip() for entry in entries}
    except (ElementTree.ParseError, KeyError, ValueError) as error:
        raise Refused(f"its table of label names is damaged ({error})") from None
    return tuple(Segment(value, name, 0, value) for value, name in names.items() if value != 0)


def _data_type(header: Any) -> np.dtype[Any]:
    try:
        dtype: np.dtype[Any] = header.get_data_dtype()
    except KeyError:
        raise Refused(f"its header gives the unknown data type {header['datatype']}") from None
    if not dtype.itemsize:
        raise Refused(f"it has the data type {header.get_value_label('datatype')}: save it as integers or floats")
    return dtype


def _slope_and_intercept(header: Any) -> tuple[float, float]:
    """nifti1.h scales only by a slope that is finite and not 0."""
    if isinstance(header, nibabel.Nifti1Header) and not math.isfinite(header["scl_inter"]):
        header["scl_inter"] = 0
    slope, intercept = header.get_slope_inter()
    return (1.0, 0.0) if slope is None else (float(slope), float(intercept or 0))


def read_nifti(path: Path, max_voxels: int) -> Volume:
    with opened(_half(path, ".hdr")) as stream:
        header = _header(stream)
        segments = _label_table(stream, header)
    if not 1 <= (axes := int(header["dim"][0])) <= 7:
        raise Refused(f"its header gives {axes} as the number of axes")
    shape, dtype = header.get_data_shape(), _data_type(header)
    checked_count((*shape, len(dtype.names)) if dtype.names else shape, max_voxels)
    with opened(_half(path, ".img")) as stream:
        start = max(int(header["vox_offset"]), 0 if _HALF.search(path.name) else header.sizeof_hdr + 4)
        array = read_voxels(stream, shape, dtype, start)
        notes = check_end(stream, array.nbytes, may_be_padded=True)

    (slope, intercept), quantum = _slope_and_intercept(header), 0.0
    if dtype.names:  # RGB or RGBA, which is never scaled
        array = structured_to_unstructured(array)
    elif (slope, intercept) != (1, 0) and dtype.kind in "iuf":
        array, quantum = scaled(array, slope, intercept), abs(slope) if dtype.kind != "f" else 0.0
    voxels = channels_first(array, range(min(axes, 3)))
    volume = located(path, voxels, header).warned(*notes)
    return replace(volume, quantum=quantum, colours=bool(dtype.names), segments=segments if len(voxels) == 1 else ())


def nifti_segments(path: Path) -> tuple[Segment, ...]:
    with opened(_half(path, ".hdr")) as stream:
        return _label_table(stream, _header(stream))


def nifti_companions(path: Path) -> list[Path]:
    return [_half(path, ".hdr"), _half(path, ".img")]
