"""The size, shape and intensities of each structure of a cohort on disk."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ..._errors import ArgumentError
from ..._native import convert
from ..._stats.per_label import PERCENTILES, Regions
from ..._table import Table, roles_of, with_roles
from .._results import Measurements, Problem, Result
from ..formats import _segments
from ..formats._formats import printable
from ..formats._geometry import Reading
from ..formats._numbering import Numbering
from ..formats._volume import MAX_VOXELS, FileError, PathLike, Volume
from ..layouts._cases import Case
from ..layouts._dataset_json import Naming, naming_for
from ..layouts._pairing import labels_alone, match
from ..reports._measure import measure_report
from ._images import has_colour, joined, read_channels, read_numbered
from ._journal import journal_at, journal_path
from ._label_files import numbering_for
from ._outputs import check_name, prepare
from ._run import Runner, concluded, saving, worker_count
from ._save import save
from ._scoring_run import Outputs
from ._structures import UNKNOWN, Structures, Wanted, no_rows
from ._tables import restored_table, stacked, stored_table
from ._texts import account, plain, reading_options


def document(result: Measurements) -> dict[str, Any]:
    """All but the rows, for JSON."""
    return {"n_cases": len(result.finished), **account(result)}


@dataclass(frozen=True)
class _Work:
    reading: Reading
    naming: Naming
    numbering: Numbering
    wanted: Wanted
    where: Mapping[str, Any]

    def __call__(self, case: Case) -> tuple[dict[str, Any], list[str]]:
        """The stored rows, and the warnings."""
        volumes = read_channels(case, self.reading, partial(read_numbered, case, self.reading, self.numbering))
        *channels, labels = volumes
        if not labels.spaced:
            raise FileError(f"{labels.path} holds no spacing: give it in mm with --spacing", "spacing")
        image, present = joined(channels) if channels else None, _segments.present(labels)
        table = self._named(Structures(image, labels, self.wanted, self.where).table(present), labels)
        notes = [message for volume in volumes for message in volume.warnings]
        notes += self.naming.doubts_of_labels(labels.path, present.difference(self.wanted.ignore))
        notes += [] if image is None else self.naming.doubts_of_channels(len(image.voxels))
        return stored_table(table), notes + _doubts(labels, present.difference(self.wanted.ignore), table)

    def _named(self, table: Table, labels: Volume | None) -> Table:
        """A name that the run was given goes before the file's own."""
        if self.wanted.regions is not None:
            names = dict(enumerate(map(str, self.wanted.regions)))
        else:
            own = {each.label: printable(each.name) for each in (() if labels is None else labels.segments)}
            names = own | self.naming.names
        column = [names.get(label, "") for label in table["label"].tolist()]
        columns = {"label": table["label"], "name": np.array(column, str)} | table.to_dict()
        return with_roles(columns, roles_of(table) | {"name": "key"})

    def no_rows(self, has_image: bool) -> Table:
        return self._named(no_rows(self.wanted, self.where, has_image), None)


def _doubts(labels: Volume, present: set[int], table: Table) -> list[str]:
    notes = []
    if not len(table):
        notes.append(f"{labels.path} holds nothing to measure, so the case has no rows")
    if min(present, default=0) < -1:
        notes.append(f"{labels.path} holds values down to {min(present)}, as a scan does; the labels come last")
    if UNKNOWN in table["touches_edge"]:
        notes.append(f"{labels.path} may be cut to its segments, so only its image tells what touches the scan's edge")
    return notes


def _wanted(given: Wanted, naming: Naming) -> Wanted:
    """With the defaults of a dataset.json, and with lists, since every case reads them."""
    regions = naming.regions if given.ids is None and given.regions is None else given.regions
    if isinstance(regions, Mapping):
        regions = {name: convert.listed(group) for name, group in regions.items()}
    if given.connectivity is not None and not given.components:
        raise ArgumentError("connectivity is that of components, so ask for those too")
    ignore = naming.ignore if given.ignore is None else given.ignore
    return replace(
        given,
        components=bool(convert.flag("components", given.components)),
        ids=None if given.ids is None else list(convert.int64s("ids", given.ids)),
        regions=regions,
        ignore=[] if ignore is None else list(convert.int64s("ignore", ignore)),
        percentiles=[] if given.percentiles is None else convert.listed(given.percentiles),
    )


def _measurements(tables: Mapping[str, Table], empty: Table, outcome: Result) -> Measurements:
    table = stacked(list(tables.values()) or [empty], "case", list(tables) or [""])
    flat = dict.fromkeys(table["case"][table["spatial_axes"] == 2].tolist())
    if 3 in table["spatial_axes"]:
        note = "it has one slice, so its volumes are areas, unlike those of other cases"
        outcome.warnings.extend(Problem(case, note) for case in flat)
    return Measurements(**vars(outcome), table=table)


def measure(
    images: PathLike | None,
    labels: PathLike,
    output: PathLike | None = None,
    *,
    components: bool = False,
    connectivity: int | None = None,
    ids: int | Sequence[int] | None = None,
    regions: Regions | None = None,
    ignore: int | Sequence[int] | None = None,
    percentiles: float | Sequence[float] | None = PERCENTILES,
    nan: str = "omit",
    report: PathLike | None = None,
    dataset_json: PathLike | None = None,
    spacing: Any = None,
    mismatch: str = "fail",
    argmax: bool = False,
    max_voxels: int = MAX_VOXELS,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = False,
    resume: bool = False,
    device: object = None,
    threads: int | None = None,
) -> Measurements:
    """Measures each structure of two files, folders or patterns. A bad case goes into `failed`, and the others finish.

    Args:
        images: The scans, for the intensities. None gives sizes and shapes alone.
        output: A .json file for everything, or a CSV file for the rows, with the rest in NAME_summary.json.
        components: Whether each connected component gets a row, by `connectivity`.
        ids: The labels that get rows, whether a case holds them or not. By default each that it holds, but 0.
        regions: In their place, each name with the labels that are measured as one.
        ignore: Labels that get no row unless `ids` names them, and belong to no region.
        percentiles, nan: For the intensities, as in `medvox.label_stats`.

    The other arguments, and Ctrl-C, are as in `compare`.
    """
    reading = Reading(spacing, mismatch, argmax, max_voxels)
    plan = labels_alone(labels) if images is None else match(images, labels, channels=True)
    naming = naming_for(dataset_json, (labels,), plan, {"labels": ids, "regions": regions, "ignore": ignore})
    given: Any = components, connectivity, ids, regions, ignore, percentiles, nan
    wanted, outputs = _wanted(Wanted(*given), naming), Outputs(output, None, report)
    work = _Work(reading, naming, Numbering(), wanted, {"device": device, "threads": threads})
    # The GPU may be the workers' alone.
    empty = (work if executor is None else replace(work, where={"threads": threads})).no_rows(images is not None)
    check_name(output, "CSV", "JSON")
    check_name(report, "HTML")
    path, workers = journal_path(outputs, resume), worker_count(workers)
    prepare(plan, *outputs, outputs.account)

    reading = replace(reading, in_colour=has_colour(plan, max_voxels))
    work = replace(work, reading=reading, numbering=numbering_for(plan, naming, predictions=False))
    with journal_at(path, replace(work, where={"device": device}), resume, plan) as journal:
        finished, outcome = Runner(journal, executor, workers, progress).run(work, plan)
        with saving() as held:
            outcome = replace(outcome, options=plain(asdict(wanted)) | reading_options(reading))
            tables = {case.name: restored_table(journal.entry(key)[0]) for case, key in finished}
            result = _measurements(tables, empty, outcome)
            contents = outputs.contents(result, result.table, Table({}), None, document(result))
            if report is not None:
                contents[report] = measure_report(result, str(labels))
            save(contents)
    return concluded(result, held)
