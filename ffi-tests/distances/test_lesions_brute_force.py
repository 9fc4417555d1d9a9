"""Seeded maps and rules: a mask for every lesion, against the CPU path and the kernels."""

import numpy as np
import pytest

import compare_oracle
import lesion_oracle as oracle
import medvox
from layouts import LAYOUTS

SHAPES = [(9, 11, 21), (20, 7, 12), (1, 20, 24), (26, 70), (140, 5), (17, 1, 19)]
REGIONS = {"all": [1, 2, 3], "core": [3, 1], "none": [9], "outside": [0]}
SCORES = ("dice", "iou", "hd", "hd95", "assd", "nsd", "nsd_averaged", "centroid_distance")
MISS = 99.0


def boxes(rng, shape):
    labels = np.zeros(shape, int)
    for _ in range(rng.integers(1, 18)):
        labels[tuple(slice(start, start + rng.integers(1, 7)) for start in rng.integers(0, shape))] = rng.integers(1, 5)
    return labels


def case(seed):
    rng, shape = np.random.default_rng(seed), SHAPES[seed % len(SHAPES)]
    ref = boxes(rng, shape)
    pred = np.maximum(np.roll(ref, rng.integers(-1, 2, len(shape)), range(len(shape))), boxes(rng, shape))
    pred *= rng.random(shape) < rng.choice([0.7, 1])
    options = {
        "matching": ["greedy", "bipartite", "zones", "zones"][seed // len(SHAPES) % 4],
        "connectivity": [None, *([4, 8] if len(shape) == 2 else [6, 18])][rng.integers(3)],
        "score": rng.choice(["iou", "dice"]),
        "threshold": rng.choice([0, 0.1, 0.5]),
        "min_volume": rng.choice([0, 6]),
        "ignore": [[], [4], [2, 4]][rng.integers(3)],
        "convention": rng.choice(["monai", "medpy", "itk"]),
    }
    options |= [{}, {"labels": [3, 7, 1]}, {"regions": REGIONS}, {"instances": True}][rng.integers(4)]
    options["dilation"] = rng.integers(4) * (options["matching"] == "zones" and "instances" not in options)
    types = rng.choice(["uint8", "int16", "int64", "float32"], 2)
    maps = [
        LAYOUTS[rng.choice(list(LAYOUTS))](each.astype(kind)) for each, kind in zip((pred, ref), types, strict=True)
    ]
    return *maps, (2.5, 0.5, 1.0)[-len(shape) :], options


def objects(pred, ref, members, options):
    """The predicted objects, the lesions, and the lesions' zones."""
    kept = ~np.isin(ref, options["ignore"])
    if members is None:
        return oracle.instances(pred * kept), *[oracle.instances(ref * kept)] * 2
    zones = oracle.zones(np.isin(ref, members) & kept, options["connectivity"], options["dilation"])
    preds = oracle.parts(np.isin(pred, members) & kept, options["connectivity"])
    return preds, *({number: both[part] for number, both in zones.items()} for part in (0, 1))


def pairs_of(preds, refs, zones, rows, options):
    if options["matching"] == "zones":
        return [(p, r) for p in preds for r in zones if (preds[p] & zones[r]).any()]
    scores = oracle.candidates(preds, refs, options["score"], options["threshold"])
    if options["matching"] == "greedy":
        return oracle.greedy(scores)
    # Several matchings may have the best sum, so the library's own is taken once it is shown to be one.
    pairs = [(row["pred_id"], row["ref_id"]) for row in rows if row["pred_id"] and row["ref_id"]]
    assert len({pred for pred, _ in pairs}) == len(pairs)
    assert sum(scores[pair] for pair in pairs) == pytest.approx(oracle.best_sum(scores), rel=1e-12)
    return pairs


def expected_row(lesion, spacing, convention):
    outcome, ref_id, pred_id, count, pred, ref = lesion
    row = {"outcome": outcome, "ref_id": ref_id, "pred_id": pred_id, "pred_objects": count}
    for axis, indices in enumerate(np.nonzero(ref if ref_id else pred)):
        row |= {f"start_{axis}": indices.min(), f"stop_{axis}": indices.max() + 1, f"centroid_{axis}": indices.mean()}
    row |= {"pred_volume": pred.sum() * np.prod(spacing), "ref_volume": ref.sum() * np.prod(spacing)}
    if pred.any() and ref.any():
        return row | compare_oracle.row(pred, ref, spacing, convention, "euclidean", [95], 1.2)
    return row | {score: 0 if score in ("dice", "iou", "nsd", "nsd_averaged") else MISS for score in SCORES}


def expected_scores(rows):
    found, false, missed = (
        [row for row in rows if row["outcome"] == name] for name in ("found", "false_positive", "missed")
    )
    counted, weight = found + false + missed, len(found) + len(false) / 2 + len(missed) / 2
    scores = {"tp": len(found), "fp": len(false), "fn": len(missed)}
    scores |= {
        "fp_volume": sum(row["pred_volume"] for row in false),
        "fn_volume": sum(row["ref_volume"] for row in missed),
    }
    scores |= {"f1": len(found) / (weight or np.nan), "pq": sum(row["iou"] for row in found) / (weight or np.nan)}
    for prefix, own in ("matched", found), ("lesionwise", counted):
        scores |= {f"{prefix}_{score}": sum(row[score] for row in own) / (len(own) or np.nan) for score in SCORES}
    return scores | {"sq": scores["matched_iou"]}


def assert_has(row, wanted):
    oracle.assert_has(row, wanted, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("seed", range(96))
def test_every_lesion_and_score_is_that_of_brute_force(backend, seed):
    pred, ref, spacing, options = case(seed)
    result = medvox.compare_lesions(backend.put(pred), backend.put(ref), spacing, tolerance=1.2, empty=MISS, **options)
    kept = ~np.isin(ref, options["ignore"])
    labels = options.get("labels", sorted({*pred[kept].astype(int), *ref[kept].astype(int)} - {0}))
    members = dict(enumerate(REGIONS.values())) if "regions" in options else {label: [label] for label in labels}
    members = {1: None} if "instances" in options else members
    assert result.scores["label"].tolist() == list(members)
    for scores in result.scores:
        rows = result.lesions[result.lesions["label"] == scores["label"]]
        preds, refs, zones = objects(pred, ref, members[scores["label"]], options)
        pairs = pairs_of(preds, refs, zones, rows, options)
        lesions = oracle.lesions(preds, refs, pairs, options["min_volume"] / np.prod(spacing))
        expected = [expected_row(lesion, spacing, options["convention"]) for lesion in lesions]
        for row, wanted in zip(rows, expected, strict=True):
            assert_has(row, wanted)
        assert_has(scores, expected_scores(expected))
