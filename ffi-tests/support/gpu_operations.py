"""One small call of every operation that runs on a GPU, and a way to choose its context and stream."""

import contextlib
import threading
from types import SimpleNamespace

import numpy as np

import medvox
from medvox._native import abi as _abi
from medvox._native import interrupt as _interrupt
from medvox._native.convert import options
from medvox._native.library import Handle, checked, lib

SHAPE, SPACING = (5, 9, 36), (2.0, 0.7, 1.1)
GRID = medvox.Grid(SHAPE, (4, 6, 16), stride=(3, 4, 12))

# Each takes the namespace that `arrays` makes. Keyword arguments go to medvox.
OPERATIONS = {
    "compare": lambda a, **kw: medvox.compare(a.pred, a.ref, SPACING, tolerance=1.5, **kw),
    "compare-deepmind": lambda a, **kw: medvox.compare(a.pred, a.ref, SPACING, convention="deepmind", **kw),
    "compare-itk": lambda a, **kw: medvox.compare(a.pred, a.ref, SPACING, convention="itk", **kw),
    "surface_points": lambda a, **kw: medvox.surface_points(a.pred, a.ref, SPACING, **kw),
    "overlaps": lambda a, **kw: medvox.overlaps(a.pred, a.ref, **kw),
    "lesions": lambda a, **kw: (
        medvox.compare_lesions(a.pred, a.ref, SPACING, labels=[1], matching="zones", dilation=1, **kw).lesions
    ),
    "distance_transform": lambda a, **kw: medvox.distance_transform(a.ref, SPACING, **kw),
    "morphological": lambda a, **kw: medvox.morphological_table(a.pred, a.ref, 1, 0.9, **kw),
    "label_stats-int": lambda a, **kw: medvox.label_stats(a.ct, a.ref, SPACING, **kw),
    "label_stats-float": lambda a, **kw: medvox.label_stats(a.mr, a.ref, SPACING, **kw),
    "case_stats": lambda a, **kw: medvox.case_stats(a.ct, a.ref, SPACING, **kw),
    "components": lambda a, **kw: medvox.components(a.ref, **kw),
    "extract": lambda a, **kw: GRID.extract(a.ct, **kw),
    "extract-chosen": lambda a, **kw: GRID.extract(a.ct, [7, 0, 3], **kw),
    "score": lambda a, **kw: GRID.score(a.mr, **kw),
    "stitch": lambda a, **kw: GRID.stitch(a.patches, "gaussian", **kw),
    "stitch-nnunet": lambda a, **kw: GRID.stitch(a.patches, "nnunet", **kw),
    "extract-scaled": lambda a, **kw: GRID.extract(a.ct, clip=(0, 90), subtract=40, divide=7, **kw),
    "sample": lambda a, **kw: medvox.Grid.sample(a.ref, 4, 9, {1: 1, 3: 2}, seed=1, **kw).centres,
    "stitcher": lambda a, **kw: to_labels(a.logits, **kw),
    "argmax": lambda a, **kw: medvox.argmax(a.patches, **kw),
    "keep_largest": lambda a, **kw: medvox.keep_largest(a.ref, **kw),
    "fill_holes": lambda a, **kw: medvox.fill_holes(a.ref, **kw),
    "label_stats-regions": lambda a, **kw: medvox.label_stats(a.ct, a.ref, regions={"two": [1, 3]}, **kw),
    "label_shapes": lambda a, **kw: medvox.label_shapes(a.ref, SPACING, True, True, 0, **kw),
}


# A new stitcher allocates the logits that it holds, and waits before it frees them.
ON_SCRATCH_ALONE = [name for name in OPERATIONS if name != "stitcher"]


def to_labels(logits, **kw):
    stitcher = medvox.Stitcher(GRID, 2, output="labels", **kw)
    stitcher.add(logits)
    return stitcher.finish()


def staged_copy(a, **kw):
    """Overwrites `a.ref` from the host. On device arrays it leaves work enqueued on scratch and on pinned memory."""
    return medvox.pad(np.ones(SHAPE, np.uint8), 0, out=a.ref, **kw)


def arrays(put=np.asarray):
    rng = np.random.default_rng(5)
    ref = rng.integers(0, 4, (5, 3, 4), np.uint8).repeat(3, 1).repeat(9, 2)
    mr = rng.normal(50, 40, SHAPE).astype(np.float32)
    made = {"ref": ref, "pred": np.roll(ref, (1, 2), (1, 2)), "mr": mr, "ct": mr.astype(np.int16)}
    made |= {"patches": GRID.extract(mr), "logits": GRID.extract(np.stack([mr, mr[::-1]]))}
    return SimpleNamespace(**{name: put(array) for name, array in made.items()})


def contents(result):
    """A result as bytes, to compare two runs on one back end."""
    if isinstance(result, medvox.Table):
        return b"".join(result[name].tobytes() for name in result.columns)
    if isinstance(result, medvox.CaseStats):
        return result.to_bytes()
    return (result.to_host() if isinstance(result, medvox.DeviceArray) else result).tobytes()


class Context:
    """A C context of the test's own, on cuda:0."""

    def __init__(self, max_bytes=0):
        self.handle = Handle("context")
        wanted = options(_abi.medvox_context_options, device=_abi.MEDVOX_DEVICE_CUDA, max_device_bytes=max_bytes)
        checked("medvox_context_new", wanted, self.handle.pointer)

    def bytes(self):
        return lib.medvox_context_device_bytes(self.handle)

    def release(self):
        checked("medvox_context_release_memory", self.handle)

    def run(self, operation, inputs, stream=0, within=None):
        """Runs an operation, named or not, with the C call alone inside the context manager `within`."""
        _route.target = self.handle, stream, within or contextlib.nullcontext()
        try:
            return OPERATIONS.get(operation, operation)(inputs, device="cuda")
        finally:
            del _route.target


_route, _run = threading.local(), _interrupt.run


def _run_routed(function, arguments, stream, progress=None):
    context, stream, within = getattr(_route, "target", (arguments[0], stream, contextlib.nullcontext()))
    with within:
        _run(function, (context, *arguments[1:]), stream, progress)


# The package shares its contexts, and orders `stream=` with the arrays' streams. These tests need a fresh context and
# the bare C call. Calls outside `Context.run` pass through unchanged.
_interrupt.run = _run_routed
