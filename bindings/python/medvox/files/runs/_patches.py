"""Cuts scans on disk into a folder of patch files, with an index."""

from __future__ import annotations

from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from ..._errors import ArgumentError
from ..._native import convert
from ..._patches.grid import Grid
from ..._table import Table, with_roles
from .._results import Patches
from ..formats._geometry import Reading
from ..formats._volume import MAX_VOXELS, PathLike
from ..layouts._cases import absolute
from ..layouts._dataset_json import Naming
from ..layouts._pairing import match
from ._cutting import PLACES, Cutter
from ._images import has_colour
from ._journal import journal_at, journal_path
from ._label_files import numbering_for
from ._outputs import prepare
from ._patch_folder import PatchFolder, files_of
from ._run import Runner, concluded, refuse_unknown, saving, worker_count
from ._save import save
from ._texts import account, as_csv, as_json, plain

FORMATS = ("nii.gz", "nii", "npy")

_OPTIONS = {"stride", "overlap", "offset", "border", "pad", "fill"}
#: Of the index's columns that are no scores.
_ROLES = {"case": "key", "image": "key", "labels": "key", "patch": "index"} | {f"start_{a}": "index" for a in range(3)}


def _index(cases: list[dict[str, Any]], with_labels: bool) -> Table:
    names = ["case", "patch", "image", *["labels", "foreground"] * with_labels, *PLACES]
    columns = {name: [value for case in cases for value in case[name]] for name in names}
    return with_roles(columns, {name: _ROLES.get(name, "score") for name in names})


def _check(cutter: Cutter, remote: bool) -> None:
    """Bad options raise here, once, and not in every case. The GPU may be the remote workers' alone."""
    replace(cutter, layout={**cutter.layout, "offset": 0}).grid((1, 1, 1), 2)
    if not remote:
        Grid((1,), 1).extract(np.zeros(1, np.uint8), **cutter.where)


def patches(
    image: PathLike,
    size: Any,
    output: PathLike,
    *,
    labels: PathLike | None = None,
    min_foreground: float | None = None,
    format: str = "nii.gz",
    spacing: Any = None,
    mismatch: str = "fail",
    argmax: bool = False,
    max_voxels: int = MAX_VOXELS,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = False,
    device: object = None,
    threads: int | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> Patches:
    """Writes the patches of a file, or of each file in a folder, into the folder `output`, and lists them in index.csv.

    Args:
        size: A number, or one per axis. Sizes and coordinates are in the image file's axis order (x, y, z).
        labels: Cut at the same places, into `output`/labels. Constant padding is 0 there.
        min_foreground: Keep only the patches with at least this share of labelled voxels.
        format: "nii.gz", "nii" or "npy".
        workers: The threads that compress and write a case's patches.
        overwrite: Remove the patches of an earlier run that this one does not replace. Without it, they are refused.
        options: `stride`, `overlap`, `offset`, `border`, `pad` and `fill`, as in `medvox.Grid`.

    The other arguments, and Ctrl-C, are as in `compare`.
    """
    refuse_unknown("patches", options, _OPTIONS)
    convert.choice("format", format, dict.fromkeys(FORMATS))
    if min_foreground is not None and (
        labels is None or not 0 <= convert.number("min_foreground", min_foreground) <= 1
    ):
        raise ArgumentError(f"min_foreground is {min_foreground}, but needs labels, and must be from 0 to 1")
    layout = {name: value for name, value in options.items() if value is not None}
    reading, plan = Reading(spacing, mismatch, argmax, max_voxels), match(image, labels, channels=True)
    reading, numbering = replace(reading, in_colour=has_colour(plan, max_voxels)), numbering_for(plan, Naming(), False)
    folder, where = PatchFolder(output, plan, overwrite), {"device": device, "threads": threads}
    writers = worker_count(workers)
    cutter = Cutter(folder.waiting, size, layout, where, format, min_foreground, reading, numbering, writers)
    _check(cutter, remote=executor is not None)
    folder.refuse_input_folders([absolute(each) for each in (image, labels) if each is not None], labels is not None)
    folder.refuse_other_cases({case.name for case in plan.cases})
    rows, summary = folder.path / "index.csv", folder.path / "index_summary.json"
    prepare(plan, rows, summary, None if labels is None else folder.path / "labels" / "index.csv")

    settings = replace(cutter, layout=dict(sorted(layout.items())), where={}, writers=0)
    with journal_at(journal_path([rows], resume), settings, resume, plan, folder.discard) as journal:
        folder.open()
        runner = Runner(journal, executor, 0, progress)
        finished, outcome = runner.run(cutter, plan, still_holds=folder.still_holds, check=folder.check)
        with saving() as held:
            cases = [journal.entry(key)[0]["columns"] for _, key in finished]
            index = _index(cases, labels is not None)
            chosen = {
                "size": size,
                "min_foreground": min_foreground,
                **{name: options.get(name) for name in sorted(_OPTIONS)},
            }
            outcome = replace(
                outcome, options=plain(chosen | {"spacing": spacing, "mismatch": mismatch, "argmax": argmax})
            )
            facts = {"n_cases": len(cases), "n_patches": len(index), **account(outcome)}
            if numbering.names:
                facts["labels"] = {name: label for label, name in sorted(numbering.names.items())}
            moves = folder.moves({name for case in cases for name in files_of(case)})
            save({summary: as_json(facts), rows: as_csv(index, outcome)}, moves)
            folder.discard()
    return concluded(Patches(**vars(outcome), index=index), held)
