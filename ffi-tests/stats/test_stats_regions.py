"""Intensities under chosen labels and regions."""

import numpy as np
import pytest

import medvox
from layouts import LAYOUTS


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["int16", "float32"])
def test_a_region_is_measured_as_one(backend, dtype, layout):
    rng = np.random.default_rng(0)
    labels, image = rng.integers(0, 5, (5, 7, 40), np.uint8), rng.normal(0, 300, (2, 5, 7, 40)).astype(dtype)
    regions = {"whole": [1, 2, 4], "core": [4, 1], "ground": 0}
    given = (backend.put(LAYOUTS[layout](array)) for array in (image, labels))
    table = medvox.label_stats(*given, (2, 1, 1), [25], ignore=2, regions=regions)
    assert [(row["label"], row["region"]) for row in table[::2]] == list(enumerate(regions))
    for row in table:
        mask = np.isin(labels, regions[row["region"]]) & (labels != 2)
        values = image[row["channel"]][mask].astype(float)
        expected = {"count": len(values), "volume": 2 * len(values), "mean": values.mean(), "max": values.max()}
        expected |= {"p25": np.percentile(values, 25), "centroid_2": np.argwhere(mask)[:, 2].mean()}
        assert {name: row[name] for name in expected} == pytest.approx(expected)


def test_chosen_labels_keep_their_order_and_may_be_absent(backend):
    labels = backend.put(np.array([[0, 1, 3, 3]], np.uint8))
    chosen = medvox.label_stats(labels, labels, ids=[3, 8, 0])
    np.testing.assert_array_equal(
        [chosen["label"], chosen["count"], chosen["mean"]], [[3, 8, 0], [2, 0, 1], [3, np.nan, 0]]
    )
    (absent,) = medvox.label_stats(labels, labels, regions={"none": [7, 8]})
    assert absent["count"] == 0 and np.isnan(absent["median"])
    with pytest.raises(medvox.ArgumentError, match="region"):
        medvox.label_stats(labels, labels, regions={"none": []})
