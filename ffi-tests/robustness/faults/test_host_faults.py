"""Every operation survives a failed allocation and a cancellation, and holds no memory afterwards.

`make test-faults` runs this with allocator.c preloaded. MEDVOX_SLOW=1 tries every fault, and 10,000 calls.
"""

import ctypes
import gc
import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

import medvox
from medvox._native import abi as _abi
from medvox._native import interrupt as _interrupt
from medvox._native.convert import options
from medvox._native.library import checked

SLOW = bool(os.environ.get("MEDVOX_SLOW"))
process = ctypes.CDLL(None)
process.watch_medvox()
held, countdown = (ctypes.c_int64.in_dll(process, name) for name in ("held_bytes", "countdown"))


@cache
def arrays(shape):
    """Large enough, at full size, that whatever grows with the voxels, the labels or the patches is a large block."""
    rng = np.random.default_rng(0)
    ref = rng.integers(0, 3, [n // 4 for n in shape]).repeat(4, 0).repeat(4, 1).repeat(4, 2).astype(np.uint8)
    mr, grid = rng.normal(50, 400, shape).astype(np.float32), medvox.Grid(shape, 4, 2)
    many = (np.arange(ref.size).reshape(shape) // 8 * (ref == 1)).astype(np.int32)
    pred = np.roll(ref, 1, 2) * (np.arange(shape[2]) < shape[2] // 2)
    made = SimpleNamespace(ref=ref, pred=pred, many=many, mr=mr, ct=mr.astype(np.int16), grid=grid)
    made.patches, made.scores = grid.extract(mr), medvox.compare(many, many, 1)
    made.case = medvox.case_stats(made.ct, many, components=True, histogram_bins=9000)
    made.stored = medvox.Summary([made.case]).to_bytes()
    return made


def to_labels(a, **kw):
    stitcher = medvox.Stitcher(a.grid, 1, "monai", "labels", **kw)
    stitcher.add(a.patches[:, None])
    return stitcher.finish()


LARGE, MEDIUM, SMALL = (32, 48, 72), (8, 24, 72), (4, 8, 12)
VOXEL_WORK = {
    "compare": lambda a, **kw: medvox.compare(a.pred, a.ref, 1, convention="medpy", **kw),
    "compare-deepmind": lambda a, **kw: medvox.compare(a.pred, a.ref, 1, convention="deepmind", **kw),
    "compare-many": lambda a, **kw: medvox.compare(a.many, a.many, 1, convention="itk", **kw),
    "surface_points": lambda a, **kw: medvox.surface_points(a.pred, a.ref, 1, **kw),
    "overlaps": lambda a, **kw: medvox.overlaps(a.pred, a.ref, **kw),
    "overlaps-many": lambda a, **kw: medvox.overlaps(a.many, a.ref, **kw),
    "lesions-zones": lambda a, **kw: medvox.compare_lesions(
        a.pred, a.ref, 1, matching="zones", dilation=1, ignore=2, **kw
    ),
    "lesions-many": lambda a, **kw: medvox.compare_lesions(
        np.roll(a.many, 1, 2), a.many, 1, True, matching="bipartite", threshold=0, **kw
    ),
    "distance_transform": lambda a, **kw: medvox.distance_transform(a.ref, dtype="float32", **kw),
    "morphological": lambda a, **kw: medvox.morphological_map(a.pred, a.ref, **kw),
    "label_stats-int": lambda a, **kw: medvox.label_stats(a.ct, a.ref, **kw),
    "label_stats-float": lambda a, **kw: medvox.label_stats(a.mr, a.ref, **kw),
    "label_stats-many": lambda a, **kw: medvox.label_stats(a.mr, a.many, **kw),
    "case_stats": lambda a, **kw: medvox.case_stats(
        a.ct, a.many, components=True, histogram_bins=9000, **kw
    ).to_bytes(),
    "components": lambda a, **kw: medvox.components(a.many.T, **kw),
    "extract": lambda a, **kw: a.grid.extract(a.ct, range(len(a.patches)), **kw),
    "score": lambda a, **kw: a.grid.score(a.mr, **kw),
    "stitch": lambda a, **kw: a.grid.stitch(a.patches, "gaussian", **kw),
    "pad": lambda a, **kw: medvox.pad(a.mr, 3, "reflect", **kw),
    "extract-scaled": lambda a, **kw: a.grid.extract(a.ct, clip=(0, 90), divide=7, **kw),
    "sample": lambda a, **kw: medvox.Grid.sample(a.ref, 4, 9000, seed=1, **kw).centres,
    "stitcher": to_labels,
    "argmax": lambda a, **kw: medvox.argmax(a.mr, **kw),
    "keep_largest": lambda a, **kw: medvox.keep_largest(a.many, **kw),
    "fill_holes": lambda a, **kw: medvox.fill_holes(a.many, **kw),
    "label_stats-regions": lambda a, **kw: medvox.label_stats(a.ct, a.ref, regions={"two": [1, 2]}, **kw),
    "label_shapes": lambda a, **kw: medvox.label_shapes(a.many, 1, True, True, 0, **kw),
}
HOST_WORK = {
    "pad-median": lambda a, **kw: medvox.pad(a.mr.reshape(-1), 3, "median", **kw),
    "aggregate": lambda a, **kw: medvox.aggregate([a.scores, a.scores]),
    "csv": lambda a, **kw: a.scores.to_csv(),
    "select": lambda a, **kw: a.grid.select(a.patches[:, 0, 0, 0], 9000, "highest").locations,
    "summary": lambda a, **kw: medvox.Summary([a.case]).merge(medvox.Summary.from_bytes(a.stored)).to_bytes(),
    "summary-tables": lambda a, **kw: medvox.Summary.from_bytes(a.stored).label_geometry,
}
OPERATIONS = VOXEL_WORK | HOST_WORK
ON_EACH_DEVICE = [*itertools.product(OPERATIONS, ["cpu"]), *itertools.product(VOXEL_WORK, ["cuda"])]


def same(a, b):
    return np.array_equal(a, b) if isinstance(a, np.ndarray) else a == b


def held_now(device):
    if device == "cuda":
        medvox.release_memory()
    gc.collect()
    return held.value


def prepared(name, shape, device, threads=1):
    """The call and its result. It has run once, so what the library sets up on first use is in place."""

    def call():
        return OPERATIONS[name](arrays(shape), device=device, threads=threads)

    return call, call()


@pytest.fixture(autouse=True, scope="module")
def _quick_collections():
    gc.freeze()


@pytest.mark.parametrize(("name", "device"), ON_EACH_DEVICE)
def test_each_large_allocation_can_fail(name, device):
    call, expected = prepared(name, LARGE if device == "cpu" else MEDIUM, device)
    before, nth = held_now(device), 1
    while True:
        countdown.value = nth
        try:
            assert same(call(), expected)
            if countdown.value > 0:
                break
        except medvox.OutOfMemoryError as error:
            assert "cannot allocate" in str(error)
        finally:
            countdown.value = 0
        nth += 1 if SLOW else 1 + nth // (8 if device == "cpu" else 1)
    assert held_now(device) == before


def test_allocations_do_fail_and_are_counted():
    call, _ = prepared("surface_points", LARGE, "cpu")
    countdown.value = 1
    with pytest.raises(medvox.OutOfMemoryError):
        call()
    before, summary = held.value, medvox.Summary.from_bytes(arrays(LARGE).stored)
    assert len(summary) == 1 and held.value > before


@pytest.mark.parametrize(("name", "device"), list(itertools.product(VOXEL_WORK, ["cpu", "cuda"])))
def test_each_progress_report_can_cancel(name, device, monkeypatch):
    call, expected = prepared(name, LARGE if device == "cpu" else SMALL, device)
    before = held_now(device)
    for nth in itertools.count(1):
        reports = []

        @_abi.medvox_progress
        def progress(_, share, reports=reports, nth=nth):
            reports.append((share, threading.get_ident()))
            return len(reports) == nth

        settings = options(_abi.medvox_call, progress=progress)
        monkeypatch.setattr(_interrupt, "run", lambda name, arguments, *_, s=settings: checked(name, *arguments, s))
        try:
            result = call()
            break
        except medvox.Error as error:
            assert (error.status, len(reports)) == ("cancelled", nth)
    shares, callers = zip(*reports, strict=True)
    assert len(reports) < nth and same(result, expected)
    assert list(shares) == sorted(shares) and shares[0] >= 0 and shares[-1] <= 1
    assert set(callers) == {threading.get_ident()}
    assert held_now(device) == before


@pytest.mark.parametrize("name", OPERATIONS)
def test_host_memory_is_flat(name):
    call, _ = prepared(name, SMALL, "cpu")
    before = held_now("cpu")
    for _ in range(10_000 if SLOW else 200):
        call()
    assert held_now("cpu") == before


def test_sixteen_threads_share_a_cpu_context():
    calls = [prepared(name, (48, 64, 72), "cpu", threads=3) for name in VOXEL_WORK]
    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(lambda entry: same(entry[0](), entry[1]), calls * 2))
