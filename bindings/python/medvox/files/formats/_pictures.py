"""PNG, JPEG, BMP and GIF, through Pillow. Axes are (x, y), and a palette gives its indices."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, PngImagePlugin

from ._volume import Refused, Volume, channels_first, checked_count, unplaced

_COLOURS = "LA", "RGB", "RGBA"
#: By these factors Pillow stretches greys of 2 and 4 bits for display.
_STRETCHED = {"L;2": 85, "L;4": 17}


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    # Pillow's own `open` has a limit on pixels that only a global setting can raise.
    open_picture = PngImagePlugin.PngImageFile if path.suffix.lower() == ".png" else Image.open
    with path.open("rb") as file:
        try:
            yield open_picture(file)
        except (OSError, SyntaxError) as error:
            raise Refused(f"it is cut short, damaged, or no {path.suffix[1:].upper()} picture ({error})") from None


def _stored_values(path: Path, picture: Any) -> NDArray[Any]:
    layout = picture.tile[0][3] if picture.format == "PNG" else ""
    if picture.mode in _COLOURS and ";16" in layout:  # Pillow would drop the lower 8 bits
        return np.asarray(importlib.import_module("imagecodecs").png_decode(path.read_bytes()))
    array = np.asarray(picture)
    if array.dtype == bool:  # Pillow stores true as 255
        return np.minimum(array.view(np.uint8), 1)
    return array // _STRETCHED[layout] if layout in _STRETCHED else array


def read_picture(path: Path, max_voxels: int) -> Volume:
    with _opened(path) as picture:
        checked_count(picture.size, max_voxels)
        picture.verify()  # tests the checksums, and uses the picture up
    with _opened(path) as picture:
        if picture.format != "MPO" and (frames := getattr(picture, "n_frames", 1)) > 1:
            raise Refused(f"it is an animation of {frames} frames: save a stack as TIFF or NIfTI")
        volume = unplaced(path, channels_first(_stored_values(path, picture), (1, 0)), 2)
        if picture.getexif().get(ExifTags.Base.Orientation, 1) > 1:
            volume = volume.warned("its EXIF tag turns it for display; the pixels are taken as they are stored")
        return replace(volume, colours=picture.mode in _COLOURS, lossy=picture.format in ("JPEG", "MPO"))


def may_have_colour(path: Path) -> bool:
    with _opened(path) as picture:
        return picture.mode in ("RGB", "RGBA")
