"""Saves all outputs of a run or none, so that a reader sees the old files or the whole new ones."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from ..formats._volume import FileError, PathLike

#: Bytes, or a text, whole or in pieces.
Content = bytes | str | Iterable[str]


def is_stream(path: Path) -> bool:
    """A device or a pipe, which cannot be replaced and has no neighbours to write."""
    descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))
    return descriptor or (path.exists() and not (path.is_file() or path.is_dir()))


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from None


def _hidden_beside(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}.tmp")


def _write(path: Path, mode: str, content: Content, durable: bool) -> None:
    with path.open(mode) as file:
        for piece in [content] if isinstance(content, str | bytes) else content:
            file.write(piece if isinstance(piece, bytes) else piece.encode("utf-8", "backslashreplace"))
        if durable:
            file.flush()
            os.fsync(file.fileno())


def _put_in_place(sources: Mapping[Path, Path | None]) -> None:
    """Renames each source to its target, or removes a target that has none. A failure undoes it all."""
    earlier: dict[Path, Path | None] = {}
    try:
        for target, source in sources.items():
            with writing(target):
                kept = _hidden_beside(target) if target.is_file() else None
                if kept is not None:
                    try:
                        os.link(target, kept)  # so that the name is never absent
                    except OSError:  # as on FAT, and on some network drives
                        target.rename(kept)
                earlier[target] = kept
                if source is None:
                    target.unlink(missing_ok=True)
                else:
                    source.replace(target)
    except BaseException:
        for target, kept in earlier.items():
            with suppress(OSError):
                if kept is None:
                    target.unlink()
                else:
                    kept.replace(target)
        raise
    finally:
        for target, kept in earlier.items():
            if kept is not None and (target.exists() or sources[target] is None):
                kept.unlink(missing_ok=True)


def save(contents: Mapping[PathLike, Content], moves: Mapping[Path, Path | None] | None = None) -> None:
    """Everything is first written under another name. `moves` has files that are written already, by their targets."""
    streams = {Path(path): content for path, content in contents.items() if is_stream(Path(path))}
    written: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if Path(path) not in streams:
                target = Path(os.path.realpath(path))
                written[target] = _hidden_beside(target)
                with writing(Path(path)):
                    _write(written[target], "xb", content, durable=True)
                with suppress(OSError):
                    shutil.copymode(target, written[target])
        for stream, content in streams.items():
            with writing(stream):
                _write(stream, "ab", content, durable=False)
        _put_in_place({**(moves or {}), **written})
    finally:
        for temporary in written.values():
            temporary.unlink(missing_ok=True)


def beside(path: PathLike, ending: str) -> Path:
    return Path(path).with_name(Path(path).stem + ending)


def is_json(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".json"
