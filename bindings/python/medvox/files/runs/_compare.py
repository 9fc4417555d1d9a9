"""Scores predictions on disk against their references."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._distances import compare as arrays
from ..._native import convert
from ..._table import Table, roles_of, with_roles
from .._results import Comparison, Result
from ..formats import _labels
from ..formats._geometry import Reading, on_one_grid, to_ras
from ..formats._read import printable, read_labels
from ..formats._volume import MAX_VOXELS, FileError, PathLike, Volume
from ..reports._compare import compare_report
from ..reports._slices import Picture, worst_slices
from ._cases import Case, match
from ._dataset import naming_for
from ._run import account, concluded, refuse_unknown, run, saving, together, worker_count
from ._save import as_json, beside, is_json, is_stream, prepare, save

_OPTIONS = inspect.signature(arrays.compare).parameters.keys() - {"pred", "ref", "spacing", "channels", "batch"}


class _Scores(NamedTuple):
    table: Table
    names: dict[int, str]
    pictures: list[Picture]


def _stacked(tables: Sequence[Table]) -> Table:
    """2D cases among 3D ones lack the third coordinate of the worst points, and get -1."""
    roles = roles_of(max(tables, key=lambda table: len(table.columns)))
    columns = {c: np.concatenate([t[c] if c in t else np.full(len(t), -1) for t in tables]) for c in roles}
    return with_roles(columns, roles)


class _Pair:
    """The two maps of a case in RAS order, in 2D if they have one slice."""

    def __init__(self, pred: Volume, ref: Volume, options: Mapping[str, Any]) -> None:
        self.volumes, self.options = (to_ras(pred), to_ras(ref)), options
        self.flat = self.volumes[1].flat_axis
        self.spacing = self.volumes[1].squeezed(self.flat)[1]

    def members(self, label: int) -> Sequence[int]:
        """The labels that make up a row."""
        regions = self.options.get("regions")
        return [label] if regions is None else list(regions.values())[label]

    def _of_overlapping(self) -> Table:
        """Overlapping segments fit no label map. Their combinations do, and each row is then a region of those."""
        regions, ignore = self.options.get("regions"), self.options.get("ignore")
        labels: Any = self.options.get("labels")
        if regions is None and labels is None:
            labels = sorted(set().union(*map(_labels.present, self.volumes)) - {ignore})
        rows = {label: [label] for label in labels} if regions is None else regions
        if not rows:
            return _no_rows(self.options)
        maps, combinations = _labels.by_combination(self.volumes, set().union(*rows.values()))
        absent, ignored = len(combinations), len(combinations) + 1
        if ignore is not None:
            maps[1][_labels.mask(self.volumes[1], [ignore])] = ignored
        coded = {
            key: [place for place, held in enumerate(combinations) if not held.isdisjoint(members)] or [absent]
            for key, members in rows.items()
        }
        if isinstance(tolerance := self.options.get("tolerance"), Mapping):
            # A tolerance may be for a label that has no row, but not for such a region. These rows are cut off below.
            coded |= {key: [absent] for key in tolerance if key not in coded}
        pred, ref = maps if self.flat is None else (values.squeeze(self.flat) for values in maps)
        options: dict[str, Any] = {
            **self.options,
            "labels": None,
            "regions": coded,
            "ignore": None if ignore is None else ignored,
        }
        table = arrays.compare(pred, ref, self.spacing, **options)
        if regions is not None:
            return table
        columns = {name: values[: len(rows)] for name, values in table.to_dict().items() if name != "region"}
        return with_roles({**columns, "label": list(rows)}, roles_of(table) | {"label": "key"})

    def scores(self) -> Table:
        if any(map(_labels.has_overlap, self.volumes)):
            return self._of_overlapping()
        pred, ref = (_labels.flattened(volume).squeezed(self.flat)[0][0] for volume in self.volumes)
        return arrays.compare(pred, ref, self.spacing, **self.options)


def _score(reading: Reading, options: Mapping[str, Any], draw: bool, case: Case) -> tuple[_Scores, list[str]]:
    paths = [path for path in (case.labels, *case.files) if path]
    ref, pred = together([partial(read_labels, path, reading.max_voxels, reading.argmax) for path in paths])
    ref, pred = on_one_grid([ref, _labels.numbered_like(pred, ref)], reading)
    if not ref.spaced:
        raise FileError(f"neither {pred.path} nor {ref.path} holds a spacing: give it in mm with --spacing", "spacing")
    pair = _Pair(pred, ref, options)
    table = pair.scores()
    notes = [*pred.warnings, *ref.warnings] + ["neither file holds a label, so the case has no rows"] * (not len(table))
    names = {s.label: printable(s.name) for volume in (pred, ref) for s in volume.segments if s.name}
    pictures = worst_slices(pair.volumes, table, pair.members, options.get("ignore")) if draw else []
    return _Scores(table, names, pictures), notes


def _no_rows(options: Mapping[str, Any]) -> Table:
    """The columns that these options give. Bad options raise here, once, and not in every case."""
    voxel = np.zeros((1, 1, 1), np.uint8)
    table = arrays.compare(voxel, voxel, 1, **options)
    return with_roles({name: column[:0] for name, column in table.to_dict().items()}, roles_of(table))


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
    cases: list[tuple[Case, _Scores]], outcome: Result, empty: Table, given: Mapping[int, str], method: dict[str, Any]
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


def document(result: Comparison, statistic: str, skip_misses: bool) -> dict[str, Any]:
    """All but the rows, for JSON."""
    method = {"statistic": statistic, "skip_misses": bool(skip_misses)}
    return {"n_cases": len(result.finished), **account(result), **method, "summary": list(result.summary)}


def _save(result: Comparison, output: PathLike | None, summary: PathLike | None, facts: dict[str, Any]) -> None:
    # The summary goes first, so that new rows never lie beside an older run's word that all is complete.
    if summary is not None:
        save(summary, as_json(facts) if is_json(summary) else result.summary.to_csv())
    if output is not None and is_json(output):
        save(output, as_json({**facts, "rows": list(result.table)}))
    elif output is not None:
        if not is_stream(Path(output)) and not (summary is not None and is_json(summary)):
            save(beside(output, "_summary.json"), as_json(facts))
        save(output, result.table.to_csv())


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
    **options: Any,
) -> Comparison:
    """Scores two files, or two folders matched by case name. A bad case goes into `failed`, and the others finish.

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
        options: Those of `medvox.compare`, such as `percentiles`, `tolerance`, `convention` and `device`.

    Raises:
        Interrupted: On Ctrl-C, once the finished cases are saved.
    """
    reading, plan = Reading(spacing, mismatch, argmax, max_voxels), match(pred, ref, ("prediction", "reference"))
    naming, options = naming_for(dataset_json, (ref, pred), plan), _checked(options)
    if options.get("labels") is None and options.get("regions") is None:
        options["regions"] = naming.regions
    if options.get("ignore") is None:
        options["ignore"] = naming.ignore
    method: dict[str, Any] = {"statistic": statistic, "skip_misses": skip_misses}
    empty = _no_rows(options if executor is None else {**options, "device": None})  # the GPU may be the workers' alone
    arrays.aggregate(empty, **method)
    prepare(output, summary, report)

    work = partial(_score, reading, options, report is not None)
    cases, outcome = run(work, plan, executor, worker_count(workers), progress)
    with saving() as held:
        result = _comparison(cases, outcome, empty, naming.names, method)
        _save(result, output, summary, document(result, **method))
        if report is not None:
            pictures = {case.name: scores.pictures for case, scores in cases}
            save(report, compare_report(result, pictures, f"{pred} against {ref}", statistic, skip_misses))
    return concluded(result, held)
