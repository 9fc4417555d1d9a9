"""Scores several methods against one set of references, and compares them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import fields
from importlib.util import find_spec
from typing import Any

from ..._errors import Error
from ..._native import convert
from .._results import Ranking, Result
from ..formats._geometry import Reading
from ..formats._volume import MAX_VOXELS, PathLike
from ..layouts._methods import match_methods, named_methods
from ..layouts._pairing import MISSING
from ..presets._preset import RULES
from ..reports._figure import drawn, figure_format
from ..reports._rank import rank_report
from . import _standings
from ._run import concluded
from ._save import save
from ._scoring_run import Outputs, ScoringRun
from ._tables import stacked
from ._texts import account


def document(result: Ranking) -> dict[str, Any]:
    """All but the rows and the lesions, for JSON."""
    tables = {"ranking": result.ranking, "summary": result.summary, "tests": result.tests}
    return {"n_cases": len(result.finished), **account(result), **{name: list(rows) for name, rows in tables.items()}}


def rank(
    ref: PathLike,
    methods: Mapping[str, PathLike] | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    figure: PathLike | None = None,
    scores: Iterable[str] | str | None = None,
    summary: PathLike | None = None,
    report: PathLike | None = None,
    dataset_json: PathLike | None = None,
    statistic: str = "mean",
    skip_misses: bool = False,
    spacing: Any = None,
    mismatch: str = "fail",
    argmax: bool = False,
    max_voxels: int = MAX_VOXELS,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = False,
    missing: str = "fail",
    resume: bool = False,
    lesions: bool = False,
    preset: PathLike | None = None,
    images: PathLike | None = None,
    **options: Any,
) -> Ranking:
    """Puts methods side by side, on the cases that all of them have: spreads, paired tests and a ranking.

    Args:
        methods: Each method's predictions by its name. In a list they are named after their folders, or as "NAME=PATH".
        figure: An SVG, PDF or PNG file, with a box plot for each label and score.
        scores: The columns to compare by. By default the preset's, else Dice, HD95, and surface Dice or ASSD.
        statistic: The figure of the summary that the report and the command show first.
        skip_misses: Leave misses out of the summary. They stay in the tests and the ranking.

    The other arguments, and Ctrl-C, are as in `compare`.
    """
    if lacking := [name for name in ("scipy", "matplotlib")[: 1 + bool(figure or report)] if not find_spec(name)]:
        raise Error(f"ranking needs packages that are not installed ({', '.join(lacking)}): pip install 'medvox[cli]'")
    convert.choice("missing", missing, dict.fromkeys(MISSING))
    kind = None if figure is None else figure_format(figure)
    reading, places = Reading(spacing, mismatch, argmax, max_voxels), named_methods(methods)
    summing = {"statistic": statistic, "skip_misses": bool(convert.flag("skip_misses", skip_misses))}
    run = ScoringRun(
        "rank",
        match_methods(places, ref, missing),
        (ref, *places.values()),
        options,
        reading=reading,
        dataset_json=dataset_json,
        preset=preset,
        lesions=lesions,
        summing=summing,
        executor=executor,
    )
    outputs, names, chosen = (
        Outputs(output, summary, report, figure),
        list(places),
        run.rules.scores(run.columns, scores),
    )
    rule, tie_break = (run.rules.preset.rule, run.rules.preset.tie_break) if run.rules.preset else (RULES[0], None)

    with run.scored(outputs, images, names, chosen, workers=workers, progress=progress, resume=resume) as (
        scored,
        held,
    ):
        each = [own.comparison for own in scored]
        outcome = {field.name: getattr(each[0], field.name) for field in fields(Result)}
        outcome["options"] |= {"ranking": rule, "tie_break": tie_break and list(tie_break)}
        rows, cases = stacked([own.table for own in each], "method", names), each[0].finished
        listed = [own.lesions for own in each if own.lesions is not None]
        ranking = _standings.ranking(rows, names, cases, chosen, rule, tie_break)
        best_first, ranks = ranking["method"].tolist(), {row["method"]: row["rank"] for row in ranking}
        series = _standings.series_of(rows, best_first, cases, chosen)
        result = Ranking(
            **outcome,
            ranking=ranking,
            summary=_standings.summary(series, best_first, ranks, skip_misses),
            tests=_standings.tests(series, best_first),
            table=rows,
            lesions=stacked(listed, "method", names) if listed else None,
        )
        contents = outputs.contents(result, rows, result.summary, result.lesions, document(result))
        values = [own for each_series in series for own in each_series.values]
        if figure is not None and kind is not None:
            contents[figure] = drawn(result.summary, values, kind)
        if report is not None:
            pictures = {name: own.pictures for name, own in zip(names, scored, strict=True)}
            contents[report] = rank_report(result, drawn(result.summary, values, "svg"), pictures, f"Against {ref}")
        save(contents)
    return concluded(result, held)
