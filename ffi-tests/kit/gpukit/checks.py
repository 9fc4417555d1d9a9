"""Each operation, with its main options, on each kind of input, against the CPU path."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import medvox
from phantom import phantom

from .events import Facts, Mismatch
from .results import Array, Tolerance, columns, difference

# Large enough for many blocks, and with no length that suits a warp or a wide load.
SHAPE, DRY_RUN_SHAPE = (37, 70, 133), (5, 9, 19)


@dataclass
class Case:
    pred: Array
    ref: Array
    image: Array
    spacing: tuple[float, ...]
    stays_on_host: bool = False  # the library then uploads the arrays itself

    @cached_property
    def grid(self) -> medvox.Grid:
        patch = [length // 2 + 1 for length in self.ref.shape]
        return medvox.Grid(self.ref.shape, patch, overlap=0.25, offset=-1, fill=3)

    @cached_property
    def patches(self) -> Array:
        """They disagree where they overlap, as a network's do: otherwise any weights would give the right result."""
        patches: Array = self.grid.extract(self.image)
        patches += np.arange(len(patches)).astype(patches.dtype).reshape(-1, *[1] * self.ref.ndim)
        return patches

    @cached_property
    def label(self) -> int:
        """A label of the reference that is not 0."""
        return int(self.ref.max())


def cases(shape: tuple[int, int, int]) -> dict[str, Case]:
    image, pred, ref, spacing = phantom(shape, 9)
    rng = np.random.default_rng(0)
    fine = image + rng.standard_normal(shape)
    noise = rng.integers(0, 4, (2, *shape), np.int16)
    sparse = (np.arange(10) * (2**40 + 1)) * (-1) ** np.arange(10)
    middle = int(np.argmax(np.count_nonzero(ref, axis=(1, 2))))

    def fortran(array: Array) -> Array:
        return np.asfortranarray(array, np.int32)

    def flipped(array: Array) -> Array:
        return array.astype(np.float32)[::-1, :, ::-1]

    def aligned(array: Array) -> Array:
        return np.pad(array, [(0, 0), (0, 0), (0, -shape[2] % 32)], "wrap")

    return {
        "uint8 and int16": Case(pred, ref, image, spacing),
        "aligned rows": Case(aligned(pred), aligned(ref), aligned(fine.astype(np.float32)), (1.0, 1.0, 1.0)),
        "int32 in Fortran order": Case(fortran(pred), fortran(ref), fortran(image), (0.7, 1.1, 2.0)),
        "float32, flipped": Case(flipped(pred), flipped(ref), flipped(fine), spacing),
        "sparse int64 ids and float64": Case(sparse[pred], sparse[ref], fine, spacing),
        "noise": Case(noise[0], noise[1], image.astype(np.uint8), spacing),
        "2D": Case(pred[middle], ref[middle], image[middle], spacing[1:]),
        "host arrays": Case(pred, ref, image, spacing, stays_on_host=True),
    }


class Side:
    """A case's arrays where one back end reads them, and a way to call it there."""

    def __init__(self, case: Case, device: str) -> None:
        self.case, self._device = case, device
        self.pred, self.ref, self.image = map(self.put, (case.pred, case.ref, case.image))

    def put(self, array: Array) -> Any:
        return array if self._device == "cpu" or self.case.stays_on_host else medvox.DeviceArray.from_host(array)

    def run(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        return function(*arguments, **options, device=self._device)


# An operation yields each call's name and result.
Calls = Iterator[tuple[str, Any]]


def _compare(side: Side) -> Calls:
    pair = side.pred, side.ref, side.case.spacing
    for convention, metric in ("monai", "euclidean"), ("deepmind", "euclidean"), ("itk", "taxicab"):
        yield convention, side.run(medvox.compare, *pair, tolerance=2.0, convention=convention, metric=metric)
    yield "medpy", side.run(medvox.compare, *pair, convention="medpy", metric="chessboard", ignore=side.case.label)
    yield "regions", side.run(medvox.compare, *pair, regions={"two": [1, side.case.label], "none": [99]})
    batch = (side.put(np.stack(maps)) for maps in [(side.case.pred, side.case.ref), (side.case.ref, side.case.pred)])
    yield "batch", side.run(medvox.compare, *batch, side.case.spacing, batch=True)


def _surface_points(side: Side) -> Calls:
    for surface in "edges", "elements":
        yield surface, side.run(medvox.surface_points, side.pred, side.ref, side.case.spacing, surface=surface)


def _overlaps(side: Side) -> Calls:
    yield "all", side.run(medvox.overlaps, side.pred, side.ref)


def _compare_lesions(side: Side) -> Calls:
    pair, two = (side.pred, side.ref, side.case.spacing), {"two": [1, side.case.label]}
    yield "instances", side.run(medvox.compare_lesions, *pair, instances=True, ignore=side.case.label).lesions
    yield "zones", side.run(medvox.compare_lesions, *pair, regions=two, matching="zones", dilation=2).lesions


def _label_stats(side: Side) -> Calls:
    yield "one channel", side.run(medvox.label_stats, side.image, side.ref, side.case.spacing)
    channels = side.put(np.stack([side.case.image, side.case.image[::-1]]))
    yield "two channels", side.run(medvox.label_stats, channels, side.ref, ignore=0)
    yield "regions", side.run(medvox.label_stats, side.image, side.ref, regions={"two": [1, side.case.label]})


def _label_shapes(side: Side) -> Calls:
    labels, across = (side.ref, side.case.spacing), 0 if side.case.ref.ndim == 3 else None
    yield "labels", side.run(medvox.label_shapes, *labels, diameter=True, slice_axis=across)
    yield "components", side.run(medvox.label_shapes, *labels, True, regions={"two": [1, side.case.label]})


def _clean_up(function: Callable[..., Any], *rule: int) -> Callable[[Side], Calls]:
    def calls(side: Side) -> Calls:
        yield "all labels", side.run(function, side.pred, *rule)
        same, faces = side.put(side.case.pred.copy()), 2 * side.case.ref.ndim
        yield "in place", side.run(function, same, *rule, labels=side.case.label, connectivity=faces, out=same)

    return calls


def _case_stats(side: Side) -> Calls:
    yield (
        "all",
        side.run(medvox.case_stats, side.image, side.ref, side.case.spacing, components=True, histogram_bins=50),
    )
    yield "no labels", side.run(medvox.case_stats, side.image, None, side.case.spacing)


def _components(side: Side) -> Calls:
    yield "corners", side.run(medvox.components, side.ref)
    out = side.put(np.full(side.case.ref.shape, -1, np.int32))
    yield "faces", side.run(medvox.components, side.ref, 2 * side.case.ref.ndim, background=True, out=out)
    yield "map", out


def _distance_transform(side: Side) -> Calls:
    for metric, to_mask in ("euclidean", True), ("taxicab", False), ("chessboard", True):
        yield metric, side.run(medvox.distance_transform, side.ref, side.case.spacing, metric=metric, to_mask=to_mask)


def _morphological(function: Callable[..., Any], **options: Any) -> Callable[[Side], Calls]:
    def calls(side: Side) -> Calls:
        for label in None, side.case.label:
            yield f"label {label}", side.run(function, side.pred, side.ref, label, **options)

    return calls


def _pad(side: Side) -> Calls:
    for mode in "constant", "edge", "wrap", "reflect", "symmetric":
        yield mode, side.run(medvox.pad, side.image, (3, 7), mode, fill=5)


def _extract(side: Side) -> Calls:
    yield "all", side.run(side.case.grid.extract, side.image)
    yield "chosen", side.run(side.case.grid.extract, side.image, [3, 0], contiguous=True, pad="reflect")
    yield "scaled", side.run(side.case.grid.extract, side.image, clip=(-99, 200), subtract=40, divide=7)


def _sample(side: Side) -> Calls:
    for title, weights in ("0 and not 0", None), ("weights", {0: 1, side.case.label: 3}):
        yield title, side.run(medvox.Grid.sample, side.ref, 4, 50, weights, seed=1).centres


def _stitcher(side: Side) -> Calls:
    patches = side.case.patches
    logits = np.stack([patches, patches[::-1], np.flip(patches, -1)], axis=1)
    for blend, output in ("nnunet", "values"), ("monai", "labels"), ("crop", "labels"):
        stitcher = side.run(medvox.Stitcher, side.case.grid, 3, blend, output)
        for batch in np.array_split(logits, 3):
            stitcher.add(side.put(batch))
        yield f"{blend} {output}", stitcher.finish()


def _argmax(side: Side) -> Calls:
    yield "the first axis", side.run(medvox.argmax, side.image)


def _batches(side: Side) -> Calls:
    for first, batch in side.run(side.case.grid.batches, side.image, len(side.case.grid) // 3 + 1):
        yield f"from {first}", batch


def _score(side: Side) -> Calls:
    yield "sum", side.run(side.case.grid.score, side.image)
    yield "foreground", side.run(side.case.grid.score, side.ref, "foreground")


def _stitch(side: Side) -> Calls:
    grid, patches = side.case.grid, side.case.patches
    for blend in "mean", "gaussian", "crop":
        yield blend, side.run(grid.stitch, side.put(patches), blend)
    out = side.run(grid.stitch, side.put(patches[:3]), first=0)
    yield "in batches", side.run(grid.stitch, side.put(patches[3:]), first=3, out=out)


def _write_back(side: Side) -> Calls:
    out = side.put(np.zeros_like(side.case.image))
    side.run(side.case.grid.write_back, side.put(side.case.patches), out)
    yield "all", out


OPERATIONS: Mapping[str, Callable[[Side], Calls]] = {
    "compare": _compare,
    "surface_points": _surface_points,
    "label_stats": _label_stats,
    "case_stats": _case_stats,
    "components": _components,
    "distance_transform": _distance_transform,
    "morphological_hausdorff": _morphological(medvox.morphological_hausdorff),
    "morphological_table": _morphological(medvox.morphological_table, percent=0.9),
    "morphological_map": _morphological(medvox.morphological_map),
    "pad": _pad,
    "overlaps": _overlaps,
    "compare_lesions": _compare_lesions,
    "Grid.extract": _extract,
    "Grid.batches": _batches,
    "Grid.score": _score,
    "Grid.stitch": _stitch,
    "Grid.write_back": _write_back,
    "Grid.sample": _sample,
    "Stitcher": _stitcher,
    "argmax": _argmax,
    "keep_largest": _clean_up(medvox.keep_largest, 2),
    "remove_small": _clean_up(medvox.remove_small, 5),
    "fill_holes": _clean_up(medvox.fill_holes),
    "label_shapes": _label_shapes,
}


def check(inputs: Mapping[str, Case], operation: str, facts: Facts) -> None:
    """Goes on after a wrong result, since which cases are wrong says much about the cause."""
    faults: list[str] = []
    facts.update(calls=0, faults=faults)
    for title, case in inputs.items():
        facts["at"] = title
        print(f"{operation}: {title}")
        on_gpu, on_cpu = (OPERATIONS[operation](Side(case, device)) for device in ("cuda", "cpu"))
        for (call, got), (_, want) in zip(on_gpu, on_cpu, strict=True):
            facts["calls"] += 1
            if fault := difference(columns(got), columns(want), Tolerance()):
                faults.append(f"{title}, {call}: {fault}")
    del facts["at"]
    if faults:
        raise Mismatch(f"{len(faults)} of {facts['calls']} calls are not as on the CPU. " + ". ".join(faults))
