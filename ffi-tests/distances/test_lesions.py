"""Lesion-wise scores: values that other programs gave, the rules at their edges, and large inputs."""

import math

import numpy as np
import pytest
from scipy.sparse import coo_array, hstack, identity
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

import medvox
from lesion_oracle import assert_has, toy

BRATS = {"matching": "zones", "convention": "deepmind", "empty": 374, "both_empty": "perfect"}
EVALUATION = {"matching": "bipartite", "score": "dice", "threshold": 1e-6, "convention": "medpy", "tolerance": 1}


def lesions(backend, pred, ref, spacing=1, **options):
    return medvox.compare_lesions(backend.put(np.asarray(pred)), backend.put(np.asarray(ref)), spacing, **options)


@pytest.mark.parametrize(
    ("ref", "pred", "threshold", "found"),
    [
        ([1, 1, 0], [1, 0, 0], 0.5, [1, 1]),
        ([1] * 10 + [2] * 4, [1] * 3 + [2] * 11, 0.25, [1, 2]),
        ([1] * 20 + [2] * 3, [1] * 3 + [2] * 20, 0.1, [1, 1]),
    ],
)
def test_greedy_and_bipartite_on_one_row(backend, ref, pred, threshold, found):
    options = {"instances": True, "threshold": threshold}
    results = [lesions(backend, [pred], [ref], matching=name, **options) for name in ("greedy", "bipartite")]
    assert [result.scores["tp"][0] for result in results] == found


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({}, {"tp": 1, "fp": 3, "fn": 3, "sq": 2 / 3, "pq": 1 / 6, "lesionwise_hd": math.inf}),
        ({"matching": "zones"}, {"fp_volume": 9, "fn_volume": 133, "f1": 0.5}),
        (
            {**BRATS, "dilation": 3, "min_volume": 50},
            {"tp": 1, "fp": 1, "fn": 1, "lesionwise_dice": 0.235294, "lesionwise_hd95": 250.333333},
        ),
        (
            {**BRATS, "dilation": 1, "min_volume": 2},
            {"tp": 2, "fp": 2, "fn": 2, "lesionwise_dice": 0.228571, "lesionwise_hd95": 250},
        ),
        (
            EVALUATION,
            {"tp": 2, "fp": 2, "fn": 2, "matched_dice": 0.685714, "matched_hd95": 2, "matched_nsd_averaged": 0.895408},
        ),
    ],
)
def test_the_toy(backend, options, wanted):
    assert_has(lesions(backend, *toy(), **options).scores[0], wanted)


@pytest.mark.parametrize("matching", ["greedy", "bipartite"])
def test_the_spine_as_panoptica_scores_it(backend, scan, matching):
    (pred, _), (ref, spacing) = scan("spine/unmatched_pred"), scan("spine/instances_ref")
    wanted = {"tp": 19, "fp": 3, "fn": 3, "sq": 0.832818, "pq": 0.719252}
    wanted |= {"matched_dice": 0.900293, "matched_asd_averaged": 0.164615}
    assert_has(lesions(backend, pred, ref, spacing, instances=True, matching=matching).scores[0], wanted)


def test_each_lesion_has_its_row(backend):
    rows = lesions(backend, *toy(), matching="zones", dilation=3, min_volume=50).lesions
    assert rows["outcome"].tolist() == ["found", "missed", "too_small", "false_positive"]
    assert [rows[name].tolist() for name in ("ref_id", "pred_id", "pred_objects")] == [
        [1, 2, 3, 0],
        [1, 0, 3, 4],
        [2, 0, 1, 1],
    ]
    assert (rows["start_2"].tolist(), rows["stop_2"].tolist()) == ([2, 26, 42, 60], [16, 31, 44, 61])
    assert rows["centroid_2"].tolist() == [8.5, 28, 42.5, 60]
    assert [rows.role(name) for name in ("ref_id", "start_0", "centroid_0", "dice")] == [
        "key",
        "index",
        "index",
        "score",
    ]


def test_greedy_ties_go_to_the_lower_predicted_id_and_then_the_lower_lesion(backend):
    rows = lesions(backend, [[9, 4, 0, 7, 7]], [[5, 5, 0, 8, 6]], instances=True).lesions
    assert list(zip(rows["ref_id"], rows["pred_id"], strict=True)) == [(5, 4), (6, 7), (8, 0), (0, 9)]


def test_one_component_serves_two_lesions_and_a_zone_is_found_at_dice_0(backend):
    result = lesions(backend, [[1, 1, 1, 0, 0, 0, 0, 1]], [[1, 0, 1, 0, 0, 0, 1, 0]], matching="zones")
    assert result.lesions["dice"].tolist() == [0.5, 0.5, 0, 0]
    assert_has(
        lesions(backend, [[0, 1]], [[1, 0]], matching="zones", dilation=1).scores[0], {"tp": 1, "matched_dice": 0}
    )


@pytest.mark.parametrize(("both_empty", "share", "distance"), [("nan", math.nan, math.nan), ("perfect", 1, 0)])
def test_a_row_with_no_lesion_that_counts_follows_both_empty(backend, both_empty, share, distance):
    wanted = dict.fromkeys(("f1", "sq", "pq", "lesionwise_dice", "matched_dice"), share)
    wanted |= {"lesionwise_hd95": distance, "tp": 0, "fp_volume": 0, "status": "both_empty"}
    for pred, options in ([[0, 0]], {"instances": True}), ([[0, 0]], {"labels": [2]}), ([[0, 1]], {"min_volume": 1}):
        assert_has(lesions(backend, pred, pred, both_empty=both_empty, **options).scores[0], wanted)
    nothing = medvox.compare_lesions(*np.zeros((2, 0, 4)), 1, labels=[1], both_empty=both_empty, device=backend.name)
    assert_has(nothing.scores[0], wanted)
    assert len(nothing.lesions) == len(lesions(backend, [[0]], [[0]]).scores) == 0


def test_a_case_with_no_match_does_not_raise_a_mean():
    ref = np.array([[1, 1, 0, 0]])
    good, bad = (medvox.compare_lesions(pred, ref, 1, empty=9).scores for pred in (ref, ref[:, ::-1]))
    assert_has(bad[0], {"pq": 0, "sq": math.nan, "matched_dice": math.nan, "lesionwise_hd": 9})
    wanted = {"tp": 1, "fp": 1, "fn": 1, "scored": 2, "matched_dice": 0.5, "sq": 0.5, "matched_hd": 4.5}
    assert_has(medvox.aggregate([good, bad])[0], wanted)
    assert_has(medvox.aggregate([good, bad], skip_misses=True)[0], {"scored": 1, "matched_dice": 1, "fn": 1})
    with pytest.raises(medvox.ArgumentError, match="mix matching"):
        medvox.aggregate([good, medvox.compare_lesions(ref, ref, 1, matching="bipartite").scores])


def test_batches_and_channels_are_their_items_and_labels(backend):
    pred, ref = (np.stack([each, 2 * each[:, :, ::-1]]) for each in toy())
    options = {"labels": [2, 1], "tolerance": [1, 3], "matching": "zones"}
    whole = lesions(backend, pred, ref, [(1, 1, 1), (1, 2, 3)], batch=True, **options).scores
    for item, spacing in enumerate([1, (1, 2, 3)]):
        single = lesions(backend, pred[item], ref[item], spacing, **options).scores
        one_hot = (np.stack([each[item] == label for label in range(3)]) for each in (pred, ref))
        for other in whole[whole["item"] == item], lesions(backend, *one_hot, spacing, channels=True, **options).scores:
            for name in "label", "tp", "fn", "lesionwise_nsd", "matched_hd95":
                np.testing.assert_array_equal(other[name], single[name])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"threshold": 1.5}, "threshold is 1.5"),
        ({"threshold": math.nan}, "threshold is NaN"),
        ({"dilation": -1, "matching": "zones"}, "dilation is -1"),
        ({"dilation": 1}, "needs matching .zones."),
        ({"dilation": 1, "matching": "zones", "instances": True}, "no instances"),
        ({"instances": True, "labels": [1]}, "each id is a lesion"),
        ({"min_volume": -1}, "min_volume is -1"),
        ({"connectivity": 8}, "connectivity is 8"),
        ({"matching": "best"}, "greedy"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(medvox.ArgumentError, match=cause):
        medvox.compare_lesions(*toy(), 1, **options)


@pytest.mark.parametrize("options", [{}, {"ignore": 2}, {"regions": {"a": [1, 2]}}])
def test_a_probability_is_no_label(backend, options):
    with pytest.raises(medvox.ArgumentError, match=r"pred.*0\.25"):
        lesions(backend, [[0, 0.25]], [[1, 2]], **options)


def test_a_dilation_beyond_the_image_joins_everything():
    assert medvox.compare_lesions(*toy(), 1, matching="zones", dilation=2**31 - 1).lesions["pred_objects"].tolist() == [
        4
    ]


def cells(side, seed):
    """Touching cells of uneven sizes, so that each overlaps several of another seed's."""
    rng = np.random.default_rng(seed)
    down, across = (
        np.searchsorted(np.arange(1, side) * 4 + rng.integers(-1, 2, side - 1), np.arange(4 * side)) for _ in "yx"
    )
    return (1 + down[:, None] * side + across).astype(np.int32)


@pytest.mark.parametrize(("device", "side"), [("cpu", 70), ("cuda", 12)])
def test_one_cluster_of_all_the_instances_gets_the_best_sum(device, side, request):
    if device == "cuda":
        request.getfixturevalue("cuda")
    pred, ref = np.roll(cells(side, 1), (2, 2), (0, 1)), cells(side, 2)
    result = medvox.compare_lesions(pred, ref, 1, instances=True, matching="bipartite", threshold=0, device=device)
    found = result.lesions[result.lesions["outcome"] == "found"]
    assert len(set(found["pred_id"])) == len(found) == side**2 - result.scores["fn"][0]

    shared = coo_array((np.ones(ref.size), (pred.ravel() - 1, ref.ravel() - 1))).tocsr().tocoo()
    sizes = np.bincount(pred.ravel() - 1)[shared.row] + np.bincount(ref.ravel() - 1)[shared.col]
    # In whole numbers, since SciPy's solver can cycle on rounding. Each object may also take a column of its own.
    unit, shared.data = 10**9, 2 * 10**9 - np.rint(10**9 * shared.data / (sizes - shared.data))
    costs = hstack([shared, 2 * unit * identity(side**2)]).tocsr()
    best = 2 * side**2 - costs[min_weight_full_bipartite_matching(costs)].sum() / unit
    assert found["iou"].sum() == pytest.approx(best, abs=side**2 / unit)


def test_a_hundred_thousand_instances_in_one_chain():
    """Each predicted object overlaps two lesions, so a dense matrix of their scores would take 80 GB."""
    count = 100_000
    ref = np.arange(1, count + 1).repeat(5)[None]
    pred = np.roll(ref, 3)
    pred[0, :3] = 0
    result = medvox.compare_lesions(pred, ref, 1, instances=True, matching="bipartite", threshold=0.2)
    assert_has(result.scores[0], {"tp": count - 1, "fn": 1, "fp": 1, "sq": 3 / 7})


def test_threads_change_nothing():
    pred, ref = (np.random.default_rng(seed).random((40, 90, 150)) < 0.06 for seed in (1, 2))
    one, many = (medvox.compare_lesions(pred, ref, 1, matching="zones", threads=n) for n in (1, 7))
    assert one == many and len(one.lesions) > 10_000
