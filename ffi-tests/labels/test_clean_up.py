"""Keeping the largest components, removing small ones and filling holes, against SciPy and cc3d."""

import numpy as np
import pytest

import medvox
from layouts import LAYOUTS

ndimage = pytest.importorskip("scipy.ndimage")

#: The most axes on which two neighbours differ.
REACH = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3}


def parts(mask, connectivity):
    """The mask of each component, in C order of their first voxels."""
    numbers, count = ndimage.label(mask, ndimage.generate_binary_structure(mask.ndim, REACH[connectivity]))
    return [numbers == number for number in range(1, count + 1)]


def without(labels, connectivity, chosen, doomed):
    result = labels.copy()
    for label in (set(np.unique(labels).tolist()) if chosen is None else set(chosen)) - {0}:
        for part in doomed(parts(labels == label, connectivity)):
            result[part] = 0
    return result


def filled(labels, connectivity, chosen):
    result, inner = labels.copy(), (slice(1, -1),) * labels.ndim
    neighbours = ndimage.generate_binary_structure(labels.ndim, REACH[connectivity])
    for part in parts(labels == 0, connectivity):
        around = np.unique(labels[ndimage.binary_dilation(part, neighbours) & ~part])
        if part[inner].sum() == part.sum() and len(around) == 1 and (chosen is None or around[0] in chosen):
            result[part] = around[0]
    return result


@pytest.mark.parametrize("seed", range(40))
def test_each_rule_against_scipy(backend, seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(1, [25, 80] if seed % 2 else [9, 12, 70]))
    connectivity = int(rng.choice([4, 8] if seed % 2 else [6, 18, 26]))
    dtype = ["u1", "i2", "i8", "f4", "i4"][seed % 5]
    ids = np.array([1, 2, 100 if dtype == "u1" else -3000])
    blocks = ids[np.indices(shape)[-1] // 9 % 3] if seed % 3 else rng.choice(ids, shape)
    labels = (blocks * (rng.random(shape) < rng.choice([0.3, 0.85, 0.95]))).astype(dtype)
    chosen, layout = [None, [2, 9], [1, int(ids[2])]][rng.integers(3)], list(LAYOUTS.values())[rng.integers(5)]
    count, least = int(rng.integers(1, 4)), int(rng.integers(1, 9))
    rules = [
        (medvox.keep_largest, [count], without(labels, connectivity, chosen, lambda p: by_size(p)[count:])),
        (medvox.remove_small, [least], without(labels, connectivity, chosen, lambda p: smaller(p, least))),
        (medvox.fill_holes, [], filled(labels, connectivity, chosen)),
    ]
    for function, arguments, expected in rules:
        options, given = {"labels": chosen, "connectivity": connectivity}, backend.put(layout(labels.copy()))
        np.testing.assert_array_equal(backend.get(function(given, *arguments, **options)), expected, strict=True)
        np.testing.assert_array_equal(backend.get(given), labels)
        assert function(given, *arguments, out=given, **options) is given
        np.testing.assert_array_equal(backend.get(given), expected)


def test_many_components_across_the_threads_slabs():
    labels = np.random.default_rng(0).random((70, 60, 130)) < 0.3
    numbers, _ = ndimage.label(labels)
    expected = labels & (np.bincount(numbers.ravel())[numbers] >= 9)
    for threads in 1, 3:
        np.testing.assert_array_equal(medvox.remove_small(labels, 9, connectivity=6, threads=threads), expected)


def by_size(masks):
    return sorted(masks, key=lambda mask: -mask.sum())


def smaller(masks, least):
    return [mask for mask in masks if mask.sum() < least]


def test_the_first_of_equals_stays(backend):
    row = np.array([[1, 1, 0, 1, 1, 0, 1]], bool)
    for labels in row, row.T, np.asfortranarray(np.tile(row, (2, 1))):
        kept = backend.get(medvox.keep_largest(backend.put(labels)))
        assert np.array_equal(kept, labels & (np.indices(labels.shape)[np.argmax(labels.shape)] < 2))


def test_an_enclosed_label_stays_and_a_gap_between_two_labels_too(backend):
    labels = np.ones((7, 9), np.uint8)
    labels[2, 2], labels[2, 3], labels[4, 6] = 2, 0, 0
    expected = labels.copy()
    expected[4, 6] = 1
    np.testing.assert_array_equal(backend.get(medvox.fill_holes(backend.put(labels))), expected)


def test_a_volume_is_in_the_spacings_units(backend):
    labels = backend.put(np.array([[1, 1, 0, 1, 0, 2]], np.uint8))
    assert backend.get(medvox.remove_small(labels, min_volume=12, spacing=(2, 3))).tolist() == [[1, 1, 0, 0, 0, 0]]
    assert not backend.get(medvox.remove_small(labels, min_volume=12.01, spacing=(2, 3))).any()


def test_empty_maps(backend):
    for labels in np.zeros((0, 4), np.uint8), np.zeros((3, 4, 5), np.uint8):
        for result in medvox.keep_largest(backend.put(labels)), medvox.fill_holes(backend.put(labels)):
            np.testing.assert_array_equal(backend.get(result), labels, strict=True)


@pytest.mark.parametrize(
    ("call", "word"),
    [
        (lambda a: medvox.keep_largest(a, 0), "count"),
        (lambda a: medvox.keep_largest(a, connectivity=6), "connectivity"),
        (lambda a: medvox.keep_largest(a, out=a[::-1]), "out"),
        (lambda a: medvox.keep_largest(a, out=a.astype(np.int8)), "out"),
        (lambda a: medvox.keep_largest(a[0]), "segmentation"),
        (lambda a: medvox.fill_holes(a / 2), "segmentation"),
        (lambda a: medvox.remove_small(a), "min_voxels"),
        (lambda a: medvox.remove_small(a, min_volume=3), "spacing"),
        (lambda a: medvox.remove_small(a, min_volume=np.nan, spacing=1), "min_volume"),
    ],
)
def test_bad_input_is_named(call, word):
    with pytest.raises(medvox.ArgumentError, match=word):
        call(np.eye(4, dtype=np.uint8))


@pytest.mark.unsanitised
@pytest.mark.parametrize("name", ["ct/abdomen_pred", "brain/pred"])
def test_real_predictions_against_cc3d_and_scipy(backend, scan, name):
    cc3d, labels = pytest.importorskip("cc3d"), scan(name)[0]
    numbers = cc3d.connected_components(labels, connectivity=26)
    sizes, owners = np.bincount(numbers.ravel()), np.zeros(numbers.max() + 1, np.uint8)
    owners[numbers] = labels
    largest = [np.flatnonzero(owners == label)[sizes[owners == label].argmax()] for label in np.unique(owners)]
    given = backend.put(labels)
    np.testing.assert_array_equal(backend.get(medvox.keep_largest(given)), labels * np.isin(numbers, largest))
    np.testing.assert_array_equal(backend.get(medvox.remove_small(given, 50)), labels * (sizes[numbers] >= 50))
    mask = labels == labels.max()
    np.testing.assert_array_equal(backend.get(medvox.fill_holes(backend.put(mask))), ndimage.binary_fill_holes(mask))
