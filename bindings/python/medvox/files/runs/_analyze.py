"""The statistics of a dataset on disk."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..._errors import ArgumentError, Error
from ..._stats import datastats as nested
from ..._stats.case import CaseStats, case_stats
from ..._stats.summary import Summary
from .._results import Analysis, Problem, Result
from ..formats._geometry import Reading, to_ras
from ..formats._read import printable
from ..formats._volume import MAX_VOXELS, PathLike
from ..reports._analyze import analyze_report
from ._cases import Case, Plan, match
from ._dataset import from_datalist, naming_for
from ._images import read_case
from ._run import account, concluded, refuse_unknown, run, saving, worker_count
from ._save import as_json, as_yaml, beside, is_json, is_stream, prepare, save

_OPTIONS = {
    *("ignore", "nan", "components", "connectivity", "histogram_bins", "histogram_range", "keep_first_axis"),
    *("device", "threads"),
}

Work = Callable[[Case], tuple[CaseStats, Sequence[str]]]


def measure(reading: Reading, options: Mapping[str, Any], flatten: bool, case: Case) -> tuple[CaseStats, list[str]]:
    """In RAS order. With `flatten`, a file of one slice is 2D."""
    image, labels, notes = read_case(case, reading)
    image = to_ras(image)
    flat = image.flat_axis if flatten or image.rank == 2 else None
    voxels, spacing = image.squeezed(flat)
    label_map = None if labels is None else to_ras(labels).squeezed(flat)[0][0]
    return case_stats(voxels, label_map, spacing, spatial_axes=len(spacing), **options), notes


def check_options(options: Mapping[str, Any], remote: bool) -> None:
    """Bad options raise here, once, and not in every case. The GPU may be the remote workers' alone."""
    refuse_unknown("analyze", options, _OPTIONS)
    channels = max(np.size(options.get("histogram_bins", 1)), np.size(options.get("histogram_range", ())) // 2, 1)
    voxels = np.zeros((channels, 1, 1, 1), np.uint8)
    here: Mapping[str, Any] = {**options, "device": None} if remote else options
    case_stats(voxels, voxels[0], **here)


def _is_2d(stats: CaseStats) -> bool:
    return "shape_2" not in stats.geometry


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


def analysis(measured: list[tuple[Case, CaseStats]], outcome: Result, average: bool) -> Analysis:
    """A case that the summary refuses, such as a 2D one among 3D ones, joins those that failed."""
    summary, refused = Summary(), {}
    mostly_2d = 2 * sum(_is_2d(stats) for _, stats in measured) > len(measured)
    for index, (case, stats) in sorted(enumerate(measured), key=lambda item: _is_2d(item[1][1]) != mostly_2d):
        try:
            summary.add(stats)
        except Error as error:
            refused[index] = Problem(case.name, printable(f"{case.files[0]} does not fit the other cases: {error}"))
    kept = [pair for index, pair in enumerate(measured) if index not in refused]
    outcome = replace(outcome, finished=[case.name for case, _ in kept], failed=[*outcome.failed, *refused.values()])
    datastats = {
        "stats_summary": _summed_up(summary, average) | account(outcome),
        "stats_by_cases": [_by_case(case, stats) for case, stats in kept],
    }
    return Analysis(**vars(outcome), cases=[stats for _, stats in kept], summary=summary, datastats=datastats)


def save_datastats(datastats: dict[str, Any], output: PathLike, by_case: PathLike | None, json: bool) -> None:
    """As MONAI does, the first file has an empty list of cases."""
    if json:
        texts = as_json(datastats), as_json({**datastats, "stats_by_cases": []})
    else:
        start = as_yaml({"stats_summary": datastats["stats_summary"]})
        cases, none = datastats["stats_by_cases"], "stats_by_cases: []\n"
        texts = start + (as_yaml({"stats_by_cases": cases}) if cases else none), start + none
    if by_case is not None:
        save(by_case, texts[0])
    save(output, texts[1])


def _measured(
    work: Callable[[bool], Work], plan: Plan, runner: Callable[[Work, Plan], tuple[list[Any], Result]]
) -> tuple[list[tuple[Case, CaseStats]], Result]:
    """Files of one slice are 2D, unless they are the thinnest members of a 3D dataset."""
    measured, outcome = runner(work(True), plan)
    thin = [case for case, stats in measured if _is_2d(stats)]
    if outcome.not_run or len(thin) in (0, len(measured)):
        return measured, outcome
    again, second = runner(work(False), Plan(thin))
    redone = dict(again)
    measured = [(case, redone.get(case, stats)) for case, stats in measured if case in redone or not _is_2d(stats)]
    return measured, replace(outcome, failed=outcome.failed + second.failed, not_run=second.not_run)


def analyze(
    images: PathLike | None = None,
    labels: PathLike | None = None,
    output: PathLike | None = None,
    *,
    datalist: PathLike | Mapping[str, Any] | None = None,
    root: PathLike | None = None,
    key: str = "training",
    image_key: str = "image",
    label_key: str | None = "label",
    report: PathLike | None = None,
    dataset_json: PathLike | None = None,
    average: bool = True,
    spacing: Any = None,
    mismatch: str = "fail",
    allowed_shape_difference: int = 0,
    argmax: bool = False,
    max_voxels: int = MAX_VOXELS,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = False,
    **options: Any,
) -> Analysis:
    """Measures two folders, two files, images alone, or a datalist. A bad case goes into `failed`; the others finish.

    Args:
        output: A YAML or .json file for the summary. The cases go into NAME_by_case beside it.
        datalist: In place of `images` and `labels`: MONAI's list, as a file or a dict. `key`, `image_key` and
            `label_key` name its parts.
        root: Where the datalist's paths start. By default its own folder.
        dataset_json: nnU-Net's file. It gives label names, and by default the ignore label.
        average: False keeps a channel dimension in the summary's shapes, as in MONAI.
        allowed_shape_difference: With mismatch="ignore", labels this many voxels off are stretched to fit, as in MONAI.
        options: Those of `medvox.case_stats`, such as `components`, `histogram_bins`, `ignore` and `device`.

    The other arguments, and Ctrl-C, are as in `compare`.
    """
    reading = Reading(spacing, mismatch, argmax, max_voxels, allowed_shape_difference)
    if datalist is not None and images is None and labels is None:
        plan = from_datalist(datalist, root, key, image_key, label_key)
    elif datalist is None and images is not None and root is None:
        plan = match(images, labels, ("image", "label file"), channels=True)
    else:
        raise ArgumentError("give either images and labels, or a datalist and its root")
    naming = naming_for(dataset_json, (labels,), plan)
    if options.get("ignore") is None:
        options["ignore"] = naming.ignore
    check_options(options, remote=executor is not None)
    by_case = None if output is None or is_stream(Path(output)) else beside(output, "_by_case" + Path(output).suffix)
    prepare(output, by_case, report)

    runner = partial(run, executor=executor, workers=worker_count(workers), progress=progress)
    measured, outcome = _measured(lambda flatten: partial(measure, reading, options, flatten), plan, runner)
    with saving() as held:
        result = analysis(measured, outcome, average)
        summary = result.datastats["stats_summary"]
        if naming.names and "label_stats" in summary:
            summary["label_names"] = [naming.names.get(label, "") for label in summary["label_stats"]["labels"]]
        if output is not None:
            save_datastats(result.datastats, output, by_case, is_json(output))
        if report is not None:
            source = "a datalist" if isinstance(datalist, Mapping) else str(datalist or images)
            save(report, analyze_report(result, naming.names, source))
    return concluded(result, held)
