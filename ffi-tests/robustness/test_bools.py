"""A bool is true for any byte but 0: Pillow stores true as 255, and a view of other data may hold anything."""

import numpy as np
import pytest

import medvox
from gpu_operations import GRID, SHAPE, SPACING, contents

CALLS = {
    "compare": lambda a, b: medvox.compare(a, b, SPACING),
    "compare-label": lambda a, b: medvox.compare(a, b, SPACING, labels=[0, 1, 255]),
    "compare-ignore": lambda a, b: medvox.compare(a, b, SPACING, labels=[0], ignore=1),
    "compare-channels": lambda a, b: medvox.compare(a, b, (1, 2), channels=True),
    "surface_points": lambda a, b: medvox.surface_points(a, b, SPACING, labels=[1]),
    "distance_transform": lambda a, b: medvox.distance_transform(a, SPACING, label=1),
    "morphological": lambda a, b: medvox.morphological_table(a, b, 1, 0.9),
    "label_stats": lambda a, b: medvox.label_stats(a, b, SPACING),
    "case_stats": lambda a, b: medvox.case_stats(a, b, SPACING, components=True, histogram_bins=3),
    "components": lambda a, b: medvox.components(a),
    "score-sum": lambda a, b: GRID.score(a),
    "score-foreground": lambda a, b: GRID.score(a, "foreground"),
}


def truths(shape, seed):
    """The same mask twice: with true as 1, and as any byte."""
    rng = np.random.default_rng(seed)
    clean = rng.random(shape) < 0.6
    return clean, (clean * rng.choice(np.array([1, 2, 128, 255], np.uint8), shape)).view(bool)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray])
def test_any_byte_but_0_is_1(backend, name, layout):
    pairs = zip(truths(SHAPE, 0), truths(SHAPE, 1), strict=True)
    clean, odd = (CALLS[name](*(backend.put(layout(mask.view(np.uint8)).view(bool)) for mask in p)) for p in pairs)
    assert contents(odd) == contents(clean)


@pytest.mark.parametrize("blend", ["mean", "gaussian"])
def test_stitched_bools_count_as_1(backend, blend):
    clean, odd = (GRID.stitch(backend.put(patches), blend) for patches in truths((len(GRID), *GRID.patch), 2))
    assert contents(odd) == contents(clean)


@pytest.mark.parametrize("mode", ["maximum", "minimum", "mean", "median", "linear_ramp"])
def test_padding_computed_from_bools(mode):
    clean, odd = (medvox.pad(mask, 2, mode) for mask in truths((5, 6), 3))
    np.testing.assert_array_equal(odd.view(np.uint8) != 0, clean)
