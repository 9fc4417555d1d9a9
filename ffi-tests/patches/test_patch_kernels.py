"""Each of the GPU's ways to extract, score and stitch: against NumPy, and bit for bit against the CPU."""

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from layouts import LAYOUTS
from patch_oracle import Guarded, assert_same

BLENDS = ["mean", "gaussian", "crop"]
WIDTHS = ["u1", "i2", "u4", "i8"]


def listed(grid):
    return grid.subset(range(len(grid)))


def assert_read(cuda, image, grid, out=None):
    """For an image of integers, whose sums are exact."""
    expected, on_device = oracle.extract(image, grid.patch, grid.locations, grid.pad, grid.fill), cuda.put(image)
    guarded = Guarded(cuda, np.zeros_like(expected), out or np.ascontiguousarray, margin=0)
    grid.extract(on_device, out=guarded.array)
    assert_same(guarded.result(), expected)
    assert grid.score(on_device).tolist() == [float(sum(patch.ravel().tolist())) for patch in expected]


@pytest.mark.parametrize("pad", ["constant", "wrap", "reflect"])
@pytest.mark.parametrize("dtype", WIDTHS)
def test_packs_of_each_width_at_every_alignment(cuda, dtype, pad):
    for columns, width in (67, 32), (64, 24), (67, 20), (64, 18), (67, 17):
        image = oracle.values(np.random.default_rng(1), (21, columns), dtype)
        grid = medvox.Grid(image.shape, (19, width), (5, 1), (-3, -20), "trailing", pad, fill=99)
        assert_read(cuda, image, grid)


@pytest.mark.parametrize("count", [32, 33])
def test_short_and_long_lists_of_starts(cuda, count):
    image = oracle.values(np.random.default_rng(2), (9, 30, 41), "i2")
    grid = medvox.Grid(image.shape, (4, 9, 16), 3, fill=-5).select(count=count - 1, order="random", seed=1)
    assert_read(cuda, image, grid)
    filled = grid.select(count=count, fill_up=True)
    assert_same(cuda.get(filled.extract(cuda.put(image))), filled.extract(image))


@pytest.mark.parametrize("pad", oracle.MAPPED)
@pytest.mark.parametrize("channels", [3, 16])
def test_interleaved_channels_are_padded_as_one(cuda, channels, pad):
    image = LAYOUTS["rolled"](oracle.values(np.random.default_rng(3), (channels, 19, 23), "u1"))
    grid = medvox.Grid(image.shape[1:], (9, 16), (4, 5), (-2, -30), "trailing", pad, fill=7)
    for windows in grid, listed(grid):
        assert_read(cuda, image, windows, lambda out: np.moveaxis(np.moveaxis(out, 1, -1).copy(), -1, 1))


def test_a_short_last_axis_that_moves_is_not_interleaved(cuda):
    image = oracle.values(np.random.default_rng(4), (40, 3), "u1")
    grid = medvox.Grid(image.shape, (16, 3), 1, (0, -1), pad="reflect")
    assert_read(cuda, image, grid)
    assert_read(cuda, image, listed(grid))


@pytest.mark.parametrize("dtype", WIDTHS)
def test_transposed_squares_with_ragged_edges(cuda, dtype):
    image = np.asfortranarray(oracle.values(np.random.default_rng(5), (75, 3, 70), dtype))
    assert_read(cuda, image, medvox.Grid(image.shape, (41, 2, 66), (17, 1, 3), -2, pad="symmetric"))


@pytest.mark.parametrize("width", [85, 100])
def test_threads_that_read_several_columns(cuda, width):
    image = oracle.values(np.random.default_rng(6), (30, 100, 130), "u1")
    grid = medvox.Grid(image.shape, (20, 75, width), (10, 20, 25))
    assert_same(cuda.get(grid.extract(cuda.put(image))), oracle.extract(image, grid.patch, grid.locations))


@pytest.mark.parametrize("pad", oracle.MAPPED)
def test_starts_beyond_32_bits(cuda, pad):
    image = oracle.values(np.random.default_rng(7), (11, 37), "i2")
    grid = medvox.Grid.at(image.shape, (9, 16), [(2**40, 5), (1, -(2**48)), (-(2**33), 2**35 + 3)], pad, fill=4)
    assert_same(cuda.get(grid.extract(cuda.put(image))), grid.extract(image))


@pytest.mark.parametrize("blend", BLENDS)
def test_a_regular_grid_beyond_32_bits(cuda, blend):
    grid = medvox.Grid((9, 70), (4, 5), (2**33, 2), (3 - 2**33, 0), "trailing")
    image = oracle.values(np.random.default_rng(8), grid.shape, "i2")
    assert_same(cuda.get(grid.extract(cuda.put(image))), grid.extract(image))
    assert_stitched_alike(cuda, grid, oracle.values(np.random.default_rng(8), (len(grid), 4, 5), "f4"), blend)


def assert_stitched_alike(cuda, grid, patches, blend, batch=None, dtype=None, layout=np.ascontiguousarray):
    """After each batch."""
    empty = grid.stitch(patches[:0], blend, first=0)
    expected = layout(np.ones(empty.shape, dtype or empty.dtype))
    out, batch = Guarded(cuda, expected, layout, margin=1), batch or len(grid)
    for first in range(0, len(grid), batch):
        grid.stitch(patches[first : first + batch], blend, first=first, out=expected)
        grid.stitch(cuda.put(patches[first : first + batch]), blend, first=first, out=out.array)
        assert_same(out.result(), expected)


@pytest.mark.parametrize("blend", BLENDS)
@pytest.mark.parametrize("dtype", oracle.TYPES)
def test_every_type_stitches_as_on_the_cpu(cuda, dtype, blend):
    regular = medvox.Grid((5, 23, 21), (4, 13, 9), (2, 5, 10), (0, -2, 1), "shift", fill=1)
    for grid in regular, listed(regular):
        for channels in 1, 3:
            patches = oracle.values(np.random.default_rng(9), (len(grid), channels, *grid.patch), dtype)
            assert_stitched_alike(cuda, grid, patches, blend, batch=7)
        if blend != "crop":
            assert_stitched_alike(cuda, grid, patches, blend, dtype="f4" if dtype == "f8" else "f8")


@pytest.mark.parametrize("blend", ["mean", "gaussian"])
@pytest.mark.framework("torch")
def test_bfloat16_stitches_and_scores_as_on_the_cpu(cuda, blend):
    torch = pytest.importorskip("torch")
    grid = medvox.Grid((20, 40), 16, 7)
    patches = torch.from_numpy(oracle.values(np.random.default_rng(10), (len(grid), 16, 16), "f4")).bfloat16()
    assert_same(np.asarray(grid.stitch(patches, blend, device="cuda")), grid.stitch(patches.float().numpy(), blend))
    whole = medvox.Grid((16, 16), 16)
    assert whole.score(patches, device="cuda").tolist() == [patches.double().sum().item()]


@pytest.mark.parametrize("target", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(("shape", "patch"), [((11, 19, 17), (8, 9, 10)), ((13, 17, 3), (9, 8, 2)), ((25, 21), (9, 8))])
def test_weights_multiply_in_the_cpus_order(cuda, shape, patch, target):
    grid = medvox.Grid(shape, patch, overlap=0.5)
    for channels in 2, 9:
        patches = oracle.values(np.random.default_rng(11), (len(grid), channels, *patch), "f4")
        channels_last = np.moveaxis(np.moveaxis(patches, 1, -1).copy(), -1, 1)
        for source in patches, np.asfortranarray(patches), channels_last:
            assert_stitched_alike(cuda, grid, source, "gaussian", layout=target)


@pytest.mark.parametrize("blend", BLENDS)
def test_long_bands_over_scattered_patches(cuda, blend):
    rng, regular = np.random.default_rng(12), medvox.Grid((530, 515), (70, 130), (61, 99), border="shift", fill=-1)
    scattered = medvox.Grid.at(regular.shape, regular.patch, rng.integers(-80, 530, (30, 2)), fill=-1)
    for grid in regular, scattered:
        assert_stitched_alike(cuda, grid, oracle.values(rng, (len(grid), *grid.patch), "f2"), blend, batch=17)


def test_crop_tells_far_centres_apart(cuda):
    """The squared distances differ by too little for float32."""
    grid = medvox.Grid.at((3, 4), (3, 20_001), [(1, 0), (0, 0), (-1, 0)])
    patches = np.arange(3, dtype="u1").reshape(3, 1, 1) + np.zeros(grid.patch, "u1")
    assert cuda.get(grid.stitch(cuda.put(patches), "crop")).tolist() == [[2] * 4, [1] * 4, [0] * 4]


@pytest.mark.parametrize("name", ["abdomen", "body"])
def test_real_scans_match_the_cpu(cuda, scan, name):
    image = scan(f"ct/{name}_image", np.int16)[0]
    grid, on_device = medvox.Grid(image.shape, (24, 48, 48), (17, 35, 33), border="shift"), cuda.put(image)
    patches = grid.extract(image)
    assert_same(cuda.get(grid.extract(on_device)), patches)
    assert_same(grid.score(on_device), grid.score(image))
    # Patches must disagree where they overlap, or any weights would do.
    patches += np.arange(len(grid), dtype=np.int16).reshape(-1, 1, 1, 1)
    for blend in BLENDS:
        assert_stitched_alike(cuda, grid, patches, blend, batch=len(grid) // 2 + 1)
