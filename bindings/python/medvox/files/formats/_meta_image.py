"""MetaImage. SimpleITK decodes it, but returns stray memory where the data is short or damaged, so that is checked."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import IO, NamedTuple

from ._data_files import data_files, share_of_each
from ._itk import read_with
from ._streams import CHUNK, check_end, cut_short, too_long, zlib
from ._units import in_mm
from ._volume import Refused, Volume

_ZLIB_OR_GZIP = 32 + 15
_ROTATIONS = {"TransformMatrix", "Rotation", "Orientation"}


class _Header(NamedTuple):
    fields: dict[str, str]
    #: The files that hold the voxels, and the byte at which those begin in each; -1 if they are its last bytes.
    files: list[Path]
    start: int

    def says(self, name: str, default: str) -> bool:
        return self.fields.get(name, default)[:1] in ("T", "t", "1")


def _header(path: Path) -> _Header:
    fields = {}
    with path.open("rb") as file:
        lines = map(os.fsdecode, file)
        for line in lines:
            name, *value = re.split("[=:]", line, maxsplit=1)
            fields[name.strip()] = "".join(value).strip()
            if "ElementDataFile" in fields:
                break
        if (field := fields.get("ElementDataFile", "")).upper() == "LOCAL":
            return _Header(fields, [path], int(fields.get("HeaderSize", 0)) or file.tell())
        files = data_files(path, field, lines)
    # As MetaIO does, for a data file that was gzipped later on.
    if len(files) == 1 and not files[0].exists() and (packed := Path(f"{files[0]}.gz")).exists():
        files, fields["CompressedData"] = [packed], "True"
    return _Header(fields, files, int(fields.get("HeaderSize", 0)))


def _inflated_size(file: IO[bytes], enough: int) -> int:
    inflater, size = zlib.decompressobj(_ZLIB_OR_GZIP), 0
    while not inflater.eof and size <= enough:
        data = inflater.unconsumed_tail or file.read(CHUNK)
        piece = inflater.decompress(data, CHUNK)
        if not (piece or data or inflater.eof):
            raise EOFError
        size += len(piece)
    return size


def _check_part(header: _Header, path: Path, count: int, itemsize: int) -> None:
    """A data file must hold `count` values."""
    wanted = count * itemsize
    with path.open("rb") as file:
        start = file.seek(max(header.start, 0))
        if header.says("CompressedData", "False"):
            found = _inflated_size(file, wanted)
        elif not header.says("BinaryData", "True"):
            found = itemsize * sum(len(line.split()) for line in file)
        else:
            found = min(path.stat().st_size - start, wanted)
            if header.start >= 0:
                file.seek(start + wanted)
                check_end(file, wanted)
    if found != wanted:
        raise cut_short(wanted) if found < wanted else too_long(wanted)


def _assumptions(fields: dict[str, str]) -> list[str]:
    notes = []
    if not fields.keys() & {"ElementSpacing", "ElementSize"}:
        notes.append("it states no spacing, so 1 mm is taken, as ITK does (give it with --spacing)")
    letters = fields.get("AnatomicalOrientation", "").strip("?")
    if not fields.keys() & _ROTATIONS and not "RAI".startswith(letters):
        notes.append(f"its AnatomicalOrientation {letters} has no TransformMatrix, and is passed over, as ITK does")
    return notes


def read_meta_image(path: Path, max_voxels: int) -> Volume:
    header = _header(path)
    if missing := {"NDims", "DimSize", "ElementType"} - header.fields.keys():
        raise Refused(f"it is cut short or damaged: its header lacks {', '.join(sorted(missing))}")
    (mm,), notes = in_mm([header.fields.get("DistanceUnits", "").strip("?")])

    def check(count: int, itemsize: int) -> None:
        for part in header.files:
            _check_part(header, part, share_of_each(count, header.files), itemsize)

    volume = read_with("MetaImageIO", path, max_voxels, mm, check)
    return volume.warned(*notes, *_assumptions(header.fields))


def meta_image_companions(path: Path) -> list[Path]:
    return _header(path).files
