"""The role of each column, and what `aggregate` and pickles make of it."""

import pickle
import re

import numpy as np
import pytest

import medvox
from medvox import ArgumentError, Table
from medvox._table import roles_of, with_roles

LABELS = np.arange(60).reshape(3, 4, 5) // 20
PRED = np.roll(LABELS, 3)
#: As the manual lists them. Every other column is a score.
DOCUMENTED = {
    "key": "label|region|side|field|component|low|high",
    "index": r"item|channel|axis|(start|centroid|index|worst_pred|worst_ref)_\d",
    "setting": "convention|metric|percent|tolerance",
}


def test_every_column_has_its_documented_role():
    case = medvox.case_stats(PRED, LABELS, components=True, histogram_bins=2, histogram_range=(0, 2))
    summary = medvox.Summary()
    summary.add(case)
    scores = medvox.compare(PRED[None], LABELS[None], 1, tolerance=1, batch=True)
    shared = ("geometry", "crop", "foreground", "labels", "histogram")
    tables = [
        scores,
        medvox.aggregate(scores),
        medvox.surface_points(PRED, LABELS, 1),
        medvox.morphological_table(PRED, LABELS),
        medvox.components(LABELS),
        medvox.label_stats(PRED, LABELS),
        *(getattr(case, name) for name in (*shared, "components")),
        *(getattr(summary, name) for name in (*shared, "counts", "pooled", "label_geometry")),
    ]
    for table in tables:
        for name in table.columns:
            matching = (role for role, names in DOCUMENTED.items() if re.fullmatch(names, name))
            assert table.role(name) == next(matching, "score"), name


@pytest.mark.parametrize("rows", [{"regions": {"all": [1, 2]}}, {"channels": True}], ids=str)
def test_a_label_that_is_a_position_is_an_index(rows):
    scores = medvox.compare(PRED, LABELS, 1, **rows)
    assert scores.role("label") == medvox.aggregate(scores).role("label") == "index"
    assert medvox.aggregate([scores, Table(scores.to_dict())]).role("label") == "key"


def test_a_table_without_roles_aggregates_alike():
    scores = medvox.compare(PRED, LABELS, 1, regions={"all": [1, 2]})
    rebuilt = Table(scores.to_dict())
    assert set(roles_of(rebuilt).values()) == {None} and rebuilt == scores
    assert medvox.aggregate([scores] * 2) == medvox.aggregate([rebuilt] * 2) == medvox.aggregate([rebuilt, scores])
    with pytest.raises(ArgumentError, match="mix metric"):
        medvox.aggregate([rebuilt, Table({**scores.to_dict(), "metric": ["taxicab"]})])
    with pytest.raises(KeyError, match="no column 'nsd'"):
        rebuilt.role("nsd")


def test_only_scores_are_averaged_and_settings_must_agree():
    rows = {"label": [1, 1, 2], "status": ["ok"] * 3, "dice": [0.5, 1.0, 0.25], "centroid_0": [1.0, 2.0, 3.0]}
    rows |= {"tolerance": [np.nan, np.nan, 2.0], "seed": [4, 4, 5]}
    roles = {"dice": "score", "centroid_0": "index", "tolerance": "setting", "seed": "setting"}
    total = medvox.aggregate(with_roles(rows, roles))
    assert total.columns[-4:] == ["dice", "tolerance", "seed", "scored"] and "centroid_0" not in total
    np.testing.assert_array_equal([total[name] for name in total.columns[-4:-1]], [[0.75, 0.25], [np.nan, 2], [4, 5]])
    assert medvox.aggregate(Table(rows))["centroid_0"].tolist() == [1.5, 3]
    with pytest.raises(ArgumentError, match=r"mix tolerance 1\.0 and 5\.0 for label 1"):
        medvox.aggregate(with_roles({**rows, "tolerance": [1.0, 5.0, 2.0]}, roles))
    with pytest.raises(ArgumentError, match=r"mix the roles .* for dice"):
        medvox.aggregate([with_roles(rows, roles), with_roles(rows, {**roles, "dice": "key"})])


def test_pickles_keep_roles_and_state_their_version():
    scores = medvox.compare(PRED, LABELS, 1)
    assert roles_of(pickle.loads(pickle.dumps(scores))) == roles_of(scores)
    released = object.__new__(Table)
    released.__setstate__({"_columns": scores.to_dict()})
    assert released.role("dice") is None and medvox.aggregate(released) == medvox.aggregate(scores)
    with pytest.raises(ArgumentError, match="version 3"):
        released.__setstate__({**scores.__getstate__(), "_version": 3})
