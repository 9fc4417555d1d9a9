"""Formats that hold voxels and no geometry: .npy and PNG."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.lib import format as npy
from PIL import PngImagePlugin

from ._streams import read_array
from ._volume import Refused, Volume, channels_first, checked_count, unplaced


def read_npy(path: Path, max_voxels: int) -> Volume:
    """Axes stay in the array's order. Of four, the first is for channels, as in the array functions."""
    with path.open("rb") as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, fortran, dtype = read_header(file)
        checked_count(shape, max_voxels)
        if dtype.kind not in "biuf":
            raise Refused(f"it holds {dtype}, but voxels must be real numbers")
        array = read_array(file, shape, dtype) if fortran else read_array(file, shape[::-1], dtype).T
    while array.ndim > 3 and array.shape[-1] == 1:
        array = array[..., 0]
    spatial = range(array.ndim)[-3:]
    return unplaced(path, channels_first(array, spatial), len(spatial))


def read_png(path: Path, max_voxels: int) -> Volume:
    """Axes are (x, y). A palette gives its indices, and grey that was saved as colour gives one channel."""
    # Pillow's own `open` has a limit on pixels that only a global setting can raise.
    with path.open("rb") as file:
        try:
            picture = PngImagePlugin.PngImageFile(file)
            checked_count(picture.size, max_voxels)
            picture.verify()
            file.seek(0)
            array = np.asarray(PngImagePlugin.PngImageFile(file))
        except (OSError, SyntaxError) as error:
            raise Refused(f"it is cut short or damaged ({error})") from None
    if array.dtype == bool:  # Pillow stores true as 255
        array = np.minimum(array.view(np.uint8), 1)
    voxels = channels_first(array, (1, 0))
    if picture.mode in ("LA", "RGBA"):
        voxels, alpha = voxels[:-1], voxels[-1:]
        if alpha.min() != alpha.max():  # an overlay: what cannot be seen is background
            voxels = voxels * (alpha > 0)
    if len(voxels) > 1 and (voxels == voxels[0]).all():
        voxels = voxels[:1]
    return unplaced(path, voxels, 2)
