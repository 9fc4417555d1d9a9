"""case_stats against brute force, on both back ends."""

import pickle

import numpy as np
import pytest

import medvox
from layouts import LAYOUTS
from stats_oracle import (
    CASE_TABLES,
    assert_rows,
    assert_same,
    blobs,
    block,
    crop_row,
    intensities,
    label_rows,
    per_axis,
)


def measure(backend, image, labels=None, *arguments, **options):
    return medvox.case_stats(backend.put(image), None if labels is None else backend.put(labels), *arguments, **options)


def random_case(shape, dtype, seed=0):
    rng = np.random.default_rng(seed)
    image = np.zeros((2, *shape), dtype)
    for channel, margin in enumerate((1, 3)):
        inside = image[(channel, *[slice(margin, -2)] * len(shape))]
        inside[...] = intensities(rng, inside.shape, dtype)
    return image, blobs(rng, shape, [-2, 0, 0, 1, 5, 9]).astype(np.int16)


@pytest.mark.parametrize(
    ("shape", "dtype", "layout"),
    [
        *(((11, 14, 70), "float32", layout) for layout in LAYOUTS),
        *(((23, 41), dtype, "c") for dtype in ("uint8", "int16", "int32", "uint64", "float16", "float64")),
        ((50, 90, 140), "int16", "fortran"),
        ((50, 90, 140), "float32", "c"),
    ],
)
def test_every_table(backend, shape, dtype, layout):
    image, labels = map(LAYOUTS[layout], random_case(shape, dtype))
    spacing, ranges = (2, 0.5, 0.7)[: len(shape)], [(-500, 500), (0, 200.1)]
    case = measure(backend, image, labels, spacing, ignore=5, histogram_bins=[100, 7], histogram_range=ranges)
    size = np.multiply(shape, spacing)
    assert_rows(case.geometry, [{"channels": 2} | per_axis(shape=shape, spacing=spacing, size=size)])
    assert_rows(case.crop, [crop_row(channel) for channel in image])
    assert_rows(case.foreground, [block(channel[(labels > 0) & (labels != 5)]) for channel in image])
    assert_rows(case.labels, label_rows(image, labels, spacing, ignore=5))
    compared_as = np.float32 if np.can_cast(dtype, np.float32) else np.float64
    for channel, bins in enumerate([100, 7]):
        edges = np.linspace(*ranges[channel], bins + 1).astype(compared_as)
        rows = case.histogram["channel"] == channel
        np.testing.assert_array_equal(
            case.histogram["count"][rows], np.histogram(image[channel].astype(compared_as), edges)[0]
        )
        np.testing.assert_array_equal(
            [case.histogram["low"][rows], case.histogram["high"][rows]], [edges[:-1], edges[1:]]
        )


@pytest.mark.parametrize("connectivity", [6, None])
def test_components_include_the_background(backend, connectivity):
    image, labels = random_case((11, 14, 30), "int16")
    case = measure(backend, image, labels, 2, ignore=9, components=True, connectivity=connectivity)
    alone = medvox.components(labels, connectivity, spacing=2, background=True, ignore=9)
    assert_rows(case.components, list(alone))
    np.testing.assert_array_equal(case.components["shape_2"], alone["stop_2"] - alone["start_2"])
    assert case.labels["components"].tolist() == [(alone["label"] == label).sum() for label in case.labels["label"]]


def test_a_histogram_closes_its_last_bin_and_drops_the_rest(backend):
    image = np.array([[-1, 0, 1, 2, 3, np.nan, np.inf, -np.inf]], np.float32)
    assert measure(backend, image, histogram_bins=2, histogram_range=(0, 2)).histogram["count"].tolist() == [1, 2]
    widened = measure(backend, image, histogram_bins=1, histogram_range=(3, 3)).histogram
    assert_rows(widened, [{"low": 2.5, "high": 3.5, "count": 1}])
    fine = measure(backend, image, histogram_bins=20_000, histogram_range=(-1, 3)).histogram
    assert np.flatnonzero(fine["count"]).tolist() == [0, 5000, 10_000, 15_000, 19_999]


@pytest.mark.parametrize("dtype", ["uint8", "int16", "int32", "float16", "float32", "float64"])
@pytest.mark.parametrize("bins", [7, 30_000])
def test_a_histogram_of_a_padded_scan(backend, dtype, bins):
    image = np.full((4, 30, 101), 0 if dtype == "uint8" else -1024, dtype)
    image[1:3, 5:25, 10:90] = intensities(np.random.default_rng(0), (2, 20, 80), dtype)
    image[3] = 200
    histogram = measure(backend, image, spatial_axes=3, histogram_bins=bins, histogram_range=(-1024, 201.3)).histogram
    edges = [*histogram["low"], histogram["high"][-1]]
    np.testing.assert_array_equal(histogram["count"], np.histogram(image.astype(np.float64), edges)[0])


@pytest.mark.parametrize("shape", [(40, 30, 1), (40, 30, 3), (3, 7, 31), (3, 2, 200)])
def test_a_crop_of_short_or_long_rows(backend, shape):
    image = -np.abs(intensities(np.random.default_rng(0), shape, "int16"))
    image[1, -2, shape[2] // 3] = image[-1, -1, shape[2] // 2] = 5
    assert_rows(measure(backend, image, spatial_axes=3).crop, [crop_row(image)])


def test_without_labels(backend):
    case = measure(backend, np.ones((2, 3, 4)), spatial_axes=2)
    assert case.crop["count"].tolist() == [12, 12]
    assert [len(case.foreground), len(case.labels), len(case.components), len(case.histogram)] == [0, 0, 0, 0]
    assert measure(backend, np.ones((2, 3, 4)), spacing=(1, 1, 2)).crop["count"].tolist() == [24]


def test_every_axis_is_cropped(backend):
    image = np.zeros((6, 6, 6), np.int16)
    image[2:4, 2:4, 2:4] = 50
    assert_rows(measure(backend, image, spatial_axes=3).crop, [{"mean": 50} | per_axis(shape=(2, 2, 2))])


def test_s3_the_first_axis_is_kept_only_on_request(backend):
    image = np.zeros((1, 5, 5, 5), np.float32)
    image[0, 2, 2, 2] = 7
    assert_rows(measure(backend, image).crop, [{"mean": 7} | per_axis(shape=(1, 1, 1))])
    assert_rows(measure(backend, image, keep_first_axis=True).crop, [{"mean": 1.4} | per_axis(shape=(5, 1, 1))])
    assert_rows(measure(backend, image[0, 2], keep_first_axis=True).crop, [{"mean": 1.4} | per_axis(shape=(5, 1))])


def test_s7_a_channel_without_a_positive_voxel(backend):
    image = np.stack([np.full((3, 3, 3), -5.0), np.ones((3, 3, 3))])
    case = measure(backend, image, np.ones((3, 3, 3), np.uint8), keep_first_axis=True)
    assert_rows(case.crop, [{"count": 0, "shape_0": 0, "mean": np.nan}, {"count": 27, "shape_0": 3, "mean": 1}])
    assert case.foreground["mean"].tolist() == [-5, 1]
    summary = medvox.Summary([case])
    assert len(summary) == 1
    assert_rows(
        summary.crop,
        [
            {"cases": 1, "empty_cases": 0, "mean": 1},
            {"cases": 0, "empty_cases": 1, "mean": np.nan},
            {"cases": 1, "empty_cases": 0, "mean": 1},
        ],
    )


def test_s8_labels_are_never_narrowed_or_truncated(backend):
    image = np.array([[1.0, 2, 3, 4]])
    case = measure(backend, image, np.array([[0, 40000, 65536, 65537]], np.float32))
    assert case.labels["label"].tolist() == [0, 40000, 65536, 65537]
    assert case.foreground["mean"].tolist() == [3]
    with pytest.raises(medvox.ArgumentError, match=r"labels holds 0\.5"):
        measure(backend, image, np.array([[0, 0.5, 1, 1]]))


def test_s9_labels_of_another_shape_are_refused(backend):
    with pytest.raises(medvox.ArgumentError, match=r"labels has shape \[6, 6, 1\].*\[6, 6, 6\]"):
        measure(backend, np.ones((6, 6, 6)), np.ones((6, 6, 1)))


def test_s12_a_long_axis(backend):
    image = np.zeros((1, 70_000), np.uint8)
    image[0, [66_000, 69_000]] = 1
    assert_rows(measure(backend, image).crop, [{"start_1": 66_000, "shape_1": 3001}])


def test_an_empty_image(backend):
    case = measure(backend, np.ones((0, 4)), np.ones((0, 4)), histogram_bins=2, components=True)
    assert [case.crop["count"].tolist(), case.histogram["count"].tolist(), len(case.labels)] == [[0], [0, 0], 0]
    assert pickle.loads(pickle.dumps(medvox.Summary([case]))).counts["empty_cases"].tolist() == [1]


def test_a_case_pickles_whole():
    image, labels = random_case((11, 14, 30), "float32")
    case = medvox.case_stats(image, labels, (1, 2, 3), components=True, histogram_bins=10)
    copy = pickle.loads(pickle.dumps(case))
    for name in CASE_TABLES:
        assert_same(getattr(copy, name), getattr(case, name))
    assert medvox.Summary([copy]).to_bytes() == medvox.Summary([case]).to_bytes()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"spatial_axes": None}, "give spatial_axes"),
        ({"spatial_axes": 4}, "spatial_axes is 4"),
        ({"components": True}, "there are no labels"),
        ({"connectivity": 6}, "connectivity is 6"),
        ({"histogram_bins": 0}, "histogram_bins has 0"),
        ({"histogram_bins": 2**40}, "histogram_bins has 1099511627776"),
        ({"histogram_bins": [1, 2, 3]}, "histogram_bins has 3 entries"),
        ({"histogram_bins": []}, "histogram_bins is"),
        ({"histogram_bins": 2, "histogram_range": (1, 0)}, r"histogram_range is \(1, 0\)"),
        ({"histogram_bins": 2, "histogram_range": (0, np.inf)}, r"histogram_range is \(0, inf\)"),
        ({"histogram_bins": 2, "histogram_range": 5}, "histogram_range is 5"),
    ],
)
def test_bad_options_are_named(options, words):
    with pytest.raises(medvox.ArgumentError, match=words):
        medvox.case_stats(np.ones((2, 3, 4)), **{"spatial_axes": 2} | options)
