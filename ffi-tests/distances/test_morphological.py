"""The morphological Hausdorff distance, against literal repeated dilation and SciPy."""

import numpy as np
import pytest

import medvox
from layouts import LAYOUTS
from transform_oracle import LABEL_TYPES, distances, morphological, random_labels, random_shape


def check(backend, a, b, label, percent, expected, **options):
    row, steps = expected
    a, b = backend.put(a), backend.put(b)
    np.testing.assert_equal(list(medvox.morphological_table(a, b, label, percent, **options)), [row])
    result = backend.get(medvox.morphological_map(a, b, label, **options))
    np.testing.assert_array_equal(result, steps.astype(np.int32), strict=True)


@pytest.mark.parametrize("block", range(3))
def test_seeded_cases_match_repeated_dilation(backend, block):
    for seed in range(50 * block, 50 * block + 50):
        rng = np.random.default_rng(seed)
        shape = random_shape(rng)
        a, b = (
            LAYOUTS[rng.choice(list(LAYOUTS))](random_labels(rng, shape).astype(rng.choice(LABEL_TYPES))) for _ in "ab"
        )
        label, percent = rng.choice([None, 0, 1, 1, 2]), rng.choice([1e-12, 0.07, 0.5, 0.95, 1])
        masks = (a != 0, b != 0) if label is None else (a == label, b == label)
        check(backend, a, b, label, percent, morphological(*masks, percent))


def test_it_counts_city_blocks(backend):
    a, b = np.zeros((2, 6, 6, 6), np.uint8)
    a[1, 1, 1] = b[3, 4, 5] = 1
    result = medvox.morphological_hausdorff(backend.put(a), backend.put(b))
    assert type(result) is float
    assert result == 2 + 3 + 4


@pytest.mark.parametrize(("percent", "expected"), [(1e-300, 1), (0.07, 7), (0.071, 8), (0.29, 29), (1, 100)])
def test_percent_is_a_share_of_the_uncovered_voxels(backend, percent, expected):
    a, b = np.ones((1, 150), bool), np.arange(150)[None] < 50
    assert medvox.morphological_hausdorff(backend.put(a), backend.put(b), 1, percent) == expected


def test_equal_and_empty_masks(backend):
    some, none = np.eye(4, dtype=bool), np.zeros((4, 4), bool)
    for a, b, distance in [(some, some, 0), (some, none, np.inf), (none, some, np.inf), (none, none, np.nan)]:
        np.testing.assert_equal(medvox.morphological_hausdorff(backend.put(a), backend.put(b)), distance)
        check(backend, a, b, 1, 1.0, morphological(a, b, 1.0))
    check(backend, none[:0], none[:0], 1, 1.0, morphological(none[:0], none[:0], 1.0))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_float_map(backend, layout):
    a, b = np.random.default_rng(0).random((2, 4, 5, 40)) < 0.02
    for other, expected in [(b, morphological(a, b, 1)[1]), (b & False, np.where(a, np.inf, 0))]:
        out = backend.put(LAYOUTS[layout](np.full(a.shape, 9, np.float32)))
        medvox.morphological_table(backend.put(a), backend.put(other), out=out)
        np.testing.assert_array_equal(backend.get(out), expected)


@pytest.mark.parametrize("shape", [(2, 65_531), (2, 65_532), (2, 65_533), (2, 65_534), (70_000, 2), (2, 66_000, 2)])
def test_distances_around_sixteen_bits(backend, shape):
    def reach(source, target):
        return np.where(source, distances(target, 1, "taxicab"), 0).astype(int)

    a, b = np.zeros((2, *shape), bool)
    a.flat[::29_989] = a.flat[-1] = b.flat[0] = True
    check(backend, a, b, 1, 0.9, morphological(a, b, 0.9, reach))


def scipy_reach(source, target):
    ndimage = pytest.importorskip("scipy.ndimage")
    return np.where(source, ndimage.distance_transform_cdt(~target, "taxicab"), 0)


@pytest.mark.parametrize("threads", [1, 5])
@pytest.mark.parametrize("shape", [(70, 80, 90), (600, 700)])
def test_matches_scipy_with_any_number_of_threads(backend, threads, shape):
    a, b = np.random.default_rng(1).random((2, *shape)) < 0.001
    check(backend, a, b, 1, 0.95, morphological(a, b, 0.95, scipy_reach), threads=threads)


@pytest.mark.parametrize("pair", ["ct/abdomen_", "brain/", "brain/failed_"])
def test_real_pairs_match_scipy(backend, scan, pair):
    if backend.name == "cuda" and pair != "ct/abdomen_":
        pytest.skip("the stand-in driver is too slow for a whole brain")
    a, b = scan(f"{pair}pred")[0], scan(f"{pair}ref")[0]
    label = int(np.bincount(b[(a == b) & (b > 0)], minlength=2)[1:].argmax()) + 1
    check(backend, a, b, label, 0.95, morphological(a == label, b == label, 0.95, scipy_reach))


def test_a_value_that_is_no_label_names_its_map(backend):
    a, b = np.ones((2, 3, 4))
    b[2, 3] = 1.5
    with pytest.raises(medvox.ArgumentError, match=r"b holds 1\.5"):
        medvox.morphological_hausdorff(backend.put(a), backend.put(b))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"percent": 0}, "percent is 0"),
        ({"percent": -0.5}, "percent is -0.5"),
        ({"percent": 95}, "percent is 95"),
        ({"percent": np.nan}, "percent is NaN"),
        ({"label": "1"}, "label is '1'"),
        ({"a": np.ones(3)}, "must be 2D or 3D"),
        ({"b": np.ones((3, 2))}, "b has shape"),
        ({"out": np.empty((2, 3))}, "is float64, but must be int32 or float32"),
        ({"out": np.empty((2, 2), np.int32)}, r"has shape \[2, 2\]"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(medvox.ArgumentError, match=message):
        medvox.morphological_table(**{"a": np.ones((2, 3)), "b": np.ones((2, 3)), **options})


def test_host_arrays_are_staged(cuda):
    a, b = np.random.default_rng(2).random((2, 4, 5, 6)) < 0.1
    expected = morphological(a, b, 1)[1]
    np.testing.assert_array_equal(medvox.morphological_map(a, b, device="cuda"), expected)
    np.testing.assert_array_equal(medvox.morphological_map(a, cuda.put(b)), expected)


@pytest.mark.parametrize("gap", [5, 200])
def test_launches_do_not_grow_with_the_distance(cuda, standin, gap):
    a, b = np.zeros((2, 2, 2, 256), bool)
    a[..., 0] = b[..., gap] = True
    a, b = cuda.put(a), cuda.put(b)
    with standin.counting() as rise:
        assert medvox.morphological_hausdorff(a, b) == gap
    assert rise.launches == 5
    assert rise.synchronisations <= 2
