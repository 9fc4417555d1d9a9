"""The size and shape of each structure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._labels.components import neighbours
from .._native import convert, options
from .._native.call import Call
from .._native.doubts import check_geometry
from .._native.interrupt import Progress
from .._table import Table
from .per_label import Regions, label_axes, row_options


def label_shapes(
    labels: Any,
    spacing: Any,
    components: bool = False,
    diameter: bool = False,
    slice_axis: int | None = None,
    *,
    regions: Regions | None = None,
    ids: int | Sequence[int] | None = None,
    connectivity: int | None = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Table:
    """Measures each label but 0 of a 2D or 3D map, as the Image Biomarker Standardisation Initiative defines it.

    The columns are label, count, volume, mesh_volume, area, sphericity, axis_major, axis_minor, axis_least, elongation,
    flatness, and start_i, stop_i and centroid_i for each axis. In 2D a volume is an area, and an area a perimeter.

    Args:
        spacing: The voxel's size in mm: one number, or one per axis.
        components: Whether each connected component gets a row, with its number in `component`.
        diameter: Whether to add `diameter`, the largest distance between two points of the surface.
        slice_axis: Adds `slice_diameter`, the same within one slice across this axis of a 3D map.
        regions, ids: As for `label_stats`.
        connectivity: As for `components`.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    tensor = call.input("labels", labels)
    axes = label_axes(tensor.shape)
    wanted = options.LABEL_SHAPES_OPTIONS.pack(
        components=components,
        connectivity=neighbours(connectivity),
        diameter=diameter,
        slice_axis=None if slice_axis is None else convert.integer("slice_axis", slice_axis, -3, 2) % 3,
        **row_options(ids, regions),
    )
    check_geometry(steps := convert.spacing(spacing, axes), axes, labels=tensor)
    return call.table("medvox_label_shapes", tensor, axes, steps, wanted)
