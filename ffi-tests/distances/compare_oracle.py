"""Surface distances by brute force: every point against every point."""

import itertools

import numpy as np

CONVENTIONS = {
    "monai": ("edges", "larger", "linear"),
    "medpy": ("edges", "pooled", "linear"),
    "deepmind": ("elements", "larger", "step"),
    "itk": ("solid", "larger", "linear"),
}


def edges(mask):
    padded, inner = np.pad(mask, 1), mask.copy()
    for axis, step in itertools.product(range(mask.ndim), (-1, 1)):
        inner &= np.roll(padded, step, axis)[(slice(1, -1),) * mask.ndim]
    return mask & ~inner


def corners(mask):
    """The voxel corners that touch both the mask and its outside."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(mask, 1), (2,) * mask.ndim)
    inside = windows.sum(tuple(range(mask.ndim, 2 * mask.ndim)))
    return (inside > 0) & (inside < 2**mask.ndim)


def lengths(offsets, metric):
    if metric == "euclidean":
        return np.sqrt((offsets**2).sum(-1))
    return np.abs(offsets).sum(-1) if metric == "taxicab" else np.abs(offsets).max(-1)


def directed(source, other, spacing, surface, metric):
    """The source's points in C order, the distance of each, and the first of its nearest points."""
    find = {"edges": edges, "elements": corners, "solid": lambda mask: mask}[surface]
    points = np.argwhere(find(source))
    targets = np.argwhere(edges(other) if surface == "solid" else find(other))
    distances, partners = np.zeros(len(points)), points.copy()
    for start in range(0, len(points), 256):
        part = slice(start, start + 256)
        pairs = lengths((points[part, None] - targets) * np.asarray(spacing, float), metric)
        distances[part], partners[part] = pairs.min(1), targets[pairs.argmin(1)]
    if surface == "solid":
        inside = other[tuple(points.T)]
        distances[inside], partners[inside] = 0, points[inside]
    return points, distances, partners


def percentile(distances, weights, q, rule):
    if rule == "linear":
        return np.percentile(distances, q)
    order = np.argsort(distances)
    shares = np.cumsum(weights[order]) / weights.sum()
    return distances[order][np.argmax(shares >= q / 100 - 1e-12)]


def row(pred, ref, spacing, convention, metric, percentiles, tolerance, areas=None):
    """The columns for two masks that are not empty. `areas` has each side's weights, for surface elements."""
    surface, pooling, rule = CONVENTIONS.get(convention, convention)
    found = [directed(a, b, spacing, surface, metric) for a, b in ((pred, ref), (ref, pred))]
    distances = [side[1] for side in found]
    weights = areas or [np.ones(len(side)) for side in distances]
    narrow = np.float64 if surface == "elements" else np.float32
    both, all_weights, overlap = np.concatenate(distances), np.concatenate(weights), (pred & ref).sum()
    result = {
        "dice": 2 * overlap / (pred.sum() + ref.sum()),
        "iou": overlap / (pred | ref).sum(),
        "precision": overlap / pred.sum(),
        "recall": overlap / ref.sum(),
        "pred_volume": pred.sum() * np.prod(spacing),
        "ref_count": ref.sum(),
        "hd": both.max(),
        "asd_pooled": np.average(both, weights=all_weights),
        "nsd": np.average(both.astype(narrow) <= narrow(tolerance), weights=all_weights),
    }
    for name, side, weight in zip(("pred_to_ref", "ref_to_pred"), distances, weights, strict=True):
        result[f"hd_{name}"] = side.max()
        result[f"asd_{name}"] = np.average(side, weights=weight)
        result[f"nsd_{name}"] = np.average(side.astype(narrow) <= narrow(tolerance), weights=weight)
        result.update({f"hd{q:g}_{name}": percentile(side, weight, q, rule) for q in percentiles})
    result["asd_averaged"] = (result["asd_pred_to_ref"] + result["asd_ref_to_pred"]) / 2
    result["nsd_averaged"] = (result["nsd_pred_to_ref"] + result["nsd_ref_to_pred"]) / 2
    result["volume_difference"] = (pred.sum() - ref.sum()) * np.prod(spacing)
    result["relative_volume_difference"] = (pred.sum() - ref.sum()) / ref.sum()
    result["centroid_distance"] = np.linalg.norm((np.argwhere(pred).mean(0) - np.argwhere(ref).mean(0)) * spacing)
    result["tolerance"] = tolerance
    result["assd"] = result["asd_averaged" if surface == "solid" else "asd_pooled"]
    for q in percentiles:
        larger = max(result[f"hd{q:g}_pred_to_ref"], result[f"hd{q:g}_ref_to_pred"])
        result[f"hd{q:g}"] = larger if pooling == "larger" else percentile(both, all_weights, q, rule)
    side = int(distances[1].max() > distances[0].max())
    points, _, partners = found[side]
    for name, indices in zip(("pred", "ref")[:: -1 if side else 1], (points, partners), strict=True):
        result.update({f"worst_{name}_{axis}": i for axis, i in enumerate(indices[distances[side].argmax()])})
    return result
