"""Patches equal MONAI's, but for its faults."""

import numpy as np
import pytest

from monai_peer import AFFINE, KINDS, MetaTensor, assert_same, monai, ours, pick, torch, with_meta

PADS = [
    *((mode, {}) for mode in (None, None, "constant", "edge", "replicate", "wrap", "circular", "reflect", "symmetric")),
    *((mode, {}) for mode in ("linear_ramp", "maximum", "minimum", "mean", "median", monai.utils.NumpyPadMode.EDGE)),
    (None, {"constant_values": 9}),
    ("constant", {"constant_values": 2.7}),
    ("constant", {"value": -1000}),
    ("maximum", {"stat_length": 2}),
    ("linear_ramp", {"end_values": (3, 5)}),
    ("reflect", {"reflect_type": "odd"}),
]
ROW = np.array([[1, 2, 3, 4]])


def draw(seed):
    """An image whose patches' sums differ, with sizes below its own, where MONAI's reflection works."""
    rng = np.random.default_rng(seed)
    axes = pick(rng, [1, 2, 2, 3, 3, 4])
    shape = rng.integers(5, 7 if axes == 4 else 11, axes)
    image = rng.integers(0, 30000, (rng.integers(1, 3), *shape)).astype(pick(rng, [np.float32, np.int32, np.float64]))
    mode, options = PADS[seed % len(PADS)]
    return rng, image, pick(rng, KINDS), rng.integers(2, 5, axes).tolist(), mode, options


def choice(rng, image, size, mode, orders):
    """Padding gives tail patches equal sums, and MONAI's order of ties is unspecified."""
    typical = 15000.0 * len(image) * np.prod(size)
    return {
        "overlap": pick(rng, [0.0, 0.0, 0.25, 0.5, -0.5]),
        "num_patches": pick(rng, [None, 0, 1, 3, 40]),
        "sort_fn": pick(rng, orders + (["min", "max"] if mode is None else [])),
        "threshold": pick(rng, [None, None, typical]),
        "pad_mode": mode,
    }


@pytest.mark.parametrize("seed", range(4 * len(PADS)))
def test_grid_patch_equals_monai(seed):
    rng, image, kind, size, mode, options = draw(seed)
    offset = pick(rng, [None, rng.integers(-2 if mode else 0, 2, len(size)).tolist()])
    if offset is None and len(size) > 1:
        size = pick(rng, [size, size[:-1], [0, *size[1:]], [*size[:-1], None]])
    options = options | choice(rng, image, [side or 7 for side in size], mode, [None]) | {"offset": offset}
    assert_same(*(package.GridPatch(size, **options)(kind(image)) for package in (ours, monai.transforms)), 1e-6)


@pytest.mark.parametrize("seed", range(2 * len(PADS)))
def test_seeded_random_patches_equal_monai(seed):
    rng, image, kind, size, mode, options = draw(seed)
    options = options | choice(rng, image, size, mode, [None, "random", "random"])
    options |= pick(rng, [{}, {"max_offset": 1}, {"min_offset": -1 if mode else 1, "max_offset": [1] * len(size)}])
    results = []
    for package in ours, monai.transforms:
        alone = package.RandGridPatch(size, **options).set_random_state(seed)
        chain = monai.transforms.Compose([package.RandGridPatchd(["image", "label"], size, **options)])
        chain.set_random_state(seed)
        first_keys = [chain({"image": kind(image), "label": kind(image // 2)})["image"] for _ in range(3)]
        results.append([alone(kind(image)), alone(kind(image), randomize=False), alone(kind(image)), *first_keys])
    assert_same(*results, 1e-6)


@pytest.mark.parametrize("seed", range(2 * len(PADS)))
def test_iterators_equal_monai(seed):
    rng, image, kind, size, mode, options = draw(seed)
    start, overlap = [0, *rng.integers(-2 if mode else 0, 2, len(size)).tolist()], pick(rng, [0.0, 0.5])
    copy_back, size = pick(rng, [True, False]), [max(side, len(size)) for side in size]
    results = []
    for package in ours, monai.data:
        array, seen = kind(image.copy()), []
        for patch, box in package.iter_patch(array, [None, *size], start, overlap, copy_back, mode, **options):
            patch += 1
            seen.append((patch, box))
        patches = package.PatchIter(size, start, mode, **options)(array)
        dicts = package.PatchIterd(["a", "b"], size, start, mode, **options)({"a": array, "b": image, "c": [1]})
        results.append([seen, array, list(patches), list(dicts)])
    assert_same(*results, 1e-6)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.int64, np.float16, bool])
def test_types_are_kept_and_fills_are_cast(dtype):
    image, options = ROW.astype(dtype), {"pad_mode": "constant", "constant_values": -1000}
    assert_same(*(package.GridPatch([3], **options)(image) for package in (ours, monai.transforms)))


def test_complex_images_are_refused():
    with pytest.raises(ValueError, match="complex"):
        ours.GridPatch([2])(ROW * 1j)


def test_a_fill_for_each_side():
    patches = ours.GridPatch([3], [-1], pad_mode="constant", constant_values=(7, 8))(ROW)
    assert patches.tolist() == [[[7, 1, 2]], [[3, 4, 8]]]


@pytest.mark.parametrize("mode", [None, "constant", "reflect"])
def test_gradients_equal_monai(mode):
    gradients = []
    for package in ours, monai.transforms:
        image = torch.arange(25.0).reshape(1, 5, 5).requires_grad_()
        package.GridPatch((2, 3), overlap=0.5, num_patches=20, pad_mode=mode)(image).square().sum().backward()
        gradients.append(image.grad)
    assert_same(*gradients)


def images():
    return [np.arange(16.0).reshape(1, 4, 4) + 100 * index for index in range(3)]


@pytest.mark.parametrize("workers", [0, 2])
def test_data_loaders_equal_monai(workers):
    results = []
    for stacks, iterators in (ours, ours), (monai.transforms, monai.data):
        patcher = stacks.RandGridPatchd("image", (3, 3), num_patches=3, sort_fn="random", pad_mode="edge")
        chain = monai.transforms.Compose([patcher]).set_random_state(1)
        whole = monai.data.Dataset([{"image": with_meta(image)} for image in images()], chain)
        shift = monai.transforms.RandShiftIntensity(1.0, prob=1).set_random_state(2)
        cut = iterators.GridPatchDataset(images(), iterators.PatchIter((2, 2)), shift, cache=True, progress=False)
        loaders = (monai.data.DataLoader(data, workers, batch_size=2) for data in (whole, cut))
        torch.manual_seed(0)
        batches = [list(loader) for loader in loaders]
        results.append([batches, monai.data.decollate_batch(batches[0][0])])
    assert_same(*results)


def test_p1_the_first_axis_is_padded_too():
    image = np.arange(16).reshape(4, 4)
    patches = list(ours.iter_patch(image, (2, 2)))
    assert [box[:, 0].tolist() for _, box in patches] == [[0, 0], [0, 2], [2, 0], [2, 2]]
    for patch, box in patches:
        assert np.array_equal(patch, image[slice(*box[0]), slice(*box[1])])


def test_p2_all_keys_get_the_same_patches():
    data = {"image": ROW, "label": np.array([[1, 1, 0, 0]]), "other": 5}
    result = ours.GridPatchd(["image", "label", "gone"], [2], None, 1, sort_fn="max", allow_missing_keys=True)(data)
    assert (result["image"].tolist(), result["label"].tolist(), result["other"]) == ([[[3, 4]]], [[[0, 0]]], 5)
    assert ours.GridPatchd(["image", "label"], [2], threshold=4)(data)["label"].tolist() == [[[1, 1]]]
    image = np.arange(400).reshape(1, 20, 20)
    shuffle = ours.RandGridPatchd(["image", "label"], (3, 3), num_patches=4, sort_fn="random")
    result = shuffle({"image": image, "label": -image})
    assert torch.equal(result["image"], -result["label"])
    uneven = {"image": image, "label": image[:, :6, :6]}
    assert [len(stack) for stack in ours.GridPatchd(list(uneven), (3, 3))(uneven).values()] == [36, 4]
    with pytest.raises(ValueError, match="same patches"):
        shuffle(uneven)


@pytest.mark.parametrize("cache_num", [0, 1, 3])
@pytest.mark.parametrize("with_coordinates", [False, True])
@pytest.mark.parametrize("transform", [None, monai.transforms.ShiftIntensity(1.0), np.negative])
def test_p3_the_cache_changes_nothing(cache_num, with_coordinates, transform):
    arguments = images(), ours.PatchIter((2, 2)), transform, with_coordinates
    cached = ours.GridPatchDataset(*arguments, cache=True, cache_num=cache_num, progress=False)
    for _ in range(2):
        assert_same(list(cached), list(monai.data.GridPatchDataset(*arguments)))
    cached.set_data(images()[2:])
    assert_same(list(cached), list(monai.data.GridPatchDataset(*arguments))[8:])


def test_p4_overlap_in_voxels_or_by_axis():
    def starts(overlap):
        locations = ours.GridPatch((4, 4), overlap=overlap)(np.zeros((1, 7, 6))).meta["location"]
        return [np.unique(axis).tolist() for axis in locations]

    assert starts(1) == [[0, 3], [0]]
    assert starts(2) == starts((0.5, 0.5)) == starts((0.0, 0.5, 0.5)) == starts((2, 0.5)) == [[0, 2], [0, 2]]
    assert starts(0.9) == [[0, 1, 2, 3], [0, 1, 2]]
    for overlap in 4, 1.0, (0.5,):
        with pytest.raises(ValueError, match="overlap"):
            starts(overlap)


def test_p5_a_patch_is_clamped_to_the_image():
    assert_same(*(package.GridPatch([5], pad_mode="constant")(ROW) for package in (ours, monai.transforms)))


def test_p6_reflect_with_a_patch_as_long_as_its_axis():
    assert ours.GridPatch([4], pad_mode="reflect")(ROW).tolist() == [[[1, 2, 3, 4]]]
    assert [patch.tolist() for patch, _ in ours.PatchIter([4], (0, 2), "reflect")(ROW)] == [[[3, 4, 3, 2]]]


def test_p7_the_brightest_unsigned_patch():
    image = np.array([[0, 0, 1, 1, 5, 5]], np.uint8)
    assert ours.GridPatch([2], num_patches=1, sort_fn="max")(image).tolist() == [[[5, 5]]]


def test_p8_the_start_includes_the_channel_axis():
    assert not list(ours.PatchIter((2, 2), start_pos=(1, 1))(images()[0]))


def test_p9_random_patches_of_any_size():
    for seed in range(6):
        for size in 0, 5:
            transform = ours.RandGridPatch([size], num_patches=1, sort_fn="MAX").set_random_state(seed)
            assert transform(ROW[:, :3]).tolist() == [[[1, 2, 3]]]
        assert len(ours.RandGridPatch([5], pad_mode="edge").set_random_state(seed)(ROW[:, :3])) == 1


def test_p10_each_patch_has_the_metadata_of_its_image():
    image = with_meta(images()[0])
    patches = ours.GridPatch((2, 2), num_patches=6)(image)
    assert_same(image, with_meta(images()[0]))
    assert patches.meta["count"] == 6
    locations = [[0, 0], [0, 2], [2, 0], [2, 2], [0, 0], [0, 0]]
    for each in list(patches), [patches[index] for index in range(6)], monai.data.decollate_batch(patches + 1):
        assert [patch.meta["location"] for patch in each] == locations
        for patch in each:
            assert type(patch) is MetaTensor and not patch.is_batch
            assert_same({key: patch.meta[key] for key in image.meta}, image.meta)
    assert np.array_equal(patches[1:3].affine, [AFFINE, AFFINE])
    patches.affine[0, 3] = 0
    assert np.array_equal(image.affine, AFFINE)


@pytest.mark.parametrize(
    "options",
    [
        {"offset": [3]},
        {"offset": [-1]},
        {"pad_mode": "mirror"},
        {"pad_mode": "edge", "value": 1},
        {"pad_mode": "edge", "constant_values": 1},
        {"num_patches": 1, "sort_fn": "random"},
    ],
)
def test_bad_arguments_are_value_errors(options):
    with pytest.raises(ValueError):
        ours.GridPatch([2], **options)(ROW)
