"""Overlaps of labels, and scores for each lesion."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from .._labels.components import neighbours
from .._native import options
from .._native.call import Call
from .._native.interrupt import Progress
from .._table import Table
from .compare import Ignore, Regions, Tolerance, empty_options, measure, tolerance_options


@dataclass(frozen=True)
class LesionComparison:
    """What `compare_lesions` found. docs/lesions.md defines the columns."""

    #: A row for each lesion of the reference and each false positive: its `outcome`, ids, box, centroid and scores.
    lesions: Table
    #: A row for each label or region, or one for instances: `tp`, `fp`, `fn`, `f1`, `pq`, `lesionwise_dice` and more.
    scores: Table


def overlaps(
    pred: Any,
    ref: Any,
    ignore: Ignore = None,
    *,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> Table:
    """The `count` of voxels for each `pred_label` and `ref_label` that occur together, 0 included, ascending.

    Args:
        pred, ref: Label maps of one shape, with any number of axes.
        ignore: Voxels where `ref` holds this label, or one of these, are not counted.
        device, threads, progress, stream, max_device_bytes: See `help(medvox)`.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    wanted = options.OVERLAPS_OPTIONS.pack(ignore=ignore)
    return call.table("medvox_overlaps", call.input("pred", pred), call.input("ref", ref), wanted)


def compare_lesions(
    pred: Any,
    ref: Any,
    spacing: Any,
    instances: bool = False,
    connectivity: int | None = None,
    matching: str = "greedy",
    score: str = "iou",
    *,
    threshold: float | None = None,
    dilation: int = 0,
    min_volume: float = 0,
    labels: Iterable[int] | None = None,
    regions: Regions | None = None,
    percentiles: Iterable[float] | float = (95,),
    tolerance: Tolerance | None = None,
    convention: str = "monai",
    metric: str = "euclidean",
    ignore: Ignore = None,
    channels: bool = False,
    batch: bool = False,
    empty: str | float = "inf",
    both_empty: str = "nan",
    surface: str | None = None,
    pooling: str | None = None,
    percentile_rule: str | None = None,
    device: object = None,
    threads: int | None = None,
    progress: Progress | None = None,
    stream: object = None,
    max_device_bytes: int | None = None,
) -> LesionComparison:
    """Scores a prediction lesion by lesion: which were found, missed or made up, and how well each was outlined.

    The arguments that are not listed here are those of `compare`.

    Args:
        instances: Each id is a lesion already. Otherwise the lesions are the components of each label or region.
        connectivity: A voxel's number of neighbours, as in `components`. By default all of them.
        matching: "greedy" pairs one to one by falling score, and "bipartite" for the largest sum of scores. With
            "zones", a lesion takes every predicted object that enters its zone, as in BraTS 2023.
        score: What the first two go by: "iou" or "dice".
        threshold: The least score of their pairs. By default 0.5.
        dilation: For "zones", how often the reference grows by its 18 neighbours. Each component of that is a zone.
        min_volume: Lesions of the reference of at most this many mm³ count for nothing. Nor do their predictions.
    """
    call = Call(device, threads, progress, stream, max_device_bytes)
    rules = options.LESION_OPTIONS.pack(
        instances=instances,
        connectivity=neighbours(connectivity),
        matching=matching,
        score=score,
        threshold=threshold,
        dilation=dilation,
        min_volume=min_volume,
    )

    def run(pred: Any, ref: Any, axes: int, steps: Any, scoring: Any) -> LesionComparison:
        return LesionComparison(*call.tables(2, "medvox_compare_lesions", pred, ref, axes, steps, rules, scoring))

    return measure(
        call,
        run,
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
