"""Warnings for arrays that can be read, but are unlikely to mean what the call takes them for."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Tensor

_AGREEMENT = 1e-3  # relative
_MOST_READ = 1 << 22  # the elements of a stack of masks above which only some of its slices are looked at
_NO_MAXIMUM = "uint16", "uint32", "uint64"  # in torch


def _warn(message: str) -> None:
    """At the line that called medvox."""
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__name__", "").startswith("medvox."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


class Geometry(NamedTuple):
    #: A row for each item of a batch, in the order of the array's axes.
    spacing: NDArray[np.float64]
    #: Any numbers that are equal for two objects of one kind that lie alike.
    placement: NDArray[np.float64]


def geometry_of(array: Any) -> Geometry | None:
    """That of an image of SimpleITK or ITK, or of an object with an affine, such as MONAI's MetaTensor."""
    if type(array) is np.ndarray:
        return None
    if hasattr(array, "GetSpacing"):
        direction = array.GetDirection()
        placement = [*array.GetSpacing(), *array.GetOrigin(), *(direction if isinstance(direction, tuple) else ())]
        return Geometry(np.array([tuple(array.GetSpacing())[::-1]]), np.array(placement))
    if (affine := getattr(array, "affine", None)) is None or len(getattr(affine, "shape", ())) < 2:
        return None
    affines = np.array(affine.tolist(), float).reshape(-1, *affine.shape[-2:])
    if (affines == np.eye(*affine.shape[-2:])).all():  # what an object gets that was given none
        return None
    return Geometry(np.linalg.norm(affines[:, :-1, :-1], axis=1), affines)


def check_geometry(steps: Iterable[float], axes: int, **tensors: Tensor | None) -> None:
    """`steps` has the spacing that the call uses, for all items of a batch or for each."""
    stated = {name: found for name, each in tensors.items() if each and (found := geometry_of(each.source)) is not None}
    for name, (spacing, _) in stated.items():
        own, used = spacing[:, :axes], np.reshape(list(steps), (-1, axes))
        comparable = own.shape[1] == axes and len(own) in (1, len(used) if len(used) > 1 else len(own))
        if comparable and not np.allclose(own, used, _AGREEMENT, 0):
            _warn(
                f"{name} states the spacing {own.squeeze().round(6).tolist()}, in the order of its array's axes, "
                f"but {used.squeeze().tolist()} is used: pass its own as `spacing`"
            )
            break
    if len(stated) == 2:
        first, second = (each.placement for each in stated.values())
        if first.shape == second.shape and not np.allclose(first, second, _AGREEMENT, _AGREEMENT):
            _warn(f"{' and '.join(stated)} state different geometries, but are laid on each other voxel by voxel")


def check_masks(axes: int, **tensors: Tensor) -> None:
    """A channel counts wherever it is not 0, so a label map in its place scores all its labels as one."""
    for name, tensor in tensors.items():
        array: Any = tensor.loan if tensor.kind == "torch" else tensor.array
        one_channel = tensor.shape[-axes - 1] == 1
        readable = tensor.kind in ("numpy", "cupy") or (tensor.kind == "torch" and tensor.dtype not in _NO_MAXIMUM)
        if not readable or tensor.dtype == "bool" or 0 in tensor.shape or (tensor.gpu is not None and not one_channel):
            continue
        slowest = next(axis for axis in tensor.order if axis >= len(tensor.shape) - axes)
        step = 1 if one_channel or np.prod(tensor.shape) <= _MOST_READ else 8
        if array[(*[slice(None)] * slowest, slice(0, None, step))].max() > 1:
            _warn(
                f"{name} has values above 1, but with channels=True each channel is one mask; for label maps, drop the "
                "channel axis, as with [:, 0]"
            )
            return
