"""What runs return, and reports read.

Pickles of release 1.0 look for these classes in the modules of `runs`, each of which must go on importing its own.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._stats.case import CaseStats
from .._stats.summary import Summary
from .._table import Table


class Problem(NamedTuple):
    """A failure or a warning, and the name of its case."""

    case: str
    message: str


@dataclass(frozen=True)
class Result:
    """What became of each case. `finished`, `failed`, `not_run` and `skipped` together hold them all."""

    finished: list[str]
    failed: list[Problem]
    #: The cases that an interruption left undone.
    not_run: list[str]
    warnings: list[Problem]
    #: The cases that missing="skip" left out.
    skipped: tuple[str, ...] = field(default=(), kw_only=True)
    #: Every option that the figures depend on, defaults included.
    options: dict[str, Any] | None = field(default=None, kw_only=True, compare=False)

    @property
    def partial(self) -> bool:
        """Whether the results lack any case."""
        return bool(self.failed or self.not_run or self.skipped)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. The finished cases have been saved, and are in `result`."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return f"{len(self.result.finished)} cases finished, and {len(self.result.not_run)} were not run"


@dataclass(frozen=True)
class Comparison(Result):
    """What `compare` found."""

    #: A row per case and label: `case`, the columns of `medvox.compare`, the worst points in world coordinates, any
    #: lesion-wise scores, and `name` if any label has one.
    table: Table
    #: `medvox.aggregate` of those rows.
    summary: Table
    #: A row per lesion and false positive, if lesions were compared.
    lesions: Table | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Ranking(Result):
    """What `rank` found, on the cases that every method has. docs/challenges.md defines the columns."""

    #: A row per method, the best first: `method`, `rank`, and what that follows from.
    ranking: Table
    #: A row per label, score and method: its spread over the cases, and an interval for its mean.
    summary: Table
    #: A row per label, score and pair of methods: Wilcoxon's signed-rank test.
    tests: Table
    #: `method`, and then the rows of `Comparison.table`.
    table: Table
    #: The same for `Comparison.lesions`.
    lesions: Table | None = None


@dataclass(frozen=True)
class Analysis(Result):
    """What `analyze` found."""

    #: The statistics of each case in `finished`.
    cases: list[CaseStats]
    summary: Summary
    #: `stats_summary` and `stats_by_cases`, in MONAI's layout.
    datastats: dict[str, Any]


@dataclass(frozen=True)
class Measurements(Result):
    """What `measure` found."""

    #: A row per case and structure, or component. docs/shapes.md defines the columns.
    table: Table


@dataclass(frozen=True)
class Patches(Result):
    """What `patches` wrote."""

    #: A row per patch, as in index.csv.
    index: Table
