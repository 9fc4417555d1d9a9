"""Padding a whole array, against numpy.pad."""

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from layouts import LAYOUTS
from patch_oracle import Guarded, assert_same

COMPUTED = ["minimum", "maximum", "mean", "median", "linear_ramp"]


def cases(types, ranks):
    for seed in range(48):
        rng = np.random.default_rng(seed)
        rank = ranks[seed // 3 % len(ranks)]
        array = oracle.values(rng, rng.integers(1, 7 if rank < 5 else 3, rank), types[seed % len(types)])
        widths = rng.integers(0, 15 if rank < 4 else 3, (rank, 2))
        yield rng, list(LAYOUTS.values())[seed % len(LAYOUTS)](array), widths


@pytest.mark.parametrize("mode", oracle.MAPPED)
def test_mapped_modes_match_numpy(backend, mode):
    for rng, array, widths in cases(oracle.TYPES, [1, 2, 3, 4, 5]):
        fill = oracle.values(rng, 1, array.dtype)[0]
        # By way of equal widths: NumPy 1 repeats the wrong period where unequal ones pass the axis's length.
        (expected,) = oracle.extract(array, array.shape + widths.sum(1), -widths[None, :, 0], mode, fill)
        out = Guarded(backend, np.zeros_like(expected))
        medvox.pad(backend.put(array), widths, mode, fill, out=out.array)
        assert_same(out.result(), expected)


@pytest.mark.parametrize("mode", COMPUTED)
def test_computed_modes_match_numpy(mode):
    for _, array, widths in cases(["u1", "i2", "i4", "f4", "f8"], [1, 2, 3, 4, 6]):
        expected = np.pad(array, widths, mode, **({"end_values": 3} if mode == "linear_ramp" else {}))
        got = medvox.pad(array, widths, mode, fill=3)
        assert got.dtype == array.dtype
        # A ramp's integers are rounded down from floats, on each axis in turn.
        rounding = 400 * np.finfo(array.dtype).eps if array.dtype.kind == "f" else array.ndim * (mode == "linear_ramp")
        np.testing.assert_allclose(got.astype(float), expected, rtol=0, atol=rounding)


@pytest.mark.parametrize(
    ("mode", "before", "after"),
    [
        ("constant", [0, 0], [0, 0, 0]),
        ("replicate", [1, 1], [9, 9, 9]),
        ("circular", [4, 9], [1, 2, 4]),
        ("reflect", [4, 2], [4, 2, 1]),
        ("symmetric", [2, 1], [9, 4, 2]),
        ("linear_ramp", [0, 0], [6, 3, 0]),
        ("maximum", [9, 9], [9, 9, 9]),
        ("minimum", [1, 1], [1, 1, 1]),
        ("mean", [4, 4], [4, 4, 4]),
        ("median", [3, 3], [3, 3, 3]),
    ],
)
def test_each_mode_on_one_line(mode, before, after):
    assert medvox.pad(np.array([1, 2, 4, 9]), (2, 3), mode).tolist() == [*before, 1, 2, 4, 9, *after]


@pytest.mark.parametrize("mode", ["minimum", "maximum", "mean", "median"])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_statistics_of_large_arrays_bools_and_nan(mode):
    array = oracle.values(np.random.default_rng(0), (30, 70, 90), "i2")
    assert_same(medvox.pad(array, 2, mode, threads=3), np.pad(array, 2, mode))
    assert_same(medvox.pad(array[0] > 30000, 1, mode), np.pad(array[0] > 30000, 1, mode))
    with_nan = np.array([[1, np.nan, 3], [4, 5, 6]])
    np.testing.assert_array_equal(medvox.pad(with_nan, 1, mode), np.pad(with_nan, 1, mode))


@pytest.mark.parametrize(
    "widths", [2, (1, 3), [2], [(1, 3)], [(1,), (2,)], [(1, 2), (3, 4)], np.array([[0, 1], [2, 0]])]
)
def test_widths_are_read_as_numpy_reads_them(widths):
    assert_same(medvox.pad(np.eye(2), widths), np.pad(np.eye(2), widths))


def test_a_negative_width_crops(backend):
    array = np.arange(20).reshape(4, 5)
    got = medvox.pad(backend.put(array), [(-1, 2), (1, -2)], "edge")
    assert_same(backend.get(got), np.pad(array, [(0, 2), (1, 0)], "edge")[1:, :-2])


def test_a_constant_pads_an_empty_array(backend):
    assert backend.get(medvox.pad(backend.put(np.ones((0, 1))), 1, fill=4)).tolist() == [[4] * 3] * 2


@pytest.mark.parametrize("mode", COMPUTED)
def test_computed_modes_refuse_a_gpu(cuda, mode):
    with pytest.raises(medvox.ArgumentError, match="only on the CPU") as caught:
        medvox.pad(cuda.put(np.ones(3)), 1, mode)
    assert caught.value.status == "device"
