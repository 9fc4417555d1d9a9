"""A NRRD file's header and voxels.

pynrrd parses the header and text data. It would inflate a stream of any length, and take one that lacks its checksum,
so binary voxels go the way of NIfTI's.
"""

from __future__ import annotations

import bz2
import io
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import nrrd
import numpy as np
from numpy.typing import NDArray

from ._data_files import data_files, is_list, share_of_each
from ._streams import CHUNK, check_end, cut_short, gzip, read_into, too_long
from ._volume import Refused, checked_count

_SYNONYMS = {"datafile": "data file", "lineskip": "line skip", "byteskip": "byte skip"}
_TEXT = "ascii", "text", "txt"
_MOST_SKIPPED = 16 << 20  # the bytes that "byte skip: -1" may pass over in a compressed stream
_DECODERS: dict[str, Callable[[IO[bytes]], Any]] = {
    "raw": lambda file: file,
    "gzip": gzip.open,
    "gz": gzip.open,
    "bzip2": bz2.open,
    "bz2": bz2.open,
    "hex": lambda file: io.BytesIO(bytes.fromhex("".join(file.read().decode().split()))),
}


class Header(NamedTuple):
    fields: dict[str, Any]
    #: The files that hold the voxels, and the byte at which those begin in each.
    files: list[Path]
    start: int


def _as_pynrrd_spells(lines: Iterator[str]) -> Iterator[str]:
    """The format lets a field's name have capitals, and a vector blanks. Users' own `key:=value` lines stay."""
    for line in lines:
        name, _, value = line.partition(":")
        if not value or value.startswith("=") or name.startswith("#"):
            yield line
            continue
        name = _SYNONYMS.get(name.strip().lower(), name.strip().lower())
        if name in ("space directions", "space origin", "measurement frame"):
            value = re.sub(r"\([^)]*\)", lambda vector: "".join(vector[0].split()) + " ", value.lower())
        yield f"{name}:{value.lower() if name in ('type', 'encoding', 'endian') else value}"
        if name == "data file" and is_list(value):
            return


def read_header(path: Path) -> Header:
    with path.open("rb") as file:
        # Given bytes, pynrrd drops every accent from the names of segments and data files.
        lines = (line.decode("utf-8", "surrogateescape") for line in file)
        fields = nrrd.read_header(_as_pynrrd_spells(lines))
        if missing := {"sizes", "dimension", "type", "encoding"} - fields.keys():
            raise Refused(f"it is cut short or damaged: its header lacks {', '.join(sorted(missing))}")
        if "data file" in fields:
            return Header(fields, data_files(path, fields["data file"], lines), 0)
        return Header(fields, [path], file.tell())


def _with_pynrrd(fields: dict[str, Any], encoding: str, count: int, file: IO[bytes]) -> NDArray[Any]:
    kept = {name: fields[name] for name in ("type", "endian") if name in fields}
    flat: Any = {**kept, "encoding": encoding, "dimension": 1, "sizes": np.array([count])}
    array: NDArray[Any] = nrrd.read_data(flat, file)
    return array


def _last_bytes(stream: IO[bytes], wanted: int) -> IO[bytes]:
    data = stream.read(wanted + _MOST_SKIPPED)
    if stream.read(1):
        raise too_long(wanted)
    return io.BytesIO(data[-wanted:])


def _read_part(voxels: NDArray[Any], fields: dict[str, Any], file: IO[bytes]) -> None:
    """Fills a flat array from one data file."""
    encoding, skip = fields["encoding"], fields.get("byte skip", 0)
    for _ in range(fields.get("line skip", 0)):
        if not file.readline(CHUNK):
            raise cut_short(voxels.nbytes)
    if encoding in _TEXT:
        file.seek(max(skip, 0), os.SEEK_CUR)
        voxels[:] = _with_pynrrd(fields, "text", len(voxels), file)
        return
    if encoding == "raw":
        start = file.tell() + skip if skip >= 0 else max(file.tell(), file.seek(0, os.SEEK_END) - voxels.nbytes)
        stream = file
    else:
        start, stream = max(skip, 0), _DECODERS[encoding](file)
        stream = _last_bytes(stream, voxels.nbytes) if skip < 0 else stream
    read_into(voxels, stream, start)
    check_end(stream, voxels.nbytes)


def read_array(header: Header, max_voxels: int) -> NDArray[Any]:
    fields = header.fields
    count = checked_count(fields["sizes"], max_voxels)
    if fields["dimension"] != len(fields["sizes"]):
        raise Refused(f"its header gives {len(fields['sizes'])} sizes for {fields['dimension']} axes")
    if fields["encoding"] not in (*_TEXT, *_DECODERS):
        raise Refused(f"it has the encoding {fields['encoding']!r}, which NRRD does not define: save it as raw or gzip")
    if fields.get("byte skip", 0) < -1 or fields.get("line skip", 0) < 0:
        raise Refused("its header has a byte skip below -1 or a line skip below 0, which NRRD does not allow")
    # pynrrd names a type only by reading a voxel.
    dtype = _with_pynrrd(fields, "text" if fields["encoding"] in _TEXT else "raw", 1, io.BytesIO(b"0" * 8)).dtype
    parts = np.empty((len(header.files), share_of_each(count, header.files)), dtype)
    for part, path in zip(parts, header.files, strict=True):
        with path.open("rb") as file:
            if header.start:
                file.seek(header.start)
            _read_part(part, fields, file)
    return parts.reshape(fields["sizes"][::-1]).T
