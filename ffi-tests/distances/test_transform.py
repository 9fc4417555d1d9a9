"""The exact distance transform, against brute force and SciPy."""

import numpy as np
import pytest

import gpu_operations
import medvox
from layouts import LAYOUTS
from transform_oracle import LABEL_TYPES, NORMS, distances, random_labels, random_shape

STEPS = [1, 1, 0.1, 0.7, 3, 0.001, 1000]


def transform(backend, labels, *arguments, **options):
    return backend.get(medvox.distance_transform(backend.put(labels), *arguments, **options))


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-14 if actual.dtype == np.float64 else 6e-8, atol=0)


@pytest.mark.parametrize("metric", NORMS)
def test_seeded_cases_match_brute_force(backend, metric):
    for seed in range(120):
        rng = np.random.default_rng(seed)
        labels = random_labels(rng, random_shape(rng)).astype(rng.choice(LABEL_TYPES))
        labels = LAYOUTS[rng.choice(list(LAYOUTS))](labels)
        spacing = rng.choice(STEPS, labels.ndim)
        label, to_mask = rng.choice([None, None, 0, 1, 2]), bool(rng.integers(2))
        dtype = rng.choice(["float32", "float64"])
        mask = labels != 0 if label is None else labels == label
        result = transform(backend, labels, spacing, label=label, metric=metric, to_mask=to_mask, dtype=dtype)
        assert result.dtype == dtype
        assert_close(result, distances(mask == to_mask, spacing, metric))


@pytest.mark.parametrize("metric", NORMS)
@pytest.mark.parametrize("spacing", [(1e30, 1, 1e-30), (1e-30, 1e30, 1), (1, 1e-8, 1e8), (1e8, 1e8, 1)])
def test_steps_that_swamp_each_other(backend, metric, spacing):
    sites = np.random.default_rng(1).random((11, 12, 13)) < 0.01
    assert_close(transform(backend, sites, spacing, metric=metric, to_mask=True), distances(sites, spacing, metric))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_out_may_lie_differently_from_the_labels(backend, layout, dtype):
    labels = np.random.default_rng(2).random((6, 7, 35)) < 0.97
    out = backend.put(LAYOUTS[layout](np.full(labels.shape, -1, dtype)))
    assert medvox.distance_transform(backend.put(labels), (3, 1, 0.5), out=out) is out
    assert_close(backend.get(out), distances(~labels, (3, 1, 0.5), "euclidean"))


@pytest.mark.parametrize("metric", NORMS)
def test_nothing_to_reach_is_infinite(backend, metric):
    ones = np.ones((3, 4, 5), np.uint8)
    assert np.isposinf(transform(backend, ones, metric=metric)).all()
    assert np.isposinf(transform(backend, ones, metric=metric, label=2, to_mask=True)).all()
    assert not transform(backend, ones, metric=metric, to_mask=True).any()


@pytest.mark.parametrize("shape", [(0, 4), (3, 0, 2), (1, 1), (1, 1, 1)])
def test_tiny_shapes(backend, shape):
    np.testing.assert_array_equal(transform(backend, np.zeros(shape, bool)), np.zeros(shape), strict=True)


@pytest.mark.parametrize("shape", [(70_000, 2), (2, 70_000), (2, 66_000, 2)])
@pytest.mark.parametrize("metric", NORMS)
def test_long_axes(backend, shape, metric):
    sites = np.zeros(shape, bool)
    sites.flat[[1, 700]] = True
    spacing = (0.3, 0.7, 1.1)[: len(shape)]
    assert_close(transform(backend, sites, spacing, metric=metric, to_mask=True), distances(sites, spacing, metric))


@pytest.mark.parametrize(
    ("dtype", "values", "label", "inside"),
    [
        ("uint8", [1, 255], 257, [0, 0]),
        ("uint8", [1, 255], -1, [0, 0]),
        ("int8", [1, -1], -1, [0, 1]),
        ("int64", [2**62, 2**62 + 1], 2**62 + 1, [0, 1]),
        ("float16", [2048, 2050], 2049, [0, 0]),
        ("float32", [-0.0, 3], None, [0, 1]),
        ("float64", [-0.0, 0.0], 0, [1, 1]),
        ("float32", [-3, 3], -3, [1, 0]),
    ],
)
def test_a_label_matches_by_value(backend, dtype, values, label, inside):
    result = transform(backend, np.array([values], dtype), label=label)
    np.testing.assert_array_equal(result[0] > 0, np.array(inside, bool))


@pytest.mark.parametrize(("dtype", "value"), [("float32", 0.5), ("float64", np.nan), ("uint64", 2**63)])
def test_values_that_are_no_labels_are_refused(backend, dtype, value):
    labels = np.zeros((3, 200), dtype)
    labels[2, 100] = value
    with pytest.raises(medvox.ArgumentError, match="labels holds"):
        transform(backend, labels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": np.ones(4)}, "must be 2D or 3D"),
        ({"spacing": (1, 0)}, r"spacing\[1\] is 0"),
        ({"spacing": (1, 1, 1)}, "spacing is"),
        ({"metric": "cosine"}, "metric is 'cosine'"),
        ({"label": 1.5}, "label is 1.5"),
        ({"dtype": "int32"}, "dtype is 'int32'"),
        ({"out": np.empty((2, 3), np.int32)}, "out is int32"),
        ({"out": np.empty((3, 2))}, "out has shape"),
        ({"out": np.empty((2, 3)), "dtype": np.float32}, "out is float64, but dtype is float32"),
        ({"labels": np.broadcast_to(True, (1, 2**31)), "out": np.empty((2, 3))}, "must add up to less than"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(medvox.ArgumentError, match=message):
        medvox.distance_transform(**{"labels": np.ones((2, 3)), **options})


@pytest.mark.parametrize("shape", [(40, 50, 60), (300, 700)])
def test_matches_scipy_with_any_number_of_threads(shape):
    ndimage = pytest.importorskip("scipy.ndimage")
    mask, spacing = np.random.default_rng(3).random(shape) < 0.999, (2.5, 0.7, 0.8)[: len(shape)]
    result = medvox.distance_transform(mask, spacing, threads=1)
    assert_close(result, ndimage.distance_transform_edt(mask, spacing))
    np.testing.assert_array_equal(medvox.distance_transform(mask, spacing, threads=5), result)
    for metric in ("taxicab", "chessboard"):
        expected = ndimage.distance_transform_cdt(mask, metric)
        np.testing.assert_array_equal(medvox.distance_transform(mask, metric=metric), expected)


@pytest.mark.parametrize("to_mask", [False, True])
def test_a_real_scan_matches_scipy(backend, scan, to_mask):
    ndimage = pytest.importorskip("scipy.ndimage")
    labels, spacing = scan("ct/abdomen_ref")
    expected = ndimage.distance_transform_edt((labels != 0) != to_mask, spacing)
    assert_close(transform(backend, labels, spacing, to_mask=to_mask), expected)


def test_host_arrays_are_staged(cuda):
    labels = LAYOUTS["stepped"](np.random.default_rng(4).random((5, 6, 7)) < 0.9)
    assert_close(medvox.distance_transform(labels, device="cuda"), distances(~labels, 1, "euclidean"))


@pytest.mark.unsanitised
def test_integer_labels_on_the_device_only_enqueue(cuda, standin):
    labels, out = cuda.put(np.tri(40, dtype=np.uint8).reshape(4, 10, 40)), cuda.put(np.empty((4, 10, 40)))
    medvox.distance_transform(labels, out=out)
    with standin.counting() as rise:
        medvox.distance_transform(labels, out=out)
    assert (rise.launches, rise.synchronisations, rise.downloads) == (3, 0, 0)


def assert_bits_of_the_cpu(cuda, sites, spacing, metric, dtype="float64"):
    options = {"metric": metric, "to_mask": True, "dtype": dtype}
    expected = medvox.distance_transform(sites, spacing, **options)
    np.testing.assert_array_equal(transform(cuda, sites, spacing, **options), expected, strict=True)


def tied_sites(rng, shape):
    """Noise, a lattice, a ball, a hollow or a slanted half-space: voxels often have several nearest sites."""
    offsets = np.indices(shape).T - rng.integers(0, shape)
    kind = rng.integers(5)
    if kind == 0:
        return rng.random(shape) < rng.choice([0.001, 0.01, 0.1, 0.6])
    if kind == 1:
        return (offsets % rng.integers(2, 11, len(shape)) == 0).all(-1).T.copy()
    if kind == 2:
        return (offsets @ rng.integers(-3, 4, len(shape)) >= 0).T.copy()
    return (((offsets**2).sum(-1) < rng.integers(4, 900)) == (kind == 3)).T.copy()


# The kernels decide in whole numbers, in float32 with float64 for near ties, or in float64 alone.
SPACINGS = {
    "whole": [(1, 1, 1), (1.5, 0.75, 0.75), (3, 5, 7), (2.5, 0.625, 0.625)],
    "rounded": [(0.7, 0.7, 0.7), (2.5, 0.8123, 0.8123), (0.1, 0.2, 0.3), np.float32([0.7, 0.7, 2.1]), (1, 1, 1 + 1e-9)],
    "swamped": [(1e9, 0.7, 0.7), (0.3, 0.3, 1e-9), (1e30, 1e-30, 0.1), (3e5, 0.1, 0.1)],
}


@pytest.mark.parametrize("metric", NORMS)
@pytest.mark.parametrize("kind", SPACINGS)
def test_the_gpu_breaks_ties_as_the_cpu_does(cuda, metric, kind):
    for seed in range(40):
        rng = np.random.default_rng(seed)
        shape = tuple(rng.permutation([rng.integers(1, 20), rng.integers(20, 45), rng.integers(30, 75)]))
        spacing = rng.permutation(SPACINGS[kind][seed % len(SPACINGS[kind])])
        assert_bits_of_the_cpu(cuda, tied_sites(rng, shape), spacing, metric, rng.choice(["float32", "float64"]))


@pytest.mark.parametrize("metric", NORMS)
@pytest.mark.parametrize(
    ("shape", "spacing"),
    [((4090, 64), 1), ((300, 1024), 1), ((300, 1025), 1), ((9000, 40), 0.7), ((3, 300_000), 0.7), ((3, 90, 900), 0.3)],
)
def test_far_voxels_have_the_bits_of_the_cpu(cuda, metric, shape, spacing):
    sites = np.zeros(shape, bool)
    sites[:2] = np.random.default_rng(0).random(sites[:2].shape) < 20 / shape[-1]
    assert_bits_of_the_cpu(cuda, sites, spacing, metric)


@pytest.mark.parametrize("step", [np.float32(0.7), 1 + 2**-24, 1 + 2**-24 + 2**-50, 0.8123, 1e-30, 3e-10, 3e8, 1e30])
def test_float32_roots_round_as_on_the_cpu(cuda, step):
    """Some of these roots lie halfway between two float32 numbers, and some squares are beyond that type's range."""
    sites = np.zeros((150, 200), bool)
    sites[0, 0] = True
    assert_bits_of_the_cpu(cuda, sites, float(step), "euclidean", "float32")


@pytest.mark.parametrize("metric", NORMS)
@pytest.mark.parametrize("spacing", [(3, 3, 3), (0.8123, 0.8123, 2.5)])
def test_a_real_scan_has_the_bits_of_the_cpu(cuda, scan, metric, spacing):
    labels = scan("ct/abdomen_ref")[0]
    for sites in labels != 0, labels == 0:
        assert_bits_of_the_cpu(cuda, sites, spacing, metric)


def test_device_scratch_is_about_a_float32_for_each_voxel(cuda):
    labels = cuda.put(np.random.default_rng(5).random((64, 60, 70)) < 0.9)
    out = cuda.put(np.empty(labels.shape))
    medvox.release_memory()
    before = medvox.device_bytes()
    medvox.distance_transform(labels, (2.5, 0.7, 0.7), out=out)
    assert 0 < medvox.device_bytes() - before < 5.2 * np.prod(labels.shape)


@pytest.mark.parametrize("max_bytes", [12_000, 40_000])
def test_under_a_cap_fewer_lines_are_in_progress(cuda, max_bytes):
    inputs = gpu_operations.arrays(cuda.put)
    result = gpu_operations.Context(max_bytes).run("distance_transform", inputs)
    assert_close(cuda.get(result), distances(cuda.get(inputs.ref) == 0, gpu_operations.SPACING, "euclidean"))
