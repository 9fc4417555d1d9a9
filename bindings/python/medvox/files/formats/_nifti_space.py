"""Where a NIfTI file lies. Its header says so up to three times: in the sform, the qform and pixdim."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.typing import NDArray

from ._units import in_mm
from ._volume import Affine, Volume, figures, is_invertible, step_lengths, unplaced

_UNITS = {0: "", 1: "m", 2: "mm", 3: "um"}
_ROUNDING = 1e-4  # relative; fields that differ by less agree
_QUATERNION = "quatern_b", "quatern_c", "quatern_d"


def _agree(steps: Sequence[float], others: Sequence[float] | float) -> bool:
    return bool(np.allclose(steps, others, _ROUNDING, 0))


def _mend_qform(header: Any) -> None:
    """The standard reads a handedness of 0 as 1, and scales a quaternion that rounding has made too long."""
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    if 1 < (length := math.hypot(*(float(header[name]) for name in _QUATERNION))) < math.inf:
        for name in _QUATERNION:
            header[name] = float(header[name]) / length


def _form(header: Any, name: str, mm: float, one_slice: bool) -> Affine | None:
    try:
        affine: Affine = np.diag([mm] * 3 + [1.0]) @ getattr(header, f"get_{name}")()
    except (ValueError, nibabel.spatialimages.HeaderDataError):
        return None
    if one_slice and not affine[:3, 2].any():
        affine[:3, 2] = np.cross(affine[:3, 0], affine[:3, 1])
    return affine if is_invertible(affine) else None


def _placed(volume: Volume, forms: dict[str, Affine], pixdim: Sequence[float], mm: float) -> Volume:
    """Takes the sform, else the qform, and warns where the header disagrees with itself."""
    used, affine = next(iter(forms.items()))
    steps, rank = step_lengths(affine), volume.rank
    conflict = f"its {used} (spacing {figures(steps[:rank])}) conflicts with its pixdim ({figures(pixdim[:rank])})"
    stated = volume.spacing[:rank] + steps[rank:]
    if volume.spaced and _agree(steps, stated):
        steps = stated  # pixdim is free of the rounding of an oblique matrix
        if len(forms) == 2 and not np.allclose(affine, forms["qform"], 0, 0.01 * min(steps)):
            volume = volume.warned("its sform and qform conflict; the sform is used")
    elif volume.spaced and _agree(steps[:rank], mm):
        # Steps of 1 are what a program writes that was given no affine, as in the ACDC dataset. ITK passes them over.
        affine, steps = forms.get("qform", affine * [*np.divide(stated, steps), 1]), stated
        volume = volume.warned(f"{conflict}; pixdim is used, since steps of 1 are a placeholder")
    else:
        volume = volume.warned(f"{conflict}; the {used} is used")
    return replace(volume, affine=affine, spacing=steps, placed=True, spaced=True)


def located(path: Path, voxels: NDArray[Any], header: Any) -> Volume:
    is_nifti = isinstance(header, nibabel.Nifti1Header)  # and not Analyze, which has a spacing alone
    code = int(header["xyzt_units"]) % 8 if is_nifti else 0
    (mm,), notes = in_mm([_UNITS.get(code, f"code {code}")])
    pixdim, one_slice = [float(step) * mm for step in header["pixdim"][1:4]], voxels.shape[3] == 1
    if one_slice and not 0 < abs(pixdim[2]) < math.inf:
        pixdim[2] = 1.0
    volume = unplaced(path, voxels, min(int(header["dim"][0]), 3), pixdim).warned(*notes)
    if not is_nifti:
        return volume
    _mend_qform(header)
    forms = {}
    for name in ("sform", "qform"):
        if header[f"{name}_code"] <= 0:
            continue
        if (affine := _form(header, name, mm, one_slice)) is None:
            volume = volume.warned(f"its {name} is not a valid transform, and is not used")
        else:
            forms[name] = affine
    return _placed(volume, forms, pixdim, mm) if forms else volume
