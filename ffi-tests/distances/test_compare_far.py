"""Maps with enough far points for the tree of bricks, against SciPy's k-d tree; and maps in mixed memory orders."""

import itertools

import numpy as np
import pytest
from scipy.spatial import KDTree

import medvox
from compare_oracle import edges

NORMS = {"euclidean": 2, "taxicab": 1, "chessboard": np.inf}


def specks(rng, shape, share):
    return rng.random(shape, np.float32) < share


def balls(rng):
    z, y, x = np.ogrid[:150, :140, :170]
    return [(z - a) ** 2 + (y - b) ** 2 + (x - c) ** 2 < 45**2 for a, b, c in ((45, 45, 45), (104, 90, 124))]


MAPS = {
    "specks": lambda rng: [specks(rng, (170, 150, 190), share) for share in (0.0005, 0.002)],
    "a cloud in one corner": lambda rng: [
        specks(rng, (140, 140, 140), 0.001),
        np.pad(specks(rng, (60, 60, 60), 0.02), (0, 80)),
    ],
    "specks in 2D": lambda rng: [specks(rng, (1500, 1300), share) for share in (0.001, 0.004)],
    "balls": balls,
}


@pytest.mark.parametrize("metric", NORMS)
@pytest.mark.parametrize("spacing", [(1, 1, 1), (0.7, 0.9, 9.1), (400, 0.3, 1), (1e-20, 3e-20, 2e-20)], ids=str)
@pytest.mark.parametrize("name", MAPS)
def test_every_distance_is_the_k_d_trees(name, spacing, metric):
    masks = MAPS[name](np.random.default_rng(0))
    spacing = spacing[-masks[0].ndim :]
    points = medvox.surface_points(*map(np.asfortranarray, masks), spacing, metric=metric, device="cpu")
    indices = np.stack([points[f"index_{axis}"] for axis in range(len(spacing))], axis=1)
    for side, source, target in ("pred", *masks), ("ref", *masks[::-1]):
        rows = np.flatnonzero(np.asarray(points["side"]) == side)
        assert len(rows) == edges(source).sum()
        rows = rows[:: 1 + len(rows) // 3000]
        tree = KDTree(np.argwhere(edges(target)) * spacing)
        expected, _ = tree.query(indices[rows] * spacing, p=NORMS[metric])
        np.testing.assert_allclose(points["distance"][rows], expected, rtol=1e-10)


def test_many_labels_in_several_rounds_are_each_as_alone():
    pred, ref = np.random.default_rng(0).integers(0, 120, (2, 80, 72, 72), np.uint8)
    table = medvox.compare(pred, ref, 1, convention="medpy", device="cpu")
    for label in 1, 60, 119:
        alone = medvox.compare(pred, ref, 1, convention="medpy", labels=[label], device="cpu")
        assert [table[name][label - 1] for name in SCORES] == [alone[name][0] for name in SCORES]


SCORES = "label", "dice", "hd", "hd95", "assd", "worst_pred_0", "worst_ref_1"


def in_order(array, order):
    return np.ascontiguousarray(array.transpose(order)).transpose(np.argsort(order))


def assert_same_scores(table, expected):
    for name in SCORES:
        np.testing.assert_allclose(table[name], expected[name], rtol=1e-13)


def blocks(seed, shape):
    coarse = np.random.default_rng(seed).integers(0, 5, [length // 5 + 1 for length in shape], np.uint8)
    return coarse[np.ix_(*(np.arange(length) // 5 for length in shape))]


@pytest.mark.parametrize("shape", [(70, 21, 530), (530, 75)], ids=str)
@pytest.mark.parametrize(
    "options", [{}, {"ignore": 2}, {"ignore": 0}, {"regions": {"a": [1, 2], "b": [0, 4]}, "ignore": 3}], ids=str
)
def test_each_map_may_lie_in_any_order(shape, options):
    pred, ref, spacing = blocks(0, shape), blocks(1, shape), (2, 0.7, 1.1)[: len(shape)]
    expected = medvox.compare(pred, ref, spacing, device="cpu", **options)
    orders = list(itertools.permutations(range(len(shape))))
    for own, other in itertools.product(orders, {orders[0], orders[-1]}):
        table = medvox.compare(in_order(pred, own), in_order(ref, other), spacing, device="cpu", **options)
        assert_same_scores(table, expected)


@pytest.mark.parametrize("dtype", ["?", "i2", "f4", "f8"])
@pytest.mark.parametrize("shape", [(9, 11, 3), (9, 11, 30), (3, 10, 600), (20, 64)], ids=str)
def test_channels_may_lie_last(shape, dtype):
    rng = np.random.default_rng(0)
    # The masks overlap, and their values vary within them.
    pred, ref = (np.stack([blocks(seed + c, shape) > 2 for c in range(3)]) for seed in (0, 5))
    pred, ref = ((masks * rng.integers(1, 3, masks.shape)).astype(dtype) for masks in (pred, ref))
    expected, last = medvox.compare(pred, ref, 1, channels=True, device="cpu"), (*range(1, pred.ndim), 0)
    for maps in (in_order(pred, last), ref), (in_order(pred, last), in_order(ref, last)), (pred.copy("F"), ref):
        assert_same_scores(medvox.compare(*maps, 1, channels=True, device="cpu"), expected)


def test_a_share_among_channels_last_is_refused():
    masks = np.zeros((4, 90, 3), np.float32)
    masks[2, 70, 1] = 0.5
    with pytest.raises(medvox.Error, match=r"0\.5"):
        medvox.compare(*[np.moveaxis(masks, -1, 0)] * 2, 1, channels=True, device="cpu")
