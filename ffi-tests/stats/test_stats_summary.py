"""Summaries of several cases, against brute force."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import medvox
from stats_oracle import PERCENTILES, SUMMARY_TABLES, assert_rows, assert_same, blobs, block, intensities, rows_where


def blocks_case(backend, blocks, **options):
    """4x4x4 ones, where each label is 4 voxels of its intensity."""
    image, labels = np.ones((4, 4, 4), np.float32), np.zeros((4, 4, 4), np.int32)
    for row, (label, intensity) in enumerate(blocks.items()):
        image[0, row], labels[0, row] = intensity, label
    return medvox.case_stats(backend.put(image), backend.put(labels), **options)


def only(table, **keys):
    (row,) = rows_where(table, **keys)
    return row


def test_s1_labels_join_by_id(backend):
    summary = medvox.Summary(blocks_case(backend, blocks) for blocks in ({1: 100, 2: 200}, {2: 200}, {5: 7}))
    found = [(row["label"], row["cases"], row["mean"]) for row in rows_where(summary.labels, channel=0)]
    assert found == [(0, 3, 1), (1, 1, 100), (2, 2, 200), (5, 1, 7)]


def test_s2_every_channel_counts(backend):
    image = np.stack([np.full((2, 2), 40.0), np.full((2, 2), 4000.0)])
    summary = medvox.Summary([medvox.case_stats(backend.put(image), backend.put(np.ones((2, 2))))])
    for table in (summary.crop, summary.foreground, summary.labels):
        assert_rows(
            table,
            [
                {"channel": -1, "max": 4000, "mean": 2020},
                {"channel": 0, "max": 40, "mean": 40},
                {"channel": 1, "max": 4000, "mean": 4000},
            ],
        )


def test_s4_summing_histograms_leaves_the_cases_alone(backend):
    cases = [blocks_case(backend, {}, histogram_bins=1) for _ in range(2)]
    assert_rows(medvox.Summary(cases).histogram, [{"count": 128, "cases": 2, "low": -500, "high": 500}])
    assert [case.histogram["count"].tolist() for case in cases] == [[64], [64]]


def test_s5_an_empty_case_is_counted_and_left_out(backend):
    summary = medvox.Summary(blocks_case(backend, blocks) for blocks in ({1: 100}, {}))
    assert_rows(summary.foreground, [{"mean": 100, "min": 100, "cases": 1, "empty_cases": 1}] * 2)
    assert_rows(summary.counts, [{"cases": 2, "labelled_cases": 2, "empty_cases": 1}])
    assert_rows(summary.pooled, [{"mean": 100, "min": 100, "count": 4}])


def test_s6_labels_ascend(backend):
    summary = medvox.Summary(blocks_case(backend, blocks) for blocks in ({64: 1, 1: 1}, {8: 1, -3: 1}))
    assert [row["label"] for row in rows_where(summary.labels, channel=-1)] == [-3, 0, 1, 8, 64]


def test_an_ignored_label_is_no_foreground(backend):
    case = blocks_case(backend, {1: 100, 2: -1000}, ignore=2)
    assert case.foreground["mean"].tolist() == medvox.Summary([case]).pooled["median"].tolist() == [100]


def test_the_mean_of_cases_and_the_pooled_mean(backend):
    images = [np.full((1, 4), 100, np.int16), np.full((1, 48), 1, np.int16)]
    summary = medvox.Summary(medvox.case_stats(backend.put(image), backend.put(image > 0)) for image in images)
    assert summary.foreground["mean"].tolist() == [50.5, 50.5]
    assert summary.pooled["mean"] == pytest.approx([448 / 52], rel=1e-15)


def test_nan_is_counted_or_propagated(backend):
    for nan, mean in [("omit", 4), ("propagate", np.nan)]:
        cases = [
            blocks_case(backend, blocks, nan=nan) for blocks in ({1: [2, 2, 2, np.nan]}, {1: [6, 6, 6, np.nan]}, {})
        ]
        assert_rows(cases[0].foreground, [{"count": 4, "nan_count": 1, "mean": mean / 2}])
        summary = medvox.Summary(cases)
        assert_rows(summary.foreground, [{"cases": 2, "nan_count": 2, "mean": mean, "max": mean * 1.5}] * 2)
        assert_rows(summary.pooled, [{"count": 8, "nan_count": 2, "mean": mean, "median": mean / 2}])


POOLS = {
    "ct": (True, lambda rng, i: rng.integers(-1024, 500 * i + 1, 3000).astype(["int16", "float32", "int64"][i])),
    "2^16 whole numbers": (
        True,
        lambda rng, i: np.r_[10**9 + 1, rng.integers(10**9 + 1, 10**9 + 30_000, 999), 10**9 + 2**16],
    ),
    "constants": (True, lambda rng, i: np.full(10, [0.0, -3, 0.25][i])),
    "infinities": (True, lambda rng, i: np.r_[rng.integers(0, 9, 99), [np.inf, -np.inf, np.nan][i]]),
    "whole numbers far apart": (True, lambda rng, i: rng.integers(0, 40_000, 3000) + 40_000 * i),
    "wider whole numbers": (False, lambda rng, i: rng.integers(0, 400_000, 3000)),
    "fractions": (False, lambda rng, i: rng.normal(i, 10.0**-i, 3000).astype(np.float32)),
    "every magnitude": (False, lambda rng, i: rng.normal(0, 1, 300) * [1e-320, 1, 1e307][i]),
}


@pytest.mark.parametrize("kind", POOLS)
def test_pooled_figures_keep_their_stated_error(backend, kind):
    rng, (exact, make) = np.random.default_rng(0), POOLS[kind]
    images = [make(rng, i)[None] for i in range(3)]
    cases = [medvox.case_stats(backend.put(image), backend.put(np.ones(image.shape, bool))) for image in images]
    pooled, expected = medvox.Summary(cases).pooled, block(np.concatenate(images, 1, dtype=np.float64))
    (error,) = pooled["percentile_error"]
    assert error == 0 if exact else 0 < error <= (expected["max"] - expected["min"]) / 65535
    for name in ("median", *(f"p{q:g}" for q in PERCENTILES)):
        np.testing.assert_allclose(pooled[name], expected.pop(name), rtol=0, atol=error)
    assert_rows(pooled, [expected])
    assert len({medvox.Summary(order).to_bytes() for order in itertools.permutations(cases)}) == 1


@pytest.mark.parametrize("outliers", [[1e9], [-3e38, 3e38], [1e9, 1e20, 1e30], [-1e9] * 5])
@pytest.mark.parametrize("own_case", [False, True])
def test_outliers_leave_pooled_percentiles_sharp(backend, outliers, own_case):
    usual = np.random.default_rng(0).normal(150, 20, 4000)
    parts = [usual[:2000], usual[2000:], outliers] if own_case else [usual[:2000], np.r_[usual[2000:], outliers]]
    images = [np.array([part], np.float32) for part in parts]
    cases = [medvox.case_stats(backend.put(image), backend.put(np.ones(image.shape, bool))) for image in images]
    pooled = medvox.Summary.from_bytes(medvox.Summary(cases).to_bytes()).pooled
    expected, (error,) = block(np.concatenate(images, 1, dtype=np.float64)), pooled["percentile_error"]
    assert error < 0.3
    for name in ("median", *(f"p{q:g}" for q in PERCENTILES)):
        np.testing.assert_allclose(pooled[name], expected[name], rtol=0, atol=error)


@pytest.fixture(scope="module")
def cases():
    """They differ in shape, channels and labels. The last has no labels."""
    rng, made = np.random.default_rng(1), []
    for i, channels in enumerate([1, 3, 2, 3, 1]):
        shape = tuple(rng.integers(6, 20, 3))
        labels = blobs(rng, shape, [0, 1, 2, 10 + i % 2], 3) if i < 4 else None
        image, spacing = intensities(rng, (channels, *shape), "float32"), rng.uniform(0.5, 3, 3)
        made.append(medvox.case_stats(image, labels, spacing, components=i < 3, histogram_bins=8))
    return made


def assert_spread(row, values):
    expected = block(values) | {"median": np.median(values)}
    del expected["nan_count"]
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=1e-12)


def test_spreads(cases):
    cases = [*cases, cases[0]]
    summary = medvox.Summary(cases)
    geometry, by_label = summary.geometry, summary.label_geometry
    assert_spread(only(geometry, field="channels"), [1, 3, 2, 3, 1, 1])
    for axis in range(3):
        for field in ("spacing", "size"):
            assert_spread(only(geometry, field=field, axis=axis), [c.geometry[f"{field}_{axis}"][0] for c in cases])
        for channel in range(-1, 3):
            crops = [(c, row) for c in cases for row in c.crop if channel in (-1, row["channel"])]
            keys = {"channel": channel, "axis": axis}
            assert_spread(only(geometry, field="shape", **keys), [c.geometry[f"shape_{axis}"][0] for c, _ in crops])
            assert_spread(only(geometry, field="cropped_shape", **keys), [row[f"shape_{axis}"] for _, row in crops])
    for label in (0, 1, 2, 10, 11):
        rows = [row for case in cases for row in rows_where(case.labels, label=label, channel=0)]
        for field in ("count", "volume", "fraction", "components"):
            assert_spread(only(by_label, label=label, field=field), [row[field] for row in rows if field in row])
        lengths = [row["shape_1"] for case in cases for row in rows_where(case.components, label=label)]
        assert_spread(only(by_label, label=label, field="component_shape", axis=1), lengths)


@pytest.mark.parametrize("name", ["crop", "foreground", "labels"])
def test_means_of_cases(cases, name):
    table = getattr(medvox.Summary(cases), name)
    assert set(table["channel"]) == {-1, 0, 1, 2}
    for row in table:
        keys = {key: row[key] for key in ("label", "channel") if row.get(key, -1) >= 0}
        by_case = [rows for case in cases if (rows := rows_where(getattr(case, name), **keys))]
        assert row["cases"] == len(by_case)
        reducers = {"min": min, "max": max, "count": sum} | dict.fromkeys(["mean", "stdev", "median", "p10"], np.mean)
        for figure, reduce in reducers.items():
            assert row[figure] == pytest.approx(reduce([part[figure] for rows in by_case for part in rows]), rel=1e-12)


def test_the_order_of_merging_does_not_matter(cases):
    whole = medvox.Summary(cases)
    for cut, order in enumerate(itertools.islice(itertools.permutations(cases), 1, None, 20)):
        merged = medvox.Summary(order[:cut]).merge(medvox.Summary.from_bytes(medvox.Summary(order[cut:]).to_bytes()))
        assert merged.to_bytes() == whole.to_bytes()
        for name in SUMMARY_TABLES:
            assert_same(getattr(merged, name), getattr(whole, name))
    assert whole.merge(whole).to_bytes() == medvox.Summary(cases * 2).to_bytes()


def test_threads_may_add_to_one_summary(cases):
    summary = medvox.Summary()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(summary.add, cases * 4))
    assert summary.to_bytes() == medvox.Summary(cases * 4).to_bytes()


def test_an_empty_summary_has_empty_tables():
    summary = medvox.Summary.from_bytes(medvox.Summary().to_bytes())
    assert len(summary) == 0
    assert [len(getattr(summary, name)) for name in SUMMARY_TABLES] == [1, 0, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"percentiles": [50]}, r"percentiles is \[50"),
        ({"spatial_axes": 2}, "a 2D case"),
        ({"histogram_bins": 9}, "the histogram of channel 0"),
        ({"histogram_bins": 8, "histogram_range": (0, 1)}, "the histogram of channel 0"),
    ],
)
def test_a_case_that_does_not_fit_changes_nothing(cases, options, words):
    summary = medvox.Summary(cases)
    before = summary.to_bytes()
    with pytest.raises(medvox.ArgumentError, match=words):
        summary.add(medvox.case_stats(np.ones((2, 2, 2)), **{"spatial_axes": 3} | options))
    assert summary.to_bytes() == before
