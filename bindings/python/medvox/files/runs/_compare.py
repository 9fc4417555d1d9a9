"""Scores predictions on disk against their references."""

from __future__ import annotations

from concurrent.futures import Executor
from typing import Any

from ..._native import convert
from .._results import Comparison
from ..formats._geometry import Reading
from ..formats._volume import MAX_VOXELS, PathLike
from ..layouts._pairing import MISSING, match
from ..reports._compare import compare_report
from ._run import concluded
from ._save import save
from ._scoring_run import Outputs, ScoringRun
from ._texts import account


def document(result: Comparison) -> dict[str, Any]:
    """All but the rows and the lesions, for JSON."""
    method = {name: (result.options or {}).get(name) for name in ("statistic", "skip_misses")}
    return {"n_cases": len(result.finished), **account(result), **method, "summary": list(result.summary)}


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
    lesions: bool = False,
    preset: PathLike | None = None,
    images: PathLike | None = None,
    **options: Any,
) -> Comparison:
    """Scores two files, or two folders or patterns matched by case name.

    A pattern is a path with {case} in it. A bad case goes into `failed`, and the others finish.

    Args:
        output: A .json file for everything, or a CSV file for the rows, with the rest in NAME_summary.json and
            any lesions in NAME_lesions.csv.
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
        lesions: Add lesion-wise scores to the rows, and list each lesion.
        preset: A challenge's rules: a name such as "kits23" or "brats2023-gli", or a file.
        images: The scans, as a file, folder or pattern. The report draws its contours over them.
        options: Those of `medvox.compare`, such as `percentiles`, `tolerance`, `convention` and `device`. Those of
            `medvox.compare_lesions`, such as `matching`, also ask for `lesions`.

    Raises:
        Interrupted: On Ctrl-C, once the finished cases are saved.
    """
    convert.choice("missing", missing, dict.fromkeys(MISSING))
    reading, plan = Reading(spacing, mismatch, argmax, max_voxels), match(pred, ref, missing=missing)
    summing = {"statistic": statistic, "skip_misses": bool(convert.flag("skip_misses", skip_misses))}
    run = ScoringRun(
        "compare",
        plan,
        (ref, pred),
        options,
        reading=reading,
        dataset_json=dataset_json,
        preset=preset,
        lesions=lesions,
        summing=summing,
        executor=executor,
    )
    outputs, scores = Outputs(output, summary, report), run.rules.scores(run.columns)
    with run.scored(outputs, images, (), scores, workers=workers, progress=progress, resume=resume) as (scored, held):
        result, pictures = scored[0]
        contents = outputs.contents(result, result.table, result.summary, result.lesions, document(result))
        if report is not None:
            contents[report] = compare_report(result, pictures, f"{pred} against {ref}", scores)
        save(contents)
    return concluded(result, held)
