"""Stitching against sums in float64."""

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from layouts import LAYOUTS
from patch_oracle import Guarded, assert_same

BLENDS = ["mean", "gaussian", "crop"]


def blended_type(dtype, blend):
    return dtype if blend == "crop" or dtype == np.float64 else np.dtype(np.float32)


def assert_blended(got, patches, grid, blend, **options):
    expected = oracle.stitch(
        patches[~grid.filler], grid.shape, grid.locations[~grid.filler], blend, grid.fill, **options
    )
    if blend == "crop":
        assert_same(got, expected)
    else:
        scale = max(np.abs(patches.astype(float)).max(initial=0), abs(float(grid.fill)))
        np.testing.assert_allclose(got, expected, rtol=0, atol=8 * np.finfo(got.dtype).eps * scale)


@pytest.mark.parametrize("blend", BLENDS)
def test_extract_then_stitch_returns_the_input(backend, blend):
    for seed in range(60):
        case = oracle.case(seed, covering=True)
        stitched = case.grid.stitch(case.grid.extract(backend.put(case.image)), blend)
        assert_same(backend.get(stitched), case.image.astype(blended_type(case.image.dtype, blend)))


@pytest.mark.parametrize("blend", BLENDS)
def test_seeded_cases_match_brute_force_at_once_and_in_batches(backend, blend):
    for seed in range(100, 160):
        case = oracle.case(seed)
        grid = case.grid if seed % 5 else case.grid.select(count=9, order="random", seed=seed, fill_up=True)
        patches = oracle.values(case.rng, (len(grid), *[(), (2,), (5,)][seed // 4 % 3], *grid.patch), case.image.dtype)
        at_once = backend.get(grid.stitch(backend.put(case.layout(patches)), blend))
        assert at_once.dtype == blended_type(patches.dtype, blend)
        assert_blended(at_once, patches, grid, blend)

        out, size = Guarded(backend, np.ones_like(at_once)), len(grid) // 4 + 1
        for first in range(0, max(len(grid), 1), size):
            grid.stitch(backend.put(patches[first : first + size]), blend, first=first, out=out.array)
        whole = Guarded(backend, np.ones_like(at_once))
        grid.stitch(backend.put(case.layout(patches)), blend, out=whole.array)
        assert_same(out.result(), whole.result())
        assert_blended(out.result(), patches, grid, blend)


@pytest.mark.unsanitised
@pytest.mark.parametrize("blend", BLENDS)
@pytest.mark.parametrize("order", ["grid", "random", None])
def test_small_batches_of_many_patches_are_as_one_call(backend, blend, order):
    grid = medvox.Grid((23, 26, 31), (4, 3, 4), (3, 2, 3), offset=(-2, 0, 1), border="shift")
    grid = grid.select(count=600, order=order, seed=0) if order else grid
    patches = oracle.values(np.random.default_rng(0), (len(grid), *grid.patch), "f4")
    out = backend.put(np.ones(grid.shape, np.float32))
    for first in range(0, len(grid), 7):
        grid.stitch(backend.put(patches[first : first + 7]), blend, first=first, out=out)
    assert_same(backend.get(out), backend.get(grid.stitch(backend.put(patches), blend)))


@pytest.mark.parametrize("blend", BLENDS)
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_any_output_layout(backend, blend, layout):
    grid = medvox.Grid((9, 21, 45), (6, 8, 20), (4, 5, 13), offset=(-1, 2, 0), fill=np.nan)
    patches = oracle.values(np.random.default_rng(0), (len(grid), 3, *grid.patch), "f4")
    out = Guarded(backend, np.zeros((3, *grid.shape), "f4"), layout)
    grid.stitch(backend.put(patches), blend, out=out.array, sigma=0.3, fill=-1)
    assert_blended(
        out.result(), patches, medvox.Grid.at(grid.shape, grid.patch, grid.locations, fill=-1), blend, sigma=0.3
    )
    assert np.isnan(backend.get(grid.stitch(backend.put(patches), blend))[:, :, :2]).all()


@pytest.mark.parametrize("border", ["pad", "shift", "trailing"])
def test_one_patch_at_a_time(backend, border):
    grid = medvox.Grid((19, 6), (8, 4), (4, 3), border=border)
    patches, out = oracle.values(np.random.default_rng(1), (len(grid), 8, 4), "f8"), None
    for first in range(len(grid)):
        out = grid.stitch(backend.put(patches[first : first + 1]), "gaussian", first=first, out=out)
        assert_blended(backend.get(out), patches[: first + 1], grid.subset(range(first + 1)), "gaussian")


def test_a_thin_batch_rounds_as_the_whole_does(backend):
    grid = medvox.Grid((12, 12, 9), 8, (4, 4, 8))
    patches, out = oracle.values(np.random.default_rng(1), (len(grid), 8, 8, 8), "f4"), None
    for first in range(len(grid)):
        out = grid.stitch(backend.put(patches[first : first + 1]), "gaussian", first=first, out=out)
    assert_same(backend.get(out), grid.stitch(patches, "gaussian"))


@pytest.mark.parametrize(("shape", "patch"), [((40, 150, 170), (24, 130, 64)), ((70, 70_000), (50, 3000))])
def test_threads_and_tiles_change_nothing(shape, patch):
    grid = medvox.Grid(shape, patch, overlap=0.4, border="shift")
    patches = oracle.values(np.random.default_rng(2), (len(grid), *patch), "f4")
    alone = grid.stitch(patches, "gaussian", threads=1)
    assert_blended(alone, patches, grid, "gaussian")
    assert_same(grid.stitch(patches, "gaussian", threads=5), alone)


def test_the_back_ends_agree_bit_for_bit(cuda):
    grid = medvox.Grid((12, 40, 150), (8, 16, 70), overlap=0.5)
    patches = oracle.values(np.random.default_rng(3), (len(grid), 2, *grid.patch), "f4")
    assert_same(cuda.get(grid.stitch(cuda.put(patches), "gaussian")), grid.stitch(patches, "gaussian"))


@pytest.mark.parametrize("blend", ["mean", "gaussian"])
def test_extreme_values_come_back(backend, blend):
    limits = np.finfo(np.float32)
    image = np.array([np.inf, -np.inf, -0.0, limits.max, limits.min, limits.smallest_subnormal, np.nan, 1], np.float32)
    grid = medvox.Grid(image.shape, 4, stride=1)
    stitched = backend.get(grid.stitch(grid.extract(backend.put(image)), blend))
    np.testing.assert_array_equal(stitched, image)
    assert np.signbit(stitched[2])


def test_a_narrow_gaussian_leaves_no_holes(backend):
    grid, image = medvox.Grid((9, 9, 9), 6, stride=3), np.arange(729, dtype=np.float32).reshape(9, 9, 9)
    assert_same(backend.get(grid.stitch(grid.extract(backend.put(image)), "gaussian", sigma=1e-3)), image)


def test_a_float64_output_keeps_large_integers(backend):
    patches, out = np.array([[2**31 - 1, 5], [6, 7]], np.int32), backend.put(np.zeros(3))
    assert backend.get(medvox.Grid((3,), 2, 1).stitch(backend.put(patches), out=out)).tolist() == [2**31 - 1, 5.5, 7]
