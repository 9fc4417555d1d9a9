"""Connected components."""

from __future__ import annotations

from typing import Any

from .._errors import ArgumentError
from .._native import convert, options
from .._native.call import Call
from .._native.doubts import check_geometry
from .._native.interrupt import Progress
from .._table import Table


def neighbours(connectivity: int | None) -> int:
    """In C, 0 asks for the default. Here None does."""
    return 0 if connectivity is None else convert.integer("connectivity", connectivity, least=1)


def components(
    labels: Any,
    connectivity: int | None = None,
    *,
    spacing: Any = None,
    background: bool = False,
    ignore: int | None = None,
    out: Any = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Table:
    """The connected components of every label of a 2D or 3D map: one row each, in the C order of their first voxels.

    The columns are `label`, `component` (from 1), `count`, `volume`, and the box as `start_i` and `stop_i`.

    Args:
        labels: Bools, integers, or floats that hold whole numbers.
        connectivity: A voxel's number of neighbours: 4 or 8 in 2D; 6, 18 or 26 in 3D. By default 8 or 26.
        spacing: The voxel's size, for `volume`: one number, or one per axis.
        background: Whether label 0 has components too.
        ignore: A label whose voxels belong to no component.
        out: An integer array of the labels' shape. Each voxel gets its `component`, or 0 if it is in none.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    tensor = call.input("labels", labels)
    axes = len(tensor.shape)
    if axes not in (2, 3):
        raise ArgumentError(f"labels has shape {tensor.shape}, but must be 2D or 3D", "shape")
    wanted = options.COMPONENTS_OPTIONS.pack(
        connectivity=neighbours(connectivity), background=background, ignore=ignore
    )
    numbers = None if out is None else call.output("out", out)
    check_geometry(steps := convert.spacing(spacing, axes), axes, labels=tensor)
    return call.table("medvox_components", tensor, axes, steps, wanted, numbers)
