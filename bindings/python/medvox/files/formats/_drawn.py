"""Pictures are made to be looked at. This finds the image, or the labels, in their colours, alpha and soft edges."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._volume import Refused, Segment, Volume

#: A grey is the label of its own value. Any other colour is this plus 0xRRGGBB, so that blue is not white.
_COLOURED = 1 << 24
_LEAST_BLENDS = 3  # the number of values in between that proves an edge to be smoothed
_BRIGHT = 128  # Masks that are made for the eye are at least as bright.


def _without_alpha(volume: Volume) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """The colours, and the alpha channel if it varies."""
    if len(volume.voxels) not in (2, 4):
        return volume.voxels, None
    alpha = volume.voxels[-1:]
    return volume.voxels[:-1], None if alpha.min() == alpha.max() else alpha


def _is_grey(colours: NDArray[Any]) -> bool:
    return bool((colours == colours[0]).all())


def as_image(volume: Volume, in_colour: bool) -> Volume:
    """Grey has one channel, however it is saved, or three `in_colour`: among pictures that have colour."""
    if volume.family != "picture":
        return volume
    colours, alpha = _without_alpha(volume) if volume.colours else (volume.voxels, None)
    if _is_grey(colours):
        colours = colours[:1].repeat(3, 0) if in_colour else colours[:1]
    if alpha is None:
        return replace(volume, voxels=colours)
    volume = volume.warned("its alpha varies, and is kept as the last channel")
    return replace(volume, voxels=np.concatenate([colours, alpha]))


def _solid(labels: NDArray[Any]) -> NDArray[Any]:
    """The values that fill a square of 3 x 3 somewhere."""
    width, height = labels.shape[1:3]
    middle = labels[:, 1:-1, 1:-1]
    around = (labels[:, i : width - 2 + i, j : height - 2 + j] for i in range(3) for j in range(3))
    return np.unique(middle[np.all([each == middle for each in around], axis=0)])


def _blends(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The values but 0 that have an inside, and those that only lie in thin lines, as those of a smoothed edge do."""
    present = np.unique(labels)
    present = present[present != 0]
    solid = np.intersect1d(present, _solid(labels)) if len(present) > 1 and min(labels.shape[1:3]) > 2 else present
    return solid, np.setdiff1d(present, solid)


def _lie_between(labels: NDArray[Any], values: NDArray[Any]) -> bool:
    """Whether most pixels of these values have a darker and a brighter neighbour. Small objects have no brighter."""
    padded = np.pad(labels, ((0, 0), (1, 1), (1, 1), (0, 0)), "edge")
    width, height = labels.shape[1:3]
    chosen = np.isin(labels, values)
    around = np.array([padded[:, i : width + i, j : height + j][chosen] for i in range(3) for j in range(3)])
    return bool(np.mean((around.min(0) < labels[chosen]) & (around.max(0) > labels[chosen])) > 0.5)


def _thresholded(volume: Volume, top: int, cause: str) -> Volume:
    voxels = (volume.voxels > top // 2) * np.uint8(top)
    return replace(volume, voxels=voxels).warned(f"{cause}; greys above {top // 2} are taken as {top}, the rest as 0")


def without_grey_edges(volume: Volume) -> Volume:
    """A black and white mask that was smoothed, resized or saved as JPEG would have a label for each grey."""
    greys = volume.voxels
    if greys.dtype != np.uint8 or greys.shape[3] > 1 or len(greys) > 1:
        return volume
    if volume.lossy and len(np.unique(greys)) > 2:
        if greys.max() < _BRIGHT or np.mean((greys > 63) & (greys < 192)) > 0.25 * np.mean(greys >= 192):
            raise Refused("its lossy compression has changed its values, so they are no labels: save it as PNG")
        return _thresholded(volume, 255, "its lossy compression has left greys in a black and white mask")
    if (top := int(greys.max())) < _BRIGHT:
        return volume
    solid, thin = _blends(greys)
    thin = thin[thin < top]
    if len(thin) < max(len(solid), 1) or not _lie_between(greys, thin):
        return volume
    if len(thin) >= _LEAST_BLENDS and not (solid < top).any():
        return _thresholded(volume, top, f"its edges are smoothed with {len(thin)} greys")
    return volume.warned(f"{len(thin)} of its greys lie only along edges, as if smoothed, but each is taken as a label")


def colours_as_labels(volume: Volume) -> Volume | None:
    """One label for each colour, where black and what cannot be seen are background. None if colours are blended."""
    colours, alpha = _without_alpha(volume)
    if alpha is not None:
        # A shape on a clear ground is all in the alpha channel if its own colour is black.
        colours = colours * (alpha > 0) if colours.any(where=alpha > 0) else alpha
    if _is_grey(colours):
        return replace(volume, voxels=colours[:1], colours=False)
    if colours.dtype != np.uint8 or volume.lossy:
        return None
    red, green, blue = colours.astype(np.int32)
    labels = np.where((red == green) & (green == blue), red, _COLOURED | red << 16 | green << 8 | blue)[None]
    solid, thin = _blends(labels)
    if len(thin) >= _LEAST_BLENDS * max(len(solid), 1) and len(thin) > _LEAST_BLENDS:
        return None
    present = np.union1d(solid, thin).tolist()
    names = (f"#{label - _COLOURED if label >= _COLOURED else label * 0x010101:06x}" for label in present)
    segments = tuple(Segment(label, name, 0, label) for label, name in zip(present, names, strict=True))
    return replace(volume, voxels=labels, segments=segments, colours=False)
