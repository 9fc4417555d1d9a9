"""Scores predictions on disk against their references."""

from __future__ import annotations

import inspect
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..._distances import compare as arrays
from ..._native import convert
from ..._table import Table
from ..formats import _labels
from ..formats._geometry import Reading, on_one_grid, to_ras
from ..formats._read import printable, read_labels
from ..formats._volume import MAX_VOXELS, FileError, PathLike, Volume
from ..reports._compare import compare_report
from ..reports._slices import Picture, worst_slices
from ._cases import Case, match
from ._dataset import naming_for
from ._run import Result, account, concluded, refuse_unknown, run, saving, together, worker_count
from ._save import as_json, beside, is_json, is_stream, prepare, save

_OPTIONS = inspect.signature(arrays.compare).parameters.keys() - {"pred", "ref", "spacing", "channels", "batch"}


@dataclass(frozen=True)
class Comparison(Result):
    """What `compare` found."""

    #: A row per case and label: `case`, the columns of `medvox.compare`, and `name` if any label has one.
    table: Table
    #: `medvox.aggregate` of those rows.
    summary: Table


class _Scores(NamedTuple):
    table: Table
    names: dict[int, str]
    pictures: list[Picture]


def _stacked(tables: Sequence[Table]) -> Table:
    """2D cases among 3D ones lack the third coordinate of the worst points, and get -1."""
    columns = max((table.columns for table in tables), key=len)
    return Table({c: np.concatenate([t[c] if c in t else np.full(len(t), -1) for t in tables]) for c in columns})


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

    def _masks(self, label: int) -> list[Any]:
        masks = [_labels.mask(volume, self.members(label)) for volume in self.volumes]
        if (ignore := self.options.get("ignore")) is not None:
            kept = ~_labels.mask(self.volumes[1], [ignore])
            masks = [mask & kept for mask in masks]
        return masks if self.flat is None else [mask.squeeze(self.flat) for mask in masks]

    def _row_by_row(self) -> Table:
        """Overlapping segments do not fit in one label map, so each row is measured on masks of its own."""
        regions, labels, tolerance = (self.options.get(name) for name in ("regions", "labels", "tolerance"))
        if regions is not None:
            labels = range(len(regions))
        elif labels is None:
            labels = sorted(
                {label for v in self.volumes for label in _labels.present(v)} - {self.options.get("ignore")}
            )
        tables = []
        for place, (label, key) in enumerate(zip(labels, regions or labels, strict=True)):
            within = tolerance
            if isinstance(tolerance, Mapping):
                within = {1: tolerance[key]} if key in tolerance else {0: 0.0}
            elif len(each := convert.listed(tolerance)) > 1:
                within = each[place]
            alone: Any = {**self.options, "labels": [1], "regions": None, "ignore": None, "tolerance": within}
            pred, ref = self._masks(label)
            scores = arrays.compare(pred, ref, self.spacing, **alone).to_dict()
            del scores["label"]
            tables.append(Table({"label": [label], **({"region": [key]} if regions else {}), **scores}))
        return _stacked(tables) if tables else _no_rows(self.options)

    def scores(self) -> Table:
        flattened = [_labels.flattened(volume) for volume in self.volumes]
        if any(flat.warnings != volume.warnings for flat, volume in zip(flattened, self.volumes, strict=True)):
            return self._row_by_row()
        pred, ref = (volume.squeezed(self.flat)[0][0] for volume in flattened)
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
    return Table({name: column[:0] for name, column in arrays.compare(voxel, voxel, 1, **options).to_dict().items()})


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
    return Table({**table.to_dict(), "name": names}) if any(names) and "region" not in table else table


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
    return Comparison(
        **vars(outcome),
        table=_named(Table({"case": np.array([name for name, _ in owners], str), **rows.to_dict()}), names),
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
