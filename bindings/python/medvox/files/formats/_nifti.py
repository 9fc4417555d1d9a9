"""NIfTI-1, NIfTI-2 and Analyze. nibabel decodes the header; the voxels are read in place."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.typing import NDArray

from ._streams import opened, read_array
from ._volume import Refused, Volume, channels_first, checked_count, figures, is_invertible, step_lengths, unplaced

_PER_MM = {1: 1e-3, 3: 1e3}  # by the code of the spatial unit: metres and microns
_ROUNDING = 1e-4  # relative; fields that differ by less agree


def _partner(path: Path, extension: str) -> Path:
    """The other half of a .hdr and .img pair."""
    stem = re.sub(r"(?i)\.(hdr|img)(\.gz)?$", "", path.name)
    endings = (extension, extension + ".gz", extension.upper(), extension.upper() + ".GZ")
    for ending in endings:
        if (other := path.with_name(stem + ending)).exists():
            return other
    raise Refused(f"its other half, {stem}{extension}, is missing")


def _header(block: bytes) -> Any:
    kinds: tuple[Any, ...] = nibabel.Nifti2Header, nibabel.Nifti1Header, nibabel.Spm2AnalyzeHeader
    for kind in kinds:
        if kind.may_contain_header(block):
            return kind(block[: kind.sizeof_hdr], check=False)
    sizes = {int.from_bytes(block[:4], "little"), int.from_bytes(block[:4], "big")}
    raise Refused("it is cut short within its header" if sizes & {348, 540} else "it is not a NIfTI file")


def _scaled(array: NDArray[Any], slope: float, inter: float) -> NDArray[Any]:
    """The true values: whole numbers stay integers, and floats are no wider than the stored precision needs."""
    if array.dtype.kind in "iu" and array.itemsize <= 4 and slope.is_integer() and inter.is_integer():
        ends = [int(end) * int(slope) for end in (array.min(), array.max(), 1)]
        reach = max(map(abs, [*ends, *(end + int(inter) for end in ends), int(inter)]))
        if reach < 2**31:
            result: NDArray[Any] = array.astype(np.int16 if reach < 2**15 else np.int32)
            result *= int(slope)
            result += int(inter)
            return result
    narrow = array.itemsize <= 2 or (array.dtype.kind, array.itemsize) == ("f", 4)
    result = np.empty_like(array, np.float32 if narrow else np.float64)
    for index in np.ndindex(array.shape[2:]):
        result[(..., *index)] = array[(..., *index)].astype(np.float64) * slope + inter
    return result


def _placed(volume: Volume, header: Any, per_mm: float) -> Volume:
    """Takes the sform, else the qform, and warns where the header disagrees with itself."""
    forms = {}
    for name in "sform", "qform":
        if header[f"{name}_code"] > 0:
            try:
                affine = np.diag([1 / per_mm] * 3 + [1.0]) @ getattr(header, f"get_{name}")()
            except (ValueError, nibabel.spatialimages.HeaderDataError):
                affine = np.zeros((4, 4))
            if volume.shape[2] == 1 and not affine[:3, 2].any():
                affine[:3, 2] = np.cross(affine[:3, 0], affine[:3, 1])
            if is_invertible(affine):
                forms[name] = affine
            else:
                volume = volume.warned(f"its {name} is not a valid transform, and is not used")
    if not forms:
        return volume
    used, affine = next(iter(forms.items()))
    steps, rank = step_lengths(affine), volume.rank
    if volume.spaced and np.allclose(steps[:rank], volume.spacing[:rank], _ROUNDING, 0):
        steps = volume.spacing[:rank] + steps[rank:]  # pixdim is free of the rounding of an oblique matrix
        if len(forms) == 2 and not np.allclose(affine, forms["qform"], 0, 0.01 * min(steps)):
            volume = volume.warned("its sform and qform conflict; the sform is used")
    else:
        pixdim = figures((header["pixdim"][1 : rank + 1] / per_mm).tolist())
        volume = volume.warned(
            f"its {used} (spacing {figures(steps[:rank])}) conflicts with its pixdim ({pixdim}); the {used} is used"
        )
    return replace(volume, affine=affine, spacing=steps, placed=True, spaced=True)


def read_nifti(path: Path, max_voxels: int) -> Volume:
    paired = re.search(r"(?i)\.(hdr|img)(\.gz)?$", path.name)
    with opened(_partner(path, ".hdr") if paired else path) as stream:
        header = _header(stream.read(540))
    axes = int(header["dim"][0])
    if not 1 <= axes <= 7:
        raise Refused(f"its header gives {axes} as the number of axes")
    shape = header.get_data_shape()
    checked_count(shape, max_voxels)
    try:
        dtype = header.get_data_dtype()
    except KeyError:
        raise Refused(f"its header gives the unknown data type {header['datatype']}") from None
    with opened(_partner(path, ".img") if paired else path) as stream:
        stream.seek(max(int(header["vox_offset"]), 0 if paired else header.sizeof_hdr + 4))
        if dtype.names:  # RGB or RGBA
            array = np.moveaxis(read_array(stream, (len(dtype.names), *shape), np.dtype(np.uint8)), 0, -1)
        else:
            array = read_array(stream, shape, dtype)

    slope, inter = header.get_slope_inter()
    quantum = 0.0
    if slope is not None and (slope, inter or 0) != (1, 0) and array.dtype.kind in "iuf":
        quantum = abs(slope) if array.dtype.kind != "f" else 0.0
        array = _scaled(array, float(slope), float(inter or 0))

    is_nifti, rank = isinstance(header, nibabel.Nifti1Header), min(axes, 3)
    per_mm = _PER_MM.get(int(header["xyzt_units"]) % 8, 1.0) if is_nifti else 1.0
    pixdim = [float(step) / per_mm for step in header["pixdim"][1:4]]
    if shape[2:3] == (1,) and not 0 < abs(pixdim[2]) < math.inf:
        pixdim[2] = 1.0
    volume = replace(unplaced(path, channels_first(array, range(rank)), rank, pixdim), quantum=quantum)
    if not is_nifti:
        return volume
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1  # the standard reads a handedness of 0 as 1
    return _placed(volume, header, per_mm)
