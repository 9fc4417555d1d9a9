"""Folds measured cases into a summary, and lays both out as MONAI's datastats.yaml."""

from __future__ import annotations

import base64
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ..._errors import Error
from ..._stats import datastats as nested
from ..._stats.case import CaseStats
from ..._stats.summary import Summary
from .._results import Analysis, Problem, Result
from ..formats._formats import printable
from ..formats._volume import PathLike
from ..layouts._cases import Case
from ._journal import Journal
from ._save import Content
from ._shelf import Shelf
from ._texts import account, as_json, as_yaml

_ONLY_LABELS = (
    "every image looks like a label map, but is measured as intensities: give the images first, and their labels second"
)


def _by_case(case: Case, stats: CaseStats) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "image_filepath": printable(case.files[0]),
        "label_filepath": printable(case.labels),
        "image_stats": nested.image_stats(stats),
    }
    if len(stats.histogram):
        entry["image_histogram"] = nested.histogram(stats.histogram)
    if case.labels is not None:
        entry["image_foreground_stats"] = nested.foreground_stats(stats)
        entry["label_stats"] = nested.label_stats(stats)
    return entry


def _summed_up(summary: Summary, average: bool) -> dict[str, Any]:
    if not len(summary):
        return {"n_cases": 0}
    blocks = {"image_stats": nested.image_summary(summary, average)}
    if summary.counts["labelled_cases"][0]:
        blocks["image_foreground_stats"] = nested.foreground_summary(summary)
        blocks["label_stats"] = nested.label_summary(summary)
    if (histogram := nested.histogram_summary(summary))["histogram"]:
        blocks["image_histogram"] = histogram
    return {**blocks, "n_cases": len(summary), **nested.further_summary(summary)}


def analysis(journal: Journal, finished: list[tuple[Case, str]], outcome: Result, average: bool) -> Analysis:
    """A case that the summary refuses, such as a 2D one among 3D ones, joins those that failed."""
    is_2d = [journal.entry(key)[0]["is_2d"] for _, key in finished]
    mostly_2d = 2 * sum(is_2d) > len(finished)
    summary, shelf, refused, only_labels = Summary(), Shelf(), [], bool(finished)
    kept: dict[int, tuple[CaseStats, dict[str, Any]]] = {}
    for index in sorted(range(len(finished)), key=lambda index: is_2d[index] != mostly_2d):
        case, key = finished[index]
        value, _ = journal.entry(key)
        stats = CaseStats.from_bytes(data := base64.b64decode(value["stats"]))
        only_labels &= value["looks_like_labels"]
        try:
            summary.add(stats)
        except Error as error:
            refused.append(Problem(case.name, printable(f"{case.files[0]} does not fit the other cases: {error}")))
        else:
            kept[index] = shelf.put(data), _by_case(case, stats)
    order = sorted(kept)
    outcome = replace(
        outcome,
        finished=[finished[index][0].name for index in order],
        failed=outcome.failed + refused,
        warnings=outcome.warnings + [Problem("", _ONLY_LABELS)] * only_labels,
    )
    datastats = {
        "stats_summary": _summed_up(summary, average) | account(outcome),
        "stats_by_cases": [kept[index][1] for index in order],
    }
    return Analysis(**vars(outcome), cases=[kept[index][0] for index in order], summary=summary, datastats=datastats)


def _json_pieces(start: str, cases: list[dict[str, Any]]) -> Iterator[str]:
    yield start.removesuffix("]\n}\n")
    for number, case in enumerate(cases):
        yield "," * (number > 0) + "\n" + textwrap.indent(as_json(case).rstrip(), "  ")
    yield "\n ]\n}\n"


def _yaml_pieces(start: str, cases: list[dict[str, Any]]) -> Iterator[str]:
    yield start.removesuffix(" []\n") + "\n"
    for case in cases:
        yield as_yaml({"stats_by_cases": [case]}).partition("\n")[2]


def contents(
    datastats: dict[str, Any], output: PathLike, by_case: PathLike | None, json: bool
) -> dict[PathLike, Content]:
    """As in MONAI, `output` has an empty list of cases. The others are spelled one by one, which bounds the memory."""
    start = (as_json if json else as_yaml)({**datastats, "stats_by_cases": []})
    if by_case is None:
        return {output: start}
    cases = datastats["stats_by_cases"]
    return {by_case: (_json_pieces if json else _yaml_pieces)(start, cases) if cases else start, output: start}
