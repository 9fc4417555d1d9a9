"""Overlap and surface distances between two segmentations."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from .._errors import ArgumentError
from .._native import abi, convert
from .._native.call import Call
from .._native.library import Handle, checked
from .._table import Table, read_table, write_table


def _named(prefix: str) -> dict[Any, int]:
    return {name.removeprefix(prefix).lower(): value for name, value in vars(abi).items() if name.startswith(prefix)}


METRICS = _named("MEDVOX_METRIC_")
CONVENTIONS = _named("MEDVOX_CONVENTION_")
_SURFACES = {None: 0, **_named("MEDVOX_SURFACE_")}
_POOLINGS = {None: 0, **_named("MEDVOX_POOLING_")}
_RULES = {None: 0, **_named("MEDVOX_PERCENTILE_")}
_EMPTY = {"inf": abi.MEDVOX_EMPTY_INF, "nan": abi.MEDVOX_EMPTY_NAN, "diagonal": abi.MEDVOX_EMPTY_DIAGONAL}
_STATISTICS = _named("MEDVOX_STATISTIC_")

Regions = Mapping[str, Iterable[int]]
Tolerance = float | Sequence[float] | Mapping[Any, float]


def _rows(labels: Iterable[int] | None, regions: Regions | None) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if regions is not None:
        if labels is not None or not isinstance(regions, Mapping):
            raise ArgumentError("regions must map each name to its labels, and cannot be given with labels")
        groups = [convert.listed(group) for group in regions.values()]
        labels = [label for group in groups for label in group]
        fields["region_sizes"] = (ctypes.c_size_t * len(groups))(*map(len, groups))
        fields["region_names"] = (ctypes.c_char_p * len(groups))(*(str(name).encode() for name in regions))
        fields["region_count"] = len(groups)
    if labels is not None:
        ids = convert.int64s("labels", labels)
        fields.update(labels=ids, label_count=len(ids))
    return fields


def _tolerances(tolerance: Tolerance | None, regions: Regions | None) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if isinstance(tolerance, Mapping):
        keys = list(tolerance)
        if regions is not None:
            positions = {name: position for position, name in enumerate(regions)}
            keys = [convert.choice("a key of tolerance", key, positions) for key in keys]
        fields["tolerance_labels"] = convert.int64s("a key of tolerance", keys)
        tolerance = list(tolerance.values())
    values = convert.doubles("tolerance", () if tolerance is None else tolerance)
    return {**fields, "tolerances": values, "tolerance_count": len(values)}


def _empty(empty: str | float) -> dict[str, Any]:
    if isinstance(empty, str):
        return {"empty": convert.choice("empty", empty, _EMPTY)}
    return {"empty": abi.MEDVOX_EMPTY_CONSTANT, "empty_value": convert.number("empty", empty)}


def _measurer(
    call: Call,
    maps: tuple[Any, Any],
    spacing: Any,
    convention: str,
    surface: str | None,
    metric: str,
    ignore: int | None,
    channels: bool,
    batch: bool,
) -> Callable[..., Table]:
    """Converts the arguments that decide the distances. The result takes the C function and any further options."""
    pred, ref = call.input("pred", maps[0]), call.input("ref", maps[1])
    axes = len(pred.shape) - bool(channels) - bool(batch)
    if axes not in (2, 3):
        hint = "; pass channels=True or batch=True for leading axes" if axes > 3 else ""
        raise ArgumentError(f"pred has shape {pred.shape}, but needs 2 or 3 spatial axes{hint}", "shape")
    each = convert.listed(spacing) if batch else []
    per_item = any(convert.listed(item) != [item] for item in each)
    if per_item and len(each) != pred.shape[0]:
        raise ArgumentError(f"spacing has {len(each)} items, but the batch has {pred.shape[0]}", "spacing")
    steps = [step for item in (each if per_item else [spacing]) for step in convert.spacing(item, axes)]
    fields = {
        "convention": convert.choice("convention", convention, CONVENTIONS),
        "surface": convert.choice("surface", surface, _SURFACES),
        "metric": convert.choice("metric", metric, METRICS),
        "ignore": 0 if ignore is None else convert.integer("ignore", ignore),
        "has_ignore": ignore is not None,
        "channels": bool(channels),
        "batch": bool(batch),
        "spacing_per_item": per_item,
    }

    def measure(function: str, **more: Any) -> Table:
        options = convert.options(abi.medvox_compare_options, **fields, **more)
        return call.table(function, pred, ref, axes, convert.doubles("spacing", steps), options)

    return measure


def compare(
    pred: Any,
    ref: Any,
    spacing: Any,
    labels: Iterable[int] | None = None,
    percentiles: Iterable[float] | float = (95,),
    tolerance: Tolerance | None = None,
    convention: str = "monai",
    metric: str = "euclidean",
    ignore: int | None = None,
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
        ignore: Voxels where `ref` holds this label are cleared in both maps.
        regions: Rows that are unions of labels, such as `{"whole tumour": [1, 2, 4]}`.
        channels: A channel axis precedes the spatial ones. Each channel's non-zero voxels are a mask.
        batch: The first axis counts separate cases, which the column `item` tells apart.
        empty: The distance where one mask is empty: "inf", "nan", "diagonal" or a number.
        surface: "edges", "elements" or "solid", in place of the convention's.
        pooling: "larger" or "pooled", in place of the convention's.
        percentile_rule: "linear" or "step", in place of the convention's.
        device: "cpu", "cuda" or "cuda:N". By default, wherever the inputs are.
        threads: CPU threads. By default, every core.
    """
    call = Call(device, threads)
    wanted = convert.doubles("percentiles", () if percentiles is None else percentiles)
    return _measurer(call, (pred, ref), spacing, convention, surface, metric, ignore, channels, batch)(
        "medvox_compare",
        percentiles=wanted,
        percentile_count=len(wanted),
        pooling=convert.choice("pooling", pooling, _POOLINGS),
        percentile_rule=convert.choice("percentile_rule", percentile_rule, _RULES),
        **_rows(labels, regions),
        **_tolerances(tolerance, regions),
        **_empty(empty),
    )


def surface_points(
    pred: Any,
    ref: Any,
    spacing: Any,
    labels: Iterable[int] | None = None,
    *,
    convention: str = "monai",
    metric: str = "euclidean",
    ignore: int | None = None,
    regions: Regions | None = None,
    channels: bool = False,
    batch: bool = False,
    surface: str | None = None,
    device: object = None,
    threads: int | None = None,
) -> Table:
    """Every point that `compare` measures with the same arguments, by label, then side, then in C order.

    The columns are `label`, `side` ("pred" or "ref"), `index_0` and so on, `distance`, and `weight`: a surface
    element's area, else 1.
    """
    call = Call(device, threads)
    measure = _measurer(call, (pred, ref), spacing, convention, surface, metric, ignore, channels, batch)
    return measure("medvox_surface_points", **_rows(labels, regions))


def aggregate(tables: Table | Iterable[Table], *, statistic: str = "mean", skip_misses: bool = False) -> Table:
    """Reduces the tables that `compare` gave for many cases to a row per label, and counts the misses.

    Args:
        tables: One table for each case, or one with the rows of many.
        statistic: "mean", "median", "min" or "max". Each score keeps its column name.
        skip_misses: Leave rows with one empty mask out of the statistic. Missing a structure can then improve it.
    """
    options = convert.options(
        abi.medvox_aggregate_options,
        statistic=convert.choice("statistic", statistic, _STATISTICS),
        skip_misses=bool(skip_misses),
    )
    given = [tables] if isinstance(tables, Table) else convert.listed(tables)
    if not all(isinstance(table, Table) for table in given):
        raise ArgumentError("tables must hold the tables that compare returns")
    copies, result = [write_table(table) for table in given], Handle("table")
    pointers = (ctypes.c_void_p * len(copies))(*(copy.pointer for copy in copies))
    checked("medvox_aggregate", pointers, len(copies), options, result.pointer)
    return read_table(result)
