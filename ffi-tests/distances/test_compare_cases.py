"""Tiny inputs with known answers, the kinds of input, and bad input."""

import numpy as np
import pytest
from pytest import approx

import medvox


@pytest.fixture
def compare(backend):
    return lambda pred, ref, spacing=1, **options: medvox.compare(
        backend.put(pred), backend.put(ref), spacing, **options
    )


@pytest.fixture
def score(compare):
    def only_row(*arguments, **options):
        (row,) = compare(*arguments, **options)
        return row

    return only_row


def line():
    a = np.zeros((3, 3, 32), np.uint8)
    a[1, 1, 1:11] = 1
    b = a.copy()
    b[1, 1, 30] = 1
    return a, b


def dots(value=1):
    a, b = np.zeros((2, 4, 4, 4), np.uint8)
    a[0, 1, 1] = b[2, 1, 1] = value
    return a, b


def labelled(seed, shape=(9, 12, 70)):
    coarse = np.random.default_rng(seed).integers(0, 5, (2, *[n // 3 + 1 for n in shape]))
    for axis in range(1, coarse.ndim):
        coarse = coarse.repeat(3, axis)
    return coarse[(slice(None), *map(slice, shape))]


def close_to(row):
    return {name: value if isinstance(value, str) else approx(value, rel=1e-12) for name, value in row.items()}


def scores(row):
    return {name: value for name, value in row.items() if name not in ("item", "label", "region")}


@pytest.mark.parametrize(("convention", "hd95"), [("monai", 10), ("medpy", 0), ("deepmind", 19), ("itk", 10)])
def test_each_result_names_its_convention(score, convention, hd95):
    row = score(*line(), convention=convention)
    assert (row["hd"], row["hd95"], row["convention"], row["metric"]) == (20, approx(hd95), convention, "euclidean")


def test_a_mix_of_options_is_named_by_its_parts(score):
    assert score(*line(), pooling="pooled")["convention"] == "medpy"
    assert score(*line(), convention="itk", percentile_rule="step")["convention"] == "solid/larger/step"


def test_percentile_zero_is_the_minimum(score):
    assert score(*line(), percentiles=[0])["hd0"] == 0
    assert "hd95" not in score(*line(), percentiles=[])


def test_both_symmetric_means_and_the_worst_pair(score):
    row = score(*line())
    means = [row[name] for name in ("assd", "asd_pred_to_ref", "asd_ref_to_pred", "asd_averaged")]
    assert means == approx([20 / 21, 0, 20 / 11, 10 / 11])
    assert [[row[f"worst_{side}_{axis}"] for axis in range(3)] for side in ("pred", "ref")] == [[1, 1, 10], [1, 1, 30]]


def test_a_miss_never_improves_the_mean(compare):
    a = line()[0]
    missed, perfect = compare(0 * a, a, tolerance=1), compare(a, a, tolerance=1)
    (row,) = missed
    assert (row["status"], row["hd"], row["hd95"], row["assd"]) == ("pred_empty", np.inf, np.inf, np.inf)
    assert (row["dice"], row["nsd"], row["precision"], row["worst_ref_0"]) == (0, 0, 0, -1)
    absent = compare(0 * a, 0 * a, labels=[1], tolerance=1)
    (total,) = medvox.aggregate([perfect, missed, absent])
    assert (total["cases"], total["misses"], total["ok"], total["both_empty"]) == (3, 1, 1, 1)
    assert (total["hd95"], total["dice"], total["convention"]) == (np.inf, 0.5, "monai")
    (skipped,) = medvox.aggregate([perfect, missed], skip_misses=True)
    assert (skipped["hd95"], skipped["misses"]) == (0, 1)
    assert np.isnan(medvox.aggregate([compare(a, a), compare(0 * a, a, empty="nan")])["hd95"][0])


@pytest.mark.parametrize(("empty", "hd"), [("nan", np.nan), ("diagonal", np.sqrt(36 + 9 + 1024)), (373, 373), (0, 0)])
def test_the_caller_picks_the_distance_of_a_miss(score, empty, hd):
    row = score(line()[0], 0 * line()[0], (2, 1, 1), empty=empty)
    assert (row["status"], row["hd"], row["hd95_ref_to_pred"]) == ("ref_empty", *[approx(hd, nan_ok=True)] * 2)


def test_two_empty_masks_are_nan(score):
    row = score(*line(), labels=[7], empty=5, tolerance=1)
    assert row["status"] == "both_empty"
    assert np.isnan([row[name] for name in ("dice", "hd", "hd95", "assd", "nsd")]).all()


@pytest.mark.parametrize("statistic", ["mean", "median", "min", "max"])
def test_aggregation_joins_by_label_in_any_order(statistic):
    tables = [medvox.compare(*(labelled(seed) * (labelled(seed) != seed)), 0.7) for seed in range(1, 5)]
    total = medvox.aggregate(tables, statistic=statistic)
    assert total == medvox.aggregate(tables[::-1], statistic=statistic)
    for row in total:
        values = [case["assd"] for table in tables for case in table if case["label"] == row["label"]]
        assert (row["cases"], row["assd"]) == (3, approx(getattr(np, statistic)(values)))


def test_aggregation_refuses_mixed_conventions():
    with pytest.raises(ValueError, match='"monai" and "itk"'):
        medvox.aggregate([medvox.compare(*line(), 1), medvox.compare(*line(), 1, convention="itk")])


@pytest.mark.parametrize(("convention", "hd"), [("monai", 3), ("medpy", 3), ("deepmind", 4), ("itk", 1)])
def test_a_cavity(score, convention, hd):
    cube = np.pad(np.ones((9, 9, 9), bool), 1)
    hollow = cube.copy()
    hollow[5, 5, 5] = False
    assert score(cube, hollow, convention=convention)["hd"] == hd


@pytest.mark.parametrize("metric", ["euclidean", "taxicab", "chessboard"])
@pytest.mark.parametrize(
    "spacing", [(5, 1, 1), np.float32([5, 1, 1]), tuple(np.float32([5, 1, 1])), np.int16([5, 1, 1])]
)
def test_every_metric_honours_spacing(score, metric, spacing):
    assert score(*dots(), spacing, metric=metric)["hd"] == 10


@pytest.mark.framework("torch")
def test_spacing_may_be_a_tensor(score):
    assert score(*dots(), pytest.importorskip("torch").tensor([5.0, 1, 1]))["hd"] == 10


@pytest.mark.parametrize("value", [255, 65539, -3, 2**63 - 1, -(2**63)])
def test_any_label_id(score, value):
    row = score(*(np.where(mask, value, 0) for mask in dots()))
    assert (row["label"], row["hd"]) == (value, 2)


def test_negative_zero_is_background(score):
    a, b = (np.where(mask, 1.0, -0.0) for mask in dots())
    a[3] = 0.0
    assert score(a, b)["hd"] == 2
    assert score(a, b, labels=[0])["pred_count"] == 63


def test_a_tie_with_the_tolerance_is_judged_in_float32(score):
    a, b = np.zeros((2, 1, 1, 4), np.uint8)
    a[..., 0] = b[..., 3] = 1
    assert score(a, b, 0.1, tolerance=0.3)["nsd"] == 1
    assert score(a, b, 0.1, tolerance=0.2999999)["nsd"] == 0
    assert score(a, a, 0.1, tolerance=0)["nsd"] == 1


def test_an_axis_of_length_one_makes_every_voxel_an_edge(score):
    a, b = np.zeros((2, 12, 12), np.uint8)
    a[1:10, 1:10] = b[1:10, 2:11] = 1
    assert score(a, b)["assd"] == 0.5
    assert score(a[None], b[None])["assd"] == approx(1 / 9)


@pytest.mark.parametrize("convention", ["monai", "deepmind", "itk"])
@pytest.mark.filterwarnings("ignore:pred has values above 1")
def test_chosen_labels_regions_and_channels_are_their_masks(compare, score, convention):
    pred, ref = labelled(0)
    groups = {"background": [0], "whole": [1, 2, 4], "core": [4, 1, 1], "one": [2]}
    options = {"spacing": (2, 0.7, 1), "tolerance": 1.5, "convention": convention}
    stacks = [np.stack([np.isin(labels, group) for group in groups.values()]) for labels in (pred, ref)]
    expected = [close_to(scores(score(a, b, **options))) for a, b in zip(*stacks, strict=True)]
    regions = compare(pred, ref, regions=groups, **options)
    assert (list(regions["region"]), list(regions["label"])) == (list(groups), [0, 1, 2, 3])
    assert list(map(scores, regions)) == expected
    assert list(map(scores, compare(pred, ref, labels=[2, 0], **options))) == [expected[3], expected[0]]
    last = [np.moveaxis(np.moveaxis(stack * np.uint8(255), 0, -1).copy(), -1, 0) for stack in stacks]
    for channels in (stacks, last):
        assert list(map(scores, compare(*channels, channels=True, **options))) == expected
    assert scores(score(*stacks, channels=True, regions={"both": [2, 3]}, **options)) == expected[1]


def test_ignore_clears_both_maps(compare):
    pred, ref = labelled(1)
    pred[ref == 3] = np.where(pred[ref == 3] == 1, 9, pred[ref == 3])
    kept = ref != 3
    assert compare(pred, ref, ignore=3) == compare(pred * kept, ref * kept)
    assert compare(pred, ref, ignore=0) == compare(pred * (ref != 0), ref)
    assert compare(pred, ref, labels=[0], ignore=3)["pred_count"] == ((pred == 0) & kept).sum()
    hot = [np.stack([labels == label for label in range(5)]) for labels in (pred, ref)]
    assert compare(*hot, channels=True, ignore=3) == compare(pred, ref, labels=[0, 1, 2, 4], ignore=3)


def test_a_tolerance_for_each_label(compare):
    pred, ref = labelled(2)
    expected = [compare(pred, ref, labels=[label], tolerance=mm)["nsd"][0] for label, mm in ((3, 1), (1, 2))]
    assert compare(pred, ref, labels=[3, 1], tolerance=[1, 2])["nsd"].tolist() == expected
    assert compare(pred, ref, regions={"a": [3], "b": [1]}, tolerance={"b": 2, "a": 1})["nsd"].tolist() == expected
    np.testing.assert_equal(
        compare(pred, ref, tolerance={3: 1, 1: 2})["nsd"], [expected[1], np.nan, expected[0], np.nan]
    )


@pytest.mark.parametrize("shape", [(9, 12, 20), (20, 31)])
def test_a_batch_with_a_spacing_for_each_item(compare, shape):
    preds, refs = np.stack([labelled(seed, shape) for seed in range(3)], axis=1)
    spacings = np.random.default_rng(0).uniform(0.5, 3, (3, len(shape)))
    table = compare(preds, refs, spacings, batch=True)
    items = enumerate(zip(preds, refs, spacings, strict=True))
    assert list(table) == [{"item": item, **row} for item, case in items for row in compare(*case)]
    assert compare(preds, refs, spacings[0], batch=True) == compare(preds, refs, spacings[[0, 0, 0]], batch=True)


def test_axes_of_length_zero_and_above_65535(compare, score):
    nothing = np.zeros((0, 4, 4), np.uint8)
    assert len(compare(nothing, nothing)) == 0
    assert score(nothing, nothing, labels=[1])["status"] == "both_empty"
    a, b = np.zeros((2, 2, 70_000), np.uint8)
    a[0, 0] = b[1, -1] = 1
    assert score(a, b)["hd"] == score(a.T, b.T)["hd"] == np.hypot(1, 69_999)


@pytest.mark.parametrize("convention", ["monai", "medpy", "deepmind", "itk"])
def test_any_thread_count_gives_the_same_bits(convention):
    pred, ref = labelled(3, (60, 70, 130))
    pred[20:][pred[20:] == 2] = 0
    tables = [medvox.compare(pred, ref, (1.3, 0.7, 0.9), convention=convention, threads=n) for n in (1, 2, 7)]
    assert tables[0] == tables[1] == tables[2]


def test_a_hundred_thousand_labels():
    ref = np.arange(1, 100_001).reshape(40, 50, 50).repeat(2, 2) * 7
    table = medvox.compare(np.pad(ref, ((0, 0), (0, 0), (1, 0))), np.pad(ref, ((0, 0), (0, 0), (0, 1))), (1, 1, 3))
    assert (len(table), set(table["hd"]), set(table["dice"]), set(table["assd"])) == (100_000, {3}, {0.5}, {1.5})


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ({"spacing": 0}, "spacing", "spacing"),
        ({"spacing": (1, -1, 1)}, "spacing", r"spacing\[1\] is -1"),
        ({"spacing": (1, 1, np.nan)}, "spacing", "NaN"),
        ({"spacing": (1, 1)}, "spacing", "one per spatial axis"),
        ({"ref": np.zeros((4, 4, 5), np.uint8)}, "shape", r"\[4, 4, 5\]"),
        ({"pred": np.full((4, 4, 4), 0.5)}, "label", "pred holds 0.5"),
        ({"ref": np.full((4, 4, 4), np.nan, np.float32)}, "label", "ref.* holds NaN"),
        ({"pred": np.full((4, 4, 4), 2**63, np.uint64)}, "label", "pred holds 9223372036854775808"),
        ({"pred": np.full((4, 4, 4), 0.5), "channels": True}, "label", "pred holds 0.5"),
        ({"percentiles": [101]}, "argument", "percentiles"),
        ({"percentiles": [95, 95.0]}, "argument", "95 twice"),
        ({"tolerance": -1}, "argument", "tolerance is -1"),
        ({"tolerance": [1, 2]}, "argument", "tolerance has 2 values"),
        ({"labels": [1, 1]}, "argument", "labels lists 1 twice"),
        ({"labels": [1.5]}, "argument", "labels is 1.5"),
        ({"labels": [4], "channels": True}, "argument", "channel 4"),
        ({"regions": {"none": []}}, "argument", "no labels"),
        ({"convention": "MedPy"}, "argument", "'medpy'"),
        ({"empty": -1}, "argument", "empty is -1"),
    ],
)
def test_bad_input_names_its_cause(compare, options, status, words):
    with pytest.raises(ValueError, match=words) as caught:
        compare(**{**dict(zip(("pred", "ref"), dots(), strict=True)), **options})
    assert caught.value.status == status


def test_an_axis_past_the_limit_is_refused():
    wide = np.broadcast_to(np.uint8(0), (2, 2**22 + 1))
    with pytest.raises(medvox.Error, match="at most 4194304"):
        medvox.compare(wide, wide, 1)


@pytest.mark.parametrize("spacing", [(1e-30, 0.1), (0.1, 1e-30), (1.0, 1.0)])
def test_the_100th_percentile_is_the_greatest_distance(backend, spacing):
    pred, ref = np.random.default_rng(0).random((2, 12, 14)) < 0.2
    scores = medvox.compare(backend.put(pred), backend.put(ref), spacing, surface="elements", percentiles=[100])
    assert scores["hd100"].tolist() == scores["hd"].tolist()
