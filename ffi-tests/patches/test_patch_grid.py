"""Where patches lie, and which arguments are refused."""

import ctypes
import itertools
import pickle

import numpy as np
import pytest

import medvox
import patch_oracle as oracle
from medvox import Grid
from medvox._native import abi as _abi
from medvox._native.call import Call
from medvox._native.convert import options


@pytest.mark.parametrize("border", oracle.BORDERS)
def test_every_small_axis(border):
    for length, size, stride, offset in itertools.product(range(1, 9), range(1, 7), range(1, 6), range(-3, 4)):
        found = Grid((length,), size, stride, offset, border).locations[:, 0].tolist()
        assert found == oracle.starts(length, size, stride, offset, border), (length, size, stride, offset)


@pytest.mark.parametrize(
    ("size", "overlap", "stride"),
    [(5, 0.5, 2), (3, 0.5, 2), (7, 0.5, 4), (10, 0.35, 6), (4, 1, 3), (4, -2, 6), (4, -0.5, 6)],
)
def test_overlap_as_a_fraction_or_in_voxels(size, overlap, stride):
    assert Grid((30,), size, overlap=overlap).stride == (stride,)


def test_overlap_and_whole_axes_are_per_axis():
    grid = Grid((9, 20, 20), (0, 8, 8), overlap=(0.5, 0.5, 2), border="trailing")
    assert (grid.patch, grid.stride, len(grid)) == ((9, 8, 8), (9, 4, 6), 1 * 5 * 4)
    assert Grid((9, 20), (0, 8), (0, 4)).stride == (9, 4)


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.framework("monai")
def test_locations_match_monai(padded):
    positions = pytest.importorskip("monai.data.utils").iter_patch_position
    for size, overlap, offset in itertools.product([1, 3, 5, 7, 10], [0.0, 0.25, 0.35], [0, 2]):
        grid = Grid((17, 10), size, offset=offset, border="trailing" if padded else "drop", overlap=overlap)
        expected = positions((17, 10), (size, size), (offset, offset), overlap, padded)
        assert list(map(tuple, grid.locations)) == list(expected)


def test_valid_extents_mark_what_is_not_padding():
    for seed in range(30):
        grid = oracle.case(seed).grid
        for inside, valid in zip(
            oracle.extract(np.ones(grid.shape, bool), grid.patch, grid.locations), grid.valid, strict=True
        ):
            assert inside[tuple(slice(*axis) for axis in valid)].sum() == inside.sum() == np.diff(valid).prod()


def test_a_huge_grid_is_not_listed():
    grid = Grid((2**40, 100_000), 1)
    assert len(grid) == 2**40 * 100_000
    assert grid.subset([len(grid) - 1]).locations.tolist() == [[2**40 - 1, 99_999]]
    with pytest.raises(medvox.OutOfMemoryError):
        grid.locations  # noqa: B018


def test_subsets_by_list_slice_and_mask():
    grid = Grid((5,), 1)
    for indices in [4, 2], (4, 2), np.array([4, 2], np.uint8), range(4, 0, -2), slice(None, 1, -2):
        assert grid.subset(indices).locations.tolist() == [[4], [2]]
    assert grid.subset(np.arange(5) > 2).indices.tolist() == [3, 4]


def test_grids_pickle():
    drawn = Grid((30, 30), (0, 7), overlap=0.5, max_offset=(0, 9), border="shift", pad="edge", fill=2**60 + 1)
    for grid in (
        drawn,
        Grid((0,), 0),
        Grid.at((4,), 2, [[-1], [3]]),
        drawn.select(count=20, order="random", fill_up=True),
    ):
        copy = pickle.loads(pickle.dumps(grid))
        for name in "shape", "patch", "stride", "offset", "pad", "fill", "locations", "indices":
            np.testing.assert_array_equal(getattr(copy, name), getattr(grid, name))


GRID, IMAGE, PATCHES = Grid((4, 4), 2), np.ones((4, 4), np.uint8), np.ones((4, 2, 2), np.float32)
REFUSALS = [
    ("shape", "spatial_axes is 4", lambda: Grid((2, 2, 2, 2), 1)),
    ("shape", "spatial_axes is 0", lambda: Grid((), 1)),
    ("shape", r"shape is \[-1, 4\]", lambda: Grid((-1, 4), 2)),
    ("shape", r"patch is \[-2, -2\]", lambda: Grid((4, 4), -2)),
    ("shape", "patch is", lambda: Grid((4, 4), (2, 2, 2))),
    ("argument", "patch is 2.5", lambda: Grid((4, 4), 2.5)),
    ("argument", r"stride is \[0, 0\]", lambda: Grid((4, 4), 2, 0)),
    ("argument", "overlap must not be given", lambda: Grid((4, 4), 2, 1, overlap=0.5)),
    ("argument", "overlap is 1", lambda: Grid((8,), 4, overlap=1.0)),
    ("argument", "overlap is 4", lambda: Grid((8,), 4, overlap=4)),
    ("argument", "overlap is NaN", lambda: Grid((8,), 4, overlap=np.nan)),
    ("argument", "max_offset", lambda: Grid((8,), 4, offset=2, max_offset=1)),
    ("argument", "border is 'crop'", lambda: Grid((8,), 4, border="crop")),
    ("argument", "pad is 'mean'", lambda: Grid((8,), 4, pad="mean")),
    ("argument", "fill is 'air'", lambda: Grid((8,), 4, fill="air")),
    ("overflow", "shape", lambda: Grid((2**40,) * 3, 1)),
    ("overflow", "offset", lambda: Grid((8,), 4, offset=-(2**63))),
    ("overflow", "the grid", lambda: Grid((8, 8), 1, offset=-(2**48))),
    ("overflow", "location", lambda: Grid.at((8,), 4, [[2**63 - 1]])),
    ("shape", "locations", lambda: Grid.at((8, 8), 4, [1, 2])),
    ("type", "locations", lambda: Grid.at((8,), 4, [[0.5]])),
    ("argument", "indices holds 4", lambda: GRID.extract(IMAGE, [4])),
    ("argument", "indices holds -1", lambda: GRID.extract(IMAGE, [-1])),
    ("type", "indices", lambda: GRID.extract(IMAGE, [0.5])),
    ("shape", r"array has shape \(4, 3\)", lambda: GRID.extract(IMAGE[:, :3])),
    ("shape", "array has shape", lambda: GRID.extract(IMAGE[None, None])),
    ("shape", "has shape", lambda: GRID.score(IMAGE[:, :3])),
    ("shape", r"has shape \[3, 2, 2\]", lambda: GRID.extract(IMAGE, out=np.ones((3, 2, 2), np.uint8))),
    ("type", "float32", lambda: GRID.extract(IMAGE, out=PATCHES.copy())),
    ("argument", "fill is -1000, which uint8", lambda: GRID.extract(IMAGE, fill=-1000)),
    ("argument", "fill is 2.7", lambda: GRID.extract(IMAGE, fill=2.7)),
    ("argument", "fill is NaN", lambda: GRID.extract(IMAGE, fill=np.nan)),
    ("argument", "fill is 2, which bool", lambda: GRID.extract(IMAGE > 0, fill=2)),
    ("argument", f"fill is {2**63}, which int64", lambda: GRID.extract(IMAGE.astype("i8"), fill=2**63)),
    ("argument", "which float16", lambda: GRID.extract(IMAGE.astype("f2"), fill=70_000)),
    ("shape", "only a constant", lambda: Grid.at((0,), 2, [[0]], "wrap").extract(np.ones(0))),
    ("shape", r"patches has shape \[3, 2, 2\]", lambda: GRID.stitch(PATCHES[:3])),
    ("argument", "blend is 'max'", lambda: GRID.stitch(PATCHES, "max")),
    ("argument", "sigma is 0", lambda: GRID.stitch(PATCHES, "gaussian", sigma=0)),
    ("argument", "sigma is -1", lambda: GRID.stitch(PATCHES, "gaussian", sigma=-1)),
    ("argument", "out must be", lambda: GRID.stitch(PATCHES[:1], first=1)),
    ("argument", "4 patches from index 1", lambda: GRID.stitch(PATCHES, first=1, out=np.ones((4, 4)))),
    ("type", "out has type uint8", lambda: GRID.stitch(PATCHES, out=IMAGE.copy())),
    ("type", "has type uint8", lambda: GRID.write_back(PATCHES, IMAGE.copy())),
    ("shape", "scores has 3 values", lambda: GRID.select([1, 2, 3])),
    ("shape", "scores has 0 values", lambda: GRID.select(order="highest")),
    ("argument", "below is NaN", lambda: GRID.select([1, 2, 3, 4], below=np.nan)),
    ("argument", "fill_up", lambda: GRID.select(fill_up=True)),
    ("argument", "count is -1", lambda: GRID.select(count=-1)),
    ("shape", "widths", lambda: medvox.pad(IMAGE, (1, 2, 3))),
    ("shape", "crops more", lambda: medvox.pad(IMAGE, -3)),
    ("argument", "cannot crop", lambda: medvox.pad(IMAGE, -1, "mean")),
    ("shape", "only a constant", lambda: medvox.pad(IMAGE[:0], 1, "median")),
]


@pytest.mark.parametrize(("status", "message", "call"), REFUSALS, ids=[refusal[1] for refusal in REFUSALS])
def test_bad_arguments_are_named(status, message, call):
    with pytest.raises(medvox.ArgumentError, match=message) as caught:
        call()
    assert caught.value.status == status


def test_an_output_that_overlaps_the_input_is_refused():
    memory = np.ones(24, np.float32)
    image, patches = memory[:16].reshape(4, 4), memory[8:].reshape(4, 2, 2)
    for call in (
        lambda: GRID.extract(image, out=patches),
        lambda: GRID.stitch(patches, out=image),
        lambda: GRID.write_back(patches, image),
        lambda: medvox.pad(image[1:3, 1:3], 1, out=image),
    ):
        with pytest.raises(medvox.ArgumentError, match="overlaps") as caught:
            call()
        assert caught.value.status == "layout"


def test_c_callers_extract_a_batch_by_its_first_index(backend):
    image, out, call = np.arange(16.0).reshape(4, 4), backend.put(np.zeros((2, 2, 2))), Call(None, None)
    tensors = call.input("image", backend.put(image)), call.output("out", out)

    def extract(grid=GRID._handle, **fields):
        call.run("medvox_grid_extract", grid, tensors[0], options(_abi.medvox_extract_options, **fields), tensors[1])

    extract(has_first=1, first=1)
    np.testing.assert_array_equal(backend.get(out), [image[:2, 2:], image[2:, :2]])
    for message, fields in [
        ("has_first is 0", {"first": 1}),
        ("grid has 4", {"has_first": 1, "first": 2**64 - 1}),
        ("only medvox_pad", {"pad": _abi.MEDVOX_PAD_MEAN}),
        ("grid is null", {"grid": ctypes.c_void_p()}),
    ]:
        with pytest.raises(medvox.ArgumentError, match=message):
            extract(**fields)


@pytest.mark.parametrize("overlap", [0.25, 0.5, 0.75, 0.99, 2])
def test_patches_of_one_slice_take_any_overlap(overlap):
    volume = np.arange(8 * 8 * 3, dtype=np.float32).reshape(8, 8, 3)
    grid = medvox.Grid(volume.shape, (4, 4, 1), overlap=overlap)
    assert np.unique(grid.locations[:, 2]).tolist() == [0, 1, 2]
    np.testing.assert_array_equal(grid.stitch(grid.extract(volume), "gaussian"), volume)
