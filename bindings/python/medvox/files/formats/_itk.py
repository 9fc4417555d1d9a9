"""Files that SimpleITK decodes: MetaImage, and the formats that have no reader of their own here."""

from __future__ import annotations

import importlib
import locale
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ._volume import LPS_TO_RAS, Refused, Volume, channels_first, checked_count, placed_at, unplaced

_LOCALE = threading.Lock()
_MM_PER_ANGSTROM = 1e-7
#: What ITK's readers take for granted. Formats that are not listed state neither a unit nor the patient's axes.
_ASSUMED = {"HDF5ImageIO": "", "GiplImageIO": "its axes are taken to run left, back and up, as ITK does"}


class _Owner:
    """Lends an image's buffer to NumPy, and keeps the image alive for as long as the array."""

    def __init__(self, image: Any, view: Any) -> None:
        self.image, self.__array_interface__ = image, view.__array_interface__


def _itk() -> Any:
    """It is slow to import, and most runs have no need of it."""
    return importlib.import_module("SimpleITK")


def _spelled(path: Path) -> str:
    try:
        return str(path).encode().decode()
    except UnicodeError:
        raise Refused("SimpleITK cannot open a path that is not UTF-8") from None


@contextmanager
def _keeping_the_locale() -> Iterator[None]:
    """ITK's reader of VTK files leaves the process in the C locale, where Python opens text files as ASCII."""
    with _LOCALE:
        before = locale.setlocale(locale.LC_ALL)
        try:
            yield
        finally:
            locale.setlocale(locale.LC_ALL, before)


def reader_name(path: Path) -> str:
    """That of ITK's reader for the file, such as "VTKImageIO", or "" if it has none."""
    return str(_itk().ImageFileReader.GetImageIOFromFileName(_spelled(path)))


def read_with(name: str, path: Path, max_voxels: int, mm: float, check: Callable[[int, int], None] | None) -> Volume:
    """`mm` is the file's unit. `check` gets the number of values and their size in bytes, before any is read."""
    itk = _itk()
    reader = itk.ImageFileReader()
    reader.SetFileName(_spelled(path))
    reader.SetImageIO(name)
    try:
        reader.ReadImageInformation()
        count = checked_count((*reader.GetSize(), reader.GetNumberOfComponents()), max_voxels)
        if check is not None:
            sample = itk.Image([1, 1], reader.GetPixelID())
            check(count, itk.GetArrayViewFromImage(sample).itemsize)
        image = reader.Execute()
    except RuntimeError as error:
        cause = re.sub(r"^.*ERROR: (\w+\(0x\w+\): )?", "", str(error), flags=re.DOTALL).splitlines()[0]
        raise Refused(f"SimpleITK cannot read it: {cause}") from None

    array = np.asarray(_Owner(image, itk.GetArrayViewFromImage(image))).T
    axes = image.GetDimension()
    rank, first = min(axes, 3), array.ndim - axes
    steps = (np.reshape(image.GetDirection(), (axes, axes)) * image.GetSpacing())[:rank, :rank]
    voxels = channels_first(array, range(first, first + rank))
    return placed_at(path, voxels, steps * mm, [mm * place for place in image.GetOrigin()[:rank]], LPS_TO_RAS)


def read_other(path: Path, max_voxels: int) -> Volume:
    if not (name := reader_name(path)):
        raise Refused("it is in none of the formats that medvox or SimpleITK reads: save it as NIfTI or NRRD")
    with _keeping_the_locale():
        volume = read_with(name, path, max_voxels, 1.0, None)
    if name == "MRCImageIO":  # of electron microscopes, so that there is no patient
        return unplaced(path, volume.voxels, volume.rank, [step * _MM_PER_ANGSTROM for step in volume.spacing])
    assumed = _ASSUMED.get(name, "its spacing is taken as mm and its axes as left, back and up, as ITK does")
    return volume.warned(f"its format does not say so, but {assumed}") if assumed else volume
