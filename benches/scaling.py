"""medvox beside itself: how the cost follows layout, type, threads and size. Each figure is a ratio."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import hard_inputs
import medvox
from hard_inputs import ball
from races import PATCH, top_tenth
from reference import Array
from timing import Work, busy_cores, extra_bytes, ratio, read_seconds, seconds
from workloads import Workloads

Figure = tuple[str, float]


def layouts(work: Workloads) -> Iterator[Figure]:
    (_, pred, ref, spacing), image = work.body, work.image16
    grid = medvox.Grid(ref.shape, PATCH)
    jobs: dict[str, tuple[Callable[..., Any], tuple[Array, ...]]] = {
        "distances": (partial(medvox.compare, spacing=spacing), (pred, ref)),
        "label statistics": (medvox.label_stats, (image, ref)),
        "components": (medvox.components, (ref,)),
        "extraction": (grid.extract, (work.body.image,)),
    }
    for name, (job, arrays) in jobs.items():
        plain = partial(job, *arrays)
        yield f"{name}: Fortran order over C order", ratio(partial(job, *map(np.asfortranarray, arrays)), plain)
        for dtype in ("int32", "int64", "float32") if name != "extraction" else ():
            wide = [array.astype(dtype) if array.dtype == np.uint8 else array for array in arrays]
            explained = seconds(plain) + read_seconds(*wide) - read_seconds(*arrays)
            yield (
                f"{name}: {dtype} labels over uint8 plus reading the extra bytes",
                seconds(partial(job, *wide)) / explained,
            )

    turned, same = np.asfortranarray(pred), partial(medvox.compare, pred, ref, spacing)
    yield (
        "distances: one map in Fortran order over both in C order",
        ratio(partial(medvox.compare, turned, ref, spacing), same),
    )
    first = [np.stack([labels % 4 == channel for channel in range(4)]) for labels in (pred, ref)]
    last = [np.moveaxis(np.moveaxis(masks, 0, -1).copy(), -1, 0) for masks in first]
    by_channels = partial(medvox.compare, spacing=spacing, channels=True)
    yield "distances: 4 channels last over first", ratio(partial(by_channels, *last), partial(by_channels, *first))


def threads(work: Workloads) -> Iterator[Figure]:
    _, pred, ref, spacing = work.body
    for name, maps in {"all labels": (pred, ref), "as one label": (pred > 0, ref > 0)}.items():
        one, two = (partial(medvox.compare, *maps, spacing, threads=count) for count in (1, 2))
        yield f"distances, {name}: gain from a second thread", ratio(one, two, 51)
        yield f"distances, {name}: cores that two threads keep busy", busy_cores(two)

    pred, ref = (ball(400, 0.08, (0.5, 0.3, at)) + 2 * ball(400, 0.05, (at, 0.7, 0.5)) for at in (0.5, 0.504))
    floor = read_seconds(pred, ref)
    yield (
        "distances, two organs in 400^3: over reading both maps",
        seconds(partial(medvox.compare, pred, ref, 1)) / floor,
    )

    def apart(gap: int) -> Callable[[], float]:
        a, b = np.zeros((2, 256, 256, 256), np.uint8)
        a[:20] = b[gap : gap + 20] = a[-1, -1, -1] = b[-1, -1, -1] = 1
        return partial(medvox.morphological_hausdorff, a, b)

    yield "morphological distance: masks 200 voxels apart over 5 apart", ratio(apart(200), apart(5))


def _stitching(count: int) -> Work:
    grid = medvox.Grid((count // 1000 * 12, 300, 300), 8, overlap=0.25).select(count=count, order="random", seed=0)
    image, out = np.ones((2, *grid.shape), np.float32)
    return lambda: sum(grid.stitch(batch, first=first, out=out) is out for first, batch in grid.batches(image, 4))


def _channels(count: int) -> Work:
    image = np.random.default_rng(0).random((count, 8, 8), np.float32)
    return partial(medvox.case_stats, image, np.ones((8, 8), np.uint8))


def _geometry(size: int) -> Work:
    labels = hard_inputs.speckled_labels(size)[0]
    return partial(medvox.Summary([medvox.case_stats(labels, labels, components=True)] * 20).table, "label_geometry")


def growth(_: Workloads) -> Iterator[Figure]:
    """With ten times the input."""

    def distances(make: Callable[[int], hard_inputs.Maps], spacing: Any = 1, **options: Any) -> Callable[[int], Work]:
        return lambda size: partial(medvox.compare, *make(size), spacing, **options)

    jobs: dict[str, tuple[Callable[[int], Work], int, int]] = {
        "noise": (distances(hard_inputs.noise), 160, 345),
        "concentric shells": (distances(hard_inputs.shells), 160, 345),
        "a far stray voxel": (distances(hard_inputs.stray), 160, 345),
        "nuclei": (distances(hard_inputs.nuclei), 2530, 8000),
        "vessels": (distances(hard_inputs.vessels), 250, 539),
        "distant balls, chessboard": (distances(hard_inputs.distant_balls, metric="chessboard"), 186, 400),
        "distant balls, taxicab": (distances(hard_inputs.distant_balls, metric="taxicab"), 186, 400),
        "1% noise, spacing (1, 1, 10)": (distances(partial(hard_inputs.noise, share=0.01), (1, 1, 10)), 160, 345),
        "noise of 100 labels": (distances(hard_inputs.speckled_labels), 100, 215),
        "stitching shuffled patches in batches": (_stitching, 4000, 40000),
        "case_stats of small channels": (_channels, 400, 4000),
        "label_geometry of noise": (_geometry, 70, 150),
    }
    for name, (make, *sizes) in jobs.items():
        small, large = map(make, sizes)
        yield f"{name}: time", ratio(large, small, 5)
        # Below a MiB, the figure would be the allocator's.
        yield f"{name}: extra memory", extra_bytes(large) / max(extra_bytes(small), 1 << 20)


def memory(work: Workloads) -> Iterator[Figure]:
    (image, pred, ref, spacing), image16 = work.body, work.image16
    extra = extra_bytes(partial(medvox.compare, pred, ref, spacing))
    yield "distances: extra memory over the inputs' size", extra / (pred.nbytes + ref.nbytes)
    extra = extra_bytes(partial(medvox.label_stats, image16, ref))
    yield "label statistics: extra memory over the inputs' size", extra / (image16.nbytes + ref.nbytes)
    kept = top_tenth(image[None]).nbytes
    yield (
        "top 10% of patches: extra memory over the kept patches' size",
        extra_bytes(partial(top_tenth, image[None])) / kept,
    )
