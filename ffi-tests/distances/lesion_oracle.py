"""Lesion-wise scores the slow way: SciPy's components and dilation, and a mask for every lesion."""

import itertools

import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import linear_sum_assignment


def toy():
    """A prediction and a reference with a good match, a poor one, two misses and two false positives."""
    pred, ref = np.zeros((2, 12, 12, 64), np.uint8)
    ref[2:7, 2:7, 2:7] = ref[2:7, 2:7, 11:16] = ref[2:7, 2:7, 26:31] = ref[2:4, 2:4, 42:44] = 1
    pred[2:7, 2:7, 3:8] = pred[2:7, 2:7, 11:13] = pred[2:4, 2:4, 45:47] = pred[9, 9, 60] = 1
    return pred, ref


def parts(mask, connectivity):
    """By number, in the order of their first voxels."""
    steps = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3, None: mask.ndim}[connectivity]
    numbers, count = ndimage.label(mask, ndimage.generate_binary_structure(mask.ndim, steps))
    return {number: numbers == number for number in range(1, count + 1)}


def instances(ids):
    return {int(number): ids == number for number in np.unique(ids) if number}


def overlap_score(a, b, score):
    return (a & b).sum() / (a | b).sum() if score == "iou" else 2 * (a & b).sum() / (a.sum() + b.sum())


def candidates(preds, refs, score, threshold):
    scores = {(p, r): overlap_score(preds[p], refs[r], score) for p, r in itertools.product(preds, refs)}
    return {pair: value for pair, value in scores.items() if value > 0 and value >= threshold}


def greedy(scores):
    pairs = []
    for pred, ref in sorted(scores, key=lambda pair: (-scores[pair], pair)):
        if all(pred != other and ref != theirs for other, theirs in pairs):
            pairs.append((pred, ref))
    return pairs


def best_sum(scores):
    preds, refs = ({pair[side]: None for pair in scores} for side in (0, 1))
    matrix = np.array([[scores.get((p, r), 0) for r in refs] for p in preds]).reshape(len(preds), len(refs))
    return matrix[linear_sum_assignment(matrix, maximize=True)].sum()


def zones(ref, connectivity, dilation):
    """Each lesion with its zone, numbered by the lesion's first voxel."""
    grown = ndimage.binary_dilation(ref, ndimage.generate_binary_structure(ref.ndim, 2), dilation) if dilation else ref
    found = sorted(parts(grown, connectivity).values(), key=lambda zone: np.argmax(zone & ref))
    return {number: (zone & ref, zone) for number, zone in enumerate(found, 1)}


def lesions(preds, refs, pairs, least_voxels):
    """The outcome, both ids, the number of predicted objects and both masks of each row."""
    rows = []
    for number, mask in refs.items():
        own = sorted(pred for pred, ref in pairs if ref == number)
        outcome = "too_small" if mask.sum() <= least_voxels else "found" if own else "missed"
        rows.append((outcome, number, min(own, default=0), len(own), sum((preds[p] for p in own), mask & False), mask))
    used = {pred for pred, _ in pairs}
    return rows + [("false_positive", 0, p, 1, mask, mask & False) for p, mask in preds.items() if p not in used]


def assert_has(row, wanted, **tolerances):
    """A row of a table holds these words and numbers."""
    words = {name: value for name, value in wanted.items() if isinstance(value, str)}
    numbers = {name: value for name, value in wanted.items() if name not in words}
    assert {name: row[name] for name in words} == words
    assert {name: row[name] for name in numbers} == pytest.approx(numbers, nan_ok=True, **(tolerances or {"abs": 1e-6}))
