"""label_stats against brute force, on both back ends."""

import numpy as np
import pytest

import medvox
from layouts import LAYOUTS
from stats_oracle import assert_rows, assert_same, blobs, intensities, label_rows

INTEGERS = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64"]
FLOATS = ["float16", "float32", "float64"]


def check(backend, image, labels, **options):
    table = medvox.label_stats(backend.put(image), backend.put(labels), **options)
    assert_rows(table, label_rows(image, labels, **options))
    return table


def mixed_sizes(rng):
    """A label that all threads share, some that one thread takes, and some of a few voxels."""
    labels = np.zeros((33, 100, 131), np.uint8)
    labels[5:20, 10:70, 20:100] = blobs(rng, (15, 60, 80), [1, 2, 3], 9)
    labels[0, 0, :3], labels[-1, -1, -1], labels[30, 50:60, 50:60] = 9, 10, 11
    return labels


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_every_image_type(backend, dtype):
    rng = np.random.default_rng(0)
    labels = mixed_sizes(rng)
    check(backend, intensities(rng, labels.shape, dtype), labels, spacing=(2, 0.5, 0.7))


@pytest.mark.parametrize("dtype", ["bool", *INTEGERS, *FLOATS])
def test_every_label_type(backend, dtype):
    rng = np.random.default_rng(1)
    ids = [0, 1, 100] if dtype[0] in "ub" else [-7, 0, 1, 100]
    check(backend, intensities(rng, (2, 6, 9, 70), "int16"), blobs(rng, (6, 9, 70), ids).astype(dtype))


@pytest.mark.parametrize("image_layout", LAYOUTS)
@pytest.mark.parametrize("label_layout", LAYOUTS)
def test_any_strides(backend, image_layout, label_layout):
    rng = np.random.default_rng(2)
    for shape in [(7, 11, 69), (13, 70)]:
        image, labels = intensities(rng, (2, *shape), "float32"), blobs(rng, shape, [0, 4, 5]).astype(np.int16)
        check(backend, LAYOUTS[image_layout](image), LAYOUTS[label_layout](labels))


@pytest.mark.parametrize("width", [1, 2, 63, 64, 65, 66, 128, 129, 959, 960, 961, 1025, 70_000])
def test_any_row_length(backend, width):
    rng = np.random.default_rng(width)
    for size in (1, 40):
        check(backend, intensities(rng, (2, width), "int16"), blobs(rng, (2, width), [0, 1, 2], size).astype(np.uint8))


@pytest.mark.parametrize("width", [1, 3, 32, 64, 100, 960])
@pytest.mark.parametrize("step", [1, -1])
def test_slices_of_many_short_rows(backend, width, step):
    rng, shape = np.random.default_rng(width), (2, 9000 // width, width)
    for size in (1, 40):
        labels = blobs(rng, shape, [0, 1, 2], size).astype(np.uint8)
        check(backend, intensities(rng, shape, "int16")[:, ::step], labels[:, ::step])


def test_a_label_that_one_thread_takes_alone_and_many_share():
    rng, labels = np.random.default_rng(0), np.zeros((128, 200, 200), np.uint8)
    labels[20:50, 50:150, 50:150] = 1
    image = intensities(rng, labels.shape, "int16")
    alone = medvox.label_stats(image, labels, threads=1)
    assert_rows(alone, label_rows(image, labels))
    assert medvox.label_stats(image, labels, threads=4) == alone


def scattered(values, rng, shape, share):
    image = rng.normal(0, 1, shape)
    chosen = rng.random(shape) < share
    image[chosen] = rng.choice(values, chosen.sum())
    return image


HARD = {
    "constant": lambda rng, shape: np.full(shape, 0.1),
    "mostly zero": lambda rng, shape: scattered([0.0, -0.0], rng, shape, 0.9),
    "whole numbers": lambda rng, shape: rng.normal(-1000, 2, shape).round(),
    "far from zero": lambda rng, shape: rng.normal(1e6, 1, shape),
    "nearly constant": lambda rng, shape: scattered([1000.0 + 2.0**-14], rng, shape, 1e-4).clip(1000.0) + 2.0**-6,
    "an outlier": lambda rng, shape: scattered([1e30], rng, shape, 1e-5),
    "every magnitude": lambda rng, shape: rng.normal(0, 1, shape) * 10.0 ** rng.integers(-35, 35, shape),
    "nan": lambda rng, shape: scattered([np.nan, -np.nan], rng, shape, 0.3),
    "only nan": lambda rng, shape: np.full(shape, np.nan),
    "plus infinity": lambda rng, shape: scattered([np.inf], rng, shape, 0.05),
    "both infinities": lambda rng, shape: scattered([np.inf, -np.inf, np.nan], rng, shape, 0.6),
    "only infinity": lambda rng, shape: np.full(shape, -np.inf),
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("kind", HARD)
def test_hard_values(backend, kind, dtype):
    rng = np.random.default_rng(3)
    labels = mixed_sizes(rng)
    check(backend, HARD[kind](rng, labels.shape).astype(dtype), labels, percentiles=(0, 0.5, 33.3, 99.5, 100))


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_the_extremes_of_each_type(backend, dtype):
    rng = np.random.default_rng(4)
    labels = mixed_sizes(rng)
    limits = np.finfo(dtype) if dtype in FLOATS else np.iinfo(dtype)
    values = np.array([limits.min, limits.max, 0, limits.smallest_subnormal if dtype in FLOATS else 1], dtype)
    check(backend, rng.choice(values, labels.shape), labels)


def test_minus_zero_is_zero(backend):
    table = check(backend, np.full((2, 2), -0.0), np.array([[0.0, -0.0], [-0.0, 0.0]]))
    assert not any(np.signbit(table[name][0]) for name in table.columns)


@pytest.mark.parametrize("dtype", ["int16", "uint16", "int32", "uint64"])
@pytest.mark.parametrize("span", [8191, 8192, 40_000])
def test_integers_that_span_more_or_less_than_a_gpu_has_bins(backend, dtype, span):
    rng = np.random.default_rng(span)
    labels, low = mixed_sizes(rng), -20_001 if dtype[0] == "i" else 12_345
    image = rng.choice([low, low + span, *rng.integers(low, low + span, 200)], labels.shape).astype(dtype)
    check(backend, image, labels, percentiles=range(0, 101, 10))


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float64"])
def test_labels_on_both_sides_of_the_size_that_a_warp_sorts(backend, dtype):
    rng, sizes = np.random.default_rng(7), [1, 2, 3, 31, 32, 33, 255, 256, 257, 511, 512, 513, 1]
    labels = np.repeat(np.arange(len(sizes)), sizes)
    image = intensities(rng, (2, labels.size), dtype)
    if dtype != "uint8":
        image[rng.random(image.shape) < 0.1] = np.nan
        image[1, ::50], image[1, ::70] = np.inf, -np.inf
    for order in (labels, rng.permutation(labels)):
        check(backend, image[:, None], order[None])


@pytest.mark.parametrize("dtype", ["int16", "int64", "float32"])
@pytest.mark.parametrize("run", [1, 5, 70])
def test_more_labels_side_by_side_than_a_block_has_cells(backend, dtype, run):
    rng = np.random.default_rng(run)
    labels = rng.choice(np.arange(-300, 300) * 8, 1200).repeat(run).reshape(4, 6, -1).astype(dtype)
    check(backend, intensities(rng, labels.shape, "int16"), labels, ignore=int(labels[2, 3, 4]))


@pytest.mark.parametrize("width", [9, 16, 24])
def test_channels_at_any_address(backend, width):
    rng = np.random.default_rng(width)
    image, labels = intensities(rng, (3, 5, width), "uint8"), blobs(rng, (5, width), [0, 1, 255], 2)
    check(backend, image, labels.astype(np.uint8))


@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_many_percentiles_and_none(backend, dtype):
    rng = np.random.default_rng(5)
    labels = mixed_sizes(rng)
    image = intensities(rng, labels.shape, dtype)
    check(backend, image, labels, percentiles=range(0, 101, 2))
    assert not [name for name in check(backend, image, labels, percentiles=()).columns if name.startswith("p")]


def test_wide_ids_keep_their_values(backend):
    labels = np.array([[3, 40000, 65539], [-(2**63), 2**63 - 1, -1]])
    table = check(backend, np.arange(6.0).reshape(2, 3), labels)
    assert table["label"].tolist() == [-(2**63), -1, 3, 40000, 65539, 2**63 - 1]


def test_ignore_leaves_out_a_row_and_may_be_zero(backend):
    image, labels = np.arange(6, dtype=np.int16).reshape(2, 3), np.array([[0, 1, 2], [0, 1, 2]])
    assert check(backend, image, labels, ignore=0)["label"].tolist() == [1, 2]
    assert check(backend, image, labels, ignore=5)["label"].tolist() == [0, 1, 2]
    assert len(check(backend, image, labels * 0, ignore=0)) == 0


def test_nan_is_left_out_or_propagated(backend):
    image, labels = backend.put(np.array([[1, np.nan, 3, 5]])), backend.put(np.array([[1, 1, 1, 2]]))
    assert_rows(
        medvox.label_stats(image, labels),
        [{"count": 3, "nan_count": 1, "mean": 2}, {"count": 1, "nan_count": 0, "mean": 5}],
    )
    spoilt = medvox.label_stats(image, labels, nan="propagate")
    assert spoilt["nan_count"].tolist() == [1, 0]
    for name in ("min", "max", "mean", "stdev", "median", "p10"):
        assert np.isnan(spoilt[name]).tolist() == [True, False]


def test_an_empty_array_has_no_rows(backend):
    table = medvox.label_stats(backend.put(np.zeros((3, 0, 4))), backend.put(np.zeros((3, 0, 4), np.uint8)))
    assert len(table) == 0 and "p99.5" in table


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
def test_threads_do_not_change_a_bit(dtype):
    rng = np.random.default_rng(6)
    labels = np.tile(mixed_sizes(rng), (2, 2, 1))
    image = intensities(rng, labels.shape, dtype)
    alone = medvox.label_stats(image, labels, threads=1)
    for threads in (2, 7):
        assert_same(medvox.label_stats(image, labels, threads=threads), alone)
    assert_same(medvox.label_stats(np.asfortranarray(image), np.asfortranarray(labels)), alone)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_layout_does_not_change_a_bit(backend, dtype):
    rng = np.random.default_rng(6)
    labels = mixed_sizes(rng)
    inputs = intensities(rng, labels.shape, dtype), labels
    by_rows, by_columns = (
        medvox.label_stats(*(backend.put(LAYOUTS[name](a)) for a in inputs)) for name in ("c", "fortran")
    )
    assert_same(by_rows, by_columns)


def test_runs_far_apart():
    labels = np.zeros((40, 512, 512), np.uint8)
    labels[0, 0, 0] = labels[-1, -1, -2:] = 1
    table = medvox.label_stats(np.broadcast_to(np.arange(512, dtype=np.int16), labels.shape), labels)
    assert [table[name][1] for name in ("count", "min", "median", "max")] == [3, 0, 510, 511]


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"labels": np.full((2, 3), 0.5)}, "label", "labels holds 0.5"),
        ({"labels": np.full((2, 3), np.nan)}, "label", "labels holds NaN"),
        ({"labels": np.full((2, 3), 2**63, np.uint64)}, "label", "labels holds 922337203685477"),
        ({"labels": np.zeros((3, 2))}, "shape", r"labels has shape \[3, 2\]"),
        ({"labels": np.zeros(6)}, "shape", "labels has shape"),
        ({"image": np.zeros((1, 1, 2, 3))}, "shape", "image has shape"),
        ({"image": np.zeros((0, 2, 3))}, "shape", "channels"),
        ({"spacing": (1, 0)}, "spacing", r"spacing\[1\] is 0"),
        ({"percentiles": (50, 101)}, "argument", r"percentiles\[1\] is 101"),
        ({"ignore": 0.5}, "argument", "ignore is 0.5"),
        ({"nan": "raise"}, "argument", "nan is 'raise'"),
    ],
)
def test_bad_input_is_named(backend, change, status, words):
    arguments = {"image": np.zeros((2, 3)), "labels": np.zeros((2, 3))} | change
    with pytest.raises(medvox.ArgumentError, match=words) as caught:
        medvox.label_stats(backend.put(arguments.pop("image")), backend.put(arguments.pop("labels")), **arguments)
    assert caught.value.status == status


def test_a_size_past_the_limit_is_refused_at_once():
    huge = np.broadcast_to(np.uint8(0), (2**14,) * 3)
    with pytest.raises(medvox.ArgumentError, match="too large") as caught:
        medvox.label_stats(huge, huge)
    assert caught.value.status == "overflow"
