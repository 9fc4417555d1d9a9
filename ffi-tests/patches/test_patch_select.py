"""Scores, selection and seeded draws."""

import collections
import math

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from layouts import LAYOUTS


def exact_sums(patches):
    add = math.fsum if patches.dtype.kind == "f" else sum
    return np.array([float(add(patch.ravel().tolist())) for patch in patches])


def test_seeded_scores_match_the_extracted_patches(backend):
    for seed in range(400, 496):
        case = oracle.case(seed)
        patches, image = (
            oracle.extract(case.image, case.grid.patch, case.where, case.pad, case.fill),
            backend.put(case.image),
        )
        rounding = 1e-14 * np.abs(patches.astype(float)).sum() if patches.dtype.kind == "f" else 0
        np.testing.assert_allclose(case.grid.score(image), exact_sums(patches), rtol=0, atol=rounding)
        inside = oracle.extract(case.image, case.grid.patch, case.where)
        assert case.grid.score(image, "foreground").tolist() == [np.count_nonzero(p) / p.size for p in inside]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("dtype", ["u2", "i8", "f4"])
def test_patches_of_many_tiles(backend, layout, dtype):
    image = layout(np.random.default_rng(0).integers(60_000, 65_536, (2, 50, 60, 80)).astype(dtype))
    grid = medvox.Grid(image.shape[1:], (48, 64, 64), stride=(48, 64, 16), border="shift", pad="edge")
    expected = oracle.extract(image, grid.patch, grid.locations, "edge").sum(axis=(1, 2, 3, 4), dtype=float)
    np.testing.assert_array_equal(grid.score(backend.put(image)), expected)
    assert (grid.score(backend.put(image), "foreground") == 60 / 64).all()


@pytest.mark.parametrize(
    ("dtype", "lowest", "highest"), [("f4", -149, -120), ("f4", -30, 30), ("f4", 100, 127), ("f2", -24, 15)]
)
def test_float_sums_are_as_accurate_as_float64(backend, dtype, lowest, highest):
    rng = np.random.default_rng(2)
    image = np.ldexp(rng.uniform(-1, 1, (64, 96)), rng.integers(lowest, highest, (64, 96))).astype(dtype)
    # Values of one sign just below a power of two make the largest sums.
    image[:16, :32] = np.nextafter(np.array(2.0 ** (highest - 1), dtype), np.array(0, dtype))
    image[16:32, :32] = -image[:16, :32]
    grid = medvox.Grid(image.shape, 16)
    patches = oracle.extract(image, grid.patch, grid.locations)
    errors = np.abs(grid.score(backend.put(image)) - exact_sums(patches))
    assert (errors <= 4 * np.finfo(float).eps * exact_sums(np.abs(patches))).all()


def test_equal_patches_tie_for_any_threads(backend):
    image = np.tile(oracle.values(np.random.default_rng(1), (300, 301), "f8"), (2, 3))
    grid = medvox.Grid(image.shape, (300, 301))
    scores = [grid.score(backend.put(image), threads=threads) for threads in (1, 4)]
    assert len(np.unique(scores)) == 1
    assert grid.select(scores[0], 3, "highest").indices.tolist() == [0, 1, 2]


def test_nan_is_foreground_and_negative_zero_is_not(backend):
    image = backend.put(np.array([np.nan, 1, -0.0, 0, np.inf, 0], np.float32))
    grid = medvox.Grid((6,), 2)
    assert grid.score(image, "foreground").tolist() == [1, 0, 0.5]
    np.testing.assert_array_equal(grid.score(image), [np.nan, 0, np.inf])


@pytest.mark.parametrize(("row", "brightest"), [([1, 1, 0, 0, 9, 9], [9, 9]), ([0, 0, 1, 1, 5, 5], [5, 5])])
def test_the_brightest_unsigned_patch(backend, row, brightest):
    image, grid = backend.put(np.array(row, np.uint8)), medvox.Grid((6,), 2)
    assert backend.get(grid.select(grid.score(image), 1, "highest").extract(image)).tolist() == [brightest]


def test_an_image_and_its_labels_stay_together(backend):
    image, labels = backend.put(np.array([1.0, 2, 3, 4, 5])), backend.put(np.array([1, 1, 2, 2, 3], np.uint8))
    grid = medvox.Grid((5,), 2, fill=-1000)
    kept = grid.select(grid.score(image), 1, "lowest")
    assert backend.get(kept.extract(image)).tolist() == [[5, -1000]]
    assert backend.get(kept.extract(labels, fill=0)).tolist() == [[3, 0]]


@pytest.mark.parametrize("pad", ["constant", "wrap"])
def test_fillers_are_flagged(backend, pad):
    row = backend.put(np.array([[1, 2, 3, 4, 5]]))
    kept = medvox.Grid((1, 5), (1, 2), border="drop", pad=pad, fill=-7).select(count=4, fill_up=True)
    assert kept.filler.tolist() == [False, False, True, True]
    assert kept.indices.tolist() == [0, 1, -1, -1]
    assert not kept.valid[2:].any()
    assert backend.get(kept.extract(row))[:, 0].tolist() == [[1, 2], [3, 4], [-7, -7], [-7, -7]]
    assert kept.score(row).tolist() == [3, 7, -14, -14]
    assert backend.get(kept.stitch(kept.extract(row))).tolist() == [[1, 2, 3, 4, -7]]
    assert kept.subset([3, 1]).filler.tolist() == [True, False]
    assert len(kept.select()) == 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 1, 2, 3, 4, 5, 6]),
        ({"count": 0}, []),
        ({"count": 99, "order": "lowest"}, [2, 6, 0, 4, 1, 5, 3]),
        ({"order": "highest"}, [1, 5, 0, 4, 2, 6, 3]),
        ({"below": 2}, [2, 6]),
        ({"above": 0}, [0, 1, 4, 5]),
        ({"above": 0, "below": 5, "count": 3, "fill_up": True}, [0, 4, -1]),
        ({"below": 5, "count": 3, "order": "highest"}, [0, 4, 2]),
    ],
)
def test_thresholds_are_strict_and_ties_are_stable(options, expected):
    assert medvox.Grid((7,), 1).select([2, 5, 0.0, np.nan, 2, 5, -0.0], **options).indices.tolist() == expected


def splitmix64(seed):
    while True:
        seed = mixed = (seed + 0x9E3779B97F4A7C15) % 2**64
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
            mixed = (mixed ^ mixed >> shift) * factor % 2**64
        yield mixed


@pytest.mark.parametrize("seed", [0, 7, 2**64 - 1])
def test_draws_follow_the_documented_generator(seed):
    assert next(splitmix64(0)) == 0xE220A8397B1DCDAF
    draws = splitmix64(seed)
    grid = medvox.Grid((50, 50), 4, offset=(-3, 0), max_offset=(3, 9), seed=seed)
    assert grid.offset == (next(draws) % 7 - 3, next(draws) % 10) == tuple(grid.locations[0])
    draws, order = splitmix64(seed), list(range(len(grid)))
    for place in range(len(order)):
        other = place + next(draws) % (len(order) - place)
        order[place], order[other] = order[other], order[place]
    assert grid.select(order="random", seed=seed).indices.tolist() == order
    assert grid.select(count=5, order="random", seed=seed).indices.tolist() == order[:5]


def test_sampling_is_even_among_the_patches_that_pass():
    grid = medvox.Grid((5,), 1)
    samples = (grid.select([1, 0, 1, 0, 1], 2, "random", above=0, seed=seed) for seed in range(1200))
    counts = collections.Counter(tuple(sample.indices) for sample in samples)
    assert sorted(counts) == [(0, 2), (0, 4), (2, 0), (2, 4), (4, 0), (4, 2)]
    assert 150 < min(counts.values()) <= max(counts.values()) < 250


def test_random_offsets_suit_whole_axes_and_long_patches():
    for seed in range(6):
        grid = medvox.Grid((3, 3), (0, 5), max_offset=(0, 2), seed=seed)
        assert grid.extract(np.ones((3, 3))).sum() == 3 * (3 - grid.offset[1])
