"""Overlap and surface distances between two segmentations."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from .._errors import ArgumentError
from .._native import convert, options
from .._native.call import Call
from .._native.doubts import check_geometry, check_masks
from .._native.interrupt import Progress
from .._native.library import Handle, checked
from .._table import Table, read_table, write_table

#: The names that `empty` takes. A number stands for "constant".
EMPTY_RULES = {name: name for name in options.EMPTY if name != "constant"}

_Result = TypeVar("_Result")
Ignore = int | Iterable[int] | None
Regions = Mapping[str, Iterable[int]]
Tolerance = float | Sequence[float] | Mapping[Any, float]


def tolerance_options(tolerance: Tolerance | None, regions: Regions | None) -> dict[str, Any]:
    if not isinstance(tolerance, Mapping):
        return {} if tolerance is None else {"tolerances": convert.doubles("tolerance", tolerance)}
    keys = list(tolerance)
    if isinstance(regions, Mapping):
        positions = {name: position for position, name in enumerate(regions)}
        keys = [convert.choice("a key of tolerance", key, positions) for key in keys]
    return {
        "tolerance_labels": convert.int64s("a key of tolerance", keys),
        "tolerances": convert.doubles("tolerance", tolerance.values()),
    }


def empty_options(empty: str | float) -> dict[str, Any]:
    if isinstance(empty, str):
        return {"empty": convert.choice("empty", empty, EMPTY_RULES)}
    return {"empty": "constant", "empty_value": convert.number("empty", empty)}


def _ignore_options(ignore: Ignore) -> dict[str, Any]:
    labels = convert.int64s("ignore", () if ignore is None else ignore)
    return {"ignore": labels[0]} if len(labels) == 1 else {"ignore_labels": labels}


def measure(
    call: Call,
    run: Callable[..., _Result],
    pred: Any,
    ref: Any,
    spacing: Any,
    *,
    channels: bool,
    batch: bool,
    ignore: Ignore,
    **more: Any,
) -> _Result:
    """Calls `run(pred, ref, axes, spacing, options)`. `more` has any further options of `medvox_compare_options`."""
    pred, ref = call.input("pred", pred), call.input("ref", ref)
    axes = len(pred.shape) - convert.flag("channels", channels) - convert.flag("batch", batch)
    if axes not in (2, 3):
        hint = "; pass channels=True or batch=True for leading axes" if axes > 3 else ""
        if axes == 4 and not channels and pred.shape[bool(batch)] == 1:
            hint = f"; drop the channel axis of label maps with {'[:, 0]' if batch else '[0]'}"
        elif axes == 5 and pred.shape[1] == 1:
            hint = "; pass batch=True, and drop the channel axis of label maps with [:, 0]"
        raise ArgumentError(f"pred has shape {pred.shape}, but needs 2 or 3 spatial axes{hint}", "shape")
    each = convert.listed(spacing) if batch else []
    per_item = any(convert.listed(item) != [item] for item in each)
    if per_item and len(each) != pred.shape[0]:
        raise ArgumentError(f"spacing has {len(each)} items, but the batch has {pred.shape[0]}", "spacing")
    steps = [step for item in (each if per_item else [spacing]) for step in convert.spacing(item, axes)]
    more |= _ignore_options(ignore)
    wanted = options.COMPARE_OPTIONS.pack(channels=channels, batch=batch, spacing_per_item=per_item, **more)
    result = run(pred, ref, axes, convert.doubles("spacing", steps), wanted)
    check_geometry(steps, axes, pred=pred, ref=ref)
    if channels:
        check_masks(axes, pred=pred, ref=ref)
    return result


def compare(
    pred: Any,
    ref: Any,
    spacing: Any,
    labels: Iterable[int] | None = None,
    percentiles: Iterable[float] | float = (95,),
    tolerance: Tolerance | None = None,
    convention: str = "monai",
    metric: str = "euclidean",
    ignore: Ignore = None,
    *,
    regions: Regions | None = None,
    channels: bool = False,
    batch: bool = False,
    empty: str | float = "inf",
    surface: str | None = None,
    pooling: str | None = None,
    percentile_rule: str | None = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
    both_empty: str = "nan",
) -> Table:
    """Scores a predicted label map against a reference: Dice, Hausdorff and surface distances, a row per label.

    Args:
        pred, ref: 2D or 3D label maps of one shape.
        spacing: The voxel size in mm: a number, or one per spatial axis. With `batch`, also a list of those per item.
        labels: The rows, in order. By default each non-zero label of either map, ascending.
        percentiles: Each adds a column such as `hd95`.
        tolerance: For surface Dice (`nsd`), in mm: a number, one per chosen row, or a dict by label or region name.
        convention: Whose definitions to use: "monai", "medpy", "deepmind" or "itk".
        metric: "euclidean", "taxicab" or "chessboard".
        ignore: Voxels where `ref` holds this label, or one of these, are cleared in both maps.
        regions: Rows that are unions of labels, such as `{"whole tumour": [1, 2, 4]}`.
        channels: A channel axis precedes the spatial ones. Each channel's non-zero voxels are a mask.
        batch: The first axis counts separate cases, which the column `item` tells apart.
        empty: The distance where one mask is empty: "inf", "nan", "diagonal" or a number.
        both_empty: Where both are: "nan", or "perfect" for overlap scores of 1 and distances of 0, kept in means.
        surface: "edges", "elements" or "solid", in place of the convention's.
        pooling: "larger" or "pooled", in place of the convention's.
        percentile_rule: "linear" or "step", in place of the convention's.
        device, threads, progress, stream, max_device_bytes: See `help(medvox)`.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    return measure(
        call,
        partial(call.table, "medvox_compare"),
        pred,
        ref,
        spacing,
        labels=labels,
        regions=regions,
        convention=convention,
        metric=metric,
        ignore=ignore,
        channels=channels,
        batch=batch,
        surface=surface,
        percentiles=percentiles,
        pooling=pooling,
        percentile_rule=percentile_rule,
        both_empty=both_empty,
        **tolerance_options(tolerance, regions),
        **empty_options(empty),
    )


def surface_points(
    pred: Any,
    ref: Any,
    spacing: Any,
    labels: Iterable[int] | None = None,
    *,
    convention: str = "monai",
    metric: str = "euclidean",
    ignore: Ignore = None,
    regions: Regions | None = None,
    channels: bool = False,
    batch: bool = False,
    surface: str | None = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Table:
    """Every point that `compare` measures with the same arguments, by label, then side, then in C order.

    The columns are `label`, `side` ("pred" or "ref"), `index_0` and so on, `distance`, and `weight`: a surface
    element's area, else 1.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    return measure(
        call,
        partial(call.table, "medvox_surface_points"),
        pred,
        ref,
        spacing,
        labels=labels,
        regions=regions,
        convention=convention,
        metric=metric,
        ignore=ignore,
        channels=channels,
        batch=batch,
        surface=surface,
    )


def aggregate(tables: Table | Iterable[Table], *, statistic: str = "mean", skip_misses: bool = False) -> Table:
    """Reduces the tables that `compare` gave for many cases to a row per label, and counts the misses.

    `scored` is the number of cases that a statistic is over. The `scores` of `compare_lesions` are reduced too.

    Args:
        tables: One table for each case, or one with the rows of many.
        statistic: "mean", "median", "min" or "max". Each score keeps its column name.
        skip_misses: Leave rows with one empty mask out of the statistic. Missing a structure can then improve it.
    """
    wanted = options.AGGREGATE_OPTIONS.pack(statistic=statistic, skip_misses=skip_misses)
    given = [tables] if isinstance(tables, Table) else convert.listed(tables)
    if not all(isinstance(table, Table) for table in given):
        raise ArgumentError("tables must hold the tables that compare returns")
    copies, result = [write_table(table) for table in given], Handle("table")
    pointers = (ctypes.c_void_p * len(copies))(*(copy.pointer for copy in copies))
    checked("medvox_aggregate", pointers, len(copies), wanted, result.pointer)
    return read_table(result)
