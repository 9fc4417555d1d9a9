"""The report of a ranking."""

from __future__ import annotations

import base64
from collections.abc import Mapping

from ..._stats.datastats import Row
from .._columns import row_title, title
from .._results import Ranking
from ._compare import fault_sections
from ._html import Faults, Markup, listing, number, page, section, table
from ._slices import Picture

_RULES = {
    "mean_of_ranks": "The methods are ranked in each case, and the ranks averaged over cases, labels and scores.",
    "rank_of_means": "Each score is averaged over cases and then labels, and the methods' ranks by those are averaged.",
}


def _spreads(result: Ranking, statistic: str) -> Markup:
    def line(row: Row) -> tuple[object, ...]:
        interval, quartiles = (
            f"{number(row[a])} to {number(row[b])}" for a, b in (("ci_low", "ci_high"), ("q1", "q3"))
        )
        keys = row_title(row), title(row["score"]), row["method"]
        return *keys, row[statistic], row["stdev"], interval, quartiles, row["cases"], Faults(row["misses"])

    figures = (statistic.capitalize(), "Std. dev.", "95% interval of the mean", "Quartiles", "Cases", "Misses")
    return section("Scores", "", table(("Label", "Score", "Method", *figures), map(line, result.summary)))


def rank_report(
    result: Ranking, figure: bytes, pictures: Mapping[str, Mapping[str, list[Picture]]], source: str
) -> str:
    """`figure` is an SVG file. `pictures` are by method and case."""
    options = result.options or {}
    headings = [name.replace("_", " ").capitalize() for name in result.ranking.columns]
    image = f'<img alt="Each score of each method" src="data:image/svg+xml;base64,{base64.b64encode(figure).decode()}">'
    tests = [
        (row_title(row), title(row["score"]), row["method_a"], row["method_b"], row["better"], row["p"], row["p_holm"])
        for row in result.tests
    ]
    sections = [
        section("Ranking", _RULES[options["ranking"]], table(headings, [list(row.values()) for row in result.ranking])),
        section("By case", "", Markup(image)),
        _spreads(result, options["statistic"]),
        section(
            "Paired tests",
            "Wilcoxon's signed-rank test over the cases, with Holm's correction over the pairs of one label and score.",
            listing(("Label", "Score", "Method", "against", "Ahead", "p", "Corrected p"), tests, "None."),
        ),
    ]
    for method in result.ranking["method"].tolist():
        rows = list(result.table[result.table["method"] == method])
        lesions = None if result.lesions is None else result.lesions[result.lesions["method"] == method]
        sections += fault_sections(rows, lesions, pictures[method], f": {method}")
    return page("Methods compared", source, result, {"methods": len(result.ranking)}, sections)
