"""The calls that are timed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

import medvox

from .results import Array
from .workload import Pair, Workload

TOLERANCE_MM = 2.0
PATCH_SIDE, OVERLAP = 96, 0.25
BATCH_SIZE = 4
HISTOGRAM_BINS, HISTOGRAM_RANGE = 100, (-500, 500)
CLASSES, SAMPLES = 4, 4
CLIP, MEAN, STDEV = (-200, 300), 50, 128


@dataclass
class Job:
    kind: str  # the name of the method with which a peer does the same
    call: Callable[..., Any]  # takes `arrays`, on the host or the device
    arrays: Sequence[Array]
    settings: dict[str, Any] = field(default_factory=dict)  # for the peer's method
    takes_out: bool = False  # then no allocation is timed, as none is for a peer, whose allocator keeps a cache
    bytes_read: int | None = None  # if that is less than all of `arrays`


def _compare(pair: Pair, kind: str = "compare", **options: Any) -> Job:
    call = partial(medvox.compare, spacing=pair.spacing, tolerance=TOLERANCE_MM, **options)
    return Job(kind, call, [pair.pred, pair.ref], {"spacing": pair.spacing})


def _compare_odd(work: Workload) -> Job:
    pred, ref, spacing = work.main
    width = (ref.shape[-1] - 1) | 1
    return _compare(Pair(pred[..., :width].copy(), ref[..., :width].copy(), spacing))


def _compare_batch(work: Workload) -> Job:
    pred, ref, spacing = work.small
    batch = Pair(np.stack([pred] * BATCH_SIZE), np.stack([ref] * BATCH_SIZE), spacing)
    return _compare(batch, "compare_batch", batch=True)


def _case_stats(work: Workload) -> Job:
    histogram: dict[str, Any] = {"histogram_bins": HISTOGRAM_BINS, "histogram_range": HISTOGRAM_RANGE}
    call = partial(medvox.case_stats, spacing=work.main.spacing, components=True, **histogram)
    return Job("case_stats", call, [work.int16, work.main.ref])


def _transform(work: Workload) -> Job:
    spacing = work.main.spacing
    call = partial(medvox.distance_transform, spacing=spacing, to_mask=True, dtype="float32")
    return Job("transform", call, [work.main.ref], {"spacing": spacing}, takes_out=True)


def _morphological(work: Workload) -> Job:
    pred, ref, _ = work.main
    label = next((n for n in range(1, int(ref.max()) + 1) if (ref == n).any() and (pred == n).any()), 1)
    return Job("morphological", partial(medvox.morphological_hausdorff, label=label), [pred, ref], {"label": label})


def _grid(work: Workload, border: str) -> medvox.Grid:
    """Cubes that overlap by a quarter. They shrink for a small scan, so that each axis has at least two."""
    shape = work.float32.shape
    side = min(PATCH_SIDE, max(min(shape) // 8 * 4, 4))
    return medvox.Grid(shape, [min(side, length) for length in shape], overlap=OVERLAP, border=border)


def _extract(work: Workload) -> Job:
    grid, image = _grid(work, "drop"), work.float32[None]
    covered = int(np.prod(grid.locations.max(axis=0) + grid.patch))
    return Job("extract", grid.extract, [image], {"grid": grid}, takes_out=True, bytes_read=covered * image.itemsize)


def _score(work: Workload) -> Job:
    grid = _grid(work, "shift")
    return Job("score", grid.score, [work.float32[None]], {"grid": grid})


def _stitch(blend: str, work: Workload) -> Job:
    grid = _grid(work, "shift")
    # Patches must disagree where they overlap, as a network's do: otherwise any weights give the right result.
    patches = grid.extract(work.float32[None])
    patches += np.arange(len(patches), dtype=np.float32).reshape(-1, 1, 1, 1, 1)
    return Job(f"stitch_{blend}", partial(grid.stitch, blend=blend), [patches], {"grid": grid}, takes_out=True)


def _extract_scaled(work: Workload) -> Job:
    grid = _grid(work, "shift")
    call = partial(grid.extract, clip=CLIP, subtract=MEAN, divide=STDEV)
    return Job("extract_scaled", call, [work.int16], {"grid": grid}, takes_out=True)


def _logits(work: Workload) -> Array:
    """Each class wins clearly where the reference has its labels, so that rounding changes no label."""
    classes = work.main.ref % CLASSES
    return np.stack([(classes == each) + np.tanh(work.float32) / 4 for each in range(CLASSES)], dtype=np.float32)


def _windows_to_labels(work: Workload) -> Job:
    grid = _grid(work, "shift")

    def call(*batches: Any, out: Any = None) -> Any:
        stitcher = medvox.Stitcher(grid, CLASSES, "gaussian", "labels", out)
        for batch in batches:
            stitcher.add(batch)
        return stitcher.finish()

    batches = np.split(grid.extract(_logits(work)), range(BATCH_SIZE, len(grid), BATCH_SIZE))
    return Job("windows_to_labels", call, batches, {"grid": grid}, takes_out=True)


def _sample(work: Workload) -> Job:
    return Job("sample", lambda labels: medvox.Grid.sample(labels, 4, SAMPLES, seed=0).centres, [work.main.ref])


def _shapes(work: Workload) -> Job:
    return Job("shapes", partial(medvox.label_shapes, spacing=work.main.spacing, diameter=True), [work.main.ref])


def _lesions(work: Workload) -> Job:
    pred, ref, spacing = work.main
    return Job("lesions", lambda a, b: medvox.compare_lesions(a, b, spacing).scores, [pred, ref])


JOBS: dict[str, Callable[[Workload], Job]] = {
    "compare": lambda work: _compare(work.main),
    "compare-deepmind": lambda work: _compare(work.main, "compare_elements", convention="deepmind"),
    "compare-failed": lambda work: _compare(work.failed),
    "compare-batch": _compare_batch,
    "compare-odd": _compare_odd,
    "stats-int16": lambda work: Job("label_stats", medvox.label_stats, [work.int16, work.main.ref]),
    "stats-f32": lambda work: Job("label_stats", medvox.label_stats, [work.float32, work.main.ref]),
    "case-stats": _case_stats,
    "components": lambda work: Job("components", medvox.components, [work.main.ref]),
    "transform": _transform,
    "morphological": _morphological,
    "extract": _extract,
    "score": _score,
    "stitch-mean": partial(_stitch, "mean"),
    "stitch-gaussian": partial(_stitch, "gaussian"),
    "extract-scaled": _extract_scaled,
    "windows-to-labels": _windows_to_labels,
    "argmax": lambda work: Job("argmax", medvox.argmax, [_logits(work)], takes_out=True),
    "sample": _sample,
    "keep-largest": lambda work: Job("keep_largest", medvox.keep_largest, [work.main.pred], takes_out=True),
    "shapes": _shapes,
    "overlaps": lambda work: Job("overlaps", medvox.overlaps, [work.main.pred, work.main.ref]),
    "lesions": _lesions,
}
