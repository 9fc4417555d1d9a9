"""One table of seeded cases: brute force against the CPU path and the kernels."""

import itertools

import numpy as np
import pytest

import compare_oracle as oracle
import medvox
from layouts import LAYOUTS

PERCENTILES = (0, 33.3, 50, 95, 100)
METRICS = ["euclidean", "taxicab", "chessboard"]
DTYPES = ["uint8", "int16", "int32", "int64", "float32", "float64", "float16", "uint16", "int8", "uint32", "uint64"]


def balls(rng, shape):
    labels, grid = np.zeros(shape, int), np.indices(shape)
    for label in (1, 2, 3, 1, 2):
        centre = rng.uniform(0, shape).reshape(-1, *[1] * len(shape))
        labels[((grid - centre) ** 2).sum(0) < rng.uniform(1, 7) ** 2] = label
    return labels


def noise(rng, shape):
    return rng.integers(1, 4, shape) * (rng.random(shape) < min(0.9, 1500 / np.prod(shape)))


def specks(rng, shape):
    return rng.integers(1, 4, shape) * (rng.random(shape) < 30 / np.prod(shape))


def slabs(rng, shape):
    """Flat faces, where many points tie."""
    labels = np.zeros(shape, int)
    for label in (1, 2, 3):
        starts = rng.integers(0, shape)
        labels[tuple(slice(start, start + rng.integers(1, 13)) for start in starts)] = label
    return labels


SHAPES = [(9, 17, 70), (33, 40, 19), (8, 16, 64), (1, 30, 31), (50, 1, 20), (3, 5, 600), (41, 90), (130, 9), (1, 9)]
SPACINGS = [(1, 1, 1), (3.3, 0.586, 0.586), (0.7, 1.9, 1.1), (1, 1000, 1), (0.25, 0.5, 4)]
KINDS = [(balls, balls), (noise, noise), (balls, specks), (slabs, slabs), (slabs, noise)]


def case(seed):
    rng = np.random.default_rng(seed)
    shape = SHAPES[seed % len(SHAPES)]
    maps = [kind(rng, shape) for kind in KINDS[rng.integers(len(KINDS))]]
    if rng.random() < 0.3:
        maps[1] = np.roll(maps[0], rng.integers(-3, 4, len(shape)), range(len(shape)))
    layouts = [LAYOUTS[name] for name in rng.choice(list(LAYOUTS), 2)]
    layouts[1] = layouts[int(rng.random() < 0.3)]
    maps = [layout(labels.astype(rng.choice(DTYPES))) for labels, layout in zip(maps, layouts, strict=True)]
    return *maps, SPACINGS[rng.integers(len(SPACINGS))][-len(shape) :]


def check(backend, pred, ref, spacing, convention, metric="euclidean"):
    maps = backend.put(pred), backend.put(ref)
    parts = oracle.CONVENTIONS.get(convention, convention)
    chosen = dict(zip(("surface", "pooling", "percentile_rule"), parts, strict=True))
    chosen = {"convention": convention} if isinstance(convention, str) else chosen
    table = medvox.compare(*maps, spacing, percentiles=PERCENTILES, tolerance=2.2, metric=metric, **chosen)
    assert table["label"].tolist() == sorted(set(np.union1d(pred, ref).tolist()) - {0})
    # The areas themselves are checked against DeepMind's library, in test_compare_peers.
    points = medvox.surface_points(*maps, spacing, surface="elements") if parts[0] == "elements" else None
    for got in table:
        a, b = pred == got["label"], ref == got["label"]
        if not (a.any() and b.any()):
            assert (got["status"], got["hd"], got["nsd"]) == ("ref_empty" if a.any() else "pred_empty", np.inf, 0)
            continue
        areas = points and [
            points["weight"][(points["label"] == got["label"]) & (points["side"] == side)] for side in ("pred", "ref")
        ]
        expected = oracle.row(a, b, spacing, convention, metric, PERCENTILES, 2.2, areas)
        assert {name: got[name] for name in expected} == pytest.approx(expected, rel=1e-12, abs=1e-12)


@pytest.mark.parametrize("seed", range(72))
def test_every_convention_and_metric(backend, seed):
    check(backend, *case(seed), list(oracle.CONVENTIONS)[seed % 4], METRICS[seed // 4 % 4 % 3])


@pytest.mark.parametrize(
    "parts", list(itertools.product(["edges", "solid", "elements"], ["larger", "pooled"], ["step"]))
)
def test_options_mix_freely(backend, parts):
    check(backend, *case(0), parts)


@pytest.mark.parametrize("metric", METRICS)
def test_concentric_shells(backend, metric):
    radius = np.sqrt(((np.indices((45, 45, 45)) - 22) ** 2).sum(0))
    check(backend, (radius < 6).astype(np.uint8), (radius < 20).astype(np.uint8), (1, 1, 1), "monai", metric)


@pytest.mark.parametrize("seed", range(12))
def test_each_point_has_its_distance(backend, seed):
    (pred, ref, spacing), surface = case(seed), ("edges", "elements", "solid")[seed % 3]
    table = medvox.surface_points(backend.put(pred), backend.put(ref), spacing, [2], surface=surface, metric="taxicab")
    indices = np.column_stack([table[f"index_{axis}"] for axis in range(pred.ndim)])
    for side, a, b in (("pred", pred == 2, ref == 2), ("ref", ref == 2, pred == 2)):
        rows = table["side"] == side
        if not (a.any() and b.any()):
            assert not rows.any()
            continue
        points, distances, _ = oracle.directed(a, b, spacing, surface, "taxicab")
        np.testing.assert_array_equal(indices[rows], points)
        np.testing.assert_allclose(table["distance"][rows], distances, rtol=1e-12)


@pytest.mark.parametrize("spacing", [(0.8, 0.7, 0.7), (0.3, 0.1, 0.2), (1.5, 0.75, 0.75)])
def test_taxicab_ties_go_to_the_sum_that_rounds_lowest(backend, spacing):
    grid = np.indices((34, 34, 34))
    pred, ref = (((grid - centre) ** 2).sum(0) < 100 for centre in (10, 23))
    table = medvox.surface_points(backend.put(pred), backend.put(ref), spacing, metric="taxicab")
    distances = oracle.directed(pred, ref, spacing, "edges", "taxicab")[1]
    np.testing.assert_array_equal(table["distance"][table["side"] == "pred"], distances)
