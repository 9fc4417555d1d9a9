"""The body: a real 3 mm CT and its labels, resampled to a clinical grid, with a prediction. It needs NumPy alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phantom import Phantom

Array = NDArray[Any]

ZOOM = (2, 4, 4)
SPACING = (1.5, 0.75, 0.75)


def body(image: Array, labels: Array) -> Phantom:
    """Its float32 image holds no whole numbers."""
    rng = np.random.default_rng(0)
    ref = _upsampled_labels(labels.astype(np.uint8))
    fine = zoomed(image)
    fine += 10 * rng.standard_normal(fine.shape, dtype=np.float32)
    return Phantom(fine, perturbed(ref, SPACING, rng), ref, SPACING)


def _interpolated(array: Array, positions: Sequence[Array]) -> Array:
    """Linear, at the given positions along each axis. One outside the array takes the nearest end."""
    values = array.astype(np.float64)
    # The last axis, along which a gather is slowest, comes while the array is still small.
    for axis in reversed(range(array.ndim)):
        last = array.shape[axis] - 1
        inside = np.clip(positions[axis], 0, last)
        low = inside.astype(np.intp)
        share = (inside - low).reshape(-1, *[1] * (array.ndim - 1 - axis))
        below, values = values.take(low, axis), values.take(np.minimum(low + 1, last), axis)
        below *= 1 - share
        values *= share
        values += below
    return values.astype(np.float32)


def zoomed(array: Array) -> Array:
    """Each voxel cut into ZOOM smaller ones."""
    return _interpolated(array, [(np.arange(n * z) + 0.5) / z - 0.5 for n, z in zip(array.shape, ZOOM, strict=True)])


def _upsampled_labels(labels: Array) -> Array:
    """Each voxel takes the label with the largest interpolated share, so surfaces stay smooth."""
    best = zoomed(labels == 0)
    result = np.zeros(best.shape, np.uint8)
    for label in np.unique(labels[labels > 0]):
        box = tuple(slice(max(indices.min() - 1, 0), indices.max() + 2) for indices in np.nonzero(labels == label))
        fine = tuple(slice(s.start * z, s.stop * z) for s, z in zip(box, ZOOM, strict=True))
        share = zoomed(labels[box] == label)
        result[fine][share > best[fine]] = label
        np.maximum(best[fine], share, out=best[fine])
    return result


def perturbed(ref: Array, spacing: Sequence[float], rng: np.random.Generator) -> Array:
    """The reference under a smooth warp of about 2 mm, plus stray islands."""
    index: list[Array] = []
    grids: tuple[Array, ...] = np.indices(ref.shape, sparse=True)
    for grid, size, step in zip(grids, ref.shape, spacing, strict=True):
        coarse = rng.normal(0, 2.0 / step, (12, 20, 24)).astype(np.float32)
        shift = _interpolated(coarse, [np.linspace(0, c - 1, n) for c, n in zip(coarse.shape, ref.shape, strict=True)])
        index.append(np.clip(np.rint(shift).astype(np.int16) + grid.astype(np.int16), 0, size - 1))
    pred: Array = ref[tuple(index)]
    for label in rng.choice(np.unique(ref[ref > 0]), 20):
        z, y, x = (rng.integers(0, max(n - 4, 1)) for n in ref.shape)
        pred[z : z + 2, y : y + 4, x : x + 4] = label
    return pred
