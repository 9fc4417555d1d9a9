"""The formats, how a file's is known, and the error that names a file for whatever goes wrong in it."""

from __future__ import annotations

import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from . import _dicom
from ._arrays import read_npy, read_npz
from ._itk import read_other, reader_name
from ._meta_image import meta_image_companions, read_meta_image
from ._mgh import read_mgh
from ._minc import read_minc
from ._nifti import nifti_companions, nifti_segments, read_nifti
from ._nrrd import nrrd_companions, nrrd_segments, read_nrrd
from ._pictures import read_picture
from ._streams import gzip, zlib
from ._tiff import read_tiff
from ._tiff_spacing import tiff_companions
from ._volume import FileError, Refused, Segment, Volume


class Format(NamedTuple):
    family: str
    #: Takes the path, and the most voxels that the file may claim.
    read: Callable[[Path, int], Volume]
    #: From the header alone: the other files that reading a path opens, and the structures that it lists.
    companions: Callable[[Path], list[Path]] = lambda _: []
    segments: Callable[[Path], tuple[Segment, ...]] = lambda _: ()


_DICOM = Format("DICOM", _dicom.read_dicom, _dicom.dicom_companions, _dicom.dicom_segments)
_BY_EXTENSION = {
    extension: each
    for extensions, each in {
        "nii nii.gz hdr hdr.gz img img.gz": Format("NIfTI", read_nifti, nifti_companions, nifti_segments),
        "nrrd nhdr": Format("NRRD", read_nrrd, nrrd_companions, nrrd_segments),
        "mha mhd": Format("MetaImage", read_meta_image, meta_image_companions),
        "mgz mgh mgh.gz": Format("MGH", read_mgh),
        "mnc mnc.gz": Format("MINC", read_minc),
        " ".join(_dicom.EXTENSIONS): _DICOM,
        "tif tiff ome.tif ome.tiff lsm": Format("TIFF", read_tiff, tiff_companions),
        "png jpg jpeg bmp gif": Format("picture", read_picture),
        "npy": Format("array", read_npy),
        "npz": Format("array", read_npz),
    }.items()
    for extension in extensions.split()
}
#: ITK knows these by their content, under any name.
_BY_ITK_READER = {"NrrdImageIO": "nrrd", "NiftiImageIO": "nii", "TIFFImageIO": "tif", "PNGImageIO": "png"}
_NAME = re.compile(rf"(?is)(.+?)(?:\.seg(?=\.(?:nrrd|nhdr|dcm)$))?\.({'|'.join(map(re.escape, _BY_EXTENSION))})")


def printable(text: object) -> str:
    """Spells out the bytes of a file name that are not UTF-8."""
    return str(text).encode("utf-8", "backslashreplace").decode()


def case_name(name: str) -> str:
    return unicodedata.normalize("NFC", printable(name))  # macOS stores accents apart from their letters


def split_name(path: Path) -> tuple[str, str]:
    """A file's case name, and its format as a lower-case extension, or "" if it is none of ours."""
    match = _NAME.fullmatch(path.name)
    return (case_name(match[1]), match[2].lower()) if match else (case_name(path.stem), "")


def family_by_name(path: Path) -> str:
    known = _BY_EXTENSION.get(split_name(path)[1])
    return "" if known is None else known.family


def format_of(path: Path) -> Format:
    """By the extension, if it has a known one. A folder is a DICOM series."""
    if path.is_dir():
        return _DICOM
    if extension := split_name(path)[1]:
        return _BY_EXTENSION[extension]
    if _dicom.is_dicom(path):
        return _DICOM
    return _BY_EXTENSION.get(_BY_ITK_READER.get(reader_name(path), ""), Format("other", read_other))


def files_behind(path: Path) -> list[Path]:
    """Every file that reading `path` may open, as far as a damaged header lets that be known."""
    with suppress(Exception):
        members = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
        known = ((each, _BY_EXTENSION.get(split_name(each)[1])) for each in members)
        others = [other for each, kind in known if kind is not None for other in kind.companions(each)]
        return list(dict.fromkeys([*members, *others]))
    return [path]


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Readers raise exceptions of any kind. Only those that prove damage are called so."""
    try:
        yield
    except FileError:
        raise
    except Refused as error:
        raise FileError(f"{path}: {error}") from None
    except EOFError:
        raise FileError(f"{path}: it is cut short") from None
    except MemoryError:
        raise FileError(f"{path}: there is not enough memory to read it") from None
    except (zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise FileError(f"{path}: it is damaged ({error})") from error
    except ImportError as error:
        raise FileError(f"{path}: reading it needs {error.name}: pip install 'medvox[cli]'") from error
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            other = "it" if error.filename in (None, str(path)) else str(error.filename)
            raise FileError(f"{path}: cannot read {other}: {error.strerror}") from None
        cause = " ".join(str(error).split()) or type(error).__name__
        raise FileError(f"{path}: it cannot be decoded: {cause}") from error
