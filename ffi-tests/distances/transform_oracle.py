"""The distance transform and the morphological distance, straight from their definitions."""

import math

import numpy as np

NORMS = {"euclidean": 2, "taxicab": 1, "chessboard": np.inf}


def distances(sites, spacing, metric):
    """Each voxel's distance to the nearest site, by trying every site."""
    indices = np.indices(sites.shape).reshape(sites.ndim, -1).T
    others = indices[~sites.ravel()]
    nearest = np.full(len(others), np.inf)
    for site in indices[sites.ravel()]:
        nearest = np.minimum(nearest, np.linalg.norm((others - site) * np.asarray(spacing, float), NORMS[metric], 1))
    result = np.zeros(sites.shape)
    result[~sites] = nearest
    return result


def dilate(mask):
    grown = mask.copy()
    for axis in range(mask.ndim):
        source, target = np.moveaxis(mask, axis, 0), np.moveaxis(grown, axis, 0)
        target[1:] |= source[:-1]
        target[:-1] |= source[1:]
    return grown


def reach(source, target):
    """At each voxel of `source` outside `target`, the dilation of `target` that covers it, or -1."""
    steps = np.where(source & ~target, -1, 0)
    count = 0
    while target.any() and (steps < 0).any():
        target, count = dilate(target), count + 1
        steps[(steps < 0) & target] = count
    return steps


def morphological(a, b, percent, reach=reach):
    """The table's row and the map."""
    maps = reach(a, b), reach(b, a)
    far = [np.sort(steps[steps != 0]) for steps in maps]
    directed = [steps[max(math.ceil(percent * steps.size - 1e-9), 1) - 1] if steps.size else 0 for steps in far]
    means = [steps.sum() / max(steps.size, 1) for steps in (np.concatenate(far), *far)]
    names = [kind + side for kind in ("distance", "mean") for side in ("", "_a_to_b", "_b_to_a")]
    row = dict(zip(names, [max(directed), *directed, *means], strict=True))
    status = ["both_empty", "b_empty", "a_empty", "ok"][int(a.any()) + 2 * int(b.any())]
    if status != "ok":
        row = dict.fromkeys(names, np.nan if status == "both_empty" else np.inf)
    counts = {"count_a": a.sum(), "count_b": b.sum(), "uncovered_a": far[0].size, "uncovered_b": far[1].size}
    return {"status": status, "percent": percent, **row, **counts}, maps[0] + maps[1]


def random_labels(rng, shape):
    """Labels 0 to 2: noise of any density, or a few boxes."""
    if rng.random() < 0.6:
        density = rng.choice([0.005, 0.05, 0.5, 0.95, 0.995])
        return (rng.random(shape) < density) * rng.integers(1, 3, shape, np.uint8)
    labels = np.zeros(shape, np.uint8)
    for label in (2, 1, 1):
        ends = np.sort(rng.integers(0, shape, (2, len(shape))), 0)
        labels[tuple(slice(low, high + 1) for low, high in ends.T)] = label
    return labels


def random_shape(rng):
    """2D or 3D, with axes of length 1 and at times one longer than two warps."""
    shape = rng.choice([1, 2, 3, 5, 8, 9], rng.integers(2, 4))
    shape[rng.integers(len(shape))] = rng.choice([4, 17, 32, 33, 70])
    return tuple(shape.tolist())


LABEL_TYPES = ["bool", "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
LABEL_TYPES += ["float16", "float32", "float64"]
