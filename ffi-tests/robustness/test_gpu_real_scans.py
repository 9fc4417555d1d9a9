"""Every job on real CT: the kernels against the CPU path."""

import numpy as np
import pytest

import medvox

CASE_TABLES = ["geometry", "crop", "foreground", "labels", "components", "histogram"]


@pytest.fixture(scope="module", params=["abdomen", "body"])
def ct(request, scan):
    """An image, a prediction, a reference and their spacing. The body has no prediction, so its labels are moved."""
    image, spacing = scan(f"ct/{request.param}_image", np.int16)
    if request.param == "abdomen":
        return image, scan("ct/abdomen_pred")[0], scan("ct/abdomen_ref")[0], spacing
    ref = scan("ct/body_labels")[0]
    return image, np.roll(ref, (1, -2, 5), (0, 1, 2)), ref, spacing


def assert_same_table(got, expected):
    """Sums of doubles may be taken in another order."""
    assert got.columns == expected.columns
    for name in expected.columns:
        if name.startswith(("asd", "assd", "mean", "stdev", "sum")):
            np.testing.assert_allclose(got[name], expected[name], rtol=1e-12, err_msg=name)
        else:
            np.testing.assert_array_equal(got[name], expected[name], err_msg=name)


def on_both(cuda, function, *arrays, **options):
    return function(*map(cuda.put, arrays), **options), function(*arrays, **options)


@pytest.mark.parametrize("convention", ["monai", "medpy", "deepmind", "itk"])
def test_distances(cuda, ct, convention):
    _, pred, ref, spacing = ct
    assert_same_table(*on_both(cuda, medvox.compare, pred, ref, spacing=spacing, tolerance=3.0, convention=convention))


def test_morphological_distance(cuda, ct):
    _, pred, ref, _ = ct
    assert_same_table(*on_both(cuda, medvox.morphological_table, pred, ref))


def test_distance_transform(cuda, ct):
    _, _, ref, spacing = ct
    got, expected = on_both(cuda, medvox.distance_transform, ref, spacing=spacing)
    np.testing.assert_array_equal(cuda.get(got), expected)


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
def test_label_statistics(cuda, ct, dtype):
    image, _, ref, spacing = ct
    image = image if dtype == np.int16 else (image / 7).astype(dtype)
    assert_same_table(*on_both(cuda, medvox.label_stats, image, ref, spacing=spacing))


def test_case_statistics(cuda, ct):
    image, _, ref, spacing = ct
    got, expected = on_both(cuda, medvox.case_stats, image, ref, spacing=spacing, components=True, histogram_bins=100)
    for name in CASE_TABLES:
        assert_same_table(getattr(got, name), getattr(expected, name))


@pytest.mark.parametrize("blend", ["mean", "gaussian"])
def test_patching(cuda, ct, blend):
    image = ct[0][None].astype(np.float32)
    grid = medvox.Grid(image.shape[1:], (24, 48, 48), stride=(18, 36, 36), border="shift")
    got, patches = on_both(cuda, grid.extract, image)
    np.testing.assert_array_equal(cuda.get(got), patches)
    np.testing.assert_allclose(*on_both(cuda, grid.score, image), rtol=1e-12)
    # A network's patches disagree where they overlap.
    patches += np.arange(len(patches), dtype=np.float32).reshape(-1, 1, 1, 1, 1)
    got, expected = on_both(cuda, lambda array: grid.stitch(array, blend), patches)
    np.testing.assert_array_equal(cuda.get(got), expected)
