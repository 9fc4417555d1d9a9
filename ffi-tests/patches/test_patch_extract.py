"""Extraction and write-back against numpy.pad and slicing."""

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from layouts import LAYOUTS
from patch_oracle import Guarded, assert_same

ROW = np.array([[1, 2, 3, 4, 5]], np.int16)


@pytest.mark.parametrize("first_seed", range(0, 240, 60))
def test_seeded_cases_match_numpy(backend, first_seed):
    for seed in range(first_seed, first_seed + 60):
        case = oracle.case(seed)
        np.testing.assert_array_equal(case.grid.locations, case.where)
        expected, image = (
            oracle.extract(case.image, case.grid.patch, case.where, case.pad, case.fill),
            backend.put(case.image),
        )
        assert_same(backend.get(case.grid.extract(image)), expected)
        if len(expected):
            chosen = case.rng.integers(len(expected), size=3)
            out = Guarded(backend, np.zeros_like(expected[chosen]), case.layout, margin=seed % 3 * 8)
            assert case.grid.extract(image, chosen, out.array) is out.array
            assert_same(out.result(), expected[chosen])


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
@pytest.mark.parametrize("pad", ["constant", "reflect"])
def test_every_pair_of_layouts(backend, dtype, pad):
    image = oracle.values(np.random.default_rng(0), (2, 37, 5, 80), dtype)
    grid = medvox.Grid.at(image.shape[1:], (35, 3, 48), [(0, 0, 0), (1, 2, 16), (-3, 3, 41)], pad, fill=3)
    expected = oracle.extract(image, grid.patch, grid.locations, pad, 3)
    for source in LAYOUTS.values():
        for target in LAYOUTS.values():
            out = Guarded(backend, np.zeros_like(expected), target)
            grid.extract(backend.put(source(image)), out=out.array)
            assert_same(out.result(), expected)


@pytest.mark.parametrize("layout", ["c", "fortran", "rolled"])
@pytest.mark.parametrize(("dtype", "patch"), [("f4", (48, 64, 96)), ("u1", (150, 190, 301)), ("f8", (31, 50, 7))])
def test_outputs_larger_than_the_cache(layout, dtype, patch):
    image = LAYOUTS[layout](oracle.values(np.random.default_rng(1), (2, 90, 110, 100), dtype))
    grid = medvox.Grid(image.shape[1:], patch, offset=-1, fill=9)
    expected = oracle.extract(np.ascontiguousarray(image), patch, grid.locations, fill=9)
    assert expected.nbytes > 16 << 20
    assert np.array_equal(grid.extract(image, threads=3), expected)
    out = np.zeros_like(expected, order="F")
    assert np.array_equal(grid.extract(image, out=out, threads=1), expected)


@pytest.mark.parametrize("skipped", [0, 1, 4])
@pytest.mark.parametrize("width", [36, 37])
def test_a_large_output_of_unpadded_patches_at_any_alignment(width, skipped):
    image, patch = oracle.values(np.random.default_rng(1), (90, 110, 100), "f4"), (30, 30, width)
    grid = medvox.Grid(image.shape, patch, stride=15, border="shift")
    expected = oracle.extract(image, patch, grid.locations)
    assert expected.nbytes > 16 << 20
    memory = np.full(skipped + expected.size + 16, 7, "f4")
    grid.extract(image, out=memory[skipped:-16].reshape(expected.shape))
    assert np.array_equal(memory, np.pad(expected.ravel(), (skipped, 16), constant_values=7))


@pytest.mark.parametrize("channels", [2, 3, 4, 5])
def test_channels_last(backend, channels):
    image = np.moveaxis(oracle.values(np.random.default_rng(2), (50, 90, channels), "u1"), -1, 0)
    grid = medvox.Grid((50, 90), (32, 64), pad="symmetric")
    expected = oracle.extract(image, grid.patch, grid.locations, "symmetric")
    assert_same(backend.get(grid.extract(backend.put(image))), expected)
    out = backend.put(np.moveaxis(np.zeros((len(grid), 32, 64, channels), "u1"), -1, 1))
    assert_same(backend.get(grid.extract(backend.put(image), out=out)), expected)


@pytest.mark.parametrize("pad", oracle.MAPPED)
def test_own_locations_may_lie_anywhere(backend, pad):
    image = np.arange(12, dtype=np.int32).reshape(3, 4)
    where = np.array([(-20, 31), (2, 3), (2, 3), (17, -9), (0, 0)])
    grid = medvox.Grid.at(image.shape, (7, 9), where, pad, fill=-1)
    assert_same(backend.get(grid.extract(backend.put(image))), oracle.extract(image, (7, 9), where, pad, -1))


@pytest.mark.parametrize(
    ("border", "expected"),
    [("drop", [[1, 2], [3, 4]]), ("pad", [[1, 2], [3, 4], [5, 0]]), ("shift", [[1, 2], [3, 4], [4, 5]])],
)
def test_no_border_is_lost(backend, border, expected):
    grid = medvox.Grid(ROW.shape, (1, 2), border=border)
    patches = grid.extract(backend.put(ROW))
    assert backend.get(patches)[:, 0].tolist() == expected
    assert backend.get(grid.stitch(patches)).tolist() == [[1, 2, 3, 4, 0 if border == "drop" else 5]]


@pytest.mark.parametrize("border", ["pad", "shift"])
def test_a_patch_is_not_clamped_to_the_image(backend, border):
    patches = medvox.Grid(ROW.shape, (1, 8), border=border).extract(backend.put(ROW))
    assert backend.get(patches).tolist() == [[[1, 2, 3, 4, 5, 0, 0, 0]]]


def test_reflect_needs_no_room_beyond_the_patch(backend):
    image = np.arange(16.0).reshape(4, 4)
    assert_same(backend.get(medvox.Grid((4, 4), 4, pad="reflect").extract(backend.put(image))), image[None])


def test_an_image_without_channels_gives_its_quadrants(backend):
    image = np.arange(16).reshape(4, 4)
    patches = backend.get(medvox.Grid((4, 4), (2, 2), pad="wrap").extract(backend.put(image)))
    assert_same(patches, np.array([image[:2, :2], image[:2, 2:], image[2:, :2], image[2:, 2:]]))


def test_an_offset_never_applies_to_the_channels(backend):
    image = np.arange(16).reshape(1, 4, 4)
    patches = medvox.Grid((4, 4), 2, offset=(1, 1), border="drop").extract(backend.put(image))
    assert_same(backend.get(patches), image[None, :, 1:3, 1:3])


@pytest.mark.parametrize(
    ("dtype", "fill"),
    [
        *(("i8", fill) for fill in (2**63 - 1, -(2**63), 2**53 + 1, np.int64(-(2**62) - 1))),
        *(("u8", 2**64 - 1), ("i1", -128), ("u1", 255.0), ("bool", True)),
        *(("f2", -np.inf), ("f4", np.nan), ("f4", 0.1), ("f8", -0.0)),
    ],
)
def test_fills_are_exact(backend, dtype, fill):
    patches = medvox.Grid((1,), 2, fill=fill).extract(backend.put(np.ones(1, dtype)))
    assert_same(backend.get(patches), np.array([[1, fill]], dtype))


def test_float_bits_pass_unchanged(backend):
    image = np.array([0x7FA00001, 0xFFC12345, 0x80000000, 0x7F800000, 1], np.uint32).view(np.float32)
    grid = medvox.Grid((5,), 3, border="shift")
    patches = grid.extract(backend.put(image))
    assert_same(backend.get(patches), np.array([image[:3], image[2:]]))
    assert_same(backend.get(grid.stitch(patches, "crop")), image)


@pytest.mark.framework("torch")
def test_bfloat16_is_kept():
    torch = pytest.importorskip("torch")
    patches = medvox.Grid((3,), 2, fill=-2.5).extract(torch.tensor([1.0, 2, 3], dtype=torch.bfloat16))
    assert (patches.dtype, patches.tolist()) == (torch.bfloat16, [[1, 2], [3, -2.5]])


def test_empty_grids_and_images(backend):
    image = backend.put(np.ones((2, 3, 3), np.float32))
    grid = medvox.Grid((3, 3), 4, border="drop", fill=7)
    assert grid.extract(image).shape == (0, 2, 4, 4)
    assert grid.score(image).shape == (0,)
    assert (backend.get(grid.stitch(grid.extract(image))) == 7).all()
    assert medvox.Grid((3, 3), 2).extract(image, []).shape == (0, 2, 2, 2)
    assert medvox.Grid((3, 3), 2).extract(backend.put(np.ones((0, 3, 3)))).shape == (4, 0, 2, 2)
    nothing = backend.put(np.ones((0, 3)))
    assert medvox.Grid((0, 3), 2).stitch(medvox.Grid((0, 3), 2).extract(nothing)).shape == (0, 3)
    assert (backend.get(medvox.Grid.at((0, 3), 2, [(0, 0)], fill=5).extract(nothing)) == 5).all()


def test_batches_share_one_buffer(backend):
    image = np.arange(70.0).reshape(7, 10)
    grid = medvox.Grid(image.shape, (2, 3))
    batches = [(first, batch, backend.get(batch).copy()) for first, batch in grid.batches(backend.put(image), 5)]
    assert [first for first, _, _ in batches] == [0, 5, 10, 15]
    assert batches[0][1] is batches[1][1] is batches[2][1]
    assert_same(np.concatenate([copy for _, _, copy in batches]), grid.extract(image))


def test_write_back_lets_the_last_patch_win(backend):
    for seed in range(300, 360):
        case = oracle.case(seed)
        grid = case.grid if seed % 2 else case.grid.select(count=5, order="random", seed=seed)
        edited = oracle.values(case.rng, grid.extract(case.image).shape, case.image.dtype)
        expected, out = case.image.copy(), Guarded(backend, case.image, case.layout)
        for values, (outer, inner) in zip(edited, oracle.overlaps(grid.shape, grid.patch, grid.locations), strict=True):
            expected[outer] = values[inner]
        size = len(grid) // 3 + 1
        for first in range(0, len(grid), size):
            grid.write_back(backend.put(case.layout(edited[first : first + size])), out.array, first=first)
        assert_same(out.result(), expected)


def test_more_than_two_billion_voxels():
    """Pages that are never touched cost no memory."""
    slide = np.moveaxis(np.zeros((70_000, 11_000, 3), np.uint8), -1, 0)
    grid = medvox.Grid(slide.shape[1:], 64, border="shift")
    corner = oracle.values(np.random.default_rng(3), (1, 3, 64, 64), "u1")
    grid.write_back(corner, slide, first=len(grid) - 1)
    assert_same(slide[None, :, -64:, -64:], corner)
    assert_same(grid.extract(slide, [len(grid) - 1]), corner)
    assert grid.subset([0, len(grid) - 1]).score(slide).tolist() == [0, corner.sum()]


def test_a_whole_slide_through_strides(backend):
    """Each row is the one above moved by a pixel, so 10^10 pixels fit in 600 kB."""
    pixels = oracle.values(np.random.default_rng(4), (200_000, 3), "u1")
    slide = np.lib.stride_tricks.as_strided(pixels, (3, 100_000, 100_000), (1, 3, 3))
    grid = medvox.Grid((100_000, 100_000), 32, stride=1).select(count=4, order="random", seed=1)
    expected = np.array([slide[:, y : y + 32, x : x + 32] for y, x in grid.locations])
    assert_same(backend.get(grid.extract(backend.put(slide))), expected)


def test_a_real_scan(backend, scan):
    image = scan("ct/abdomen_image", np.int16)[0]
    grid = medvox.Grid(image.shape, 64, overlap=0.25, fill=-1000)
    patches = grid.extract(backend.put(image))
    assert_same(backend.get(patches), oracle.extract(image, grid.patch, grid.locations, fill=-1000))
    assert_same(backend.get(grid.stitch(patches, "gaussian")), image.astype(np.float32))


def test_new_patches_lie_in_memory_as_the_image_does():
    image, grid = np.arange(2 * 6 * 7 * 8, dtype=np.float32).reshape(2, 6, 7, 8), medvox.Grid((6, 7, 8), (3, 4, 5))
    plain, turned = grid.extract(image), grid.extract(np.asfortranarray(image))
    assert plain.flags.c_contiguous and turned[1, 1].flags.f_contiguous
    np.testing.assert_array_equal(turned, plain)
    assert grid.stitch(plain).flags.c_contiguous and grid.stitch(turned)[1].flags.f_contiguous
    assert grid.extract(np.asfortranarray(image), contiguous=True).flags.c_contiguous
    assert medvox.Grid((6, 1, 8), 3).extract(image[:, :, :1]).flags.c_contiguous
