"""MetaImage, and any other single file that SimpleITK reads."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import IO, Any

import numpy as np

from ._streams import CHUNK, cut_short, zlib
from ._volume import LPS_TO_RAS, Refused, Volume, channels_first, checked_count, placed_at


def _inflated_size(file: IO[bytes], enough: int) -> int:
    start = file.read(CHUNK)
    inflater, size, data = zlib.decompressobj(31 if start[:2] == b"\x1f\x8b" else 15), 0, start
    while not inflater.eof and size <= enough:
        piece = inflater.decompress(data, CHUNK)
        size += len(piece)
        data = inflater.unconsumed_tail or file.read(CHUNK)
        if not (piece or data or inflater.eof):
            raise EOFError
    return size


def _check_complete(path: Path, count: int, itemsize: int) -> None:
    """ITK returns stray memory as voxels where compressed or text data ends early or is damaged."""
    fields = {}
    with path.open("rb") as file:
        for line in file:
            key, _, value = (part.strip() for part in os.fsdecode(line).partition("="))
            fields[key] = value
            if key == "ElementDataFile":
                break
        start, name = file.tell(), fields.get("ElementDataFile", "")
    if not name:
        raise Refused("it is cut short within its header")
    if name.startswith("LIST") or "%" in name:  # a file per slice
        return
    if name.upper() != "LOCAL":
        path, start = path.parent / name, max(int(fields.get("HeaderSize", 0)), 0)
    with path.open("rb") as file:
        file.seek(start)
        if fields.get("CompressedData", "F")[:1] in "Tt1":
            found = _inflated_size(file, count * itemsize)
        elif fields.get("BinaryData", "T")[:1] in "Tt1":
            found = path.stat().st_size - start
        else:
            found = itemsize * sum(len(line.split()) for line in file)
    if found < count * itemsize:
        raise cut_short(found, count * itemsize)


class _Owner:
    """Lends an image's buffer to NumPy, and keeps the image alive for as long as the array."""

    def __init__(self, image: Any, view: Any) -> None:
        self.image, self.__array_interface__ = image, view.__array_interface__


def read_itk(path: Path, max_voxels: int, meta_image: bool = False) -> Volume:
    import SimpleITK  # slow to import, and most runs have no need of it

    itk: Any = SimpleITK
    reader = itk.ImageFileReader()
    try:
        reader.SetFileName(str(path).encode().decode())
    except UnicodeError:
        raise Refused("SimpleITK cannot open a path that is not UTF-8") from None
    if meta_image:
        reader.SetImageIO("MetaImageIO")
    elif not reader.GetImageIOFromFileName(str(path)):
        raise Refused("it is not a NIfTI, NRRD, MetaImage, .npy or PNG file, and SimpleITK does not know it either")
    try:
        reader.ReadImageInformation()
        count = checked_count((*reader.GetSize(), reader.GetNumberOfComponents()), max_voxels)
        if meta_image:
            sample = itk.Image([1, 1], reader.GetPixelID())
            _check_complete(path, count, itk.GetArrayViewFromImage(sample).itemsize)
        image = reader.Execute()
    except RuntimeError as error:
        cause = re.sub(r"^.*ERROR: (\w+\(0x\w+\): )?", "", str(error), flags=re.DOTALL).splitlines()[0]
        raise Refused(f"it is cut short or damaged ({cause})") from None

    array = np.asarray(_Owner(image, itk.GetArrayViewFromImage(image))).T
    axes = image.GetDimension()
    rank, first = min(axes, 3), array.ndim - axes
    steps = (np.reshape(image.GetDirection(), (axes, axes)) * image.GetSpacing())[:rank, :rank]
    voxels = channels_first(array, range(first, first + rank))
    return placed_at(path, voxels, steps, image.GetOrigin()[:rank], LPS_TO_RAS)


def read_meta_image(path: Path, max_voxels: int) -> Volume:
    return read_itk(path, max_voxels, meta_image=True)
