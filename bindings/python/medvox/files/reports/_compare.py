"""The report of a comparison."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ..._distances.compare import aggregate
from ..._stats.datastats import Row, grouped
from ..._table import Table
from .._results import Comparison
from ._html import OUTLIER_RULE, Faults, Markup, Scale, label_text, listing, number, outliers, page, section, table, tag
from ._slices import Picture, drawing

_MOST_PICTURES, _MOST_CASES = 12, 10
_MISSES = {"pred_empty": "not predicted", "ref_empty": "not in the reference"}


def main_scores(columns: Sequence[str]) -> list[str]:
    return [column for column in columns if re.fullmatch(r"dice|nsd|assd|hd[0-9.e-]*", column)]


def _title(column: str) -> str:
    return {"dice": "Dice", "nsd": "Surface Dice"}.get(column, f"{column.upper()} (mm)")


def _label(row: Row) -> str:
    return str(row["region"]) if "region" in row else label_text(row["label"], row.get("name", ""))


def _by_label(summary: Table, rows: list[Row], plotted: list[str], note: str) -> Markup:
    scales = {c: Scale([0, 1] if c in ("dice", "nsd") else [0, *(row[c] for row in rows)]) for c in plotted}
    groups, lines = grouped(rows, "label"), []
    for total in summary:
        own = groups[total["label"]]
        line = [_label(own[0]), total["cases"], Faults(total["misses"])]
        for column, scale in scales.items():
            line += [total[column], scale.strip((row["case"], row[column]) for row in own)]
        lines.append(line)
    headings = [part for c, scale in scales.items() for part in (_title(c), scale.heading("by case"))]
    return section("By label", note, table(["Label", "Cases", "Misses", *headings], lines))


def _worst_cases(result: Comparison, rows: list[Row]) -> Markup:
    lines = []
    for case, own in grouped(rows, "case").items():
        # As rows of one label, so that the library takes the mean over the case's labels.
        (mean,) = aggregate(Table({"label": [0] * len(own), **{c: [r[c] for r in own] for c in ("status", "dice")}}))
        if mean["cases"] > mean["both_empty"]:
            lowest = min((row for row in own if row["status"] != "both_empty"), key=lambda row: row["dice"])
            worst = max((row for row in own if row["status"] == "ok"), key=lambda row: row["hd"], default=None)
            distance = (worst["hd"], _label(worst)) if worst else (float("nan"), "")
            lines.append((case, mean["dice"], Faults(mean["misses"]), lowest["dice"], _label(lowest), *distance))
    lines.sort(key=lambda line: line[1])
    headings = ("Case", "Mean Dice", "Misses", "Lowest Dice", "in label", "Largest finite HD (mm)", "in label")
    shown = f"The {min(len(lines), _MOST_CASES)} of {len(result.finished)} with the lowest mean Dice over their labels."
    return section("Worst cases", shown, table(headings, lines[:_MOST_CASES]))


def _slices(rows: list[Row], pictures: Mapping[str, list[Picture]]) -> Markup:
    scores = {(row["case"], row["label"]): row for row in rows}
    ranked = [(rank, scores[case, p.label], p) for case, own in pictures.items() for rank, p in enumerate(own)]
    # Each case's worst comes before any case's second worst.
    chosen = sorted(ranked, key=lambda entry: (entry[0], -entry[1]["hd"]))[:_MOST_PICTURES]
    figures = []
    for _, row, picture in sorted(chosen, key=lambda entry: -entry[1]["hd"]):
        facts = f"HD {number(row['hd'])} mm, Dice {number(row['dice'])}, {picture.plane}"
        facts += f"; the line ends {number(picture.off_plane)} mm outside it" * (picture.off_plane > 0)
        facts += ", in the slice of the dotted contour" * bool(picture.elsewhere)
        caption = tag("figcaption", tag("b", row["case"]), ", label ", _label(row), tag("span", facts))
        figures.append(tag("figure", Markup(drawing(picture)), caption))
    if not figures:
        return section("Worst Hausdorff points", "", tag("p", "No label in both maps has a distance above 0."))
    keys = {"ref": "reference", "pred": "prediction", "other": "other labels of the reference"}
    return section(
        "Worst Hausdorff points",
        "The ring marks the surface point farthest from the other surface, and the line leads to the nearest point "
        "there. Slices count along the RAS axes. The patient's right or front is on the right.",
        tag("p", *(tag("span", text, style=style) for style, text in keys.items()), style="key"),
        tag("div", *figures, style="figures"),
    )


def _outliers(rows: list[Row], plotted: list[str]) -> list[Markup]:
    found = [
        (distance, case, _label(own[0]), _title(column), value, median)
        for own in grouped((row for row in rows if row["status"] == "ok"), "label").values()
        for column in plotted
        for distance, case, value, median in outliers(
            ((row["case"], row[column]) for row in own), -1 if column in ("dice", "nsd") else 1
        )
    ]
    lines = [entry[1:] for entry in sorted(found, key=lambda entry: -entry[0])]
    misses = [
        (row["case"], _label(row), _MISSES[row["status"]], row["pred_volume"] + row["ref_volume"])
        for row in rows
        if row["status"] in _MISSES
    ]
    return [
        section("Outliers", OUTLIER_RULE, listing(("Case", "Label", "Score", "Value", "Median"), lines, "None.")),
        section(
            "Misses",
            "Labels that only one of the two maps holds, the largest first.",
            listing(("Case", "Label", "Miss", "Size (mm³; mm² in 2D)"), sorted(misses, key=lambda m: -m[3]), "None."),
        ),
    ]


def compare_report(
    result: Comparison, pictures: Mapping[str, list[Picture]], source: str, statistic: str, skip_misses: bool
) -> str:
    rows: list[Row] = list(result.table)
    if not rows:
        return page("Segmentation scores", source, result, {}, [])
    scores = main_scores(result.table.columns)
    percentiles = [column for column in scores if column.startswith("hd") and column != "hd"]
    plotted = ["dice", (percentiles or ["hd"])[0], "nsd" if "nsd" in scores else "assd"]
    facts = {
        "labels": len(result.summary),
        "misses": int(result.summary["misses"].sum()),
        "convention": rows[0]["convention"],
        "metric": rows[0]["metric"],
    }
    note = (
        f"The figures are the {statistic} over cases, with misses {'left out' if skip_misses else 'included'}. "
        "Each dot is a case, and names it when pointed at; boxes span the quartiles. Infinite values have no dot."
    )
    sections = [_by_label(result.summary, rows, plotted, note), _worst_cases(result, rows), _slices(rows, pictures)]
    return page("Segmentation scores", source, result, facts, sections + _outliers(rows, plotted))
