"""The exact distance transform."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._errors import ArgumentError
from .._native import convert, options
from .._native.arrays import Tensor
from .._native.call import Call
from .._native.doubts import check_geometry
from .._native.interrupt import Progress


def spatial_axes(name: str, tensor: Tensor) -> int:
    if len(tensor.shape) not in (2, 3):
        raise ArgumentError(f"{name} has shape {tensor.shape}, but must be 2D or 3D", "shape")
    return len(tensor.shape)


def _float_type(dtype: Any) -> str:
    try:
        name: str = np.dtype(dtype).name
    except (TypeError, ValueError):
        name = str(dtype).removeprefix("torch.")
    if name not in ("float32", "float64"):
        raise ArgumentError(f"dtype is {dtype!r}, but must be float32 or float64", "type")
    return name


def distance_transform(
    labels: Any,
    spacing: Any = None,
    *,
    label: int | None = None,
    metric: str = "euclidean",
    to_mask: bool = False,
    dtype: Any = None,
    out: Any = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Any:
    """Each voxel's exact distance to the nearest voxel outside a mask, as `scipy.ndimage.distance_transform_edt` gives.

    The result is the input's kind of array. If there is no voxel to reach, it is inf throughout.

    Args:
        labels: A 2D or 3D map of bools, integers, or floats that hold whole numbers.
        spacing: The voxel's size: one number, or one per axis.
        label: The label whose voxels are the mask. By default the mask is every voxel that is not 0.
        metric: "euclidean", "taxicab" or "chessboard". All three honour the spacing.
        to_mask: Whether to measure to the nearest voxel of the mask instead.
        dtype: float64, the default, or float32. The arithmetic is in float64 either way.
        out: An array of the labels' shape and of either type, to write into.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    tensor = call.input("labels", labels)
    axes = spatial_axes("labels", tensor)
    check_geometry(steps := convert.spacing(spacing, axes), axes, labels=tensor)
    wanted = options.DISTANCE_TRANSFORM_OPTIONS.pack(label=label, metric=metric, to_mask=to_mask)
    kind = _float_type(dtype)
    distances = call.empty(tensor, tensor.shape, kind, tensor.order) if out is None else call.output("out", out)
    if dtype is not None and distances.dtype != kind:
        raise ArgumentError(f"out is {distances.dtype}, but dtype is {kind}", "type")
    call.run("medvox_distance_transform", tensor, axes, steps, wanted, distances)
    return call.result(distances)
