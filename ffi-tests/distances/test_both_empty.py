"""A label that neither map holds."""

import numpy as np
import pytest

import medvox

SHARES = ("dice", "iou", "precision", "recall", "nsd")
DISTANCES = ("hd", "assd", "asd", "centroid_distance", "relative_volume_difference")
REF = np.array([[1, 1, 1, 1, 0, 3]], np.uint8)
PRED = np.array([[1, 1, 0, 0, 0, 0]], np.uint8)


def compare(backend, pred=PRED, ref=REF, **options):
    return medvox.compare(backend.put(pred), backend.put(ref), 1, **{"labels": [1, 2, 3], "tolerance": 1, **options})


@pytest.mark.parametrize("convention", ["monai", "medpy", "deepmind", "itk"])
def test_perfect_changes_only_the_scores_of_that_row(backend, convention):
    usual, perfect = (compare(backend, convention=convention, both_empty=rule) for rule in ("nan", "perfect"))
    assert usual == compare(backend, convention=convention)
    assert [name for name in perfect.columns if name != "on_both_empty"] == usual.columns
    assert perfect.role("on_both_empty") == "setting"
    for name in usual.columns:
        expected = usual[name].copy()
        if name.startswith(SHARES + DISTANCES):
            assert np.isnan(expected[1]), name
            expected[1] = name.startswith(SHARES)
        np.testing.assert_array_equal(perfect[name], expected, err_msg=name)


def test_a_row_without_a_tolerance_has_no_surface_dice(backend):
    table = compare(backend, labels=[2, 4], tolerance={4: 1.0}, both_empty="perfect")
    np.testing.assert_array_equal(table["nsd"], [np.nan, 1])


@pytest.mark.parametrize(("rule", "dice", "hd"), [("nan", 2 / 3, 2), ("perfect", 5 / 6, 1)])
@pytest.mark.parametrize("has_roles", [True, False])
def test_perfect_rows_stay_in_the_means(backend, rule, dice, hd, has_roles):
    cases = [
        compare(backend, pred, ref, labels=[1], both_empty=rule) for pred, ref in ((PRED, REF), (0 * REF, 0 * REF))
    ]
    (row,) = medvox.aggregate(cases if has_roles else [medvox.Table(case.to_dict()) for case in cases])
    assert (row["cases"], row["both_empty"], row["dice"], row["hd"]) == (2, 1, pytest.approx(dice), hd)


def test_the_two_rules_are_not_averaged_together(backend):
    with pytest.raises(medvox.ArgumentError, match="mix both_empty"):
        medvox.aggregate([compare(backend), compare(backend, both_empty="perfect")])


def test_an_unknown_rule_is_refused(backend):
    with pytest.raises(medvox.ArgumentError, match=r"both_empty.*'nan', 'perfect'"):
        compare(backend, both_empty="best")
