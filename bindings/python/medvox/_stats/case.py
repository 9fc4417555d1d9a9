"""Everything about one case."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .._errors import ArgumentError
from .._labels.components import neighbours
from .._native import convert, options
from .._native.call import Call
from .._native.doubts import check_geometry
from .._native.interrupt import Progress
from .._native.library import Handle, checked
from .._table import Table, read_table
from .per_label import PERCENTILES, label_axes


def named_table(kind: str, handle: Handle, name: str) -> Table:
    table = Handle("table")
    checked(f"medvox_{kind}_table", handle, name.encode(), table.pointer)
    return read_table(table)


def to_bytes(kind: str, handle: Handle) -> bytes:
    size = ctypes.c_size_t()
    checked(f"medvox_{kind}_to_bytes", handle, None, 0, size)
    buffer = ctypes.create_string_buffer(size.value)
    checked(f"medvox_{kind}_to_bytes", handle, buffer, len(buffer), size)
    return buffer.raw


def from_bytes(kind: str, data: Any) -> Handle:
    try:
        data = memoryview(data).tobytes()
    except TypeError:
        raise ArgumentError(f"data is a {type(data).__name__}, but must be bytes", "type") from None
    handle = Handle(kind)
    checked(f"medvox_{kind}_from_bytes", data, len(data), handle.pointer)
    return handle


class CaseStats:
    """What `case_stats` found, as tables. A table of something that was not measured has no rows."""

    def __init__(self, handle: Handle | Callable[[], Handle]) -> None:
        self._source = handle

    @property
    def _handle(self) -> Handle:
        """A case that is kept on disk is restored for each use."""
        return self._source() if callable(self._source) else self._source

    @cached_property
    def geometry(self) -> Table:
        """One row: channels, shape_i, spacing_i, and size_i, their product."""
        return named_table("case", self._handle, "geometry")

    @cached_property
    def crop(self) -> Table:
        """By channel: the box of the voxels above 0 (start_i, stop_i, shape_i), and the intensities in that box."""
        return named_table("case", self._handle, "crop")

    @cached_property
    def foreground(self) -> Table:
        """By channel: the intensities under the labels above 0."""
        return named_table("case", self._handle, "foreground")

    @cached_property
    def labels(self) -> Table:
        """The table of `label_stats`, and each label's number of `components` if they were asked for."""
        return named_table("case", self._handle, "labels")

    @cached_property
    def components(self) -> Table:
        """The table of `medvox.components`, label 0 included, and each box's shape_i."""
        return named_table("case", self._handle, "components")

    @cached_property
    def histogram(self) -> Table:
        """By channel and bin: the edges low and high, and count."""
        return named_table("case", self._handle, "histogram")

    def to_bytes(self) -> bytes:
        """A stored form that every later medvox reads."""
        return to_bytes("case", self._handle)

    @classmethod
    def from_bytes(cls, data: bytes) -> CaseStats:
        """Restores what `to_bytes` gave. Damaged bytes raise `ArgumentError`."""
        return cls(from_bytes("case", data))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        row = next(iter(self.geometry))
        shape = tuple(value for name, value in row.items() if name.startswith("shape_"))
        return f"<CaseStats: shape {shape}, {row['channels']} channels, {len(self.labels) // row['channels']} labels>"


def _histogram_options(bins: Any, ranges: Any) -> dict[str, Any]:
    if bins is None:
        return {}
    counts, pairs = convert.listed(bins), convert.listed(ranges)
    pairs = [convert.listed(pair) for pair in (pairs if any(map(np.iterable, pairs)) else [pairs])]
    length = max(len(counts), len(pairs))
    if any(len(pair) != 2 for pair in pairs) or not {len(counts), len(pairs)} <= {1, length}:
        raise ArgumentError(
            f"histogram_bins is {bins!r} and histogram_range is {ranges!r}, "
            "but they must be a number and a (low, high) pair, or one of those for each channel"
        )
    ends = [end for pair in pairs * (length // len(pairs)) for end in pair]
    return {
        "histogram_bins": convert.int64s("histogram_bins", counts * (length // len(counts))),
        "histogram_ranges": convert.doubles("histogram_range", ends),
    }


def _spatial_axes(shape: tuple[int, ...], spacing: Any) -> int:
    """Of an image without labels."""
    steps = len(convert.listed(spacing))
    if steps > 1:
        return steps
    if len(shape) == 3:
        raise ArgumentError(
            f"image has shape {shape}, which may be 3D or 2D with channels: give spatial_axes, or a spacing per axis",
            "shape",
        )
    return 2 if len(shape) < 3 else 3


def case_stats(
    image: Any,
    labels: Any = None,
    spacing: Any = None,
    percentiles: float | Sequence[float] | None = PERCENTILES,
    ignore: int | None = None,
    *,
    nan: str = "omit",
    components: bool = False,
    connectivity: int | None = None,
    histogram_bins: Any = None,
    histogram_range: Any = (-500, 500),
    keep_first_axis: bool = False,
    spatial_axes: int | None = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> CaseStats:
    """Measures one case: its geometry, its crop, its foreground and each label. A `Summary` takes the result.

    Args:
        image: 2D or 3D, with or without a channel axis in front.
        labels: Of the image's spatial shape, or None.
        spacing: The voxel's size: one number, or one per spatial axis.
        percentiles: Each from 0 to 100.
        ignore: A label that gets no row, no components and no part in the foreground.
        nan: "omit" leaves NaN voxels out of the figures, and "propagate" makes those figures NaN. Both count them.
        components: Whether to find the connected components of every label, 0 included.
        connectivity: As in `medvox.components`.
        histogram_bins: The number of bins, or one per channel. None for no histogram.
        histogram_range: (low, high), or one pair per channel.
        keep_first_axis: Leave the first spatial axis uncropped, as MONAI does.
        spatial_axes: 2 or 3. Needed only for an image with three axes, if neither `labels` nor `spacing` tells.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    image, labels = call.input("image", image), None if labels is None else call.input("labels", labels)
    if spatial_axes is None:
        spatial_axes = _spatial_axes(image.shape, spacing) if labels is None else label_axes(labels.shape)
    axes = convert.integer("spatial_axes", spatial_axes, 2, 3)
    wanted = options.CASE_STATS_OPTIONS.pack(
        percentiles=percentiles,
        ignore=ignore,
        nan=nan,
        components=components,
        connectivity=neighbours(connectivity),
        keep_first_axis=keep_first_axis,
        **_histogram_options(histogram_bins, histogram_range),
    )
    handle = Handle("case")
    check_geometry(steps := convert.spacing(spacing, axes), axes, image=image, labels=labels)
    call.run("medvox_case_stats", image, labels, axes, steps, wanted, handle.pointer)
    return CaseStats(handle)
