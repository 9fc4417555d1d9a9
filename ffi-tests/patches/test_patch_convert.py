"""Extraction that clips, normalises and converts."""

import math

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from medvox import Grid


@pytest.mark.parametrize("seed", range(48))
def test_one_pass_equals_numpys_steps(backend, seed):
    case, dtype = oracle.case(seed), ["f4", "f8", "f2", "f4"][seed // 12]
    channels = case.image.shape[: case.image.ndim - len(case.grid.shape)]
    low, high, mean, stdev = (case.rng.uniform(a, b, channels or 1) for a, b in [(-90, 0), (50, 200), (-9, 9), (1, 7)])
    is_narrow = np.can_cast(case.image.dtype, np.float32) and dtype != "f8"
    arithmetic = np.float32 if is_narrow else np.float64

    def by_channel(values):
        return values.astype(arithmetic).reshape(*channels, *[1] * len(case.grid.shape))

    scaled = (case.image.astype(arithmetic).clip(by_channel(low), by_channel(high)) - by_channel(mean)) / by_channel(
        stdev
    )
    got = case.grid.extract(
        backend.put(case.image), dtype=dtype, clip=(low, high), subtract=mean, divide=stdev, fill=-7
    )
    oracle.assert_same(
        backend.get(got), oracle.extract(scaled.astype(dtype), case.grid.patch, case.where, case.pad, -7)
    )


def test_each_step_is_optional(backend):
    grid, image = Grid(4, 5, fill=9), backend.put(np.array([-3, 0, 2, 8], np.int16))

    def values(**steps):
        patches = backend.get(grid.extract(image, **steps))
        return patches.dtype.name, patches[0].tolist()

    assert values(dtype=np.int32) == ("int32", [-3, 0, 2, 8, 9])
    assert values(clip=(None, 2)) == ("float32", [-3, 0, 2, 2, 9])
    assert values(clip=(0, 5), dtype="uint8") == ("uint8", [0, 0, 2, 5, 9])
    assert values(subtract=1) == ("float32", [-4, -1, 1, 7, 9])
    assert values(divide=-2, dtype=float) == ("float64", [1.5, 0, -1, -4, 9])
    ((_, batch),) = grid.batches(image, 3, divide=2)
    assert backend.get(batch).tolist() == [[-1.5, 0, 1, 4, 9]]


def test_nan_stays_nan(backend):
    got = Grid(3, 3).extract(backend.put(np.array([np.nan, np.inf, -np.inf], np.float32)), clip=(-1, 1))
    np.testing.assert_array_equal(backend.get(got), [[np.nan, 1, -1]])


@pytest.mark.parametrize(
    ("steps", "word"),
    [
        ({"divide": 0}, "divide"),
        ({"divide": [1, 0]}, "divide"),
        ({"divide": 1e-60}, "divide"),
        ({"subtract": math.nan}, "subtract"),
        ({"subtract": [1, 2, 3]}, "subtract"),
        ({"clip": (2, 1)}, "clip"),
        ({"clip": 5}, "clip"),
        ({"dtype": "uint8"}, "patches"),
        ({"dtype": "int32", "divide": 2}, "patches"),
        ({"dtype": "complex64"}, "dtype"),
        ({"dtype": "float32", "out": np.empty((1, 2, 4))}, "out"),
    ],
)
def test_a_bad_step_is_named(steps, word):
    with pytest.raises(medvox.ArgumentError, match=word):
        Grid(4, 4).extract(np.ones((2, 4), np.int16), **steps)
