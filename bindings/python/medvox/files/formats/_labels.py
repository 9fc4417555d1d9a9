"""Label maps as files hold them: floats, scaled integers, one-hot channels and Slicer's layers."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._volume import Refused, Volume

#: How far a stored label may lie from a whole number. Scaled integers may also be off by half their scale.
TOLERANCE = 0.05


def _integer_type(least: int, most: int) -> np.dtype[Any]:
    for kind in np.uint8, np.int16, np.uint16, np.int32, np.int64:
        if np.iinfo(kind).min <= least and most <= np.iinfo(kind).max:
            return np.dtype(kind)
    raise Refused(f"it holds values from {least:g} to {most:g}, which cannot be labels")


def _rounded(voxels: NDArray[Any], quantum: float) -> NDArray[Any]:
    least, most = float(voxels.min()), float(voxels.max())
    if not np.isfinite([least, most]).all():
        raise Refused("it holds NaN or infinite values, which cannot be labels")
    tolerance = max(TOLERANCE, 0.501 * quantum if quantum < 0.99 else 0)
    result = np.empty_like(voxels, _integer_type(round(least), round(most)))
    # In pieces that stay in the cache, and in the order of memory.
    pieces: Any = np.nditer(
        [voxels, result], ["external_loop", "buffered"], [["readonly"], ["writeonly"]], buffersize=1 << 16
    )
    with pieces:
        for values, labels in pieces:
            whole = np.rint(values)
            errors = np.abs(values - whole)
            if errors.max() > tolerance:
                raise Refused(
                    f"it holds {values[errors.argmax()]:.6g}, but labels must be whole numbers, within {tolerance:.2g}"
                )
            labels[...] = whole
    return result


def _argmax(voxels: NDArray[Any]) -> NDArray[Any]:
    best = voxels[:1].copy("K")
    result = np.zeros_like(best, _integer_type(0, len(voxels)))
    for channel in range(1, len(voxels)):
        result[0][voxels[channel] > best[0]] = channel
        np.maximum(best, voxels[channel], out=best)
    return result


def _is_one_hot(voxels: NDArray[Any]) -> bool:
    return bool((np.count_nonzero(voxels, axis=0) == 1).all() and (voxels.sum(axis=0) == 1).all())


def as_labels(volume: Volume, argmax: bool) -> Volume:
    voxels = volume.voxels
    if len(voxels) > 1 and not volume.segments:
        if not (argmax or _is_one_hot(voxels)):
            raise Refused(
                f"it has {len(voxels)} channels or colours that are not one-hot, but a label map has one "
                "(--argmax takes the highest channel as the label)"
            )
        voxels = _argmax(voxels)
    elif voxels.dtype.kind == "f":
        voxels = _rounded(voxels, volume.quantum)
    return replace(volume, voxels=voxels.view(np.uint8) if voxels.dtype == bool else voxels)


def is_layered(volume: Volume) -> bool:
    """Whether the labels are anything other than the values of one channel."""
    return len(volume.voxels) > 1 or any(segment.label != segment.value for segment in volume.segments)


def present(volume: Volume) -> set[int]:
    """The non-zero labels that have a voxel."""
    if not is_layered(volume):
        return set(np.unique(volume.voxels).tolist()) - {0}
    return {segment.label for segment in volume.segments if (volume.voxels[segment.layer] == segment.value).any()}


def mask(volume: Volume, labels: Collection[int]) -> NDArray[np.bool_]:
    """The voxels that belong to any of the labels."""
    result: NDArray[np.bool_] = np.zeros_like(volume.voxels[0], bool)
    if is_layered(volume):
        parts = [(segment.layer, segment.value) for segment in volume.segments if segment.label in labels]
        if 0 in labels:
            result |= ~volume.voxels.any(axis=0)
    else:
        parts = [(0, label) for label in labels]
    for layer, value in parts:
        result |= volume.voxels[layer] == value
    return result


def has_overlap(volume: Volume) -> bool:
    """Whether any voxel lies in two segments, so that `flattened` would lose something."""
    if not is_layered(volume):
        return False
    covered = np.zeros_like(volume.voxels[0], bool)
    for segment in volume.segments:
        inside = volume.voxels[segment.layer] == segment.value
        if covered[inside].any():
            return True
        if segment.label != 0:
            covered |= inside
    return False


def by_combination(
    volumes: Sequence[Volume], labels: Iterable[int]
) -> tuple[list[NDArray[np.int32]], list[frozenset[int]]]:
    """Label maps that lose nothing: a voxel's value is the place, in the second result, of the `labels` that it has."""
    maps = [np.zeros_like(volume.voxels[0], np.int32) for volume in volumes]
    combinations: list[frozenset[int]] = [frozenset()]
    for label in labels:
        masks = [mask(volume, [label]) for volume in volumes]
        before = [values[inside] for values, inside in zip(maps, masks, strict=True)]
        met = np.flatnonzero(np.bincount(np.concatenate(before)))
        for values, inside, old in zip(maps, masks, before, strict=True):
            values[inside] = len(combinations) + np.searchsorted(met, old)
        combinations += [combinations[place] | {label} for place in met]
    return maps, combinations


def flattened(volume: Volume) -> Volume:
    """One label for each voxel. Where segments overlap, the last listed wins, as in Slicer's own export."""
    if not is_layered(volume):
        return volume
    labels = [segment.label for segment in volume.segments]
    result = np.zeros_like(volume.voxels[:1], _integer_type(min(0, *labels), max(labels)))
    for segment in volume.segments:
        inside = volume.voxels[segment.layer] == segment.value
        if covered := np.count_nonzero(result[0][inside]):
            volume = volume.warned(f"the segment {segment.name!r} overlaps {covered} voxels of others, and takes them")
        result[0][inside] = segment.label
    return replace(volume, voxels=result, segments=tuple(s._replace(layer=0, value=s.label) for s in volume.segments))


def numbered_like(pred: Volume, ref: Volume) -> Volume:
    """Slicer numbers segments as they are drawn, so those of one name take the reference's label."""
    by_name = [{segment.name: segment.label for segment in volume.segments} for volume in (pred, ref)]
    if len(by_name[0]) < len(pred.segments) or len(by_name[1]) < len(ref.segments):
        return pred  # names that repeat identify nothing
    shared = {name: by_name[1][name] for name in by_name[0].keys() & by_name[1].keys()}
    if all(by_name[0][name] == label for name, label in shared.items()):
        return pred
    free = itertools.count(max(*by_name[0].values(), *by_name[1].values()) + 1)
    segments = tuple(s._replace(label=shared[s.name] if s.name in shared else next(free)) for s in pred.segments)
    return replace(pred, segments=segments).warned("its segments are matched to the reference's by name, not by value")
