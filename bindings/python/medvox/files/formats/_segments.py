"""Label maps whose structures are listed, and may overlap: layers of voxels, and the segments in them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..._stats.per_label import label_stats
from ._volume import Segment, Volume, integer_type


def with_structure(layers: NDArray[Any], label: int, inside: NDArray[np.bool_]) -> tuple[NDArray[Any], int]:
    """The layers with a mask written into them, and the layer that took it.

    That is the first where it meets no other, so a hundred organs take the memory of one or two.
    """
    place = next((place for place, layer in enumerate(layers) if not np.any(layer, where=inside)), len(layers))
    if place == len(layers):
        grown = no_structures(layers.shape[1:], layers.dtype, place + 1)
        grown[:place], layers = layers, grown
    if label > np.iinfo(layers.dtype).max:
        layers = layers.astype(integer_type(0, label))
    np.copyto(layers[place], label, casting="unsafe", where=inside)
    return layers, place


def no_structures(shape: Sequence[int], dtype: DTypeLike = np.uint8, layers: int = 1) -> NDArray[Any]:
    """Empty layers, each with x fastest as files have it."""
    return np.zeros((layers, *shape[::-1]), dtype).transpose(0, 3, 2, 1)


def layered(
    structures: Iterable[tuple[int, str, NDArray[np.bool_]]], shape: Sequence[int]
) -> tuple[NDArray[Any], tuple[Segment, ...]]:
    """The voxels and segments of a `Volume`, from each structure's label, name and mask."""
    layers, segments = no_structures(shape), []
    for label, name, inside in structures:
        layers, place = with_structure(layers, label, inside)
        segments.append(Segment(label, name, place, label))
    return layers, tuple(segments)


def is_layered(volume: Volume) -> bool:
    """Whether the labels are anything other than the values of one channel."""
    return len(volume.voxels) > 1 or any(segment.label != segment.value for segment in volume.segments)


def values_of(voxels: NDArray[Any]) -> set[int]:
    """The non-zero values of one channel. The core finds them many times as fast as a sort would."""
    return set(label_stats(voxels, voxels, percentiles=None, threads=1)["label"].tolist()) - {0}


def present(volume: Volume) -> set[int]:
    """The non-zero labels that have a voxel."""
    values = [values_of(layer) for layer in volume.voxels]
    if not is_layered(volume):
        return values[0]
    return {segment.label for segment in volume.segments if segment.value in values[segment.layer]}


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
    result = np.zeros_like(volume.voxels[:1], integer_type(min(0, *labels), max(labels)))
    for segment in volume.segments:
        inside = volume.voxels[segment.layer] == segment.value
        if covered := np.count_nonzero(result[0][inside]):
            volume = volume.warned(f"the segment {segment.name!r} overlaps {covered} voxels of others, and takes them")
        result[0][inside] = segment.label
    return replace(volume, voxels=result, segments=tuple(s._replace(layer=0, value=s.label) for s in volume.segments))
