"""The voxels that each pair of labels shares."""

import numpy as np
import pytest

import medvox
from layouts import LAYOUTS

SHAPES = [(7, 9, 130), (3, 70), (300,), (2, 1, 3, 5, 17), (40, 3, 1), (1,), (2, 65)]
DTYPES = ["uint8", "int8", "bool", "int16", "int64", "float32", "float16", "uint32"]


def counted(pred, ref):
    pairs, counts = np.unique(np.stack([pred.ravel(), ref.ravel()], 1).astype(np.int64), axis=0, return_counts=True)
    return [(*pair, count) for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True)]


def rows(table):
    assert table.columns == ["pred_label", "ref_label", "count"]
    return [tuple(row.values()) for row in table]


@pytest.mark.parametrize("seed", range(48))
def test_the_counts_are_numpys(backend, seed):
    rng, shape = np.random.default_rng(seed), SHAPES[seed % 7]
    maps = []
    for dtype in rng.choice(DTYPES[: 3 if seed % 2 else None], 2):
        lengths = rng.integers(1, rng.choice([2, 9, 90]), np.prod(shape))
        values = rng.integers(-3 * (dtype[0] in "if"), 4, len(lengths)).repeat(lengths)[: len(lengths)]
        maps.append(LAYOUTS[rng.choice(list(LAYOUTS))](values.reshape(shape).astype(dtype)))
    assert rows(medvox.overlaps(*map(backend.put, maps))) == counted(*maps)


def test_ignored_voxels_are_not_counted(backend):
    pred, ref = backend.put(np.array([0, 1, 1, 2, 3])), backend.put(np.array([0, 1, 3, 4, 1]))
    assert rows(medvox.overlaps(pred, ref, ignore=[3, 4])) == [(0, 0, 1), (1, 1, 1), (3, 1, 1)]
    assert rows(medvox.overlaps(pred, ref, 0)) == [(1, 1, 1), (1, 3, 1), (2, 4, 1), (3, 1, 1)]


def test_more_pairs_than_the_first_table_holds_and_ids_of_any_size(backend):
    rng = np.random.default_rng(0)
    pred, ref = rng.integers(-(2**62), 2**62, 150)[rng.integers(0, 150, (2, 100, 200))]
    assert rows(medvox.overlaps(backend.put(pred), backend.put(ref))) == counted(pred, ref)


@pytest.mark.parametrize("dtype", ["uint8", "int32"])
def test_threads_and_long_lines_change_nothing(dtype):
    pred, ref = np.random.default_rng(0).integers(0, 5, (2, 3, 300_001)).astype(dtype)
    assert (
        rows(medvox.overlaps(pred, ref, threads=1)) == rows(medvox.overlaps(pred, ref, threads=5)) == counted(pred, ref)
    )


def test_no_voxels_and_bad_input(backend):
    assert rows(medvox.overlaps(np.zeros((0, 3)), np.zeros((0, 3)), device=backend.name)) == []
    with pytest.raises(medvox.ArgumentError, match="shape"):
        medvox.overlaps(np.zeros(3), np.zeros(4), device=backend.name)
    with pytest.raises(medvox.ArgumentError, match=r"0\.5"):
        medvox.overlaps(np.zeros(3), np.array([0, 0.5, 1]), device=backend.name)
