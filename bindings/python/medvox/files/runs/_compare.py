"""Scores predictions on disk against their references."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..._distances import compare as arrays
from ..._native import convert
from ..._table import Table, roles_of, with_roles
from .._results import Comparison, Problem, Result
from ..formats._geometry import Reading
from ..formats._volume import MAX_VOXELS, PathLike
from ..layouts._cases import Case
from ..layouts._dataset_json import naming_for, shown
from ..layouts._pairing import MISSING, match
from ..reports._compare import compare_report
from ._journal import effective, journal_at, journal_path
from ._label_files import numbering_for
from ._outputs import check_name, prepare
from ._run import Runner, concluded, refuse_unknown, saving, worker_count
from ._save import Content, beside, is_json, is_stream, save
from ._scoring import Scorer, Scores, no_rows
from ._texts import account, as_csv, as_json

_OPTIONS = inspect.signature(arrays.compare).parameters.keys() - {"pred", "ref", "spacing", "channels", "batch"}


def _stacked(tables: Sequence[Table]) -> Table:
    """2D cases among 3D ones lack the third coordinate of the worst points, and get -1."""
    roles = roles_of(max(tables, key=lambda table: len(table.columns)))
    columns = {c: np.concatenate([t[c] if c in t else np.full(len(t), -1) for t in tables]) for c in roles}
    return with_roles(columns, roles)


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    refuse_unknown("compare", options, _OPTIONS)
    # Every case reads them, so an iterator would not do.
    lists: dict[str, Any] = {
        name: convert.listed(options[name]) for name in ("labels", "percentiles") if options.get(name) is not None
    }
    if isinstance(options.get("regions"), Mapping):
        lists["regions"] = {name: convert.listed(group) for name, group in options["regions"].items()}
    return options | lists


def _named(table: Table, names: Sequence[str]) -> Table:
    if "region" in table or not any(names):
        return table
    return with_roles({**table.to_dict(), "name": names}, roles_of(table) | {"name": "key"})


def _comparison(
    cases: list[tuple[Case, Scores]], outcome: Result, empty: Table, given: Mapping[int, str], method: dict[str, Any]
) -> Comparison:
    """Names that are `given` go before those in the files."""
    rows = _stacked([scores.table for _, scores in cases] or [empty])
    by_label = arrays.aggregate(rows, **method)
    owners = [(case.name, scores) for case, scores in cases for _ in range(len(scores.table))]
    labels = rows["label"].tolist()
    names = [given.get(n) or scores.names.get(n, "") for n, (_, scores) in zip(labels, owners, strict=True)]
    usual = {label: name for label, name in zip(labels[::-1], names[::-1], strict=True) if name}
    by_case = {"case": np.array([name for name, _ in owners], str), **rows.to_dict()}
    return Comparison(
        **vars(outcome),
        table=_named(with_roles(by_case, roles_of(rows) | {"case": "key"}), names),
        summary=_named(by_label, [usual.get(label, "") for label in by_label["label"].tolist()]),
    )


def _doubts_of_tolerance(table: Table, options: Mapping[str, Any]) -> list[Problem]:
    tolerance = options.get("tolerance")
    if not isinstance(tolerance, Mapping) or options["regions"] is not None or not len(table):
        return []
    held = set(table["label"][table["pred_count"] + table["ref_count"] > 0].tolist())
    notes = []
    if unused := set(map(int, tolerance)).difference(held, options.get("labels") or ()):
        notes.append(f"there is a tolerance for the labels {shown(unused)}, which no case holds")
    if lacking := held.difference(tolerance):
        notes.append(f"the labels {shown(lacking)} have no tolerance, so their surface Dice is NaN")
    return [Problem("", note) for note in notes]


def document(result: Comparison, statistic: str, skip_misses: bool) -> dict[str, Any]:
    """All but the rows, for JSON."""
    method = {"statistic": statistic, "skip_misses": bool(skip_misses)}
    return {"n_cases": len(result.finished), **account(result), **method, "summary": list(result.summary)}


def _account_path(output: PathLike | None, summary: PathLike | None) -> Path | None:
    """Rows in CSV have the account beside them, unless the summary holds it."""
    if output is None or is_json(output) or is_stream(Path(output)) or (summary is not None and is_json(summary)):
        return None
    return beside(output, "_summary.json")


def _contents(
    result: Comparison, output: PathLike | None, summary: PathLike | None, facts: dict[str, Any]
) -> dict[PathLike, Content]:
    contents: dict[PathLike, Content] = {}
    if summary is not None:
        contents[summary] = as_json(facts) if is_json(summary) else as_csv(result.summary, result)
    if (path := _account_path(output, summary)) is not None:
        contents[path] = as_json(facts)
    if output is not None:
        rows = result.table
        contents[output] = as_json({**facts, "rows": list(rows)}) if is_json(output) else as_csv(rows, result)
    return contents


def compare(
    pred: PathLike,
    ref: PathLike,
    output: PathLike | None = None,
    *,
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
    **options: Any,
) -> Comparison:
    """Scores two files, or two folders or patterns matched by case name.

    A pattern is a path with {case} in it. A bad case goes into `failed`, and the others finish.

    Args:
        output: A .json file for everything, or a CSV file for the rows, with the rest in NAME_summary.json.
        summary: A CSV or .json file for the summary by label.
        report: An HTML file.
        dataset_json: nnU-Net's file. It gives label names, and by default the regions and the ignore label.
        statistic, skip_misses: For the summary, as in `medvox.aggregate`.
        spacing: In mm and in the file's axis order, for files that hold none. It replaces a header's.
        mismatch: What to do if two files differ in geometry: "fail", "resample" the prediction, or "ignore" it.
        argmax: Take the highest channel of a label file as its label.
        max_voxels: The most voxels that a file's header may claim.
        executor: Runs the cases. Its workers must see the files at the same paths.
        workers: Without an executor, the number of cases in flight.
        progress: Show a bar if standard error is a terminal.
        missing: A reference without a prediction can "fail", be scored against an "empty" one, or be left out: "skip".
        resume: Take up the cases that an interrupted or killed run with the same outputs and options has finished.
        options: Those of `medvox.compare`, such as `percentiles`, `tolerance`, `convention` and `device`.

    Raises:
        Interrupted: On Ctrl-C, once the finished cases are saved.
    """
    convert.choice("missing", missing, dict.fromkeys(MISSING))
    reading, plan = Reading(spacing, mismatch, argmax, max_voxels), match(pred, ref, missing=missing)
    options = {"regions": None} | _checked(options)
    naming = naming_for(dataset_json, (ref, pred), plan, options)
    if options.get("labels") is None and options["regions"] is None:
        options["regions"] = naming.regions
    if options.get("ignore") is None:
        options["ignore"] = naming.ignore
    method: dict[str, Any] = {"statistic": statistic, "skip_misses": skip_misses}
    empty = no_rows(options if executor is None else {**options, "device": None})  # the GPU may be the workers' alone
    arrays.aggregate(empty, **method)
    check_name(output, "CSV", "JSON")
    check_name(summary, "CSV", "JSON")
    check_name(report, "HTML")
    path, workers = journal_path((output, summary, report), resume), worker_count(workers)
    prepare(plan, output, _account_path(output, summary), summary, report)

    scorer = Scorer(reading, naming, numbering_for(plan, naming, predictions=True), options, report is not None)
    with journal_at(path, (replace(scorer, options={}), effective(options)), resume, plan) as journal:
        finished, outcome = Runner(journal, executor, workers, progress).run(scorer, plan)
        with saving() as held:
            cases = [(case, Scores.restored(journal.entry(key)[0])) for case, key in finished]
            result = _comparison(cases, outcome, empty, naming.names, method)
            result.warnings.extend(_doubts_of_tolerance(result.table, options))
            contents = _contents(result, output, summary, document(result, **method))
            if report is not None:
                pictures = {case.name: scores.pictures for case, scores in cases}
                contents[report] = compare_report(result, pictures, f"{pred} against {ref}", statistic, skip_misses)
            save(contents)
    return concluded(result, held)
