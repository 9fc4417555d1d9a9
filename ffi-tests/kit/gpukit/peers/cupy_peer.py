"""CuPy, with the distance transform and the components of `cupyx.scipy.ndimage`."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

import medvox

from ..events import Skip
from ..jobs import HISTOGRAM_BINS, HISTOGRAM_RANGE, Job
from ..results import ARRAY, Array
from .array_peer import ArrayPeer
from .peer import Answer, Answers, Attempt, imported

CUBE_STEP = 32  # CuPy's transform pads a volume to a cube whose side is a multiple of this


class CupyPeer(ArrayPeer):
    def __init__(self, dry_run: bool) -> None:
        super().__init__()
        self.xp = imported("numpy" if dry_run else "cupy")
        self._ndimage = imported("scipy.ndimage" if dry_run else "cupyx.scipy.ndimage")
        self._transform_options = {} if dry_run else {"float64_distances": False}
        self._voxels = self._padded_voxels = 0

    def put(self, array: Array) -> Any:
        return self.xp.asarray(array)

    def get(self, array: Any) -> Array:
        return np.asarray(array if self.xp is np else array.get())

    def zeros(self, shape: Sequence[int], dtype: str) -> Any:
        return self.xp.zeros(tuple(shape), dtype)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype, copy=False)

    def sorted(self, values: Any) -> Any:
        return self.xp.sort(values)

    def prepare(self, job: Job) -> Attempt:
        self._voxels = self._padded_voxels = 0
        return super().prepare(job)

    def note(self, job: Job) -> str:
        notes = [super().note(job)]
        if self._voxels:
            notes.append(f"pads each transform to a cube, {self._padded_voxels / self._voxels:.1f} times the voxels")
        return ", and ".join(filter(None, notes))

    def _distances_to(self, mask: Any, spacing: tuple[float, ...]) -> Any:
        if not hasattr(self._ndimage, "distance_transform_edt"):
            raise Skip("this CuPy has no distance transform")
        self._voxels += mask.size
        self._padded_voxels += (CUBE_STEP * math.ceil(max(mask.shape) / CUBE_STEP)) ** 3
        return self._ndimage.distance_transform_edt(~mask, sampling=spacing, **self._transform_options)

    def nearest(self, source: Any, target: Any, spacing: tuple[float, ...]) -> Any:
        return self._distances_to(target, spacing)[source]

    def transform(self, labels: Any, spacing: tuple[float, ...]) -> Answers:
        yield Answer({ARRAY: self._distances_to(labels != 0, spacing)})

    def components(self, labels: Any, prefix: str = "") -> Answers:
        """Both number a label's components in the order of their first voxels."""
        for label in self.labels:
            mask = labels == label
            numbers, _ = self._ndimage.label(mask[self.box(mask)], np.ones((3, 3, 3), bool))
            counts = self.get(self.xp.bincount(numbers.ravel()))[1:]
            yield Answer({f"{prefix}count": counts.tolist()}, {f"{prefix}label": label})

    def keep_largest(self, labels: Any) -> Answers:
        kept = self.xp.zeros_like(labels)
        for label in np.flatnonzero(self.get(self.xp.bincount(labels.ravel()))).tolist():
            if label:
                box = self.box(mask := labels == label)
                numbers, _ = self._ndimage.label(mask[box], np.ones((3, 3, 3), bool))
                kept[box][numbers == 1 + self.xp.bincount(numbers.ravel())[1:].argmax()] = label
        yield Answer({ARRAY: kept})

    def case_stats(self, image: Any, labels: Any) -> Answers:
        yield from self.label_stats(image, labels, "labels.")
        parts = {"foreground.": image[labels > 0]}
        if (bright := image > 0).any():
            parts["crop."] = image[self.box(bright)]
        for prefix, values in parts.items():
            figures = self.intensities(self.sorted(values.ravel()), [0, values.size], prefix)
            yield Answer({name: column.tolist() for name, column in figures.items()})
        counts, _ = self.xp.histogram(image, HISTOGRAM_BINS, HISTOGRAM_RANGE)
        yield Answer({"histogram.count": self.get(counts).tolist()})
        yield from self.components(labels, "components.")

    def extract(self, image: Any, grid: medvox.Grid) -> Answers:
        volume, steps = image[0], grid.stride or ()
        counts = [(length - size) // step + 1 for length, size, step in zip(grid.shape, grid.patch, steps, strict=True)]
        between = [step * stride for step, stride in zip(steps, volume.strides, strict=True)]
        windows = self.xp.lib.stride_tricks.as_strided(volume, (*counts, *grid.patch), (*between, *volume.strides))
        yield Answer({ARRAY: windows.copy(order="C")})
