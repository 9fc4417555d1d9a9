"""Synthetic maps that are far from a tidy organ. Each takes the side of its square or cube, and keeps its density."""

from __future__ import annotations

import numpy as np

from reference import Array

Maps = tuple[Array, Array]


def ball(size: int, radius: float, centre: tuple[float, ...] = (0.5, 0.5, 0.5)) -> Array:
    """`radius` and `centre` are shares of the cube's side."""
    axes = zip(np.ogrid[:size, :size, :size], centre, strict=True)
    return np.asarray(sum(((axis / size - at) ** 2).astype(np.float32) for axis, at in axes) < radius**2, np.uint8)


def noise(size: int, share: float = 0.5) -> Maps:
    pred, ref = np.random.default_rng(0).random((2, size, size, size), np.float32) < share
    return pred, ref


def shells(size: int) -> Maps:
    return ball(size, 0.2), ball(size, 0.45)


def stray(size: int) -> Maps:
    pred = ball(size, 0.3)
    pred[0, 0, 0] = 1
    return pred, ball(size, 0.3, (0.5, 0.5, 0.5 + 2 / size))


def distant_balls(size: int) -> Maps:
    return ball(size, 0.25, (0.25, 0.25, 0.25)), ball(size, 0.25, (0.75, 0.75, 0.75))


def nuclei(size: int, pitch: int = 24) -> Maps:
    """In 2D, a disc in each square of `pitch` pixels. The prediction misses a tenth of them."""
    square, within = np.divmod(np.arange(size), pitch)
    squared = (within - pitch // 2) ** 2
    ref = np.add.outer(squared, squared) < (0.3 * pitch) ** 2
    is_found = np.random.default_rng(0).random((square[-1] + 1,) * 2) > 0.1
    return ref & is_found[np.ix_(square, square)], ref


def vessels(size: int) -> Maps:
    """Two unrelated sets of slowly turning curves, one voxel thick. They fill about one voxel in 400."""
    rng, maps = np.random.default_rng(0), np.zeros((2, size, size, size), bool)
    for mask in maps:
        turns = rng.normal(0, 0.02, (size, size**2 // 400, 3))
        turns[0] *= 25
        paths = rng.uniform(0, size, turns.shape[1:]) + turns.cumsum(0).cumsum(0)
        mask[tuple(np.moveaxis(paths.astype(int) % size, -1, 0))] = True
    return maps[0], maps[1]


def speckled_labels(size: int, block: int = 17) -> Maps:
    """Noise of 100 labels, against blocks of those labels."""
    rng, blocks = np.random.default_rng(0), np.arange(size) // block
    ref = rng.integers(0, 100, (blocks[-1] + 1,) * 3, np.uint8)[np.ix_(blocks, blocks, blocks)]
    return rng.integers(0, 100, ref.shape, np.uint8), ref


def metastases() -> Maps:
    """On the grid of BraTS: 30 lesions of three layers, some of them missed, and 5 false positives."""
    rng = np.random.default_rng(0)
    pred, ref = np.zeros((2, 155, 240, 240), np.uint8)
    for number in range(35):
        centre, radius = rng.integers(30, np.subtract(ref.shape, 30)), 1.5 + 16 * rng.random() ** 3
        box = tuple(slice(at - 24, at + 25) for at in centre)
        for labels, is_present in (ref, number < 30), (pred, number >= 30 or rng.random() > 0.15):
            depth = np.sqrt(sum((axis - 24 - rng.normal(0, 0.7)) ** 2 for axis in np.indices((49,) * 3, sparse=True)))
            for label, share in ((2, 1.0), (3, 0.7), (1, 0.35)) if is_present else ():
                labels[box][depth < share * radius] = label
    return pred, ref
