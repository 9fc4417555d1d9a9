"""Joins the scores of many cases into the tables of a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..._distances.compare import aggregate
from ..._table import Table, roles_of, with_roles
from .._columns import is_of_lesions
from .._results import Comparison, Problem, Result
from ..layouts._dataset_json import shown
from ._pair import Tables
from ._rules import Rules
from ._scoring import Scores
from ._tables import stacked


def _joined(masks: Table, totals: Table | None) -> Table:
    """Both have the same rows."""
    if totals is None:
        return masks
    more = {name: values for name, values in totals.to_dict().items() if is_of_lesions(name)}
    more |= {"lesionwise_scored": totals["scored"]} if "scored" in totals else {}
    more |= {name: totals[name] for name in totals.columns if totals.role(name) == "setting" and name not in masks}
    return with_roles(masks.to_dict() | more, roles_of(totals) | roles_of(masks) | {"lesionwise_scored": "score"})


def _named(table: Table, names: Sequence[str]) -> Table:
    if "region" in table or not any(names):
        return table
    return with_roles({**table.to_dict(), "name": names}, roles_of(table) | {"name": "key"})


def summed_up(rows: Table, rules: Rules, method: Mapping[str, Any]) -> Table:
    """A tolerance that follows each case's spacing is one rule, though its values differ."""
    kept = {
        name: values for name, values in rows.to_dict().items() if name != "tolerance" or not rules.tolerance_varies
    }
    return aggregate(with_roles(kept, roles_of(rows)), **method)


def comparison(
    cases: Mapping[str, Scores], outcome: Result, empty: Tables, rules: Rules, given: Mapping[int, str], method: Any
) -> Comparison:
    """`cases` are by name. Names of labels that are `given` go before those in the files."""

    def of_all(part: int) -> Table | None:
        tables = [
            table for each in (empty, *(own.tables for own in cases.values())) if (table := each[part]) is not None
        ]
        # The table of no rows serves only if there is no other, since it may have a third axis that no case has.
        return stacked(tables[bool(cases) :], "case", list(cases) or [""]) if tables else None

    def names(rows: Table) -> list[str]:
        keys = zip(rows["case"].tolist(), rows["label"].tolist(), strict=True)
        return [("" if rules.has_instances else given.get(n)) or cases[case].names.get(n, "") for case, n in keys]

    masks, totals, lesions = map(of_all, range(len(empty)))
    assert masks is not None
    summary = _joined(summed_up(masks, rules, method), None if totals is None else summed_up(totals, rules, method))
    usual = {label: name for label, name in zip(masks["label"].tolist()[::-1], names(masks)[::-1], strict=True) if name}
    return Comparison(
        **vars(outcome),
        table=_named(_joined(masks, totals), names(masks)),
        summary=_named(summary, [usual.get(label, "") for label in summary["label"].tolist()]),
        lesions=None if lesions is None else _named(lesions, names(lesions)),
    )


def doubts_of_tolerance(table: Table, options: Mapping[str, Any]) -> list[Problem]:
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
