"""Several ignored labels, the differences of volumes and centroids, and what `aggregate` records."""

import math

import numpy as np
import pytest

import medvox
from layouts import LAYOUTS


@pytest.mark.parametrize("layout", ["c", "fortran"])
def test_several_labels_or_channels_are_ignored(backend, layout):
    pred, ref = np.random.default_rng(0).integers(0, 5, (2, 6, 9, 20), np.uint8)
    kept, pred = ~np.isin(ref, [3, 4]), LAYOUTS[layout](pred)
    wanted = medvox.compare(backend.put(LAYOUTS[layout](pred * kept)), backend.put(ref * kept), 1)
    assert medvox.compare(backend.put(pred), backend.put(ref), 1, ignore=[4, 3, 4]) == wanted
    one_hot = [backend.put(np.stack([each == label for label in range(5)])) for each in (pred, ref)]
    by_channel = medvox.compare(*one_hot, 1, channels=True, ignore=(3, 4))
    assert by_channel["label"].tolist() == [0, 1, 2]
    assert by_channel["hd95"][1:].tolist() == wanted["hd95"][:2].tolist()


def test_volumes_and_centroids_of_full_bricks_and_of_empty_masks(backend):
    pred, ref = np.zeros((2, 24, 32, 40), np.uint8)
    pred[0:16, 8:32, 0:24], ref[8:24, 0:16, 8:40] = 1, 1
    pred[23, 31, 0], ref[0, 0, 39] = 2, 3
    table = medvox.compare(backend.put(pred), backend.put(ref), (1, 2, 0.5), labels=[1, 2, 3, 4])
    np.testing.assert_array_equal(table["volume_difference"], [1024, 1, -1, 0])
    np.testing.assert_array_equal(table["relative_volume_difference"], [0.125, math.inf, -1, math.nan])
    np.testing.assert_array_equal(table["centroid_distance"], [26, math.inf, math.inf, math.nan])


def test_tolerances_are_recorded_and_never_mixed():
    ref = np.array([[1, 2, 0]])
    narrow, wide = (medvox.compare(ref, ref, 1, tolerance={1: mm}) for mm in (1, 5))
    np.testing.assert_array_equal(medvox.aggregate([wide, wide])["tolerance"], [5, math.nan])
    for tables in [narrow, wide], [medvox.Table(each.to_dict()) for each in (narrow, wide)]:
        with pytest.raises(medvox.ArgumentError, match=r"mix tolerance 1\.0 and 5\.0 for label 1"):
            medvox.aggregate(tables)


def test_scored_counts_the_cases_that_a_mean_is_over():
    ref = np.array([[1, 0]])
    tables = [
        medvox.compare(pred, truth, 1, labels=[1]) for pred, truth in ((ref, ref), (0 * ref, 0 * ref), (0 * ref, ref))
    ]
    totals = [medvox.aggregate(tables, skip_misses=skips)[0] for skips in (False, True)]
    assert [(total["cases"], total["scored"], total["dice"]) for total in totals] == [(3, 2, 0.5), (3, 1, 1)]


def test_a_table_of_the_first_release_joins_new_ones():
    ref = np.array([[1, 0]])
    new = medvox.compare(ref, ref, 1, tolerance=1)
    later = ("tolerance", "nsd_averaged", "volume_difference", "relative_volume_difference", "centroid_distance")
    old = medvox.Table({name: new[name] for name in new.columns if name not in later})
    (total,) = medvox.aggregate([new, old])
    assert (total["cases"], total["nsd"], "centroid_distance" in total) == (2, 1, False)
