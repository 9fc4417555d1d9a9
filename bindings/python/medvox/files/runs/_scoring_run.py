"""What `compare` and `rank` share: from the options to each method's tables, and the files that hold those."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ..._errors import ArgumentError
from ..._table import Table
from .._results import Comparison, Result
from ..formats._geometry import Reading
from ..formats._volume import PathLike
from ..layouts._cases import Plan
from ..layouts._dataset_json import naming_for
from ..layouts._methods import add_backdrops
from ..presets._preset import read_preset
from ..reports._slices import Picture
from ._collecting import comparison, doubts_of_tolerance, summed_up
from ._journal import effective, journal_at, journal_path
from ._label_files import numbering_for
from ._outputs import check_name, prepare
from ._pair import no_rows
from ._rules import Rules, rules_of, with_preset
from ._run import Runner, saving, worker_count
from ._save import Content, beside, is_json, is_stream
from ._scoring import Scorer, Scores
from ._texts import as_csv, as_json, plain, summary_csv


class Outputs(NamedTuple):
    rows: PathLike | None
    summary: PathLike | None
    report: PathLike | None
    figure: PathLike | None = None

    def _beside_csv(self, ending: str) -> Path | None:
        is_csv_file = self.rows is not None and not is_json(self.rows) and not is_stream(Path(self.rows))
        return beside(self.rows, ending) if self.rows is not None and is_csv_file else None

    @property
    def account(self) -> Path | None:
        """Rows in CSV have the account beside them, unless the summary holds it."""
        return None if self.summary is not None and is_json(self.summary) else self._beside_csv("_summary.json")

    @property
    def lesions(self) -> Path | None:
        return self._beside_csv("_lesions.csv")

    def contents(
        self, result: Result, rows: Table, summary: Table, lesions: Table | None, facts: dict[str, Any]
    ) -> dict[PathLike, Content]:
        """Of all but the report and the figure. `facts` is what JSON holds beside the rows and the lesions."""
        contents: dict[PathLike, Content] = {}
        if self.summary is not None:
            contents[self.summary] = as_json(facts) if is_json(self.summary) else summary_csv(summary, result)
        if self.account is not None:
            contents[self.account] = as_json(facts)
        if self.lesions is not None and lesions is not None:
            contents[self.lesions] = as_csv(lesions, result)
        if self.rows is not None:
            contents[self.rows] = whole_json(facts, rows, lesions) if is_json(self.rows) else as_csv(rows, result)
        return contents


def whole_json(facts: dict[str, Any], rows: Table, lesions: Table | None) -> str:
    return as_json({**facts, "rows": list(rows), **({} if lesions is None else {"lesions": list(lesions)})})


class Scored(NamedTuple):
    """One method's results."""

    comparison: Comparison
    #: By case.
    pictures: dict[str, list[Picture]]


class ScoringRun:
    """Checks everything that can be checked before a voxel is read."""

    def __init__(
        self,
        function: str,
        plan: Plan,
        places: Sequence[PathLike],
        options: Mapping[str, Any],
        *,
        reading: Reading,
        dataset_json: PathLike | None,
        preset: PathLike | None,
        lesions: bool,
        summing: dict[str, Any],
        executor: Executor | None,
    ) -> None:
        """`places` are the references' and then the predictions'. `summing` has the options of `medvox.aggregate`."""
        self._plan, self._ref, self._reading, self._summing, self._executor = (
            plan,
            places[0],
            reading,
            summing,
            executor,
        )
        known = None if preset is None else read_preset(preset, plan)
        options = with_preset(function, options, known)
        self._naming = naming_for(dataset_json, places, plan, options)
        self.rules: Rules = rules_of(options, lesions, known, self._naming)
        # The GPU may be the workers' alone.
        here = self.rules if executor is None else replace(self.rules, options=self.rules.options | {"device": None})
        try:
            self._empty = no_rows(here)
        except ArgumentError as error:
            raise error if known is None else ArgumentError(f"with the preset {known.name}: {error}") from None
        summed_up(self._empty.masks, self.rules, summing)
        self.columns = self._empty.masks.columns + ([] if self._empty.totals is None else self._empty.totals.columns)

    @contextmanager
    def scored(
        self,
        outputs: Outputs,
        images: PathLike | None,
        methods: Sequence[str],
        scores: Sequence[str],
        *,
        workers: int | None,
        progress: bool,
        resume: bool,
    ) -> Iterator[tuple[list[Scored], list[int]]]:
        """Runs the cases. Gives each method's results and what `concluded` takes, for as long as the caller saves."""
        plan, rules = self._plan, self.rules
        check_name(outputs.rows, "CSV", "JSON")
        check_name(outputs.summary, "CSV", "JSON")
        check_name(outputs.report, "HTML")
        if images is not None and outputs.report is None:
            raise ArgumentError("images are drawn in the report, so give --report too")
        if images is not None:
            add_backdrops(plan, images, self._ref)
        path, workers = journal_path(outputs, resume), worker_count(workers)
        prepare(plan, *outputs, outputs.account, None if rules.lesions is None else outputs.lesions)

        numbering = numbering_for(plan, self._naming, predictions=True)
        scorer = Scorer(self._reading, self._naming, numbering, rules, outputs.report is not None, tuple(methods))
        settings = replace(scorer, rules=replace(rules, options={})), effective(rules.options)
        with journal_at(path, settings, resume, plan) as journal:
            finished, outcome = Runner(journal, self._executor, workers, progress).run(scorer, plan)
            with saving() as held:
                outcome = replace(
                    outcome, options=rules.record(self._reading) | plain(self._summing | {"scores": scores})
                )
                cases = {case.name: list(map(Scores.restored, journal.entry(key)[0])) for case, key in finished}
                each = [self._of_method(cases, position, outcome) for position in range(len(methods) or 1)]
                outcome.warnings.extend(doubts_of_tolerance(each[0].comparison.table, rules.options))
                yield each, held

    def _of_method(self, cases: Mapping[str, list[Scores]], position: int, outcome: Result) -> Scored:
        own = {name: scores[position] for name, scores in cases.items()}
        result = comparison(own, outcome, self._empty, self.rules, self._naming.names, self._summing)
        return Scored(result, {name: scores.pictures for name, scores in own.items()})
