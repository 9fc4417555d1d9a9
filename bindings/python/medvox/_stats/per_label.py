"""Statistics for each label."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._errors import ArgumentError
from .._native import convert, options
from .._native.call import Call
from .._native.doubts import check_geometry
from .._native.interrupt import Progress
from .._table import Table

PERCENTILES = (0.5, 10, 90, 99.5)

Regions = Mapping[str, int | Sequence[int]]


def label_axes(shape: tuple[int, ...]) -> int:
    if len(shape) not in (2, 3):
        raise ArgumentError(f"labels has shape {shape}, but must be 2D or 3D, without a channel axis", "shape")
    return len(shape)


def row_options(ids: int | Sequence[int] | None, regions: Regions | None) -> dict[str, Any]:
    """Here `labels` is the map, so the option of that name is `ids`."""
    if ids is not None and regions is not None:
        raise ArgumentError("ids and regions cannot both be given")
    return {"labels": None if ids is None else convert.int64s("ids", ids), "regions": regions}


def label_stats(
    image: Any,
    labels: Any,
    spacing: Any = None,
    percentiles: float | Sequence[float] | None = PERCENTILES,
    ignore: int | None = None,
    *,
    regions: Regions | None = None,
    ids: int | Sequence[int] | None = None,
    nan: str = "omit",
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Table:
    """Measures `image` under each label that is present, 0 included and `ignore` left out.

    `image` has the shape of `labels`, or one more axis of channels in front. The table has a row for each label and
    channel: label, channel, count, nan_count, min, max, mean, stdev, median, p{q:g} for each percentile, volume,
    fraction, and start_i, stop_i and centroid_i for each axis. NaN voxels are left out of the figures, unless `nan`
    is "propagate".

    `ids` chooses the labels that get rows, in order. In its place, `regions` maps each name to the labels that are
    measured as one. A row that has no voxels has a count of 0 and NaN figures.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    image, labels = call.input("image", image), call.input("labels", labels)
    axes = label_axes(labels.shape)
    wanted = options.LABEL_STATS_OPTIONS.pack(
        percentiles=percentiles, ignore=ignore, nan=nan, **row_options(ids, regions)
    )
    check_geometry(steps := convert.spacing(spacing, axes), axes, image=image, labels=labels)
    return call.table("medvox_label_stats", image, labels, axes, steps, wanted)
