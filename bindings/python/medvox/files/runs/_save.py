"""Writes outputs so that a reader sees the old file or the whole new one."""

from __future__ import annotations

import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml

from ..._table_json import json_value
from ..formats._read import split_name
from ..formats._volume import FileError, PathLike

_BaseDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class _Dumper(_BaseDumper):  # type: ignore[misc]
    def ignore_aliases(self, data: object) -> bool:
        return True


def is_stream(path: Path) -> bool:
    """A device or a pipe, which cannot be replaced and has no neighbours to write."""
    descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return descriptor or (path.exists() and not (path.is_file() or path.is_dir()))


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from None


def prepare(*paths: PathLike | None) -> None:
    """Makes the folders of these outputs, and fails before the work if any cannot be written."""
    outputs = [Path(path) for path in paths if path is not None]
    for path in outputs:
        with _writing(path):
            if path.is_dir() or split_name(path)[1]:
                raise FileError(f"cannot write {path}: it names {'a folder' if path.is_dir() else 'a scan'}")
            if outputs.count(path) > 1:
                raise FileError(f"cannot write {path}: two outputs have that name")
            if not is_stream(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=path.parent).close()


def save(path: PathLike, content: str | bytes, durable: bool = True) -> None:
    """`durable` waits for the disk, so that the file is also whole after a power cut."""
    path = Path(path)
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    with _writing(path):
        if is_stream(path):
            with path.open("ab") as stream:
                stream.write(data)
            return
        target = Path(os.path.realpath(path))
        temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with temporary.open("xb") as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)


def beside(path: PathLike, ending: str) -> Path:
    return Path(path).with_name(Path(path).stem + ending)


def is_json(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".json"


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    return [_strict(item) for item in value] if isinstance(value, list) else json_value(value)


def as_json(document: dict[str, Any]) -> str:
    return json.dumps(_strict(document), indent=1, allow_nan=False) + "\n"


def as_yaml(document: dict[str, Any]) -> str:
    return str(yaml.dump(document, Dumper=_Dumper, default_flow_style=None, sort_keys=False))
