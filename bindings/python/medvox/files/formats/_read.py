"""Picks the reader for a file, and turns whatever goes wrong into an error that names it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._bare import read_npy, read_png
from ._itk import read_itk, read_meta_image
from ._labels import as_labels, flattened
from ._nifti import read_nifti
from ._nrrd import read_nrrd
from ._volume import MAX_VOXELS, FileError, PathLike, Refused, Volume

_READERS: dict[str, Callable[[Path, int], Volume]] = {
    **dict.fromkeys(("nii", "nii.gz", "hdr", "hdr.gz", "img", "img.gz"), read_nifti),
    **dict.fromkeys(("nrrd", "nhdr"), read_nrrd),
    **dict.fromkeys(("mha", "mhd"), read_meta_image),
    "npy": read_npy,
    "png": read_png,
}
_NAME = re.compile(rf"(?is)(.+?)(?:\.seg(?=\.n(?:rrd|hdr)$))?\.({'|'.join(map(re.escape, _READERS))})")
_SHEAR = 1e-4  # the cosine between two axes, above which rounding cannot be the cause


class Scan(NamedTuple):
    """A file's voxels in its own axis order (x, y, z), with a channel axis in front if it has several."""

    array: NDArray[Any]
    #: In mm; None if the file gives none.
    spacing: tuple[float, ...] | None
    #: From indices to RAS in mm; None if the file gives no position.
    affine: NDArray[np.float64] | None
    warnings: tuple[str, ...]


def printable(text: object) -> str:
    """Spells out the bytes of a file name that are not UTF-8."""
    return str(text).encode("utf-8", "backslashreplace").decode()


def split_name(path: Path) -> tuple[str, str]:
    """A file's case name, and its format as a lower-case extension, or "" if it is none of ours."""
    match = _NAME.fullmatch(path.name)
    stem, extension = (match[1], match[2].lower()) if match else (path.stem, "")
    return unicodedata.normalize("NFC", printable(stem)), extension  # macOS stores accents apart from their letters


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Damaged files make their readers raise exceptions of any kind."""
    try:
        yield
    except Refused as error:
        raise FileError(f"{path}: {error}") from None
    except EOFError:
        raise FileError(f"{path}: it is cut short") from None
    except MemoryError:
        raise FileError(f"{path}: there is not enough memory to read it") from None
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise FileError(f"{path}: cannot read {_other(path, error)}: {error.strerror}") from None
        raise FileError(f"{path}: it is cut short or damaged ({error or type(error).__name__})") from error


def _other(path: Path, error: OSError) -> str:
    return "it" if error.filename in (None, str(path)) else str(error.filename)


def _usable(voxels: NDArray[Any]) -> NDArray[Any]:
    if voxels.dtype.kind not in "biuf" or voxels.itemsize > 8:
        raise Refused(f"it holds {voxels.dtype}, but voxels must be real numbers of up to 64 bits")
    if not voxels.dtype.isnative:
        voxels = voxels.byteswap(inplace=voxels.flags.writeable).view(voxels.dtype.newbyteorder())
    return voxels


def read_volume(path: Path, max_voxels: int) -> Volume:
    with blaming(path):
        if path.is_dir():
            raise Refused("it is a folder")
        if path.stat().st_size == 0:
            raise Refused("it is empty")
        volume = _READERS.get(split_name(path)[1], read_itk)(path, max_voxels)
        volume = replace(volume, voxels=_usable(volume.voxels))
    directions = volume.affine[:3, :3] / np.linalg.norm(volume.affine[:3, :3], axis=0)
    if (shear := np.abs(directions.T @ directions - np.eye(3)).max()) > _SHEAR:
        field = "sform" if _READERS.get(split_name(path)[1]) is read_nifti else "direction matrix"
        return volume.warned(
            f"its {field} has a shear of {shear:.2g}; the {field}'s step lengths are used, as if at right angles"
        )
    return volume


def read_labels(path: Path, max_voxels: int, argmax: bool = False) -> Volume:
    """One channel of whole numbers, or the layers of a Slicer segmentation."""
    volume = read_volume(path, max_voxels)
    with blaming(path):
        return as_labels(volume, argmax)


def read(path: PathLike, *, labels: bool = False, max_voxels: int = MAX_VOXELS) -> Scan:
    """Reads one file as the runs do. With `labels`, it must be a label map, and its values become integers."""
    volume = flattened(read_labels(Path(path), max_voxels)) if labels else read_volume(Path(path), max_voxels)
    voxels, spacing = volume.squeezed(2 if volume.rank == 2 else None)
    return Scan(
        voxels[0] if len(voxels) == 1 else voxels,
        spacing if volume.spaced else None,
        volume.affine if volume.placed else None,
        volume.warnings,
    )
