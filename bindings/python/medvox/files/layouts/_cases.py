"""The cases of a run."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._results import Problem
from ..formats._volume import PathLike


class Case(NamedTuple):
    """Each path is a file, the folder of a DICOM series, or for labels, a folder with a file for each structure."""

    name: str
    #: The files of the image's channels, or the prediction. There is none if a missing one counts as empty.
    files: tuple[Path, ...]
    #: The reference, or the labels.
    labels: Path | None
    #: Where `files` has a prediction for each of several methods, the positions of the methods that lack one.
    absent: tuple[int, ...] = ()
    #: The scan that a report draws under the contours.
    backdrop: Path | None = None

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(path for path in (self.labels, *self.files, self.backdrop) if path is not None)


@dataclass
class Plan:
    """The cases to run, and what is known before any voxel is read."""

    cases: list[Case] = field(default_factory=list)
    failed: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    #: All that the run was given, which no output may replace: those of failed cases and descriptions too.
    inputs: list[Path] = field(default_factory=list)

    def warn(self, message: str, case: str = "") -> None:
        self.warnings.append(Problem(case, message))


def absolute(path: PathLike) -> Path:
    """Workers may have another working folder."""
    return Path(path).absolute()


def natural(name: str) -> tuple[list[str | int], str]:
    """Sorts case_2 before case_10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", name))], name
