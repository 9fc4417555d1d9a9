"""The parts of a report. A page has no script and loads nothing, and all text in it is escaped."""

from __future__ import annotations

import html
import math
from collections.abc import Collection, Iterable, Sequence
from importlib import resources

import numpy as np

from ..._native.library import VERSION
from .._results import Result

MOST_LISTED = 30
_WIDTH, _INSET = 160, 6  # of a strip plot, in pixels
_FENCE, _LEAST_CASES = 3.0, 5
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"

OUTLIER_RULE = (
    f"An outlier lies more than {_FENCE:g} interquartile ranges beyond a quartile of at least {_LEAST_CASES} cases."
)

#: A case's name and its value.
Sample = tuple[str, float]


class Markup(str):
    """Text that is HTML already."""


class Faults(int):
    """A count that a table marks unless it is 0."""


def number(value: float) -> str:
    if not math.isfinite(value):
        return "\N{EN DASH}" if math.isnan(value) else "-" * (value < 0) + "\N{INFINITY}"
    if isinstance(value, int) or abs(value) >= 1000:
        return f"{value:,.0f}"
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.{3 if abs(value) <= 1 else 2}f}"


def _content(item: object) -> str:
    if isinstance(item, Markup):
        return item
    return number(item) if isinstance(item, int | float) else html.escape(str(item))


def tag(name: str, *content: object, style: str = "") -> Markup:
    attribute = f' class="{style}"' if style else ""
    return Markup(f"<{name}{attribute}>{''.join(map(_content, content))}</{name}>")


def table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    listed = list(rows)
    styles = ["number" if listed and isinstance(listed[0][i], int | float) else "" for i in range(len(headings))]

    def line(cell: str, items: Sequence[object]) -> Markup:
        alarms = [" alarm" if isinstance(item, Faults) and item else "" for item in items]
        return tag("tr", *(tag(cell, item, style=a + b) for item, a, b in zip(items, styles, alarms, strict=True)))

    body = tag("tbody", *(line("td", row) for row in listed))
    return tag("div", tag("table", tag("thead", line("th", headings)), body), style="wide")


def listing(headings: Sequence[object], rows: Sequence[Sequence[object]], nothing: str) -> Markup:
    """A table whose rows beyond the first few are folded away."""
    if not rows:
        return tag("p", nothing)
    rest = rows[MOST_LISTED:]
    more = [tag("details", tag("summary", f"{len(rest)} more"), table(headings, rest))] if rest else []
    return tag("div", table(headings, rows[:MOST_LISTED]), *more)


def section(title: str, note: str, *content: object) -> Markup:
    return tag("section", tag("h2", title), *([tag("p", note, style="note")] if note else []), *content)


class Scale:
    """The axis that the strip plots of one column share."""

    def __init__(self, values: Iterable[float], log: bool = False) -> None:
        self.log = log
        shown = [value for value in values if self.shows(value)] or [1.0]
        self.low, self.high = min(shown), max(shown)

    def shows(self, value: float) -> bool:
        return math.isfinite(value) and (value > 0 or not self.log)

    def x(self, value: float) -> int:
        low, high, at = (math.log(v) if self.log else v / 2 for v in (self.low, self.high, value))
        return round(_INSET + (_WIDTH - 2 * _INSET) * ((at - low) / (high - low) if high > low else 0.5))

    def heading(self, title: str) -> Markup:
        middle = [tag("span", "log scale")] if self.log else []
        return tag("div", title, tag("div", tag("span", self.low), *middle, tag("span", self.high), style="ends"))

    def with_ends(self, samples: Iterable[Sample], marked: Collection[str] = ()) -> Markup:
        """A strip plot that has this axis to itself."""
        shown = [(case, value) for case, value in samples if self.shows(value)]
        ends = [tag("div", tag("span", self.low), tag("span", self.high), style="ends")] if shown else []
        return tag("div", self.strip(shown, marked), *ends)

    def strip(self, samples: Iterable[Sample], marked: Collection[str] = ()) -> Markup:
        """A dot for each case, over a box from quartile to quartile. Cases that share a pixel share a dot."""
        shown = [(case, value) for case, value in samples if self.shows(value)]
        marks = f'<path class="axis" d="M{_INSET} 9H{_WIDTH - _INSET}"/>'
        if len(shown) >= _LEAST_CASES:
            first, median, third = map(self.x, np.percentile([value for _, value in shown], (25, 50, 75)).tolist())
            marks += f'<path class="box" d="M{first} 2H{third}v14H{first}zM{median} 2v14"/>'
        marked_last = sorted(shown, key=lambda sample: sample[0] in marked)
        for x, (case, value) in {self.x(value): (case, value) for case, value in marked_last}.items():
            style = ' class="far"' * (case in marked)
            marks += f'<circle cx="{x}" cy="9" r="3"{style}>{tag("title", case, ": ", value)}</circle>'
        return Markup(f'<svg class="strip" width="{_WIDTH}" height="18">{marks}</svg>')


def outliers(samples: Iterable[Sample], side: int = 0) -> list[tuple[float, str, float, float]]:
    """How far out, the case, its value and the median, for each outlier. `side` keeps those below (-1) or above (1)."""
    finite = [(case, value) for case, value in samples if math.isfinite(value)]
    if len(finite) < _LEAST_CASES:
        return []
    first, median, third = np.percentile([value for _, value in finite], (25, 50, 75)).tolist()
    # Where most cases agree exactly, rounding alone must not make an outlier.
    spread = max(third - first, 0.01 * abs(median))
    found = []
    for case, value in finite:
        beyond = max(first - value if side <= 0 else 0, value - third if side >= 0 else 0)
        if beyond > _FENCE * spread:
            found.append((beyond / spread if spread else math.inf, case, value, median))
    return found


def page(title: str, source: str, result: Result, facts: dict[str, object], sections: Iterable[Markup]) -> str:
    parts = []
    if result.partial:
        left = f"the run was interrupted before {len(result.not_run)} of the cases" if result.not_run else ""
        lost = f"{len(result.failed)} of the cases failed" if result.failed else ""
        skipped = f"{len(result.skipped)} of the cases were skipped" if result.skipped else ""
        parts.append(
            tag("p", f"Partial result: {', and '.join(filter(None, (lost, left, skipped)))}.", style="partial")
        )
    facts = {"cases": len(result.finished), "failed": len(result.failed), **facts}
    parts.append(tag("dl", *(tag("div", tag("dt", name), tag("dd", value)) for name, value in facts.items())))
    if result.partial:
        missing = [*result.failed, *((case, "not run") for case in result.not_run)]
        missing += [(case, "skipped: it has no prediction") for case in result.skipped]
        parts.append(section("Cases without a result", "", listing(("Case", "Cause"), missing, "")))
    parts += sections
    if result.warnings:
        parts.append(section("Warnings", "", listing(("Case", "Warning"), result.warnings, "")))
    style = resources.files(__package__).joinpath("report.css").read_text("utf-8")
    body = tag("main", tag("h1", title), tag("p", source, style="note"), *parts, tag("footer", f"medvox {VERSION}"))
    return (
        '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"""<meta http-equiv="Content-Security-Policy" content="{_POLICY}">"""
        f"{tag('title', title)}<style>{style}</style></head><body>{body}</body></html>\n"
    )
