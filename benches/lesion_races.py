"""Overlaps and lesion-wise scores, beside what a skilled user of SciPy would write."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import ndimage

import hard_inputs
import medvox
import reference
from reference import Array, Row
from timing import Result, race
from workloads import Workloads

REGIONS = {"wt": [1, 2, 3], "tc": [1, 3], "et": [3]}
DILATION, MIN_VOLUME, MISS = 3, 50, 374


def _by_zone(pred: Array, ref: Array) -> Row:
    """BraTS 2023's scores of two masks of 1 mm, with every step cropped to a box."""
    import cc3d
    import surface_distance

    grown = np.zeros_like(ref)
    for box in ndimage.find_objects(cc3d.connected_components(ref)):
        box = tuple(slice(max(axis.start - DILATION, 0), axis.stop + DILATION) for axis in box)
        grown[box] |= ndimage.binary_dilation(ref[box], ndimage.generate_binary_structure(3, 2), DILATION)
    zones, parts = cc3d.connected_components(grown), cc3d.connected_components(pred)
    part_boxes, scores, used = ndimage.find_objects(parts), [], set()
    for zone, box in enumerate(ndimage.find_objects(zones), start=1):
        ids = [part for part in np.unique(parts[box][zones[box] == zone]) if part]
        used.update(ids)
        axes = zip(box, *(part_boxes[part - 1] for part in ids), strict=True)
        box = tuple(slice(min(each.start for each in axis), max(each.stop for each in axis)) for axis in axes)
        a, b = np.isin(parts[box], ids), ref[box] & (zones[box] == zone)
        if b.sum() > MIN_VOLUME and ids:
            hd95 = surface_distance.compute_robust_hausdorff(
                surface_distance.compute_surface_distances(b, a, (1, 1, 1)), 95
            )
            scores.append((2 * (a & b).sum() / (a.sum() + b.sum()), hd95))
        elif b.sum() > MIN_VOLUME:
            scores.append((0, MISS))
    dice, hd95 = np.mean(scores + [(0, MISS)] * (len(part_boxes) - len(used)), axis=0)
    return {"lesionwise_dice": dice, "lesionwise_hd95": hd95}


def _pairs(pred: Array, ref: Array) -> Array:
    """The voxels of each pair of uint8 labels."""
    return np.bincount((pred.astype(np.uint16) << 8 | ref).ravel(), minlength=1 << 16).reshape(256, 256)


def _matched_hd95(pred: Array, ref: Array, spacing: tuple[float, ...]) -> float:
    """Of instances that are paired at an IoU above 0.5."""
    shared = _pairs(pred, ref)
    iou = shared / np.maximum(np.add.outer(shared.sum(1), shared.sum(0)) - shared, 1)
    ours, theirs = (ids + 1 for ids in np.nonzero(iou[1:, 1:] > 0.5))
    renamed = np.zeros(256, np.uint8)
    renamed[ours] = theirs
    rows = reference.compare(renamed[pred], ref, spacing, 1.0)
    return float(np.mean([rows[lesion]["hd95"] for lesion in theirs.tolist()]))


def lesions(work: Workloads) -> Iterator[Result]:
    pred, ref = hard_inputs.metastases()

    def zones() -> medvox.Table:
        return medvox.compare_lesions(
            pred,
            ref,
            1,
            matching="zones",
            dilation=DILATION,
            min_volume=MIN_VOLUME,
            regions=REGIONS,
            convention="deepmind",
            empty=MISS,
        ).scores

    def by_region() -> list[Row]:
        return [_by_zone(np.isin(pred, labels), np.isin(ref, labels)) for labels in REGIONS.values()]

    for ours, theirs in zip(zones(), by_region(), strict=True):
        np.testing.assert_allclose([ours[name] for name in theirs], list(theirs.values()), 1e-6)
    yield race("lesions by zone, metastases", zones, {"tuned SciPy": by_region}, pred, ref)

    spine = work.pairs["spine"]
    instances, scipy = partial(medvox.compare_lesions, *spine, instances=True), partial(_matched_hd95, *spine)
    np.testing.assert_allclose(instances().scores["matched_hd95"], scipy(), 1e-6)
    yield race("instances, spine", instances, {"tuned SciPy": scipy}, *spine[:2])

    maps = np.random.default_rng(0).integers(0, 62, work.body.ref.shape, np.uint8), work.body.ref
    np.testing.assert_array_equal(medvox.overlaps(*maps)["count"], (counts := _pairs(*maps))[counts > 0])
    yield race(
        "overlaps, noise against the body", partial(medvox.overlaps, *maps), {"NumPy": partial(_pairs, *maps)}, *maps
    )
