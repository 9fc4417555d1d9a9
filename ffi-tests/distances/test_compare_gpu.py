"""The CUDA path of compare: against the CPU path on cases too large for brute force, and what a call costs."""

import numpy as np
import pytest

import medvox
from gpu_operations import OPERATIONS, Context
from layouts import LAYOUTS
from standin_hooks import StandIn, is_standin

SPACING = (1.7, 0.61, 0.83)
CONVENTIONS = ["monai", "medpy", "deepmind", "itk"]
SCORES = {"percentiles": (0, 12.5, 50, 95, 100), "tolerance": 2.0}


def organs(seed, shape=(27, 45, 80), count=6):
    """Overlapping balls that the seed moves and resizes a little."""
    places, jitter = np.random.default_rng(0), np.random.default_rng(seed)
    labels, grid = np.zeros(shape, np.uint8), np.moveaxis(np.indices(shape), 0, -1)
    for label in range(1, count + 1):
        centre = places.uniform(0, shape) + jitter.uniform(-2, 2, len(shape))
        labels[np.linalg.norm(grid - centre, axis=-1) < jitter.uniform(7, 11)] = label
    return labels


def assert_same(got, expected):
    """Bit for bit, but for the means, whose sums are taken in another order."""
    got, expected = got.to_dict(), expected.to_dict()
    assert list(got) == list(expected)
    for name, column in expected.items():
        if name.startswith(("asd", "assd")):
            np.testing.assert_allclose(got[name], column, rtol=1e-12, err_msg=name)
        else:
            np.testing.assert_array_equal(got[name], column, err_msg=name)


def check(cuda, pred, ref, spacing=SPACING, function=medvox.compare, **options):
    options = {**SCORES, **options} if function is medvox.compare else options
    got = function(cuda.put(pred), cuda.put(ref), spacing, **options)
    assert_same(got, function(pred, ref, spacing, **options))
    return got


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("layout", ["c", "fortran", "rolled"])
def test_a_good_prediction_with_a_far_stray(cuda, convention, layout):
    pred, ref = organs(1), organs(2)
    pred[-1, -1, -1] = pred[0, 0, 0] = 3
    check(cuda, LAYOUTS[layout](pred), LAYOUTS[layout](ref), convention=convention)


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("metric", ["euclidean", "taxicab", "chessboard"])
def test_a_failed_prediction(cuda, convention, metric):
    check(cuda, np.flip(organs(1, count=2)), organs(2, count=2), convention=convention, metric=metric, percentiles=[80])


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("shape", [(16, 24, 32), (64, 128)])
def test_masks_that_fill_whole_bricks(cuda, convention, shape):
    full = np.ones(shape, np.uint8)
    for ref in (full, np.pad(full[..., 8:-8], [(0, 0)] * (len(shape) - 1) + [(8, 8)])):
        check(cuda, full, ref, SPACING[-len(shape) :], convention=convention)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "int32", "float32", "int64", "float64"])
def test_wide_loads_of_each_size(cuda, dtype):
    pred, ref = (organs(seed, (10, 20, 48)).astype(dtype) for seed in (1, 2))
    check(cuda, pred, ref)
    check(cuda, pred[..., 1:], ref[..., :-1])


@pytest.mark.parametrize("surface", ["edges", "elements", "solid"])
@pytest.mark.parametrize(
    "options",
    [
        {"labels": [5, 0, 99, 2], "ignore": 1},
        {"labels": []},
        {"ignore": 0},
        {"regions": {"all": [1, 2, 3], "core": [2, 3], "absent": [77]}, "ignore": 3},
    ],
    ids=["labels", "no-labels", "ignore", "regions"],
)
def test_chosen_rows(cuda, surface, options):
    pred, ref = organs(1, (13, 21, 30)), np.asfortranarray(organs(2, (13, 21, 30)))
    check(cuda, pred, ref, surface=surface, **options)
    check(cuda, pred, ref, function=medvox.surface_points, surface=surface, **options)


@pytest.mark.parametrize("options", [{}, {"ignore": 1}, {"regions": {"both": [0, 2]}}])
def test_a_batch_of_overlapping_channels(cuda, options):
    pred, ref = (
        np.array([[organs(seed + item + c, (9, 20, 30), c + 1) for c in range(3)] for item in range(2)], np.float32)
        for seed in (1, 20)
    )
    pred[pred == 0] = -0.0
    check(cuda, pred, ref, [SPACING, (1, 2, 3)], channels=True, batch=True, **options)


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_items_keep_their_own_labels_spacings_and_tolerances(cuda, convention):
    pred, ref = (
        np.array([organs(seed + item, (12, 20, 30), 3).astype(np.int32) * (item % 3) for item in range(4)])
        for seed in (1, 20)
    )
    spacings = [SPACING, (1, 1, 1), (5, 0.7, 0.7), (0.4, 3, 1)]
    options = {"convention": convention, "batch": True}
    check(cuda, pred, ref, spacings, tolerance={1: 0.5, 4: 3.0, -7: 1.0}, **options)
    check(cuda, pred, ref, spacings, labels=[6, 2, 1], tolerance=[4.0, 1.0, 2.0], **options)
    check(cuda, pred, ref, spacings, function=medvox.surface_points, **options)


def ball(shape, centre, radius):
    squares = sum((index - at) ** 2 for index, at in zip(np.indices(shape, sparse=True), centre, strict=True))
    return (squares < radius**2).astype(np.uint8)


@pytest.mark.parametrize("metric", ["euclidean", "taxicab", "chessboard"])
@pytest.mark.parametrize("spacing", [(0.7, 0.7, 0.7), (2.1, 0.7, 0.7), (1, 1, 1), (1e-25, 1, 1e25)])
def test_many_targets_at_nearly_one_distance(cuda, metric, spacing):
    """They tie on paper, and differ in the last bits, which float32 cannot tell apart."""
    shape = (44, 44, 44)
    shell, octahedron = ball(shape, (22, 22, 22), 21), abs(np.indices(shape) - 22).sum(0) < 21
    for ref in (shell, octahedron.astype(np.uint8)):
        check(cuda, ball(shape, (22, 22, 22), 3), ref, spacing, function=medvox.surface_points, metric=metric)


@pytest.mark.parametrize("convention", ["medpy", "deepmind"])
def test_thousands_of_distinct_distances(cuda, convention):
    pred, ref = ball((30, 30, 150), (15, 15, 15), 14), ball((30, 30, 150), (9, 20, 140), 5)
    assert len(np.unique(medvox.surface_points(pred, ref, SPACING, convention=convention)["distance"])) > 1000
    check(cuda, pred, ref, convention=convention)


@pytest.mark.parametrize("width", [1, 7, 8, 9, 31, 32, 33, 41])
@pytest.mark.parametrize("dtypes", [("uint8", "int64"), ("int16", "float32"), ("float64", "bool")], ids="-".join)
def test_each_width_with_maps_of_two_types(cuda, width, dtypes):
    rng = np.random.default_rng(width)
    pred, ref = (rng.integers(0, 3, (9, 10, width)).astype(dtype) for dtype in dtypes)
    check(cuda, pred, ref, ignore=2)
    check(cuda, ref[::-1, :, ::-1], pred[::-1], labels=[0, 1], convention="deepmind")


def test_extreme_ids_and_spacing(cuda):
    ids = np.array([0, -1, 2**63 - 1, -(2**63), 70000, 2**32, 1])
    for spacing in (1e-30, 1e30, (1e-3, 1, 1e3)):
        check(cuda, ids[organs(1, (9, 30, 40))], ids[organs(2, (9, 30, 40))], spacing, convention="deepmind")


def test_an_axis_above_65535(cuda):
    pred, ref = np.zeros((2, 2, 70001), np.uint8)
    pred[0, 5:9] = pred[1, -1] = ref[1, 66000:66020] = 1
    assert check(cuda, pred, ref, 1)["hd"][0] == np.hypot(1, 65995)


@pytest.mark.parametrize("side", [0, 1])
def test_a_fractional_label_is_refused(cuda, side):
    maps = [organs(seed, (9, 20, 30)).astype(np.float32) for seed in (1, 2)]
    maps[side][8, 19, 29] = 1.5
    with pytest.raises(medvox.Error, match=rf"{('pred', 'ref')[side]}.*1\.5"):
        medvox.compare(*map(cuda.put, maps), 1, labels=[1])


def test_results_repeat_bit_for_bit(cuda):
    maps = cuda.put(np.flip(organs(1, count=3))), cuda.put(organs(2, count=3))
    first, second = (medvox.compare(*maps, SPACING, convention="deepmind") for _ in range(2))
    assert first == second


def test_100_000_labels(cuda):
    if is_standin() and (StandIn()["race"] or StandIn()["asan"]):
        pytest.skip("it takes minutes under a memory or race check")
    ref = (np.arange(100_000, dtype=np.int32) * 7 + 1).reshape(40, 50, 50)
    medvox.release_memory()
    assert len(check(cuda, np.roll(ref, 3, 2), ref, percentiles=[95])) == 100_000
    assert medvox.device_bytes() < 2000 * 100_000


def cost(standin, cuda, pred, ref, **options):
    maps = cuda.put(pred), cuda.put(ref)
    medvox.compare(*maps, SPACING, **options)
    with standin.counting() as counted:
        medvox.compare(*maps, SPACING, **options)
    return counted


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_launches_and_waits_do_not_grow_with_the_labels_or_the_batch(standin, cuda, convention):
    cells = np.arange(512, dtype=np.int16).reshape(8, 8, 8).repeat(2, 0).repeat(2, 1).repeat(2, 2)
    for labels in (cells // 256, cells, np.stack([cells // 64] * 5)):
        counted = cost(standin, cuda, labels, np.roll(labels, 1, -3), convention=convention, batch=labels.ndim == 4)
        assert (counted.launches, counted.synchronisations, counted.allocations) == (11, 2, 0)


@pytest.mark.parametrize("convention", ["monai", "deepmind"])
def test_noise_is_read_again(standin, cuda, convention):
    pred, ref = np.random.default_rng(0).integers(0, 250, (2, 16, 16, 32), np.uint8)
    counted = cost(standin, cuda, pred, ref, convention=convention)
    readings = counted.synchronisations - 1
    assert readings in (2, 3)
    assert counted.launches == 8 + 3 * readings
    check(cuda, pred, ref, convention=convention)


def test_scratch_does_not_grow_with_the_gap(cuda):
    def scratch(gap):
        pred, ref = np.zeros((2, 2000, 16, 16), np.uint8)
        pred[:8, 4:12, 4:12] = ref[gap : gap + 8, 4:12, 4:12] = 1
        medvox.release_memory()
        assert check(cuda, pred, ref, 1)["hd"][0] == gap
        return medvox.device_bytes()

    assert scratch(1984) == scratch(16)


def test_a_batch_beyond_the_cap_is_taken_in_parts(cuda, monkeypatch):
    hosts = [np.stack([organs(seed + item, (16, 40, 48)) for item in range(7)]) for seed in (1, 20)]
    spacings = [(1 + item, 1, 0.7) for item in range(7)]
    monkeypatch.setitem(OPERATIONS, "batch", lambda maps, **kw: medvox.compare(*maps, spacings, batch=True, **kw))
    maps, free = [cuda.put(host) for host in hosts], Context()
    expected = free.run("batch", maps)
    assert_same(expected, medvox.compare(*hosts, spacings, batch=True))
    with pytest.raises(medvox.OutOfMemoryError):
        Context(free.bytes() // 4).run("batch", maps)
    assert Context(free.bytes() * 7 // 8).run("batch", maps) == expected


def test_only_numbers_for_each_label_cross_the_bus(standin, cuda):
    counted = cost(standin, cuda, organs(1), organs(2))
    assert max(counted.bytes_downloaded, counted.bytes_uploaded) < 6 * 500


@pytest.mark.parametrize("on_host", [0, 1])
def test_a_host_map_is_staged_once_and_released(standin, cuda, on_host):
    hosts = [np.stack([organs(seed + item, (9, 20, 30)) for item in range(3)]) for seed in (1, 5)]
    maps = [labels if side == on_host else cuda.put(labels) for side, labels in enumerate(hosts)]
    medvox.release_memory()
    with standin.counting() as counted:
        got = medvox.compare(*maps, SPACING, batch=True)
        medvox.release_memory()
    assert_same(got, medvox.compare(*hosts, SPACING, batch=True))
    assert hosts[0].nbytes <= counted.bytes_uploaded < 2 * hosts[0].nbytes
    assert counted.live_bytes == counted.live_events == 0
