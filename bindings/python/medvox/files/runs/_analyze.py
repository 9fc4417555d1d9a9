"""The statistics of a dataset on disk."""

from __future__ import annotations

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..._errors import ArgumentError
from ..._stats.case import case_stats
from .._results import Analysis, Problem, Result
from ..formats._geometry import Reading
from ..formats._volume import MAX_VOXELS, PathLike
from ..layouts._cases import Case, Plan
from ..layouts._datalist import Keys, from_datalist
from ..layouts._dataset_json import Naming, names_only, naming_for
from ..layouts._pairing import match
from ..reports._analyze import analyze_report
from ._datastats import analysis, contents
from ._images import has_colour
from ._journal import effective, journal_at, journal_path
from ._label_files import numbering_for
from ._measuring import Measurer, check_options
from ._outputs import check_name, prepare
from ._run import Runner, concluded, saving, worker_count
from ._save import beside, is_json, is_stream, save
from ._texts import account, plain, recorded


def _measured(runner: Runner, measurer: Measurer, plan: Plan) -> tuple[list[tuple[Case, str]], Result]:
    """Files of one slice are 2D, unless they are the thinnest members of a 3D dataset."""
    finished, outcome = runner.run(replace(measurer, flattens=True), plan)
    thin = {case: None for case, key in finished if runner.journal.entry(key)[0]["is_2d"]}
    if outcome.not_run or len(thin) in (0, len(finished)):
        return finished, outcome
    again, second = runner.run(measurer, Plan(list(thin)), step="3D")
    redone = dict(again)
    finished = [(case, redone.get(case, key)) for case, key in finished if case in redone or case not in thin]
    return finished, replace(outcome, failed=outcome.failed + second.failed, not_run=second.not_run)


def _add_naming(result: Analysis, naming: Naming, names: Mapping[int, str], cases: int) -> None:
    summary = result.datastats["stats_summary"]
    if "label_stats" not in summary:
        return
    present = summary["label_stats"]["labels"]
    result.warnings.extend(Problem("", note) for note in naming.doubts_of_dataset(cases, present))
    summary |= account(result)
    if names:
        summary["label_names"] = [names.get(label, "") for label in present]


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
    resume: bool = False,
    **options: Any,
) -> Analysis:
    """Measures two folders, patterns or files, or images alone, or a datalist. A bad case goes into `failed`.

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
    reading = Reading(spacing, mismatch, argmax, max_voxels, allowed_shape_difference, allowed_shape_difference != 0)
    if datalist is not None and images is None and labels is None:
        plan, document = from_datalist(datalist, root, Keys(key, image_key, label_key))
    elif datalist is None and images is not None and root is None:
        plan, document = match(images, labels, channels=True), None
    else:
        raise ArgumentError("give either images and labels, or a datalist and its root")
    source = "a datalist" if isinstance(datalist, Mapping) else str(datalist or images)
    naming = naming_for(dataset_json, (labels,), plan, options)
    if dataset_json is None and isinstance(document, Mapping) and isinstance(document.get("labels"), Mapping):
        naming = replace(names_only(lambda: document, source, plan, options), cases=None)  # as in the Decathlon
    if options.get("ignore") is None:
        options["ignore"] = naming.ignore
    check_options(options, remote=executor is not None)
    check_name(output, "YAML", "JSON")
    check_name(report, "HTML")
    by_case = None if output is None or is_stream(Path(output)) else beside(output, "_by_case" + Path(output).suffix)
    path, workers = journal_path((output, report), resume), worker_count(workers)
    prepare(plan, output, by_case, report)

    reading = replace(reading, in_colour=has_colour(plan, max_voxels))
    measurer = Measurer(reading, options, naming=naming, numbering=numbering_for(plan, naming, predictions=False))
    names = {**measurer.numbering.names, **naming.names}
    with journal_at(path, (replace(measurer, options={}), effective(options)), resume, plan) as journal:
        finished, outcome = _measured(Runner(journal, executor, workers, progress), measurer, plan)
        with saving() as held:
            chosen = {"average": average, "allowed_shape_difference": allowed_shape_difference}
            outcome = replace(outcome, options=recorded(case_stats, options, reading) | plain(chosen))
            result = analysis(journal, finished, outcome, average)
            _add_naming(result, naming, names, len(plan.cases) + len(plan.failed))
            texts = {} if output is None else contents(result.datastats, output, by_case, is_json(output))
            if report is not None:
                texts[report] = analyze_report(result, names, source)
            save(texts)
    return concluded(result, held)
