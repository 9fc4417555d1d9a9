"""Sliding windows, and the Gaussians of MONAI and nnU-Net."""

import math
import pickle

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from medvox import Grid


def starts(*arguments):
    return Grid.windows(*arguments).locations[:, 0].tolist()


@pytest.mark.parametrize(
    ("length", "patch", "overlap", "nnunet", "monai"),
    [
        (200, 96, 0.5, [0, 35, 69, 104], [0, 48, 96, 104]),
        (100, 25, 0.25, [0, 19, 38, 56, 75], [0, 18, 36, 54, 72, 75]),
        (96, 96, 0.5, [0], [0]),
        (5, 8, 0.5, [-1], [-1]),
        (4, 8, 0.9, [-2], [-2]),
    ],
)
def test_the_known_starts(length, patch, overlap, nnunet, monai):
    assert starts(length, patch, overlap, "nnunet") == nnunet
    assert starts(length, patch, overlap, "monai") == monai


def test_monais_stride_is_truncated():
    assert starts(400, 160, 0.8)[1] == 31


def test_nnunets_starts_follow_its_formula():
    for length in range(9, 90):
        for patch, overlap in (8, 0.5), (7, 0.25), (3, 0.0), (5, 0.75):
            count = math.ceil((length - patch) / (patch * (1 - overlap))) + 1
            step = (length - patch) / (count - 1)
            assert starts(length, patch, overlap, "nnunet") == [int(np.round(step * i)) for i in range(count)]


def test_the_last_axis_is_fastest_and_each_has_its_overlap():
    grid = Grid.windows((6, 6), 4, (0.5, 0.75), fill=3)
    assert grid.locations.tolist() == [[0, 0], [0, 1], [0, 2], [2, 0], [2, 1], [2, 2]]
    again = pickle.loads(pickle.dumps(grid))
    assert (again.locations.tolist(), again.fill) == (grid.locations.tolist(), 3)


@pytest.mark.parametrize("overlap", [1, -0.1, math.nan, (0.5, 0.5, 0.5)])
def test_a_bad_overlap_is_named(overlap):
    with pytest.raises(medvox.ArgumentError, match="overlap"):
        Grid.windows((9, 9), 4, overlap)


@pytest.mark.parametrize("blend", ["monai", "nnunet"])
@pytest.mark.parametrize("seed", range(12))
def test_a_blend_is_its_tools_gaussian(backend, blend, seed):
    case = oracle.case(seed)
    shape = (len(case.grid), 2, *case.grid.patch)
    patches = case.layout(oracle.values(case.rng, shape, "f8" if seed % 2 else "f4"))
    got = backend.get(case.grid.stitch(backend.put(patches), blend, fill=5))
    np.testing.assert_allclose(got, oracle.stitch(patches, case.grid.shape, case.where, blend, 5), 1e-5, 1e-3)


def test_nnunets_weights_are_those_of_a_filtered_point():
    """That is how nnU-Net makes them. Two patches, of ones and of zeros, show the ratio of two weights."""
    ndimage = pytest.importorskip("scipy.ndimage")
    patch, point = (24, 33, 40), np.zeros((24, 33, 40))
    point[12, 16, 20] = 1
    weight = ndimage.gaussian_filter(point, [size / 8 for size in patch], mode="constant")
    weight = (weight / (weight.max() / 10)).astype(np.float16).astype(float)
    weight[weight == 0] = weight[weight > 0].min()
    grid = Grid.at((24, 33, 60), patch, [[0, 0, 0], [0, 0, 20]])
    got = grid.stitch(np.stack([np.ones(patch), np.zeros(patch)]), "nnunet")[..., 20:40]
    np.testing.assert_allclose(got, weight[..., 20:] / (weight[..., 20:] + weight[..., :20]), 1e-6)
