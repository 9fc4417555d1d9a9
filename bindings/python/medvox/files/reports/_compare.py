"""The report of a comparison."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ..._distances.compare import aggregate
from ..._stats.datastats import Row, grouped
from ..._table import Table
from .._columns import is_of_lesions, is_share, row_title, title
from .._results import Comparison
from ._drawing import drawing
from ._faults import KINDS
from ._html import OUTLIER_RULE, Faults, Markup, Scale, listing, number, outliers, page, section, table, tag
from ._slices import Picture

_MOST_PICTURES, _MOST_CASES, _MOST_LESIONS = 12, 10, 2000
_MISSES = {"pred_empty": "not predicted", "ref_empty": "not in the reference"}
_OUTCOMES = {"missed": "missed", "false_positive": "false positive"}
_KEY = {"ref": "reference", "pred": "prediction", "other": "other labels of the reference"}
_SIZE = "Size (mm³; mm² in 2D)"
_VIEW = "Slices are shown as radiologists read them, and count along the RAS axes."

Pictures = Mapping[str, list[Picture]]


def _by_label(summary: Table, rows: list[Row], plotted: Sequence[str], note: str) -> Markup:
    counts = {"scored": "Scored", "misses": "Misses"}
    if "tp" in summary:
        scored = "lesionwise_scored" if is_of_lesions(plotted[0]) else "scored"
        counts = {scored: "Scored", "tp": "Found", "fn": "Missed", "fp": "False"}
    groups, lines = grouped(rows, "label"), []
    for total in summary:
        own = groups[total["label"]]
        line = [row_title(own[0]), *(Faults(total[c]) if c in ("misses", "fn", "fp") else total[c] for c in counts)]
        for column in plotted:
            samples = [(row["case"], row[column]) for row in own]
            line += [total.get(column, np.nan), Scale(value for _, value in samples).with_ends(samples)]
        lines.append(line)
    headings = [part for column in plotted for part in (title(column), "by case")]
    return section("By label", note, table(["Label", *counts.values(), *headings], lines))


def _worst_cases(result: Comparison, rows: list[Row]) -> Markup:
    lines = []
    for case, own in grouped(rows, "case").items():
        # As rows of one label, so that the library takes the mean over the case's labels.
        (mean,) = aggregate(Table({"label": [0] * len(own), **{c: [r[c] for r in own] for c in ("status", "dice")}}))
        if mean["cases"] > mean["both_empty"]:
            lowest = min((row for row in own if row["status"] != "both_empty"), key=lambda row: row["dice"])
            worst = max((row for row in own if row["status"] == "ok"), key=lambda row: row["hd"], default=None)
            distance = (worst["hd"], row_title(worst)) if worst else (float("nan"), "")
            lines.append((case, mean["dice"], Faults(mean["misses"]), lowest["dice"], row_title(lowest), *distance))
    lines.sort(key=lambda line: line[1])
    headings = ("Case", "Mean Dice", "Misses", "Lowest Dice", "in label", "Largest finite HD (mm)", "in label")
    shown = f"The {min(len(lines), _MOST_CASES)} of {len(result.finished)} with the lowest mean Dice over their labels."
    return section("Worst cases", shown, table(headings, lines[:_MOST_CASES]))


def _figure(case: str, picture: Picture, titles: Mapping[int, str]) -> Markup:
    if picture.kind == "worst":
        facts = f"HD {number(picture.size)} mm, {picture.plane}"
        facts += f"; the line ends {number(picture.off_plane)} mm outside it" * (picture.off_plane > 0)
        facts += ", in the slice of the dotted contour" * bool(picture.elsewhere)
    else:
        unit = "mm²" if picture.plane == "2D" else "mm³"
        facts = f"{_OUTCOMES[picture.kind].capitalize()}: {number(picture.size)} {unit}, {picture.plane}"
    facts += f"; also in {', '.join(titles[label] for label in picture.also)}" * bool(picture.also)
    caption = tag("figcaption", tag("b", case), ", label ", titles[picture.label], tag("span", facts))
    return tag("figure", Markup(drawing(picture)), caption)


def _gallery(rows: list[Row], pictures: Pictures, kinds: Sequence[str]) -> list[Markup]:
    """Each case's gravest fault of a kind is chosen before any case's second."""
    ranked = [
        (place, case, picture)
        for case, own in pictures.items()
        for kind in kinds
        for place, picture in enumerate(each for each in own if each.kind == kind)
    ]
    chosen = sorted(ranked, key=lambda entry: (entry[0], KINDS.index(entry[2].kind), -entry[2].size))[:_MOST_PICTURES]
    chosen.sort(key=lambda entry: (KINDS.index(entry[2].kind), -entry[2].size))
    if not chosen:
        return []
    by_case = grouped(rows, "case")
    figures = [_figure(case, each, {row["label"]: row_title(row) for row in by_case[case]}) for _, case, each in chosen]
    shown = [style for style in _KEY if style != "other" or not all(each.backdrop for _, _, each in chosen)]
    key = tag("p", *(tag("span", _KEY[style], style=style) for style in shown), style="key")
    return [key, tag("div", *figures, style="figures")]


def _missed_labels(rows: list[Row]) -> Markup:
    misses = [
        (row["case"], row_title(row), _MISSES[row["status"]], row["pred_volume"] + row["ref_volume"])
        for row in rows
        if row["status"] in _MISSES
    ]
    return listing(("Case", "Label", "Miss", _SIZE), sorted(misses, key=lambda miss: -miss[3]), "None.")


def _missed_lesions(lesions: Table) -> Markup:
    faulty = lesions[np.isin(lesions["outcome"], list(_OUTCOMES))]
    order = np.lexsort((-faulty["pred_volume"] - faulty["ref_volume"], faulty["outcome"] != "missed"))
    lines = [
        (
            *(row["case"], row_title(row), _OUTCOMES[row["outcome"]], row["pred_volume"] + row["ref_volume"]),
            ", ".join(number(row[f"centroid_{axis}"]) for axis in "xyz"),
        )
        for row in faulty[order[:_MOST_LESIONS]]
    ]
    rest = [tag("p", f"The rows of lesions have {len(faulty) - len(lines):,} more.")] * (len(faulty) > len(lines))
    return tag("div", listing(("Case", "Label", "Outcome", _SIZE, "Centroid (RAS, mm)"), lines, "None."), *rest)


def fault_sections(rows: list[Row], lesions: Table | None, pictures: Pictures, ending: str = "") -> list[Markup]:
    """What was missed or made up, and the worst points. `ending` follows both titles."""
    if lesions is None:
        heading, listed = "Misses", _missed_labels(rows)
        note = "Labels that only one of the two maps holds. With --lesions, each missed lesion is shown."
    else:
        heading, listed = "Missed and false lesions", _missed_lesions(lesions)
        note = "The misses come first, and the largest first among them."
    worst = _gallery(rows, pictures, KINDS[2:]) or [tag("p", "There is no other distance above 0.")]
    return [
        section(heading + ending, f"{note} {_VIEW}", *_gallery(rows, pictures, KINDS[:2]), listed),
        section(
            "Worst Hausdorff points" + ending,
            "The ring marks the surface point farthest from the other surface, and the line leads to the nearest point "
            f"there. {_VIEW}",
            *worst,
        ),
    ]


def _outliers(rows: list[Row], plotted: Sequence[str]) -> Markup:
    found = [
        (distance, case, row_title(own[0]), title(column), value, median)
        for own in grouped((row for row in rows if row["status"] == "ok"), "label").values()
        for column in plotted
        for distance, case, value, median in outliers(
            ((row["case"], row[column]) for row in own), -1 if is_share(column) else 1
        )
    ]
    lines = [entry[1:] for entry in sorted(found, key=lambda entry: -entry[0])]
    return section("Outliers", OUTLIER_RULE, listing(("Case", "Label", "Score", "Value", "Median"), lines, "None."))


def compare_report(result: Comparison, pictures: Pictures, source: str, plotted: Sequence[str]) -> str:
    rows: list[Row] = list(result.table)
    options = result.options or {}
    if not rows:
        return page("Segmentation scores", source, result, {}, [])
    facts: dict[str, object] = {"labels": len(result.summary), "misses": int(result.summary["misses"].sum())}
    if result.lesions is not None:
        facts |= {"missed lesions": int(result.summary["fn"].sum()), "false lesions": int(result.summary["fp"].sum())}
    facts |= {"preset": options["preset"]} if options["preset"] else {}
    facts |= {name: rows[0][name] for name in ("convention", "metric", "matching") if name in rows[0]}
    note = (
        f"The figures are the {options['statistic']} over the scored cases, with misses "
        f"{'left out' if options['skip_misses'] else 'included'}. Each plot has its own axis. A dot is a case, and "
        "names it when pointed at; boxes span the quartiles. Infinite values have no dot."
    )
    missed, worst = fault_sections(rows, result.lesions, pictures)
    by_label = _by_label(result.summary, rows, plotted, note)
    sections = [missed, by_label, _worst_cases(result, rows), worst, _outliers(rows, plotted)]
    return page("Segmentation scores", source, result, facts, sections)
