"""Patches drawn by class."""

import math
import pickle

import numpy as np
import pytest

import medvox
from layouts import LAYOUTS
from medvox import Grid


def labels_of(shape, seed=0):
    return np.random.default_rng(seed).choice([0, 1, 2, 7], shape, p=[0.8, 0.1, 0.05, 0.05]).astype(np.int16)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(9000,), (70, 131), (9, 33, 70)])
@pytest.mark.parametrize("weights", [None, {7: 1, 0: 2, 5: 9}])
def test_a_seed_gives_the_same_draws_anywhere(backend, shape, weights, layout):
    labels = labels_of(shape)
    grid = Grid.sample(backend.put(LAYOUTS[layout](labels.astype(np.float32))), 12, 50, weights, seed=3)
    np.testing.assert_array_equal(grid.centres, Grid.sample(labels, 12, 50, weights, seed=3).centres)
    assert set(labels[tuple(grid.centres.T)]) == ({0, 7} if weights else {0, 1, 2, 7})
    np.testing.assert_array_equal(grid.locations, np.clip(grid.centres - 6, 0, np.maximum(np.subtract(shape, 12), 0)))


def test_classes_follow_their_weights_and_their_voxels_are_equally_likely(backend):
    stats, labels = pytest.importorskip("scipy.stats"), labels_of((5, 6, 7))
    for weights, classes in ({1: 3, 2: 1, 0: 4, 99: 50}, labels), (None, labels != 0):
        shares = np.zeros(labels.shape)
        for label, weight in (weights or {0: 1, 1: 1}).items():
            shares[classes == label] = weight / max(np.count_nonzero(classes == label), 1)
        centres = Grid.sample(backend.put(labels), 2, 20000, weights, seed=1).centres
        counts = np.bincount(np.ravel_multi_index(centres.T, labels.shape), minlength=labels.size).reshape(labels.shape)
        assert not counts[shares == 0].any()
        assert stats.chisquare(counts[shares > 0], shares[shares > 0] / shares.sum() * 20000).pvalue > 0.001


def test_one_class_is_enough(backend):
    assert len(Grid.sample(backend.put(np.zeros((4, 4), np.uint8)), 2, 3)) == 3
    assert Grid.sample(backend.put(np.ones((4, 4), bool)), 2, 0).centres.shape == (0, 2)


def test_draws_are_fresh_without_a_seed_and_survive_pickling():
    first, second = (Grid.sample(labels_of((50, 50)), 4, 20) for _ in range(2))
    assert first.centres.tolist() != second.centres.tolist()
    again = pickle.loads(pickle.dumps(first))
    assert (again.centres.tolist(), again.locations.tolist()) == (first.centres.tolist(), first.locations.tolist())
    assert Grid((4, 4), 2).centres is None


@pytest.mark.parametrize("weights", [{5: 1}, {1: 0}, {1: -1, 2: 3}, {1: math.nan}, {1: math.inf}, {}, [1, 2]])
def test_bad_weights_are_named(backend, weights):
    with pytest.raises(medvox.ArgumentError, match="weight"):
        Grid.sample(backend.put(labels_of((9, 9))), 2, 1, weights)


def test_bad_labels_are_named(backend):
    for labels in np.full((3, 3), 0.5), np.zeros((0, 3), np.uint8):
        with pytest.raises(medvox.ArgumentError, match=r"labels|shape"):
            Grid.sample(backend.put(labels), 2, 1)
