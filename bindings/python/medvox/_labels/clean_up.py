"""Removing components from a label map, and filling its holes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._errors import ArgumentError
from .._native import convert, options
from .._native.arrays import Tensor
from .._native.call import Call
from .._native.doubts import check_geometry
from .._native.interrupt import Progress
from .components import neighbours

Labels = int | Sequence[int] | None


def _borrowed(call: Call, segmentation: Any, out: Any) -> tuple[Tensor, Tensor]:
    tensor = call.input("segmentation", segmentation)
    if len(tensor.shape) not in (2, 3):
        raise ArgumentError(f"segmentation has shape {tensor.shape}, but must be 2D or 3D", "shape")
    return tensor, call.empty(tensor, tensor.shape, order=tensor.order) if out is None else call.output("out", out)


def _options(labels: Labels, connectivity: int | None) -> Any:
    return options.CLEAN_UP_OPTIONS.pack(labels=labels, connectivity=neighbours(connectivity))


def keep_largest(
    segmentation: Any,
    count: int = 1,
    *,
    labels: Labels = None,
    connectivity: int | None = None,
    out: Any = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Any:
    """Keeps the `count` largest components of each label of a 2D or 3D map. Among equals, the first in C order stays.

    Args:
        labels: The labels that are cleaned. By default all.
        connectivity: A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. By default 8 or 26.
        out: An array of the map's shape and type for the result. It may be the map itself.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    count, wanted = convert.integer("count", count, least=1), _options(labels, connectivity)
    tensor, result = _borrowed(call, segmentation, out)
    call.run("medvox_keep_largest", tensor, len(tensor.shape), count, wanted, result)
    return call.result(result)


def remove_small(
    segmentation: Any,
    min_voxels: int | None = None,
    *,
    min_volume: float | None = None,
    spacing: Any = None,
    labels: Labels = None,
    connectivity: int | None = None,
    out: Any = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Any:
    """Removes each component that has fewer than `min_voxels` voxels, or else less than `min_volume` by `spacing`.

    The other arguments are as for `keep_largest`.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    if (min_voxels is None) == (min_volume is None):
        raise ArgumentError("give either min_voxels or min_volume")
    if (min_volume is None) != (spacing is None):
        raise ArgumentError("min_volume needs spacing, and min_voxels takes none", "spacing")
    least = (
        convert.number("min_volume", min_volume) if min_voxels is None else convert.integer("min_voxels", min_voxels, 0)
    )
    tensor, result = _borrowed(call, segmentation, out)
    steps = convert.spacing(spacing, axes := len(tensor.shape))
    if spacing is not None:
        check_geometry(steps, axes, segmentation=tensor)
    call.run("medvox_remove_small", tensor, axes, steps, least, _options(labels, connectivity), result)
    return call.result(result)


def fill_holes(
    segmentation: Any,
    *,
    labels: Labels = None,
    connectivity: int | None = None,
    out: Any = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Any:
    """Fills each component of 0 that does not reach the border and touches one label alone. No labelled voxel changes.

    The arguments are as for `keep_largest`, but `connectivity` is that of the holes, and by default 4 or 6.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    tensor, result = _borrowed(call, segmentation, out)
    call.run("medvox_fill_holes", tensor, len(tensor.shape), _options(labels, connectivity), result)
    return call.result(result)
