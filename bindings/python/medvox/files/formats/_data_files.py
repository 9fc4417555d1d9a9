"""The files in which a NRRD or MetaImage header keeps its voxels. Both formats name them in the same three ways."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from ._volume import Refused

_PATTERN = re.compile(r"(.*%[0-9]{0,2}d.*?)\s+(-?[0-9]+)\s+(-?[0-9]+)\s+(-?[1-9][0-9]*)(?:\s+[0-9]+)?")
_MOST_FILES = 1 << 20


def is_list(field: str) -> bool:
    return field.split()[:1] == ["LIST"]


def data_files(header: Path, field: str, later_lines: Iterable[str]) -> list[Path]:
    """`field` is a name, "LIST" with the names on the later lines, or a pattern with its first, last and step."""
    if is_list(field):
        names = [line.strip() for line in later_lines if line.strip()]
    elif match := _PATTERN.fullmatch(field):
        first, last, step = map(int, match.groups()[1:])
        if len(numbers := range(first, last + (1 if step > 0 else -1), step)) > _MOST_FILES:
            raise Refused(f"its header names {len(numbers)} data files, more than the limit of {_MOST_FILES}")
        names = [match[1] % number for number in numbers]
    else:
        names = [field]
    if not names or not all(names):
        raise Refused("it is cut short within its header, which names no data file")
    return [header.parent / name for name in names]


def share_of_each(count: int, files: list[Path]) -> int:
    if count % len(files):
        raise Refused(f"its header names {len(files)} data files, which cannot share its {count} voxels equally")
    return count // len(files)
