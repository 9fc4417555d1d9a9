"""The surface metrics equal MONAI's, but for its faults."""

import math
import warnings

import numpy as np
import pytest

import medvox
from monai_peer import KINDS, assert_same, monai, ours, pick, torch

pytestmark = pytest.mark.filterwarnings("ignore")
HD, ASD, NSD = ours.compute_hausdorff_distance, ours.compute_average_surface_distance, ours.compute_surface_dice
METRICS = ["euclidean", "euclidean", "taxicab", "chessboard"]


def one_hot(rng, items, classes, shape):
    """Blocky masks, in which some classes are missing."""
    labels = rng.integers(0, max(classes, 2), (items, *(-(-length // 3) for length in shape)))
    for axis, length in enumerate(shape, 1):
        labels = labels.repeat(3, axis).take(rng.integers(2) + np.arange(length), axis, mode="clip")
    labels[labels == rng.integers(1, 8)] = 0
    return np.stack([labels == index + (classes == 1) for index in range(classes)], 1)


def draw(seed, least_axes=1, kinds=KINDS, types=(np.float32, np.uint8, np.int64, np.float64, bool)):
    rng = np.random.default_rng(seed)
    items, classes = rng.integers(1, 3), rng.integers(1, 4)
    shape = rng.integers(5, 12, rng.integers(least_axes, 4))
    kind, dtype = pick(rng, kinds), pick(rng, types)
    maps = [kind(one_hot(rng, items, classes, shape).astype(dtype)) for _ in range(2)]
    steps = rng.uniform(0.5, 3, (items, len(shape)))
    options = {"include_background": pick(rng, [True, False]), "distance_metric": pick(rng, METRICS)}
    scored = classes - (classes > 1 and not options["include_background"])
    return rng, maps, options, pick(rng, [None, steps[0].tolist(), steps[0], steps.tolist(), steps]), scored


def with_misses_as_inf(wanted, maps, **options):
    return torch.where(monai.metrics.compute_hausdorff_distance(*maps, **options).isinf(), math.inf, wanted)


@pytest.mark.parametrize("seed", range(30))
def test_distances_equal_monai(seed):
    rng, maps, options, spacing, _ = draw(seed)
    options["spacing"] = pick(rng, [spacing, spacing, 1.7, 2])
    more = {"percentile": pick(rng, [None, 95, 50, 100, 100 / 3]), "directed": pick(rng, [True, False])}
    wanted = monai.metrics.compute_hausdorff_distance(*maps, **options, **more)
    assert_same(HD(*maps, **options, **more), with_misses_as_inf(wanted, maps, **options), 1e-5)
    options["symmetric"] = pick(rng, [True, False])
    assert_same(ASD(*maps, **options), monai.metrics.compute_average_surface_distance(*maps, **options), 1e-5)


@pytest.mark.parametrize("seed", range(30))
def test_surface_dice_equals_monai(seed):
    rng, maps, options, spacing, scored = draw(seed, 2, KINDS[1:], (np.float32, np.int64))
    options |= {"spacing": spacing, "use_subvoxels": seed % 2 == 0, "ignore_index": pick(rng, [None, None, 0, 1, 255])}
    thresholds = rng.choice([0, 1, 1.5, 2, 4], scored).tolist()
    wanted = monai.metrics.compute_surface_dice(*maps, thresholds, **options)
    assert_same(NSD(*maps, thresholds, **options), wanted, 1e-5)


@pytest.mark.parametrize("seed", range(21))
def test_the_classes_equal_monai(seed):
    rng, maps, options, spacing, scored = draw(seed, 2, KINDS[1:], (np.float32, np.uint8))
    name, more = [
        ("HausdorffDistanceMetric", {"directed": seed % 2 == 0}),
        ("SurfaceDistanceMetric", {"symmetric": seed % 2 == 0}),
        ("SurfaceDiceMetric", {"class_thresholds": [1.5] * scored, "use_subvoxels": seed % 2 == 0}),
    ][seed % 3]
    options |= more | {"get_not_nans": pick(rng, [True, False]), "ignore_index": pick(rng, [None, 0, 1, 2, 255])}
    results = []
    for package in ours, monai.metrics:
        metric = getattr(package, name)(reduction=list(monai.utils.MetricReduction)[seed // 3], **options)
        calls = [metric(*maps, spacing=spacing), metric(y_pred=list(maps[1]), y=list(maps[0]))]
        results.append([*calls, metric.aggregate(), metric.aggregate("none"), len(metric)])
    assert_same(*results, 1e-5)


def masks(*rows):
    return [torch.tensor(row).reshape(1, 1, 1, -1) for row in rows]


@pytest.mark.parametrize("use_subvoxels", [False, True])
def test_tolerances_are_compared_in_float32(use_subvoxels):
    assert NSD(*masks([1, 0, 0, 0], [0, 0, 0, 1]), [0.3], spacing=[0.1, 0.1], use_subvoxels=use_subvoxels) == 1


def test_m1_a_missed_organ_makes_the_mean_infinite():
    organ, nothing = masks([0, 1, 1], [0, 0, 0])
    metric = ours.HausdorffDistanceMetric(percentile=95)
    assert metric(organ, organ) == 0
    with pytest.warns(UserWarning, match="the prediction of class 1 is all 0"):
        assert metric(nothing, organ) == math.inf
    assert metric.aggregate() == math.inf


@pytest.mark.parametrize("other", [2, 255, -1, 0.5, 1e-30, math.nan])
def test_m2_only_the_value_1_counts_with_a_warning(other):
    with pytest.warns(UserWarning, match="y_pred is not binary"):
        assert HD(*masks([1, 0, 0, other], [0, 1, 0, 0])) == 1


@pytest.mark.parametrize("dtype", [torch.uint16, torch.int8, torch.float16, torch.bfloat16, torch.bool])
@pytest.mark.parametrize("ignore_index", [None, 0, 255])
def test_masks_of_any_type(dtype, ignore_index):
    pred, truth = (torch.eye(3)[row].T[None, :, None].to(dtype) for row in ([1, 2, 2, 2], [2, 2, 2, 1]))
    assert HD(pred, truth, ignore_index=ignore_index).tolist() == [[3, 1]]


def test_ordinary_input_gives_no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert HD(*masks([1.0, 0, 1], [0, 1, 255]), distance_metric="taxicab", spacing=(1, 1), ignore_index=255) == 1


def test_m3_percentile_0_is_the_least_and_step_metrics_warn_of_spacing():
    maps = masks([1, 1, 0, 0, 0], [0, 0, 0, 1, 1])
    assert HD(*maps, percentile=0) == 2
    for metric in "taxicab", "chessboard":
        with pytest.warns(UserWarning, match="do not use the spacing"):
            assert HD(*maps, distance_metric=metric, spacing=(2, 3)) == 3


def test_m4_an_axis_of_length_1_makes_every_voxel_an_edge():
    large, small = (torch.from_numpy(np.pad(np.ones((side, side)), (9 - side) // 2))[None, None] for side in (7, 5))
    assert ASD(large, small, symmetric=True).item() == pytest.approx(1.041, abs=1e-3)
    assert ASD(large[None], small[None], symmetric=True).item() == pytest.approx(0.347, abs=1e-3)


def test_m5_spacing_is_any_list_of_positive_numbers():
    maps = masks([1, 0, 0], [0, 0, 1])
    zooms = np.float32(1), np.float32(3)
    for spacing in (1, 3.0), zooms, np.array(zooms), np.array([1, 3]), torch.tensor([[1, 3]]), [torch.tensor(zooms)]:
        assert HD(*maps, spacing=spacing) == 6
    assert HD(*maps, spacing=list(torch.tensor(zooms))) == 6
    assert NSD(*maps, [3], spacing=np.float32(3), use_subvoxels=True) == 0.5
    for spacing in 0, (1, -1), math.nan, (1, 2, 3), [(1, 1), (1, 1)], "1":
        with pytest.raises(ValueError, match="spacing"):
            HD(*maps, spacing=spacing, distance_metric="taxicab")


def test_m6_functions_ignore_as_the_classes_do():
    pred, truth = (torch.eye(3)[row].T[None, :, None] for row in ([1, 1, 0, 0, 1, 1], [1, 1, 0, 0, 2, 2]))
    for function in HD, ASD:
        np.testing.assert_equal(function(pred, truth, ignore_index=2).numpy(), [[0, np.nan]])


def test_m7_a_percentile_of_more_than_2_to_the_24_distances():
    full = np.ones((1, 1, 1, 4097, 4096), bool)
    assert HD(full, full, percentile=95) == 0
    assert ASD(*masks([0, 0], [1, 1])) == math.inf


def test_s12_coordinates_above_32767():
    pred, truth = np.zeros((2, 1, 1, 1, 40000), np.uint8)
    pred[..., 39999] = truth[..., 33000] = 1
    assert HD(pred[..., ::-1], truth[..., ::-1].astype(">i2")) == 6999


def test_bad_arguments_are_value_errors():
    a, b = masks([1, 0], [0, 1])
    for call in (
        lambda: HD(a, b[..., :1]),
        lambda: HD(a[0, 0], b[0, 0]),
        lambda: HD(a, b, percentile=101),
        lambda: ASD(a, b, distance_metric="manhattan"),
        lambda: NSD(a[0], b[0], [1]),
        lambda: NSD(a, b, [1, 1]),
        lambda: NSD(a, b, [math.inf]),
        lambda: NSD(a, b, [-1]),
        lambda: ours.SurfaceDiceMetric([1])(a),
        lambda: ours.MorphologicalHausdorffDistanceMetric([1, 2])(a[0], b[0]),
        lambda: ours.MorphologicalHausdorffDistanceMetric(1, percent=0)(a[0], b[0]),
    ):
        with pytest.raises(medvox.ArgumentError):
            call()


@pytest.mark.parametrize("label", [2, torch.tensor([2.0]), torch.tensor(2)])
@pytest.mark.parametrize("invert", [False, True])
def test_the_morphological_metric(label, invert):
    a, b = torch.zeros(2, 6, 7, 20)
    a[0, 0, :4] = b[2, 1, 0] = 2
    a[5, 6, 19] = 1
    metric = ours.MorphologicalHausdorffDistanceMetric(label, to_invert_dims=invert)
    assert_same(metric(a, b), torch.tensor([[6.0]]))
    assert metric([a, a], [a, b]).tolist() == [[0], [6]]
    assert metric.aggregate() == 4
    assert ours.MorphologicalHausdorffDistanceMetric(label, 0.5)(a, b) == 4
