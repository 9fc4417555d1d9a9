"""Label maps as files hold them: floats, scaled integers, channels and colours."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._drawn import colours_as_labels, without_grey_edges
from ._segments import layered
from ._volume import Refused, Volume, integer_type

#: How far a stored label may lie from a whole number. Scaled integers may also be off by half their scale.
TOLERANCE = 0.05


def _rounded(voxels: NDArray[Any], quantum: float) -> NDArray[Any]:
    least, most = float(voxels.min()), float(voxels.max())
    if not np.isfinite([least, most]).all():
        raise Refused("it holds NaN or infinite values, which cannot be labels")
    tolerance = max(TOLERANCE, 0.501 * quantum if quantum < 0.99 else 0)
    result = np.empty_like(voxels, integer_type(round(least), round(most)))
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
    result = np.zeros_like(best, integer_type(0, len(voxels)))
    for channel in range(1, len(voxels)):
        result[0][voxels[channel] > best[0]] = channel
        np.maximum(best, voxels[channel], out=best)
    return result


def _is_binary(voxels: NDArray[Any]) -> bool:
    top = voxels.max()
    return bool(top in (0, 1, 255) and all(((channel == 0) | (channel == top)).all() for channel in voxels))


def _is_one_hot(voxels: NDArray[Any]) -> bool:
    return _is_binary(voxels) and bool((np.count_nonzero(voxels, axis=0) == 1).all())


def _as_structures(volume: Volume) -> Volume:
    """Each channel is a mask of its own. Masks may overlap, and a background channel may come first."""
    masks = volume.voxels
    corners = masks[0][np.ix_(*[[0, -1]] * 3)]
    has_background = corners.all() and 2 * np.count_nonzero(masks[0]) > masks[0].size and not masks[1:, 0, 0, 0].any()
    if has_background:
        masks = masks[1:]
        volume = volume.warned("its channels are not one-hot; the first fills the corners, and is taken as background")
    voxels, segments = layered(((n, "", mask != 0) for n, mask in enumerate(masks, 1)), volume.shape)
    return replace(volume, voxels=voxels, segments=segments)


def _from_channels(volume: Volume, argmax: bool) -> Volume:
    voxels = volume.voxels
    if volume.colours and not (voxels.max() == 1 and _is_one_hot(voxels)):
        if (drawn := colours_as_labels(volume)) is not None:
            return drawn
        if not argmax:
            raise Refused("its colours are blended, so they are no labels: save it without smoothing, as PNG")
    if _is_one_hot(voxels):
        return replace(volume, voxels=_argmax(voxels))
    if not argmax:
        if _is_binary(voxels):
            return _as_structures(volume)
        raise Refused(
            f"it has {len(voxels)} channels that are not masks, but a label map has one (--argmax takes the highest "
            "channel as the label, which is right for probabilities whose first channel is the background)"
        )
    if 2 * np.count_nonzero(voxels.max(axis=0) == voxels.min(axis=0)) > voxels[0].size and voxels[0].any():
        volume = volume.warned("--argmax takes its first channel as background, but that looks like a structure")
    return replace(volume, voxels=_argmax(voxels))


def as_labels(volume: Volume, argmax: bool) -> Volume:
    """One channel of whole numbers, or layers with their segments."""
    if len(volume.voxels) > 1 and not volume.segments:
        volume = _from_channels(volume, argmax)
    if volume.voxels.dtype.kind == "f":
        volume = replace(volume, voxels=_rounded(volume.voxels, volume.quantum))
    elif volume.voxels.dtype == bool:
        volume = replace(volume, voxels=np.minimum(volume.voxels.view(np.uint8), 1))
    elif volume.family in ("picture", "TIFF"):
        volume = without_grey_edges(volume)
    return replace(volume, is_labels=True)
