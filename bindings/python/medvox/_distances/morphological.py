"""The morphological Hausdorff distance."""

from __future__ import annotations

from typing import Any

from .._native import options
from .._native.arrays import Tensor
from .._native.call import Call
from .._native.interrupt import Progress
from .._table import Table
from .transform import spatial_axes


def _measure(call: Call, a: Tensor, b: Tensor, label: int | None, percent: float, steps: Tensor | None) -> Table:
    wanted = options.MORPHOLOGICAL_HAUSDORFF_OPTIONS.pack(label=label, percent=percent)
    return call.table("medvox_morphological_hausdorff", a, b, spatial_axes("a", a), wanted, steps)


def morphological_hausdorff(
    a: Any,
    b: Any,
    label: int | None = 1,
    percent: float = 1.0,
    *,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> float:
    """The face-neighbour dilations after which each mask covers `percent` of the other's voxels outside it.

    This is a city-block count of voxels, not a Euclidean distance. It is 0 for equal masks, inf if one mask is empty,
    and NaN if both are.

    Args:
        a: A 2D or 3D map of bools, integers, or floats that hold whole numbers.
        b: Another, of the same shape.
        label: The label whose voxels are the masks. None means every voxel that is not 0.
        percent: A share above 0 and at most 1.
    """
    row = morphological_table(
        a,
        b,
        label,
        percent,
        device=device,
        threads=threads,
        progress=progress,
        stream=stream,
        max_device_bytes=max_device_bytes,
    )
    return float(row["distance"][0])


def morphological_table(
    a: Any,
    b: Any,
    label: int | None = 1,
    percent: float = 1.0,
    *,
    out: Any = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Table:
    """`morphological_hausdorff` in full, as one row.

    The columns are `status`, `percent`, `distance`, `distance_a_to_b`, `distance_b_to_a`, `mean`, `mean_a_to_b`,
    `mean_b_to_a`, `count_a`, `count_b`, `uncovered_a` and `uncovered_b`. The means are over all uncovered voxels, those
    of one mask outside the other.

    Args:
        out: An int32 or float32 array of the maps' shape, which gets `morphological_map`. In float32, -1 is inf.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    first, second = call.input("a", a), call.input("b", b)
    return _measure(call, first, second, label, percent, None if out is None else call.output("out", out))


def morphological_map(
    a: Any,
    b: Any,
    label: int | None = 1,
    *,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Any:
    """At each voxel of one mask outside the other, the dilation that reaches it, or -1 if the other is empty.

    All other voxels are 0. The result is int32, and `a`'s kind of array.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    first, second = call.input("a", a), call.input("b", b)
    steps = call.empty(first, first.shape, "int32", first.order)
    _measure(call, first, second, label, 1.0, steps)
    return call.result(steps)
