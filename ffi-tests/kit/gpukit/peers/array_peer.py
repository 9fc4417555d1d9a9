"""The jobs in the array operations that torch and CuPy share. Each label is cropped to its box before any real work."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

import medvox

from ..jobs import CLASSES, CLIP, MEAN, STDEV, TOLERANCE_MM, Job
from ..results import ARRAY, Array
from .peer import Answer, Answers, Peer

Box = tuple[slice, ...]
PERCENTILES = (0.5, 10, 90, 99.5)
GAUSSIAN_SIGMA = 0.125  # of a patch's size
INNER, BEFORE, AFTER = slice(1, -1), slice(None, -2), slice(2, None)
# In an array with a margin of one voxel, the six face neighbours of the voxels within it.
NEIGHBOURS = [
    tuple(side if other == axis else INNER for other in range(3)) for axis in range(3) for side in (BEFORE, AFTER)
]


def boxes(grid: medvox.Grid) -> list[Box]:
    corners = grid.locations.tolist()
    return [tuple(slice(at, at + size) for at, size in zip(corner, grid.patch, strict=True)) for corner in corners]


def _ranks(count: int, percentile: float) -> tuple[int, int, float]:
    """The two ranks that a linear percentile lies between, and how far."""
    rank = percentile / 100 * (count - 1)
    return math.floor(rank), math.ceil(rank), rank % 1


def _gaussians(grid: medvox.Grid) -> list[Array]:
    return [np.exp(-0.5 * ((np.arange(n) - (n - 1) / 2) / (GAUSSIAN_SIGMA * n)) ** 2) for n in grid.patch]


class ArrayPeer(Peer):
    xp: Any  # the library's module

    @abstractmethod
    def zeros(self, shape: Sequence[int], dtype: str) -> Any: ...

    @abstractmethod
    def cast(self, array: Any, dtype: str) -> Any: ...

    @abstractmethod
    def sorted(self, values: Any) -> Any: ...

    @abstractmethod
    def nearest(self, source: Any, target: Any, spacing: tuple[float, ...]) -> Any:
        """For each voxel of one mask, the distance to the nearest of another."""

    def note(self, job: Job) -> str:
        return "measures hd alone, without areas" if job.kind == "compare_elements" else ""

    def box(self, mask: Any) -> Box:
        plane = mask.any(0)
        lines = mask.reshape(len(mask), -1).any(1), plane.any(1), plane.any(0)
        found = np.split(self.get(self.xp.concatenate(lines)), np.cumsum(mask.shape[:2]))
        return tuple(slice(int(indices[0]), int(indices[-1]) + 1) for indices in map(np.flatnonzero, found))

    def _framed(self, mask: Any) -> Any:
        framed = self.zeros([length + 2 for length in mask.shape], "bool")
        framed[INNER, INNER, INNER] = mask
        return framed

    def _cropped(self, pred: Any, ref: Any, label: int) -> tuple[Any, Any]:
        a, b = pred == label, ref == label
        box = self.box(a | b)
        return a[box], b[box]

    def _edges(self, mask: Any) -> Any:
        framed = self._framed(mask)
        inside = framed[NEIGHBOURS[0]]
        for neighbour in NEIGHBOURS[1:]:
            inside = inside & framed[neighbour]
        return mask & ~inside

    def _corners(self, mask: Any) -> Any:
        """The corners of voxels that touch both the mask and its outside."""
        some = every = self._framed(mask)
        for axis in range(3):
            low, high = ((*[slice(None)] * axis, side) for side in (slice(None, -1), slice(1, None)))
            some, every = some[low] | some[high], every[low] & every[high]
        return some & ~every

    def _summed(self, distances: Any) -> list[float]:
        """The largest, the 95th percentile, the sum, and how many are within the tolerance."""
        ordered = self.sorted(self.cast(distances, "float64"))
        low, high, share = _ranks(len(ordered), 95)
        within = self.cast(ordered <= TOLERANCE_MM + 1e-6, "float64").sum()
        figures = [ordered[-1], ordered[low], ordered[high], ordered.sum(), within]
        largest, below, above, total, count = self.get(self.xp.stack(figures)).tolist()
        return [largest, below + share * (above - below), total, count]

    def compare(self, pred: Any, ref: Any, spacing: tuple[float, ...]) -> Answers:
        for label in self.labels:
            a, b = map(self._edges, self._cropped(pred, ref, label))
            sides = self.nearest(a, b, spacing), self.nearest(b, a, spacing)
            hd, hd95, sums, within = zip(*map(self._summed, sides), strict=True)
            count = sum(map(len, sides))
            scores = {"hd": max(hd), "hd95": max(hd95), "assd": sum(sums) / count, "nsd": sum(within) / count}
            yield Answer(scores, {"label": label})

    def compare_elements(self, pred: Any, ref: Any, spacing: tuple[float, ...]) -> Answers:
        for label in self.labels:
            a, b = map(self._corners, self._cropped(pred, ref, label))
            hd = max(float(self.nearest(a, b, spacing).max()), float(self.nearest(b, a, spacing).max()))
            yield Answer({"hd": hd}, {"label": label})

    def morphological(self, pred: Any, ref: Any, label: int) -> Answers:
        if not ((pred == label).any() and (ref == label).any()):
            return
        counts = []
        for mask, other in itertools.permutations(self._cropped(pred, ref, label)):
            counts.append(0)
            while (other & ~mask).any():
                framed = self._framed(mask)
                for neighbour in NEIGHBOURS:
                    mask = mask | framed[neighbour]
                counts[-1] += 1
        yield Answer({ARRAY: max(counts)})

    def intensities(self, ordered: Any, starts: Sequence[int], prefix: str = "") -> dict[str, Array]:
        """Of each stretch from one start to the next, which must be sorted."""
        stretches = list(itertools.pairwise(starts))
        counts, first = np.diff(starts), np.array(starts[:-1])
        ranks = {"min": 0.0 * counts, "max": counts - 1.0, "median": (counts - 1) // 2 * 1.0}
        ranks.update({f"p{percentile:g}": percentile / 100 * (counts - 1) for percentile in PERCENTILES})
        places = np.array([*ranks.values()])
        low, high = self.get(ordered[self.put(first + np.array([np.floor(places), np.ceil(places)], np.int64))])
        figures = dict(zip(ranks, low + places % 1 * (high.astype(float) - low), strict=True))
        values = self.cast(ordered, "float64")
        squares = values * values
        sums = self.get(self.xp.stack([array[a:b].sum() for array in (values, squares) for a, b in stretches]))
        mean, mean_square = sums.reshape(2, -1) / counts
        figures.update(count=counts, mean=mean, stdev=np.sqrt(np.maximum(mean_square - mean**2, 0)))
        return {prefix + name: column for name, column in figures.items()}

    def label_stats(self, image: Any, labels: Any, prefix: str = "") -> Answers:
        """One sort serves all labels: each label's values are moved into a range of their own."""
        kind = "int32" if "int" in str(image.dtype) else "float64"
        least = math.floor(float(image.min()))
        span = math.ceil(float(image.max())) - least + 1
        keys = self.sorted((self.cast(labels, kind) * span + (self.cast(image, kind) - least)).reshape(-1))
        starts = self.xp.searchsorted(keys, self.put(np.array(self.labels, kind) * span))
        figures = self.intensities(keys % span + least, [*self.get(starts).tolist(), len(keys)], prefix)
        yield Answer({name: column.tolist() for name, column in figures.items()})

    def score(self, image: Any, grid: medvox.Grid) -> Answers:
        sums = [image[0][box].sum(dtype=self.xp.float64) for box in boxes(grid)]
        yield Answer({ARRAY: self.get(self.xp.stack(sums)).tolist()})

    def stitch_mean(self, patches: Any, grid: medvox.Grid) -> Answers:
        image = self.zeros(grid.shape, "float32")
        for index, box in enumerate(boxes(grid)):
            part = image[box]
            part += patches[index, 0]
        yield self._normalised(image, grid, [np.ones(size) for size in grid.patch])

    def stitch_gaussian(self, patches: Any, grid: medvox.Grid) -> Answers:
        profiles = _gaussians(grid)
        image, weighted = self.zeros(grid.shape, "float32"), patches[:, 0] * self._outer(profiles)
        for index, box in enumerate(boxes(grid)):
            part = image[box]
            part += weighted[index]
        yield self._normalised(image, grid, profiles)

    def extract_scaled(self, image: Any, grid: medvox.Grid) -> Answers:
        scaled = (self.cast(image, "float32").clip(*CLIP) - MEAN) / STDEV
        yield Answer({ARRAY: self.xp.stack([scaled[box] for box in boxes(grid)])})

    def argmax(self, logits: Any) -> Answers:
        yield Answer({ARRAY: self.cast(logits.argmax(0), "uint8")})

    def windows_to_labels(self, *batches: Any, grid: medvox.Grid) -> Answers:
        """The sum of the weights is the same for every class, so it is not divided by."""
        logits, weights = self.zeros((CLASSES, *grid.shape), "float32"), self._outer(_gaussians(grid))
        windows = (window for batch in batches for window in batch * weights)
        for box, window in zip(boxes(grid), windows, strict=True):
            part = logits[(slice(None), *box)]
            part += window
        yield from self.argmax(logits)

    def overlaps(self, pred: Any, ref: Any) -> Answers:
        pairs = self.cast(pred, "int64") * (int(ref.max()) + 1) + self.cast(ref, "int64")
        counts = self.get(self.xp.bincount(pairs.reshape(-1)))
        yield Answer({"count": counts[counts > 0].tolist()})

    def _outer(self, lines: Sequence[Array]) -> Any:
        z, y, x = (self.put(line.astype(np.float32)) for line in lines)
        return z[:, None, None] * (y[:, None] * x)

    def _normalised(self, image: Any, grid: medvox.Grid, profiles: Sequence[Array]) -> Answer:
        """On a regular grid, the sum of a voxel's weights is a product of one sum for each axis."""
        totals = [np.zeros(length) for length in grid.shape]
        for total, profile, starts in zip(totals, profiles, grid.locations.T, strict=True):
            for start in np.unique(starts):
                total[start : start + len(profile)] += profile
        image /= self._outer(totals)
        return Answer({ARRAY: image})
